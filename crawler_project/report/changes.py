"""The latest changes that refreshes found."""

from crawler_project.refresh.changes import PageChange
from crawler_project.refresh.history import ChangeEntry, show_value
from crawler_project.report.bounds import MAX_URL, bounded, shortened
from crawler_project.report.model import ChangedField, ChangedPage, ChangeSummary
from crawler_project.store.interface import StoreReader
from crawler_project.web.urls import without_credentials

_MAX_PAGES = 500
_MAX_FIELDS = 30
_MAX_DIFF = 4000


async def change_summary(store: StoreReader) -> ChangeSummary:
    counts, pages = await store.count_history(), []
    async for entry in store.history(newest_first=True):
        pages.append(_changed_page(entry))
        if len(pages) == _MAX_PAGES:
            break
    return ChangeSummary(
        added=counts[PageChange.ADDED],
        removed=counts[PageChange.REMOVED],
        changed=counts[PageChange.CHANGED],
        pages=bounded(pages, counts.total(), most=_MAX_PAGES, characters=600_000),
    )


def _changed_page(entry: ChangeEntry) -> ChangedPage:
    fields = [
        ChangedField(shortened(name), _shown(values["old"]), _shown(values["new"]))
        for name, values in list(entry.fields.items())[:_MAX_FIELDS]
    ]
    if omitted := len(entry.fields) - len(fields):
        fields.append(ChangedField("…", None, f"{omitted:,} more, which tiercrawl changes shows"))
    url = shortened(without_credentials(entry.url), MAX_URL)
    diff = entry.diff and shortened(entry.diff, _MAX_DIFF)
    return ChangedPage(url, entry.change, entry.as_json()["at"], tuple(fields), diff)


def _shown(value: object) -> str | None:
    return None if value is None else show_value(value)
