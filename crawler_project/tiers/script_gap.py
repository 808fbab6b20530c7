"""How much of a page a crawler misses if it runs no JavaScript."""

from crawler_project.reasons import Reason
from crawler_project.tiers.audit.text_diff import new_content
from crawler_project.tiers.routing import RoutingState
from crawler_project.web.facts import ScriptGap
from crawler_project.web.page import Page
from crawler_project.web.text import visible_text

_NOT_BY_SCRIPTS = {Reason.BOT_WALL, Reason.FRAME}
_BY_SCRIPTS = {Reason.SPA_SHELL, Reason.INFINITE_SCROLL, Reason.LOAD_MORE}


def script_gap(routing: RoutingState, page: Page) -> ScriptGap | None:
    """What the fetched body lacks of the accepted ``page``, if anything is known to be missing."""
    route, fetched = routing.route, routing.fetched
    if fetched is None or not fetched.is_html:
        return None
    if routing.rendering is None:
        if route.incomplete is None or route.incomplete not in _BY_SCRIPTS:
            return None
        return ScriptGap(route.incomplete, "", len(visible_text(fetched).split()), None)
    # A page that was forced into a browser is compared here as an audit would compare it.
    _, reason, detail = route.escalations[0] if route.escalations else (None, Reason.AUDIT, "")
    if reason in _NOT_BY_SCRIPTS or fetched.status >= 400:
        return None
    before, after = visible_text(fetched), visible_text(page)
    was_proven = route.escalations and reason is Reason.AUDIT
    was_filled = reason is Reason.SPA_SHELL and before != after
    if not (was_proven or was_filled or new_content(before, after)):
        return None
    # A script's words may hold lone surrogates, which no store takes.
    detail = detail[:200].encode(errors="replace").decode()
    return ScriptGap(reason, detail, len(before.split()), len(after.split()))
