"""What today's shops add: rich JSON-LD, test ids, generated classes, and values that repeat."""

import json

import pytest

from crawler_project.infer.job import infer_job
from crawler_project.infer.job_file import job_text
from crawler_project.infer.pages.names import risk_of, stem_of
from crawler_project.infer.preview import print_preview
from tests.clean.test_markup import record
from tests.extract.pages import page
from tests.infer.test_rules import job, run


def json_ld(*items):
    return "".join(f'<script type="application/ld+json">{json.dumps(i)}</script>' for i in items)


def product(name, price, kind="Product"):
    brand = {"@type": "Brand", "url": "https://shop.test/brands/1", "name": f"{name} Works"}
    return {"@type": kind, "name": name, "brand": brand, "offers": [{"price": price}, {"price": 1}]}


@pytest.mark.parametrize(
    "items",
    [
        lambda one: [{"@type": "VideoObject", "name": "A tour"}, one],
        lambda one: [{"@type": "LocalBusiness", "name": "The shop"}, one],
        lambda one: [one, one],
        lambda one: [one | {"@type": ["Product", "Thing"]}],
        lambda one: [one | {"@type": "ProductGroup", "offers": None, "hasVariant": [one, one]}],
    ],
)
def test_the_product_is_found_among_other_items(items):
    made = job([json_ld(*items(product("Arc", 129))) + "<p>Welcome</p>"])
    [row] = run(made, json_ld(*items(product("Orb", 45))))
    assert (row["name"], row["price"], row["brand"]) == ("Orb", 45, "Orb Works")


@pytest.mark.parametrize(
    "layout",
    [
        "<h1>{name}</h1><div><div><div>{name}</div><div>{value}</div></div></div>",
        "<h1>{name}</h1><div><div>{other}</div><div class='flex text-lg'>{value}</div></div>",
        "<h1><a>{other}</a> {value}</h1>",
        "<h1>{name}</h1><ol class=breadcrumb><li><a>{other}</a><li><a>{value}</a></ol>",
    ],
)
def test_a_value_is_not_taken_for_a_label(layout):
    made = job([layout.format(name="Arc lamp", other="Floor", value="Lumen")], maker="Lumen")
    other = layout.format(name="Orb light", other="Ceiling", value="Glow")
    assert run(made, other) == [{"maker": "Glow"}]


def test_a_match_by_chance_loses_to_the_field_itself():
    layout = """<meta property="og:site_name" content="Lumen"><div data-store="Lumen"></div>
        <h1>Lamp</h1><div><span class="mt-2 text-sm">{}</span></div>"""
    assert run(job([layout.format("Lumen")], brand="Lumen"), layout.format("Glow")) == [
        {"brand": "Glow"}
    ]


@pytest.mark.parametrize("mark", ['title="{0}"', 'class="brand-{0}"', 'aria-label="Visit {0}"'])
def test_a_selector_does_not_name_the_value(mark):
    layout = f"<h1>Lamp</h1><div><p>In stock</p><p><a {mark}>{{0}}</a></p><p><a>Help</a></p></div>"
    made = job([layout.format("lumen")], brand="lumen")
    assert run(made, layout.format("glow")) == [{"brand": "glow"}]


@pytest.mark.parametrize("example", ["$24.95", "24.95"])
def test_a_price_with_raised_cents_is_found_and_cleaned(example):
    layout = "<h1>Lamp</h1><p class=cost>${}<sup>{}</sup></p>"
    made = job([layout.format(24, 95)], price=example)
    cleaned = record(layout.format(130, 50), made["extract"], *made["clean"])
    assert cleaned["extracted"]["price"] == 130.5


def test_a_test_id_is_chosen():
    made = job(['<h1>Lamp</h1><p class="copy" data-cy="article">A-17</p>'], code="A-17")
    assert made["extract"]["code"] == '[data-cy="article"]'


@pytest.mark.parametrize(
    ("name", "stem"),
    [
        ("_price_1xk2p_12", "_price_"),
        ("Price__Amount-sc-kqzvab-0", "Price__Amount-sc-"),
        ("Price_amount__abcde", "Price_amount__"),
        *((name, None) for name in ("bottom-full", "whitespace-normal", "MuiTypography-root")),
    ],
)
def test_names_from_tools_are_distrusted(name, stem):
    assert risk_of(name) > 0
    assert stem_of(name) == stem


def test_a_rule_that_rests_on_one_page_says_so(capsys):
    pages = [page("<h1>Arc</h1><p>Code: <b>A-17</b></p>"), page("<h1>Orb</h1>")]
    examples = {"name": ["Arc"], "code": ["A-17"]}
    made = infer_job(pages, examples)
    lines = job_text(made, ["https://shop.test/"], {}).splitlines()
    [marked] = [lines[at + 1] for at, line in enumerate(lines) if "rests on one page" in line]
    assert marked.startswith("  code:")
    print_preview(made, pages)
    assert "the rule for code rests on one page" in capsys.readouterr().err
    alone = job_text(infer_job(pages[:1], examples), ["https://shop.test/"], {})
    assert "# Each rule rests on one page" in alone
