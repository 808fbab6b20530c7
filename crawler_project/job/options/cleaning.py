"""The options under ``clean``."""

import difflib
import inspect
import pkgutil
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from crawler_project.clean import steps
from crawler_project.clean.dates import locale_of
from crawler_project.clean.draft import RecordDraft
from crawler_project.extract.number_text import NumberKind
from crawler_project.job.options.values import OptionSection, Several

Redacted = Literal["emails", "phones", "ssns"]

_TYPE_NAMES = {"integer": "int", "number": "float", "boolean": "bool", "string": "str"}
_PAGE_FIELDS = ("url", "final_url", "canonical_url", "content_hash", "title")


def _language(tag: str) -> str:
    if locale_of(tag) is None:
        raise ValueError(f'"{tag}" is not a known language; expected a tag such as de or en-GB')
    return tag


def _function(path: str) -> str:
    try:
        function = pkgutil.resolve_name(path)
    except Exception as error:  # Importing runs the user's code.
        raise ValueError(f'cannot import "{path}": {error}') from None
    if not callable(function) or inspect.isclass(function) or inspect.iscoroutinefunction(function):
        raise ValueError(f'"{path}" is not a plain function; a pipeline goes in ITEM_PIPELINES')
    return path


_LOWER_CASE = BeforeValidator(lambda text: text and str(text).lower())
Names = Annotated[Several[str], Field(min_length=1)]
TypeName = Annotated[
    Literal["int", "float", "bool", "str"],
    BeforeValidator(lambda name: _TYPE_NAMES.get(str(name), name)),
]


class StepOptions(OptionSection):
    """The options of a cleaning step. A list of fields can stand for the mapping."""

    fields: Several[str] = ()
    """The fields to work on, such as `name` or `offers.price`. With none, all of them."""

    @model_validator(mode="before")
    @classmethod
    def _from_names(cls, data: Any) -> Any:
        return data if isinstance(data, dict) else {"fields": data}


class RedactStepOptions(StepOptions):
    """Replaces personal data with `[email]`, `[phone]` and `[ssn]`."""

    kinds: Several[Redacted] = get_args(Redacted)
    """What to replace."""

    @model_validator(mode="before")
    @classmethod
    def _from_kinds(cls, data: Any) -> Any:
        names = data if isinstance(data, list) else [data]
        is_kinds = names and all(name in get_args(Redacted) for name in names)
        return {"kinds": names} if is_kinds else data


class DateStepOptions(StepOptions):
    """Turns dates into ISO 8601."""

    fields: Names = ("date",)
    """The fields that hold dates."""
    order: Annotated[Literal["dmy", "mdy", "ymd"] | None, _LOWER_CASE] = None
    """The order of day, month and year, where a date can be read in several ways."""
    language: Annotated[str, AfterValidator(_language)] | None = None
    """The language of the dates, such as `de` or `en-GB`. Unless set, the page's."""


class PriceStepOptions(StepOptions):
    """Turns a price into a number, and adds `NAME_currency`."""

    fields: Names = ("price",)
    """The fields that hold prices."""
    currency: Annotated[str, Field(pattern="^[A-Z]{3}$")] | None = None
    """The ISO 4217 code for a sign that several currencies share, such as `$`."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark, where a price can be read in two ways."""


class CallStepOptions(OptionSection):
    """Calls a function of yours with the fields. Its dotted path can stand for the step's name."""

    function: Annotated[str, AfterValidator(_function)]
    """The function's dotted path."""
    arguments: dict[str, Any] = Field(default_factory=dict)
    """Its keyword arguments."""

    @model_validator(mode="after")
    def _takes_its_arguments(self) -> Self:
        try:
            inspect.signature(pkgutil.resolve_name(self.function)).bind({}, **self.arguments)
        except TypeError as error:
            raise ValueError(f'"{self.function}" cannot be called as a step: {error}') from None
        return self


