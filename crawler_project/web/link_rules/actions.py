"""Recognises links that change a site when they are requested, by their URL or their markup.

A verb alone proves nothing, since ``/wiki/Delete`` is an article. It counts when it has an object:
an id, a basket, a token, or the path of some item before it.
"""

import re
from collections.abc import Sequence
from urllib.parse import unquote, unquote_plus

from selectolax.lexbor import LexborNode

from crawler_project.web.page import Page
from crawler_project.web.page_cache import once_per_page
from crawler_project.web.urls import resolve, split_origin


def _set_of(text: str) -> frozenset[str]:
    return frozenset(text.split())


_COMMANDS = _set_of("""
    delete del destroy remove erase trash untrash purge expunge revert rollback undo restore
    undelete edit rename vote upvote downvote unvote approve unapprove disapprove reject unpublish
    enable disable activate deactivate toggle revoke cancel ban unban unblock unlock unwatch
    unsubscribe unfollow unlike unflag unstar unpin unhide unmark unmute unarchive unassign
    unfavorite unbookmark uninstall reopen retire dismiss impersonate masquerade regenerate resend
    loeschen entfernen bearbeiten supprimer modifier eliminar borrar editar excluir verwijderen
""")
"""Verbs that seldom name a page."""
_ALSO_NOUNS = _set_of("trash vote ban del")
"""Commands that end ``/services/trash`` and ``/politics/vote`` too."""
_VERBS = _COMMANDS | _set_of("""
    add like dislike follow subscribe flag lock close publish move mark accept decline join leave
    hide mute favorite favourite fav save clone duplicate assign resolve suspend kick
    promote demote clear empty flush restart reboot reorder protect unprotect enrol unenrol thank
    increase decrease increment decrement refund
""")
"""With those that may: ``/subscribe`` is a page, and ``/threads/7/subscribe`` is not."""
_LATE_VERBS = _VERBS | _set_of("""
    watch archive star block copy update reset complete done finish start stop retry rate buy
    confirm merge send invite ignore spam pin bookmark react sticky
""")
"""With those that head a section, as in ``/watch/7``, and so count only after their object."""
_ACTION_VALUES = (_LATE_VERBS - {"archive", "start", "done", "complete", "block"}) | _set_of(
    "draftdel recover resendpwd despam"
)
_ACTION_PARAMS = _set_of(
    "do act op cmd command task mode func fnc method sa route r a controller handler dispatch"
)
_BASKETS = _set_of("cart basket bag trolley wishlist compare favorites favourites warenkorb panier")
_BASKET_VERBS = _COMMANDS | _set_of("""
    add buy update change clear empty flush reset move copy merge save confirm reorder increase
    decrease increment decrement
""")
_ID_NAMES = _set_of("id item product ordernumber")
"""Some frameworks write a parameter's name into the path: ``/post/delete/id/7``."""
_FOR_READING = _set_of("""
    doc docs documentation api apis reference ref manual man guide guides help howto learn tutorial
    tutorials commands cli sdk library faq kb glossary dictionary define lang tag tags tagged blob
    tree src search
""")
"""Below these a verb is the subject of a page."""
_BEFORE_TITLES = _set_of(
    "wiki blog news article articles category topics t questions components icons functions"
)
_PEOPLE = ("user", "profile", "member")
_VIEW_SETTINGS = _set_of("filter filters facet facets sort search query all view")

