"""URL lists, from the file or the pipe to the records."""

import subprocess

import openpyxl

from tests.fake_internet import any_page, reasons
from tests.sites import html


def test_lines_without_a_scheme_are_tried_in_turn_and_a_hopeless_one_is_numbered(internet):
    tls = internet.certificate("secure.test", "www.bare.test")
    secure = internet.serve({"*": any_page}, "secure.test", "www.bare.test", tls=tls)
    plain = internet.serve({"*": any_page}, "plain.test", "www.old.test")
    lines = [
        plain.url("/first"),
        f"secure.test:{secure.server_port}/https",
        f"bare.test:{secure.server_port}/www",
        f"plain.test:{plain.server_port}/http",
        f"old.test:{plain.server_port}/http-www",
        "ask Sam for the rest",
        "gone.test/dead",
        plain.url("/last"),
    ]
    run = internet.crawl("batch", urls=internet.listing(lines), http__ca_file="ca.pem")
    assert sorted(secure.paths) == ["/https", "/www"]
    assert sorted(plain.paths) == ["/first", "/http", "/http-www", "/last"]
    assert run.by_path["/http"]["final_url"] == plain.url("/http")
    assert "list.txt:6: " in run.stderr
    assert reasons(run) == {"ask Sam for the rest": "invalid_url", "https://gone.test/dead": "dns"}


def test_standard_input_is_kept_for_a_resume(internet):
    site = internet.serve({"*": any_page})
    process = internet.start_crawl("batch", urls="-", max_pages=1, popen={"stdin": subprocess.PIPE})
    assert len(internet.finish(process, f"{site.url('/a')}\n{site.url('/b')}\n").records) == 1
    assert sorted(internet.crawl("batch", urls="-").by_path) == ["/a", "/b"]


def test_a_changed_list_adds_its_new_urls_and_columns_stay_with_their_rows(internet):
    site = internet.serve({"/a": any_page, "/b": any_page})

    def save(*paths):
        rows = "".join(f"café {path};{site.url(path)}\r\n" for path in paths)
        (internet.folder / "list.csv").write_text(f"Shops\r\nname;link\r\n{rows}", "utf-16")

    save("/a")
    internet.crawl("batch", urls="list.csv")
    save("/b", "/gone", "/a")
    run = internet.crawl("batch", urls="list.csv")
    assert sorted(site.paths) == ["/a", "/b", "/gone"]
    for path in ("/a", "/b"):
        assert run.by_path[path]["metadata"]["columns"] == {"name": f"café {path}"}
    assert "/gone" in str(run.query("SELECT request FROM pages WHERE state = 'failed'"))


def test_several_columns_of_urls_need_a_choice(internet):
    site = internet.serve({"/shop": html("shop", links=["/a"]), "*": any_page})
    book = openpyxl.Workbook()
    book.active.append(["Logo", "Website"])
    book.active.append([site.url("/logo"), site.url("/shop")])
    book.save(internet.folder / "shops.xlsx")
    assert "url_column" in internet.crawl("site", urls="shops.xlsx", status=2).stderr
    internet.crawl("site", urls="shops.xlsx", url_column="Website")
    assert site.paths == ["/shop", "/a"]
