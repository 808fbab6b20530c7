"""The last item pipeline. Outputs are written from the store, so it hands records to that."""

from collections.abc import Sequence
from typing import Any, Self

from itemadapter import ItemAdapter
from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from crawler_project.exporters.stored_items import record_text
from crawler_project.frontier import Frontier, PageVisit
from crawler_project.job.run import JobRun
from crawler_project.pipelines.clean import unique_keys
from crawler_project.reasons import Reason
from crawler_project.store.values import RECORDLESS, PageRecords, PageState


class ExportPipeline:
    """Adds each item to its page's visit, so that the two are committed together."""

    def __init__(self, crawler: Crawler) -> None:
        self._frontier = Frontier.of(crawler)
        crawler.signals.connect(add_drop_to_visit, signals.item_dropped)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if JobRun.of(crawler).is_addon:
            raise NotConfigured  # `ItemRecorder` takes its items.
        return cls(crawler)

    def process_item(self, item: Any) -> Any:
        if visit := PageVisit.find():
            add_to_visit(visit, serialise(item))
        else:
            self._frontier.add_record(serialise(item))
        return item


def add_drop_to_visit(exception: BaseException) -> None:
    """Receives ``item_dropped``."""
    if visit := PageVisit.find():
        result = visit.result
        add_drop(result, exception)
        if (
            result.state is PageState.DONE
            and not result.records
            and result.reason not in RECORDLESS
        ):
            result.reason, result.detail = Reason.DROPPED, result.drops[0]


def add_to_visit(visit: PageVisit, record: str) -> None:
    """Add the record of the item that has just passed the pipelines."""
    add_record(visit.result, record, unique_keys.get())
    if visit.result.reason is Reason.DROPPED:
        visit.result.reason = visit.result.detail = None


def add_record(page: PageRecords, record: str, keys: Sequence[int]) -> None:
    """Add to a page's records, with the keys for the ``unique`` step."""
    page.records.append(record)
    if keys:
        page.keys[len(page.records) - 1] = keys


def add_drop(page: PageRecords, error: BaseException) -> None:
    """Note why one of a page's items was dropped."""
    cause = str(error).strip().partition("\n")[0][:200] or "a pipeline dropped it"
    page.drops.append(cause.encode(errors="replace").decode())


def serialise(item: Any) -> str:
    """The item as JSON text that can be encoded as UTF-8."""
    return record_text(item if type(item) is dict else _fields(ItemAdapter(item)))


def _fields(item: ItemAdapter) -> dict[str, Any]:
    """An item's own serialisers must run now, since only JSON is kept of it."""
    return {
        name: item.get_field_meta(name).get("serializer", lambda same: same)(value)
        for name, value in item.items()
    }
