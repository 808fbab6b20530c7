import json
import subprocess
import sys
import sysconfig
import venv

import pytest

from tests.needs import ROOT
from tests.shop import shop


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_renders_a_page_from_any_folder(shell, serve, source):
    """The dependencies are borrowed from this environment, so that nothing is downloaded."""
    folder = shell.folder
    venv.create(folder / "env")
    packages = sysconfig.get_path("purelib", vars={"base": folder / "env"})
    with open(f"{packages}/borrowed.pth", "w") as borrowed:  # noqa: PTH123
        borrowed.write(sysconfig.get_path("purelib"))
    target = f"git+file://{ROOT}"
    if source == "wheel":
        subprocess.run(["git", "clone", "-q", ROOT, folder / "clone"], check=True)
        build = [sys.executable, "-m", "build", "-q", "--wheel", "--no-isolation", "-o", folder]
        subprocess.run([*build, folder / "clone"], check=True)
        [target] = folder.glob("*.whl")
    pip = [folder / "env/bin/python", "-m", "pip", "install", "-q", "--no-index", "--no-deps"]
    subprocess.run([*pip, "--no-build-isolation", "--ignore-installed", target], check=True)

    url = serve(shop(2, scripted_every=1)).url()
    env = {name: value for name, value in shell.env.items() if "PYTHON" not in name}
    del env["SCRAPY_SETTINGS_MODULE"]
    scrape = [folder / "env/bin/tiercrawl", "scrape", url, "--selector", "price=.price"]
    record = json.loads(subprocess.check_output(scrape, cwd=folder / "env", env=env))
    assert (record["tier"], record["extracted"]["price"][:7]) == ("lightpanda", "0 euros")
    where = [folder / "env/bin/python", "-c", "import crawler_project as c; print(c.__file__)"]
    assert packages in subprocess.check_output(where, cwd=folder / "env", env=env, text=True)
