"""The types of single options: rates, sizes, durations, selectors and lists."""

import math
import re
from ipaddress import ip_network
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from crawler_project.extract.css import check_css, check_element_css
from crawler_project.job.options.traits import ReadAs
from crawler_project.web.link_rules.scope import UrlFilter

T = TypeVar("T")

_MAX_PROCESSES = 64
_QUANTITY = re.compile(r"\s*(\d+\.?\d*|\.\d+)\s*([a-z/ ]*?)\s*", re.IGNORECASE)
_SECONDS = {"": 1, "ms": 0.001, "s": 1, "sec": 1, "m": 60, "min": 60, "h": 3600, "d": 86400}
_PER_SECOND = {"": 1} | {f"/{unit}": 1 / seconds for unit, seconds in _SECONDS.items() if unit}
_BYTES = {"": 1, "b": 1} | {
    f"{prefix}{suffix}": 1024**power
    for power, prefix in enumerate("kmg", 1)
    for suffix in ("", "b", "ib")
}


class ExpandedText(str):
    """A job file's text with ``${NAME}`` filled in, which still knows how it was ``written``."""

    written: str
    variables: list[str]
    """The values that were filled in."""


class NumberText(str):
    """A number such as ``1.10``, kept as it was written. In a JSON body it is a number."""


class OptionSection(BaseModel):
    """A mapping of options, which cannot be changed and refuses unknown keys."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, coerce_numbers_to_str=True, defer_build=True
    )


def _quantity(value: Any, units: dict[str, Any], example: str) -> float:
    match = _QUANTITY.fullmatch(str(value))
    unit = match and units.get(match[2].lower().replace(" ", ""))
    if not match or not unit or not float(match[1]):
        raise ValueError(f"expected a number above zero, such as {example}")
    return float(match[1]) * float(unit)


def _rate(value: Any) -> float:
    if value is False or value == math.inf or str(value).lower() == "off":
        return math.inf
    return _quantity(value, _PER_SECOND, "2/s or 30/m, or off")


def _process_count(value: Any) -> Any:
    text = str(value).strip().lower()
    if text != "auto" and not (text.isdecimal() and 1 <= int(text) <= _MAX_PROCESSES):
        raise ValueError(f"expected auto, or a number from 1 to {_MAX_PROCESSES}")
    return text if text == "auto" else int(text)


def is_on(value: Any) -> bool:
    return str(value).lower() in ("true", "yes", "on")


def is_off(value: Any) -> bool:
    return str(value).lower() in ("false", "no", "off", "none", "null")


def not_a_switch(value: Any) -> Any:
    """Such a word, given for a URL, would be looked up as a host."""
    if value is not None and (is_on(value) or is_off(value) or value == "auto"):
        raise ValueError("expected a URL, such as https://example.com/")
    return value


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _pattern(pattern: str) -> str:
    UrlFilter([pattern])
    return pattern


def _header_text(text: str) -> str:
    if re.search(r"[\x00-\x08\x0a-\x1f\x7f]", text):
        raise ValueError("a header cannot hold a line break or a control character")
    return text


def _header_name(name: str) -> str:
    if not re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name, re.ASCII):
        raise ValueError("this is not a header's name")
    return name


Rate = Annotated[float, BeforeValidator(_rate)]
"""Requests a second."""
Seconds = Annotated[float, BeforeValidator(lambda value: _quantity(value, _SECONDS, "30 or 2m"))]
Size = Annotated[int, BeforeValidator(lambda value: int(_quantity(value, _BYTES, "64MB")))]
Count = Annotated[int, Field(ge=0, lt=2**63)]
Positive = Annotated[int, Field(ge=1, lt=2**63)]
ProcessCount = Annotated[Literal["auto"] | Positive, BeforeValidator(_process_count)]
Css = Annotated[str, AfterValidator(check_css), ReadAs.SELECTOR]
ElementCss = Annotated[str, AfterValidator(check_element_css), ReadAs.SELECTOR]
Network = Annotated[str, AfterValidator(lambda text: str(ip_network(text)))]
UrlPattern = Annotated[str, AfterValidator(_pattern)]
HeaderName = Annotated[str, AfterValidator(_header_name)]
HeaderText = Annotated[str, AfterValidator(_header_text)]
Several = Annotated[tuple[T, ...], BeforeValidator(_listed)]
"""A list, or one value that stands for a list of one."""
