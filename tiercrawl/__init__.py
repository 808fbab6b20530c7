"""tiercrawl: the cheapest engine that gives the whole page, and every record exactly once.

This is the public API. ``crawler_project``, the Scrapy project behind it, gives the same objects.
"""

from typing import TYPE_CHECKING

from tiercrawl._name_clash import check_imported_package

check_imported_package()

if TYPE_CHECKING:
    from crawler_project import *  # noqa: F403
    from crawler_project import __version__ as __version__
else:
    from crawler_project import __all__, __dir__, __getattr__, __version__  # noqa: F401
