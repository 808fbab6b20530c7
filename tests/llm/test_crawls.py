import signal
import threading

import certifi
import pytest
import yaml

from tests.crawling import lines_of, wait_for
from tests.llm.servers import PATHS, base_url, reader
from tests.sites import html


@pytest.fixture
def job(shell, serve):
    """Writes a job for 30 pages whose price its selector misses, and gives the model's server."""

    def write(reply):
        def product(hit):
            return html(f"Lamp {hit.path[3:]}", f'<p>Pay <b class="cost">£{hit.path[3:]}.50</b>')

        site, model = serve({"*": product}), serve({PATHS["openai"]: reply})
        options = {
            "seeds": [site.url(f"/p/{n}") for n in range(30)],
            "extract": {"name": "h1", "price": {"selector": ".price", "description": "the price"}},
            "clean": [{"price": ["price"]}],
            "llm": {"model": "openai:m", "base_url": base_url("openai", model), "timeout": 100},
        }
        (shell.folder / "job.yaml").write_text(yaml.safe_dump(options))
        shell.env |= {"OPENAI_API_KEY": "test-key", "SSL_CERT_FILE": certifi.where()}
        return model

    return write


def prices(records):
    return sorted(record["extracted"]["price"] for record in records)


def test_one_call_serves_a_crawl_its_resume_and_its_rebuilding(shell, job):
    model = job(reader("openai"))
    shell.crawl("batch", config="job.yaml", max_pages=10)
    run = shell.crawl("batch", config="job.yaml", max_pages=30)
    assert prices(run.records) == [n + 0.5 for n in range(30)]
    assert all("price" in record["metadata"]["llm"] for record in run.records)
    assert "price 100%" in run.stderr
    assert "1 of 50 calls" in run.stderr
    shell.tiercrawl("extract", "job", "--config", "job.yaml", "-o", "again.jsonl")
    assert prices(lines_of(shell.folder / "again.jsonl")) == prices(run.records)
    assert len(model.hits) == 1
    assert b"test-key" not in (shell.folder / "job" / "job.sqlite").read_bytes()


def test_a_stop_does_not_wait_for_the_model_or_lose_the_field(shell, job):
    released = threading.Event()
    model = job(lambda hit: released.wait(150) and reader("openai")(hit))
    process = shell.start_crawl("batch", config="job.yaml")
    try:
        wait_for(lambda: model.hits)
        process.send_signal(signal.SIGTERM)
        stopped = shell.finish(process)
    finally:
        released.set()
    assert (stopped.status, "Traceback" in stopped.stderr) == (143, False)
    assert prices(shell.crawl("batch", config="job.yaml").records) == [n + 0.5 for n in range(30)]


def test_a_client_that_cannot_start_costs_only_the_field(shell, job):
    job(reader("openai"))
    shell.env["SSL_CERT_FILE"] = str(shell.folder / "job.yaml")
    run = shell.crawl("batch", config="job.yaml", max_pages=3)
    assert [record["extracted"]["price"] for record in run.records] == [None] * 3
    assert all("client cannot start" in str(record["metadata"]) for record in run.records)


def test_it_is_off_unless_a_job_names_a_model(shell, job):
    model = job(reader("openai"))
    shell.env["PYTHONPROFILEIMPORTTIME"] = "1"
    run = shell.crawl("batch", config="job.yaml", llm="off")
    assert not model.hits
    assert {record["extracted"]["price"] for record in run.records} == {None}
    assert not any(name in run.stderr for name in ("any_llm", "crawler_project.llm"))


def test_a_missing_key_is_bad_usage(shell, serve):
    shell.env = {name: value for name, value in shell.env.items() if "ANTHROPIC" not in name}
    flags = ("-a", "extract.price.description=price", "-a", "llm=anthropic:m")
    run = shell.tiercrawl("scrape", serve({}).url(), *flags, status=2)
    assert "ANTHROPIC_API_KEY" in run.stderr
