"""Public conformance data. docs/standards.md explains each difference."""

import json
from base64 import b64decode

from crawler_project.web.robots import RobotsRules
from crawler_project.web.sitemaps.reader import read_sitemap
from crawler_project.web.urls import UrlCanonicaliser, is_route, parse_seed, resolve
from tests.needs import ROOT, suite

ROBOTS_DIFFERENCES = {
    "correctness/non-ascii-paths:1:1",
    "correctness/non-ascii-paths:2:1",
    "correctness/non-ascii-paths:3:0",
    "correctness/user-agent-name:0:1",
}


def cases(folder, name):
    return json.loads((suite(folder) / name).read_bytes())


def test_urls():
    canonicalise = UrlCanonicaliser()
    for case in cases("url", "urltestdata.json"):
        url = resolve(case["base"] or "about:blank", case["input"])
        if case.get("failure"):
            assert url is None, case
            continue
        href = case["href"]
        assert url == (href if is_route(case["hash"][1:]) else href.partition("#")[0]), case
        assert parse_seed(href) == url, case
        assert canonicalise(canonicalise(url)) == canonicalise(url), case


def test_robots():
    different = set()
    for case in cases("robots", "cases.json"):
        robots = RobotsRules.parse(b64decode(case["robots_b64"]), case["useragent"])
        url = resolve("about:blank", case["url"]) or case["url"]
        if robots.allows(url) != (case["expected"] == "allowed"):
            different.add(case["id"])
    assert different == ROBOTS_DIFFERENCES


def test_each_difference_is_explained():
    text = (ROOT / "docs" / "standards.md").read_text(encoding="utf-8")
    assert all(name.removeprefix("correctness/") in text for name in ROBOTS_DIFFERENCES)


def test_sitemaps():
    for name, expected in cases("sitemaps", "expected.json").items():
        body = (suite("sitemaps") / name).read_bytes()
        entries = read_sitemap(body, "https://site.test/sitemap.xml", max_bytes=10**7)
        kinds = [entry.is_sitemap for entry in entries]
        assert kinds == [expected["kind"] == "index"] * expected["count"], name
