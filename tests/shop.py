"""A generated site: a tree of pages with cross links, of which some are built by a script."""

from tests.sites import Reply, html

SHELL = "<title>{title}</title><div id=root></div><script>root.innerHTML = {body!r}</script>"


def shop(pages, scripted_every=0, delay=0):
    def page(hit):
        number = int(hit.path.removeprefix("/p/") if hit.path != "/" else 0)
        children = range(number * 4 + 1, min(number * 4 + 5, pages))
        links = [f"/p/{other}" for other in (*children, number * 7 % pages or 1)]
        body = f"<p class=price>{number * 3} euros, as of this morning's list</p>"
        if scripted_every and number % scripted_every == scripted_every - 1:
            anchors = "".join(f'<a href="{link}">more</a>' for link in links)
            return Reply(SHELL.format(title=f"Page {number}", body=body + anchors), delay=delay)
        return Reply(html(f"Page {number}", body, links), delay=delay)

    return {"*": page}
