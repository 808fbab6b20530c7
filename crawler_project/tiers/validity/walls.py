"""Recognise the page that a bot-protection service sends in place of the one asked for.

A vendor's headers, cookies and sensor scripts are on every page that it protects, and its words
are in articles about it. So neither is enough alone.
"""

import re
from dataclasses import dataclass

from crawler_project.tiers.leading_text import ENOUGH_CHARS, leading_text, main_text
from crawler_project.tiers.scripts import has_scripts, scripts_of
from crawler_project.web.page import Page
from crawler_project.web.page_cache import once_per_page

_REFUSALS = frozenset({401, 403, 405, 406, 412, 428, 429, 503})
_STUB_BYTES = 4096


@dataclass(frozen=True, kw_only=True)
class _WallVendor:
    name: str
    elements: str = ""
    """A selector for what only a wall has."""
    code: str = ""
    """A pattern for the address or text of a script that only a wall runs."""
    words: str = ""
    """A pattern for what a wall says. It counts only on a refusal that bears a ``trace``."""
    notice: str = ""
    """A pattern for how a wall's title and text begin. With a ``trace`` it counts at any status."""
    trace: str
    """A pattern for any sign of the vendor, in the headers or the markup."""


_VENDORS = (
    _WallVendor(
        name="cloudflare",
        elements="form[action*=__cf_chl], #cf-challenge-running, .cf-browser-verification, "
        "#challenge-running, #challenge-error-text, #cf-please-wait",
        code=r"_cf_chl_opt\s*=|/cdn-cgi/challenge-platform/[\w/]*orchestrate/",
        words=r"^just a moment|attention required! \| cloudflare|you have been blocked"
        r"|checking (your browser|if the site connection)|verify(ing)? you are human"
        r"|enable javascript and cookies to continue|error(?: code:)? 10(0[5-9]|1[02]|20)\b",
        trace=r"cloudflare|cf-ray|/cdn-cgi/",
    ),
    _WallVendor(
        name="datadome",
        elements="iframe[src*='captcha-delivery.com']",
        code=r"^(https?:)?//[\w.]*captcha-delivery\.com/|\bdd\s*=\s*\{[^}]*captcha-delivery\.com",
        words=r"enable js and disable any ad ?blocker|captcha-delivery\.com|you have been blocked",
        trace=r"datadome|x-dd-b|captcha-delivery",
    ),
    _WallVendor(
        name="perimeterx",
        elements="#px-captcha, #px-captcha-wrapper, .px-captcha-container",
        code=r"captcha\.px-(cdn|cloud)\.net|/captcha/captcha\.js\?a=",
        words=r"access to this page has been denied|press (&|and) hold|verify you are a human"
        r"|using automation tools|\"blockScript\"",
        trace=r"perimeterx|_px|px-c(dn|loud)",
    ),
    _WallVendor(
        name="akamai",
        elements="#sec-if-cpt-container, #sec-cpt-if, iframe[src*='/_sec/cp_challenge/']",
        # The script under /_sec/cp_challenge/ is also on ordinary pages, to challenge their XHRs.
        code=r"/_sec/verify\?provider=interstitial",
        words=r"access denied.*(reference\s*#|permission to access.*on this server)",
        trace=r"akamaighost|edgesuite|reference(\s|&#32;)*(#|&#35;)\d+(\.|&#46;)[\da-f]+",
    ),
    _WallVendor(
        name="imperva",
        elements="iframe[src*=_Incapsula_Resource]",
        code=r"\bonProtectionInitialized\b.*\breeseSkipExpirationCheck\b"
        r"|\breeseSkipExpirationCheck\b.*\bonProtectionInitialized\b",
        words=r"incapsula incident id|pardon our interruption|blocked by our security service",
        trace=r"incap|imperva|x-iinfo|distil",
    ),
    _WallVendor(
        name="aws-waf",
        elements="script[src*='.awswaf.com/'] ~ #challenge-container",
        code=r"window\.gokuProps\s*=",
        words=r"human verification|confirm you are human",
        trace=r"awswaf",
    ),
    _WallVendor(
        name="anubis",
        elements="script#anubis_challenge",
        code=r"/\.within\.website/x/cmd/anubis/",
        words=r"making sure you.re not a bot",
        trace=r"anubis",
    ),
    _WallVendor(
        name="siteground",
        elements="meta[http-equiv][content*='/.well-known/sgcaptcha/']",
        code=r"\bsgchallenge\s*=",
        notice=r"robot challenge screen",
        trace=r"sg-?captcha",
    ),
    # Scripts under /_fs-ch- are also embedded in ordinary pages.
    _WallVendor(name="fastly", notice=r"client challenge\b", trace=r"_fs[-_]ch[-_]"),
    _WallVendor(
        name="f5",
        notice=r"(request rejected )?the requested url was rejected"
        r"|this question is for testing whether you are a human"
        r"|please enable javascript to view the page content",
        trace=r"support id",
    ),
    _WallVendor(
        name="vercel",
        code=r"/\.well-known/vercel/security/",
        notice=r"vercel security checkpoint",
        trace=r"x-vercel-(mitigated|challenge)|/vercel/security/|verifying your browser",
    ),
)
_CAPTCHA = ".cf-turnstile, .g-recaptcha, .h-captcha"
_ASKS_FOR_PROOF = re.compile(
    r"(verify|confirm|prove)\w* (that )?you( are|.re) (a )?(human|not a)", re.I
)
_DECLARATIONS = (
    ("cf-mitigated", ("challenge",), "cloudflare"),
    ("x-amzn-waf-action", ("challenge", "captcha"), "aws-waf"),
    ("sg-captcha", ("challenge",), "siteground"),
    ("x-vercel-mitigated", ("challenge",), "vercel"),
)
_ANY_ELEMENT = ", ".join([_CAPTCHA, *(vendor.elements for vendor in _VENDORS if vendor.elements)])
_ANY_CODE = re.compile("|".join(vendor.code for vendor in _VENDORS if vendor.code), re.S)
_ANY_NOTICE = re.compile("|".join(vendor.notice for vendor in _VENDORS if vendor.notice), re.I)
_CONSENT_FORM = "form[action*='//consent.google.'], form[action*='//consent.youtube.']"


