import pkgutil

import pytest
from scrapy.utils.misc import load_object

from crawler_project.exporters import formats
from crawler_project.exporters.registry import FORMATS, WRITERS, format_of


def test_every_module_in_formats_has_its_line():
    modules = {module.name for module in pkgutil.iter_modules(formats.__path__)}
    assert modules == {name.replace("-", "_") for name in WRITERS} | {"jsonl"}
    assert all(callable(load_object(path)) for path in WRITERS.values())


@pytest.mark.parametrize(
    ("path", "name"), [("a.ndjson", "jsonl"), ("a.DB", "sqlite"), ("a.gv.gz", "dot")]
)
def test_an_extension_stands_for_its_format(path, name):
    assert format_of(path) == name
    assert name in FORMATS
