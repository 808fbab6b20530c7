"""Does examples/graphql.yaml get every row of a real GraphQL API, though it is killed on the way?

python -m venv /tmp/datasette && /tmp/datasette/bin/pip install datasette datasette-graphql
python -m benchmarks.graphql /tmp/datasette/bin/datasette
"""

import argparse
import csv
import shutil
import socket
import sqlite3
import subprocess
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

from tests.crawling import Shell, wait_for
from tests.needs import ROOT
from tests.ports import free_port

ROWS = [(n, f"Lampe n° {n}", n * 0.25) for n in range(1, 2551)]
BY_HAND = "paginate={jsonpath: $.data.lamps.pageInfo.endCursor, body: variables.after}"


@contextmanager
def datasette(program, folder):
    with closing(sqlite3.connect(folder / "shop.db")) as db, db:
        db.execute("CREATE TABLE lamps (id INTEGER PRIMARY KEY, name TEXT, price FLOAT)")
        db.executemany("INSERT INTO lamps VALUES (?, ?, ?)", ROWS)
    port = free_port()

    def listens():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    command = [program, folder / "shop.db", "--port", str(port)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            wait_for(listens)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


def rows_after_kill(origin, folder, *flags):
    """Run the example, kill it once it has some rows, and run it again."""
    folder.mkdir()
    shutil.copy(ROOT / "examples" / "graphql.yaml", folder)
    command = ("run", "graphql.yaml", "--job-dir", "job", "-o", "lamps.csv", "-o", "lamps.jsonl")
    lines = folder / "lamps.jsonl"
    with closing(Shell(folder, {"SITE": origin})) as shell:
        first = shell.start("crawler_project.cli", *command, *flags)
        wait_for(lambda: lines.exists() and lines.stat().st_size)
        first.kill()
        first.wait()
        before = len(lines.read_bytes().splitlines())
        shell.tiercrawl(*command, *flags, "--rate", "off")
    with (folder / "lamps.csv").open(encoding="utf-8-sig") as file:
        rows = [(int(row["id"]), row["name"], float(row["price"])) for row in csv.DictReader(file)]
    return before, rows


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("datasette", help="the program, with datasette-graphql installed beside it")
    program = parser.parse_args().datasette
    with tempfile.TemporaryDirectory() as name, datasette(program, Path(name)) as origin:
        for label, flags in {"auto": (), "by hand": ("-a", BY_HAND)}.items():
            before, rows = rows_after_kill(origin, Path(name, label), *flags)
            print(
                f"paginate {label}: killed at {before}, ended with {len(rows)} of {len(ROWS)} rows"
            )
            if rows != ROWS:
                raise SystemExit("the rows differ from the table's")


if __name__ == "__main__":
    main()
