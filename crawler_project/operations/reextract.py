"""Make a job's records again from the pages that it kept, with no request."""

import asyncio
import json
from collections.abc import AsyncIterator, Collection, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from scrapy.exceptions import DropItem

from crawler_project.errors import TiercrawlError, UsageError
from crawler_project.exporters.registry import formats_of, with_content_for
from crawler_project.items import read_detail
from crawler_project.job.extractor import ExtractedRecords, RecordExtractor
from crawler_project.job.invocation import JobInvocation
from crawler_project.job.location import JobLocation
from crawler_project.job.options.meaning import after_rebuilding
from crawler_project.job.options.model import JobOptions, OutputOptions
from crawler_project.job.readers.arguments import REBUILT
from crawler_project.joins import PartReader, RecordJoiner
from crawler_project.operations.export import export
from crawler_project.pipelines.clean import ItemCleaner
from crawler_project.pipelines.export import add_drop, add_record, serialise
from crawler_project.reasons import Reason
from crawler_project.store import notes
from crawler_project.store.backends import store_at
from crawler_project.store.interface import JobStore
from crawler_project.store.kept_pages import restore
from crawler_project.store.values import FillCounts, JobTotals, PageRecords, PageState, PartOutcome
from crawler_project.web.links import LinkReader
from crawler_project.web.page import Page
from crawler_project.web.urls import UrlCanonicaliser

if TYPE_CHECKING:
    from crawler_project.llm.fallback import ModelFieldFiller


Rules = Mapping[str, Any]


def reextract_job(
    location: JobLocation, options: JobOptions, rules: Rules, outputs: list[OutputOptions]
) -> JobTotals:
    """Lock the job, ``reextract`` it and write its outputs. Returns its new totals."""
    given, options = options, with_content_for(formats_of([*options.output, *outputs], {}), options)
    if options is not given:
        rules = {**rules, "content": list(options.content)}

    async def run() -> JobTotals:
        store = store_at(location)
        try:
            await store.open_exclusive()
            await reextract(store, options, rules)
            await export(store, outputs, all_rows=options.rows == "all", holds_lock=True)
            return await store.totals()
        finally:
            await store.close()

    return asyncio.run(run())


async def reextract(store: JobStore, options: JobOptions, rules: Rules | None = None) -> None:
    """Replace every record, under the ``extract``, ``each``, ``clean`` and ``content`` given.

    A resume will go by ``rules``, which are those options as they were given.
    The store must be open for writing. After an error the job is as it was.
    """
    meaning = await store.note(notes.MEANING)
    if not meaning:
        raise _nothing_kept()
    changes: notes.NoteUpdates = {notes.MEANING: after_rebuilding(meaning, options)}
    if options.chunks.model_fields_set:
        changes[notes.CHUNK_SIZE] = options.chunks.size
    records = _new_records(store, options, await _pages_with_records(store))
    if rules is not None and (invocation := await store.note(notes.INVOCATION)):
        JobInvocation(*invocation).arguments[REBUILT] = rules
        changes[notes.INVOCATION] = invocation
    await store.replace_records(records, changes)


async def _pages_with_records(store: JobStore) -> int:
    """Dropped records count. Pages that were only followed do not."""
    totals = await store.totals()
    done = {why: n for (state, why), n in totals.reasons.items() if state is PageState.DONE}
    return totals.states[PageState.DONE] - sum(done.values()) + done.get(Reason.DROPPED, 0)


async def _new_records(
    store: JobStore, options: JobOptions, wanted: int
) -> AsyncIterator[tuple[int, PageRecords]]:
    crawl = options.crawl
    links = LinkReader(UrlCanonicaliser(crawl.strip_params, crawl.merge_trailing_slash))
    extractor, cleaner = RecordExtractor(options, links), ItemCleaner(options.clean)
    fallback = await _offline_filler(store, options)
    joiner, found = RecordJoiner(options, links), 0
    has_screenshots = False
    async for group in store.kept_pages():
        for page_id, kept in group:
            page, envelope = restore(kept)
            if envelope["metadata"].get("is_detail"):
                yield page_id, PageRecords(part=await read_detail(page, envelope, extractor))
                continue
            found += 1
            has_screenshots |= "screenshot" in envelope
            extracted = extractor.extract(page, envelope)
            if fallback:
                # The router's template is not kept, so the rules are found by the page's section.
                extracted = await fallback.fill(page, None, extracted)
            got = PageRecords(
                fills=FillCounts(len(extracted.records), extracted.empty)
                if options.extracts
                else None
            )
            if options.joins and extracted.records:
                got = await _joined(extracted.records, joiner, partial(_parts, store, extractor))
            if got.fills or not options.joins:
                _clean(page, extracted, cleaner, got)
            if options.detail:  # A row may yet name the page.
                got.part = await read_detail(page, envelope, extractor)
            yield page_id, got
    if not found:
        raise _nothing_kept()
    if "screenshot" in options.content and not has_screenshots:
        raise UsageError("the job took no screenshots, and kept pages give none; crawl again")
    if found < wanted:
        raise UsageError(
            f"the job kept only {found:,} of its {wanted:,} pages, so the records of the rest "
            "would be lost; crawl again with keep_pages=true"
        )


async def _offline_filler(store: JobStore, options: JobOptions) -> "ModelFieldFiller | None":
    """The job's kept answers and learned rules, with no way to ask for more."""
    if not options.llm:
        return None
    from crawler_project.llm.cache import ModelCache
    from crawler_project.llm.fallback import ModelFieldFiller

    cache = ModelCache(await store.notes(notes.MODEL_CACHE), lambda key, value: None)
    return ModelFieldFiller(options, cache)


async def _joined(
    records: list[dict[str, Any]], joiner: RecordJoiner, read: PartReader
) -> PageRecords:
    """Join the records in place. If a part is yet to be fetched, the result has no ``fills``."""
    unjoined = list(map(serialise, records))
    needs, is_whole = await joiner.join(records, read)
    fills = joiner.fills(records) if is_whole else None
    return PageRecords(unjoined=unjoined if needs else (), needs=dict.fromkeys(needs), fills=fills)


async def _parts(
    store: JobStore, extractor: RecordExtractor, keys: Collection[int]
) -> dict[int, PartOutcome]:
    """The parts that have ended, with the detail pages read by the new rules."""
    parts = await store.parts(keys)
    for key, outcome in parts.items():
        if outcome.data and "extracted" in json.loads(outcome.data):
            if (kept := await store.kept_part(key)) is None:
                raise UsageError("a detail page was not kept; crawl again with keep_pages=true")
            parts[key] = PartOutcome(await read_detail(*restore(kept), extractor))
    return parts


def _clean(
    page: Page, extracted: ExtractedRecords, cleaner: ItemCleaner, kept: PageRecords
) -> None:
    for record in extracted.records:
        try:
            item, keys = cleaner.clean(record)
            add_record(kept, serialise(item), keys)
        except DropItem as drop:
            add_drop(kept, drop)
        except Exception as error:  # A user's own step may raise anything.
            message = f"cleaning {page.url} failed, so no record was changed: {error!r}"
            raise TiercrawlError(message) from error


def _nothing_kept() -> UsageError:
    return UsageError("the job kept no pages to extract from; crawl again with keep_pages=true")
