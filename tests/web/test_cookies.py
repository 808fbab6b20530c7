from contextlib import suppress
from http.cookiejar import CookieJar
from urllib.request import Request

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler_project.errors import UsageError
from crawler_project.web.cookies import escape_bytes, read_cookies_txt, restore_bytes

TEXT = (
    "# Netscape HTTP Cookie File\n"
    "site.test\tTRUE\t/\tFALSE\t99999999999\twide\ta=b\n"
    "#HttpOnly_site.test\tFALSE\t/in\tTRUE\t0\tsession\thunter2\n"
    "site.test\tFALSE\t/\tFALSE\t1\texpired\t\n"
)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("cookies") / "cookies.txt"

    def read(content):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_cookies_txt(path)

    return read


@pytest.mark.parametrize(
    ("url", "header"),
    [
        ("https://site.test/in", "session=hunter2; wide=a=b"),
        ("http://site.test/in", "wide=a=b"),
        ("https://www.site.test/", "wide=a=b"),
        ("https://other.test/in", None),
    ],
)
def test_cookies_go_where_they_belong(read, url, header):
    jar, request = CookieJar(), Request(url)
    for cookie in read(TEXT):
        jar.set_cookie(cookie)
    jar.add_cookie_header(request)
    assert request.get_header("Cookie") == header


@pytest.mark.parametrize(
    "content",
    [
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        TEXT.partition("\n")[2],
        TEXT.replace("\n", "\r\n\r\n"),
        TEXT.replace("\t", "    "),
        TEXT.replace("\t\n", "\n"),
        TEXT.replace("\t0\t", "\t-1\t").replace("\t1\t", "\t1.25\t").replace("TRUE", "true"),
    ],
)
def test_forms(read, content):
    assert list(map(vars, read(content))) == list(map(vars, read(TEXT)))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("# nothing", "no cookies"),
        ('[{"value": "hunter2"}]', "JSON"),
        (TEXT + "session=hunter2", ":5: expected"),
        pytest.param("#" * (16 * 2**20 + 1), "over 16 MB", id="large"),
    ],
)
def test_refusals_quote_nothing(read, content, message):
    with pytest.raises(UsageError, match=message) as caught:
        read(content)
    assert "hunter2" not in str(caught.value)


@given(st.lists(st.tuples(st.text("ab_#"), st.text('ab=#"% é').map(str.strip)), min_size=1))
def test_what_is_written_reads_back(read, pairs):
    text = "".join(f"a.test\tFALSE\t/\tFALSE\t0\t{name}\t{value}\n" for name, value in pairs)
    assert [(cookie.name, cookie.value) for cookie in read(text)] == pairs


@given(st.integers(0, len(TEXT)), st.binary(max_size=9))
def test_damage_gives_cookies_or_a_usage_error(read, place, noise):
    with suppress(UsageError):
        assert read(TEXT[:place].encode() + noise + TEXT[place + 2 :].encode())


def test_a_cookie_with_a_control_character_is_left_out_with_a_warning(read, caplog):
    assert len(read(TEXT + "site.test\tTRUE\t/\tFALSE\t0\todd\ta\x01b\n")) == 3
    assert "cookies.txt:5" in caplog.text


@given(st.binary())
def test_any_bytes_pass_through_the_jars_text(header):
    assert restore_bytes(escape_bytes(header).decode().encode()) == header
