import codecs
import gzip
import json
from datetime import UTC, datetime

import pytest

from tests.crawling import lines_of
from tests.exporters.stores import csv_rows, duck, fill, record, sqlite_rows, write
from tests.sites import Reply, html, redirect

TABLES = ("out.csv", "out.parquet", "out.sqlite")


def read_all(folder):
    parquet = duck(f"FROM '{folder / 'out.parquet'}'")
    return csv_rows(folder / "out.csv"), parquet, sqlite_rows(folder / "out.sqlite")


def test_a_field_of_only_the_last_record_has_a_column(tmp_path):
    fill(tmp_path, *(record(f"/{n}", a=n) for n in range(2500)), record("/last", b="late"))
    write(tmp_path, *TABLES)
    for rows in read_all(tmp_path):
        assert len(rows) == 2501
        assert (str(rows[7]["a"]), rows[-1]["b"]) == ("7", "late")
    assert (tmp_path / "out.csv").read_bytes().startswith(codecs.BOM_UTF8 + b"url,")


@pytest.mark.parametrize(
    ("values", "kind", "read"),
    [
        ([1, None], "BIGINT", None),
        ([1, 2.5], "DOUBLE", None),
        ([True, False], "BOOLEAN", None),
        ([None, None], "VARCHAR", None),
        ([1, "sold out"], "VARCHAR", ["1", "sold out"]),
        ([True, 2], "VARCHAR", ["true", "2"]),
        ([2**60 + 1, 0.5], "VARCHAR", [str(2**60 + 1), "0.5"]),
        ([2**70, 1], "VARCHAR", [str(2**70), "1"]),
        ([[], ["a", "b"]], "VARCHAR[]", None),
        (["a", ["b"]], "VARCHAR[]", [["a"], ["b"]]),
        ([[[1], [2, 3]], None], "BIGINT[][]", None),
        (
            [{"w": 1}, {"h": "x"}],
            "STRUCT(w BIGINT, h VARCHAR)",
            [{"w": 1, "h": None}, {"w": None, "h": "x"}],
        ),
        ([{}, {}], "VARCHAR", ["{}", "{}"]),
        ([{"a": 1}, [1]], "VARCHAR", ['{"a": 1}', "[1]"]),
        (["\ud83d", "\U0001f600"], "VARCHAR", ["\ufffd", "\U0001f600"]),
    ],
)
def test_a_column_has_the_type_that_fits_all_its_values(tmp_path, values, kind, read):
    fill(tmp_path, *(record(f"/{n}", value=value) for n, value in enumerate(values)))
    write(tmp_path, *TABLES, "out.json")
    _, rows, _ = read_all(tmp_path)
    assert [row["value"] for row in rows] == (read or values)
    assert duck(f"SELECT typeof(value) t FROM '{tmp_path / 'out.parquet'}'")[0]["t"] == kind
    assert rows[0]["fetched_at"] == datetime(2026, 12, 25, 9, 30, tzinfo=UTC)


def test_clashing_names_get_a_prefix(tmp_path):
    columns = {"columns": {"name": "listed", "URL": "x", "extracted_title": "mine"}}
    page = record("/", "own", columns, name="found")
    page["extracted"]["title"] = "found"
    fill(tmp_path, page)
    write(tmp_path, *TABLES)
    [in_csv], _, [in_sqlite] = read_all(tmp_path)
    for row in (in_csv, in_sqlite):
        assert (row["title"], row["extracted_title"]) == ("own", "mine")
        assert (row["extracted_title_2"], row["name"], row["input_name"]) == (
            "found",
            "found",
            "listed",
        )
    assert in_csv["URL"] == in_sqlite["input_URL"] == "x"


def test_fields_choose_and_name_columns_in_every_format(tmp_path):
    fill(tmp_path, record("/", metadata={"depth": 2}, price=9.5, photos=["a", "b"]))
    fields = {"price": "Price", "metadata.depth": "depth", "photos": "photos", "absent": "absent"}
    write(tmp_path, *TABLES, "out.jsonl", fields=fields)
    wanted = {"Price": 9.5, "depth": 2, "photos": ["a", "b"]}
    in_csv, in_parquet, in_sqlite = read_all(tmp_path)
    assert lines_of(tmp_path / "out.jsonl") == [wanted]
    assert in_parquet == [wanted | {"absent": None}]
    assert in_sqlite == [wanted | {"photos": '["a", "b"]', "absent": None}]
    assert in_csv == [{"Price": "9.5", "depth": "2", "photos": '["a", "b"]', "absent": ""}]


def test_tables_can_be_gzipped_and_empty(tmp_path):
    fill(tmp_path)
    write(tmp_path, *(f"{name}.gz" for name in TABLES), "out.json")
    for name in TABLES:
        (tmp_path / name).write_bytes(gzip.decompress((tmp_path / f"{name}.gz").read_bytes()))
    assert read_all(tmp_path) == ([], [], [])
    assert json.loads((tmp_path / "out.json").read_text()) == []


def test_every_line_of_a_list_is_accounted_for(serve, shell, tmp_path):
    site = serve({"/a": html("A"), "/old": redirect("/a"), "/gone": Reply(status=404)})
    urls = [*map(site.url, ("/a", "/gone", "/a", "/old")), "ftp://files.example/x"]
    lines = [f"{url},row {number}" for number, url in enumerate(urls)]
    (tmp_path / "list.csv").write_text("\n".join(["url,note", *lines]))
    flags = [word for name in (*TABLES, "out.jsonl") for word in ("-O", name)]
    run = shell.crawl(
        "batch",
        *flags,
        urls="list.csv",
        url=site.url("/seed"),
        rows="all",
        tier="http",
        concurrency=1,
    )
    for *rows, seed in read_all(tmp_path):
        assert [(row["input"], row["note"]) for row in rows] == [tuple(x.split(",")) for x in lines]
        assert [(row["outcome"], row["reason"] or None, row["title"] or None) for row in rows] == [
            ("done", None, "A"),
            ("failed", "http_status", None),
            ("done", None, "A"),
            ("duplicate", "redirect", "A"),
            ("failed", "invalid_url", None),
        ]
        assert (seed["url"], seed["outcome"]) == (site.url("/seed"), "failed")
    assert [row["line"] for row in run.records] == [2, 3, 4, 5, 6, None]
    write(tmp_path, "plain.csv")
    assert [row["note"] for row in csv_rows(tmp_path / "plain.csv")] == ["row 0"]


def test_sqlite_keeps_the_fields_that_it_has_no_columns_for(tmp_path):
    fields = {f"f{n}": n for n in range(2500)}
    fill(tmp_path, record("/", More_Columns=-1, **fields))
    write(tmp_path, "out.sqlite")
    [row] = sqlite_rows(tmp_path / "out.sqlite")
    assert {"url", "metadata", "More_Columns"} < row.keys()
    assert fields.items() <= (row | json.loads(row["more_columns_"])).items()
