"""Which part of a page becomes Markdown."""

import math
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from crawler_project.extract.main_content.trees import LEAF_SCALE, BoostedTrees
from crawler_project.job.options.meaning import meaning_of
from crawler_project.job.options.model import JobOptions
from tests.extract.pages import records
from tests.needs import ROOT, need

PARAGRAPHS = {
    "en": "The lamp on pier {0} was mended in spring, and it has burned every night since then. "
    "Its keeper says that the old lens, which was ground by hand, throws light farther than any "
    "new one would. Boats still steer by it.",
    "ru": "Фонарь на причале {0} починили весной, и с тех пор он горит каждую ночь. Смотритель "
    "говорит, что старая линза, которую шлифовали вручную, светит дальше любой новой. Лодки до "
    "сих пор идут на его свет.",
    "ja": "第{0}桟橋の灯りは春に修理され、それから毎晩ともっている。手で磨かれた古いレンズは、"
    "どんな新品よりも遠くまで光を届けると灯台守は言う。船は今もその光を頼りに進む。",
}
DISHES = [
    f"{what} {how} {n}.50"
    for n, what in enumerate(("Lentil", "Leek", "Bean", "Fish"), 5)
    for how in ("soup", "stew", "pie", "salad")
]


def links(*names):
    return "".join(f"<li><a href=/{name.replace(' ', '-')}>{name}</a>" for name in names)


def site(content):
    return f"""<title>Harbour lamps | Lux</title>
    <div class=top><ul>{links("Home", "Shop", "News", "Sign in")}</ul></div>{content}
    <div class=sidebar><h3>Popular posts</h3><ul>{links("Ten wicks", "Oil or gas")}</ul></div>
    <div class=footer><ul>{links("Privacy", "Terms")}</ul><p>© Lux. All rights reserved.</div>"""


def story(language="en", count=10):
    return "".join(f"<p>{PARAGRAPHS[language].format(n)}</p>" for n in range(count))


def markdown(markup, **options):
    return records(markup, content="markdown", markdown=options)[0]["markdown"]


@pytest.mark.parametrize("language", PARAGRAPHS)
@pytest.mark.parametrize("tag", ["main", "div"])
def test_a_story_is_kept_and_the_site_around_it_is_not(tag, language):
    found = markdown(site(f"<{tag}><h1>Harbour lamps</h1>{story(language)}</{tag}>"))
    paragraphs = [PARAGRAPHS[language].format(n) for n in range(10)]
    assert found.split("\n\n") == ["# Harbour lamps", *paragraphs]


@pytest.mark.parametrize("introduction", [0, 1, 10])
@pytest.mark.parametrize(
    "item",
    [
        "<div class=menu-item>{}</div>",
        "<div class=ad-card><h3><a href=/ad>{}</a></h3><p>Collect it in town.</div>",
        "<div class='card card--has-footer'><img src=a.jpg><a href=/card>{}</a></div>",
    ],
)
def test_items_in_main_are_kept_whatever_they_are_called(item, introduction):
    items = "".join(map(item.format, DISHES))
    found = markdown(site(f"<main><h1>Lunch</h1>{story(count=introduction)}<div>{items}</main>"))
    assert [dish for dish in DISHES if dish not in found] == []
    assert "Privacy" not in found


@pytest.mark.parametrize("tag", ["main", "div"])
@pytest.mark.parametrize(
    "item",
    [
        "<div class=menu-item><div class=menu-item-name>{}</div><div class=price>{}</div></div>",
        "<div class=row><div>{}</div><div>{} cm</div></div>",
    ],
)
def test_rows_of_a_name_and_a_figure_are_kept(tag, item):
    pairs = [dish.rsplit(" ", 1) for dish in DISHES]
    items = "".join(item.format(*pair) for pair in pairs)
    found = markdown(site(f"<{tag}><h1>Lunch</h1>{story()}<div>{items}</div></{tag}>"))
    assert [pair for pair in pairs if "\n\n".join(pair) not in found] == []


@pytest.mark.parametrize(
    "content",
    [
        f"<main><h1>Guides</h1><nav><ul>{links('Ten wicks', 'Lens care')}</ul></nav></main>",
        f"<main><h1>Visit</h1>{story()}<address>4 Lens care Road</address></main>",
        "<main><article><h1>Visit</h1><p>Open daily.<footer>Lens care</footer></article></main>",
        f"<main>{story(count=5)}<aside>Lens care</aside>{story('ru', 5)}</main>",
        f"<nav><a href=/>Home</a><h2>Lens care</h2>{story()}",
    ],
)
def test_content_in_tags_that_often_hold_clutter_is_kept(content):
    assert "Lens care" in markdown(f"<p>Lux</p>{content}")


def test_a_table_that_lays_out_the_page_is_not_a_table():
    found = markdown(f"<table><tr><td>Lux<td><h1>Lamps</h1>{story()}</table>", scope="page")
    assert found.split("\n\n")[:3] == ["Lux", "# Lamps", PARAGRAPHS["en"].format(0)]


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.permutations(["sidebar", "comments", "related", "footer", "ad", "content"]))
def test_names_inside_main_change_nothing(names):
    parts = [story(count=8), story("ru", 1), links("More", "Less"), "Share", "Tags", "2 likes"]

    def named(names):
        boxes = map("<div class={0} id={0}>{1}</div>".format, names, parts)
        return markdown(site(f"<main>{''.join(boxes)}</main>"))

    assert named(names) == named("uvwxyz")


