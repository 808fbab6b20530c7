"""Pages for the tier rules to judge."""

from crawler_project.web.page import Page

BUNDLE = '<script src="/static/site.js"></script>'
PROSE = (
    "<p>" + "The lamp is turned from ash and wired by one maker in a small workshop. " * 20 + "</p>"
)


def page(body, *, status=200, headers=None, url="https://shop.example/lamps/7", rendered=False):
    headers = {"content-type": "text/html; charset=utf-8", **(headers or {})}
    return Page(url, status, headers, body.encode(), rendered)


def framed(main, *, after="", script=BUNDLE, title="Lamps"):
    """``main`` between a full header and a full footer."""
    return (
        f"<!doctype html><title>{title}</title><body>"
        '<header><nav><a href="/">Home</a> <a href="/lamps">Lamps and shades</a></nav></header>'
        f"<main>{main}</main>"
        "<footer><p>Lamp Works, 4 Mill Lane. Open every day but Sunday.</p></footer>"
        f"{after}{script}</body>"
    )
