"""The merged document, with lexbor in the place of a browser's parser."""

import re

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st
from scrapy import FormRequest, Selector
from scrapy.http import HtmlResponse
from scrapy.linkextractors import LinkExtractor
from scrapy.loader import ItemLoader
from selectolax.lexbor import LexborHTMLParser

from crawler_project.browsers.rendering import RenderResult
from crawler_project.middlewares.merged_response import MergedSelector, merged_response
from crawler_project.tiers.merge.document import MergedDocument
from crawler_project.web.page import Page

URL = "http://shop.test/lamps/1"
HTML = {"content-type": "text/html"}
TOP = "<!doctype html><title>Shop</title><body><h1>Lamps and shades of every kind and size</h1>"
NAMES = ["Alder", "Birch", "Cedar", "Damson", "Elm", "Fir", "Gean", "Hazel"]


def merged(source, rendered, *, url=URL, encoding="utf-8", top=TOP, scrolls=0):
    fetched = HtmlResponse(URL, body=top + source, headers=HTML, encoding=encoding)
    markup = LexborHTMLParser(top + rendered, scripting=True).html
    page = Page(url, 200, HTML, markup.encode(), rendered=True)
    return merged_response(RenderResult(page=page, scrolls=scrolls), fetched)


def each(template, names=NAMES[:3]):
    return "".join(template.format(name=name, n=NAMES.index(name) + 1) for name in names)


def found(selector, query):
    return (selector.xpath if query[0] in "/(" else selector.css)(query).getall()


ROW = "<tr><td>{name}</td><td class=p>{n}</td></tr>"
ITEM = '<li class="item"><a href="/{name}">{name}</a></li>'
CARD = '<div class="card"><a href="/{name}">{name}</a><b>{n}</b></div>'
SLIDE, CLONE = (CARD.replace("card", f"card {name}") for name in ("slide", "slide slick-cloned"))
QUOTE = "<div><q>{name}</q><ul><li><a href=/wood>Wood</a><li><a href=/tree>Tree</a></ul></div>"
THREE, FIVE = NAMES[:3], NAMES[:5]

