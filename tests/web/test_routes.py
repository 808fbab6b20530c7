import pytest

from crawler_project.web.link_rules.routes import section_links, shown_content
from crawler_project.web.links import LinkReader
from tests.tiers.pages import page

PARTS = """<h2 id=install>Install</h2><section id=slide-2>Two</section><div id=reviews></div>
<div id=operations-pets-list><button aria-expanded=false><a href="#/pets/list">List</a></button>"""


@pytest.mark.parametrize(
    ("route", "how"),
    [
        ("#/guide?id=install", "parameter"),
        ("#/slide-2", "id"),
        ("#/1", "number"),
        ("#/pets/list", "panel"),
        ("#/other?id=install", None),
        ("#/guide?page=2", None),
        ("#/reviews", None),
        ("#/7", None),
        ("/elsewhere#/slide-2", None),
    ],
)
def test_which_routes_may_name_a_part_of_the_page(route, how):
    guide = page(f'<a href="{route}">Go</a>{PARTS}', url="https://a.test/#/guide")
    kinds = section_links(guide, LinkReader(str).read(guide)[:1])
    assert [kind.how for kind in kinds] == ([how] if how else [])


@pytest.mark.parametrize(
    ("markup", "is_same"),
    [
        ("<p class=at-{}>Text", True),
        ("<p>Text<div class=slide-number>{} / 9</div>", True),
        ("<p>Text {}", False),
        ("<p>Text<img src=/{}.jpg>", False),
        ("<a href=/{}.pdf>Text</a>", False),
    ],
)
def test_routes_are_told_apart_by_what_they_show(markup, is_same):
    assert (len({shown_content(page(markup.format(n))) for n in (1, 2)}) == 1) == is_same
