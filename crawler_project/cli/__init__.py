"""The ``tiercrawl`` command. Its modules import the crawler late, so that help is quick."""

import importlib
import os
import sys
from typing import cast

import click

from crawler_project import __version__
from crawler_project.errors import TiercrawlError, printable
from crawler_project.operations.garbage_collection import collect_rarely

# In the order of the help. The command NAME is the function NAME_command of its module.
_MODULES = {
    **dict.fromkeys(("scrape", "batch", "crawl", "probe", "run", "resume", "refresh"), "crawling"),
    **dict.fromkeys(("status", "stats", "failures"), "jobs"),
    "changes": "changes",
    "report": "report",
    **dict.fromkeys(("export", "extract"), "records"),
    **dict.fromkeys(("search", "related"), "search"),
    "remove": "jobs",
    "infer": "infer",
    "mcp": "mcp",
    **dict.fromkeys(("install", "doctor", "demo", "schema", "completion"), "installation"),
}


class _LazyCommandGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        module = importlib.import_module(f"{__name__}.{_MODULES[cmd_name]}")
        return cast("click.Command", getattr(module, f"{cmd_name}_command"))


@click.group(
    cls=_LazyCommandGroup,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="""\b
Examples:
  tiercrawl demo
  tiercrawl scrape https://example.com --selector heading=h1
  tiercrawl crawl https://example.com --depth 2 -o pages.csv""",
)
@click.version_option(__version__, message="tiercrawl %(version)s")
def tiercrawl() -> None:
    """Crawl with the cheapest engine that gives the whole page: HTTP, Lightpanda or Chromium."""


def _leave_ascii_locale() -> None:
    """Start again in UTF-8 mode, since nothing else changes how Python encodes file names."""
    if sys.getfilesystemencoding() == "ascii" and "utf8" not in sys.orig_argv[1:3]:
        command = [sys.executable, "-X", "utf8", *sys.orig_argv[1:]]
        os.execve(sys.executable, command, os.environ | {"PYTHONUTF8": "1"})


def main() -> None:
    """Run the command line. An error is shown without a traceback, and sets the exit status."""
    _leave_ascii_locale()
    collect_rarely()
    try:
        status = tiercrawl.main(prog_name="tiercrawl", standalone_mode=False)
        sys.stdout.flush()
    except click.ClickException as error:
        error.show()
        status = error.exit_code
    except click.Abort:
        status = 130
    except TiercrawlError as error:
        click.echo(printable(f"error: {error}"), err=True)
        status = error.exit_status
    except BrokenPipeError:
        # Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 0
    sys.exit(status)
