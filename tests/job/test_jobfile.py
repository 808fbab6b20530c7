import json
from contextlib import suppress

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from crawler_project.errors import UsageError
from crawler_project.job.readers.merge import read_options

JOB = """\
name: café
seeds: [https://shop.example/lamps]
crawl: {depth: 4, same_domain: true, follow: ["a.item", "a[rel=next]"]}
filters: {include: ["/lamps"], exclude: ["/basket"], record: ['re:/lamps/\\d+']}
extract:
  name: h1
  code: {selector: "[data-code]", attr: data-code}
  photos: {selector: img.photo, attr: src, multiple: true}
output: {format: jsonl, path: lamps.jsonl}       # or a list of these
politeness: {rate_per_domain: 2/s, concurrent_per_domain: 4, obey_robots: true}
router:
  validity: {min_body_bytes: 1024, require_selectors: [h1, .price]}
proxy: {enabled: false, list: proxies.txt, rotation: per_request}
"""


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("job") / "job.yaml"


def read(path, content):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_options({"config": str(path)})


def test_a_whole_job(path):
    options = read(path, JOB)
    assert options.name == "café"
    assert options.crawl.follow == ("a.item", "a[rel=next]")
    assert options.filters.record == (r"re:/lamps/\d+",)
    assert options.extract["photos"].multiple
    assert options.output[0].path == str(path.parent / "lamps.jsonl")


FORMS = {
    **{name: JOB.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-be", "cp1252")},
    "crlf": JOB.replace("\n", "\r\n"),
    "cr": JOB.replace("\n", "\r"),
    "trailing tabs": JOB.replace("\n", " \t\n"),
    "ctrl-z": JOB + "\x1a",
    "no-break spaces": JOB.replace("\n  ", "\n\xa0\xa0").replace("name: ", "name:\xa0"),
    "document marks": f"---\n{JOB}...\n",
    "block style": yaml.safe_dump(yaml.safe_load(JOB)),
    "json": json.dumps(yaml.safe_load(JOB)),
    "empty sections": JOB + "http:\nlimits: {}\n",
}


@pytest.mark.parametrize("form", FORMS)
def test_usual_forms_give_the_clean_files_result(path, form):
    assert read(path, FORMS[form]) == read(path, JOB)


@pytest.mark.parametrize("text", ["no", "010", "1.10", "0.00001", "12:30", "2026-01-02", "true"])
def test_text_stays_as_written(path, text):
    assert read(path, f"http:\n  headers:\n    X: {text}").http.headers == {"X": text}


def test_variables_and_merges(path, monkeypatch):
    monkeypatch.setenv("JOB_TOKEN", "a: b")
    job = "name: ${JOB_TOKEN} $${X}\nextract: {a: &a {selector: p, attr: x}, b: {<<: *a, attr: y}}"
    options = read(path, job)
    assert options.name == "a: b ${X}"
    assert (options.extract["b"].selector, options.extract["b"].attr) == ("p", "y")


def doubling(step):
    return "<<: [&n0 {a: 1}, " + ", ".join(f"&n{n + 1} {step % (n, n)}" for n in range(60)) + "]"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", ":1: a job file is a mapping"),
        ("https://a.test/\n", ":1: a job file is a mapping"),
        ("name: a\nname: b", ':2: "name" is given twice'),
        ("crawl:\n\tdepth: 1", ":2: .*indent with spaces"),
        ("crawl: {depth:4}", ":1: write `key: value`"),
        ('filters:\n  include: "re:\\d"', ":2: .*single quotes"),
        ("name: a\nurl: ${JOB_UNSET}", ":2: the environment variable JOB_UNSET is not set"),
        ("name: !!python/name:os.getcwd", ":1: .*quotes"),
        ("depth: !!int x", ":1: .*quotes"),
        ("crawl: &a {follow: *a}", ":1: .*quotes"),
        (b"\x89PNG\r\n\x1a\n\0\0", "not a text file"),
        pytest.param("depth: " + "9" * 5000, ":1: crawl.depth", id="long number"),
        pytest.param("url: " + "[" * 5000, "nested too deeply", id="deep"),
        pytest.param(doubling("{a: [*n%d, *n%d]}"), "over 50,000 values", id="aliases"),
        pytest.param(doubling("{<<: [*n%d, *n%d]}"), "over 50,000 values", id="merges"),
        pytest.param("#" * (2**22 + 1), "over 4 MB", id="large"),
    ],
)
def test_refusals(path, content, message):
    with pytest.raises(UsageError, match=message):
        read(path, content)


def test_missing_file(tmp_path):
    with pytest.raises(UsageError, match=r"none\.yaml: cannot read the job file"):
        read_options({"config": tmp_path / "none.yaml"})


@given(st.text(st.characters(codec="utf-8", exclude_characters="$")), st.integers(0, 10**9))
def test_what_a_yaml_library_writes_reads_back(path, name, depth):
    options = read(path, yaml.safe_dump({"name": name, "crawl": {"depth": depth}}))
    assert (options.name, options.crawl.depth) == (name, depth)


@given(st.integers(0, len(JOB)), st.integers(0, 9), st.text("[]{}:,*&!?|>-<~'\"\\\n\t a\0"))
def test_a_damaged_file_gives_options_or_a_usage_error(path, start, length, noise):
    with suppress(UsageError):
        read(path, JOB[:start] + noise + JOB[start + length :])
