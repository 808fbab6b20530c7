# ruff: noqa: E501
"""The layouts that the rules were written against.

Each gives a page and its true fields, or those of each of its rows.
"""

import json


def plain_shop(t):
    cards = "".join(
        f'<li><h3>{o.title}</h3><span class="price">£{o.amount}</span></li>' for o in t.others()
    )
    body = t.banners('<div class="promo">Deal of the day <span class="price">£{}</span></div>')
    body += f"""<div class="product"><h1>{t.title}</h1><span class="price">£{t.amount}</span>
        <p class="stock {t.stock.lower().replace(" ", "-")}">{t.stock}</p>
        <div class="blurb"><p>{t.blurb}</p></div></div><ul class="related">{cards}</ul>"""
    return t.page(body), {
        "name": t.name,
        "price": f"£{t.amount}",
        "stock": t.stock,
        "blurb": t.blurb,
    }


def struck_prices(t):
    price = f'<span class="amount"><bdi><span class="sign">£</span>{t.amount}</bdi></span>'
    if t.chance(0.4):
        price = f'<del><span class="amount"><bdi><span class="sign">£</span>{t.decoy()}</bdi></span></del> <ins>{price}</ins>'
    tags = ", ".join(f'<a href="/tag/{n}" rel="tag">{tag}</a>' for n, tag in enumerate(t.tags))
    body = f"""{t.banners()}<div id="product-{t.number}" class="product post-{t.number}"><div class="summary">
        <h1 class="entry-title">{t.title}</h1><p class="price">{price}</p>
        <span class="sku_wrapper">SKU: <span class="sku">{t.code}</span></span>
        <span class="tagged_as">Tags: {tags}</span></div></div>"""
    return t.page(body), {"name": t.name, "price": f"£{t.amount}", "sku": t.code, "tags": t.tags}


def shuffled_definitions(t):
    colour = t.colour if t.chance(0.7) else None
    rows = t.shuffled(
        f"<dt>Maker</dt><dd>{t.maker}</dd>",
        f"<dt>Weight</dt><dd>{t.weight}</dd>",
        f"<dt>Made in</dt><dd>{t.place}</dd>",
        f"<dt>Colour</dt><dd>{colour}</dd>" if colour else "",
    )
    fields = {"maker": t.maker, "weight": t.weight, "origin": t.place, "colour": colour}
    return t.page(f"{t.banners()}<main><h1>{t.title}</h1><dl>{rows}</dl></main>"), fields


def table_without_headings(t):
    rows = f"<tr><td>Offer</td><td>£{t.decoy()}</td></tr>" * t.chance(0.3)
    rows += f"""<tr><td>Code</td><td>{t.code}</td></tr><tr><td>Price before tax</td><td>£{t.decoy()}</td></tr>
        <tr><td>Price</td><td>£{t.amount}</td></tr><tr><td>Reviews</td><td>{t.count}</td></tr>"""
    fields = {"name": t.name, "code": t.code, "price": f"£{t.amount}", "reviews": t.count}
    return t.page(f"{t.banners()}<h2>{t.title}</h2><table>{rows}</table>"), fields


def generated_classes(t):
    c = t.hashed
    banners = t.banners(f'<div class="{c("banner")}"><span class="{c("loud")}">£{{}}</span></div>')
    body = f"""<div id="root">{banners}<div class="{c("box")}"><h1 class="{c("h")}">{t.title}</h1>
        <div class="{c("line")}"><span class="{c("loud")}">£{t.amount}</span><span class="{c("soft")}">each</span></div>
        <p class="{c("p")}">{t.blurb}</p><div class="{c("pair")}"><span>Sold by</span><span>{t.maker}</span></div></div></div>"""
    return t.page(body), {
        "name": t.name,
        "price": f"£{t.amount}",
        "blurb": t.blurb,
        "seller": t.maker,
    }


def css_modules(t):
    def c(role):
        return t.hashed(role, role + "__{}")

    banners = t.banners(
        f'<div class="{c("Teaser_box")}"><b class="{c("Price_amount")}">£{{}}</b></div>'
    )
    body = f"""{banners}<div class="{c("Detail_root")}"><div class="{c("Detail_title")}">{t.title}</div>
        {f'<div class="{c("Detail_badge")}">New</div>' * t.chance()}
        <div><b class="{c("Price_amount")}">£{t.amount}</b></div><div class="{c("Detail_maker")}">{t.maker}</div></div>"""
    return t.page(body), {"name": t.name, "price": f"£{t.amount}", "maker": t.maker}


def byline(t):
    paragraphs = [t.sentence(20) for _ in range(t.random.randint(2, 5))]
    body = f"""{t.banners()}<article><h1>{t.title}</h1>
        <p class="byline">By {t.author} on {t.date} · {t.count} comments</p>
        <div class="story">{"".join(f"<p>{one}</p>" for one in paragraphs)}</div></article>"""
    fields = {
        "author": t.author,
        "date": t.date,
        "comments": t.count,
        "story": " ".join(paragraphs),
    }
    return t.page(body), fields


