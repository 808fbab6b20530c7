"""One run of a job, as its caller sees it."""

import atexit
import json
import logging
import os
import subprocess
import sys
import threading
from collections import deque
from contextlib import suppress
from multiprocessing import Pipe
from pathlib import Path
from queue import SimpleQueue

from crawler_project.api.messages import RunCommand, RunCommandKind, RunParameters, RunResult
from crawler_project.errors import TiercrawlError
from crawler_project.operations.logs import SUMMARY

Answer = TiercrawlError | RunResult | None

_STDERR_LINES_KEPT = 30


class CrawlSubprocess:
    """The child process that runs a job: sends it commands, and relays its log and its result."""

    def __init__(self, request: RunParameters) -> None:
        """Returns once the job is open. Raises whatever keeps it from that."""
        self.ended = threading.Event()
        self.result = RunResult()
        self.is_paused = request.paused
        self._sending = threading.Lock()
        self._waiting: deque[SimpleQueue[Answer]] = deque()
        self._stderr_tail: deque[str] = deque(maxlen=_STDERR_LINES_KEPT)
        self._channel, child_end = Pipe()
        with child_end:
            self._process = _spawn(child_end.fileno())
        self._relay = threading.Thread(target=self._relay_logs, daemon=True)
        self._relay.start()
        threading.Thread(target=self._listen, daemon=True).start()
        atexit.register(self._stop_at_exit, os.getpid())
        is_verbose = logging.getLogger("crawler_project").isEnabledFor(logging.INFO)
        logs = {"TIERCRAWL_LOG_FORMAT": "json", "TIERCRAWL_VERBOSE": is_verbose}
        try:
            if not self.ask(request._replace(settings=logs | request.settings)):
                self.check()
        except BaseException:
            self._process.kill()
            raise

    def ask(self, message: RunParameters | RunCommand) -> bool:
        """Send a message, and say whether it was carried out. If not, the run has ended."""
        answers: SimpleQueue[Answer] = SimpleQueue()
        with self._sending:
            if self.ended.is_set():
                return False
            self._waiting.append(answers)
            self._send(message)
        answer = answers.get()
        if isinstance(answer, TiercrawlError):
            raise answer
        return answer is None

    def stop(self) -> None:
        with self._sending:
            self._send(RunCommand(RunCommandKind.STOP))
        self.ended.wait()

    def check(self) -> None:
        """Raise the error that the run ended with, if any."""
        if self.result.error:
            raise self.result.error

    def _stop_at_exit(self, owner: int) -> None:
        # A fork inherits this handler, and not the run.
        if os.getpid() == owner:
            self.stop()

    def _send(self, message: RunParameters | RunCommand) -> None:
        # The listener finds out that the child has gone.
        with suppress(OSError):
            self._channel.send(message)

    def _listen(self) -> None:
        result = None
        with suppress(EOFError, OSError):
            while not isinstance(answer := self._channel.recv(), RunResult):
                self._waiting.popleft().put(answer)
            result = answer
        status = self._process.wait()
        # A browser that is slow to die may hold the pipe open.
        self._relay.join(5)
        atexit.unregister(self._stop_at_exit)
        with self._sending:
            self.result = result or RunResult(self._exit_error(status), was_stopped=True)
            self._channel.close()
            self.ended.set()
            for answers in self._waiting:
                answers.put(self.result)

    def _exit_error(self, status: int) -> TiercrawlError:
        how = f"was killed by signal {-status}" if status < 0 else f"ended with status {status}"
        return TiercrawlError(f"the crawler {how}\n{''.join(self._stderr_tail)}".rstrip())

    def _relay_logs(self) -> None:
        """A notebook does not show a child's standard error, and a program has its own logging."""
        assert self._process.stderr
        with self._process.stderr as lines:
            for line in lines:
                try:
                    facts = json.loads(line)
                    name, message = facts["logger"], facts["message"]
                    level = logging.getLevelNamesMapping()[facts["level"].upper()]
                except (ValueError, KeyError, TypeError, AttributeError):
                    self._stderr_tail.append(line)
                    facts, name, message, level = {}, __name__, line.rstrip(), logging.WARNING
                # The summary's errors are raised instead.
                if name != SUMMARY or level < logging.ERROR:
                    extra = {key: facts.get(key) for key in ("job_id", "url", "tier")}
                    logging.getLogger(name).log(level, "%s", message, extra=extra)


def _spawn(channel: int) -> "subprocess.Popen[str]":
    # The user's own checks and cleaning steps must be importable there as they are here.
    paths = os.pathsep.join(str(Path(entry).absolute()) for entry in sys.path)
    return subprocess.Popen(
        [sys.executable, "-P", "-m", f"{__package__}.worker", str(channel), str(os.getpid())],
        env=os.environ | {"PYTHONPATH": paths},
        pass_fds=[channel],
        stdin=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        errors="replace",
        # Ctrl-C is the caller's to handle.
        start_new_session=True,
    )
