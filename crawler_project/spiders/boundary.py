"""Which URLs a job leaves alone, and why."""

from crawler_project.job.options import Options
from crawler_project.reasons import Reason
from crawler_project.web.scope import Scope, UrlFilter, is_logout
from crawler_project.web.traps import trap

Refusal = tuple[Reason, str | None]


class Boundary:
    def __init__(self, options: Options) -> None:
        self.scope = Scope(options.crawl.scope)
        self._limits = options.limits
        self._include = UrlFilter(options.filters.include)
        self._exclude = UrlFilter(options.filters.exclude)
        headers = {name.lower() for name in options.http.headers}
        self._signed_in = any((options.session.cookies, options.session.check, "cookie" in headers))

    def refuses_link(self, url: str) -> Refusal | None:
        if url not in self.scope:
            return Reason.OUT_OF_SCOPE, None
        if self._include and not self._include.matches(url):
            return Reason.FILTERED, "no pattern of filters.include matches"
        if why := trap(url, max_repeats=self._limits.path_repeats):
            return Reason.TRAP, why
        return self.refuses_anywhere(url)

    def refuses_anywhere(self, url: str) -> Refusal | None:
        """What holds for the target of a redirect and for a next page too."""
        if len(url) > self._limits.url_length:
            return Reason.URL_TOO_LONG, f"{len(url):,} characters (limits.url_length)"
        if self._exclude and self._exclude.matches(url):
            return Reason.FILTERED, "filters.exclude matches"
        if self._signed_in and is_logout(url):
            return Reason.LOGOUT, None
        return None
