import json

import pytest
import yaml

from benchmarks.infer import tuning
from benchmarks.infer.scoring import cases_of
from crawler_project.errors import TiercrawlError, UsageError
from crawler_project.infer.job import infer_job
from crawler_project.infer.job_file import job_text
from crawler_project.infer.pages.names import is_generated
from crawler_project.infer.pages.value_shapes import find_whole
from tests.extract.pages import page, rows


def job(bodies, listing=None, **examples):
    given = {name: v if isinstance(v, list) else [v] for name, v in examples.items()}
    job = infer_job([page(body) for body in bodies], given, listing=listing)
    return yaml.safe_load(job_text(job, ["https://shop.test/lamps/7"], {}))


def run(made, body):
    return rows(body, made.get("each"), **made["extract"])


def samples(layout):
    return [sample.text for sample, _ in cases_of(layout, 1, 3)]


@pytest.mark.parametrize(
    "name", ["css-1x2y3z", "sc-bdVaJa", "Card_title__Zdfik", "kXbRtz", "p-48213"]
)
def test_generated_names(name):
    assert is_generated(name)


@pytest.mark.parametrize(
    "name", ["price", "productTitle", "card__title", "col-md-6", "userId", "h2"]
)
def test_written_names(name):
    assert not is_generated(name)


@pytest.mark.parametrize(("value", "text"), [("29", "£129"), ("129", "129.50"), ("lam", "lamp")])
def test_part_of_a_word_or_number_is_not_found(value, text):
    assert find_whole(value, text) == -1


def test_a_meaningful_attribute_beats_generated_names_and_ids():
    bodies = [f'<p>x</p><p id="p{n}4321" class="css-1x2y3z" itemprop="sku">K{n}</p>' for n in "123"]
    assert job(bodies, sku="K1")["extract"] == {"sku": '[itemprop="sku"]'}


def test_a_label_beats_a_position_that_held_on_every_sample():
    made = job([f"<dl><dt>Size<dd>{n}<dt>Maker's<dd>M{n}</dl>" for n in "123"], maker="M1")
    assert run(made, "<dl><dt>Maker's<dd>Z<dt>Size<dd>9</dl>") == [{"maker": "Z"}]
    assert run(made, "<dl><dt>Size<dd>9<dt>Colour<dd>red</dl>") == [{"maker": None}]


def test_a_sale_that_no_sample_had():
    made = job([f'<h1>L</h1><span class="price">£{n}.00</span>' for n in "123"], price="£1.00")
    sale = '<del><span class="price">£9.00</span></del><span class="price">£5.00</span>'
    assert run(made, sale) == [{"price": "£5.00"}]


def test_a_value_that_is_not_on_the_page():
    with pytest.raises(UsageError, match=r'"£12.90" is not on .*nearest text is "£129.00"'):
        job(["<h1>Arc lamp</h1><p>Yours for £129.00 today"], price="£12.90")


def test_values_of_several_rows_make_a_listing():
    cards = "".join(f'<li><a href="/{n}">Lamp {n}</a> <b>£{n}</b></li>' for n in range(1, 7))
    body = f"<h1>Lamps</h1><ul>{cards}</ul>"
    made = job([body], name=["Lamp 2", "Lamp 3"], price="£2", kind="Lamps")
    assert run(made, body)[5] == {"name": "Lamp 6", "price": "£6", "kind": "Lamps"}
    assert "each" not in job([body], listing=False, price="£2")


def test_fields_and_types_are_proposed_from_what_varies():
    made = job(samples(tuning.table_without_headings))
    assert list(made["extract"]) == ["name", "code", "price_before_tax", "price", "reviews"]
    assert made["clean"][1:] == [
        {"price": ["price_before_tax", "price"]},
        {"types": {"reviews": "int"}},
    ]


def test_fields_are_proposed_from_structured_data():
    [(unseen, [truth])] = cases_of(tuning.json_ld_only, 9, 1)
    [record] = run(job(samples(tuning.json_ld_only)), unseen.text)
    assert (record["sku"], record["price"]) == (truth["sku"], truth["price"])
    assert record["name"] != "Shop"


@pytest.mark.parametrize("layout", tuning.LAYOUTS)
def test_listings_are_told_from_pages_of_one_record(layout):
    [(unseen, truths)] = cases_of(layout, 9, 1)
    assert len(run(job(samples(layout)), unseen.text)) == len(truths)


def test_a_pager_of_numbers_alone():
    cards = "".join(f'<li><a href="/{n}">Lamp {n}</a> <b>£{n}</b></li>' for n in range(6))
    pager = '<div class="pages"><span class="current">1</span><a href="/p/2">2</a></div>'
    assert job([f"<ul>{cards}</ul>{pager}"])["paginate"] == ".pages > .current + a"


def test_json_bodies():
    items = [{"id": n, "maker": {"name": f"M{n}"}} for n in range(5)]
    body = {"next": "/lamps?page=2", "results": items}
    made = job([body])
    assert (made["each"], made["paginate"]) == ("$.results[*]", "auto")
    assert run(made, body)[3] == {"id": 3, "maker": "M3"}
    assert job([body], by="M2")["extract"] == {"by": "$.maker.name"}
    with pytest.raises(UsageError, match="nearest text"):
        job([body], by="M22")


def test_a_page_cannot_make_the_job_read_the_environment():
    made = job([f"<dl><dt>${{HOME}}<dd>v{n}<dt>b<dd>w</dl>" for n in "123"], value="v1")
    assert "$${HOME}" in json.dumps(made)


@pytest.mark.parametrize(
    "body",
    [
        "<div>" * 400 + "deep",
        '<o:p class="a:b 1x \\" id="\'&quot;"><x@y>a\x01"\':</x@y> <b>deep</b>',
        "<svg><text>a</text></svg><table><tr><th>a<th>b<th>c<tr><td>deep</table>",
    ],
    ids=["nested", "names", "table"],
)
def test_odd_markup(body):
    assert run(job([body, body], it="deep"), body) == [{"it": "deep"}]


def test_nothing_to_infer():
    with pytest.raises(TiercrawlError, match="--example"):
        job(["<p>same", "<p>same"])
    with pytest.raises(UsageError, match="all HTML or all JSON"):
        job(["<p>a", {"a": 1}])
