"""A user's components, which write down the process that they run in."""

import os
from pathlib import Path

from crawler_project import Action, Verdict
from crawler_project.web import page


def note(what):
    with Path("notes").open("a") as file:
        file.write(f"{os.getpid()} {what}\n")


class Pipeline:
    def open_spider(self):
        note("open")
        parse = page.parse_html

        def counted(markup, **options):
            note("parse")
            return parse(markup, **options)

        page.parse_html = counted

    def process_item(self, item):
        note("item")
        return item


def sold_out(evidence):
    note("check")
    if evidence.page.tree.css_first(".sold-out"):
        return Verdict(Action.FAIL, detail="sold out")
    return None
