"""Reads the links in a job's facts as the job itself read them."""

from crawler_project.store.interface import NoteReader
from crawler_project.store.notes import MEANING
from crawler_project.web.links import LinkReader
from crawler_project.web.urls import DEFAULT_STRIP_PARAMS, UrlCanonicaliser


async def link_reader_of(store: NoteReader) -> LinkReader:
    """One that gives each URL the id that it has in the job."""
    meaning = await store.note(MEANING) or {}
    stripped = meaning.get("crawl.strip_params", DEFAULT_STRIP_PARAMS)
    return LinkReader(UrlCanonicaliser(stripped, meaning.get("crawl.merge_trailing_slash", False)))
