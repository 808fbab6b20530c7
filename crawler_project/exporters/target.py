"""What a format is given to write one file."""

import codecs
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Protocol

from crawler_project.exporters.dataset.dataset import ItemSource, JobDataset

Write = Callable[["ExportTarget"], Awaitable[None]]
"""A format's function, which writes one file."""


class SiblingFiles(Protocol):
    """Other files in the same folder of the same storage, under the same options."""

    async def write(self, name: str, write: Write) -> None:
        """Write the file of that name."""

    async def remove(self, name: str) -> bool:
        """Remove a file that an earlier run of the job wrote, if there is one."""


@dataclass(frozen=True, kw_only=True)
class ExportTarget:
    """One output file, with the job's data and the feed's options."""

    file: IO[bytes]
    name: str
    """The last part of the output's path."""
    items: ItemSource
    dataset: JobDataset
    options: Mapping[str, Any]
    siblings: SiblingFiles | None
    """Standard output has none."""
    draft: Path | None = None
    """Where ``file`` is, if it is local and nothing processes what is written."""
    appends_to: Path | None = None
    """The file whose earlier content comes before what is written."""

    @property
    def fields(self) -> Mapping[str, str] | None:
        """The chosen fields, if there are any, each with its heading."""
        fields = self.options["fields"]
        return fields if isinstance(fields, Mapping | None) else {field: field for field in fields}

    @property
    def encoding(self) -> str:
        return self.options["encoding"] or "utf-8"


class TextWriter:
    """Encodes text into a binary file.

    Unlike ``TextIOWrapper`` it never closes the file, and needs no ``tell`` to omit a BOM.
    """

    def __init__(
        self, file: IO[bytes], encoding: str, errors: str = "strict", *, appends: bool = False
    ) -> None:
        self._file = file
        self._encoder = codecs.getincrementalencoder(encoding)(errors)
        if appends:
            self._encoder.encode("")

    def write(self, text: str) -> None:
        self._file.write(self._encoder.encode(text))
