"""The command that serves a language model over the Model Context Protocol."""

from importlib.util import find_spec

import click

from crawler_project.cli import flags
from crawler_project.errors import UsageError, missing_extra


@flags.command("tiercrawl mcp", "tiercrawl mcp --allow-private --rate 5/s")
@click.option("--allow-private", is_flag=True, help="Let calls reach private addresses.")
@click.option("--rate", metavar="N/s", help="To one host, over all calls.  [default: 1/s]")
@click.option("--tier", type=click.Choice(["http", "lightpanda", "chromium"]), help="Force one.")
def mcp_command(allow_private: bool, **options: str | None) -> None:
    """Let a language model scrape, crawl and search, as an MCP server."""
    if find_spec("mcp") is None:
        raise UsageError(missing_extra("tiercrawl mcp", "mcp"))
    from crawler_project.api.mcp_server import serve

    serve(options, allow_private=allow_private)
