"""How a page's old and new records are described."""

from hypothesis import given, seed, settings
from hypothesis import strategies as st

from crawler_project.refresh.changes import compare_records
from crawler_project.refresh.history import describe
from crawler_project.refresh.text_diff import text_diff
from tests.store.sync_store import record


def listing(*rows, title="Lamps"):
    return [
        record({"rank": rank, "price": price, "name": name}, title=title, metadata={"position": 1})
        for rank, name, price in rows
    ]


def described(old, new, **keywords):
    found = compare_records(old, new, None, 0, **keywords)
    if found.change == "unchanged":
        return None
    fields, diff = describe(found)
    return {name: (one["old"], one["new"]) for name, one in fields.items()}, diff


def test_rows_are_known_by_their_words_and_not_by_their_place():
    old = listing((1, "Arc", 10), (2, "Bell", 20), (3, "Cone", 30))
    assert described(old, old[::-1]) is None
    new = listing((1, "Dome", 10), (2, "Cone", 25), (2, "Bell", 20), title="Sale")
    assert described(old, new) == (
        {
            "title": ("Lamps", "Sale"),
            "[Cone].rank": (3, 2),
            "[Cone].price": (30, 25),
            "[Arc]": ({"rank": 1, "price": 10, "name": "Arc"}, None),
            "[Dome]": (None, {"rank": 1, "price": 10, "name": "Dome"}),
        },
        None,
    )


def test_rows_of_one_name_do_not_hide_each_other():
    old = listing((1, "Arc", 10), (1, "Arc", 20), (1, "Bell", 5), (1, "Cone", 5))
    new = listing((1, "Arc", 11), (1, "Arc", 21), (1, "Bell", 5), (1, "Cone", 5))
    assert described(old, new)[0] == {"[Arc].price": (10, 11), "[Arc].price (2)": (20, 21)}


def test_content_gives_one_diff_and_a_field_of_the_same_name_stays_a_field():
    def page(word):
        article = {"author": word, "text": word}
        return [record({"text": word}, markdown=f"# Lamp\n\n{word}", article=article)]

    fields, diff = described(page("old"), page("new"))
    assert fields == dict.fromkeys(["article.author", "extracted.text"], ("old", "new"))
    assert diff == " # Lamp\n-old\n+new"
    assert described([], page("new")) == (
        {"title": (None, "Lamp"), "extracted.text": (None, "new")},
        None,
    )


def test_what_a_browser_adds_to_a_detail_page_is_no_change():
    def row(tier, **fields):
        return [record(fields, metadata={"detail": {"tier": tier}})]

    assert described(row("http", code=None), row("chromium", code="a")) is None
    assert described(row("http", code=None), row("http", code="a"))
    assert described(row("http", code="b"), row("chromium", code="a"))


def test_a_repair_may_add_to_the_text_but_not_take_from_it():
    old = [record({}, text="Brass lamp, stock 10")]
    assert described(old, [record({}, text="Brass lamp, stock 1050 euros")], is_repair=True) is None
    assert described(old, [record({}, text="Steel lamp, stock 1050 euros")], is_repair=True)


@seed(1)
@settings(max_examples=60, deadline=None, database=None)
@given(*[st.lists(st.sampled_from("abcd"), max_size=8)] * 2)
def test_a_diff_accounts_for_every_line(old, new):
    lines = (text_diff("\n".join(old), "\n".join(new)) or "").splitlines()
    removed, added = ([line[1:] for line in lines if line[0] == sign] for sign in "-+")
    assert sorted(old + added) == sorted(new + removed)
    assert bool(lines) == (old != new)


def test_a_diff_finds_edits_far_apart_and_says_when_it_is_cut():
    old = " ".join(f"Sentence {n}." for n in range(5000))
    new = old.replace("Sentence 1.", "One.").replace("Sentence 4999.", "Last.")
    assert text_diff(old, new).split("\n") == [
        *(" Sentence 0.", "-Sentence 1.", "+One.", " Sentence 2.", "@@"),
        *(" Sentence 4998.", "-Sentence 4999.", "+Last."),
    ]
    *shown, last = text_diff(old, old.upper()).split("\n")
    assert len("".join(shown)) < 20_000
    assert last == f"\\ cut here; changed lines that are left out: {10_000 - len(shown):,}"
    assert {line[0] for line in shown} == {"-", "+"}
