"""The markup around a page's content."""

from benchmarks.mixed.prose import listing, story


def document(title: str, body: str, *, head: str = "") -> str:
    return (
        '<!doctype html><html lang="en"><head><meta charset="utf-8">'
        f'<meta name="viewport" content="width=device-width"><title>{title}</title>'
        f'<link rel="stylesheet" href="/assets/site.css">{head}</head><body>{body}</body></html>'
    )


def framed(host: str, title: str, main: str, *, head: str = "", tail: str = "") -> str:
    """A page with the header and footer that all of its host's pages share."""
    links = [
        f'<li><a href="/section/{number}">{item["name"]}</a></li>'
        for number, item in enumerate(listing(host, 24).items)
    ]
    body = (
        f'<header class="{host}-header"><a href="/"><img src="/logo.svg" alt="{host}"></a>'
        f"<nav><ul>{''.join(links[:8])}</ul></nav></header><main>{main}</main>"
        f"<footer><ul>{''.join(links[8:])}</ul><p>{story(host, 1).paragraphs[0]}</p>"
        f"<p>All rights reserved.</p></footer>{tail}"
    )
    return document(f"{title} | {host.capitalize()}", body, head=head)


def scripts(*names: str) -> str:
    return "".join(f'<script defer src="/assets/{name}.js"></script>' for name in names)


def module(name: str) -> str:
    return f'<script type="module" src="/assets/{name}.js"></script>'
