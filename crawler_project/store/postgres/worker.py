"""One worker's transactions. Each takes effect once, however often its connection breaks."""

import asyncio
import os
import secrets
import socket
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import TypeVar

import psycopg

from crawler_project.errors import StoreError
from crawler_project.store.postgres.connection import PostgresConnection
from crawler_project.store.postgres.schema import migrate, schema_of
from crawler_project.store.sql.dialect import SqlTransaction
from crawler_project.store.sql.store import TransactionStep

T = TypeVar("T")

LIVE = "state = 'running' AND seen_at + term > clock()"
NEW_VERSION = "UPDATE job SET version = version + 1"

_LOCK = "SELECT FROM job FOR UPDATE"
_STOPPING = "UPDATE workers SET is_stopping = true WHERE id = ?"
_RENEW = "UPDATE workers SET seen_at = clock() WHERE id = ? AND state = 'running'"


def enter_schema(db: SqlTransaction, name: str) -> None:
    db.write(f"SET search_path = {schema_of(name)}")
    db.write("SET jit = off; SET standard_conforming_strings = on; SET statement_timeout = 0")
    db.write("SET default_transaction_isolation = 'read committed'")


class WorkerConnection:
    """A worker's writing connection, and its row in the table ``workers``."""

    def __init__(self, url: str, name: str, lease_time: float) -> None:
        self.id = secrets.randbits(48)
        self.state = "running"
        """As the transaction under way found it."""
        self.connection = PostgresConnection(url, primary=True, prepare=self._prepare)
        self._url = url
        self._name = name
        self._lease_time = lease_time
        self._serial = 0
        self._one_at_a_time = asyncio.Lock()
        self._keepalive: threading.Event | None = None

    def _prepare(self, db: SqlTransaction) -> None:
        enter_schema(db, self._name)
        # A worker that freezes or vanishes with the job locked must not stop the others for long.
        limit = round(self._lease_time * 1000 / 3)
        db.write("SET idle_in_transaction_session_timeout = ?1; SET tcp_user_timeout = ?1", limit)
        # A queue's statistics are always out of date, and a scan would hold the lock for minutes.
        db.write("SET enable_seqscan = off; SET enable_bitmapscan = off; SET lock_timeout = 0")

    async def join(self) -> None:
        def work(db: SqlTransaction) -> None:
            migrate(db, self._name)
            db.write(
                "INSERT INTO workers (id, machine, process, term) VALUES (?, ?, ?, ?)"
                " ON CONFLICT DO NOTHING",
                *(self.id, socket.gethostname(), os.getpid(), self._lease_time),
            )

        await self.connection.run_retrying(work)

    async def transact(self, work: Callable[[SqlTransaction], T], *, locks_job: bool = True) -> T:
        """If a commit's acknowledgement is lost, the worker's row says whether it was made."""
        sent: dict[int, T] = {}

        def attempt(db: SqlTransaction) -> T:
            serial = self._begin(db, locks_job)
            if serial not in sent:
                serial += 1
                sent[serial] = work(db)
                self._end(db, serial)
            else:
                db.change("COMMIT")
            self._serial = serial
            return sent[serial]

        async with self._one_at_a_time:
            return await self.connection.run_retrying(attempt)

    @asynccontextmanager
    async def in_steps(self) -> AsyncIterator[TransactionStep]:
        async with self._one_at_a_time:
            try:
                serial = await self.connection.run_retrying(lambda db: self._begin(db, True))
                no_timeout = "SET LOCAL idle_in_transaction_session_timeout = 0"
                await self.connection.run_once(lambda db: db.write(f"{no_timeout}; {NEW_VERSION}"))
                yield self.connection.run_once
                await self.connection.run_once(lambda db: self._end(db, serial + 1))
            except BaseException:
                await self.connection.close()
                raise

    def _begin(self, db: SqlTransaction, locks_job: bool) -> int:
        db.write(f"BEGIN; {_LOCK}" if locks_job else "BEGIN")
        rows = db.query("SELECT serial, state FROM workers WHERE id = ? FOR UPDATE", self.id)
        if not rows:
            raise StoreError("the job has begun anew without this worker; run it again to join")
        if rows[0][0] < self._serial:
            # The pages would be fetched again, but this worker would take their links for seen.
            raise StoreError(
                "the database has lost commits that it had acknowledged, as after a failover to a "
                "standby that lagged; run the same command again to fetch those pages anew"
            )
        serial, self.state = rows[0]
        return int(serial)

    def _end(self, db: SqlTransaction, serial: int) -> None:
        if self._keepalive:
            db.write(_RENEW, self.id)
        db.write("UPDATE workers SET serial = ? WHERE id = ?", serial, self.id)
        db.change("COMMIT")

    def record_stop(self) -> None:
        """On a connection of its own, and with a wait of a second at most."""

        def write() -> None:
            connection = PostgresConnection(self._url, primary=True, prepare=self._prepare)
            with suppress(psycopg.Error):
                connection.run(lambda db: db.write(_STOPPING, self.id))
            connection.disconnect()

        thread = threading.Thread(target=write, daemon=True)
        thread.start()
        thread.join(1)

    def start_keepalive(self) -> None:
        """Renew the lease from a thread, during work that holds the event loop for minutes."""
        if self._keepalive is None:
            self._keepalive = threading.Event()
            threading.Thread(target=self._keep_alive, args=(self._keepalive,), daemon=True).start()

    def stop_keepalive(self) -> None:
        if self._keepalive:
            self._keepalive.set()
            self._keepalive = None

    def _keep_alive(self, stopped: threading.Event) -> None:
        connection = PostgresConnection(self._url, primary=True, prepare=self._prepare)
        while not stopped.wait(self._lease_time / 4):
            with suppress(psycopg.Error):
                connection.run(lambda db: db.write(_RENEW, self.id))
        connection.disconnect()
