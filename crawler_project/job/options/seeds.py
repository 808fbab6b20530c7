"""Seeds: URLs, and requests that have a body."""

import hashlib
import json
import re
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Annotated, Any, Self
from urllib.parse import urlencode

from pydantic import AfterValidator, BeforeValidator, Discriminator, Field, Tag, model_validator

from crawler_project.job.options.values import (
    ExpandedText,
    HeaderText,
    NumberText,
    OptionSection,
    not_a_switch,
)
from crawler_project.web.urls import parse_seed, without_credentials

SECRET_NAME = re.compile(
    r"pass(?:word|wd|phrase|code)|secret|token|credential|(?:api|access|auth|private)[-_]?key"
    r"|^(?:pass|pwd?|auth|authorization|session(?:[-_]?id)?)$",
    re.IGNORECASE,
)
_HIDDEN = "***"
_TYPES = {
    "form": "application/x-www-form-urlencoded",
    "json": "application/json",
    "body": "text/plain; charset=utf-8",
}


def _seed(text: str) -> str:
    """Check a seed, but keep it as written: a missing scheme means that several are tried."""
    parse_seed(text)
    return text.strip()


def _method(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z]+", name) or name.upper() == "CONNECT":
        raise ValueError("expected an HTTP method, such as POST")
    return name.upper()


SeedUrl = Annotated[str, AfterValidator(_seed)]


class SeedOptions(OptionSection):
    """A seed that is more than a URL. Its body is never stored, since it may hold a secret."""

    url: SeedUrl
    """Where the request goes."""
    form: dict[str, Any] | None = None
    """Fields to send as a form. A list repeats its field."""
    json_value: Any = Field(None, alias="json")
    """A value to send as JSON."""
    body: Any = None
    """Text to send as it is."""
    content_type: HeaderText | None = None
    """The body's `Content-Type`. Unless set, that of a form, of JSON or of plain text."""
    method: Annotated[str, AfterValidator(_method)] = "POST"
    """The request's method."""

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        if sum(one is not None for one in (self.form, self.json_value, self.body)) > 1:
            raise ValueError("give only one of form, json and body")
        if not isinstance(self.body, str | None):
            raise ValueError("body is text; give a mapping as form or json")
        for value in (self.form or {}).values():
            values = value if isinstance(value, list) else [value]
            if any(isinstance(one, dict | list) for one in values):
                raise ValueError("a form's field is a value or a list of values; nest under json")
        return self

    @property
    def kind(self) -> str:
        """Which of ``form``, ``json`` and ``body`` it has."""
        return "form" if self.form is not None else "body" if self.json_value is None else "json"

    @property
    def headers(self) -> dict[str, str]:
        if self._payload is None:
            return {}
        return {"Content-Type": self.content_type or _TYPES[self.kind]}

    @cached_property
    def key(self) -> str:
        """Equal for the same request, even once a secret from the environment has been renewed."""
        lasting = _mapped(self._payload, lambda v, secret: _written(v) if secret else _sent(v))
        parts = [self.method, without_credentials(parse_seed(self.url)), self.kind, lasting]
        return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]

    @cached_property
    def secrets(self) -> list[str]:
        """The values that came from the environment, or are under a name such as `password`."""
        found: list[str] = []

        def note(value: Any, is_secret: bool) -> None:
            if isinstance(value, ExpandedText):
                found.extend(value.variables)
            elif is_secret and isinstance(value, str):
                found.append(value)

        _mapped(self._payload, note)
        return list(filter(None, found))

    def without_secrets(self, text: str) -> str:
        """For a server's message, which may quote what it was sent."""
        for secret in self.secrets:
            text = text.replace(secret, _HIDDEN)
        return text

    def described(self, cursor: Mapping[str, Any]) -> dict[str, Any]:
        """The request as its records show it, with no secret."""
        shown = {"method": self.method, self.kind: _mapped(self._payload, _shown)}
        shown["cursor"] = dict(cursor) or None
        return {name: value for name, value in shown.items() if value is not None}

    def payload(self, cursor: Mapping[str, Any]) -> Any:
        """The form, JSON or text, with each value of ``cursor`` at its field or dotted path."""
        if self.form is not None:
            return self.form | dict(cursor)
        payload = _mapped(self._payload, lambda v, _: _sent(v) if self.kind == "json" else v)
        for path, value in cursor.items():
            *parents, name = path.split(".")
            section = payload
            for parent in parents:
                if not isinstance(section.get(parent), dict):
                    section[parent] = {}
                section = section[parent]
            section[name] = value
        return payload

    def encoded(self, cursor: Mapping[str, Any]) -> bytes:
        """The bytes to send for ``payload``."""
        payload = self.payload(cursor)
        if self.kind == "json":
            return json.dumps(payload).encode()
        if self.kind == "form":
            payload = urlencode(_mapped(payload, _form_text), doseq=True, errors="replace")
        return str(payload or "").encode(errors="replace")

    @property
    def _payload(self) -> Any:
        return {"form": self.form, "json": self.json_value, "body": self.body}[self.kind]


def _mapped(value: Any, change: Callable[[Any, bool], Any], is_secret: bool = False) -> Any:
    """``change`` gets each plain value, and whether it is under a name for a secret."""
    if isinstance(value, dict):
        return {
            name: _mapped(inner, change, is_secret or bool(SECRET_NAME.search(str(name))))
            for name, inner in value.items()
        }
    if isinstance(value, list):
        return [_mapped(inner, change, is_secret) for inner in value]
    return change(value, is_secret)


def _sent(value: Any) -> Any:
    return json.loads(value) if isinstance(value, NumberText) else value


def _written(value: Any) -> Any:
    return value.written if isinstance(value, ExpandedText) else value


def _shown(value: Any, is_secret: bool) -> Any:
    if isinstance(value, ExpandedText):
        return value.written
    return _HIDDEN if is_secret and value else _sent(value)


def _form_text(value: Any, _: bool) -> str:
    return "" if value is None else value if isinstance(value, str) else json.dumps(value)


def _url_if_plain(seed: Any) -> Any:
    """A mapping that only spells out a GET is the same seed as its URL."""
    if isinstance(seed, dict) and "url" in seed and seed.keys() <= {"url", "method"}:
        return seed["url"] if str(seed.get("method", "GET")).upper() == "GET" else seed
    return seed


def _side(seed: Any) -> str:
    return "[request]" if isinstance(seed, dict | SeedOptions) else "[url]"


def _words(value: Any) -> Any:
    return not_a_switch(value).split() if isinstance(value, str) else value


def _several(value: Any) -> Any:
    seeds = [value] if isinstance(value, dict) else _words(value)
    return list(map(_url_if_plain, seeds)) if isinstance(seeds, list | tuple) else seeds


_Seed = Annotated[SeedUrl, Tag("[url]")] | Annotated[SeedOptions, Tag("[request]")]
SeedUrls = Annotated[tuple[SeedUrl, ...], BeforeValidator(_words)]
Seeds = Annotated[tuple[Annotated[_Seed, Discriminator(_side)], ...], BeforeValidator(_several)]
