"""Mirrors a real DokuWiki as its administrator, and checks that its data has not changed.

    python -m benchmarks.wiki [tiercrawl's flags]

It needs Debian's dokuwiki and php-cli, and runs examples/wiki.yaml on a copy of that wiki. With
``-a crawl.actions=follow`` it shows what the links that act would have done.
"""

import hashlib
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).parent.parent
PASSWORD = "lamp-oil-7"
PAGES = ["start", *(f"lamps:lamp{n}" for n in range(4)), "how_to_delete_a_branch", "delete"]
# Reading a page makes DokuWiki write these for itself.
DERIVED = ("cache", "index", "log", "tmp")


def install(folder: Path) -> None:
    """A private wiki whose pages each have an older revision to revert to."""
    shutil.copytree("/usr/share/dokuwiki", folder, ignore_dangling_symlinks=True)
    shutil.copytree("/etc/dokuwiki", folder / "conf", dirs_exist_ok=True)
    (folder / "inc/preload.php").unlink()
    for name in (*DERIVED, "pages", "attic", "meta", "locks", "media", "media_attic", "media_meta"):
        (folder / "data" / name).mkdir(parents=True, exist_ok=True)
    settings = {"savedir": folder / "data", "useacl": 1, "superuser": "ann", "updatecheck": 0}
    lines = "".join(f"$conf['{name}'] = '{value}';\n" for name, value in settings.items())
    (folder / "conf/local.php").write_text(f"<?php\n{lines}")
    (folder / "conf/acl.auth.php").write_text("* @ALL 0\n")
    digest = hashlib.md5(PASSWORD.encode()).hexdigest()
    (folder / "conf/users.auth.php").write_text(f"ann:{digest}:Ann:ann@wiki.test:user\n")
    links = " ".join(f"[[:{page}]]" for page in PAGES)
    for edition in ("First", "Second"):
        saves = "".join(
            f"saveWikiText('{page}', '{edition} words of {page}. {links}', 'edit');"
            for page in PAGES
        )
        code = f"define('DOKU_INC', '{folder}/'); require DOKU_INC . 'inc/init.php'; {saves}"
        subprocess.run(["php", "-r", code], check=True, capture_output=True)
        time.sleep(1.1)  # A revision is named by its second.


def data_of(folder: Path) -> dict[Path, bytes]:
    """Pages, revisions, change logs, locks, media and settings."""
    files = [*(folder / "data").rglob("*"), *(folder / "conf").rglob("*")]
    return {
        path.relative_to(folder): path.read_bytes()
        for path in files
        if path.is_file()
        and path.relative_to(folder).parts[1] not in DERIVED
        and path.suffix not in (".meta", ".indexed")
        and not path.name.startswith("_htcookiesalt")
    }


def main() -> int:
    with tempfile.TemporaryDirectory() as name, socket.socket() as free:
        folder = Path(name)
        install(wiki := folder / "dokuwiki")
        before = data_of(wiki)
        free.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{free.getsockname()[1]}"
        free.close()
        php = ["php", "-d", f"session.save_path={folder}", "-S", address, "-t", str(wiki)]
        with subprocess.Popen(php, stderr=subprocess.DEVNULL) as server:
            env = {"SITE": f"http://{address}", "WIKI_USER": "ann", "WIKI_PASSWORD": PASSWORD}
            env |= {"TIERCRAWL_HOME": str(folder / "home"), "PYTHONPATH": str(ROOT)}
            shutil.copy(ROOT / "examples/wiki.yaml", folder)
            command = [sys.executable, "-m", "crawler_project.cli", "run", "wiki.yaml"]
            command += ["--rate", "off", "--max-pages", "300", *sys.argv[1:]]
            try:
                subprocess.run(command, cwd=folder, env=os.environ | env, check=True)
            finally:
                server.terminate()
        after = data_of(wiki)
        mirror = "".join(path.read_text() for path in (folder / "wiki").rglob("*.md"))
    changed = sorted(str(path) for path in before | after if before.get(path) != after.get(path))
    missing = [page for page in PAGES if f"Second words of {page}" not in mirror.replace("\\", "")]
    print(f"{len(PAGES) - len(missing)} of {len(PAGES)} pages mirrored", *missing, sep="\n  ")
    print(f"{len(changed)} of {len(before)} files changed", *changed, sep="\n  ")
    return int(bool(changed or missing))


if __name__ == "__main__":
    sys.exit(main())
