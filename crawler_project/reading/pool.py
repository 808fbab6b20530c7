"""The reader processes of a run, and what becomes of the pages of one that dies or hangs."""

import asyncio
import logging
import pickle

from crawler_project.errors import PageError
from crawler_project.reading.plan import PageRole, ReadingPlan
from crawler_project.reading.process import ReaderProcess, ReadingTask
from crawler_project.reasons import Reason
from crawler_project.web.page import Page

logger = logging.getLogger(__name__)

PATIENCE = (30, 120, 600)
"""The seconds that a page may take at each try. After the last it fails."""
_MAX_WAITING_BYTES = 32 * 2**20
_MAX_FAILED_STARTS = 3


class ReaderPool:
    """Has pages read by the least busy of its processes, and replaces those that end."""

    def __init__(self, plan: ReadingPlan) -> None:
        self.readers: list[ReaderProcess] = []
        self.is_usable = True
        """False once it is closed, or its processes have failed to start."""
        self._plan = pickle.dumps(plan)
        self._failed_starts = 0
        self._endings: set[asyncio.Task[None]] = set()

    def add_reader(self) -> None:
        try:
            if self.is_usable:
                self.readers.append(ReaderProcess(self._plan, self._replace))
        except OSError as error:
            self._give_up(str(error))

    def read(self, page: Page, role: PageRole, *, waits: bool) -> asyncio.Future[None] | None:
        """A future that is done when the page has its readings, or that raises ``PageError``.

        With ``None`` the page is left to the caller. If it ``waits``, it may go to a reader that is
        still starting.
        """
        readers = self.readers if waits else [one for one in self.readers if one.is_ready]
        if not readers:
            return None
        # A crawler that reads for itself downloads nothing meanwhile, which bounds the memory.
        if sum(reader.waiting_bytes for reader in readers) > _MAX_WAITING_BYTES:
            return None
        task = ReadingTask(page, role, asyncio.get_running_loop().create_future())
        _least_busy(readers).send(task)
        return task.done

    def tick(self) -> None:
        """To be called each second. Unlike a clock, that stands still while the crawler does."""
        for reader in self.readers.copy():
            if reader.tasks or not reader.is_ready:
                reader.silent_ticks += 1
                seconds = PATIENCE[reader.tasks[0].strikes if reader.is_ready else 0]
                if reader.silent_ticks > seconds:
                    self._replace(reader, f"no answer in {seconds} s")

    def _replace(self, reader: ReaderProcess, cause: str | None = None) -> None:
        if reader in self.readers:
            self.readers.remove(reader)
            self._endings.add(ending := asyncio.create_task(self._end(reader, cause)))
            ending.add_done_callback(self._endings.discard)

    async def _end(self, reader: ReaderProcess, cause: str | None) -> None:
        ending = await reader.close()
        cause, tasks = cause or ending, reader.tasks
        self._failed_starts = 0 if reader.is_ready else self._failed_starts + 1
        if self._failed_starts >= _MAX_FAILED_STARTS:
            self._give_up(cause)
        elif reader.is_ready and self.is_usable:
            page = f" at {tasks[0].page.url}" if tasks else ""
            logger.warning("A process that reads pages ended%s (%s), and is replaced", page, cause)
            if tasks:
                tasks[0].strikes += 1
                tasks.rotate(-1)
        self.add_reader()
        for task in (task for task in tasks if not task.done.done()):
            if task.strikes == len(PATIENCE):
                detail = f"{task.strikes} processes ended while they read it ({cause})"
                task.done.set_exception(PageError(Reason.CRASHED, detail))
            elif self.readers:
                _least_busy(self.readers).send(task)
            else:
                task.done.set_result(None)

    def _give_up(self, cause: str) -> None:
        if self.is_usable:
            self.is_usable = False
            logger.warning("Going on without more processes, since one did not start (%s)", cause)

    async def close(self) -> None:
        """Return when every process has ended."""
        self.is_usable = False
        for reader in self.readers.copy():
            self._replace(reader)
        await asyncio.gather(*self._endings)


def _least_busy(readers: list[ReaderProcess]) -> ReaderProcess:
    return min(readers, key=lambda reader: reader.waiting_bytes)
