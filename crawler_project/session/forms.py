"""A page's sign-in form, and what submitting it sends."""

import json
import re
from collections.abc import Mapping
from importlib.resources import files

from form2request import form2request  # type: ignore[import-untyped]
from parsel import Selector
from scrapy import Request

from crawler_project.extract.css import matches
from crawler_project.session.client import session_request
from crawler_project.tiers.scripts import has_scripts
from crawler_project.web.lxml_tree import html_root
from crawler_project.web.page import Page
from crawler_project.web.urls import origin_of

PASSWORD_FIELD = 'input[type="password" i]'

_PASSWORDS = './/input[translate(@type, "PASWORD", "pasword") = "password"]'
_SET_BY_SCRIPT = re.compile("token|csrf|nonce|challenge|proof|digest|signature", re.IGNORECASE)
_HANDLES_SUBMIT = re.compile(r"""onsubmit|["']submit["']|\.submit\(""")


def asks_for_password(page: Page) -> bool:
    return page.is_html and matches(page, PASSWORD_FIELD)


class SignInForm:
    """The form that a selector names, or else the one that has a password field."""

    def __init__(self, page: Page, form: Selector) -> None:
        self._page, self._form = page, form
        self.names = set(form.xpath(".//*[@name]/@name").getall())
        """Those of its fields."""

    @staticmethod
    def find(page: Page, selector: str | None, fields: Mapping[str, str]) -> "SignInForm | None":
        """Of several, the one with most of ``fields``. A form to register has two passwords."""
        if not page.is_html:
            return None
        root = Selector(root=html_root(page.text, page.base_url), type="html")
        if selector:
            found = root.css(selector).xpath("ancestor-or-self::form | .//form")
        else:
            found = root.xpath(f"//form[{_PASSWORDS}]")
        forms = [SignInForm(page, form) for form in found]
        return min(forms, key=lambda form: form._distance(fields), default=None)

    def _distance(self, fields: Mapping[str, str]) -> tuple[int, int, int]:
        passwords = len(self._form.xpath(_PASSWORDS))
        return len(fields.keys() - self.names), passwords, len(self.names)

    @property
    def is_posted(self) -> bool:
        return self._form.attrib.get("method", "").lower() == "post"

    def needs_browser(self, fields: Mapping[str, str]) -> bool:
        """Whether scripts seem to complete or send it. A password gets one try, so this errs so."""
        form = self._form
        if form.attrib.get("enctype", "").lower() == "multipart/form-data":
            return True
        if not has_scripts(self._page) and "onsubmit" not in form.attrib:
            return False
        blanks = form.xpath('.//input[@type="hidden"][not(string(@value))]/@name').getall()
        inline = " ".join(form.xpath("//script/text()").getall())
        return bool(
            not self.is_posted
            or not self.names.issuperset(fields)
            or form.xpath('@onsubmit | @hx-post | .//*[@type="submit" or self::button]/@onclick')
            or not form.xpath('.//*[@type="submit" or @type="image"] | .//button[not(@type)]')
            or _HANDLES_SUBMIT.search(inline)
            or any(
                name not in fields
                and (_SET_BY_SCRIPT.search(name) or re.search(rf"\b{re.escape(name)}\b", inline))
                for name in blanks
            )
        )

    def submission(self, fields: Mapping[str, str]) -> Request:
        """The POST that a browser would send, with hidden fields and tokens carried over."""
        encoded = {
            name: text.encode(self._page.encoding, "xmlcharrefreplace")
            for name, text in fields.items()
        }
        sent = form2request(
            self._form, encoded, method="POST", enctype="application/x-www-form-urlencoded"
        )
        url = self._page.url
        headers = dict(sent.headers) | {"Origin": origin_of(url), "Referer": url.partition("#")[0]}
        target = sent.url if self._form.attrib.get("action") else url
        return session_request(target, method="POST", headers=headers, body=sent.body)


def fill_and_submit(selector: str | None, fields: Mapping[str, str]) -> str:
    """An expression that does so in a browser's page."""
    source = (files(__package__) / "fill_form.js").read_text("utf-8")
    return f"({source})({json.dumps(selector)}, {json.dumps(fields)})"
