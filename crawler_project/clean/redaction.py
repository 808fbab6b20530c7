"""Email addresses, phone numbers and social security numbers, by their shapes."""

import re
from collections.abc import Collection

_EMAIL = re.compile(r"(?<![\w.%+-])[\w.%+'-]{1,128}(?:@|%40)(?:[\w-]{1,63}\.){1,8}([^\W\d_]{2,63})")
_IMAGE_TYPES = ("png", "jpg", "jpeg", "gif", "webp", "svg", "avif")
_SSN = re.compile(r"(?<![\w-])\d{3}([- ])\d\d\1\d{4}(?![\w-])|(?i:(?<=ssn )|(?<=ssn: ))\d{9}\b")
_PHONE = re.compile(
    r"""
    (?<![\w+/-]) (?<!\d[.,]) (?:
        # International
        \+\d{1,3} (?:[ .\xa0-]?\(\d{1,4}\))? (?:[ .\xa0-]?\d){6,13}
        # North American
      | (?:1[ .-]?)? (?:\(\d{3}\)[ \xa0]?|\d{3}[ .\xa0-]) \d{3}[ .\xa0-]\d{4}
        # With a trunk prefix of 0, unless it is a date
      | (?!\d\d([./-])\d\d\1\d{4})
        (?:\(0[1-9]\d{0,3}\)[ \xa0]?|0[1-9]\d{0,3}[ ./\xa0-]) \d(?:[ .\xa0-]?\d){5,8}
    ) (?![\w]|[-:]\d)
    | (?i:(?<=tel:)|(?<=tel:\ )|(?<=phone:\ )) \+?\d(?:[ .-]?\d){6,14}
    """,
    re.VERBOSE,
)


def redact_text(text: str, kinds: Collection[str]) -> str:
    """Replace the ``emails``, ``ssns`` and ``phones`` that ``kinds`` names with placeholders."""
    if "emails" in kinds and ("@" in text or "%40" in text):
        # logo@2x.png has the shape of an address.
        text = _EMAIL.sub(lambda at: at[0] if at[1].lower() in _IMAGE_TYPES else "[email]", text)
    if "ssns" in kinds:
        text = _SSN.sub("[ssn]", text)
    return _PHONE.sub("[phone]", text) if "phones" in kinds else text
