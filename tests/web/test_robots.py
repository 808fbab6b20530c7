import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler_project.web.robots import MAX_BYTES, RobotsRules

AGENT = "tiercrawl/1.0 (+https://site.example/bot)"
CLOSED = "User-agent: *\nDisallow: /a\n"


def allows(body, path="/a", agent=AGENT):
    body = body.encode() if isinstance(body, str) else body
    return RobotsRules.parse(body, agent).allows(f"https://site.test{path}")


@pytest.mark.parametrize(
    ("name", "applies"),
    [("bot", False), ("tier", False), ("tiercrawler", False), ("TierCrawl/2", True), ("*", True)],
)
def test_a_group_applies_by_the_product_token(name, applies):
    body = f"User-agent: {name}\nDisallow: /"
    assert allows(body) != applies
    assert allows(body, agent="Mozilla/5.0 (compatible; tiercrawl/1.0; +/bot)") != applies


def test_our_groups_merge_and_replace_the_general_one():
    body = CLOSED + "User-agent: tiercrawl\nDisallow: /b\nUser-agent: tiercrawl\nDisallow: /c"
    assert [allows(body, path) for path in ("/a", "/b", "/c")] == [True, False, False]


@pytest.mark.parametrize(
    "body",
    [
        CLOSED.encode("utf-8-sig"),
        CLOSED.encode("utf-16"),
        CLOSED.replace("\n", "\r"),
        CLOSED.replace(": ", ":\xa0"),
        CLOSED.replace("\n", " # why\n\n"),
        b"# caf\xe9\n" + CLOSED.encode(),
    ],
)
def test_forms(body):
    assert not allows(body)
    assert allows(body, "/b")


def test_queries_and_octets():
    body = b"User-agent: *\nDisallow: /*?*sort=\nDisallow: /caf\xe9\nDisallow: /*.pdf$"
    assert not any(allows(body, path) for path in ("/a?b&sort=c", "/caf%E9", "/a.pdf"))
    assert allows(body, "/a.pdf?page=2")


def test_delay_and_sitemaps():
    body = b"Sitemap: /s.xml\nUser-agent: *\nCrawl-delay: 2.5\n\nUser-agent: other\nDisallow: /"
    robots = RobotsRules.parse(body, AGENT)
    assert (robots.delay, robots.sitemaps) == (2.5, ["/s.xml"])
    assert allows(body)


def test_only_whole_lines_within_the_limit_count():
    body = CLOSED.ljust(MAX_BYTES - len("\nDisallow: /"), "#") + "\nDisallow: /b\nDisallow: /c"
    assert [allows(body, path) for path in ("/a", "/b", "/c")] == [False, True, True]


paths = st.text("ab/", max_size=4).map("/a".__add__)


@given(st.lists(st.tuples(paths, st.booleans())), paths)
def test_the_longest_rule_wins_and_allow_breaks_a_tie(rules, path):
    lines = [f"{'Allow' if allow else 'Disallow'}: {prefix}" for prefix, allow in rules]
    matching = [(len(prefix), allow) for prefix, allow in rules if path.startswith(prefix)]
    assert allows("\n".join(["User-agent: *", *lines]), path) == max([(0, True), *matching])[1]


@given(st.sampled_from([b"Disallow: ", b"Allow: ", b"Crawl-delay: ", b""]), st.binary())
def test_any_bytes_are_read(field, noise):
    assert allows(CLOSED.encode() + field + noise, "/robots.txt")


@pytest.mark.parametrize("rule", ["//[x", "http://[x/", "https://site.test/b", "%", "*" * 999])
def test_an_odd_rule_does_not_spoil_the_rest(rule):
    assert not allows(f"{CLOSED}Disallow: {rule}")


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_wide_encodings_are_read_with_or_without_a_mark(encoding, mark):
    assert not allows((mark + CLOSED).encode(encoding))
