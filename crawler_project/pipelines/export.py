"""The last item pipeline. Outputs are written from the store, so it hands records to that."""

import json
from collections.abc import Sequence
from typing import Any, Self

from itemadapter import ItemAdapter
from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.utils.serialize import ScrapyJSONEncoder

from crawler_project.exporters.dataset.item_classes import classes_of, needs_classes
from crawler_project.frontier import Frontier, PageVisit
from crawler_project.job.run import JobRun
from crawler_project.pipelines.clean import unique_keys
from crawler_project.reasons import Reason
from crawler_project.store.values import RECORDLESS, PageRecords, PageState

_ENCODER = ScrapyJSONEncoder(ensure_ascii=False)


class ExportPipeline:
    """Adds each item to its page's visit, so that the two are committed together."""

    def __init__(self, crawler: Crawler) -> None:
        self._frontier = Frontier.of(crawler)
        self._names_classes = JobRun.of(crawler).is_addon and needs_classes(crawler.settings)
        crawler.signals.connect(self._dropped, signals.item_dropped)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_item(self, item: Any) -> Any:
        stored = _fields(ItemAdapter(item)) | classes_of(item) if self._names_classes else item
        if visit := PageVisit.find():
            add_record(visit.result, stored, unique_keys.get())
            if visit.result.reason is Reason.DROPPED:
                visit.result.reason = visit.result.detail = None
        else:
            self._frontier.add_record(serialise(stored))
        return item

    def _dropped(self, exception: BaseException) -> None:
        if visit := PageVisit.find():
            result = visit.result
            add_drop(result, exception)
            if (
                result.state is PageState.DONE
                and not result.records
                and result.reason not in RECORDLESS
            ):
                result.reason, result.detail = Reason.DROPPED, result.drops[0]


def add_record(page: PageRecords, item: Any, keys: Sequence[int]) -> None:
    """Add an item to a page's records, with its keys for the ``unique`` step."""
    page.records.append(serialise(item))
    if keys:
        page.keys[len(page.records) - 1] = keys


def add_drop(page: PageRecords, error: BaseException) -> None:
    """Note why one of a page's items was dropped."""
    cause = str(error).strip().partition("\n")[0][:200] or "a pipeline dropped it"
    page.drops.append(cause.encode(errors="replace").decode())


def serialise(item: Any) -> str:
    """The item as JSON text that can be encoded as UTF-8."""
    text = _ENCODER.encode(item if type(item) is dict else _fields(ItemAdapter(item)))
    try:
        text.encode()
    except UnicodeEncodeError:  # Half a surrogate pair, which JSON can hold only as an escape.
        return json.dumps(json.loads(text))
    return text


def _fields(item: ItemAdapter) -> dict[str, Any]:
    """An item's own serialisers must run now, since only JSON is kept of it."""
    return {
        name: item.get_field_meta(name).get("serializer", lambda same: same)(value)
        for name, value in item.items()
    }
