"""Lists of URLs as people save them: text, CSV and its relatives, and Excel workbooks."""

from crawler_project.web.lists.cells import alternatives
from crawler_project.web.lists.rows import Row, read_list

__all__ = ["Row", "alternatives", "read_list"]
