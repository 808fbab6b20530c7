"""Install a browser with its own installer."""

import subprocess
import sys
from importlib.util import find_spec

from crawler_project.errors import TiercrawlError

_LIGHTPANDA = "lightpanda>=1.0.2,<2"


def install_browser(browser: str) -> None:
    """Install ``chromium`` or ``lightpanda``. The installer's output goes to standard error."""
    if browser == "chromium":
        installer = [sys.executable, "-m", "playwright", "install", "--no-shell", "chromium"]
        advice = "or install your system's package, as with `apt-get install chromium`"
    else:
        pip = [sys.executable, "-m", "pip", "install"]
        uv = ["uv", "pip", "install", "--python", sys.executable]
        installer = [*(pip if find_spec("pip") else uv), "--only-binary=:all:", _LIGHTPANDA]
        advice = "where it has no wheel, Chromium does its work"
    try:
        subprocess.run(installer, stdout=sys.stderr, check=True)
    except (OSError, subprocess.CalledProcessError):
        raise TiercrawlError(f"`{' '.join(installer)}` failed; {advice}") from None
