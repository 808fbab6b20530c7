"""Pin a release's stores: ``python -m tests.released.make_dumps TREE_OF_THE_RELEASE VERSION``."""

import re
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

from tests.crawling import Shell, wait_for
from tests.postgres import postgres
from tests.released import dumps
from tests.released.faq import NAMES, crawl_faq, faq
from tests.released.shop import (
    DEPOT,
    FORMER,
    JOB_FILE,
    LAMPS,
    LATTER,
    NEW,
    OLD,
    PARTNER,
    SHOP,
    YARD,
    Shop,
    start_addon,
    start_check,
)
from tests.sites import Reply

_PATHS = "copy namesake members list?page=2 arrived a b.xml price"
_UNANSWERED = {f"{SHOP}/{path}" for path in _PATHS.split()}
_UNANSWERED |= {f"{YARD}/ledger", f"{LATTER}/inner", f"{FORMER}/sitemap.xml"}


@contextmanager
def workplace(tree, unanswered=()):
    """Those URLs get no answer, /flaky fails once and then gets none, and the depot is busy."""

    def instead(url):
        is_first = shop.asked.count(url) == 1
        if url == f"{SHOP}/flaky" and is_first:
            return Reply(status=500)
        if url in (*unanswered, f"{SHOP}/flaky", f"{NEW}/"):
            return lambda hit: shop.closing.wait() and None
        if url.startswith(DEPOT) and not (url.endswith("/robots.txt") and is_first):
            return Reply(status=503, headers={"Retry-After": "600"})
        if url == f"{OLD}/":
            may_redirect.wait()
        return None

    may_redirect = threading.Event()
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Shop(instead)) as shop,
        closing(Shell(Path(folder).resolve())) as shell,
    ):
        shell.env["PYTHONPATH"] = str(tree)
        shop.furnish(shell)
        yield shell, shop, may_redirect


def wait_for_requests(shop, unanswered):
    wait_for(lambda: unanswered <= set(shop.asked) and shop.asked.count(f"{SHOP}/flaky") == 2)


def kill(process):
    process.kill()
    process.communicate()


def site_job(tree, name, server):
    with workplace(tree, _UNANSWERED) as (shell, shop, may_redirect):
        # Under a short lease, what is known of a host is saved before the audit gives up.
        (shell.folder / "job.yaml").write_text(JOB_FILE + "limits: {lease: 6}\n" * bool(server))
        place = ("--store", server.url, "--job", "site") if server else ("--job-dir", "job")
        process = shell.start("crawler_project.cli", "run", "job.yaml", *place, "-o", "out.jsonl")
        query = querier(shell, server, "site")
        wait_for_requests(shop, _UNANSWERED)
        wait_for(lambda: query("SELECT 1 FROM notes WHERE kind = 'pauses'"))
        wait_for(lambda: len(query("SELECT 1 FROM records WHERE data LIKE '%Lamp%'")) == 2)
        if server:
            [(template,)] = query("SELECT id FROM templates")
            wait_for(lambda: query(f"SELECT 1 FROM knowledge WHERE value LIKE '%{template}%'"))
        may_redirect.set()
        if server:  # It is in the store only until the worker has taken the new host.
            wait_for(lambda: query("SELECT 1 FROM pages WHERE onward IS NOT NULL"), seconds=2)
        else:
            wait_for(lambda: f"{NEW}/" in shop.asked)
        kill(process)
        save_job(shell, server, "site", name)


def addon_job(tree, name, server):
    paths = ("arrived", "members", "a", "b", "gone", "lamps/0", "order")
    unanswered = {f"{SHOP}/{path}" for path in paths}
    with workplace(tree, unanswered) as (shell, shop, _):
        shared = (f"TIERCRAWL_STORE={server.url}", "TIERCRAWL_JOB=addon") if server else ()
        process, query = start_addon(shell, *shared), querier(shell, server, "addon")
        wait_for_requests(shop, unanswered)
        wait_for(lambda: len(query("SELECT 1 FROM records")) == 3)
        kill(process)
        save_job(shell, server, "addon", name)


def check_job(tree, name):
    unanswered = {f"{SHOP}/logo.png", f"{PARTNER}/gone"}
    with workplace(tree, unanswered) as (shell, shop, _):
        output = shell.folder / "out.jsonl"
        output.write_text('{"title": "Of another job"}\n')
        process = start_check(shell)
        wait_for(lambda: unanswered <= set(shop.asked) and output.read_text().count("\n") == 2)
        kill(process)
        shutil.copy(output, (dumps.DUMPS / name).with_suffix(".jsonl"))
        save_job(shell, None, "check", name)


def faq_job(tree, name, *, keep_pages):
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(
            Shop(lambda url: faq(last) if (last := url.split("/")[-1]) in NAMES else None)
        ) as shop,
        closing(Shell(Path(folder).resolve())) as shell,
    ):
        shell.env["PYTHONPATH"] = str(tree)
        shop.furnish(shell)
        crawl_faq(shell, keep_pages=keep_pages)
        save_job(shell, None, "faq", name)


def tier_memory(tree, name):
    with workplace(tree) as (shell, _, _):
        shell.crawl("batch", url=LAMPS[0], content="text", proxy__list="proxies.txt")
        dumps.save(name, dumps.sql_of(shell.folder / "home/tiers.sqlite"), shell.folder)


def querier(shell, server, job):
    if not server:
        return partial(dumps.query, shell.folder / "job/job.sqlite")
    return lambda sql: server.query(sql.replace("FROM ", f"FROM tiercrawl_{job}."))


def save_job(shell, server, job, name):
    if server:
        command = ["pg_dump", server.url, "--inserts", "--no-owner", "-n", f"tiercrawl_{job}"]
        sql = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        sql = re.sub(r"^(?:--.*|\\.*|)\n", "", sql, flags=re.MULTILINE)
        sql = re.sub(rf"\b{re.escape(socket.gethostname())}\b", "machine", sql)
    else:
        sql = dumps.sql_of(shell.folder / "job/job.sqlite")
    dumps.save(name, sql, shell.folder)


def main(tree, version):
    tree = Path(tree).resolve()
    with postgres() as started:
        for kind, server in (("sqlite", None), ("postgres", started)):
            site_job(tree, f"site-{kind}-{version}.sql", server)
            addon_job(tree, f"addon-{kind}-{version}.sql", server)
    check_job(tree, f"check-sqlite-{version}.sql")
    faq_job(tree, f"faq-kept-{version}.sql", keep_pages=True)
    faq_job(tree, f"faq-unkept-{version}.sql", keep_pages=False)
    tier_memory(tree, f"tiers-{version}.sql")


if __name__ == "__main__":
    main(*sys.argv[1:])
