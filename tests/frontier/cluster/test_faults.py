"""Workers die, freeze and lose their database, and the job comes out whole."""

import signal
import time

from tests.crawling import wait_for
from tests.frontier.cluster.workers import Cluster, EndlessSites
from tests.postgres import postgres


def test_three_workers_of_which_two_are_killed(cluster, serve):
    web = EndlessSites(serve, hosts=6, rate=8)
    *victims, survivor = workers = [cluster.start("site", **web.arguments) for _ in range(3)]
    cluster.wait_until_working(*workers)
    web.end()
    for victim in victims:
        victim.kill()
    web.check(cluster.finish(survivor).records, refetches=30)
    states = cluster.query("SELECT state FROM JOB.workers ORDER BY state")
    assert states == [("left",), ("lost",), ("lost",)]


def test_a_frozen_worker_wakes_to_find_its_hosts_taken(cluster, serve):
    web = EndlessSites(serve, hosts=4, rate=8)
    frozen, other = workers = [cluster.start("site", **web.arguments) for _ in range(2)]
    cluster.wait_until_working(*workers)
    frozen.send_signal(signal.SIGSTOP)
    holds_all = f"SELECT 1 FROM JOB.workers WHERE process = {other.pid} AND hosts = 4"
    wait_for(lambda: time.sleep(0.1) or cluster.query(holds_all))
    frozen.send_signal(signal.SIGCONT)
    cluster.wait_until_working(*workers)
    web.end()
    runs = [cluster.finish(worker) for worker in workers]
    assert "joins the job again" in runs[0].stderr
    for run in runs:
        web.check(run.records, refetches=20)


def test_a_crash_of_the_database_pauses_the_workers(cluster, serve):
    web = EndlessSites(serve, hosts=4, rate=8)
    workers = [cluster.start("site", **web.arguments) for _ in range(2)]
    cluster.wait_until_working(*workers)
    cluster.server.stop()
    time.sleep(5)  # Longer than a lease.
    cluster.server.start()
    cluster.wait_until_working(*workers)
    web.end()
    for worker in workers:
        run = cluster.finish(worker)
        assert "Waiting for the database" in run.stderr
        web.check(run.records, refetches=12)


def test_workers_follow_a_failover(serve, tmp_path):
    web = EndlessSites(serve, hosts=2, rate=10)
    with postgres() as primary, postgres(standby_of=primary) as standby:
        primary.query("ALTER SYSTEM SET synchronous_standby_names = '*'")
        primary.query("SELECT pg_reload_conf()")
        # It stores each commit but shows none, so the worker fails if it reads from there.
        standby.query("SELECT pg_wal_replay_pause()")
        cluster = Cluster(primary, "failover", tmp_path)
        hosts = f"127.0.0.1:{standby.port},127.0.0.1:{primary.port}"
        cluster.url = standby.url.replace(f"127.0.0.1:{standby.port}", hosts)
        try:
            worker = cluster.start("site", **web.arguments)
            cluster.wait_until_working(worker)
            primary.stop()
            standby.promote()
            web.end()
            web.check(cluster.finish(worker).records, refetches=0)
        finally:
            cluster.close()


def test_a_database_that_stays_away_stops_the_worker(serve, tmp_path):
    web = EndlessSites(serve, hosts=1, rate=10)
    with postgres() as server:
        cluster = Cluster(server, "outage", tmp_path)
        try:
            worker = cluster.start("site", limits__outage=1, **web.arguments)
            cluster.wait_until_working(worker)
            server.stop()
            assert "run the same command again" in cluster.finish(worker, status=1).stderr
            server.start()
            web.end()
            run = cluster.finish(cluster.start("site", on=worker.shell, **web.arguments))
            web.check(run.records, refetches=10)
        finally:
            cluster.close()
