"""``load_more`` on links, ``browsers.script`` and ``content=screenshot``, as a job has them."""

import struct
import zlib

import pytest

from crawler_project.errors import UsageError
from crawler_project.job.readers.merge import read_options
from tests.crawling import path_of
from tests.sites import Reply, html

PROSE = "<p>Lamps of brass, glass and paper, each made by hand in our workshop.</p>" * 20


def rows(*names):
    return "".join(f"<li>{name}</li>" for name in names)


def listing(link, script=None):
    script = "" if script is None else f"<script>{script}</script>"
    return html("Lamps", f"{PROSE}<ul id=list>{rows('arc', 'desk')}</ul>{link}{script}")


@pytest.mark.parametrize("tier", ["auto", "chromium"])
def test_a_load_more_link_is_clicked_or_followed(shell, serve, tier):
    more, rest = "<a id=more href='?page=2'>Load more</a>", rows("floor", "wall")
    handler = "document.getElementById('more').onclick = (event) => {{ {}; return false }}".format
    ul = "document.getElementById('list')"
    pages = {
        "/plain": listing(more),
        "/unhandled": listing(more, "window.counted = 1"),
        "/appends": listing(more, handler(f"{ul}.innerHTML += '{rest}'; event.target.remove()")),
        "/replaces": listing(more, handler(f"{ul}.innerHTML = '{rest}'")),
        "/leaves": listing(more, handler("location.href = event.target.href")),
        "/cards": listing("<a href=?id=1>View more</a><a href=?id=2>View more</a>", "1 + 1"),
        "/card": listing("<a href=/lamps/1>View more</a><a href=?all>Read more</a>", "1 + 1"),
        "/acts": listing("<a href='?action=delete&id=1'>Load more</a>", "1 + 1"),
        "/marked": listing("<a href=?page=2 data-method=post>Load more</a>"),
    }
    site = serve(pages | {"*": html("More lamps", f"{PROSE}<ul>{rest}</ul>")})
    urls = " ".join(map(site.url, pages))
    options = {"each": "li", "extract__name": "::text", "browsers__load_more": "auto"}
    run = shell.crawl("batch", url=urls, tier=tier, router__audit="off", **options)
    found = {}
    for record in run.records:
        found.setdefault(path_of(record["url"]).partition("?")[0], []).append(record)
    names = {path: sorted(one["extracted"]["name"] for one in its) for path, its in found.items()}
    whole = list(pages)[:5]
    assert names == {path: ["arc", "desk"] + ["floor", "wall"] * (path in whole) for path in pages}
    followed = [f"{path}?page=2" for path in whole if path != "/appends"]
    assert sorted(site.paths) == sorted([*pages, *followed])
    flags = {path: its[0]["metadata"].get("incomplete") for path, its in found.items()}
    assert {path for path in flags if flags[path]} == {"/acts", "/marked"}


SCRIPT = """
const path = location.pathname;
if (path === "/throws") document.querySelector("#none").click();
if (path === "/hangs") await new Promise(() => {});
if (path === "/leaves") location.href = "/elsewhere?token=1";
await document.querySelector("button").click(); // It ends in a comment."""


@pytest.mark.parametrize("tier", ["auto", "lightpanda"])
def test_a_script_runs_before_a_page_is_read_or_gives_a_reason(shell, serve, tier):
    fill = "fetch('/specs').then((r) => r.text()).then((text) => this.after(text))"
    page = html("Lamp", f'{PROSE}<button onclick="{fill}">Specs</button>')
    site = serve({"*": page, "/specs": Reply("Forty watts", type="text/plain", delay=0.3)})
    script = shell.folder / "open.js"
    script.write_text(SCRIPT)
    urls = " ".join(map(site.url, ("/", "/throws", "/hangs", "/leaves", "/specs")))
    options = {"url": urls, "browsers__script": "open.js", "content": "text", "tier": tier}
    run = shell.crawl("batch", browsers__timeout=8, **options)
    assert "Forty watts" in run.by_path["/"]["text"]
    assert run.by_path["/specs"]["tier"] == "http"
    failed = run.query("SELECT url, detail FROM pages WHERE reason = 'page_script'")
    details = {path_of(url): detail for url, detail in failed}
    assert details.pop("/throws").startswith("browsers.script failed: TypeError")
    assert details == {
        "/hangs": "browsers.script did not end in 8 s (browsers.timeout)",
        "/leaves": f"browsers.script tried to leave the page, for {site.url('/elsewhere')}",
    }
    assert "/elsewhere?token=1" not in site.paths
    script.write_text(f"{SCRIPT}\n;")
    assert "browsers.script was" in shell.crawl("batch", status=2, **options).stderr


