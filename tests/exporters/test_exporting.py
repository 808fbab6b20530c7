"""Outputs written from a job that is not being run."""

import asyncio
import shutil
import subprocess
import sys

import pytest

from crawler_project.errors import OutputError, UsageError
from crawler_project.operations.export import parse_output
from crawler_project.store.sqlite.store import SqliteStore
from crawler_project.store.values import CommitBatch
from tests.crawling import lines_of
from tests.exporters.stores import SITE, csv_rows, fill, record, write


@pytest.mark.parametrize(
    ("text", "path", "name"),
    [
        ("a.CSV", "a.CSV", "csv"),
        ("a.jsonl.gz", "a.jsonl.gz", "jsonl"),
        ("a.xml:sitemap", "a.xml", "sitemap"),
        ("at-09:30.db", "at-09:30.db", "sqlite"),
        ("s3://bucket/a.parquet", "s3://bucket/a.parquet", "parquet"),
        ("-", "-", "jsonl"),
        ("-:tree", "-", "tree"),
    ],
)
def test_parse_output(text, path, name):
    output = parse_output(text)
    assert (output.path, output.format) == (path, name)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a.xml:sitmap", 'mean "sitemap"'),
        ("a.docx", "one of chunks, csv"),
        ("a", "FORMAT"),
        (":csv", "name"),
    ],
)
def test_an_unknown_format_is_bad_usage(text, message):
    with pytest.raises(UsageError, match=message):
        parse_output(text)


def test_an_output_that_fails_keeps_its_old_content_and_costs_no_other(tmp_path):
    fill(tmp_path, record("/", price=0))
    (tmp_path / "t.j2").write_text("{{ 1 / price }}")
    (tmp_path / "report.txt").write_text("old")
    (tmp_path / "folder.csv").mkdir()
    with pytest.raises(OutputError, match=r"report\.txt.*division by zero\n.*folder\.csv"):
        write(tmp_path, "report.txt:template", "folder.csv", "ok.jsonl", template=tmp_path / "t.j2")
    assert (tmp_path / "report.txt").read_text() == "old"
    assert len(lines_of(tmp_path / "ok.jsonl")) == 1
    assert not list(tmp_path.glob(".*"))


def test_the_store_and_a_running_jobs_outputs_are_left_alone(tmp_path):
    fill(tmp_path, record("/"))
    with pytest.raises(UsageError, match="own store"):
        write(tmp_path, "job/job.sqlite")
    running = SqliteStore(tmp_path / "job")
    asyncio.run(running.open())
    try:
        asyncio.run(
            running.commit(CommitBatch(notes={("outputs", str(tmp_path / "live.jsonl")): {}}))
        )
        with pytest.raises(UsageError, match="running job"):
            write(tmp_path, "live.jsonl")
    finally:
        asyncio.run(running.close())


def test_a_template_may_loop_twice_and_extend_another(tmp_path):
    fill(tmp_path, record("/a", None, price=1), record("/b", "B"), record("/c", "C"))
    loop = "{% for r in records %}[{{ r.title }}{{ r.extracted.price }}]{% endfor %}"
    (tmp_path / "base.j2").write_text(loop + "{% block between %}{% endblock %}" + loop)
    (tmp_path / "t.j2").write_text("{% extends 'base.j2' %}{% block between %}|{% endblock %}")
    write(tmp_path, "%(batch_id)d.txt:template", template=tmp_path / "t.j2", batch_item_count=2)
    assert (tmp_path / "1.txt").read_text() == "[1][B]|[1][B]"
    assert (tmp_path / "2.txt").read_text() == "[C]|[C]"


def test_a_bad_template_is_refused_with_its_line(tmp_path):
    fill(tmp_path, record("/"))
    (tmp_path / "t.j2").write_text("\n{% for %}")
    with pytest.raises(UsageError, match=r"t\.j2:2"):
        write(tmp_path, "out.txt:template", template=tmp_path / "t.j2")
    with pytest.raises(UsageError, match="option template"):
        write(tmp_path, "out.txt:template")


def test_a_folder_loses_only_the_jobs_own_unedited_files(tmp_path):
    fill(tmp_path, record("/"), record("/gone/a"), record("/edited"))
    write(tmp_path, "pages:markdown")
    host = tmp_path / "pages/shop.example"
    (host / "edited.md").write_text("mine")
    (host / "notes.md").write_text("mine")
    shutil.rmtree(tmp_path / "job")
    fill(tmp_path, [record("/", n=1), record("/", n=2)])
    write(tmp_path, "pages:markdown")
    assert sorted(path.name for path in host.iterdir()) == ["edited.md", "index.md", "notes.md"]
    assert "extracted:\n- n: 1\n- n: 2\n" in (host / "index.md").read_text().replace("'", "")


def test_an_encoding_replaces_the_bom(tmp_path):
    fill(tmp_path, record("/"))
    write(tmp_path, "out.csv", encoding="utf-8")
    assert (tmp_path / "out.csv").read_bytes().startswith(b"url,")
    assert csv_rows(tmp_path / "out.csv")[0]["url"] == f"{SITE}/"


def test_a_plain_export_loads_no_reactor_and_no_heavy_library(tmp_path):
    fill(tmp_path, record("/"))
    program = """if True:
        import asyncio, pathlib, sys
        from crawler_project.operations.export import export, parse_output
        from crawler_project.store.sqlite.store import SqliteStore
        store = SqliteStore(pathlib.Path("job"))
        asyncio.run(store.open_to_read())
        asyncio.run(export(store, [parse_output("-:tree"), parse_output("a:b.csv")]))
        assert not {"pyarrow", "jinja2", "twisted.internet.reactor"} & set(sys.modules)
    """
    output = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True)
    assert output == f"{SITE}/\n"
    assert (tmp_path / "a:b.csv").exists()
