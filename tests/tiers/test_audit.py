import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler_project.tiers.audit.comparison import audited_content, missed
from crawler_project.tiers.audit.plan import AuditPlan
from crawler_project.tiers.tier import Tier
from crawler_project.web.links import LinkReader
from tests.tiers.pages import PROSE, framed, page


def kept(markup="", fields=None, **frame):
    document = page(framed(f"<h1>Arc lamp</h1>{PROSE}{markup}", **frame))
    return audited_content(
        document, [link.url for link in LinkReader(str).read(document)], fields or {}
    )


@pytest.mark.parametrize(
    ("lower", "higher"),
    [
        ("<p>Price: <span></span></p>", "<p>Price: <span>€129</span></p>"),
        ("<p>$0.00</p>", "<p>$49.00</p>"),
        ("<p>$45.00</p>", "<p>$49.00</p>"),
        ("<p>Reviews: 0</p>", "<p>Reviews: 7</p>"),
        ("<p>Weight: </p>", "<p>Weight: 12</p>"),
        ("<p>In stock</p><p></p>", "<p>In stock</p><p>In stock</p>"),
        ("<button></button>", "<button>Sold out</button>"),
        ("", "<p>Ausverkauft</p>"),
        ("", "<p>在庫あり</p>"),
        ("", "<p>ash</p>"),
        ("<ul></ul>", "<ul><li>Oak<li>Elm</ul>"),
        ("<p>Loading…</p>", "<p>Nobody has reviewed it</p>"),
        ("", "<ul><li>09:15<li>10:45<li>12:15</ul>"),
        ("", "<p>Opens at 09:00</p>"),
        ("", "<ul><li>2 bedroom flat, harbour views</ul>"),
        ("", "<ul><li>Radar online course, 6 hours</ul>"),
        ("", "<div><button>Do you ship abroad?</button></div>"),
        ("<p>Dimmable <b></b></p>", "<p>Dimmable <b>✅</b></p>"),
        ("", "<p>Season 2025–2026</p>"),
        ("", "<p>Code AB12345678</p>"),
        ("", '<a href="/lamps/8"><img src=8.jpg></a>'),
        ("", '<a href="?page=2">Next</a>'),
        ("", '<p class="cookie-recipe">Oat and raisin cookies</p>'),
        ("", '<p class="ad-title">Used lamp</p>'),
        ("", '<div class="thread has-ads"><p>Lovely lamp</p></div>'),
        ("", "<div><p>We use cookies. <button>OK</button></p><p>Lovely lamp</p></div>"),
        ("", "<x-a><template shadowrootmode=open>Brass</template></x-a>"),
        ("", "<details><summary role=button>Brass care</summary></details>"),
        ("", "<div><button aria-expanded=false aria-controls=care>Brass care</button></div>"),
    ],
)
def test_a_small_thing_on_a_long_page_is_a_miss(lower, higher):
    assert missed(kept(lower), kept(higher))


@pytest.mark.parametrize(
    ("lower", "higher"),
    [
        ("", "<p>Current time: 9:41:07 PM</p>"),
        ("<p>--:--</p>", "<p>Fri Dec 25 2026 09:41:07 GMT+0000 (Coordinated Universal Time)</p>"),
        ("<p>Posted 2026-03-04</p>" * 5, "<p>Posted 9 months ago</p>" * 5),
        ("<p>© Lamp Works</p>", "<p>© 2026 Lamp Works</p>"),
        ("", "<p>Fri, 25 Dec 2026 09:52:47 GMT</p>"),
        ("<p>1,204 views</p>", "<p>1,207 views</p>"),
        ("<p>Lamp Works 1974–</p>", "<p>Lamp Works 1974–2026</p>"),
        ("", "<span class=cart-count>0</span>"),
        ("", "<div><p>Need a hand? Message our team</p></div>"),
        ("", "<p>23 other shoppers are looking at this right now</p>"),
        ("", "<p>14 people are viewing this</p>"),
        ("", "<p>k3j9x0qp2m</p><p>5f0c1a52-7d1e-4c57-9a53-0d6f3b1c9e77</p>"),
        ("", '<div id="cookieBanner">Kekse? <a href="/privacy">Datenschutz</a></div>'),
        ("", '<div><h2>Your choice</h2><p>We use cookies.</p><a href="/why">Why we ask</a></div>'),
        ("", '<div class="ad-slot"><a href="https://ads.example/">Sofas from €99</a></div>'),
        ("", '<div><small>Advertisement</small><a href="/go/1">Cheap flights</a></div>'),
        ("", '<iframe src="https://ads.example/slot"></iframe>'),
        ("", "<div>Hello! How can we help?</div>"),
        ("", "<nav><button aria-expanded=false aria-controls=all>Departments</button></nav>"),
        ("", '<div style="position: fixed">Somebody in Leeds bought one</div>'),
        ("<pre>a = 1</pre>", "<span>&gt;&gt;&gt;</span><pre>a = 1</pre><button>Kopieren</button>"),
        ("", "<div>«</div><label>Theme <select><option>Auto<option>Dark</select></label>"),
        ("", '<ol><li><a href="#top">Arc lamp</a></ol>'),
        ('<a href="/b">Bulbs</a>', '<a href="/b?utm_source=x&_ga=2.1">Bulbs</a>'),
        ("", '<a href="https://social.example/share?u=https%3A%2F%2Fshop.example">Share</a>'),
        ('<p>Sign in for prices</p><a href="/in">Sign in</a>', ""),
    ],
)
def test_noise_is_no_miss(lower, higher):
    assert missed(kept(lower), kept(higher)) is None


