# ruff: noqa: E501
"""Layouts that were written once the rules were done, in the form of those in ``tuning``."""

import json


def job_advert(t):
    facts = t.shuffled(
        f'<li><i class="icon icon-pin"></i> {t.place}</li>',
        f'<li><i class="icon icon-cash"></i> £{t.amount} a month</li>',
        f'<li><i class="icon icon-clock"></i> Closes {t.date}</li>',
    )
    similar = "".join(
        f'<div><h3>{o.title}</h3><i class="icon icon-cash"></i> £{o.amount}</div>'
        for o in t.others()
    )
    body = f"""{t.banners()}<div class="job"><h1>{t.title}</h1><a href="/companies/{t.number}">{t.maker}</a>
        <ul>{facts}</ul></div><div class="more-jobs">{similar}</div>"""
    fields = {"role": t.name, "company": t.maker, "place": t.place, "pay": f"£{t.amount}"}
    return t.page(body), fields | {"closes": t.date}


def german_shop(t):
    def euros(amount):
        return amount.translate(str.maketrans(",.", ".,")) + "\xa0€"

    old = f'<span class="uvp">UVP {euros(t.decoy())}</span>' * t.chance()
    body = f"""{t.banners('<div class="aktion"><span class="preis">{} €</span></div>')}<div class="artikel">
        <h1>{t.title}</h1><div class="kasten">{old}<span class="preis">{euros(t.amount)}</span>
        <small>inkl. MwSt., zzgl. 4,95&nbsp;€ Versand</small></div>
        <p>Art.-Nr.&nbsp;{t.code} | Gewicht&nbsp;{t.weight}</p></div>"""
    return t.page(body), {
        "name": t.name,
        "preis": euros(t.amount),
        "nummer": t.code,
        "gewicht": t.weight,
    }


def infobox(t):
    rows = t.shuffled(
        f'<tr><th scope="row"><a href="/wiki/Maker">Maker</a></th><td><a href="/wiki/{t.number}">{t.maker}</a></td></tr>',
        f'<tr><th scope="row">First&nbsp;made</th><td>{t.date}</td></tr>',
        f'<tr><th scope="row">Mass</th><td>{t.weight}</td></tr>',
        f'<tr><th scope="row">Origin</th><td>{t.place}</td></tr>' * t.chance(0.7),
    )
    body = f"""{t.banners()}<div id="content"><h1><span>{t.title}</span></h1><table class="infobox">{rows}</table>
        <p>The <b>{t.title}</b> was made by {t.maker}. {t.blurb}</p></div>"""
    origin = t.place if "Origin" in rows else None
    return t.page(body), {
        "name": t.name,
        "maker": t.maker,
        "made": t.date,
        "mass": t.weight,
        "origin": origin,
    }


def microdata_recipe(t):
    items = "".join(f'<li itemprop="recipeIngredient">{tag}</li>' for tag in t.tags)
    notes = "".join(
        f'<div itemprop="review" itemscope><b itemprop="author">{o.author}</b></div>'
        for o in t.others(0, 3)
    )
    parts = t.shuffled(notes, f'<p>From <span itemprop="author">{t.author}</span></p>')
    body = f"""{t.banners()}<div itemscope itemtype="https://schema.org/Recipe"><h1 itemprop="name">{t.title}</h1>
        <time itemprop="datePublished" datetime="{t.iso}">{t.date}</time><ul>{items}</ul>{parts}</div>"""
    return t.page(body), {"name": t.name, "date": t.iso, "cook": t.author, "ingredients": t.tags}


def line_breaks(t):
    lines = t.shuffled(
        f"<b>Ref:</b> {t.code}<br>",
        f"<b>Town:</b> {t.place}<br>",
        f"<b>Asking:</b> £{t.amount}<br>",
        f"<b>Last sold for:</b> £{t.decoy()}<br>" * t.chance(),
    )
    adverts = t.banners("<tr><td><font color=red>Loans from £{}</font></td></tr>")
    body = f"<center><table>{adverts}<tr><td><font size=5>{t.title}</font><p>{lines}</td></tr></table></center>"
    return t.page(body), {"title": t.name, "ref": t.code, "town": t.place, "asking": f"£{t.amount}"}


def classes_for_each_page(t):
    def c():
        return "".join(t.random.choices("abcdefghijklmnopqrstuvwxyz", k=7))

    offer = f'<div class="{c()}"><span class="{c()}">Bundle</span><span class="{c()}">£{{}}</span></div>'
    body = f"""<div class="{c()}">{t.banners(offer)}<div class="{c()}" id="{c()}"><h1 class="{c()}">{t.title}</h1>
        {t.banners(offer)}<div class="{c()}"><span class="{c()}">Our price</span><span class="{c()}">£{t.amount}</span></div>
        <div class="{c()}"><span class="{c()}">Colour</span><span class="{c()}">{t.colour}</span></div></div></div>"""
    return t.page(body), {"name": t.name, "price": f"£{t.amount}", "colour": t.colour}


