"""After an upgrade, this says which private name of a dependency has changed, and who uses it."""

import ast
import importlib
import inspect
import pkgutil
import tomllib
from functools import cache
from pathlib import Path

import pytest

from tests.needs import ROOT

LISTED = tomllib.loads(Path(__file__).with_name("private_names.toml").read_text())
ENTRIES = [
    (module, owner, entry)
    for module, owners in LISTED.items()
    for owner, entries in owners.items()
    for entry in entries
]
DOCUMENTED = {"_asdict", "_exit", "_fields", "_make", "_replace"}


@cache
def nodes_of(module):
    return list(ast.walk(ast.parse(inspect.getsource(importlib.import_module(module)))))


@cache
def defined_in(module):
    """The functions, and the attributes of ``self``, that a module defines."""
    names = set()
    for node in nodes_of(module):
        match node:
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.Name(name, ast.Store()):
                names.add(name)
            case ast.Attribute(ast.Name("self"), name, ast.Store()):
                names.add(name)
    return names


def members_of(classes, *packages):
    modules = {kind.__module__ for kind in classes if kind.__module__.startswith(packages)}
    return set().union(*map(defined_in, modules))


def found_in(owner, name):
    """The name as the list spells it, or ``None`` if its owner no longer has it."""
    if inspect.ismodule(owner) and inspect.ismodule(getattr(owner, name, owner)):
        return importlib.util.find_spec(f"{owner.__name__}.{name}") and name
    if callable(function := getattr(owner, name, None)):
        return f"{name}({', '.join(inspect.signature(function).parameters)})"
    return name if name in members_of(owner.__mro__, "scrapy", "aiohttp") else None


@pytest.mark.parametrize(("module", "owner", "entry"), ENTRIES)
def test_a_private_name_is_as_the_package_expects(module, owner, entry):
    found = found_in(pkgutil.resolve_name(owner), entry.partition("(")[0])
    assert found == entry, f"crawler_project.{module} relies on {owner}.{entry}, which has changed"


def private_names_used_by(module):
    """Those that it imports, overrides, or reads without defining them itself."""
    classes = vars(importlib.import_module(module)).values()
    own = [one for one in classes if inspect.isclass(one) and one.__module__ == module]
    ours = defined_in(module) | members_of((b for c in own for b in c.__mro__), "crawler_project")
    foreign = [base for one in own for base in one.__mro__ if "crawler" not in base.__module__]
    inherited = members_of((b for c in foreign for b in c.__mro__), "scrapy", "aiohttp")
    names = defined_in(module) & inherited
    for node in nodes_of(module):
        match node:
            case ast.Attribute(_, name) if name not in ours:
                names.add(name)
            case ast.Attribute(ast.Attribute(_, "handler"), name):
                names.add(name)
            case ast.ImportFrom(source, aliases) if not source.startswith("crawler_project"):
                names |= {*source.split("."), *(alias.name for alias in aliases)}
    return {name for name in names - DOCUMENTED if name[0] == "_" and name[:2] != "__"} - {"_"}


def test_the_list_has_every_private_name_that_is_used_and_no_other():
    modules = pkgutil.walk_packages([str(ROOT / "crawler_project")], "crawler_project.")
    used = {
        (module.removeprefix("crawler_project."), name)
        for _, module, _ in modules
        if not module.endswith("__main__")
        for name in private_names_used_by(module)
    }
    assert used == {(module, entry.partition("(")[0]) for module, _, entry in ENTRIES}
