import csv
import re
import shlex

import yaml

from tests.needs import ROOT
from tests.sites import html

SKILL = ROOT / "skills" / "dataset" / "SKILL.md"


def test_the_front_matter_is_that_of_an_agent_skill():
    front = yaml.safe_load(SKILL.read_text().split("---\n")[1])
    assert front["name"] == SKILL.parent.name
    assert 0 < len(front["description"]) <= 1024
    assert set(front) <= {"name", "description", "license", "compatibility", "allowed-tools"}


def test_every_command_runs_in_the_order_given(shell, serve):
    cards = "".join(f'<li><a href="/p/{n}">Lamp {n}</a> <b>£{n}.50</b></li>' for n in range(4))
    routes = {f"/p/{n}": html(f"Lamp {n}", f'<b class="price">£{n}.50</b>') for n in range(4)}
    site = serve(routes | {"/": html("Lamps", f"<ul>{cards}</ul>")})
    values = {"START_URL": site.url(), "ITEM_PATH": "/p/"}
    values |= {"NAME_VALUE": "Lamp 1", "PRICE_VALUE": "£1.50"}
    values |= {f"SAMPLE_{n}": site.url(f"/p/{n}") for n in (1, 2, 3)}
    text = re.sub("|".join(values), lambda name: values[name[0]], SKILL.read_text())
    job = shell.folder / "job.yaml"
    for language, block in re.findall(r"```(\w*)\n(.*?)```", text, re.DOTALL):
        if language == "yaml":
            edited = yaml.safe_load(job.read_text()) | yaml.safe_load(block)
            job.write_text(yaml.safe_dump(edited | {"rate": "off"}))
            continue
        for line in block.splitlines():
            command, _, target = line.partition(" > ")
            program, *arguments = shlex.split(command)
            assert program == "tiercrawl"
            run = shell.tiercrawl(*arguments)
            if target:
                (shell.folder / target).write_text(run.stdout)
    with (shell.folder / "dataset.csv").open(encoding="utf-8-sig") as file:
        found = {row["name"]: float(row["price"]) for row in csv.DictReader(file)}
    assert found == {f"Lamp {n}": n + 0.5 for n in range(4)}
    assert (shell.folder / "dataset.parquet").stat().st_size