def marked_for_tests(t):
    def tile(o, tag):
        return f'<{tag} data-testid="title" class="{t.hashed("t", "sc-{}")}">{o.title}</{tag}><p data-testid="price">${o.amount}</p>'

    tiles = "".join(f"<div>{tile(o, 'h3')}</div>" for o in t.others())
    rail = f'<section data-testid="rail">{tiles}</section>'
    own = f'<section data-testid="buy-box">{tile(t, "h1")}<span aria-label="Rated {t.rating} out of 5"></span></section>'
    return t.page(t.banners() + t.shuffled(rail, own)), {
        "name": t.name,
        "price": f"${t.amount}",
        "stars": t.rating,
    }


def embedded_state(t):
    specs = [{"label": "Colour", "value": t.colour}, {"label": "Origin", "value": t.place}]
    t.random.shuffle(specs)
    state = {"props": {"upsell": {"price": t.decoy()}, "item": {"price": t.amount, "specs": specs}}}
    script = f'<script id="__NEXT_DATA__" type="application/json">{json.dumps(state)}</script>'
    body = f'<div id="__next">{t.banners()}<h1>{t.title}</h1></div>{script}'
    return t.page(body), {"name": t.name, "price": t.amount, "origin": t.place}


def split_price(t):
    pounds, pence = t.amount.split(".")
    plans = "".join(
        f'<div class="plan"><span class="cost">£{t.decoy()}</span> a month</div>'
        for _ in range(t.random.randint(0, 2))
    )
    badge = ' <span class="badge">Bestseller</span>' * t.chance(0.6)
    body = f"""<main>{t.banners()}<h1>{t.title}{badge}</h1>{plans}
        <div class="pay"><span class="cost"><sup>£</sup><span class="whole">{pounds}</span><sup>.{pence}</sup></span></div>
        <a href="#reviews">({t.count} ratings)</a></main>"""
    return t.page(body), {"name": t.name, "price": f"£{t.amount}", "ratings": t.count}


def question(t):
    def post(o, kind):
        return f"""<div class="post {kind}" id="post-{o.number}"><div class="votes">{o.count}</div><div class="text">{o.blurb}</div>
            <div class="user"><a href="/users/{o.number}">{o.author}</a></div></div>"""

    answers = "".join(post(o, "answer") for o in t.others(0, 6))
    body = f'{t.banners()}<div id="thread"><h1>{t.title}</h1>{post(t, "question")}{answers}</div>'
    return t.page(body), {"title": t.name, "votes": t.count, "asker": t.author, "text": t.blurb}


def search_results(t):
    things = t.others(5, 10)
    results = "".join(
        f"""<div class="{t.hashed("r")}"><div><a href="/r/{o.number}"><h3>{o.title}</h3></a></div>
        {"<div><em>Sponsored</em></div>" * o.chance(0.2)}<div><span>{o.date}</span> — <span>{o.blurb}</span></div></div>"""
        for o in things
    )
    body = f'{t.banners()}<div role="main"><div>{results}</div><a href="?p=2">›</a></div>'
    return t.page(body), [{"title": o.name, "date": o.date, "snippet": o.blurb} for o in things]


def quotations(t):
    things = t.others(4, 8)
    quotes = "".join(
        f"""<div class="quote"><span class="text">“{o.blurb}”</span><span>by <small class="author">{o.author}</small></span>
        <div class="tags">Tags: {" ".join(f'<a class="tag" href="/t">{tag}</a>' for tag in o.tags)}</div></div>"""
        for o in things
    )
    top = "".join(f'<span><a class="tag" href="/t">{tag}</a></span>' for tag in t.tags)
    body = f'{t.banners()}<div class="row"><div class="col-md-8">{quotes}</div><div class="col-md-4">{top}</div></div>'
    return t.page(body), [
        {"text": f"“{o.blurb}”", "author": o.author, "tags": o.tags} for o in things
    ]


def paired_rows(t):
    things = t.others(6, 10)
    rows = "".join(
        f"""<tr class="story" id="{o.number}"><td class="rank">{n}.</td><td><a href="/s/{o.number}">{o.title}</a> <span class="site">({o.place})</span></td></tr>
        <tr><td></td><td class="sub"><span class="score">{o.count} points</span> by <a class="user">{o.author}</a></td></tr><tr class="gap"></tr>"""
        for n, o in enumerate(things, 1)
    )
    body = f"{t.banners()}<table>{rows}</table>"
    return t.page(body), [{"title": o.name, "site": o.place, "points": o.count} for o in things]


def events_by_month(t):
    months = [t.others(2, 4) for _ in range(3)]
    sections = "".join(
        f"<section><h2>Week {n}</h2><ul>"
        + "".join(
            f'<li><time>{o.date}</time> <a href="/e/{o.number}">{o.title}</a>, {o.place} <b>£{o.amount}</b></li>'
            for o in month
        )
        + "</ul></section>"
        for n, month in enumerate(months, 1)
    )
    rows = [
        {"name": o.name, "date": o.date, "town": o.place, "price": f"£{o.amount}"}
        for month in months
        for o in month
    ]
    return t.page(f"{t.banners()}<h1>What is on</h1>{sections}"), rows


LAYOUTS = [
    job_advert,
    german_shop,
    infobox,
    microdata_recipe,
    line_breaks,
    classes_for_each_page,
    marked_for_tests,
    embedded_state,
    split_price,
    question,
    search_results,
    quotations,
    paired_rows,
    events_by_month,
]
