"""Write docs/report.png, the top of the demo site's report. `make picture` runs this."""

import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from crawler_project.browsers.chromium.discovery import find_chromium

PICTURE = Path(__file__).with_name("report.png")
WIDTH = 1100


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        demo = [sys.executable, "-m", "crawler_project.cli", "demo"]
        subprocess.run(demo, cwd=folder, check=True)
        browser = playwright.chromium.launch(
            executable_path=find_chromium(), args=["--host-resolver-rules=MAP * ~NOTFOUND"]
        )
        page = browser.new_page(viewport={"width": WIDTH, "height": 800})
        page.goto(Path(folder, "demo-report.html").as_uri())
        height = page.evaluate("document.querySelector('#links').offsetTop") - 20
        area = {"x": 0, "y": 0, "width": WIDTH, "height": height}
        page.screenshot(path=PICTURE, full_page=True, clip=area)


if __name__ == "__main__":
    main()
