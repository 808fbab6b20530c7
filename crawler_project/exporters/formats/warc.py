"""A web archive of the exchanges that the job kept."""

import gzip
import logging
from contextlib import closing

from crawler_project.errors import OutputError
from crawler_project.exporters.scratch import scratch
from crawler_project.exporters.target import ExportTarget
from crawler_project.store.notes import STARTED_AT

logger = logging.getLogger(__name__)

_ADVICE = (
    "A job keeps them only while it runs with a WARC output; "
    "to fetch the pages again, run `tiercrawl refresh JOB --all -o FILE.warc.gz`"
)
# Redirects can lead several pages through one URL. The first page to come has it.
_OWNER = "INSERT INTO owners VALUES (?, ?) ON CONFLICT DO UPDATE SET page = page RETURNING page"


async def write(target: ExportTarget) -> None:
    from crawler_project.exporters.warc_records import file_header

    def put(records: bytes) -> None:
        target.file.write(records if target.options["gzip"] else gzip.decompress(records))

    store, has_exchanges = target.dataset.store, False
    header = file_header(await store.note(STARTED_AT) or 0)
    with closing(scratch("CREATE TABLE owners (key INTEGER PRIMARY KEY, page INTEGER)")) as db:
        async for page, key, records in store.exchanges():
            if db.execute(_OWNER, [key, page]).fetchall() == [(page,)]:
                put(records if has_exchanges else header + records)
                has_exchanges = True
    missing = await store.count_unarchived()
    if missing and not has_exchanges:
        raise OutputError(f"cannot write {target.name}: the job kept no exchanges. {_ADVICE}")
    if missing:
        logger.warning(
            "%s lacks the exchanges of %d of the pages. %s", target.name, missing, _ADVICE
        )
    if not has_exchanges:
        put(header)