LINES = st.lists(st.sampled_from(["Oak €5", "In stock", "12", "09:15", "Elm", "Ash and elm"]))


@given(LINES, st.data())
def test_reordering_and_losing_lines_is_no_miss(lines, data):
    fewer = data.draw(st.permutations(lines))[data.draw(st.integers(0, 3)) :]
    lower, higher = ("".join(f"<p>{line}</p>" for line in each) for each in (lines, fewer))
    assert missed(kept(lower), kept(higher)) is None


@pytest.mark.parametrize(
    ("lower", "higher", "expected"),
    [
        (None, "09:15", "field a"),
        (4, 5, "field a"),
        (["x"], ["x", "y"], "field a"),
        (["x", "y"], ["y", "x"], None),
        ("at 09:15:01", "at 09:15:02", "field a"),
        ("x", None, None),
    ],
)
def test_fields(lower, higher, expected):
    assert missed(kept(fields={"a": lower}), kept(fields={"a": higher})) == expected


def test_a_title_set_by_script_is_a_miss_and_an_unread_count_is_not():
    assert missed(kept(), kept(title="Arc | Lamps")) == 'title "Arc | Lamps"'
    assert missed(kept(), kept(title="(3) Lamps")) is None


def test_a_miss_is_described():
    assert missed(kept(), kept("<p>Oak</p><p>Elm</p>")) == 'text "Oak" and 1 more'


def test_denoising_keeps_the_content_and_leaves_the_shared_tree_alone():
    document = page('<div class="consent"><h1>Arc</h1><div class="ad"><p class="ad">Buy</p></div>')
    before = document.tree.html
    assert audited_content(document, [], {}).text == "Arc"
    assert document.tree.html == before


def audited(plan, tier, pages):
    chosen = []
    for seen in range(1, pages + 1):
        if plan.wants(seen=seen, audits=len(chosen), tier=tier, placeholders=False):
            plan.spend()
            chosen.append(seen)
    return chosen


def test_the_sample_shrinks():
    assert audited(AuditPlan(), Tier.HTTP, 2000) == [1, 2, 16, 64, 256, 1024]
    assert audited(AuditPlan(), Tier.LIGHTPANDA, 2000) == [1, 64, 1024]
    assert audited(AuditPlan(), Tier.CHROMIUM, 2000) == []
    assert audited(AuditPlan(first=0), Tier.HTTP, 2000) == []


def home_pages(count, misses):
    """Whether each page was audited. Every second page has placeholders."""
    plan, chosen = AuditPlan(), []
    for index in range(count):
        chosen.append(plan.wants(seen=1, audits=0, tier=Tier.HTTP, placeholders=bool(index % 2)))
        if chosen[-1]:
            plan.spend()
            plan.learn(misses and index % 10 == 0)
    return chosen


def test_a_budget_that_finds_nothing_runs_low_and_goes_to_pages_with_placeholders():
    chosen = home_pages(200_000, misses=False)
    assert all(chosen[:100])
    assert 2000 < sum(chosen) <= 2200
    assert not any(chosen[1000::2])


def test_a_budget_grows_with_what_it_finds():
    assert all(home_pages(5000, misses=True))
