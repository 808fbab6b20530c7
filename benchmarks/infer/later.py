# ruff: noqa: E501
"""A second held-out set, written after the rules were mended for the first."""


def car_advert(t):
    def fact(label, value):
        return f'<div class="{t.hashed("f")}"><div class="{t.hashed("k")}"><span>{label}</span></div><div class="{t.hashed("v")}"><p>{value}</p></div></div>'

    facts = t.shuffled(
        fact("Mileage", f"{t.number:,} miles"),
        fact("Paint", t.colour),
        fact("Finance from", f"£{t.decoy()}"),
        fact("Cash", f"£{t.amount}"),
    )
    body = f"<div>{t.banners()}<div><h1>{t.title}</h1></div><div>{facts}</div></div>"
    return t.page(body), {
        "model": t.name,
        "miles": f"{t.number:,}",
        "paint": t.colour,
        "price": f"£{t.amount}",
    }


def special_price(t):
    def box(o):
        now = f'<span data-price-type="finalPrice" class="price-wrapper"><span class="price">${o.amount}</span></span>'
        old = f'<span class="old-price">Was <span data-price-type="oldPrice" class="price-wrapper"><span class="price">${o.decoy()}</span></span></span>'
        return f'<div class="price-box">{old + f"<span class=special-price>{now}</span>" if o.chance() else now}</div>'

    viewed = "".join(f"<li><a href='/p'>{o.title}</a>{box(o)}</li>" for o in t.others(0, 3))
    body = f"""<ol class="viewed">{viewed}</ol><div class="product-info-main"><h1 class="page-title"><span>{t.title}</span></h1>
        {box(t)}<div class="attribute sku"><strong class="type">SKU</strong><div class="value">{t.code}</div></div></div>"""
    return t.page(body), {"name": t.name, "price": f"${t.amount}", "sku": t.code}


def columns_of_facts(t):
    facts = [
        ("Depot", t.place),
        ("Weight", t.weight),
        ("Price", f"£{t.amount}"),
        ("Deposit", f"£{t.decoy()}"),
    ]
    t.random.shuffle(facts)
    heads, cells = (
        "".join(f"<{tag}>{fact[at]}</{tag}>" for fact in facts)
        for at, tag in enumerate(("th", "td"))
    )
    body = f"{t.banners()}<h1>{t.title}</h1><table><thead><tr>{heads}</tr></thead><tr>{cells}</tr></table>"
    return t.page(body), {"depot": t.place, "weight": t.weight, "price": f"£{t.amount}"}


def headed_sections(t):
    sections = t.shuffled(
        f"<h3>Summary</h3><p>{t.blurb}</p>",
        f"<h3>Maintainer</h3><p><a href='mailto:{t.author}@site.test'>{t.author}</a></p>",
        f"<h3>Released</h3><p>{t.date}</p>",
        f"<h3>Warning</h3><p>{t.sentence()}</p>" * t.chance(),
    )
    body = f"{t.banners()}<h1>{t.title} v{t.rating}</h1><div>{sections}</div>"
    return t.page(body), {
        "name": t.name,
        "version": t.rating,
        "summary": t.blurb,
        "maintainer": t.author,
        "released": t.date,
    }


def news_story(t):
    updated = f"<span>Updated <time>{t.others(1, 1)[0].date}</time></span>" * t.chance()
    more = "".join(
        f'<article><h2><a href="/n">{o.title}</a></h2><time>{o.date}</time><a rel="author">{o.author}</a></article>'
        for o in t.others(0, 3)
    )
    body = f"""<div class="top-stories">{more}</div>{t.banners()}<article><header><h1>{t.title}</h1><p>{t.blurb}</p>
        <a rel="author">{t.author}</a><span>Published <time>{t.date}</time></span>{updated}</header><p>{t.sentence(40)}</p></article>"""
    return t.page(body), {
        "headline": t.name,
        "standfirst": t.blurb,
        "author": t.author,
        "published": t.date,
    }


def japanese_shop(t):
    rows = t.shuffled(
        f"<p>価格：{t.number:,}円（税込）</p>",
        f"<p>送料：{t.count}円</p>",
        f"<p>型番：{t.code}</p>",
    )
    body = f"{t.banners('<p>あと{}円で送料無料</p>')}<div><h2>{t.title}</h2>{rows}</div>"
    return t.page(body), {"name": t.name, "price": f"{t.number:,}円", "code": t.code}


def directory(t):
    things = t.others(5, 9)
    for o in things[1:]:
        o.code = o.code if o.chance(0.6) else None
    entries = "".join(
        f"""<div class="p-4 border"><div class="font-bold">{o.maker}</div>{f'<div class="text-sm">Licence: {o.code}</div>' if o.code else ""}
        <div class="text-sm">Town: {o.place}</div><a class="underline" href="/f/{o.number}">Details</a></div>"""
        for o in things
    )
    body = f'{t.banners("<div class=p-4><div class=font-bold>List from £{}</div></div>")}<div class="grid">{entries}</div>'
    return t.page(body), [{"firm": o.maker, "licence": o.code, "town": o.place} for o in things]


def catalogue(t):
    things = t.others(8, 12)
    pods = "".join(
        f"""<li class="col-xs-6"><article class="product_pod"><a href="/b/{o.number}"><img src="/i/{o.number}.jpg" alt="{o.title}"></a>
        <p class="star-rating {("One", "Two", "Five")[o.number % 3]}"></p><h3><a title="{o.title}">{o.name[:4]}...</a></h3>
        <div class="product_price"><p class="price_color">£{o.amount}</p><form><button>Add to basket</button></form></div></article></li>"""
        for o in things
    )
    rows = [
        {"title": o.name, "stars": ("One", "Two", "Five")[o.number % 3], "price": f"£{o.amount}"}
        for o in things
    ]
    return t.page(f'{t.banners()}<h1>All</h1><ol class="row">{pods}</ol>'), rows


LAYOUTS = [
    car_advert,
    special_price,
    columns_of_facts,
    headed_sections,
    news_story,
    japanese_shop,
    directory,
    catalogue,
]
