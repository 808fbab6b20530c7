import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler_project.tiers.templates.fingerprint import fingerprint_of
from crawler_project.tiers.templates.placeholders import names_by_placeholder, placeholders_of
from tests.needs import ROOT, need
from tests.tiers.pages import PROSE, framed, page

DOCS = Path("/usr/share/doc/python3.11/html")
PLACEHOLDERS = [
    '<div id="reviews"></div>',
    '<ul class="related">\n</ul>',
    '<p>Price: <span id="price"></span></p>',
    '<p><span class="price"></span><span>EUR</span></p>',
    '<p>Stock: <span id="stock">–</span></p>',
    "<table><tr><th>Size</th></tr><tbody></tbody></table>",
    "<div>Loading reviews…</div>",
    '<div id="offers"><i class="fa fa-spinner fa-spin"></i></div>',
    '<section><h2>Offers</h2><img src="/img/ajax-loader.gif" alt="Wait"></section>',
    '<div id="similar">\n<img src="/dots.gif" alt="">\n</div>',
    "<lamp-reviews></lamp-reviews>",
    '<div data-feed="/reviews"></div>',
]
HOOKS = ['<p hx-get="/a">Soon</p>', '<p x-text="a">Soon</p>', "<lamp-card>Soon</lamp-card>"]


def with_script(script, url="https://shop.example/lamps/7"):
    return fingerprint_of(page(framed(PROSE, script=script), url=url))


def test_a_page_without_scripts_has_no_template():
    assert fingerprint_of(page(PROSE)) is None


def test_hosts_and_ports_do_not_share_templates():
    urls = ["https://a.example/", "https://b.example/", "https://a.example:8443/"]
    assert len({with_script("<script>start()</script>", url) for url in urls}) == 3


def test_what_an_author_writes_does_not_split_a_template():
    rich = f'<span id="intro"></span><h2>Ash</h2>{PROSE}<ul><li>Oak</ul><hr><p></p><div></div>'
    assert fingerprint_of(page(framed(rich))) == fingerprint_of(page(framed(PROSE)))
    assert not placeholders_of(page(framed(rich)))


def test_each_kind_of_placeholder_or_hook_is_a_template_of_its_own():
    kinds = ["", *PLACEHOLDERS, *HOOKS]
    assert len({fingerprint_of(page(framed(PROSE + kind))) for kind in kinds}) == len(kinds)
    assert all(placeholders_of(page(framed(PROSE + placeholder))) for placeholder in PLACEHOLDERS)


@pytest.mark.parametrize(
    ("markup", "is_placeholder"),
    [
        ("<div id=a><p>Loading reviews</p></div>", True),
        ("<div class=spinner-border><span class=visually-hidden>Loading</span></div>", True),
        ("<h2>Loading modules</h2><a href=#a><span>Loading</span></a>", False),
        ("<span class=target id=a><span id=b></span></span>", False),
        ("<span class=offer id=a><span id=b></span></span>", True),
        ("<p>This speeds up loading</p>", False),
        ("<p><img src=/loading.gif data-src=/arc.jpg><i class='fa fa-star'></i></p>", False),
        ("<div id=a><img src=/arc.jpg alt=''><p>An arc lamp</p></div>", False),
        ("<div id=a><img src=/uploader.png alt='The uploader'></div>", False),
    ],
)
def test_a_placeholder_is_told_from_what_looks_like_one(markup, is_placeholder):
    assert bool(placeholders_of(page(framed(PROSE + markup)))) is is_placeholder


def test_a_placeholder_is_reached_by_the_nearly_empty_boxes_around_it():
    mount = "<div id=reviews><h2>Reviews</h2><div class=card><div class=row></div></div></div>"
    document = page(framed(f"<div class=story>{PROSE}{mount}</div>"))
    assert names_by_placeholder(document) == {"div.row": {"row", "card", "reviews"}}


def test_serial_numbers_do_not_split_a_template():
    first, second = (framed(f'<div id="reviews-{serial}"></div>') for serial in ("7", "f3a9"))
    assert fingerprint_of(page(first)) == fingerprint_of(page(second))


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("/app.js?v=1", "/app.js?v=2", True),
        ("/app.3f9a1c7e.js", "/app.b04d22aa.js", True),
        ("/index-BxT_kQzA.js", "/index-Dq1mPzKe.js", True),
        ("../app.js", "/app.js", True),
        ("/blog.js", "/shop.js", False),
        ("/widget1.js", "/widget2.js", False),
    ],
)
def test_script_files(first, second, same):
    ids = {with_script(f'<script src="{src}"></script>') for src in (first, second)}
    assert (len(ids) == 1) is same


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("csrf = 'a81f' // page 1", "csrf = 'zzqk' // second", True),
        ("fetch('/api/lamps/7?x=1')", "fetch('/api/lamps/arc?x=2')", True),
        ("fetch('/api/v1/lamps')", "fetch('/api/v1/reviews')", False),
        ("xhr.open('GET', '/stock')", "xhr.open('GET', '/beacon')", False),
        ("track('view')", "render('view')", False),
    ],
)
def test_inline_scripts(first, second, same):
    ids = {with_script(f"<script>{code}</script>") for code in (first, second)}
    assert (len(ids) == 1) is same


WORDS = st.text(st.sampled_from("abc /'\"\\\n{}é"))
DATA = st.recursive(
    st.none() | st.booleans() | st.integers() | WORDS,
    lambda inner: st.lists(inner) | st.dictionaries(WORDS, inner),
)


@given(DATA)
def test_a_pages_own_data_does_not_split_a_template(data):
    script = "<script>window.state = {}; start()</script>"
    assert with_script(script.format(json.dumps(data))) == with_script(script.format(0))


def test_ids_fit_a_database_and_agree_between_processes():
    program = (
        "from tests.tiers.test_templates import *;"
        "print(fingerprint_of(page(framed(''.join(PLACEHOLDERS + HOOKS)))).template)"
    )
    environment = {**os.environ, "PYTHONHASHSEED": "7"}
    theirs = int(
        subprocess.check_output([sys.executable, "-c", program], env=environment, cwd=ROOT)
    )
    assert theirs == fingerprint_of(page(framed("".join(PLACEHOLDERS + HOOKS)))).template
    assert -(2**63) <= theirs < 2**63


def test_the_python_documentation_is_a_handful_of_templates():
    need(DOCS.exists(), "python3.11-doc")
    ids = {
        fingerprint_of(page(path.read_text(), url=f"http://docs.example/{path.relative_to(DOCS)}"))
        for path in DOCS.rglob("*.html")
    }
    assert len(ids) <= 10
