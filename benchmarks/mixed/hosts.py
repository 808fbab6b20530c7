"""What a mock host serves, and what a crawl of it should return."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Reply:
    body: str
    content_type: str = "text/html"
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)
    delay: float = 0


@dataclass(frozen=True)
class Wall:
    """Answers for every document of a host, unless the request has the cookie ``clearance``."""

    reply: Reply
    clearance: str | None = None


@dataclass(frozen=True)
class Case:
    """One URL of the set. A whole page has every phrase; a ``blocked`` one cannot be had."""

    host: str
    path: str
    kind: str
    phrases: tuple[str, ...]
    blocked: bool

    @property
    def name(self) -> str:
        """Stays the same from run to run, which the URL's port does not."""
        return self.host + self.path


@dataclass
class Host:
    name: str
    wall: Wall | None = None
    cases: list[Case] = field(default_factory=list)
    documents: dict[str, Reply] = field(default_factory=dict)
    resources: dict[str, Reply] = field(default_factory=dict)

    def page(self, path: str, kind: str, reply: Reply | str, phrases: Sequence[str]) -> None:
        blocked = self.wall is not None and self.wall.clearance is None
        self.cases.append(Case(self.name, path, kind, tuple(phrases), blocked))
        served = path.partition("#")[0].partition("?")[0]
        self.documents[served] = Reply(reply) if isinstance(reply, str) else reply

    def api(self, path: str, data: object, *, delay: float = 0.05) -> None:
        """Serves JSON under ``/api``, late enough that a page has loaded before it arrives."""
        self.resources[f"/api{path}"] = Reply(json.dumps(data), "application/json", delay=delay)
