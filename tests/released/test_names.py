"""Every name that a user of a release may have written down still leads to the same thing.

Lines are added to the lists beside this file, and never changed or removed.
"""

import importlib
import inspect
import typing
from inspect import Parameter
from pathlib import Path

import pytest
from scrapy.utils.misc import load_object

import crawler_project

_POSITIONAL = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)
_VARIADIC = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)


def lines(name):
    return Path(__file__).with_name(name).read_text().splitlines()


def public(name):
    """A member of an instance is known by its annotation, and gives ``None``."""
    if name.startswith("clean."):
        return load_object(f"crawler_project.{name}")
    first, _, member = name.partition(".")
    assert first in crawler_project.__all__
    found = getattr(crawler_project, first)
    if not member:
        return found
    if not hasattr(found, member):
        assert any(member in inspect.get_annotations(kind) for kind in found.__mro__)
    return getattr(found, member, None)


def parameters(function):
    return list(inspect.signature(function).parameters.values())


def shapes(given):
    return [("" if one.kind in _VARIADIC else one.name, one.kind) for one in given]


def is_optional(parameter):
    return parameter.kind in _VARIADIC or parameter.default is not Parameter.empty


def check_calls_still_fit(function, written):
    """A later release may add optional parameters, if it moves no positional one."""
    then, now = parameters(eval(f"lambda {written}: None")), parameters(function)
    pairs = list(zip(shapes(now), now, strict=True))
    kept = [one for shape, one in pairs if shape in shapes(then)]
    assert shapes(kept) == shapes(then)
    positional = [one for one in then if one.kind in _POSITIONAL]
    assert shapes(now[: len(positional)]) == shapes(positional)
    assert all(is_optional(new) for old, new in zip(then, kept, strict=True) if is_optional(old))
    assert all(is_optional(one) for one in now if one not in kept)


@pytest.mark.parametrize("path", lines("paths.txt"))
def test_a_path_in_scrapy_settings_or_an_entry_point_loads(path):
    assert callable(load_object(path))


@pytest.mark.parametrize("name", lines("modules.txt"))
def test_a_module_in_scrapy_settings_or_a_command_imports(name):
    importlib.import_module(name)


@pytest.mark.parametrize("line", lines("api.txt"))
def test_a_name_of_the_api_is_as_it_was(line):
    if " = " in line:
        name, value = line.split(" = ")
        assert public(name).value == value
    elif line.endswith("]"):
        name, key = line.removesuffix("]").split("[")
        assert key in typing.get_type_hints(public(name))
    elif line.endswith(")"):
        name, written = line.removesuffix(")").split("(")
        check_calls_still_fit(public(name), written)
    else:
        public(line)


def test_the_attributes_of_instances_are_as_they_were():
    error = crawler_project.ScrapeError("url", crawler_project.Reason.DNS, "detail", 404)
    assert {"url", "reason", "detail", "status_code"} <= set(dir(error))


@pytest.mark.parametrize("name", ["UsageError", "StoreError", "OutputError", "ScrapeError"])
def test_an_error_is_caught_by_its_base(name):
    assert issubclass(public(name), crawler_project.TiercrawlError)