def picture(colour):
    svg = f"<svg xmlns='http://www.w3.org/2000/svg'><rect width='99' height='99' fill='{colour}'/>"
    return Reply(f"{svg}</svg>", type="image/svg+xml", delay=0.4)


def first_column(png):
    """The size of a PNG, and the colour of each row's first pixel."""
    width, height, _, kind = struct.unpack(">IIBB", png[16:26])
    data, at = b"", 8
    while at < len(png):
        length, name = struct.unpack(">I4s", png[at : at + 8])
        data += png[at + 8 : at + 8 + length] * (name == b"IDAT")
        at += length + 12
    raw, colours, above = zlib.decompress(data), [], (0, 0, 0)
    for start in range(0, len(raw), 1 + width * (4 if kind == 6 else 3)):
        share = {2: 1, 3: 0.5, 4: 1}.get(raw[start], 0)
        pixel = zip(raw[start + 1 : start + 4], above, strict=True)
        colours.append(above := tuple((own + int(up * share)) % 256 for own, up in pixel))
    return (width, height), colours


def test_a_screenshot_shows_lazy_images_and_keeps_its_file(shell, serve):
    page = f"""<!doctype html><title>Lamps</title><style>
        @font-face {{ font-family: Own; src: url(/own.woff2) }}
        body {{ margin: 0; height: 9000px; font-family: Own }} p {{ margin: 0 200px }}
        img, div {{ position: absolute; width: 50px; height: 50px }}</style>{PROSE}
        <img src=/red style=top:0><img loading=lazy src=/lime style=top:8000px>
        <img src="/posts/7/delete" style=top:100px><div id=late style=top:5000px></div><script>
        const fill = ([one]) => one.isIntersecting && (late.style.background = "url(/blue)");
        new IntersectionObserver(fill).observe(late)</script>"""
    site = serve({f"/{colour}": picture(colour) for colour in ("red", "lime", "blue")})
    site.routes |= {"/": page, "/data": Reply("{}", type="application/json")}
    site.routes["/tall"] = html("Tall", f"<div style=height:20000px>{PROSE}</div>")
    urls = " ".join(map(site.url, ("/", "/tall", "/data")))
    options = {"url": urls, "content": "screenshot", "keep_pages": "true"}
    records = shell.crawl("batch", **options).by_path
    paths = {path: record["screenshot"] for path, record in records.items()}
    folder = shell.folder / "job" / "files"

    size, colours = first_column((folder / paths["/"]).read_bytes())
    assert size == (1280, 9000)
    assert [colours[top + 25] for top in (0, 8000, 5000)] == [(255, 0, 0), (0, 255, 0), (0, 0, 255)]
    assert "/own.woff2" in site.paths
    assert "/posts/7/delete" not in site.paths
    assert "problems" not in records["/"]["metadata"]
    assert paths["/data"] is None
    assert "cut to 1280 x 16384" in records["/tall"]["metadata"]["problems"][0]["reason"]

    assert shell.crawl("batch", if_finished="refresh", **options).changes == {"unchanged": 3}
    assert {path.name for path in folder.iterdir()} == {paths["/"], paths["/tall"]}
    run = shell.tiercrawl("extract", "job", "--content", "text", "-o", "out.jsonl")
    assert "screenshot" not in run.by_path["/"]
    run = shell.tiercrawl("extract", "job", "--content", "screenshot", "-o", "out.jsonl")
    assert {path: record["screenshot"] for path, record in run.by_path.items()} == paths


def test_screenshots_cannot_be_made_from_kept_pages(shell, serve):
    shell.crawl("batch", url=serve({"/": html("Lamp")}).url(), keep_pages="true")
    run = shell.tiercrawl("extract", "job", "--content", "screenshot", status=2)
    assert "took no screenshots" in run.stderr


def test_a_tier_that_cannot_do_it_is_refused():
    with pytest.raises(UsageError, match="a screenshot needs Chromium"):
        read_options({"content": "screenshot", "tier": "lightpanda"})
    with pytest.raises(UsageError, match="a script needs a browser"):
        read_options({"browsers.script": __file__, "tier": "http"})
