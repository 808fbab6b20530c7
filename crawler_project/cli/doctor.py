import click

from crawler_project.errors import printable


@click.command(
    "doctor",
    epilog="""\b
Examples:
  tiercrawl doctor""",
)
def command() -> int:
    """Try each tier on this machine, and say how to mend those that fail."""
    import platform

    import scrapy

    from crawler_project import __version__
    from crawler_project.demo.trials import home_problem, tier_problem
    from crawler_project.job.folders import home
    from crawler_project.tiers.tier import Tier

    click.echo(
        f"tiercrawl {__version__}, Scrapy {scrapy.__version__}, "
        f"Python {platform.python_version()}, {platform.system()} {platform.machine()}"
    )
    problems = {f"home ({home()})": home_problem()}
    problems |= {str(tier): tier_problem(tier) for tier in Tier}
    for name, problem in problems.items():
        click.echo(printable(f"{name}: {problem or 'works'}"))
    # Without a browser a job goes on, so only these two are fatal.
    return int(any(list(problems.values())[:2]))
