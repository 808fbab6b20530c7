"""The flags that commands share, and the spider arguments that they stand for."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])

_TIERS = click.Choice(["auto", "http", "lightpanda", "chromium"])


def command(
    *examples: str, cls: type[click.Command] = click.Command
) -> Callable[[Callable[..., Any]], click.Command]:
    """Declare a command whose help ends with these examples."""
    return click.command(cls=cls, epilog="\n  ".join(["\b\nExamples:", *examples]))


def _together(*decorators: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


argument_option = click.option(
    "-a", "argument", multiple=True, metavar="KEY=VALUE", help="Any job-file key."
)
output_option = partial(click.option, "-o", "--output", multiple=True, metavar="FILE[:FORMAT]")
for_records = _together(
    click.option("--config", type=click.Path(), help="A job file. Flags beat what it says."),
    click.option("--selector", multiple=True, metavar="NAME=CSS", help="A field to extract."),
    click.option(
        "--content",
        metavar="KINDS",
        help="text, markdown, article, html, links, structured, screenshot.",
    ),
    argument_option,
)
for_fetching = _together(
    click.option("--force-tier", "--tier", "tier", type=_TIERS, help="Use this tier for all HTML."),
    click.option("--require", metavar="CSS", help="What a whole page matches."),
    click.option("--rate", help="Requests to one host: 2/s, 30/m or off.  [default: 1/s]"),
    click.option("--ignore-robots", is_flag=True, help="Do not obey robots.txt."),
    click.option("-s", "setting", multiple=True, metavar="NAME=VALUE", help="A Scrapy setting."),
    click.option("-v", "--verbose", is_flag=True, help="Log each page."),
    click.option("--log-format", type=click.Choice(["text", "json"]), help="Text on a terminal."),
)
for_running = _together(
    output_option(help="Gets the whole job."),
    click.option("--max-pages", metavar="N", help="Stop after so many pages."),
    click.option("--concurrency", metavar="N", help="In flight to one host.  [default: 4]"),
    click.option("--processes", metavar="N", help="Processes that read pages.  [default: auto]"),
    click.option("--fail-on", metavar="WHAT", help="Exit 3 on any of these: broken, changed."),
    click.option("--metrics-port", type=click.IntRange(1, 65535), help="Serve Prometheus metrics."),
)
store_option = click.option("--store", metavar="URL", help="The PostgreSQL of a shared job.")
for_starting = _together(
    store_option,
    click.option("--job", metavar="NAME", help="The job in --store to start or join."),
    click.option("--job-dir", type=click.Path(), help="Where the job is kept. A rerun resumes it."),
    click.option(
        "--if-finished", metavar="WHAT", help="keep, refresh or restart.  [default: keep]"
    ),
)
for_lists = _together(
    click.option("--url-column", metavar="NAME", help="The column that holds the URLs."),
    click.option("--rows", metavar="all", help="Give every input row a row, with its outcome."),
)
for_following = _together(
    click.option("--depth", metavar="N", help="Links to follow from a seed."),
    click.option("--scope", help="host, path, domain or any.  [default: host]"),
    click.option("--same-domain", is_flag=True, help="Keep to the seeds' hosts."),
    click.option("--check", metavar="KINDS", help="Links to check: external, assets, anchors."),
)
job_argument = _together(click.argument("job", type=click.Path()), store_option)


def pairs(flag: str, texts: Sequence[str]) -> dict[str, str]:
    """Parse the ``NAME=VALUE`` texts that were given to a flag."""
    split = [text.partition("=") for text in texts]
    if not all(name and equals for name, equals, _ in split):
        raise click.BadParameter("expected NAME=VALUE", param_hint=flag)
    return {name: value for name, _, value in split}


def arguments_of(flags: dict[str, Any]) -> dict[str, Any]:
    """Take out of ``flags`` all that are options of the job."""
    fields = pairs("--selector", flags.pop("selector", ()))
    arguments: dict[str, Any] = pairs("-a", flags.pop("argument", ()))
    arguments |= {f"extract.{name}": selector for name, selector in fields.items()}
    if flags.pop("ignore_robots", False):
        arguments["politeness.obey_robots"] = "false"
    if flags.pop("same_domain", False):
        arguments["scope"] = "host"
    return arguments | {name: value for name, value in flags.items() if value is not None}
