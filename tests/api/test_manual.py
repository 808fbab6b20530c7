import re

import crawler_project
from crawler_project.demo.site import serving
from tests.needs import ROOT

PAGE = (ROOT / "docs/api.md").read_text()


def test_the_examples_run(shell):
    with serving() as origin:
        script = ""
        for example in re.findall(r"(?s)```python\n(.*?)```", PAGE):
            if module := re.match(r"# (\w+\.py)\n", example):
                (shell.folder / module[1]).write_text(example)
            else:
                script += example.replace("https://example.com", origin)
        (shell.folder / "examples.py").write_text(script)
        run = shell.finish(shell.start("examples"))
    assert (run.status, run.stderr) == (0, "")
    assert set(run.stdout.splitlines()) >= {
        "http Arc lamp",
        "http_status 404",
        f"{origin}/lamps/4 Studio floodlight",
        """["Banker's lamp", 'Choosing a bulb']""",
        "3 records",
        "finished {'http': 6}",
        "6 []",
        "best: Paper lantern {'unchanged': 6}",
        "[{'from': 'http', 'reason': 'require'}]",
    }
    assert len((shell.folder / "lamps.csv").read_text().splitlines()) == 7


def test_every_public_name_exists_and_is_described():
    for name in crawler_project.__all__:
        assert getattr(crawler_project, name).__name__ == name
        assert f"`{name}`" in PAGE
    for name in vars(crawler_project.Job):
        assert name.startswith("_") or f"`{name}(" in PAGE
