import sqlite3
from contextlib import closing

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from crawler_project.search.documents import SearchDocument, documents_of
from crawler_project.search.index import SearchIndex
from crawler_project.search.query import all_of, phrases_of
from crawler_project.search.ranking import title_factor
from crawler_project.search.snippets import LENGTH, snippet_of
from crawler_project.search.words import fold, tidy, tokens_of
from tests.exporters.stores import record

SYNTAX = [*"\"'()*^:{}+-#,\\\0 \n\ud800", "AND", "OR", "NOT", "NEAR(", "title:", "é", "東", "a"]
TEXTS = st.lists(st.sampled_from(SYNTAX) | st.text(max_size=3), max_size=12).map("".join)


def finds(words, text, *, loosely=False):
    with closing(sqlite3.connect(":memory:")) as db:
        index = SearchIndex(db)
        index.add(1, "", [SearchDocument("", "", "", tidy(text))])
        phrases = phrases_of(words, loosely=loosely)
        return bool(phrases and index.best("words", all_of(phrases), 1))


def marked(text, words):
    passage, highlights = snippet_of([tidy(text)], phrases_of(words))
    return [passage[start:end] for start, end in highlights]


@given(TEXTS, st.booleans())
@example('c++ "AND (', False)
def test_no_query_is_a_syntax_error(words, loosely):
    finds(words, "a lamp", loosely=loosely)


@given(TEXTS)
def test_a_text_is_found_by_its_own_words_and_they_are_highlighted(text):
    if phrases_of(text):
        assert finds(text, text)
        assert marked(text, text)


@given(TEXTS, TEXTS)
def test_folding_goes_character_by_character(one, other):
    assert fold(one + other) == fold(one) + fold(other)


@pytest.mark.parametrize(
    ("words", "text", "shown"),
    [
        ("CAFE", "Le café noir", "café"),
        ("café", "Le CAFE noir", "CAFE"),
        ("cafe", "Le cafe\u0301 noir", "café"),
        ("strasse", "Die Straße dort", "Straße"),
        ("lodz", "Miasto Łódź", "Łódź"),
        ("istanbul", "İSTANBUL", "İSTANBUL"),
        ("οδος", "Η ΟΔΌΣ", "ΟΔΌΣ"),
        ("office", "the ofﬁce™ chair", "ofﬁce"),
        ("lampshade", "a lamp\xadshade", "lamp\xadshade"),
        ("abc", "型番ＡＢＣです", "ＡＢＣ"),
        ("北京", "我在北京大学读书", "北京"),
        ("猫", "吾輩は猫である", "猫"),
        ("ガイド", "旅行ｶﾞｲﾄﾞです", "ガイド"),
        ("서울", "서울에서 만나요", "서울"),
        ("हिन्दी", "यह हिन्दी है", "हिन्दी"),
        ('"arc lamp"', "lamp arc, an Arc\nlamp", "Arc lamp"),
        ("“arc lamp”", "an arc-lamp", "arc-lamp"),
        ("c++", "C and C++11", "C++"),
        ("os.path", "path of os.path", "os.path"),
        ("+lamp", "a lamp", "lamp"),
        ("NOT", "is not", "not"),
    ],
)
def test_what_is_found(words, text, shown):
    assert finds(words, text)
    assert marked(text, words) == [shown]


@pytest.mark.parametrize(
    ("words", "text"),
    [
        ('"arc lamp"', "lamp with an arc"),
        ("arc lamp", "arc"),
        ("lamp", "clamps"),
        ("c++", "C and C#"),
        ("京都", "東京の都"),
        ("かき", "かぎ"),
        ("दिन", "दान"),
        ("", "lamp"),
    ],
)
def test_what_is_not_found(words, text):
    assert not finds(words, text)


def test_a_loose_query_takes_apart_only_what_was_not_quoted():
    assert finds("北京图书馆", "北京大学的图书馆", loosely=True)
    assert not finds('"北京图书馆"', "北京大学的图书馆", loosely=True)


def test_a_snippet_is_where_the_words_come_together():
    filler = "Ünrelated 文字 words go on. " * 200
    text = f"brass\n{filler}A brass floor lamp stands here. {filler}"
    passage, _ = snippet_of([text], phrases_of("lamp brass"))
    assert marked(text, "lamp brass") == ["brass", "lamp"]
    assert passage[0] == passage[-1] == "…"
    assert len(passage) <= LENGTH + 4


def test_the_nearer_a_title_is_to_the_query_the_more_it_counts():
    titles = ["os", "os — the system", "os.path — the system", "the mac-os x system", "system"]
    factors = [title_factor(title, "os", phrases_of("os")) for title in titles]
    assert factors == sorted(set(factors), reverse=True)
    assert factors[-1] == 1


@pytest.mark.parametrize(
    "content",
    [
        {"markdown": "# An **arc** [lamp](https://x.example/a_(b)) ![photo](p.jpg)"},
        {"html": "<script>hidden</script><p>An <b>arc</b> lamp photo"},
    ],
)
def test_markup_is_not_text(content):
    [document] = documents_of([record("/") | content], "")
    assert tokens_of(document.text) == ["an", "arc", "lamp", "photo"]
