"""The files that a piece of CSS loads."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import tinycss2

_LOADS_STRINGS = ("url", "image-set", "-webkit-image-set")


class CssUrl(NamedTuple):
    """A URL as CSS wrote it, without its quotes and escapes."""

    href: str
    is_import: bool


def css_urls(css: str) -> Iterator[CssUrl]:
    """Each ``url()``, ``image-set()`` and ``@import`` of a style sheet or a ``style`` attribute."""
    for href, is_import in _written(tinycss2.parse_component_value_list(css, skip_comments=True)):
        # A bare fragment names an element of the page, such as an SVG filter.
        if href.strip() and not href.lstrip().startswith("#"):
            yield CssUrl(href, is_import)


def _written(tokens: list[Any]) -> Iterator[tuple[str, bool]]:
    # Not recursion: blocks may nest deeper than Python's stack goes.
    pending = [(tokens, "")]
    while pending:
        tokens, function = pending.pop()
        at_rule = None
        for token in tokens:
            if token.type == "at-keyword":
                at_rule = token.lower_value
            elif token.type == "{} block":
                at_rule = None
                pending.append((token.content, ""))
            elif token == ";":
                at_rule = None
            elif at_rule == "import" and token.type != "whitespace":
                is_url = token.type == "function" and token.lower_name == "url"
                for one in token.arguments if is_url else [token]:
                    if one.type in ("url", "string"):
                        yield one.value, True
                at_rule = "conditions"
            elif at_rule:
                continue  # The URLs in @namespace, @supports and @document are not loaded.
            elif token.type == "url" or (token.type == "string" and function in _LOADS_STRINGS):
                yield token.value, False
            elif token.type == "function":
                pending.append((token.arguments, token.lower_name))
