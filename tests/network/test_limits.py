"""Each limit ends its page with a reason, and the crawl goes on."""

import time
import zlib
from contextlib import suppress

import psutil

from crawler_project.web.link_rules.traps import MAX_STREAK
from tests.fake_internet import any_page
from tests.sites import Reply, html, redirect

MB = 1024 * 1024


def stream(kind, chunk, count, pause=0):
    """A reply that does not say how long it is."""

    def send(hit):
        hit.handler.wfile.write(f"HTTP/1.0 200 OK\r\nContent-Type: {kind}\r\n\r\n".encode())
        for _ in range(count):
            hit.handler.wfile.write(chunk)
            time.sleep(pause)

    return send


def gzip_of_zeros(megabytes):
    """After a full flush each block stands alone, so one serves for all."""
    packer, zeros, checksum = zlib.compressobj(9, wbits=-15), bytes(MB), 0
    block = packer.compress(zeros) + packer.flush(zlib.Z_FULL_FLUSH)
    for _ in range(megabytes):
        checksum = zlib.crc32(zeros, checksum)
    trailer = checksum.to_bytes(4, "little") + (megabytes * MB).to_bytes(4, "little")
    return b"\x1f\x8b\x08" + bytes(7) + block * megabytes + packer.flush() + trailer


def test_bodies_that_inflate_to_900_mb_are_refused_in_under_500(internet):
    bomb = Reply(gzip_of_zeros(900), headers={"Content-Encoding": "gzip"})
    bombs = [f"/bomb{number}" for number in range(8)]
    site = internet.serve({"/": html("home", links=[*bombs, "/a"]), "/a": any_page, "*": bomb})
    site.routes["/robots.txt"] = bomb
    process = internet.start_crawl("site", url=site.url())
    peak = 0
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, psutil.Process(process.pid).memory_info().rss)
        time.sleep(0.005)
    run = internet.finish(process)
    assert sorted(run.by_path) == ["/", "/a"]
    assert run.outcomes("failed") == dict.fromkeys(bombs, "too_large")
    assert 0 < peak < 500 * MB


def test_each_limit_has_a_reason_and_raising_it_brings_the_page_back(internet):
    routes = {
        "/big": html("big", "x " * 100_000),
        "/unsized": stream("text/html", b"y " * 10_000, 10),
        "/drip": stream("text/html", b"z", 100, pause=0.1),
        "/film": stream("video/mp4", b"v" * 10_000, 5),
        "/disk.iso": Reply(bytes(50_000), type="application/octet-stream"),
        "/icon": Reply(b"GIF89a", type="image/gif"),
        "/hop": redirect("/hop1"),
        "/" + "long" * 50: any_page,
        "/crowded": html("crowded", links=[f"/link{letter}" for letter in "abcdefghijklm"]),
        "/damaged": Reply(b"\x1f\x8b\x08 not gzip at all", headers={"Content-Encoding": "gzip"}),
        "/cut": Reply(gzip_of_zeros(1)[:60], headers={"Content-Encoding": "gzip, UTF-8"}),
    }
    hops = {f"/hop{number}": redirect(f"/hop{number + 1}") for number in (1, 2, 3)}
    site = internet.serve(routes | hops | {"/": html("home", links=routes), "*": any_page})
    limits = (
        "{body_size: 100KB, media_size: 10KB, redirects: 3, url_length: 99, links_per_page: 12}"
    )
    run = internet.crawl("site", url=site.url(), limits=limits, http__timeout=5, http__attempts=1)
    assert run.outcomes("failed") == {
        "/big": "too_large",
        "/unsized": "too_large",
        "/drip": "timeout",
        "/hop": "redirect_loop",
        "/damaged": "bad_encoding",
        "/cut": "bad_encoding",
    }
    assert run.outcomes("skipped") == {
        "/film": "media",
        "/disk.iso": "media",
        "/" + "long" * 50: "url_too_long",
        "/linkm": "not_followed",
    }
    assert "/icon" in run.by_path
    run = internet.crawl("site", url=site.url())
    assert {"/big", "/unsized", "/hop", "/film", "/" + "long" * 50} <= set(run.by_path)


def test_traps_end_with_a_reason(internet):
    def trap(hit):
        kind, _, rest = hit.path[1:].partition("/")
        if kind == "nest":
            return html("nest", links=["again/"])
        if kind == "calendar":
            year, month = map(int, rest.split("/"))
            following = f"/calendar/{year + month // 12}/{month % 12 + 1}"
            return html(f"Events in {month}/{year}", "None.", [following])
        if kind == "grow":
            return html("grow", links=[hit.path + "&sort=up"])
        number = int(rest.removeprefix("?page="))
        return html(f"Page {number}", "No results.", [f"?page={number + 1}"])

    starts = ["/nest/", "/calendar/2026/1", "/grow/?a=1", "/empty/?page=1"]
    site = internet.serve({"/": html("home", links=starts), "*": trap})
    run = internet.crawl("site", url=site.url(), max_pages=1000)
    ends = run.outcomes("skipped")
    assert sorted(path.split("/")[1] for path in ends) == ["calendar", "empty", "grow", "nest"]
    assert set(ends.values()) == {"trap"}


def test_a_long_listing_is_no_trap(internet):
    # Four pages to a step, this is half as long again as a trap. Some numbers look like years.
    last = 2050
    first = last - 6 * MAX_STREAK

    def listing(hit):
        number = int(hit.path.rpartition("=")[2])
        following = [f"/lamps?page={n}" for n in range(number + 1, number + 5) if n <= last]
        return html(f"Page {number}", links=[f"/item/{number}", *following])

    site = internet.serve({"*": listing})
    run = internet.crawl("site", url=site.url(f"/lamps?page={first}"), filters__exclude="/item/")
    assert len(run.records) == last - first + 1