IN_THE_BODY = {
    "rows filled and added": (
        f"<table>{each('<tr><td>{name}</td><td class=p>Loading…</td></tr>')}</table>",
        f"<table>{each(ROW, FIVE)}</table>",
        {"table > tr > td:first-child::text": FIVE, "//table/tr/td[2]/text()": list("12345")},
    ),
    "rows without end tags": (
        f"<table>{each('<tr><td>{name}<td class=p>')}</table>",
        f"<table>{each(ROW, FIVE)}</table>",
        {"table > tr > .p::text": list("12345")},
    ),
    "rows under a heading": (
        "<table><tr><th>Name</th><th>Price</th></tr></table>",
        f"<table><tr><th>Name</th><th>Price</th></tr>{each(ROW)}</table>",
        {"table > tr > .p::text": list("123")},
    ),
    "a script's tbody": (
        "<table id=t></table>",
        f"<table id=t><tbody>{each(ROW)}</tbody></table>",
        {"table tbody tr .p::text": list("123")},
    ),
    "a table wrapped, sorted and paged": (
        f"<table>{each(ROW, FIVE)}</table>",
        f"<div class=w><input><table class=on>{each(ROW, FIVE[:2:-1])}</table><p>1 of 3</p></div>",
        {"//table/tr/td[1]/text()": FIVE, "p::text": ["1 of 3"]},
    ),
    "a list made again": (
        f"<ul>{each(ITEM)}</ul>",
        f"<div class=grid>{each(CARD, FIVE)}</div>",
        {"a::text": FIVE, "ul > li.item a::text": THREE, "b::text": list("12345")},
    ),
    "a list moved": (
        f"<div id=server><ul>{each(ITEM)}</ul></div><div id=app></div>",
        f"<div id=app><ul>{each(ITEM, FIVE)}</ul></div>",
        {"#server li a::text": FIVE, "li a::text": FIVE},
    ),
    "a list of other things": (
        f"<ul>{each(ITEM)}</ul>",
        f"<ul>{each(ITEM, NAMES[3:6])}</ul>",
        {"li a::text": NAMES[:6]},
    ),
    "skeleton rows": (
        "<ul>" + '<li class="item skeleton"><img src=wait.gif></li>' * 6 + "</ul>",
        f"<ul>{each(ITEM)}</ul>",
        {"li.item": [each(ITEM, [name]) for name in THREE]},
    ),
    "a notice in place of rows": (
        "<ul><li class=none>Nothing here yet</li></ul>",
        f"<ul>{each(ITEM)}</ul>",
        {"li ::text": THREE},
    ),
    "a template row": (
        '<ul><li v-for="x in xs">{{ x.name }}</li></ul>',
        f"<ul>{each('<li>{name}</li>')}</ul>",
        {"li::text": THREE},
    ),
    "data that a script removed": (
        "<script id=d type=application/json>{\"a\": '<b>'}</script><i data-id=7></i>"
        "<noscript><img src=a.png></noscript><input type=hidden name=t value=1><p>In stock</p>",
        "<div>Made by a script</div><p>In stock</p>",
        {
            "#d::text": ["{\"a\": '<b>'}"],
            "i::attr(data-id)": ["7"],
            "noscript img::attr(src)": ["a.png"],
            "[name=t]::attr(value)": ["1"],
        },
    ),
    "attributes": (
        '<img class="lazy" src="x.gif" data-src="a.png"><a href="/a" data-n="">A</a>',
        '<img class="lazy on" src="a.png"><a href="/a?utm=1" data-n="4" title="T">A</a>',
        {
            '//img[@class="lazy"]/@data-src': ["a.png"],
            "img::attr(src)": ["a.png"],
            "a::attr(href)": ["/a"],
            "a[title]::attr(data-n)": ["4"],
        },
    ),
    "values in attributes": (
        '<i data-price=49.99></i><p class=stars></p><b style="width:0%"></b><a href=/get>Get</a>',
        '<i data-price=39></i><p class="stars 3"></p><b style="width:80%"></b><a href=/x>Get</a>',
        {
            "i::attr(data-price)": ["39"],
            "p::attr(class)": ["stars 3"],
            "b::attr(style)": ["width:80%"],
            "a::attr(href)": ["/get", "/x"],
        },
    ),
    "a carousel's clones": (
        f"<div class=s>{each(CARD)}</div>",
        f"<div class=s><div>{each(CLONE, ['Cedar'])}{each(SLIDE)}{each(CLONE, ['Alder'])}",
        {".card a::text": THREE},
    ),
    "a heading that a script repeats": (
        f"<table><tr><th>Name<th>Price{each(ROW)}</table>",
        f"<table><tr><th>Name<th>Price</table><table id=t><tr><th>Name<th>Price{each(ROW)}</table>",
        {"th::text": ["Name", "Price"], "(//table)[1]//td[1]/text()": THREE},
    ),
    "new rows that share a part with an old one": (
        each(QUOTE, ["Alder"]),
        each(QUOTE),
        {"li a::text": ["Wood", "Tree"] * 3},
    ),
    "prices in other markup, and in pieces": (
        "<p class=a><span>$49.00</span></p><p class=b><i>49</i><sup>99</sup></p>",
        "<p class=a><b>$39.00</b></p><p class=b><i>39</i><sup>00</sup></p>",
        {".a ::text": ["$39.00"], ".b ::text": ["39", "00"]},
    ),
    "JSON-LD that a script completed": (
        '<script type=application/ld+json>{"name": "A"}</script>',
        '<script type=application/ld+json>{"name":"A","price":5}</script>',
        {"script::text": ['{"name":"A","price":5}']},
    ),
    "a highlighter": (
        "<p>A brass lamp</p><i class=p>19.99</i>",
        "<p>A <mark>brass</mark> lamp</p><i class=p>$19<sup>99</sup></i>",
        {"p ::text": ["A brass lamp"], ".p ::text": ["19.99"]},
    ),
    "a value with another tag": (
        "<span class=p data-id=4>...</span>",
        "<strong class=p>5</strong>",
        {".p::text": ["5"], ".p::attr(data-id)": ["4"]},
    ),
    "text in pieces": (
        "<p class=a>$<!-- -->19</p><p class=b>$<!-- -->0</p><p class=c>Price: 0</p>",
        "<p class=a>$19</p><p class=b>$7</p><p class=c>Price: <b>5</b></p>",
        {".a::text": ["$", "19"], ".b::text": ["$7"], ".c ::text": ["Price: ", "5"]},
    ),
    "markup that a browser repairs": (
        "<p class=a>One <div>two</div></p><b>x<i>y</b>z</i><span class=p></span>",
        "<p class=a>One <div>two</div></p><b>x<i>y</b>z</i><span class=p>5</span>",
        {"div::text": ["two"], "b ::text": ["x", "y"], ".p::text": ["5"]},
    ),
}

