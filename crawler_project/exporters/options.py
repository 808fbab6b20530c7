"""A feed's options, completed and checked before anything is fetched."""

import codecs
from collections.abc import Mapping
from typing import Any

from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings

from crawler_project.errors import UsageError
from crawler_project.exporters.registry import OF_SITE

Options = Mapping[str, Any]

_GZIP = "scrapy.extensions.postprocessing.GzipPlugin"
# With no time and no name in the header, the same records give the same bytes.
_GZIP_OPTIONS: dict[str, Any] = {"gzip_mtime": 0, "gzip_filename": "", "gzip_compresslevel": 6}


def complete_options(
    name: str, options: Options, given: Options, settings: BaseSettings, *, as_is: bool
) -> dict[str, Any]:
    """``options`` has Scrapy's defaults besides what was ``given``. Raises ``UsageError``."""
    feed = dict(options) if as_is and "postprocessing" in options else _GZIP_OPTIONS | dict(options)
    try:
        is_utf8 = codecs.lookup(feed["encoding"] or "utf-8").name == "utf-8"
    except LookupError:
        raise UsageError(f'{name}: unknown encoding "{feed["encoding"]}"') from None
    priority = settings.getpriority("FEED_EXPORT_ENCODING") or 0
    is_chosen = "encoding" in given or priority > SETTINGS_PRIORITIES["project"]
    feed["bom"] = is_utf8 and not is_chosen and not as_is
    feed.setdefault("gzip", name.endswith(".gz") and "postprocessing" not in feed)
    if feed["gzip"] and feed["format"] != "warc":  # Its records are compressed one by one.
        feed["postprocessing"] = [*feed.get("postprocessing", ()), _GZIP]
    if feed["format"] in OF_SITE:
        feed |= {"fields": None, "batch_item_count": 0}
    return feed