class CleaningStep(OptionSection):
    """One step under `clean`, of which exactly one key is set."""

    trim: StepOptions | None = None
    """Collapses white space, and removes zero-width spaces."""
    strip_html: StepOptions | None = None
    """Turns markup and entities into text."""
    redact: RedactStepOptions | None = None
    date: DateStepOptions | None = None
    price: PriceStepOptions | None = None
    types: dict[str, TypeName] | None = None
    """Converts fields to these types, as in `{watts: int}`."""
    clear_unreadable: StepOptions | None = None
    """Makes `null` of what earlier steps could not read."""
    unique: StepOptions | None = None
    """Drops a record whose values of these fields an earlier record has, across resumes too."""
    required: StepOptions | None = None
    """Drops a record in which one of these fields is blank."""
    keep: Names | None = None
    """Keeps only these fields, and their currencies."""
    rename: dict[str, str] | None = None
    """Renames fields, as in `{old: new}`."""
    defaults: dict[str, Any] | None = None
    """Gives values to blank or absent fields, as in `{name: value}`."""
    word_count: StepOptions | None = None
    """Adds `NAME_word_count`. With no fields, it adds one `word_count` for the record."""
    call: CallStepOptions | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, data: Any) -> Any:
        if isinstance(data, str):
            data = {data: None}
        if not isinstance(data, dict):
            return data
        given = {name: value for name, value in data.items() if value is not None} or data
        if len(given) != 1:
            raise ValueError("a step has one name; list the steps, as in [trim, {price: [cost]}]")
        [(name, value)] = given.items()
        if "." in name or ":" in name:
            return {"call": {"function": name, "arguments": value or {}}}
        if not value and name in ("types", "keep", "rename", "defaults"):
            raise ValueError(f"{name} needs the fields that it is for")
        return {name: {} if value is None or value is True else value}

    @property
    def name(self) -> str:
        return next(name for name, value in self if value is not None)

    @property
    def named_fields(self) -> Iterable[str]:
        given = getattr(self, self.name)
        return () if self.call else given.fields if isinstance(given, StepOptions) else given

    def prepared(self) -> Callable[[RecordDraft], None]:
        """The step as a function of a record's draft, with its options bound."""
        if self.call:
            function = pkgutil.resolve_name(self.call.function)
            return partial(steps.call, function=function, arguments=self.call.arguments)
        given = getattr(self, self.name)
        options = dict(given) if isinstance(given, OptionSection) else {"fields": given}
        return partial(getattr(steps, self.name), **options)


def number_fields(clean: Sequence[CleaningStep]) -> dict[str, NumberKind]:
    """The fields that the steps read as prices or numbers, by their names before any step."""
    kinds: dict[str, NumberKind] = {}
    for step in reversed(clean):
        if step.price:
            kinds |= dict.fromkeys(step.price.fields, "price")
        elif step.types:
            kinds |= {name: "number" for name, to in step.types.items() if to in ("int", "float")}
        elif step.rename:
            old_names = {new: old for old, new in step.rename.items()}
            parts = ((name.partition("."), kind) for name, kind in kinds.items())
            kinds = {old_names.get(head, head) + dot + rest: k for (head, dot, rest), k in parts}
    return kinds


def check_names(
    clean: Sequence[CleaningStep], extracted: Iterable[str], content: Iterable[str]
) -> None:
    """Refuse a step that names a field which no record will have by then.

    One slip in ``required`` would otherwise drop the whole crawl.
    """
    draft = RecordDraft(dict.fromkeys(extracted), dict.fromkeys((*_PAGE_FIELDS, *content)))
    for number, step in enumerate(clean, 1):
        if step.call:
            return  # It may add any field.
        known = [*draft.fields, *(() if step.keep or step.rename else draft.page)]
        for name in () if step.defaults else step.named_fields:
            head = name if step.keep or step.rename else name.partition(".")[0]
            if name not in known and head not in known:
                close = difflib.get_close_matches(name, known, n=1)
                hint = f'did you mean "{close[0]}"?' if close else f"there are {', '.join(known)}"
                raise ValueError(f'item {number}: {step.name}: no field is "{name}"; {hint}')
        if step.price or step.keep or step.rename or step.defaults or step.word_count:
            step.prepared()(draft)