def inline_labels(t):
    items = t.shuffled(
        f"<li>Weight: {t.weight}</li>",
        f"<li>Shipping weight: {t.count} kg</li>",
        f"<li><b>Maker:</b> {t.maker}</li>",
        f"<li>Code: {t.code}</li>",
    )
    fields = {"weight": t.weight, "maker": t.maker, "code": t.code}
    return t.page(f"<h1>{t.title}</h1>{t.banners()}<ul>{items}</ul>"), fields


def json_ld_only(t):
    product = {"@type": "Product", "name": t.name, "sku": t.code, "offers": {"price": t.amount}}
    blocks = [{"@type": "Organization", "name": "Shop"}, product]
    head = t.shuffled(
        *(f'<script type="application/ld+json">{json.dumps(b)}</script>' for b in blocks)
    )
    body = f'{t.banners()}<div><img src="/logo.png"></div><div class="gallery"><img src="/i/{t.number}.jpg"></div>'
    image = f"https://site.test/i/{t.number}.jpg"
    return t.page(body, head), {"sku": t.code, "price": t.amount, "image": image}


def utility_classes(t):
    stats = t.shuffled(
        *(
            f'<div class="flex flex-col"><span class="text-xl font-bold">{value}</span><span class="text-sm">{label}</span></div>'
            for label, value in (("Followers", t.count), ("Posts", t.number), ("Score", t.rating))
        )
    )
    body = f"""{t.banners('<div class="p-4 text-xl font-bold">Save £{}</div>')}<div class="mx-auto p-4">
        <h2 class="text-2xl font-bold">{t.author}</h2><p class="mt-2 text-gray-500">{t.place}</p>
        <div class="flex gap-4">{stats}</div></div>"""
    return t.page(body), {
        "user": t.author,
        "place": t.place,
        "followers": t.count,
        "score": t.rating,
    }


def sale_beside_regular(t):
    price = f'<span class="price">£{t.amount}</span>'
    if t.chance():
        price = f'<span class="price price--was">£{t.decoy()}</span><span class="price price--now">£{t.amount}</span>'
    body = f"""<div class="mini-cart"><span class="price">£{t.decoy()}</span></div>{t.banners()}
        <ol class="crumbs"><li><a href="/">Home</a></li><li><a href="/c">{t.place}</a></li><li>{t.title}</li></ol>
        <section><h1>{t.title}</h1><div class="buy">{price}</div><div class="stars" data-rating="{t.rating}"></div></section>"""
    return t.page(body), {"price": f"£{t.amount}", "category": t.place, "rating": t.rating}


def cards(t):
    things = t.others(6, 12)
    items = "".join(
        f"""<li class="col"><article class="card{" featured" * o.chance(0.2)}">{'<span class="flag">New</span>' * o.chance(0.3)}
        <h3><a href="/p/{o.number}">{o.title}</a></h3>{f'<s class="price">£{o.decoy()}</s>' * o.chance(0.3)}
        <span class="price">£{o.amount}</span></article></li>{'<li class="col advert">Join our club</li>' * o.chance(0.1)}"""
        for o in things
    )
    body = f'{t.banners()}<h1>All</h1><ul class="grid">{items}</ul><a href="?page=2">Next</a>'
    return t.page(body), [
        {"name": o.name, "price": f"£{o.amount}", "link": f"https://site.test/p/{o.number}"}
        for o in things
    ]


def data_table(t):
    things = t.others(5, 15)
    rows = "".join(
        f"<tr><td>{o.code}</td><td>{o.title}</td><td>{o.place}</td><td>{o.count}</td></tr>"
        for o in things
    )
    body = f"{t.banners()}<table><tr><th>Code</th><th>Item</th><th>Depot</th><th>Units</th></tr>{rows}</table>"
    return t.page(body), [{"code": o.code, "item": o.name, "units": o.count} for o in things]


def generated_grid(t):
    c, things = t.hashed, t.others(9, 9)
    cells = [
        f'<div class="{c("cell")}"><a href="/p/{o.number}"><img src="/i/{o.number}.jpg"></a><div class="{c("n")}">{o.title}</div><div class="{c("p")}">£{o.amount}</div></div>'
        for o in things
    ]
    lines = "".join(
        f'<div class="{c("line")}">{"".join(cells[at : at + 3])}</div>' for at in (0, 3, 6)
    )
    banners = t.banners(f'<div class="{c("b")}"><div><div>Gifts under £{{}}</div></div></div>')
    body = f'<main>{banners}<div class="{c("grid")}">{lines}</div></main>'
    return t.page(body), [{"name": o.name, "price": f"£{o.amount}"} for o in things]


LAYOUTS = [
    plain_shop,
    struck_prices,
    shuffled_definitions,
    table_without_headings,
    generated_classes,
    css_modules,
    byline,
    inline_labels,
    json_ld_only,
    utility_classes,
    sale_beside_regular,
    cards,
    data_table,
    generated_grid,
]
