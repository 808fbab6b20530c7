"""A personal site with no scripts."""

from collections.abc import Iterator

from benchmarks.mixed.hosts import Host, Reply
from benchmarks.mixed.layout import framed
from benchmarks.mixed.prose import story


def hosts() -> Iterator[Host]:
    host = Host("notebook")
    for number in range(1, 7):
        post = story(f"notebook {number}", 2 * number)
        page = framed(host.name, post.title, f"<article>{post.html}</article>")
        host.page(f"/posts/{number}.html", "static", page, post.phrases)
    host.page("/now", "static", "<title>Now</title><p>Away until spring.", ["Away until spring."])
    changes = story("notebook changes", 5)
    text = Reply("\n\n".join(changes.paragraphs), "text/plain")
    host.page("/changes.txt", "not HTML", text, changes.phrases)
    yield host
