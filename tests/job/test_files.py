import asyncio
import hashlib
import re

import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from crawler_project.errors import OutputError
from crawler_project.job.files import FileFolder, file_name


@pytest.mark.parametrize(
    ("path", "content_type", "offered", "wanted"),
    [
        ("/media/Desk%20Lamp.JPG?v=2", "image/png", "", "desk-lamp.jpg"),
        ("/photos/7/", "image/png; q=1", "", "7.png"),
        ("/get.php?id=7", "application/pdf", "", "get.pdf"),
        ("/get?id=7", "", "Résumé.tar.gz", "resume.tar.gz"),
        ("/a/..%2F..%5C.bashrc", "", "", "file.bashrc"),
        ("/x", "", "../../CON", "con"),
        ("/", "", "", "file"),
    ],
)
def test_a_name_says_what_the_file_is(path, content_type, offered, wanted):
    name = file_name(f"https://shop.example{path}", content_type, offered=offered)
    assert re.sub(r"-[\da-f]{16}", "", name) == wanted


@seed(1)
@given(st.text(max_size=300), st.text(max_size=300))
def test_a_name_is_safe_and_its_urls_own(path, offered):
    names = {file_name(f"https://shop.example/{one}{path}", offered=offered) for one in "aA"}
    assert len(names) == 2
    assert all(re.fullmatch(r"[a-z\d_][a-z\d_.-]{16,98}[a-z\d]", name) for name in names)


def test_a_file_appears_only_when_it_is_whole(tmp_path):
    folder = FileFolder(tmp_path / "files")

    async def chunks(fails):
        yield b"ab"
        FileFolder(folder.path).close()  # Another worker ends meanwhile.
        assert not (folder.path / "a.txt").exists()
        if fails:
            raise ConnectionResetError
        yield b"c"

    with pytest.raises(ConnectionResetError):
        asyncio.run(folder.save("a.txt", chunks(fails=True)))
    saved = asyncio.run(folder.save("a.txt", chunks(fails=False)))
    folder.close()
    assert saved == ("a.txt", 3, hashlib.sha256(b"abc").hexdigest())
    assert {path.name: path.read_bytes() for path in folder.path.iterdir()} == {"a.txt": b"abc"}


def test_a_folder_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "files").touch()
    with pytest.raises(OutputError, match=r"cannot save a file in .*files"):
        asyncio.run(FileFolder(tmp_path / "files").save("a.txt", b"abc"))
