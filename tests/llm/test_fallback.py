"""The fallback over HTTP, with no crawler around it."""

import asyncio
import json

import pytest

from crawler_project.errors import UsageError
from crawler_project.job.extractor import RecordExtractor
from crawler_project.job.options.model import JobOptions
from crawler_project.llm.cache import ModelCache
from crawler_project.llm.client import ModelClient
from crawler_project.llm.fallback import ModelFieldFiller
from crawler_project.llm.limiter import CallLimiter
from crawler_project.web.links import LinkReader
from tests.extract.pages import page
from tests.llm.servers import PATHS, base_url, failed, in_turn, reader, said
from tests.sites import Reply

PRICE = {"selector": ".price", "description": "the price to pay", "type": "price"}
both = pytest.mark.parametrize("provider", PATHS)


def lamp(n):
    return f'<h1>Lamp {n}</h1><p>Was £999.00</p><p>Pay <b class="cost">£{n}.50</b></p>'


@pytest.fixture
def job(serve, monkeypatch):
    """Gives the records of some pages, and the requests that the model's server got."""
    for provider in PATHS:
        monkeypatch.setenv(f"{provider.upper()}_API_KEY", "test-key")
    monkeypatch.setenv("no_proxy", "*")

    def run(reply, bodies, provider="openai", *, saved=None, each=None, field=PRICE, **llm):
        server = serve({PATHS[provider]: reply})
        llm |= {"model": f"{provider}:m", "base_url": base_url(provider, server)}
        options = JobOptions.model_validate({"each": each, "extract": {"price": field}, "llm": llm})
        saved = {} if saved is None else saved
        cache = ModelCache(json.loads(json.dumps(saved)), saved.__setitem__)

        async def fill():
            limiter = CallLimiter(ModelClient(options.llm), cache, options.llm.max_calls)
            fallback, extractor = (
                ModelFieldFiller(options, cache, limiter),
                RecordExtractor(options, LinkReader(str)),
            )
            pending = [(one, extractor.extract(one, {"metadata": {}})) for one in map(page, bodies)]
            done = await asyncio.gather(*(fallback.fill(one, None, got) for one, got in pending))
            await limiter.client.close()
            return [record for one in done for record in one.records]

        return asyncio.run(fill()), server.hits

    return run


def prices(records):
    return [record["extracted"]["price"] for record in records]


def reason(record):
    [problem] = record["metadata"]["problems"]
    return problem["reason"]


@both
def test_one_answer_serves_the_template(job, provider):
    records, [hit] = job(reader(provider), map(lamp, range(200)), provider)
    assert prices(records) == [f"£{n}.50" for n in range(200)]
    marks = [record["metadata"]["llm"]["price"] for record in records]
    assert [mark["source"] for mark in marks] == ["model"] + ["rule"] * 199
    assert "test-key" in (hit.headers["authorization"] or hit.headers["x-api-key"])
    assert "tools" not in json.loads(hit.body)


@pytest.mark.parametrize(
    ("text", "value", "why"),
    [
        ('Here:\n```json\n{"price": "£7.50"}\n```', "£7.50", None),
        ('{"price": 7.5}', "7.50", None),
        ('{"price": "£8.50"}', None, "not on the page"),
        ('{"price": "£99"}', None, "not on the page"),
        ('{"price": "£1.00"}', None, "not on the page"),
        ('{"price": "Pay"}', None, "not a price"),
        ('{"price": {"amount": "£7.50"}}', None, "not a price"),
        ('{"price": null}', None, "found none"),
        ('{"price": "£7', None, "not the JSON"),
        ("I cannot help with that.", None, "not the JSON"),
    ],
)
def test_only_what_the_page_shows_is_accepted(job, text, value, why):
    [record], [hit] = job(said("openai", text), [lamp(7) + "<p hidden>Answer £1.00"])
    assert prices([record]) == [value]
    assert why in reason(record) if why else "problems" not in record["metadata"]
    assert b"Answer" not in hit.body


@both
@pytest.mark.parametrize(
    ("reply", "why", "calls"),
    [
        (failed(401, "bad key test-key"), "401", 1),
        (failed(404), "404", 1),
        (failed(429, **{"Retry-After": "600"}), "429", 1),
        (failed(500, **{"Retry-After": "0"}), "500", 2),
        (failed(529, **{"Retry-After": "0"}), "529", 2),
        (lambda hit: None, "cannot be reached", 1),
        (Reply("<p>a proxy's page"), "cannot be read", 3),
        (Reply("{}", type="application/json"), "reply", 3),
    ],
)
def test_an_error_costs_only_the_field(job, caplog, provider, reply, why, calls):
    records, hits = job(reply, map(lamp, range(3)), provider)
    assert prices(records) == [None] * 3
    assert all(why in reason(record) for record in records)
    assert len(hits) == calls
    assert "test-key" not in caplog.text


