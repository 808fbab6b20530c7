"""Users' files read alike in every encoding that the docs promise."""

import io

import pytest

from crawler_project.errors import UsageError
from crawler_project.web.lists import read_list
from crawler_project.web.text_files import open_text

PLAIN = "https://a.test/x\n"
TEXTS = {
    "short": "a.test\n",
    "one accent": "name: é\n",
    "accent last": "https://a.test/café",
    "signs": "url;name\nhttps://a.test/;Müller €5 “x”\n",
    "late accent": PLAIN * 20_000 + "https://a.test/ü\n",
    "accent across blocks": "x" * (2**15 - 1) + "é\n",
    "accents across the sample's end": "x" + "é " * 2**15,
    "another declaration": "# coding: koi8-r\nname: é\n",
}


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
)
@pytest.mark.parametrize("name", TEXTS)
def test_a_file_gives_the_text_that_was_saved(name, encoding):
    assert open_text(io.BytesIO(TEXTS[name].encode(encoding))).read() == TEXTS[name]


def test_a_list_that_changes_its_encoding_is_refused(tmp_path):
    path = tmp_path / "urls.txt"
    accented = "https://a.test/é\n"
    path.write_bytes((accented + PLAIN * 3000).encode() + accented.encode("cp1252"))
    with pytest.raises(UsageError, match="save it as UTF-8"):
        list(read_list(path))
