"""A site with one planted fault of each kind, among things that only look like faults."""

from tests.sites import Reply, redirect

MENU = '<nav><a href="/">Home</a> <a href="/guide">Guide</a> <a href="/list">List</a></nav>'


def page(name, links=(), *, head="", body="", title=True, description=True, h1=True):
    """``title`` and ``description`` are the page's own unless they are given."""
    title, description = (name if one is True else one for one in (title, description))
    return "".join(
        [
            "<!doctype html><head>",
            f"<title>{title}</title>" if title else "",
            f'<meta name="description" content="About {description}">' if description else "",
            f"{head}</head><body>",
            f"<h1>{name}</h1>" if h1 else f"<b>{name}</b>",
            f"{MENU}<p>Lamps light a room.{body}",
            *(f'<a href="{link}">to {link}</a> ' for link in links),
        ]
    )


def canonical(url):
    return f'<link rel="canonical" href="{url}">'


def hreflang(**urls):
    return "".join(f'<link rel=alternate hreflang={name} href="{urls[name]}">' for name in urls)


def sitemap(origin, paths):
    entries = "".join(f"<url><loc>{origin}{path}</loc></url>" for path in paths)
    xmlns = "http://www.sitemaps.org/schemas/sitemap/0.9"
    return Reply(f'<urlset xmlns="{xmlns}">{entries}</urlset>', type="application/xml")


NOINDEX = '<meta name="robots" content="noindex">'


def sound_routes(origin, other, links=(), listed=()):
    """Nothing here is a fault. The home page has the ``links``, and the sitemap the ``listed``."""
    pair = hreflang(en="/en", de="/de")
    routes = {
        "/guide": page("Guide", ["#care", "#top", "#", "/"], body="<h2 id=care>Care</h2>"),
        "/list": page("List", ["/list?page=2", "/guide#care", "/guide?utm_source=list"]),
        "/en": page("English", head=pair, title="Lumen", description="Lumen"),
        "/de": page("German", head=pair, title="Lumen", description="Lumen"),
        "/shared": page("Shared", head=canonical("/shared")),
    }
    paths = ["/", *routes, *listed]
    routes |= {
        "/list?page=2": page("More", title="List", description="List"),
        "/guide?print": page("Print", head=canonical("/guide"), title="Guide", h1=False),
        "/shared/copy": routes["/shared"],
        "/cart": page("Cart", head=NOINDEX, title=None, description=None, h1=False),
        "/prices.txt": Reply("Lamp: 12", type="text/plain"),
    }
    outside = [f"{other}/{status}" for status in (200, 401, 403, 429)] + [f"{other}/moved"]
    home = page("Home", [*routes, "/private", *outside, *links], body='<img src="/logo.png">')
    robots = f"User-agent: *\nDisallow: /private\nSitemap: {origin}/map.xml"
    return routes | {
        "/": home,
        "/logo.png": Reply(b"\x89PNG\r\n", type="image/png"),
        "/robots.txt": Reply(robots, type="text/plain"),
        "/map.xml": sitemap(origin, paths),
    }


def other_routes():
    routes = {f"/{status}": Reply("Text", status) for status in (200, 401, 403, 429)}
    return routes | {"/moved": redirect("/again"), "/again": redirect("/200")}


def faulty_routes(origin, other):
    links = ["/gone", "/old", "/hop1", "/loop", "/guide#nowhere", f"{other}/lost", "/members"]
    listed = {
        "/faults": page("Faults", links, body='<img src="/lost.png">'),
        "/also": page("Also", ["/gone", "#absent"]),
        "/new": page("New", ["/sale"]),
        "/untitled": page("Untitled", title=None),
        "/undescribed": page("Undescribed", description=None),
        "/headless": page("Headless", h1=False),
        "/title1": page("Title 1", title="=Lamps"),
        "/title2": page("Title 2", title="=Lamps"),
        "/description1": page("Description 1", description="lamps"),
        "/description2": page("Description 2", description="lamps"),
        "/copy1": page("Copy"),
        "/copy2": page("Copy"),
        "/fr": page("French", head=hreflang(fr="/fr", en="/guide")),
        "/hidden": page("Hidden", head=NOINDEX),
    }
    unlisted = {
        "/unlisted": page("Unlisted"),
        "/to-gone": page("To gone", head=canonical("/gone")),
        "/to-old": page("To old", head=canonical("/old")),
    }
    entries = [*listed, "/orphan", "/dead", "/moved"]
    return sound_routes(origin, other, [*listed, *unlisted], entries) | {
        **listed,
        **unlisted,
        "/orphan": page("Orphan", ["/orphan", "/"]),
        "/old": redirect("/new", 301),
        "/moved": redirect("/new", 301),
        "/hop1": redirect("/hop2", 301),
        "/hop2": redirect("/guide"),
        "/loop": redirect("/pool"),
        "/pool": redirect("/loop"),
        "/members": Reply("Sign in", 401),
    }


PLANTED = {
    ("broken_link", "/gone"): ["/also", "/faults"],
    ("broken_link", "/lost.png"): ["/faults"],
    ("broken_link", "/sale"): ["/new"],
    ("broken_link", "/lost"): ["/faults"],
    ("broken_anchor", "/guide#nowhere"): ["/faults"],
    ("broken_anchor", "/also#absent"): ["/also"],
    ("redirect_loop", "/loop"): ["/faults"],
    ("redirect_chain", "/hop1"): ["/faults"],
    ("redirected_link", "/hop1"): ["/faults"],
    ("redirected_link", "/old"): ["/faults"],
    ("orphan", "/orphan"): ["/map.xml"],
    ("not_in_sitemap", "/unlisted"): [],
    ("sitemap_broken", "/dead"): ["/map.xml"],
    ("sitemap_redirect", "/moved"): ["/map.xml"],
    ("sitemap_noindex", "/hidden"): ["/map.xml"],
    ("canonical_broken", "/to-gone"): [],
    ("canonical_redirect", "/to-old"): [],
    ("hreflang_no_return", "/fr"): [],
    ("missing_title", "/untitled"): [],
    ("missing_description", "/undescribed"): [],
    ("missing_h1", "/headless"): [],
    **{("duplicate_title", f"/title{n}"): [] for n in (1, 2)},
    **{("duplicate_description", f"/description{n}"): [] for n in (1, 2)},
    **{("duplicate_page", f"/copy{n}"): [] for n in (1, 2)},
    ("failed_page", "/members"): ["/faults"],
}
"""The referrers' paths, by each finding's kind and path."""
