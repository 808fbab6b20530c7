"""The demo site's content. It is in code so that it travels in a scrapyd egg too."""

import json

HTML, JSON = "text/html; charset=utf-8", "application/json"

_LAMPS = [
    ("Arc lamp", "€129.00", 60, "A steel bow that brings the light over a table."),
    ("Banker's lamp", "€74.50", 40, "Green glass, a brass stem and a pull chain."),
    ("Paper lantern", "€19.90", 9, "Rice paper on bamboo ribs. It folds flat."),
    ("Studio floodlight", "€1,299.00", 300, "Daylight for a whole room, on a tripod."),
]
_MENU = """<nav class="account-menu"><a href="/">Home</a>
<a href="/lamps">Lamps</a> <a href="/guide">Guide</a>
<a href="/offers">Offers</a> <a href="/reviews">Reviews</a> <a href="/colours">Colours</a></nav>"""


def _page(title: str, main: str, script: str = "") -> tuple[str, str]:
    return HTML, (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{title}</title>'
        f"<body>{_MENU}<main>{main}</main><footer>The lamp shop</footer>"
        + (f"<script>{script}</script>" if script else "")
    )


def _lamp(number: int, name: str, price: str, watts: int, blurb: str) -> tuple[str, str]:
    offer = {"@type": "Offer", "availability": "https://schema.org/InStock"}
    product = {"@context": "https://schema.org", "@type": "Product", "name": name, "offers": offer}
    return _page(
        name,
        f"""<h1>{name}</h1><p class="price">{price}</p><p class="blurb">{blurb}</p>
        <dl data-code="L-{number:03}"><dt>Maker</dt><dd>Lumen Works</dd>
        <dt>Power</dt><dd>{watts} W</dd></dl>
        <script type="application/ld+json">{json.dumps(product)}</script>""",
    )


def _listing(first: int, last: int, after: str = "") -> tuple[str, str]:
    items = "".join(
        f'<li><a class="item" href="/lamps/{number}">{name}</a> <b class="price">{price}</b></li>'
        for number, (name, price, _, _) in list(enumerate(_LAMPS, 1))[first - 1 : last]
    )
    return _page("Lamps", f"<h1>Lamps</h1><ul>{items}</ul>{after}")


_FILL = """fetch("%s").then((reply) => reply.json()).then((lines) => {
  document.querySelector("%s").innerHTML = lines.map((line) => `<p>${line}</p>`).join("");
});"""

PAGES: dict[str, tuple[str, str]] = {
    "/robots.txt": ("text/plain", "User-agent: *\nDisallow: /basket\n"),
    "/": _page(
        "The lamp shop",
        """<h1>The lamp shop</h1><p>Some of these pages are plain HTML, and scripts build the
        others. See <a href="/basket">your basket</a>, or <a href="/sale">last year's sale</a>.""",
    ),
    "/lamps": _listing(1, 2, '<a rel="next" href="/lamps?page=2">Next</a>'),
    "/lamps?page=2": _listing(3, 4),
    **{f"/lamps/{number}": _lamp(number, *lamp) for number, lamp in enumerate(_LAMPS, 1)},
    "/guide": _page(
        "Choosing a bulb",
        """<h1>Choosing a bulb</h1><p>Brightness is measured in lumens, and not in watts. A reading
        lamp needs about 450 lumens, and a kitchen table twice as many.</p><h2>Colour</h2>
        <p>Lower temperatures look warmer, and suit the rooms where people rest.</p><table>
        <tr><th>Room</th><th>Kelvin</th></tr><tr><td>Bedroom</td><td>2700</td></tr>
        <tr><td>Workshop</td><td>5000</td></tr></table>""",
    ),
    "/offers": (
        HTML,
        f'<!doctype html><title>Offers</title>{_MENU}<div id="root"></div>'
        f"<script>{_FILL % ('/api/offers', '#root')}</script>",
    ),
    "/api/offers": (JSON, json.dumps(["Two paper lanterns for the price of one, until Sunday."])),
    "/reviews": _page(
        "Reviews",
        """<h1>Reviews</h1><p>This page looks complete without its script: it has a menu, a heading,
        this introduction and a footer. Only the reviews are missing.</p>
        <div class="reviews"></div>""",
        _FILL % ("/api/reviews", ".reviews"),
    ),
    "/api/reviews": (JSON, json.dumps(["The arc lamp is steady, and was easy to put together."])),
    "/colours": _page(
        "Colours",
        "",
        """const brush = document.createElement("canvas").getContext("2d");
        brush.fillStyle = "rgb(255, 166, 87)";
        brush.fillRect(0, 0, 1, 1);
        const [red, green, blue] = brush.getImageData(0, 0, 1, 1).data;
        document.querySelector("main").innerHTML = `<h1>Colours</h1><p>` + (red
          ? `Warm white mixes ${red} parts of red, ${green} of green and ${blue} of blue.`
          : `The colour could not be measured in this browser, which paints nothing at all.`);""",
    ),
}


def sitemap(origin: str) -> tuple[str, str]:
    paths = ["/", "/guide", *(path for path in PAGES if path.startswith("/lamps/"))]
    urls = "".join(f"<url><loc>{origin}{path}</loc></url>" for path in paths)
    namespace = "http://www.sitemaps.org/schemas/sitemap/0.9"
    return "application/xml", f'<urlset xmlns="{namespace}">{urls}</urlset>'
