"""Any text as the content of an XML document."""

import html
import re

DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'

_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def legal(text: str) -> str:
    """XML 1.0 cannot hold most control characters, not even as references."""
    return _FORBIDDEN.sub("\ufffd", text)


def escaped(text: str) -> str:
    return html.escape(legal(text))