_FORGERY_TOKEN = re.compile(
    r".*(?:[cx]srf|_nonce|wpnonce).*|sectok|sesskey|sesc|_token|_*form_?(?:token|key|hash)"
    r"|(?:authenticity|security|request|edit|atl|_xf|__requestverification)_?token"
    r"|(?:my_post|logout)_?(?:key|hash)|p_auth|transientkey"
)
# Cursors and signed downloads have these too, so they need a verb beside them.
_ANY_TOKEN = re.compile(r"(?!next|page).*token|tok|hash|ticket|key|sig|signature|security|auth")
_TOKEN_SHAPE = re.compile(
    r"\w{32,}\+\\"  # MediaWiki
    r"|\d{10},[0-9a-f]{32}"  # XenForo
)
_MD5 = re.compile(r"[0-9a-f]{32}")
_RANDOM_NAME = re.compile(r"[a-f][0-9a-f]{6,11}")
_SIGNED = _set_of("signature sig hmac expires client_id oauth_signature x-amz-signature")
_ID = re.compile(
    r"\d+(?:-.*)?|[0-9a-f]{8}-[0-9a-f-]{27}|(?=.*\d)[0-9a-f]{12,}|.+_\d+|[a-z-]+\.\d+|[A-Z]+-\d+"
)
_ID_PARAM = re.compile(
    r".*ids?|item|user|email|post|page|file|name|slug|key|sku|product|path|pk|[a-z]"
)
_DATE = re.compile(r"/(?:19|20)\d\d(?:/[01]?\d(?:/[0-3]?\d)?(?=/)|(?=/archive))")
_MANUAL_HOST = re.compile(r"//(?:docs?|developers?|learn|help)\.")
_SCRIPT = re.compile(r"\.(?:php\d?|aspx?|ashx|jsp|cgi|pl|py|cfm|do|action|json)$")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_JOINED_COMMAND = re.compile(
    r"(?:(?:add|move|save)(?:item|product)?to|(?:remove|delete)(?:single)?(?:item|product)?from)"
    r"(?:cart|basket|bag|wishlist|compare|favou?rites?)|buynow|tobasket"
    r"|add(?:subscription|favou?rite|bookmark|friend|vote)|dodelete|makeadmin"
    r"|mark(?:all|as|topics?|forums?)*(?:un)?(?:read|seen|done|patrolled|spam)|readall"
    r"|(?:empty|clear)(?:cart|basket|cache)"
    r"|(?:del|delete|remove|edit|like)"
    r"(?:post|comment|item|user|page|topic|thread|file|msg|entry|cart|task|todo|note|id)"
)
# Most URLs have no query and no verb, and this lets them go after one look.
_STEMS = re.compile(r"(?<![a-z])[a-z]{3}")
_VERB_STEMS = frozenset(word[:3] for word in _LATE_VERBS | _BASKET_VERBS) | _set_of(
    "rea for dod mak"
)

_HTTP_METHODS = ("post", "put", "patch", "delete")
_METHODS = (
    "data-method",
    "data-turbo-method",
    "data-ajax-method",
    "data-request-method",
    "up-method",
)
_SENDS = ("hx-post", "data-hx-post")
_REPLACES = ("hx-delete", "hx-put", "hx-patch", "data-hx-delete", "data-hx-put", "data-hx-patch")
_CONFIRMS = sorted(
    _set_of("""
        data-confirm data-confirmation data-confirm-message data-confirm-text data-confirm-title
        data-turbo-confirm data-modal-confirm data-ajax-confirm hx-confirm data-hx-confirm
        up-confirm
    """)
)
_MARKS = {
    # Share buttons use data-method for words of their own.
    **{name: ", ".join(f"[{name}={verb} i]" for verb in _HTTP_METHODS) for name in _METHODS},
    **{name: f"[{name}]" for name in (*_SENDS, *_REPLACES, *_CONFIRMS)},
    **{name: f"[{name}=confirmation]" for name in ("data-toggle", "data-bs-toggle")},
    # Magento puts a request there, and blogs the id of a post.
    "data-post": '[data-post^="{"]',
    "onclick": '[onclick*="confirm" i], [onclick*=".submit()"]',
}
ACTING_ELEMENTS = ", ".join(_MARKS.values())
"""A selector for the links and buttons whose markup says that they act."""
PLAIN_LINKS = f"a:not({ACTING_ELEMENTS})"
# Every page is searched for these. A pattern that starts with a literal is skimmed fastest.
_MARK_HINTS = (
    re.compile(rb"-(?:method\s*=|post(?<=data-post)|(?<=hx-))"),
    re.compile(rb"firm(?<=onfirm)"),
    re.compile(rb"\.submit\(\)"),
)


def url_action(url: str) -> str | None:
    """What shows that a request for ``url`` would act, or ``None`` if nothing does."""
    origin, rest = split_origin(url)
    rest, _, fragment = rest.partition("#")
    if fragment.startswith(("/", "!")) and (
        sign := url_action(f"{origin}/{fragment.lstrip('!/')}")
    ):
        return sign  # An app acts on its route as a server does on a path.
    path, _, query = rest.partition("?")
    params = _params(query) if query else {}
    if params and (sign := _forgery_token(params) or _query_action(params)):
        return sign
    if _VERB_STEMS.isdisjoint(_STEMS.findall(path.lower())):
        return None
    folder = "/docs" if _MANUAL_HOST.search(origin) else ""
    return _path_action(folder + unquote(path), params)


def is_for_reading(url: str) -> bool:
    """Whether the URL lies in a manual, a wiki or a blog, where a verb is only a subject."""
    path, _, query = split_origin(url)[1].lower().partition("?")
    *folders, _ = path.rstrip("/").split("/")
    is_title = bool(folders) and folders[-1] in _BEFORE_TITLES
    return not query and (is_title or not _FOR_READING.isdisjoint(folders))


def _params(query: str) -> dict[str, str]:
    pairs = (pair.partition("=") for pair in re.split("[&;]", query) if pair)
    return {unquote_plus(name).lstrip("@:"): unquote_plus(value) for name, _, value in pairs}


