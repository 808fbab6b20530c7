"""Fills the report's template."""

import base64
import hashlib
from importlib.resources import files
from typing import TextIO

import jinja2
from markupsafe import Markup

from crawler_project import __version__
from crawler_project.report.html import filters
from crawler_project.report.kinds import KINDS
from crawler_project.report.model import Listing, SiteReport


def write_html(report: SiteReport, file: TextIO) -> None:
    """Stream the page to a UTF-8 file. It stays under 20 MB, and says where a list was cut."""
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(_read),
        autoescape=True,
        finalize=filters.show_controls,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(filters.FILTERS)
    environment.tests["linkable"] = filters.is_linkable
    environment.globals.update(Listing=Listing, origin=_main_origin(report))
    style, script = _read("report.css"), _read("report.js")
    page = environment.get_template("report.html").generate(
        report=report,
        kinds=KINDS.values(),
        version=__version__,
        style=Markup(style),
        style_hash=_csp_hash(style),
        script=Markup(script),
        script_hash=_csp_hash(script),
    )
    file.writelines(page)


def _read(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


def _csp_hash(source: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()


def _main_origin(report: SiteReport) -> str | None:
    """The origin with most of the pages, if there is one. Its URLs are shown as paths."""
    roots = (root for root in report.tree.items if root.pages * 2 > report.overview.pages)
    return next((root.name.rstrip("/") for root in roots), None)
