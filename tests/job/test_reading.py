import math
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scrapy.settings import Settings

from crawler_project.errors import UsageError
from crawler_project.job.options.keys import SHORT_KEYS
from crawler_project.job.options.model import JobOptions
from crawler_project.job.readers.merge import read_options


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("TIERCRAWL_CHROMIUM", raising=False)
    monkeypatch.delenv("TIERCRAWL_LIGHTPANDA", raising=False)


def read(arguments=None, job=None, **settings):
    if job:
        Path("job.yaml").write_text(job)
    return read_options({"config": job and "job.yaml"} | (arguments or {}), Settings(settings))


def refusal(*args, **settings):
    with pytest.raises(UsageError) as caught:
        read(*args, **settings)
    return str(caught.value)


def at(options, dotted):
    for name in dotted.split("."):
        options = options[name] if isinstance(options, dict) else getattr(options, name)
    return options


@pytest.mark.parametrize(
    "job",
    [
        "seeds: auto",
        "session: {login: {url: 'true', fields: {a: b}}}",
        "output: {path: a.csv, base_url: 'no'}",
    ],
)
def test_a_switch_is_not_taken_for_a_host(job):
    assert "expected a URL" in refusal(job=job)


def test_scrapys_defaults_change_nothing():
    assert read({"_job": "from-scrapyd"}) == read_options({}) == JobOptions()


@pytest.mark.parametrize(
    ("name", "text", "key", "value"),
    [
        ("url", "a.test\n https://b.test/", "seeds", ("a.test", "https://b.test/")),
        ("url", "[a.test, b.test]", "seeds", ("a.test", "b.test")),
        ("url", "[::1]:8000/a", "seeds", ("[::1]:8000/a",)),
        ("urls", "-", "urls", Path("-")),
        ("crawl.sitemaps", "true", "crawl.sitemaps", "auto"),
        ("crawl.sitemaps", "off", "crawl.sitemaps", ()),
        ("depth", "0", "crawl.depth", 0),
        ("rate", "30/m", "politeness.rate_per_domain", 0.5),
        ("rate", "off", "politeness.rate_per_domain", math.inf),
        ("tier", "http", "router.tier_preference", "http"),
        ("require", "[data-code]", "router.validity.require_selectors", ("[data-code]",)),
        ("require", "[h1, .price]", "router.validity.require_selectors", ("h1", ".price")),
        ("content", "text,links", "content", ("text", "links")),
        ("extract.title", "h1", "extract.title.selector", "h1"),
        ("extract.code", "[data-code]", "extract.code.selector", "[data-code]"),
        ("extract.photo", "{selector: img, attr: src}", "extract.photo.attr", "src"),
        ("politeness.obey_robots", "false", "politeness.obey_robots", False),
        ("crawl.same_domain", "false", "crawl.scope", "any"),
        ("crawl.sitemaps", "auto", "crawl.sitemaps", "auto"),
        ("paginate", "auto", "paginate.selector", None),
        ("paginate", "off", "paginate", None),
        ("paginate", "{jsonpath: $.next, param: cursor}", "paginate.param", "cursor"),
        ("http.headers.X-Filter", '{"a": 1}', "http.headers.X-Filter", '{"a": 1}'),
        ("http.headers", "{X-Debug: true}", "http.headers.X-Debug", "true"),
        ("http.timeout", "2m", "http.timeout", 120),
        ("limits.body_size", "2MB", "limits.body_size", 2 * 1024 * 1024),
    ],
)
def test_argument(name, text, key, value):
    assert at(read({name: text}), key) == value


@pytest.mark.parametrize("name", ["[old] list.txt", "~$list.xlsx"])
def test_odd_file_names_are_only_names(name):
    assert read({"urls": name}).urls == Path.cwd() / name


@pytest.mark.parametrize(
    ("name", "setting", "key", "value"),
    [
        ("USER_AGENT", "bot/1 (a, b)", "http.user_agent", ("bot/1 (a, b)",)),
        ("DEPTH_LIMIT", "0", "crawl.depth", None),
        ("DOWNLOAD_DELAY", 3600, "politeness.rate_per_domain", pytest.approx(1 / 3600)),
        ("DOWNLOAD_DELAY", "0", "politeness.rate_per_domain", math.inf),
        ("ROBOTSTXT_OBEY", False, "politeness.obey_robots", False),
        ("RETRY_TIMES", "4", "http.attempts", 5),
        ("RETRY_ENABLED", "False", "http.attempts", 1),
        ("TIERCRAWL_RATE", "2/s", "politeness.rate_per_domain", 2),
        ("TIERCRAWL_LIMITS", {"redirects": 3}, "limits.redirects", 3),
        ("TIERCRAWL_CHROMIUM", "", "browsers.chromium_path", None),
    ],
)
def test_setting(name, setting, key, value):
    assert at(read(**{name: setting}), key) == value