@both
def test_one_timeout_spares_the_other_pages_the_wait(job, provider):
    records, hits = job(said(provider, "{}", delay=3), map(lamp, range(20)), provider, timeout=0.3)
    assert "timed out" in reason(records[0])
    assert prices(records) == [None] * 20
    assert len(hits) <= 1


@pytest.mark.parametrize("first", [failed(429, **{"Retry-After": "0"}), failed(400, "no schemas")])
def test_one_retry(job, first):
    records, hits = job(in_turn(first, reader("openai")), map(lamp, range(3)))
    assert (prices(records), len(hits)) == (["£0.50", "£1.50", "£2.50"], 2)
    assert ("response_format" in json.loads(hits[1].body)) == (first.status == 429)


def test_the_cap_and_the_answers_outlast_a_run(job):
    saved, bodies = {}, [f"Pay £{n}.50" for n in range(4)]
    nothing = said("openai", '{"price": null}')
    records, hits = job(nothing, bodies, saved=saved, max_calls=2)
    assert len(hits) == 2
    assert "max_calls" in reason(records[3])
    records, hits = job(nothing, bodies, saved=saved, max_calls=2)
    assert not hits
    assert "found none" in reason(records[0])


def test_pages_without_the_field_do_not_spend_the_cap(job):
    _, hits = job(reader("openai"), [f"<p>Story {n}" for n in range(300)])
    assert len(hits) == 5


def test_a_rule_by_position_needs_a_second_answer(job):
    bodies = [f"<div><p>£9.00</p><p>£{n}.50</p><p>£8.00</p></div>" for n in range(5)]
    replies = (said("openai", json.dumps({"price": f"£{n}.50"})) for n in range(5))
    records, hits = job(in_turn(*replies), bodies)
    assert (prices(records), len(hits)) == ([f"£{n}.50" for n in range(5)], 2)


def test_rows_and_a_field_with_only_a_description(job):
    body = "".join(f"<li>{lamp(n)}</li>" for n in range(5))
    records, hits = job(reader("openai"), [body], each="li", field={"description": "price"})
    assert (prices(records), len(hits)) == ([f"£{n}.50" for n in range(5)], 1)


def test_a_list(job):
    bodies = [f'<p>Sizes</p><b class="one">£{n}</b> <b class="one">£{n}0</b>' for n in (1, 2)]
    reply = said("openai", '{"price": ["£1", "£10"]}')
    records, hits = job(reply, bodies, field=PRICE | {"multiple": True})
    assert (prices(records), len(hits)) == ([["£1", "£10"], ["£2", "£20"]], 1)


def test_bad_options(monkeypatch):
    described = {"extract": {"price": PRICE}}
    for given, why in [
        ({"extract": {"price": ".price"}, "llm": "openai:m"}, "description"),
        (described | {"llm": "m"}, "anthropic:MODEL"),
        (described | {"llm": {"model": "openai:m", "api_key": "k"}}, "api_key"),
    ]:
        with pytest.raises(ValueError, match=why):
            JobOptions.model_validate(given)
    for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL"):
        monkeypatch.delenv(name, raising=False)
    with pytest.raises(UsageError, match="OPENAI_API_KEY"):
        ModelClient(JobOptions.model_validate(described | {"llm": "openai:m"}).llm)


def test_cents_that_markup_sets_apart_are_kept(job):
    bodies = [f'<h1>Lamp</h1><p>Pay <b class="cost">£{n}<sup>95</sup></b></p>' for n in (24, 31)]
    records, hits = job(said("openai", '{"price": "£2495"}'), bodies)
    assert (prices(records), len(hits)) == (["£24.95", "£31.95"], 1)


@pytest.mark.parametrize(
    ("provider", "ending", "words"),
    [
        ("openai", "length", "cut off"),
        ("openai", "content_filter", "filtered"),
        ("openai", "abort", "did not finish"),
        ("anthropic", "max_tokens", "cut off"),
        ("anthropic", "model_context_window_exceeded", "cut off"),
        ("anthropic", "refusal", "refused"),
    ],
)
def test_an_unfinished_reply_is_not_used_kept_or_learned_from(job, provider, ending, words):
    reply, saved = said(provider, '{"price": "£1.50"}', ending=ending), {}
    [record], _ = job(reply, [lamp(1)], provider, saved=saved)
    assert prices([record]) == [None]
    assert words in reason(record)
    assert saved == {"calls": 1}
