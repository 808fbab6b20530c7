"""One attempt to sign in with ``session.login``."""

from scrapy import Request

from crawler_project.errors import PageError, SignInError
from crawler_project.extract.css import matches
from crawler_project.job.options.model import LoginOptions
from crawler_project.reasons import Reason
from crawler_project.session.client import SessionClient, session_request
from crawler_project.session.forms import (
    PASSWORD_FIELD,
    SignInForm,
    asks_for_password,
    fill_and_submit,
)
from crawler_project.tiers.scripts import has_scripts
from crawler_project.web.page import Page
from crawler_project.web.urls import without_credentials

# The server has not looked at the password, since the form's action is not where it goes.
_NOT_TAKEN = (404, 405, 415)


class FormSignIn:
    """Fills in the sign-in form, over HTTP or in Chromium, and judges the answer."""

    def __init__(self, client: SessionClient, login: LoginOptions, check: str | None) -> None:
        self.url = without_credentials(login.url)
        self.was_submitted = False
        """Whether the last attempt got as far as sending the password."""
        self._client, self._check = client, check
        self._selector, self._in_browser = login.form, login.browser
        self._obey_robots = login.obey_robots
        self._fields = {name: value.get_secret_value() for name, value in login.fields.items()}

    def is_shown_by(self, page: Page) -> bool:
        """Whether the page has the sign-in form."""
        form = SignInForm.find(page, self._selector, self._fields)
        return form is not None and form.names.issuperset(self._fields)

    async def run(self) -> Page:
        """The page that the site answers with. Raises ``SignInError`` if that is a refusal."""
        self.was_submitted = False
        try:
            page = await self._submit(*await self._follow(session_request(self.url)))
        except PageError as error:
            advice = "; with the site's leave, set session.login.obey_robots=false"
            raise self.error(f"{error}{advice * (error.reason is Reason.ROBOTS)}") from None
        is_back = page.url.partition("?")[0] == self.url.partition("?")[0]
        asks_again = self.is_shown_by(page) or (is_back and asks_for_password(page))
        if not self.passes_check(page) and (page.status >= 400 or asks_again):
            answer = f"HTTP {page.status}" if page.status >= 400 else "the form again"
            raise self.error(
                f"the site answered with {answer}, so the user name or password is probably wrong; "
                "check session.login.fields"
            )
        return page

    def passes_check(self, page: Page) -> bool:
        return bool(self._check and page.is_html and matches(page, self._check))

    def error(self, why: str) -> SignInError:
        return SignInError(f"cannot sign in at {self.url.partition('?')[0]}: {why}")

    async def _follow(self, request: Request) -> tuple[Request, Page]:
        return await self._client.follow(request, obey_robots=self._obey_robots)

    async def _submit(self, request: Request, page: Page) -> Page:
        form = SignInForm.find(page, self._selector, self._fields)
        if form is None and self.passes_check(page):
            return page
        no_browser = self._client.why_no_browser()
        wants_browser = self._in_browser
        if wants_browser is None:
            is_usable = form is not None and form.is_posted
            is_scripted = form.needs_browser(self._fields) if form else has_scripts(page)
            wants_browser = is_scripted and not (no_browser and is_usable)
        if not wants_browser:
            answer = await self._post(page, form)
            if answer.status not in _NOT_TAKEN or no_browser or not has_scripts(page):
                return answer
        if no_browser:
            raise self.error(f"its form needs Chromium, but {no_browser}")
        self.was_submitted = True
        script = fill_and_submit(self._selector, self._fields)
        return await self._client.render(request, page, self._selector or PASSWORD_FIELD, script)

    async def _post(self, page: Page, form: SignInForm | None) -> Page:
        if form is None:
            wanted = f"matches {self._selector}" if self._selector else "has a password field"
            status = f" (HTTP {page.status})" * (page.status != 200)
            raise self.error(f"no form on the page{status} {wanted}; see session.login.form")
        if unknown := sorted(self._fields.keys() - form.names):
            known = ", ".join(sorted(form.names))
            raise self.error(f"its form has no field {unknown[0]}, only these: {known}")
        if not form.is_posted:
            raise self.error("its form would put the password into a URL")
        request = form.submission(self._fields)
        if page.url.startswith("https:") and not request.url.startswith("https:"):
            raise self.error("its form would send the password without HTTPS")
        self.was_submitted = True
        last, answer = await self._follow(request)
        if last.method == "GET" and answer.status in _NOT_TAKEN:
            # The password was taken, and the page that follows is missing, as Django's often is.
            return Page(answer.url, 200, {}, b"")
        return answer
