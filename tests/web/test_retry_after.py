import pytest

from crawler_project.web.retry_after import retry_after

NOW = 784111717


@pytest.mark.parametrize(
    ("value", "seconds"),
    [
        (" 120 ", 120),
        ("1.5", 1.5),
        ("5, 5", 5),
        ("Sun, 06 Nov 1994 08:49:37 GMT", 60),
        ("Sunday, 06-Nov-94 08:49:37 GMT", 60),
        ("Sun Nov  6 08:49:37 1994", 60),
        ("Sat, 05 Nov 1994 08:49:37 GMT", 0),
        *((value, None) for value in ("", "-1", "soon", "inf", "Sun, 99 Nov 1994 08:49:37 GMT")),
    ],
)
def test_values(value, seconds):
    assert retry_after(value, NOW) == seconds


def test_a_date_is_measured_by_the_servers_clock():
    assert retry_after("Sun, 06 Nov 1994 08:49:37 GMT", 0, "Sun, 06 Nov 1994 08:49:30 GMT") == 7
