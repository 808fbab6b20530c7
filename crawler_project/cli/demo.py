import click

_DEMO_PORT = 8000
_PORT = click.IntRange(0, 65535)


@click.command(
    "demo",
    epilog="""\b
Examples:
  tiercrawl demo
  tiercrawl demo --serve
  tiercrawl demo --serve --port 8080""",
)
@click.option(
    "--serve",
    type=_PORT,
    is_flag=False,
    flag_value=_DEMO_PORT,
    metavar="[PORT]",
    help=f"Only serve it, until Ctrl-C.  [default port: {_DEMO_PORT}]",
)
@click.option("--port", type=_PORT, metavar="N", help="Serve it on this port; 0 is any free one.")
def command(serve: int | None, port: int | None) -> None:
    """Crawl a small bundled site, and show which tier each page took."""
    import threading
    from contextlib import suppress

    from crawler_project.demo.site import serving
    from crawler_project.demo.tour import tour

    with serving((serve or 0) if port is None else port) as origin:
        if serve is None:
            click.echo(f"Crawling the demo site at {origin}/", err=True)
            click.echo("\n".join(tour(origin)))
            return
        with suppress(KeyboardInterrupt):
            click.echo(f"{origin}/")
            threading.Event().wait()
