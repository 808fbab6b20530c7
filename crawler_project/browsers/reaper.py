"""Ties a browser's processes and files to the life of the crawler."""

import asyncio
import contextlib
import os
import subprocess
import tempfile
from pathlib import Path

# The pipe closes however the crawler ends, kill -9 included. A dying browser may still be
# writing when its folder is removed, hence the second try.
_WATCHER = """
while read -r target; do targets="$targets $target"; done
for target in $targets; do kill -s KILL -- "$target"; done
rm -rf -- "$1" || { sleep 1; rm -rf -- "$1"; }
"""
# The child names itself, since the crawler may die between starting it and naming it.
_LAUNCHER = 'echo $$ && exec "$@" >/dev/null'
# Browsers make Unix sockets in the folder, and a socket's whole path has about 100 bytes.
_LONGEST_PARENT = 30


class ProcessReaper:
    """A private folder, and a watcher that kills the browser and removes it when we end."""

    def __init__(self) -> None:
        parent = tempfile.gettempdir()
        if len(parent) > _LONGEST_PARENT and os.access("/tmp", os.W_OK):
            parent = "/tmp"
        self.folder = Path(tempfile.mkdtemp(prefix="tiercrawl-", dir=parent))
        watched, pipe = os.pipe()
        self._pipe = os.fdopen(pipe, "wb", buffering=0)
        try:
            self._watcher = subprocess.Popen(
                ["/bin/sh", "-c", _WATCHER, "tiercrawl-watcher", self.folder],
                stdin=watched,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env={"PATH": os.defpath},
                start_new_session=True,
            )
        finally:
            os.close(watched)

    def spawn(self, command: list[str], environment: dict[str, str]) -> "subprocess.Popen[bytes]":
        """Start a program that is watched from its first instant."""
        return subprocess.Popen(
            ["/bin/sh", "-c", _LAUNCHER, "tiercrawl-launcher", *command],
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=self._pipe,
            stderr=subprocess.DEVNULL,
            # Out of reach of the terminal's Ctrl-C, so that pages in flight can finish.
            start_new_session=True,
        )

    def watch(self, process_group: int) -> None:
        """Have the process group killed at ``close``, or when the crawler dies."""
        self.watch_process(-process_group)

    def watch_process(self, pid: int) -> None:
        """The same for one process, which may be in the crawler's own group."""
        with contextlib.suppress(BrokenPipeError):
            self._pipe.write(b"%d\n" % pid)

    async def close(self) -> None:
        """Return once the processes are killed and the folder is gone."""
        self._pipe.close()
        await asyncio.to_thread(self._watcher.wait)
