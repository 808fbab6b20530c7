import click


@click.command(
    "demo",
    epilog="""\b
Examples:
  tiercrawl demo
  tiercrawl demo --serve 8000""",
)
@click.option("--serve", "port", type=click.IntRange(0, 65535), help="Only serve it, on this port.")
def command(port: int | None) -> None:
    """Crawl a small bundled site, and show which tier each page took."""
    import threading

    from crawler_project.demo.site import serving
    from crawler_project.demo.tour import tour

    with serving(port or 0) as origin:
        if port is not None:
            click.echo(f"{origin}/")
            threading.Event().wait()
        click.echo(f"Crawling the demo site at {origin}/", err=True)
        for line in tour(origin):
            click.echo(line)
