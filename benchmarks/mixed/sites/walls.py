"""Mock bot walls. They copy the vendors' headers and markup, and load nothing from them."""

from collections.abc import Iterator

from benchmarks.mixed.hosts import Host, Reply, Wall
from benchmarks.mixed.layout import framed
from benchmarks.mixed.prose import story

_CLOUDFLARE = Reply(
    """<!DOCTYPE html><html lang="en-US"><head><title>Just a moment...</title>
    <meta name="robots" content="noindex,nofollow"></head><body><div class="main-wrapper">
    <noscript><span id="challenge-error-text">Enable JavaScript and cookies to continue</span>
    </noscript></div><script>window._cf_chl_opt = {cvId: '3', cType: 'managed',
    cRay: '8a1b2c3d4e5f6071'};</script>
    <script src="/assets/challenge.js" data-cookie="cf_clearance"></script></body></html>""",
    status=403,
    headers={"Server": "cloudflare", "CF-RAY": "8a1b2c3d4e5f6071-AMS", "cf-mitigated": "challenge"},
)
# This one answers 200, so the status gives no warning.
_AKAMAI_CHALLENGE = Reply(
    """<!DOCTYPE html><html><head><title>Challenge Validation</title></head><body>
    <div id="sec-if-cpt-container"><div id="sec-text-container">Processing your request. If this
    page doesn't refresh automatically, resubmit your request.</div></div>
    <script src="/assets/challenge.js" data-cookie="sec_cpt"></script></body></html>""",
    headers={"Set-Cookie": "_abck=0A1B2C~-1~mock; Path=/"},
)
_DATADOME = Reply(
    """<html lang="en"><head><title>tickets</title></head><body style="margin:0">
    <p id="cmsg">Please enable JS and disable any ad blocker</p><script data-cfasync="false">
    var dd={'rt':'c','cid':'mock','hsh':'0A1B2C','t':'fe','host':'geo.captcha-delivery.com'}
    </script></body></html>""",
    status=403,
    headers={"X-DataDome": "protected", "X-DD-B": "1", "Set-Cookie": "datadome=mock; Path=/"},
)
_PERIMETERX = Reply(
    """<!DOCTYPE html><html lang="en"><head><title>Access to this page has been denied</title>
    <meta name="description" content="px-captcha"></head><body><div id="px-captcha"></div>
    <p>Press &amp; Hold to confirm you are a human (and not a bot).</p>
    <script>window._pxAppId = 'PXmock'; window._pxJsClientSrc = '/mock/init.js';</script>
    </body></html>""",
    status=403,
)
_AKAMAI_DENIAL = Reply(
    """<HTML><HEAD><TITLE>Access Denied</TITLE></HEAD><BODY><H1>Access Denied</H1>
    You don't have permission to access this page on this server.<P>
    Reference&#32;&#35;18&#46;a1b2c3d4&#46;1700000000&#46;5e6f708</BODY></HTML>""",
    status=403,
    headers={"Server": "AkamaiGHost"},
)
# Cookies ignore ports, so each wall's clearance has a name of its own.
_WALLS = (
    ("cloudflare", Wall(_CLOUDFLARE, "cf_clearance"), 2),
    ("akamai-challenge", Wall(_AKAMAI_CHALLENGE, "sec_cpt"), 1),
    ("datadome", Wall(_DATADOME), 1),
    ("perimeterx", Wall(_PERIMETERX), 1),
    ("akamai-denial", Wall(_AKAMAI_DENIAL), 1),
)


def hosts() -> Iterator[Host]:
    for name, wall, pages in _WALLS:
        host = Host(name, wall)
        kind = "wall that lifts" if wall.clearance else "wall that stays"
        for number in range(1, pages + 1):
            text = story(f"{name} {number}", 5)
            page = framed("tickets", text.title, text.html)
            host.page(f"/events/{number}", kind, page, text.phrases)
        yield host