@once_per_page
def wall(page: Page) -> str | None:
    """The vendor whose wall this is, or ``None`` for any other page."""
    refused = page.status in _REFUSALS
    # A challenge that is solved in place leaves its headers on the page that follows it.
    if refused or not page.rendered:
        for header, values, name in _DECLARATIONS:
            if page.headers.get(header, "").lower() in values:
                return name
    if _is_consent_page(page):
        return "google-consent"
    if not refused and not could_be_interstitial(page):
        return None
    if not (refused or _has_any_sign(page)):
        return None
    said = _said(page)
    for vendor in _VENDORS:
        if _has_markup(page, vendor) or _has_words(page, vendor, said, refused=refused):
            return vendor.name
    return "captcha" if page.is_html and _is_only_a_captcha(page) else None


def _has_any_sign(page: Page) -> bool:
    """One pass for all vendors, which is all that an ordinary short page costs."""
    if _ANY_NOTICE.match(f"{page.title or ''} {main_text(page)}".strip()):
        return True
    in_code = any(_ANY_CODE.search(src or code) for src, code in scripts_of(page))
    return in_code or page.tree.css_first(_ANY_ELEMENT) is not None


def _is_consent_page(page: Page) -> bool:
    """It is long, unlike other walls. The same form also lies over whole pages of results."""
    if not (page.is_html and b"//consent." in page.body):
        return False
    tree = page.tree
    return bool(tree.css_first(_CONSENT_FORM)) and not tree.css_first("[name=q], #search, article")


def _is_only_a_captcha(page: Page) -> bool:
    """A form with fields of its own merely has one."""
    tree = page.tree
    if not tree.css_first(_CAPTCHA) or tree.css_first("input:not([type=hidden], [type=submit])"):
        return False
    return bool(_ASKS_FOR_PROOF.search(f"{page.title} {leading_text(tree.body)}"))


def could_be_interstitial(page: Page) -> bool:
    """Whether the page is short enough to be a wall. A large one without scripts is not parsed."""
    if not page.is_html or (len(page.body) > _STUB_BYTES and not has_scripts(page)):
        return False
    return len(main_text(page)) < ENOUGH_CHARS


def _has_markup(page: Page, vendor: _WallVendor) -> bool:
    if not page.is_html:
        return False
    if vendor.elements and page.tree.css_first(vendor.elements):
        return True
    scripts = scripts_of(page) if vendor.code else ()
    return any(re.search(vendor.code, src or code, re.S) for src, code in scripts)


def _said(page: Page) -> str:
    if page.is_html:
        return f"{page.title or ''} {leading_text(page.tree.body)}".strip()
    return page.body[:_STUB_BYTES].decode(errors="replace")


def _has_words(page: Page, vendor: _WallVendor, said: str, *, refused: bool) -> bool:
    is_notice = vendor.notice and re.match(vendor.notice, said, re.I)
    if not (is_notice or (refused and vendor.words and re.search(vendor.words, said, re.I))):
        return False
    return bool(re.search(vendor.trace, f"{dict(page.headers)} {page.text}", re.I))
