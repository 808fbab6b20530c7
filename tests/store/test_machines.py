"""Old libraries, network file systems and poolers."""

import os
import shutil
import sqlite3
import subprocess
from contextlib import contextmanager
from types import SimpleNamespace

import psutil
import psycopg
import pytest

from crawler_project.errors import StoreError
from crawler_project.job.file_systems import network_problem
from crawler_project.job.location import JobLocation
from crawler_project.store.backends import store_at
from tests.crawling import wait_for
from tests.needs import need
from tests.ports import free_port
from tests.postgres import PASSWORD


def test_an_old_sqlite_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(StoreError, match=r"needs 3\.35 or later"):
        store_at(JobLocation(tmp_path))


def test_a_job_on_a_network_file_system_is_warned_of(drive, tmp_path, monkeypatch, caplog):
    types = [("", "ext4"), ("net", "autofs"), ("net", "nfs4"), ("net/disk", "xfs")]
    mounts = [SimpleNamespace(mountpoint=str(tmp_path / at), fstype=kind) for at, kind in types]
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: mounts)
    (tmp_path / "link").symlink_to("net")
    assert not network_problem(tmp_path / "network")
    assert not network_problem(tmp_path / "net/disk/job")
    assert network_problem(tmp_path / "link/job")
    drive(JobLocation(tmp_path / "net/job")).open()
    assert caplog.text.count("network file system (nfs4)") == 1


@contextmanager
def pgbouncer(server, folder, mode, round_robin):
    """Gives its URL, once its pool has three idle connections."""
    program = need(shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin"), "PgBouncer")
    port = free_port()
    (folder / "pgbouncer.ini").write_text(
        f"[databases]\npostgres = host=127.0.0.1 port={server.port} user=crawler "
        f"password={PASSWORD}\n[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\n"
        f"unix_socket_dir =\nauth_type = any\npool_mode = {mode}\n"
        f"server_round_robin = {round_robin}\n"
    )
    url = server.url.replace(str(server.port), str(port))

    def connect():
        try:
            return psycopg.connect(url)
        except psycopg.OperationalError:
            return None

    user = ["-u", "nobody"] if os.getuid() == 0 else []  # It refuses to run as root.
    with subprocess.Popen([program, "-q", *user, folder / "pgbouncer.ini"]) as process:
        try:
            with wait_for(connect) as one, connect() as two, connect() as three:
                for client in (one, two, three):
                    client.execute("SELECT 1")
            yield url
        finally:
            process.kill()


@pytest.mark.parametrize("round_robin", [0, 1])
def test_a_pooler_in_transaction_mode_is_refused(drive, server, tmp_path, round_robin):
    with (
        pgbouncer(server, tmp_path, "transaction", round_robin) as url,
        pytest.raises(StoreError, match="pool_mode = session"),
    ):
        drive(JobLocation.shared(url, "refused", tmp_path)).open()


def test_a_pooler_in_session_mode_works(drive, server, tmp_path):
    with pgbouncer(server, tmp_path, "session", 1) as url:
        store = drive(JobLocation.shared(url, "pooled", tmp_path))
        store.open()
        assert server.query("SELECT state FROM tiercrawl_pooled.workers") == [("running",)]
        store.close()
