"""Real pages, from Debian's documentation packages. Their true fields are model-labelled."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from parsel import Selector

DOCS = Path("/usr/share/doc")


class Manual(NamedTuple):
    name: str
    pattern: str
    read: Callable
    """Gives the true fields through lxml, which inference does not read text with."""

    @property
    def files(self):
        return sorted({path.resolve() for path in DOCS.glob(self.pattern)})


def _text(page, path):
    found = page.xpath(path)
    return " ".join(found[0].xpath("string()").get().split()) or None if found else None


def _python_module(page):
    title = _text(page, "//h1").removesuffix("¶")
    if not re.match(r"[\w.]+ — ", title):
        return None
    return {
        "title": title,
        "module": title.partition(" — ")[0],
        "source": _text(page, "//p[strong='Source code:']/a"),
        "previous": _text(page, "//h4[.='Previous topic']/../p"),
        "next": _text(page, "//h4[.='Next topic']/../p"),
        "chapter": _text(page, "//a[@accesskey='U']"),
    }


def _sql_command(page):
    purpose = _text(page, "//div[@class='refnamediv']/p")
    return purpose and {
        "command": _text(page, "//span[@class='refentrytitle']"),
        "purpose": purpose.partition(" — ")[2],
        "synopsis": _text(page, "//div[@class='refsynopsisdiv']/pre"),
        "next": _text(page, "//div[@class='navfooter']//tr[2]/td[3]"),
    }


def _git_command(page):
    title, purpose = _text(page, "//h1"), _text(page, "//div[@id='header']//p")
    return purpose and {
        "command": title.partition("(")[0],
        "purpose": purpose.partition(" - ")[2],
        "synopsis": _text(page, "//h2[@id='_synopsis']/following-sibling::div//pre"),
    }


def _system_view(page):
    title = _text(page, "//h2[@class='title']")
    return {
        "name": title.partition(" ")[2],
        "section": title.partition(" ")[0],
        "summary": _text(page, "//div[@class='sect1']/p"),
        "first_column": _text(page, "//td[@class='catalog_table_entry']//code"),
    }


HELD_OUT = [
    Manual("git_commands", "git-doc/git-*.html", _git_command),
    Manual("postgresql_catalogs", "postgresql-doc-*/html/catalog-pg-*.html", _system_view),
]
TUNING = [
    Manual("python_library", "python3*/html/library/*.html", _python_module),
    Manual("postgresql_commands", "postgresql-doc-*/html/sql-*.html", _sql_command),
]


def labelled(manual, path):
    markup = path.read_text()
    return markup, manual.read(Selector(markup, type="html"))
