"""A real PostgreSQL on loopback."""

import os
import pwd
import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.crawling import wait_for
from tests.needs import need
from tests.ports import free_port

PASSWORD = "hush-7f3a"

_FOLDERS = ("usr/lib/postgresql/*", "opt/homebrew/opt/postgresql*", "usr/local/opt/postgresql*")


def _programs():
    found = [path for folder in _FOLDERS for path in sorted(Path("/").glob(f"{folder}/bin/initdb"))]
    initdb = need(shutil.which("initdb") or (found and found[-1]), "PostgreSQL")
    return Path(initdb).resolve().parent


class Postgres:
    def __init__(self, folder, durable=False):
        self.port = free_port()
        self.url = f"postgresql://crawler:{PASSWORD}@127.0.0.1:{self.port}/postgres"
        self._data = Path(folder, "data")
        self._durable = durable
        self._server = None
        self._as = {"cwd": folder}
        if os.getuid() == 0:  # It refuses to run as root.
            nobody = pwd.getpwnam("nobody")
            os.chown(folder, nobody.pw_uid, nobody.pw_gid)
            self._as |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}

    def create(self):
        secret = self._data.with_name("password")
        secret.write_text(PASSWORD)
        secret.chmod(0o644)
        flags = ["-U", "crawler", "-A", "password", f"--pwfile={secret}", "-E", "UTF8"]
        self._run("initdb", *flags, "--no-locale", "--no-sync", self._data)

    def follow(self, primary):
        """Be a standby of that server."""
        self._run("pg_basebackup", "-d", primary.url, "-R", "-c", "fast", "-N", "-D", self._data)

    def promote(self):
        self._run("pg_ctl", "promote", "-D", self._data)

    def start(self):
        settings = {"listen_addresses": "127.0.0.1", "unix_socket_directories": ""}
        settings |= {"port": self.port, "fsync": self._durable}
        command = [_programs() / "postgres", "-D", self._data]
        command += [f"--{name}={value}" for name, value in settings.items()]
        with self._data.with_name("log").open("ab") as log:
            self._server = subprocess.Popen(command, stdout=log, stderr=log, **self._as)
        wait_for(self._answers)

    def stop(self):
        """At once and with no checkpoint, as a crash would."""
        if self._server:
            self._server.send_signal(signal.SIGQUIT)
            self._server.wait()

    def query(self, sql, *parameters):
        import psycopg

        with psycopg.connect(self.url, autocommit=True) as connection:
            cursor = connection.execute(sql, parameters or None)
            return cursor.fetchall() if cursor.description else None

    def _answers(self):
        import psycopg

        assert self._server.poll() is None, self._data.with_name("log").read_text()
        try:
            return self.query("SELECT 1")
        except psycopg.OperationalError:
            return False

    def _run(self, program, *arguments):
        command = [_programs() / program, *arguments]
        done = subprocess.run(command, capture_output=True, text=True, check=False, **self._as)
        assert done.returncode == 0, done.stderr


@contextmanager
def postgres(standby_of=None, durable=False):
    # Not among pytest's folders, which only their owner may enter.
    with tempfile.TemporaryDirectory(prefix="postgres-") as folder:
        server = Postgres(folder, durable)
        if standby_of:
            server.follow(standby_of)
        else:
            server.create()
        try:
            server.start()
            yield server
        finally:
            server.stop()
