"""On a refresh of a release's job, new reading rules alone are no change, and an edit is one."""

from contextlib import closing

import pytest

from tests.crawling import lines_of, path_of
from tests.released import dumps
from tests.released.faq import ANSWER, NAMES, faq
from tests.released.shop import SHOP, Shop
from tests.sites import Reply


@pytest.mark.parametrize("kind", ["kept", "unkept"])
def test_only_edits_count_as_changes(shell, kind):
    sql = dumps.load(dumps.DUMPS / f"faq-{kind}-1.sql", shell.folder, age=3600)
    dumps.restore(shell.folder / "job/job.sqlite", sql)
    (shell.folder / "faq.txt").write_text("\n".join(f"{SHOP}/{name}" for name in NAMES))
    pages = dict.fromkeys(NAMES, Reply(status=304))

    def refresh(*flags):
        run = shell.tiercrawl("refresh", "job", "--all", *flags)
        shell.tiercrawl("export", "job", "--changes", "-o", "changes.jsonl")
        return run, {path_of(row["url"]) for row in lines_of(shell.folder / "changes.jsonl")}

    with closing(Shop(lambda url: pages.get(url.rpartition("/")[2]))) as shop:
        shop.furnish(shell)
        run, changed = refresh("--max-pages", "3")
        assert not changed
        assert run.changes["unchanged"] == 3

        pages |= {
            "same": faq("same"),
            "token": faq("token", token="b"),
            "edited": faq("edited", intro="Lamps cost 12 pounds."),
            "longer": faq("longer", intro="Lamps cost 10 pounds. Shades are free."),
            "panel": faq("panel", answer="Within ninety days"),
        }
        run, changed = refresh()
        assert changed == {"/edited", "/longer", "/panel"}
        assert ANSWER in run.by_path["/same"]["text"]
        assert "changed_at" not in run.by_path["/same"]["metadata"]
        assert ANSWER not in run.by_path["/tagged"]["text"]

        pages |= {"tagged": faq("tagged", token="b"), "panel": faq("panel")}
        run, changed = refresh()
        assert changed == {"/panel"}
        assert ANSWER in run.by_path["/tagged"]["text"]