@pytest.mark.parametrize(
    "markup",
    [
        "Closed today",
        "<footer>Closed today</footer>",
        "<nav><a href=/a>Closed today</a></nav>",
        "<div class=cookie-banner>Closed today</div>",
        "<main></main><p>Closed today",
        "<body><noscript><iframe src='/count'/></noscript><p>Closed today",
        "<nav><a href=/>Home</a><main>Closed today</main>",
        f"<div id=app></div><noscript>{'<p>Closed today, and open on Monday.</p>' * 4}</noscript>",
    ],
)
def test_a_page_with_little_text_keeps_it(markup):
    assert "Closed today" in markdown(markup)


@pytest.mark.parametrize("markup", ["", "<frameset></frameset>", "<script>go()</script>"])
def test_a_page_without_text_is_empty(markup):
    assert markdown(markup) == ""


def test_pictures_and_closed_panels_in_the_text_are_kept():
    middle = """<figure><img src=/lens.jpg alt=Lens><figcaption>The lens</figcaption></figure>
    <div class='tab-pane collapse' role=tabpanel hidden><p>Wipe the glass once a week.</div>"""
    found = markdown(site(f"<div>{story(count=5)}{middle}{story('ru', 5)}</div>"))
    assert "![Lens](https://shop.test/lens.jpg)" in found
    assert "Wipe the glass" in found


def test_pictures_in_links_leave_no_stray_words():
    found = markdown("""<main><a href=/arc><div><img src=/arc.jpg alt=Side></div><p>Arc</p></a>
    <a href=/big.jpg><div><img src=/lens.jpg alt=Lens></div></a><a href=/up aria-label=Up></a>""")
    assert found.split() == ["[Arc](https://shop.test/arc)", "![Lens](https://shop.test/lens.jpg)"]


def test_a_table_of_contents_is_content():
    path = Path("/usr/share/doc/postgresql-doc-15/html/sql-commands.html")
    need(path.exists(), "postgresql-doc-15")
    found = markdown(path.read_bytes())
    assert found.count("/sql-") >= path.read_text().count('class="refentrytitle"') > 100


SMALL = """<nav>Up</nav><main><p>Fuses</p><p class=ask>Helpful?</p>
<table><tr><th>Amps<tr class=row><td>3</table></main><footer>Imprint</footer>"""


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({}, "Fuses Helpful? Amps 3"),
        ({"scope": "page"}, "Up Fuses Helpful? Amps 3 Imprint"),
        ({"drop": [".ask", "nav + main table"]}, "Fuses"),
        ({"only": ["footer", "nav"]}, "Up Imprint"),
        ({"only": ["main", "p"], "drop": ".ask"}, "Fuses Amps 3"),
        ({"only": "body", "drop": "main"}, "Up Imprint"),
        ({"drop": "body"}, ""),
    ],
)
def test_the_job_overrules_the_choice(options, words):
    assert [
        word for word in markdown(SMALL, **options).split() if word.strip("|-")
    ] == words.split()


def test_only_without_a_match_is_a_problem():
    [record] = records(SMALL, content="markdown", markdown={"only": ".gone"})
    assert record["markdown"] == markdown(SMALL)
    assert record["metadata"]["problems"][0]["reason"] == "markdown.only matches nothing"


def test_a_selector_must_give_elements():
    with pytest.raises(ValidationError, match="standard CSS for elements"):
        markdown(SMALL, only="p::text")


def test_the_options_join_a_jobs_meaning_only_when_set():
    def meaning(**options):
        return meaning_of("site", JobOptions.model_validate(options))

    assert meaning(markdown={"scope": "main"}) == {"spider": "site", "seeds": [], "content": []}
    assert meaning(markdown={"drop": ".ask"})["markdown.drop"] == [".ask"]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(*[st.sampled_from([0, 5, 6, 7, 32767])] * 2), min_size=1))
def test_trees_score_all_rows_as_they_would_each(rows):
    trees = BoostedTrees([(0, 5), (1, 6)], [([0, 1], [0, 1], [-300, 20, 700]), ([], [], [-9])])
    sums = [(-300 if a <= 5 else 20 if b <= 6 else 700) - 9 for a, b in rows]
    expected = [1 / (1 + math.exp(-total / LEAF_SCALE)) for total in sums]
    assert trees.predict(list(zip(*rows, strict=True))) == pytest.approx(expected)


def test_the_model_loads_from_a_zipped_egg(tmp_path):
    with zipfile.ZipFile(egg := tmp_path / "project.egg", "w") as archive:
        for pattern in ("__init__.py", "extract/__init__.py", "extract/main_content/*.*"):
            for file in (ROOT / "crawler_project").glob(pattern):
                archive.write(file, file.relative_to(ROOT))
    script = f"""import sys; sys.path.insert(0, {str(egg)!r})
from crawler_project.extract.main_content import model
print(model.__file__, len(model.shipped_classifier().words) > 1000, "numpy" in sys.modules)"""
    file, *answers = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert (file.startswith(str(egg)), answers) == (True, ["True", "False"])
