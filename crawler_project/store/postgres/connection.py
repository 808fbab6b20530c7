"""A connection on a thread of its own, which waits out a database that is away."""

import asyncio
import logging
import os
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import psycopg
from psycopg.conninfo import conninfo_to_dict

from crawler_project.errors import StoreError, UsageError
from crawler_project.job.location import shown
from crawler_project.store.postgres.dialect import PostgresTransaction

logger = logging.getLogger(__name__)

T = TypeVar("T")
_Prepare = Callable[[PostgresTransaction], None]

# Left to the system, a connection to a machine that has vanished lasts for hours.
_DEFAULTS = {
    "connect_timeout": "10",
    "keepalives_idle": "10",
    "keepalives_interval": "5",
    "keepalives_count": "3",
    "tcp_user_timeout": "30000",
    "fallback_application_name": "tiercrawl",
}
# Lost connections, deadlocks, a full disk, a shutdown, and a primary that has become a standby.
_TRANSIENT = ("08", "40", "53", "57P", "25006", "25P03")
_LONGEST_PAUSE = 1
# One round settles it in an idle pool. The others are for one whose other clients mix the order.
_POOLER_ROUNDS = 8
_session_poolers: set[str] = set()


class PostgresConnection:
    """Runs functions of a transaction on its own thread, and connects when it must."""

    def __init__(self, url: str, *, primary: bool, prepare: _Prepare = lambda db: None) -> None:
        """``prepare`` is called for each new session."""
        self.needs_primary = primary
        """Whether a new session passes over the standbys among the URL's servers."""
        self.max_outage = 0.0
        """Seconds for which ``run_retrying`` keeps trying."""
        self._url = url
        self._prepare = prepare
        self._thread = ThreadPoolExecutor(1, "postgres")
        self._session: psycopg.Connection[Any] | None = None

    async def run_retrying(self, work: Callable[[PostgresTransaction], T]) -> T:
        """``work`` runs again in a new session if the database goes away under it."""
        since, pause = None, 0.05
        while True:
            try:
                answer = await self._in_thread(lambda: self.run(work))
            except psycopg.Error as error:
                if since is None and self.max_outage and _is_transient(error):
                    since = time.monotonic()
                    logger.warning("Waiting for the database: %s", _message_of(error))
                may_wait = since and time.monotonic() < since + self.max_outage
                if not (may_wait and _is_transient(error)):
                    raise self._explained(error) from None
                await asyncio.sleep(pause)
                pause = min(_LONGEST_PAUSE, 2 * pause)
            else:
                if since:
                    logger.warning("The database is back after %.0f s.", time.monotonic() - since)
                return answer

    async def run_once(self, work: Callable[[PostgresTransaction], T]) -> T:
        """For a step of a transaction, which a new session could not continue."""
        try:
            return await self._in_thread(lambda: self.run(work))
        except psycopg.Error as error:
            raise self._explained(error) from None

    def run(self, work: Callable[[PostgresTransaction], T]) -> T:
        """On the calling thread. Any error ends the session, and with it any transaction."""
        try:
            if self._session is None:
                self._session = self._connect()
                self._refuse_shared_backends(self._session)
                self._prepare(db := PostgresTransaction(self._session))
            else:
                db = PostgresTransaction(self._session)
            answer = work(db)
            db.flush()
        except BaseException:
            self.disconnect()
            raise
        return answer

    def disconnect(self) -> None:
        if self._session:
            self._session.close()
            self._session = None

    async def close(self) -> None:
        """It connects again if it is used again."""
        await self._in_thread(self.disconnect)

    def _in_thread(self, call: Callable[[], T]) -> asyncio.Future[T]:
        return asyncio.get_running_loop().run_in_executor(self._thread, call)

    def _connect(self) -> psycopg.Connection[Any]:
        try:
            given = conninfo_to_dict(self._url)
        except psycopg.Error:
            # libpq's own words would quote the URL.
            raise UsageError(
                f"{shown(self._url)} is not a URL that PostgreSQL reads; check the names of its "
                "parameters, and write % as %25 and a space as %20"
            ) from None
        chosen: dict[str, Any] = dict(_DEFAULTS)
        if self.needs_primary and "PGTARGETSESSIONATTRS" not in os.environ:
            chosen["target_session_attrs"] = "read-write"
        chosen |= given | {"client_encoding": "UTF8"}
        return psycopg.connect(autocommit=True, **chosen)

    def _refuse_shared_backends(self, session: psycopg.Connection[Any]) -> None:
        """Refuse a pooler that does not keep a server process for each client.

        A pooler makes up the process id in its greeting. Behind one, two clients ask for the real
        id in turns. A pool that hands out its newest connection then gives both the same, and one
        that rotates gives a client two.
        """
        if self._url in _session_poolers or _backend_of(session) == session.info.backend_pid:
            return
        with self._connect() as other:
            ours, theirs = set(), set()
            for _ in range(_POOLER_ROUNDS):
                ours |= {_backend_of(session), _backend_of(session)}
                theirs.add(_backend_of(other))
        if ours & theirs or len(ours | theirs) > 2:
            raise StoreError(
                f"the store {shown(self._url)} is behind a pooler in transaction or statement "
                "mode, where a job's session settings would reach other clients; connect to "
                "PostgreSQL itself, or set pool_mode = session"
            )
        _session_poolers.add(self._url)

    def _explained(self, error: psycopg.Error) -> StoreError:
        advice = "; run the same command again when it is back" if self.max_outage else ""
        advice *= _is_transient(error)
        return StoreError(f"cannot use the store {shown(self._url)}: {_message_of(error)}{advice}")


def _backend_of(session: psycopg.Connection[Any]) -> int:
    [(pid,)] = session.execute("SELECT pg_backend_pid()", prepare=False)
    return int(pid)


def _is_transient(error: psycopg.Error) -> bool:
    if error.sqlstate:
        return error.sqlstate.startswith(_TRANSIENT)
    return isinstance(error, psycopg.OperationalError)


def _message_of(error: psycopg.Error) -> str:
    """Without the statement that the server quotes, which may hold cookies."""
    return " ".join((error.diag.message_primary or str(error)).split())
