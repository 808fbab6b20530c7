"""Text for a terminal."""

import re

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def printable(text: str) -> str:
    """Pages and servers have a hand in the text, so it must not be able to drive the terminal."""
    return _CONTROL.sub("\ufffd", text)
