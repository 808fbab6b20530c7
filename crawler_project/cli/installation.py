"""The commands that set tiercrawl up, and check that it works."""

import json
import threading
from contextlib import suppress
from pathlib import Path

import click
from click.shell_completion import get_completion_class

from crawler_project import __version__
from crawler_project.cli import flags
from crawler_project.errors import TiercrawlError, printable

_DEMO_PORT = 8000
_PORT = click.IntRange(0, 65535)


@flags.command("tiercrawl install chromium")
@click.argument("browser", type=click.Choice(["lightpanda", "chromium"]))
def install_command(browser: str) -> None:
    """Get a browser, and check that it renders a page."""
    from crawler_project.demo.trials import tier_problem
    from crawler_project.operations.install import install_browser
    from crawler_project.tiers.tier import Tier

    if not tier_problem(Tier(browser)):
        click.echo(f"{browser} is already installed, and works", err=True)
        return
    install_browser(browser)
    if problem := tier_problem(Tier(browser)):
        raise TiercrawlError(f"{browser} is installed, but does not work: {problem}")
    click.echo(f"{browser} is installed, and works", err=True)


@flags.command("tiercrawl doctor")
def doctor_command() -> int:
    """Try each tier on this machine, and say how to mend those that fail."""
    import os
    import platform
    import sqlite3

    import scrapy

    from crawler_project.browsers.chromium.discovery import tried_executables
    from crawler_project.demo.trials import home_problem, tier_problem
    from crawler_project.job.file_systems import network_problem
    from crawler_project.job.folders import home
    from crawler_project.tiers.tier import Tier

    click.echo(
        f"tiercrawl {__version__}, Scrapy {scrapy.__version__}, "
        f"Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}, "
        f"{platform.system()} {platform.machine()}"
    )
    problems = {f"home ({home()})": home_problem()}
    problems |= {str(tier): tier_problem(tier) for tier in Tier}
    for name, problem in problems.items():
        click.echo(printable(f"{name}: {problem or 'works'}"))
    if not os.environ.get("TIERCRAWL_CHROMIUM"):
        for path, problem in tried_executables():
            verdict = f"passed over: {problem}" if problem else "chosen, as the first that runs"
            click.echo(printable(f"  {path}: {verdict}"))
    if problem := network_problem(home()):
        click.echo(printable(f"warning: {problem}"))
    # Without a browser a job goes on, so only these two are fatal.
    return int(any(list(problems.values())[:2]))


@flags.command("tiercrawl demo", "tiercrawl demo --serve", "tiercrawl demo --serve --port 8080")
@click.option(
    "--serve",
    type=_PORT,
    is_flag=False,
    flag_value=_DEMO_PORT,
    metavar="[PORT]",
    help=f"Only serve it, until Ctrl-C.  [default port: {_DEMO_PORT}]",
)
@click.option("--port", type=_PORT, metavar="N", help="Serve it on this port; 0 is any free one.")
def demo_command(serve: int | None, port: int | None) -> None:
    """Crawl a small bundled site, show which tier each page took, and write its report."""
    from crawler_project.demo.site import serving
    from crawler_project.demo.trials import tier_table

    with serving((serve or 0) if port is None else port) as origin:
        if serve is None:
            click.echo(f"Crawling the demo site at {origin}/", err=True)
            report = Path("demo-report.html").absolute()
            click.echo("\n".join(tier_table(origin, report)))
            click.echo(f"The site's report is in {report}", err=True)
            return
        with suppress(KeyboardInterrupt):
            click.echo(f"{origin}/")
            threading.Event().wait()


@flags.command("tiercrawl schema > job.schema.json")
def schema_command() -> None:
    """Print the JSON Schema of job files, for an editor."""
    from crawler_project.job.options.schema import job_schema

    click.echo(json.dumps(job_schema(), indent=2))


@flags.command(
    'eval "$(tiercrawl completion bash)"',
    "tiercrawl completion fish > ~/.config/fish/completions/tiercrawl.fish",
)
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion_command(context: click.Context, shell: str) -> None:
    """Print the script that makes a shell complete this command."""
    completion = get_completion_class(shell)
    assert completion
    root = context.find_root().command
    click.echo(completion(root, {}, "tiercrawl", "_TIERCRAWL_COMPLETE").source())
