"""Make a job's records again from the pages that it kept, with no request."""

from collections.abc import AsyncIterator, Mapping
from typing import TYPE_CHECKING, Any

from scrapy.exceptions import DropItem

from crawler_project.errors import TiercrawlError, UsageError
from crawler_project.frontier.store import JOB, Fills, State, Store, Yield
from crawler_project.items import restore
from crawler_project.job.extractor import Extractor, Harvest
from crawler_project.job.invocation import REBUILT, Invocation
from crawler_project.job.meaning import after_rebuilding
from crawler_project.job.options import Options
from crawler_project.pipelines.clean import Cleaner
from crawler_project.pipelines.export import add_drop, add_record
from crawler_project.reasons import Reason
from crawler_project.web.links import LinkReader
from crawler_project.web.page import Page
from crawler_project.web.urls import Canonicaliser

if TYPE_CHECKING:
    from crawler_project.llm.fallback import Fallback


async def rebuild(store: Store, options: Options, rules: Mapping[str, Any] | None = None) -> None:
    """Replace every record, under the ``extract``, ``each``, ``clean`` and ``content`` given.

    A resume will go by ``rules``, which are those options as they were given.
    The store must be open for writing. After an error the job is as it was.
    """
    notes = await store.notes(JOB)
    if "meaning" not in notes:
        raise _nothing_kept()
    meaning = after_rebuilding(notes["meaning"], options)
    yields = _yields(store, options, await _pages_with_records(store))
    changes = {(JOB, "meaning"): meaning}
    if rules is not None and notes.get("invocation"):
        Invocation(*notes["invocation"]).arguments[REBUILT] = rules
        changes[JOB, "invocation"] = notes["invocation"]
    await store.replace_records(yields, changes)


async def _pages_with_records(store: Store) -> int:
    """Dropped records count. Pages that were only followed do not."""
    tally = await store.tally()
    return tally.states[State.DONE] - sum(
        pages
        for (state, reason), pages in tally.reasons.items()
        if state is State.DONE and reason is not Reason.DROPPED
    )


async def _yields(store: Store, options: Options, wanted: int) -> AsyncIterator[tuple[int, Yield]]:
    crawl = options.crawl
    links = LinkReader(Canonicaliser(crawl.strip_params, crawl.merge_trailing_slash))
    extractor, cleaner = Extractor(options, links), Cleaner(options.clean)
    fallback = await _what_the_model_gave(store, options)
    found = 0
    async for group in store.kept_pages():
        found += len(group)
        for page_id, kept in group:
            page, envelope = restore(kept)
            harvest = extractor.harvest(page, envelope)
            if fallback:
                # The router's template is not kept, so the rules are found by the page's section.
                harvest = await fallback.fill(page, None, harvest)
            yield page_id, _remade(page, harvest, cleaner, counts_fills=options.extracts)
    if not found:
        raise _nothing_kept()
    if found < wanted:
        raise UsageError(
            f"the job kept only {found:,} of its {wanted:,} pages, so the records of the rest "
            "would be lost; crawl again with keep_pages=true"
        )


async def _what_the_model_gave(store: Store, options: Options) -> "Fallback | None":
    """The job's kept answers and learned rules, with no way to ask for more."""
    if not options.llm:
        return None
    from crawler_project.llm.fallback import Fallback
    from crawler_project.llm.memory import NOTES, Memory

    return Fallback(options, Memory(await store.notes(NOTES), lambda key, value: None))


def _remade(page: Page, harvest: Harvest, cleaner: Cleaner, *, counts_fills: bool) -> Yield:
    got = Yield(fills=Fills(len(harvest.records), harvest.empty) if counts_fills else None)
    for record in harvest.records:
        try:
            add_record(got, *cleaner.clean(record))
        except DropItem as drop:
            add_drop(got, drop)
        except Exception as error:  # A user's own step may raise anything.
            message = f"cleaning {page.url} failed, so no record was changed: {error!r}"
            raise TiercrawlError(message) from error
    return got


def _nothing_kept() -> UsageError:
    return UsageError("the job kept no pages to extract from; crawl again with keep_pages=true")