def test_argument_beats_job_file_beats_setting():
    job = "crawl: {depth: 2, max_pages: 9}"
    assert read(DEPTH_LIMIT=1).crawl.depth == 1
    assert read({}, job, DEPTH_LIMIT=1).crawl.depth == 2
    for arguments in ({"depth": "3"}, {"crawl.depth": 3}, {"crawl": "{depth: 3}"}):
        crawl = read(arguments, job, DEPTH_LIMIT=1).crawl
        assert (crawl.depth, crawl.max_pages) == (3, 9)


def test_precedence_holds_across_spellings():
    assert read({"crawl.same_domain": "true"}, "scope: any").crawl.scope == "host"
    assert read({"scope": "path"}, "crawl: {same_domain: false}").crawl.scope == "path"
    assert read({"paginate": "false"}, "paginate: {param: page}").paginate is None
    headers = read({"http.headers.accept": "b"}, "http: {headers: {Accept: a, X: c}}").http.headers
    assert headers == {"accept": "b", "X": "c"}


def test_argument_adds_to_a_field_of_the_job_file():
    field = read({"extract.photo.attr": "src"}, "extract: {photo: img}").extract["photo"]
    assert (field.selector, field.attr) == ("img", "src")


@pytest.mark.parametrize(
    ("job", "message"),
    [
        ("name: a\npolitness:\n  x: 1", '2: unknown key "politness"; did you mean "politeness"?'),
        ("crawl:\n  dept: 1", '2: unknown key "crawl.dept"; did you mean "crawl.depth"?'),
        ("timeout: 1", '1: unknown key "timeout"; did you mean "http.timeout"?'),
        ("extract:\n  a:\n    selector: b\n    atr: c", '4: unknown key "extract.a.atr"; did you'),
        ("output: [{path: a, fromat: b}]", '1: unknown key "output.fromat"; did you mean "output.'),
        ("name: a\ncrawl:\n  depth: -1", "3: crawl.depth: should be greater"),
        ("seeds: [a.test, 'ftp://b.test']", "1: seeds: item 2: only http and https"),
        ("filters: {include: 're:('}", '1: filters.include: "re:(" is not a valid regular'),
        ("http: 3", "1: http: should be a mapping"),
    ],
)
def test_error_names_the_line(job, message):
    assert refusal({}, job).startswith(f"job.yaml:{message}")


def test_error_names_the_argument_or_setting():
    assert refusal({"dept": "1"}) == 'argument dept: unknown key "dept"; did you mean "depth"?'
    assert refusal({"a[b]": "1"}) == 'argument a[b]: unknown key "a[b]"'
    assert refusal({"rate": "fast"}, "rate: 2/s").startswith("argument rate: ")
    assert refusal({"extract.a": "h1["}).startswith("argument extract.a: ")
    assert refusal(DOWNLOAD_DELAY="soon").startswith("setting DOWNLOAD_DELAY: ")
    assert refusal(TIERCRAWL_CRAWL="{depth").startswith("setting TIERCRAWL_CRAWL: ")


@pytest.mark.parametrize(
    ("arguments", "job"),
    [
        ({"http.auth": "hunter2"}, None),
        ({"http.auth": "{me: hunter2"}, None),
        ({"http.auht": "me:hunter2"}, None),
        ({"http.headers.Authorization": "hunter2\n"}, None),
        ({"http.headers": "Authorization: hunter2"}, None),
        ({"http.headers": "{Authorization:Bearer hunter2}"}, None),
        ({"http.headers.Authorization: hunter2": ""}, None),
        ({"url": "https://me:hunter2@a.test:port/"}, None),
        ({}, "http: {auth:me:hunter2}"),
        ({}, "http:\n  auth:\n    user: me\n    password: *hunter2"),
        ({}, "http:\n  auth:\n    user: me\n    password: !hunter2"),
        ({}, "http:\n  auth:\n    user: me\n    password: !hunter2!x"),
        ({}, 'http:\n  auth: "me:hunter2'),
    ],
)
def test_errors_never_repeat_a_secret(arguments, job):
    assert "hunter2" not in refusal(arguments, job)


def test_printed_options_hold_no_secret():
    secrets = {"url": "http://a:hunter2@a.test", "http.auth": "a:hunter2"}
    assert "hunter2" not in repr(read(secrets | {"http.headers.Key": "hunter2"}))


NAMES = [
    *SHORT_KEYS,
    *JobOptions.model_fields,
    "extract.a",
    "http.auth",
    "http.headers",
    "http.ca_file",
]
PIECES = [*"[]{}:,*&!~.$' \n", "a", "1", "auto", "null", "path", "<<", ": ", "/s", "é"]


@given(
    st.dictionaries(
        st.sampled_from(NAMES) | st.text("ab.[]", max_size=4),
        st.lists(st.sampled_from(PIECES)).map("".join),
        max_size=3,
    )
)
def test_any_arguments_give_options_or_a_usage_error(arguments):
    try:
        read_options(arguments)
    except UsageError as error:
        assert str(error).startswith("argument ")  # noqa: PT017
