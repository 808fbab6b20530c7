import click

from crawler_project.cli import flags
from crawler_project.cli.search import advise, announce, json_option, limit_option, show
from crawler_project.errors import printable


@click.command(
    "related",
    epilog="""\b
Examples:
  tiercrawl related jobs/lamps https://shop.example/lamps/7
  tiercrawl related jobs/lamps https://shop.example/lamps/7 --limit 3 --json""",
)
@flags.job_argument
@click.argument("url")
@limit_option
@json_option
def command(job: str, store: str | None, url: str, limit: int, as_json: bool) -> None:
    """Suggest pages that share words and links with this one."""
    import dataclasses
    import json

    from crawler_project.cli.reading import reading
    from crawler_project.job.location import location_of
    from crawler_project.search import Suggestion, related
    from crawler_project.store.interface import StoreReader

    location = location_of(job, store)

    async def look(store: StoreReader) -> list[Suggestion]:
        await advise(store)
        return await related(store, location.folder, url, limit, announce=announce)

    suggestions = reading(location, look)
    if not suggestions:
        click.echo("No page has anything but menus in common with it.", err=True)
    for one in suggestions:
        if as_json:
            click.echo(json.dumps(dataclasses.asdict(one)))
        else:
            show(one.title, one.url, printable(", ".join(one.shared_words)))
