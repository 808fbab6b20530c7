"""Lists of URLs as people save them: text, CSV and its relatives, and Excel workbooks."""

from crawler_project.web.lists.cells import alternatives
from crawler_project.web.lists.rows import UrlListRow, read_list

__all__ = ["UrlListRow", "alternatives", "read_list"]
