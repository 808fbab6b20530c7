import pytest

from crawler_project.tiers.validity.walls import wall
from tests.tiers.pages import PROSE, framed, page

CLOUDFLARE = {"server": "cloudflare", "cf-ray": "8f1-LHR", "set-cookie": "__cf_bm=1"}
AKAMAI = {"server": "AkamaiGHost"}
DATADOME = {"x-datadome": "protected", "set-cookie": "datadome=1"}
SENSORS = (
    '<script src="/cdn-cgi/challenge-platform/scripts/jsd/main.js"></script>'
    '<script src="https://js.datadome.co/tags.js"></script>'
    '<script>window._pxAppId = "PX1"</script><script src="/akam/13/5c1f"></script>'
    '<script src="/_Incapsula_Resource?SWJIYLWA=1"></script>'
)
CHALLENGE = "<title>Just a moment...</title><script>window._cf_chl_opt={cType:'managed'}</script>"
DENIED = (
    "<TITLE>Access Denied</TITLE><H1>Access Denied</H1>You don't have permission to access this "
    "page on this server.<P>Reference&#32;&#35;18&#46;2f3e4d&#46;1700000000&#46;9ab"
)
REJECTED = (
    "<title>Request Rejected</title>The requested URL was rejected. Please consult with your "
    "administrator.<br>Your support ID is: 404520459"
)
CONSENT = '<form action="https://consent.google.de/save"><button>OK</button></form>'


@pytest.mark.parametrize(
    ("vendor", "status", "headers", "body"),
    [
        ("cloudflare", 403, {"cf-mitigated": "challenge"}, ""),
        ("cloudflare", 503, {}, CHALLENGE),
        ("cloudflare", 200, CLOUDFLARE, CHALLENGE),
        ("cloudflare", 403, CLOUDFLARE, "<h1>Sorry, you have been blocked</h1>"),
        ("cloudflare", 403, {**CLOUDFLARE, "content-type": "text/plain"}, "error code: 1020"),
        ("perimeterx", 403, {}, framed(f'{PROSE}<div id="px-captcha"></div>')),
        ("perimeterx", 429, {"set-cookie": "_pxhd=1"}, "<p>Press &amp; Hold to confirm</p>"),
        ("akamai", 403, AKAMAI, DENIED),
        ("akamai", 403, {}, DENIED),
        ("akamai", 200, {}, '<div id="sec-if-cpt-container"></div><script src=/a></script>'),
        ("datadome", 403, DATADOME, "<script>var dd={'host':'geo.captcha-delivery.com'}</script>"),
        ("datadome", 200, {}, '<iframe src="https://geo.captcha-delivery.com/captcha/"></iframe>'),
        ("imperva", 200, {}, '<iframe src="/_Incapsula_Resource?CWUDNSAI=9"></iframe>'),
        ("aws-waf", 202, {"x-amzn-waf-action": "challenge"}, ""),
        ("siteground", 202, {}, '<meta http-equiv=refresh content="0;/.well-known/sgcaptcha/?r=">'),
        ("siteground", 202, {"sg-captcha": "challenge"}, ""),
        ("fastly", 200, {}, "<title>Client Challenge</title><link href=/_fs-ch-1T/assets/a.css>"),
        ("f5", 200, {}, REJECTED),
        ("vercel", 429, {"x-vercel-mitigated": "challenge"}, "<p>One moment"),
        ("google-consent", 200, {}, f"<h1>Bevor Sie fortfahren</h1>{PROSE * 4}{CONSENT}"),
        ("aws-waf", 405, {}, "<script>window.gokuProps = {}</script>"),
    ],
)
def test_a_wall_is_named_fetched_or_rendered(vendor, status, headers, body):
    assert wall(page(body, status=status, headers=headers)) == vendor
    if body:
        assert wall(page(body, status=status, headers=headers, rendered=True)) == vendor


@pytest.mark.parametrize("headers", [CLOUDFLARE, AKAMAI, DATADOME])
@pytest.mark.parametrize(
    ("status", "body"),
    [
        (200, framed(PROSE, after=SENSORS)),
        (200, f'<div id="root"></div>{SENSORS}'),
        (200, '<form><div class="cf-turnstile"></div><input id="cf-chl-widget-a_response"></form>'),
        (200, framed("<h1>Just a moment...</h1>Access Denied. Reference #18.2f", after=SENSORS)),
        (200, "<title>Just a moment...</title><pre>window._cf_chl_opt = {}</pre>" + SENSORS),
        (200, framed(PROSE, script='<script>post = "window._cf_chl_opt = {}"</script>')),
        (200, framed("Open at nine.", script="<script src=/_sec/cp_challenge/a.js></script>")),
        (200, framed("Open at nine.", script="<script src=/_fs-ch-1T/challenge.js></script>")),
        (200, framed("Our spring contest.", title="Client Challenge")),
        (200, framed(f"If you see this, call us: {REJECTED}")),
        (200, framed(f"<input name=q>{PROSE}", after=CONSENT)),
        (429, "<h1>Too many requests</h1>Hosted by Vercel"),
        (403, "<h1>403 Forbidden</h1><hr><center>cloudflare</center>"),
        (403, framed("<h1>Access denied</h1>Sign in to see this page.", after=SENSORS)),
        (404, framed("Not found", after=SENSORS)),
        (503, "<h1>Service Unavailable - DNS failure</h1>Reference #11.2f3e4d.1700000000"),
        (522, '<div id="cf-error-details">Connection timed out. Cloudflare Ray ID: 8f1</div>'),
    ],
)
def test_what_a_protected_site_ordinarily_sends_is_no_wall(status, body, headers):
    assert wall(page(body, status=status, headers=headers)) is None


def test_a_challenge_solved_in_place_is_over():
    assert wall(page(PROSE, headers={"cf-mitigated": "challenge"}, rendered=True)) is None
