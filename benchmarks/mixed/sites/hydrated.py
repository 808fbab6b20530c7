"""Sites that React, Vue and Svelte render on the server and then hydrate."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass

from benchmarks.mixed.bundles import prerender
from benchmarks.mixed.hosts import Host
from benchmarks.mixed.layout import framed, module, scripts
from benchmarks.mixed.prose import listing, story


@dataclass(frozen=True)
class _Draft:
    path: str
    kind: str
    props: dict[str, object]
    phrases: list[str]


def hosts() -> Iterator[Host]:
    shop = Host("shop")
    drafts = [_draft(shop, f"/products/{n}", 3, price=f"€{19 * n}.00") for n in range(1, 9)]
    # Only some products have reviews, and neither the URL nor the bundle says which.
    drafts += [_draft(shop, f"/products/{n}", 3, "reviews", price="€45.00") for n in (9, 10)]
    drafts += [_draft(shop, f"/categories/{n}", 1, "listing") for n in (1, 2)]
    yield _publish(shop, "react", "__next", drafts, scripts("tags"))

    for name, framework, root in (("recipes", "vue", "app"), ("walks", "svelte", "svelte")):
        host = Host(name)
        drafts = [_draft(host, f"/{name}/{n}", 2 + n) for n in range(1, 5)]
        yield _publish(host, framework, root, drafts)


def _draft(host: Host, path: str, length: int, fetched: str = "", **more: str) -> _Draft:
    text = story(host.name + path, length)
    props = {**asdict(text), **more}
    if not fetched:
        return _Draft(path, "server-rendered", props, text.phrases)
    late = listing(host.name + path, 5 if fetched == "reviews" else 16)
    host.api(path, asdict(late), delay=0.1)
    return _Draft(path, "partly filled", {**props, fetched: path}, text.phrases + late.phrases)


def _publish(host: Host, framework: str, root: str, drafts: list[_Draft], head: str = "") -> Host:
    rendered = prerender(framework, [draft.props for draft in drafts])
    for draft, html in zip(drafts, rendered, strict=True):
        page = framed(
            host.name,
            str(draft.props["title"]),
            f'<div id="{root}">{html}</div>',
            head=module(host.name) + head,
            tail=f'<script id="state" type="application/json">{json.dumps(draft.props)}</script>',
        )
        host.page(draft.path, draft.kind, page, draft.phrases)
    return host
