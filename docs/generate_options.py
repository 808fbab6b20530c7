"""Write docs/options.md from the options model. `make docs` runs this."""

import inspect
import json
import re
from pathlib import Path
from typing import Literal, get_args, get_origin

from pydantic import BaseModel, ImportString, SecretStr

from crawler_project.job.options import values
from crawler_project.job.options.cleaning import StepOptions
from crawler_project.job.options.extraction import FieldOptions
from crawler_project.job.options.keys import declared, fields_of, names_under
from crawler_project.job.options.schema import descriptions
from crawler_project.job.options.traits import OnResume, ShortName, SkipReason

PAGE = Path(__file__).with_name("options.md")
INTRODUCTION = """\
<!-- Generated from crawler_project/job/options/ by `make docs`. Do not edit. -->

# Options

Every key works in a [job file](job-files.md), as a dotted spider argument (`-a crawl.depth=2`)
and through the [API](api.md). A short name can stand for its key. Where a list is wanted, one value
will do.

A duration is written like `30` (seconds), `500ms`, `2m`, `1h` or `7d`, and a size like `64MB`.
A path in a job file is relative to that file. Give a secret there as `${NAME}`, to keep it out of
the job's store.

The last column says what a resume may do with the option:

- **free**: it may change.
- **fixed**: it decides what the records mean, so a resume with another value is refused.
- **re-extract**: fixed, except that `tiercrawl extract` can change it and make the records again.
"""
HEADER = "| Key | Description | Type | Default | On resume |\n|---|---|---|---|---|"
DURATION_UNITS = {"d": 86400, "h": 3600, "m": 60, "s": 1}
# The first that is in an annotation names it. Our own types are known by their validators.
TYPE_NAMES = {
    "rate": get_args(values.Rate)[1],
    "duration": get_args(values.Seconds)[1],
    "size": get_args(values.Size)[1],
    "CSS selector": get_args(values.Css)[1],
    "pattern": get_args(values.UrlPattern)[1],
    "import path": ImportString,
    "path": Path,
    "boolean": bool,
    "integer": int,
    "text": str,
}


def section_of(key):
    """The class of the mapping that the option at ``key`` holds, if it holds one."""
    classes = (kind for kind in declared(key) if inspect.isclass(kind) and not get_origin(kind))
    return next((kind for kind in classes if issubclass(kind, BaseModel)), None)


def description_of(key):
    """A field's docstring, or failing that the docstring of its section's class."""
    own = descriptions(section_of(key[:-1])).get(key[-1])
    section = section_of(key)
    return own or (" ".join(section.__doc__.split()) if section and section.__doc__ else "")


def type_of(key):
    kinds = declared(key)
    origins = [get_origin(kind) for kind in kinds]
    choices = [f"`{one}`" for k in kinds if get_origin(k) is Literal for one in get_args(k)]
    kinds = [ImportString if isinstance(kind, ImportString) else kind for kind in kinds]
    name = next((name for name, kind in TYPE_NAMES.items() if kind in kinds), None)
    if key == ("seeds",):
        return "list of URLs and mappings"
    if key[:1] == ("seeds",) and not name:
        return {"form": "mapping", "body": "text"}.get(key[-1], "any")
    if section := section_of(key):
        name = "list of fields" if section is StepOptions else "mapping"
    elif SecretStr in kinds:
        name = "text"
    if tuple in origins and choices and not name:
        return f"list of {', '.join(choices)}"
    if tuple in origins and name:
        name = f"list of {name}{'s' * (name != 'text')}"
    return ", ".join(filter(None, [*choices, name, "mapping" * (dict in origins)]))


def default_of(key, field):
    value, kind = field.default, type_of(key)
    if field.is_required():
        return "required"
    if field.default_factory or value in (None, ()):
        return ""
    if kind == "duration":
        unit = next(unit for unit, seconds in DURATION_UNITS.items() if value % seconds == 0)
        value = f"{value // DURATION_UNITS[unit]}{unit}"
    elif kind in ("size", "rate"):
        value = f"{value // 2**20}MB" if kind == "size" else f"{value}/s"
    listed = value if isinstance(value, tuple) else [value]
    shown = ", ".join(f"`{one if isinstance(one, str) else json.dumps(one)}`" for one in listed[:8])
    return f"{shown} and {len(listed) - 8} more" if listed[8:] else shown


def row_of(key):
    field = fields_of(section_of(key[:-1]))[key[-1]]
    name, text = f"`{'.'.join(key)}`", description_of(key)
    for mark in field.metadata:
        if isinstance(mark, ShortName):
            name += f" (short: `{mark.name}`)"
        elif isinstance(mark, SkipReason):
            text += f" Raising it takes up the URLs that it stopped as `{mark.reason}`."
    text += "" if field.repr else " May hold a secret."
    marks = [mark for end in range(len(key)) for mark in declared(key[: end + 1])]
    resume = "fixed" if OnResume.FIXED in marks else "free"
    resume = "re-extract" if OnResume.REEXTRACT in marks else resume
    cells = (name, text, type_of(key), default_of(key, field), resume)
    return f"| {' | '.join(re.sub(r'[|]', '&#124;', cell) for cell in cells)} |"


def keys_under(section):
    """The keys to list. A rule within a rule, and a step with only fields, need no rows more."""
    for name in names_under(section):
        yield (key := (*section, name))
        if section_of(key) not in (StepOptions, FieldOptions):
            yield from keys_under(key)


def tables():
    """Each table's keys: first the single options, and then one table for each section."""
    top = [(name,) for name in names_under(())]
    inner = {key: [*keys_under(key), *keys_under((*key, "NAME"))] for key in top}
    single = [key for key in top if not inner[key] or key == ("seeds",)]
    return {(): single} | {k: v for k, v in inner.items() if v}


def reference():
    parts = [INTRODUCTION.rstrip()]
    for section, keys in tables().items():
        parts += [f"## `{section[0]}`", description_of(section)] if section else ["## Top level"]
        parts.append("\n".join([HEADER, *map(row_of, keys)]))
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
