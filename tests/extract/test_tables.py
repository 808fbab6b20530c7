import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.extract.pages import field, records

TABLE = {"selector": "table", "table": True}


@pytest.mark.parametrize(
    ("markup", "data"),
    [
        ("<tr><th>A<th>B<tr><td>1<td>2<tr><td>3", [{"A": "1", "B": "2"}, {"A": "3", "B": ""}]),
        (
            "<thead><tr><th rowspan=2>Name<th colspan=2>Size<tr><th>W<th>H</thead>"
            "<tr><td rowspan=9>Arc<td colspan=2>1<tr><td>2<td>3",
            [
                {"Name": "Arc", "Size W": "1", "Size H": "1"},
                {"Name": "Arc", "Size W": "2", "Size H": "3"},
            ],
        ),
        (
            "<tr><td><th>A<th>A<tr><th>x<td>1<td>2",
            [{"column_1": "x", "A": "1", "A_2": "2"}],
        ),
        ("<tr><th>Maker<td>Flos<tr><th>Watts<td>75", {"Maker": "Flos", "Watts": "75"}),
        ("<tr><td colspan=x>1<td><table><tr><td>2<td>3</table>", [["1", "2 3"]]),
        ("<tfoot><tr><td>sum</tfoot><tr><td>1", [["1"], ["sum"]]),
    ],
)
def test_table(markup, data):
    assert field(f"<table>{markup}</table>", TABLE) == data


SPANS = st.tuples(st.integers(0, 4), st.integers(0, 4))


@given(st.lists(st.lists(SPANS, min_size=1, max_size=4), min_size=1, max_size=5))
def test_any_spans_give_a_rectangle(spans):
    cells = (("<td colspan={} rowspan={}>x".format(*span) for span in row) for row in spans)
    grid = field("<table>" + "".join("<tr>" + "".join(row) for row in cells), TABLE)
    assert len(grid) == len(spans)
    assert len({len(row) for row in grid}) == 1


def test_spans_cannot_exhaust_memory():
    markup = "<table><tr>" + "<td colspan=1000 rowspan=0>" * 50 + "<tr>" * 5000
    [record] = records(markup, extract={"it": TABLE})
    assert "cells" in record["metadata"]["problems"][0]["reason"]


@pytest.mark.parametrize(
    ("markup", "data"),
    [
        ("<ol><li>a<li>b<ul><li>c</ul></ol>", ["a", {"text": "b", "items": ["c"]}]),
        (
            "<dl><dt>a<dt>b<dd>1</dd><div><dt>c<dd>2<dd>3</div>",
            {"a": "1", "b": "1", "c": ["2", "3"]},
        ),
        ("<p>no list", None),
    ],
)
def test_list(markup, data):
    assert field(markup, {"selector": "body", "list": True}) == data
