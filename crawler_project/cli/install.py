import click

from crawler_project.errors import TiercrawlError


@click.command(
    "install",
    epilog="""\b
Examples:
  tiercrawl install chromium""",
)
@click.argument("browser", type=click.Choice(["lightpanda", "chromium"]))
def command(browser: str) -> None:
    """Get a browser, and check that it renders a page."""
    import importlib.util
    import subprocess
    import sys

    from crawler_project.demo.trials import tier_problem
    from crawler_project.tiers.tier import Tier

    if not tier_problem(Tier(browser)):
        click.echo(f"{browser} is already installed, and works", err=True)
        return
    if browser == "chromium":
        installer = [sys.executable, "-m", "playwright", "install", "--no-shell", "chromium"]
        advice = "or install your system's package, as with `apt-get install chromium`"
    else:
        has_pip = importlib.util.find_spec("pip")
        pip = [sys.executable, "-m", "pip", "install"]
        uv = ["uv", "pip", "install", "--python", sys.executable]
        installer = [*(pip if has_pip else uv), "--only-binary=:all:", "lightpanda>=1.0.2,<2"]
        advice = "where it has no wheel, Chromium does its work"
    try:
        subprocess.run(installer, stdout=sys.stderr, check=True)
    except (OSError, subprocess.CalledProcessError):
        raise TiercrawlError(f"`{' '.join(installer)}` failed; {advice}") from None
    if problem := tier_problem(Tier(browser)):
        raise TiercrawlError(f"{browser} is installed, but does not work: {problem}")
    click.echo(f"{browser} is installed, and works", err=True)
