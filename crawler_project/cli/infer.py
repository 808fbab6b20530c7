"""The command that writes a job file from sample pages."""

from typing import Any

import click

from crawler_project.cli import flags


@flags.command(
    "tiercrawl infer https://shop.example/lamps > lamps.yaml",
    "tiercrawl infer https://shop.example/lamps/{1,2,3} --example 'price=£129.00' > lamp.yaml",
)
@click.argument("urls", metavar="URL...", nargs=-1, required=True)
@click.option(
    "-e",
    "--example",
    multiple=True,
    metavar="NAME=VALUE",
    help="A value that the first page shows. Repeat a name for a list.",
)
@click.option("--listing/--no-listing", default=None, help="Whether a page holds many records.")
@flags.argument_option
@flags.for_fetching
def infer_command(
    urls: tuple[str, ...], example: tuple[str, ...], listing: bool | None, **given: Any
) -> int:
    """Print a job file for pages like these, with no selector to write."""
    examples: dict[str, list[str]] = {}
    for text in example:
        [(name, value)] = flags.pairs("--example", [text]).items()
        if not name.strip() or not value.strip():
            raise click.BadParameter("expected NAME=VALUE", param_hint="--example")
        examples.setdefault(name.strip(), []).append(value)

    from crawler_project.cli.launch import settings_of
    from crawler_project.infer.job import infer_job
    from crawler_project.infer.job_file import job_text
    from crawler_project.infer.preview import print_preview
    from crawler_project.operations.sample import fetch_samples

    # Not what -a gives, which may be a password.
    carried = {name: given[name] for name in ("tier", "require", "rate") if given[name]}
    if given["ignore_robots"]:
        carried["politeness"] = {"obey_robots": False}
    settings = settings_of(given)
    status, samples = fetch_samples(urls, flags.arguments_of(given), settings)
    if status:
        return status
    pages = list(samples.values())
    plan = infer_job(pages, examples, listing=listing)
    print_preview(plan, pages)
    click.echo(job_text(plan, list(samples), carried), nl=False)
    return 0
