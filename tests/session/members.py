"""A site for members, with a form that has a token and one session for each account."""

import secrets
from urllib.parse import parse_qs

from tests.sites import Reply, html, redirect

PASSWORD = "hush-é&1"
FIELDS = "<input name=user><input type=password name=pw>"
FORM = (
    f"<form method=post>{FIELDS}<input type=hidden name=csrf value=TOKEN><button>Go</button></form>"
)
SEARCH = "<form action=/search><input name=q></form>"


class MembersSite:
    """``/`` links to eight pages. A session ends by itself after ``lasts`` requests."""

    def __init__(self, form=FORM, lasts=1000, links=(), stranger=None):
        self.form, self.lasts, self.links = form, lasts, links
        self.stranger = stranger or redirect("/login")
        self.session, self.left = None, 0
        self.attempts = []
        self.routes = {"/login": self._login, "*": self._page}

    def _login(self, hit):
        if hit.method == "POST":
            sent = {name: values[0] for name, values in parse_qs(hit.body.decode()).items()}
            self.attempts.append(sent)
            has_token = f"form={sent.get('csrf')}" in hit.headers.get("Cookie", "")
            if has_token and (sent["user"], sent["pw"]) == ("ann", PASSWORD):
                self.session, self.left = secrets.token_hex(4), self.lasts
                return redirect("/", **{"Set-Cookie": f"sid={self.session}"})
        token = secrets.token_hex(4)
        page = html("Sign in", SEARCH + self.form.replace("TOKEN", token))
        return Reply(page, headers={"Set-Cookie": f"form={token}"})

    def _page(self, hit):
        self.left -= 1
        if hit.path == "/quit":
            self.session = None
        if self.left < 0 or f"sid={self.session}" not in hit.headers.get("Cookie", ""):
            return self.stranger
        if hit.path == "/popup":
            return html("pop-up")
        links = [*self.links, *range(8)] if hit.path == "/" else []
        return html(hit.path, "<p class=account>Ann</p>", links)


def login(site, password=PASSWORD):
    """The spider arguments that sign in to the site."""
    return {
        "url": site.url(),
        "session__check": ".account",
        "session__login__url": site.url("/login"),
        "session__login__fields": f"{{user: ann, pw: '{password}'}}",
    }