BY_SELECTORS = {
    "the parser's tbody": (
        f"<table>{each(ROW)}</table>",
        f"<table>{each(ROW, FIVE)}</table>",
        {"table tbody tr .p::text": list("12345")},
    ),
    "a class that a script added": (
        f"<ul>{each(ITEM)}</ul>",
        f"<ul>{each(ITEM.replace('item', 'item on'), FIVE)}</ul>",
        {".on a::text": FIVE, '//li[@class="item"]/a/text()': THREE},
    ),
    "a column that a script added": (
        f"<table>{each(ROW)}</table>",
        f"<table>{each(ROW.replace('<tr>', '<tr><td>Buy</td>'))}</table>",
        {"//tr/td[2]/text()": list("123"), "//tr/td[3]/text()": list("123")},
    ),
    "a list that is also there for readers without scripts": (
        f"<noscript><ul>{each(ITEM)}</ul></noscript><div id=a></div>",
        f"<noscript><ul>{each(ITEM)}</ul></noscript><div id=a><ul>{each(ITEM, FIVE)}</ul></div>",
        {"li a::text": FIVE, "#a a::text": FIVE},
    ),
    "the client's markup": (
        f"<ul>{each(ITEM)}</ul>",
        f"<div class=grid>{each(CARD, FIVE)}</div>",
        {".grid > .card > b::text": list("12345")},
    ),
    "a placeholder that was replaced": (
        "<div class=p>Loading…</div>",
        "<div class=p><b>5</b></div>",
        {".p ::text": ["5"]},
    ),
}


@pytest.mark.parametrize("case", IN_THE_BODY)
def test_the_body_has_what_either_document_had(case):
    source, rendered, expected = IN_THE_BODY[case]
    response = merged(source, rendered)
    for selector in (response, Selector(text=response.body.decode())):
        assert {query: found(selector, query) for query in expected} == expected


@pytest.mark.parametrize("case", BY_SELECTORS)
def test_selectors_work_on_the_document_that_they_were_written_for(case):
    source, rendered, expected = BY_SELECTORS[case]
    response = merged(source, rendered)
    assert {query: found(response, query) for query in expected} == expected


@pytest.mark.parametrize(
    ("source", "rendered", "kept"),
    [
        *((old, "$5.00", "$5.00") for old in ("", "–", "$0.00", "n/a", "Loading…", "On request")),
        ("4.00", "5.00", "5.00"),
        ("$1,049.00", "$999.00", "$999.00"),
        ("$49", "$39.99", "$39.99"),
        ("$10.20", "$20.10", "$20.10"),
        ("$100", "$1,000", "$1,000"),
        ("$49.99", "Now $39.99", "Now $39.99"),
        ("1 review", "12 reviews", "12 reviews"),
        ("5 in stock", "Sold out", "Sold out"),
        ("129950", "1.299,50 €", "129950"),
        ("1234", "1.2k", "1234"),
        ("$10.00", "€9.20", "$10.00"),
        ("01/05/2024", "05/01/2024", "01/05/2024"),
        ("15 left", "5 left", "5 left"),
        ("Unavailable", "Available", "Available"),
        ("Price:", "Price: 5", "Price: 5"),
        ("No reviews yet", "Very good", "Very good"),
        ("0", "", "0"),
        ("1299.5", "$1,299.50", "1299.5"),
        ("2024-01-05", "3 days ago", "2024-01-05"),
        ("brass lamp", "BRASS LAMP", "brass lamp"),
        ("A long account of it", "A long acc…", "A long account of it"),
    ],
)
def test_a_filled_value_is_taken_and_a_reworded_one_is_not(source, rendered, kept):
    response = merged(f"<p class=v>{source}</p>", f'<p class="v on">{rendered}</p>')
    assert response.css(".v::text").getall() == [kept]
    assert response.xpath("string(//p)").get() == kept