def _words(text: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(text)]


def _forgery_token(params: dict[str, str]) -> str | None:
    is_signed = not _SIGNED.isdisjoint(map(str.lower, params))
    for name, value in params.items():
        lower = name.lower()
        is_token = (
            (not is_signed if lower.endswith("nonce") else _FORGERY_TOKEN.fullmatch(lower))
            or _TOKEN_SHAPE.fullmatch(value)
            or (value == "1" and _MD5.fullmatch(name))  # Joomla
            or (_MD5.fullmatch(value) and _RANDOM_NAME.fullmatch(name))  # SMF
            or (name == "token" and "destination" in params)  # Drupal
            or (name == "ticket" and "action" in params)  # MoinMoin
        )
        if value and is_token:
            return f"it carries the token {name[:40]}"
    return None


def _query_action(params: dict[str, str]) -> str | None:
    has_token = _has_token(params)
    for name, value in params.items():
        lower = name.lower()
        if lower.endswith("action") or lower.lstrip("_") in _ACTION_PARAMS:
            if _is_action_value(value, strict=lower in ("a", "r", "mode") and not has_token):
                return f"it asks for {name[:40]}={value[:40]}"
        elif lower == "page" and value in _COMMANDS and _has_id((), params):
            return f"it asks for page={value}"
        elif value.lower() not in ("0", "false", "no") and _is_action_name(name, value, params):
            return f"it has the parameter {name[:40]}"
    return None


def _has_token(params: dict[str, str]) -> bool:
    return any(
        len(value) >= 8 and _ANY_TOKEN.fullmatch(name.lower()) for name, value in params.items()
    )


def _is_action_value(value: str, *, strict: bool) -> bool:
    """``strict`` is for parameters that as often hold a view or a name."""
    words = _words(value)
    if not words or " " in value:
        return False
    if _JOINED_COMMAND.fullmatch("".join(words)) or _JOINED_COMMAND.fullmatch(words[-1]):
        return True
    if words[0] in ("view", "show", "list", "get") or not _VIEW_SETTINGS.isdisjoint(words[1:2]):
        return words[0] in _COMMANDS and words[1] == "all"
    verbs = _VERBS if strict else _ACTION_VALUES
    if words[-1] in ("list", "view", "index"):
        verbs = _COMMANDS
    # A long name has its verb after the module's: "woocompare-add-product".
    return (
        not verbs.isdisjoint((words[0], words[-1]))
        or words[0].startswith(("delete", "remove"))
        or words[-2:] in (["add", "product"], ["add", "item"])
    )


def _is_action_name(name: str, value: str, params: dict[str, str]) -> bool:
    verb, *rest = _words(name) or [""]
    if _JOINED_COMMAND.fullmatch("".join([verb, *rest])):
        return True
    if verb not in _LATE_VERBS or not _VIEW_SETTINGS.isdisjoint(rest):
        return False
    if verb in _COMMANDS:
        is_setting = verb in ("enable", "disable", "toggle", "cancel", "vote") and rest
        return not is_setting and not {"url", "uri", "by", "date"}.intersection(rest)
    # phpBB signs its links with "hash". A bookmark may otherwise be a cursor, as in CouchDB.
    if "hash" in params and verb not in ("start", "stop", "rate", "archive", "block"):
        return True
    is_item = value.isdigit() and set(rest) <= {"id", "item", "product", "post", "topic", "user"}
    return verb in _VERBS and is_item and verb not in ("hide", "clear", "flag")


def _path_action(path: str, params: dict[str, str]) -> str | None:
    segments = [segment for segment in _DATE.sub("/date", path).split("/") if segment]
    if "form_key" in segments[:-1]:  # Magento writes its parameters into the path.
        return "it carries the token form_key"
    for index, segment in enumerate(segments):
        if _segment_acts(segments[:index], segment, segments[index + 1 :], params):
            return f"its path has {segment[:40]}"
    return None


