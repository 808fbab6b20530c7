"""Large bodies go to disk as they arrive, and into memory when the job's budget has room."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from tempfile import TemporaryFile
from typing import IO

from scrapy import Request
from scrapy.http import Response

from crawler_project.errors import PageError
from crawler_project.job.body_budget import LARGE
from crawler_project.job.run import JobRun
from crawler_project.network.responses import codings_in
from crawler_project.reasons import Reason
from crawler_project.web.content_coding import decoded


class BodySpool:
    """Takes over one body once it proves large. No server is kept waiting for the budget."""

    def __init__(self, job: JobRun, request: Request) -> None:
        self.file: IO[bytes] | None = None
        self._job, self._request = job, request

    async def divert(self, chunks: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
        """Passes a small body on. Of a large one it passes the start, and keeps the whole."""
        start, size = [], 0
        async for chunk in chunks:
            if 0 < self._limit < (size := size + len(chunk)):
                raise PageError(Reason.TOO_LARGE, f"the body is over {self._limit:,} bytes")
            if size <= LARGE:
                start.append(chunk)
                yield chunk
                continue
            if not self.file:
                self.file = scratch_file(self._job)
                self.file.writelines(start)
                start.clear()
            self.file.write(chunk)

    async def complete(self, response: Response) -> Response:
        """The response with all of its body, once there is room."""
        assert self.file
        await wait_for_room(self._job, self._request, self.file, codings_in(response), self._limit)
        self.file.seek(0)
        return response.replace(body=self.file.read())

    @property
    def _limit(self) -> int:
        return int(self._request.meta.get("download_maxsize", self._job.options.limits.body_size))


async def wait_for_room(
    job: JobRun, request: Request, body: IO[bytes], codings: list[str], limit: int
) -> None:
    """Reserve the body's size, and that of its content if it is encoded."""
    if job.bodies.holds(job.bodies.visit_of(request)):
        return
    size = body.seek(0, 2)
    if codings:
        size += await asyncio.to_thread(_decoded_size, body, codings, limit)
    async with job.deadline():
        await job.bodies.reserve(request, size)


def scratch_file(job: JobRun) -> IO[bytes]:
    """In the job's folder if there is one, since the system's temporary folder may be memory."""
    return TemporaryFile(dir=job.folder if job.folder.is_dir() else None)


def _decoded_size(body: IO[bytes], codings: list[str], limit: int) -> int:
    size = 0
    with suppress(PageError):  # The middleware meets it again.
        for piece in decoded(body, codings, limit):
            size += len(piece)
    return size