def test_nested_selectors_and_loaders_reach_every_document():
    source = each('<div class="a"><table><tr><td>{name}<td class=p></table></div>')
    response = merged(source, each(f'<div class="a on"><table>{ROW}</table></div>'))
    for outer, inner in (
        ('//div[@class="a"]', "tbody .p"),
        ('//div[@class="a on"]', "table > tr .p"),
    ):
        assert [box.css(f"{inner}::text").get() for box in response.xpath(outer)] == list("123")
    loader = ItemLoader({}, selector=MergedSelector(response))
    assert loader.get_css("tbody .p::text") == list("123")
    response.css("table").drop()
    assert not response.css("td")


def test_the_first_result_is_not_one_that_a_script_put_before_it():
    response = merged("<p class=p>5</p>", "<aside><p class=p>99</p></aside><p class=p>5</p>")
    prices = response.css(".p").xpath("text()")
    assert (prices.get(), prices.re_first(r"\d+"), prices.getall()) == ("5", "5", ["99", "5"])


def test_the_markup_keeps_its_spelling_and_encoding():
    source = "<A HREF='/é?a=1&b=2'>Caf&eacute;</A><br/>\r\n<!-- id:7 --><p id=p></p>"
    response = merged(source, source.replace("></p", ">灯</p"), encoding="cp1252")
    assert response.text == TOP + source.replace("></p", ">灯</p")
    assert response.body == response.text.encode("cp1252", "xmlcharrefreplace")
    assert response.http_response.text == TOP + source
    assert response.replace(status=201).css("body > p::text").get() == "灯"
    assert response.replace(body="<p>other").css("p::text").getall() == ["other"]


@pytest.mark.filterwarnings("ignore:FormRequest.from_response")
def test_links_and_forms_of_both_documents_are_there():
    form = "<table><form action=/go><tr><td>Find<input name=t value={}><input name=u value='{}'>"
    form += "</td></tr></form></table>"
    response = merged(
        f"{form.format(1, '')}<p>Alder</p><a href=/2>Next</a>",
        f"<form action=/news><input name=m></form>{form.format(2, 3)}<p><a href=/a>Alder</a></p>",
    )
    links = {link.url for link in LinkExtractor().extract_links(response)}
    assert links == {"http://shop.test/2", "http://shop.test/a"}
    assert FormRequest.from_response(response).url == "http://shop.test/go?t=1&u=3"


def test_a_next_page_that_the_browser_has_loaded_is_not_linked():
    source = f"<ul>{each(ITEM)}</ul><a rel=next href=?page=2>Next</a>"
    rendered = f"<ul>{each(ITEM, FIVE)}</ul>"
    assert merged(source, rendered).css("[rel=next]::attr(href)").get() == "?page=2"
    assert not merged(source, rendered, scrolls=1).css("[rel=next]")


def test_the_url_changes_only_for_a_page_that_stands_for_a_redirect():
    other = "http://shop.test/other"
    assert merged("<p></p>", "<p>5</p>", url=other).url == URL
    response = merged("<p>Redirecting</p>", "<h1>Lamps</h1><p>Brass</p>", url=other, top="")
    assert (response.url, response.css("p::text").getall()) == (other, ["Brass"])


def test_a_page_that_a_script_wiped_keeps_its_text():
    source = "<h1>Lamp</h1><p>" + "It is of brass. " * 30
    response = merged(source, "<h1>Browser not supported</h1>", top="")
    assert response.css("h1::text").get() == "Lamp"


_PIECES = [f"<{tag}>" for tag in ("p", "div", "b", "table", "tr", "td", "li", "form", "body", "br")]
_PIECES += ["</p>", "</div>", "</b>", "</table>", "</body>", "<!-- c -->", "<", " "]
_PIECES += ["<a href=/a>", "</a>", "<script>1<2</script>", "<i class=x>", "<title>", "<svg/>", "#"]
_MARKUP = st.lists(st.sampled_from([*_PIECES, *"######"]), max_size=25).map("".join)


def _numbered(markup, word):
    numbers = iter(range(1, 99))
    return re.sub("#", lambda _: f"<span>{word}{next(numbers)}</span>", markup)


@seed(18)
@settings(max_examples=60, deadline=None, database=None)
@given(_MARKUP, _MARKUP)
def test_an_addition_loses_nothing_and_doubles_nothing(source, addition):
    source, addition = _numbered(source, "old"), _numbered(addition, "new")
    assert MergedDocument(source, source).markup == source
    rendered = LexborHTMLParser(f"{source}<section>{addition}</section>").html
    words = re.findall(r"old\d+", MergedDocument(source, rendered).markup)
    assert words == re.findall(r"old\d+", source)
