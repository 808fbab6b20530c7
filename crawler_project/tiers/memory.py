"""Which tier each template needed, and which hosts keep a wall up, from one job to the next."""

import logging
import sqlite3
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from crawler_project.job.file_systems import warn_if_on_network
from crawler_project.tiers.tier import Tier

logger = logging.getLogger(__name__)

HOSTILE_FOR = 6 * 3600
HALF_LIFE = 7 * 86400
LIFETIME = 30 * 86400
"""How long a tier is recalled after a cheaper one last missed, however often it succeeds.

A browser succeeds on static pages too, so its successes cannot show that it is still needed.
"""

_FADED = 0.25
# Most pages are never audited, so a success is weaker evidence than a miss.
_MISS_WEIGHT = 4


_VERSION = 1
_SCHEMA = (
    """CREATE TABLE tallies (
        host TEXT, template INTEGER, tier TEXT,
        successes REAL, misses REAL, counted_at REAL, proven_at REAL,
        PRIMARY KEY (host, template, tier)
    ) WITHOUT ROWID""",
    "CREATE INDEX tallies_by_age ON tallies (proven_at)",
    "CREATE TABLE hostile (host TEXT PRIMARY KEY, until REAL) WITHOUT ROWID",
    f"PRAGMA user_version = {_VERSION}",
)
_BUSY_SECONDS = 5
_MAX_PENDING = 5_000
_MAX_CACHED = 50_000


class TierScore(NamedTuple):
    """A tier's successes and misses on one template, as they stood at ``counted_at``."""

    successes: float
    misses: float
    counted_at: float
    proven_at: float

    def faded(self, now: float) -> "TierScore":
        left = 0.5 ** (max(0, now - self.counted_at) / HALF_LIFE)
        return TierScore(self.successes * left, self.misses * left, now, self.proven_at)


@dataclass
class TierHistory:
    """How each tier has done on one template, with old evidence fading."""

    scores: dict[Tier, TierScore] = field(default_factory=dict)

    def best(self, now: float) -> Tier | None:
        """The lowest tier whose recent successes outweigh its misses."""
        for tier in Tier:
            if score := self.scores.get(tier):
                successes, misses, _, proven_at = score.faded(now)
                if successes > max(_FADED, misses * _MISS_WEIGHT) and now - proven_at < LIFETIME:
                    return tier
        return None

    def note(self, tier: Tier, ok: bool, now: float) -> None:
        score = self.scores.get(tier, TierScore(0, 0, now, now)).faded(now)
        if ok:
            self.scores[tier] = score._replace(successes=score.successes + 1)
            return
        # The successes before a miss were of another site, or were misses that nobody saw.
        self.scores[tier] = TierScore(0, score.misses + 1, now, now)
        if (above := tier.above) and above in self.scores:
            self.scores[above] = self.scores[above]._replace(proven_at=now)

    def forget_above(self, tier: Tier, now: float) -> None:
        self.scores = {old: score for old, score in self.scores.items() if old.rank < tier.rank}
        self.scores[tier] = TierScore(1, 0, now, now)


_Key = tuple[str, int]
_Change = Callable[[TierHistory], None]


