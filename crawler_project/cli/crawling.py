"""The commands that start or resume a crawl."""

from typing import Any

import click

from crawler_project.cli import flags


@flags.command(
    "tiercrawl scrape https://example.com",
    "tiercrawl scrape https://example.com --selector heading=h1 --content markdown",
    "tiercrawl scrape https://example.com -o page.json",
)
@click.argument("url")
@flags.output_option(help="Gets the record, in place of standard output.")
@flags.for_records
@flags.for_fetching
def scrape_command(url: str, **given: Any) -> int:
    """Fetch one page, and print its record."""
    from crawler_project.cli.launch import outputs_of, settings_of
    from crawler_project.operations.run import launch, temporary_job

    settings = settings_of(given)
    outputs = outputs_of(given) or {"output": {"path": "-", "format": "jsonl"}}
    arguments = {"keep_pages": False} | flags.arguments_of(given) | {"url": [url]} | outputs
    with temporary_job() as temporary:
        return launch("batch", arguments, settings | temporary)


@flags.command(
    "tiercrawl batch urls.txt --content text -o pages.jsonl",
    "tiercrawl batch companies.xlsx --url-column Website --rows all -o companies.csv",
    "cat urls.txt | tiercrawl batch -",
)
@click.argument("file", type=click.Path(allow_dash=True))
@flags.for_running
@flags.for_starting
@flags.for_lists
@flags.for_records
@flags.for_fetching
def batch_command(file: str, **given: Any) -> int:
    """Fetch exactly the URLs in a list."""
    from crawler_project.cli.launch import start

    return start("batch", given, urls=file)


@flags.command(
    "tiercrawl crawl https://example.com --depth 3 -o pages.jsonl",
    "tiercrawl crawl https://example.com -o sitemap.xml:sitemap",
    "tiercrawl crawl https://example.com --sitemap --content markdown -o pages:markdown",
    "tiercrawl crawl https://example.com --check external,assets --fail-on broken",
)
@click.argument("urls", metavar="URL...", nargs=-1, required=True)
@click.option("--sitemap", is_flag=True, help="Also take URLs from the site's sitemaps.")
@flags.for_running
@flags.for_starting
@flags.for_following
@flags.for_records
@flags.for_fetching
def crawl_command(urls: tuple[str, ...], sitemap: bool, **given: Any) -> int:
    """Follow links from a URL."""
    from crawler_project.cli.launch import start

    seeds: dict[str, Any] = {"url": list(urls)}
    if sitemap:
        if all(url.lower().endswith((".xml", ".gz", ".txt", ".rss")) for url in urls):
            return start("sitemap", given, **seeds)
        seeds["crawl.sitemaps"] = "auto"
    return start("site", given, **seeds)


@flags.command("tiercrawl probe urls.txt -o tiers.jsonl")
@click.argument("file", type=click.Path(allow_dash=True))
@flags.for_running
@flags.for_starting
@flags.for_lists
@flags.for_records
@flags.for_fetching
def probe_command(file: str, **given: Any) -> int:
    """Tell which tier each URL in a list needs, and why."""
    from crawler_project.cli.launch import start

    return start("probe", given, urls=file)


@flags.command("tiercrawl run lamps.yaml", "tiercrawl run lamps.yaml --max-pages 10 -o trial.csv")
@click.argument("file", metavar="JOB.yaml", type=click.Path())
@click.option(
    "--spider",
    type=click.Choice(["site", "batch", "sitemap", "probe"]),
    help="By default batch for a file with only `urls`, and otherwise site.",
)
@flags.for_running
@flags.for_starting
@flags.for_following
@flags.for_records
@flags.for_fetching
def run_command(file: str, spider: str | None, **given: Any) -> int:
    """Run a job file."""
    from crawler_project.cli.launch import start
    from crawler_project.job.readers.merge import read_options
    from crawler_project.operations.run import spider_for

    chosen = {name: given[name] for name in ("argument", "selector", "depth", "check", "store")}
    options = read_options(flags.arguments_of(chosen) | {"config": file})
    return start(spider or spider_for(options), given, config=file)


@flags.command(
    "tiercrawl resume site-20261225-093000-4f2a",
    "tiercrawl resume jobs/lamps --retry-failed --rate 30/m",
)
@flags.job_argument
@click.option("--retry-failed", is_flag=True, help="Try the pages that failed again.")
@flags.argument_option
@flags.for_running
@flags.for_fetching
def resume_command(job: str, retry_failed: bool, **given: Any) -> int:
    """Go on with a job, as it was started."""
    from crawler_project.cli.launch import start_again

    return start_again(job, given, {"TIERCRAWL_RETRY_FAILED": retry_failed})


@flags.command(
    "tiercrawl refresh jobs/lamps",
    "tiercrawl refresh jobs/lamps --all --max-pages 500",
    "tiercrawl refresh jobs/lamps --watch",
)
@flags.job_argument
@click.option("--all", "everything", is_flag=True, help="Every page, and not only those due.")
@click.option("--watch", is_flag=True, help="Keep going, and sleep until the next page is due.")
@flags.argument_option
@flags.for_running
@flags.for_fetching
def refresh_command(job: str, everything: bool, watch: bool, **given: Any) -> int:
    """Revisit the pages of a finished job that are due."""
    from crawler_project.cli.launch import start_again
    from crawler_project.cli.watch import refresh_forever

    if watch:
        return refresh_forever(job, given)
    return start_again(job, given, {"TIERCRAWL_REVISIT": "all" if everything else "due"})
