"""Pages with a closed panel, which the first release left out of their text."""

from tests.released.shop import SHOP
from tests.sites import Reply, html

NAMES = ("same", "token", "edited", "longer", "panel", "tagged")
ANSWER = "Within thirty days"


def faq(name, token="a", intro="Lamps cost 10 pounds.", answer=ANSWER):
    body = f"""<p>{intro}</p><h2><button aria-expanded=false>Returns</button></h2>
        <div hidden>{answer}</div><input type=hidden value={token}>"""
    return Reply(html(name, body), headers={"ETag": f'"{name}"'})


def crawl_faq(shell, *, keep_pages):
    (shell.folder / "faq.txt").write_text("\n".join(f"{SHOP}/{name}" for name in NAMES))
    arguments = {"content": "text,markdown", "proxy__list": "proxies.txt"}
    shell.crawl("batch", urls="faq.txt", keep_pages=keep_pages, **arguments)