def _segment_acts(
    before: Sequence[str], segment: str, after: Sequence[str], params: dict[str, str]
) -> bool:
    name, is_script = _SCRIPT.subn("", segment.lstrip("_@+"))
    words = _words(name)
    if not words or "." in name:
        return False
    previous = before[-1].lower() if before else ""
    is_in_manual = not _FOR_READING.isdisjoint(map(str.lower, before))
    if previous in _BASKETS and words[0] == "item":
        words = words[-1:]  # /cart/item_clear/7
    elif _ends_in_command(words, name) and _has_id(after, params):
        return not is_in_manual
    verb = words[0]
    is_joined = bool(_JOINED_COMMAND.fullmatch("".join(words)))
    is_in_basket = previous in _BASKETS and (is_joined or verb in _BASKET_VERBS)
    if not (is_joined or is_in_basket) and (verb not in _LATE_VERBS or len(words) > 2):
        return False
    is_command = is_joined or verb in _COMMANDS
    is_verb = is_command or verb in _VERBS
    # Two words with a hyphen are as likely the title of an article.
    is_plain = is_joined or "-" not in name or verb == "toggle"
    is_bare = is_plain and name[0].islower()
    # ASP.NET writes /Movies/7/Delete.
    is_no_title = is_bare or (is_plain and is_command and verb not in _ALSO_NOUNS)
    follows_id = bool(before and _ID.fullmatch(before[-1]))
    if follows_id and is_no_title and (is_verb or not (after or words[1:])):
        return True
    if _has_token(params) and (is_command or (is_verb and is_plain)):
        return True
    # In /favorites?page=2 the number is a listing's page.
    ids = (k for k, v in params.items() if v and (is_command or k != "page" or not v.isdigit()))
    names_item = any(_ID_PARAM.fullmatch(key.lower()) for key in ids)
    if previous in _BEFORE_TITLES and not (is_bare and (after or names_item)):
        return False
    if is_in_manual:
        return (is_command or is_in_basket) and is_bare and _has_id(after[-1:], params)
    if is_in_basket:
        return is_plain or _has_id(after, params)
    if names_item and not after:
        return is_command or (is_verb and is_plain)
    if after:
        has_id = after[0].isdigit() or (is_plain and bool(_ID.fullmatch(after[0])))
        has_id = has_id or (is_bare and after[0] in _ID_NAMES and len(after) > 1)
        takes_id = is_verb or (is_plain and verb in ("complete", "done", "finish", "bookmark"))
        # TWiki and XWiki write /bin/edit/Main/Start.
        is_route = is_joined or segment[0] in "_@+" or previous == "bin"
        # /delete/first-note is a command, and /vote/where is a section.
        is_section = not before and (verb in _ALSO_NOUNS or not name.islower())
        has_slug = len(after) == 1 and not words[1:] and "." not in after[0] and not is_section
        return (takes_id and has_id) or (is_command and (is_route or has_slug))
    if is_joined:
        return bool(is_script or (is_bare and verb != "buy" and name != "buynow"))
    if verb == "follow":
        return is_bare and len(before) > 1 and before[-2].startswith(_PEOPLE)
    is_section = len(before) == 1 and verb in _ALSO_NOUNS and "-" not in previous
    return is_command and is_plain and bool(is_script or (is_bare and before and not is_section))


def _ends_in_command(words: Sequence[str], name: str) -> bool:
    """As ``task_delete`` does, and ``cart_add``."""
    if len(words) != 2:
        return False
    if words[0] in _BASKETS:
        return words[1] in _BASKET_VERBS
    # With a hyphen, "the-edit" and "popular-vote" are titles.
    return words[1] in (("delete", "remove") if "-" in name else _COMMANDS)


def _has_id(after: Sequence[str], params: dict[str, str]) -> bool:
    ids = (value for name, value in params.items() if name.lower().endswith("id"))
    return any(map(str.isdigit, (*after[:1], *ids)))


@once_per_page
def marked_links(page: Page) -> list[tuple[str, str, bool]]:
    """Each link whose markup says that it acts: its URL, the sign, and whether a GET may act too.

    A GET is safe where the link only names a resource for ``DELETE``, ``PUT`` or ``PATCH``: in
    Rails, ``/posts/7`` is both the page that shows a post and the link that destroys it.
    """
    if not page.is_html or not any(hint.search(page.utf8) for hint in _MARK_HINTS):
        return []
    marked = []
    for node in page.tree.css(f":is(a, area)[href]:is({ACTING_ELEMENTS})"):
        href = node.attrs.sget("href").strip()
        url = resolve(page.base_url, href, page.link_encoding) if href[:1] not in "#" else None
        if url:
            mark = next(m for m in _MARKS if m in node.attrs and node.css_matches(_MARKS[m]))
            is_safe = _replaces(node) and _is_resource(url)
            marked.append((url, f"its link has {mark}", not is_safe))
    return marked


def _replaces(node: LexborNode) -> bool:
    methods = {node.attrs.sget(name).lower() for name in _METHODS}
    return (
        bool(methods & {"delete", "put", "patch"})
        or any(name in node.attrs for name in _REPLACES)
        or ".submit()" in node.attrs.sget("onclick")  # Laravel keeps the method in a hidden form.
    )


def _is_resource(url: str) -> bool:
    """Not ``/posts/7/zap``, whose last segment does something to the item before it."""
    *before, last = split_origin(url)[1].partition("?")[0].rstrip("/").split("/")
    return not (before and _ID.fullmatch(before[-1])) and last.lower() not in _LATE_VERBS