class TierMemory:
    """A SQLite file that jobs share, even at once. No method raises because of the file.

    Changes show in this object at once, and reach the file at ``flush``, where they are applied
    to whatever other jobs wrote meanwhile.
    """

    def __init__(self, path: Path | None, clock: Callable[[], float] = time.time) -> None:
        """Without a ``path`` it lasts for the process."""
        self._path = path
        self._clock = clock
        self._db: sqlite3.Connection | None = None
        self._usable = True
        self._histories: dict[_Key, TierHistory] = {}
        self._pending: list[tuple[_Key, _Change]] = []
        self._hostile: dict[str, float] = {}

    def recall(self, host: str, template: int) -> Tier | None:
        """The cheapest tier known to give the template whole, or ``None``."""
        return self._history((host, template)).best(self._clock())

    def note(self, host: str, template: int, tier: Tier, ok: bool) -> None:
        """Count a page that ``tier`` gave whole, or did not."""
        now = self._clock()
        self._change((host, template), lambda history: history.note(tier, ok, now))

    def forget_above(self, host: str, template: int, tier: Tier) -> None:
        """Drop back to ``tier``, which an audit has shown to be enough."""
        now = self._clock()
        self._change((host, template), lambda history: history.forget_above(tier, now))

    def is_hostile(self, host: str) -> bool:
        """Whether any job has lately found that Chromium does not pass the host's bot wall."""
        until = self._hostile.get(host, 0)
        with self._ignoring_errors():
            if db := self._connection():
                row = db.execute("SELECT until FROM hostile WHERE host = ?", (host,)).fetchone()
                until = max(until, row[0] if row else 0)
        return until > self._clock()

    def found_hostile(self, host: str) -> bool:
        """Whether this process has marked the host."""
        return self._hostile.get(host, 0) > self._clock()

    def mark_hostile(self, host: str) -> None:
        """Remember for some hours that a real browser did not get past the host's wall."""
        until = self._hostile[host] = self._clock() + HOSTILE_FOR
        with self._ignoring_errors():
            if db := self._connection():
                db.execute("REPLACE INTO hostile VALUES (?, ?)", (host, until))

    def flush(self) -> None:
        """Write the changes since the last flush to the file."""
        changes = defaultdict(list)
        for key, change in self._pending:
            changes[key].append(change)
        self._pending.clear()
        with self._ignoring_errors():
            if changes and (db := self._connection()):
                with _transaction(db):
                    for key, updates in changes.items():
                        history = _read(db, key)
                        for change in updates:
                            change(history)
                        _write(db, key, history)

    def close(self) -> None:
        self.flush()
        self._disconnect()

    def _change(self, key: _Key, change: _Change) -> None:
        change(self._history(key))
        self._pending.append((key, change))
        if len(self._pending) >= _MAX_PENDING:
            self.flush()

    def _history(self, key: _Key) -> TierHistory:
        if key not in self._histories:
            if len(self._histories) >= _MAX_CACHED:
                self.flush()
                self._histories.clear()
            self._histories[key] = TierHistory()
            with self._ignoring_errors():
                if db := self._connection():
                    self._histories[key] = _read(db, key)
        return self._histories[key]

    def _connection(self) -> sqlite3.Connection | None:
        if self._db is None and self._usable and self._path:
            warn_if_on_network(self._path.parent)
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._db = sqlite3.connect(self._path, timeout=_BUSY_SECONDS, isolation_level=None)
            _prepare(self._db, self._clock())
        return self._db

    def _disconnect(self) -> None:
        if self._db:
            self._db.close()
            self._db = None

    @contextmanager
    def _ignoring_errors(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError, ValueError) as error:
            logger.warning(
                "Going on without the tier memory in %s: %s. "
                "Remove that file, or set TIERCRAWL_HOME to another folder.",
                self._path,
                error,
            )
            self._usable = False
            self._disconnect()


@contextmanager
def _transaction(db: sqlite3.Connection) -> Iterator[None]:
    with db:
        db.execute("BEGIN IMMEDIATE")
        yield


def _prepare(db: sqlite3.Connection, now: float) -> None:
    with _transaction(db):
        (version,) = db.execute("PRAGMA user_version").fetchone()
        if version == 0 and not db.execute("SELECT 1 FROM sqlite_master").fetchone():
            for statement in _SCHEMA:
                db.execute(statement)
        elif version != _VERSION:
            raise sqlite3.DatabaseError(f"its format is version {version}, not {_VERSION}")
        db.execute("DELETE FROM tallies WHERE proven_at < ?", (now - LIFETIME,))
        db.execute("DELETE FROM hostile WHERE until < ?", (now,))
    _switch_to_wal(db)
    db.execute("PRAGMA synchronous = NORMAL")


def _switch_to_wal(db: sqlite3.Connection) -> None:
    """The switch ignores the busy timeout. If it never gets its turn, the file still works."""
    deadline = time.monotonic() + _BUSY_SECONDS
    while time.monotonic() < deadline:
        try:
            db.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
        time.sleep(0.005)


def _read(db: sqlite3.Connection, key: _Key) -> TierHistory:
    columns = "tier, successes, misses, counted_at, proven_at"
    rows = db.execute(f"SELECT {columns} FROM tallies WHERE host = ? AND template = ?", key)
    return TierHistory({Tier(tier): TierScore(*counts) for tier, *counts in rows})


def _write(db: sqlite3.Connection, key: _Key, history: TierHistory) -> None:
    db.execute("DELETE FROM tallies WHERE host = ? AND template = ?", key)
    rows = [(*key, tier.value, *score) for tier, score in history.scores.items()]
    db.executemany("INSERT INTO tallies VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
