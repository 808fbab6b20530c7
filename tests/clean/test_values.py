from contextlib import suppress
from datetime import UTC, date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler_project.clean.dates import read_date
from crawler_project.clean.numbers import CONVERSIONS
from crawler_project.clean.prices import read_price
from crawler_project.clean.redaction import redact_text
from crawler_project.errors import UnreadableError

KINDS = ("emails", "phones", "ssns")
NOW = datetime(2024, 3, 10, 9, 30, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "options", "amount", "currency"),
    [
        ("$1,299.50", {}, 1299.5, "USD"),
        ("1.299,50 €", {}, 1299.5, "EUR"),
        ("CHF 1 299.50", {}, 1299.5, "CHF"),
        ("CHF\xa01’299.–", {}, 1299, "CHF"),
        ("1.299 €", {}, 1299, "EUR"),
        ("1.299 €", {"decimal": "."}, 1.299, "EUR"),
        ("KWD 1.299", {}, 1.299, "KWD"),
        ("$0.125", {}, 0.125, "USD"),
        ("₹1,29,999.00", {}, 129999, "INR"),
        ("Rs.500", {"currency": "INR"}, 500, "INR"),
        ("35€99", {}, 35.99, "EUR"),
        ("-£5", {}, -5, "GBP"),
        ("Lamp - £5", {}, 5, "GBP"),
        ("2 for $5 (save 20%)", {}, 5, "USD"),
        ("From 12.50", {}, 12.5, None),
        ("$5", {"language": "en-CA"}, 5, "CAD"),
        ("$5", {"currency": "AUD"}, 5, "AUD"),
        ("5 €", {"currency": "AUD"}, 5, "EUR"),
        ("NZD $5", {}, 5, "NZD"),
        ("99 kr", {"language": "sv"}, 99, "SEK"),
        ("99 kr", {}, 99, "kr"),
        ("Free", {}, 0, None),
        (12, {"currency": "EUR"}, 12, "EUR"),
    ],
)
def test_price(text, options, amount, currency):
    assert read_price(text, **options) == (amount, currency)


@pytest.mark.parametrize(
    "text", ["Call us", "Free shipping", "$20 $15", "$10-20", "$1.2MM", "1.2.3", "$12 99", True, {}]
)
def test_a_price_is_never_guessed(text):
    with pytest.raises(UnreadableError):
        read_price(text)


@given(st.integers(0, 10**11), st.sampled_from([",.", ".,", " ,", "'.", "\u202f,"]))
def test_a_price_reads_back_in_any_style(cents, marks):
    text = f"{cents / 100:,.2f}".translate(str.maketrans(",.", marks))
    assert read_price(f"{text} €") == read_price(f"€{text}") == (cents / 100, "EUR")


@pytest.mark.parametrize(
    ("text", "options", "iso"),
    [
        ("2024-03-04", {"order": "dmy"}, "2024-03-04"),
        ("2024/03/04", {"language": "de"}, "2024-03-04"),
        ("2024-03-04T10:00:00Z", {}, "2024-03-04T10:00:00+00:00"),
        ("03/04/2024", {"language": "en-US"}, "2024-03-04"),
        ("03/04/2024", {"language": "en-gb"}, "2024-04-03"),
        ("03/04/2024", {"language": "pt-BR"}, "2024-04-03"),
        ("3.4.24", {"language": "de"}, "2024-04-03"),
        ("03/04/2024", {"language": "de", "order": "mdy"}, "2024-03-04"),
        ("13/04/2024", {}, "2024-04-13"),
        ("04/04/2024", {}, "2024-04-04"),
        ("3. März 2024", {"language": "de-AT"}, "2024-03-03"),
        ("2024年3月4日", {"language": "ja"}, "2024-03-04"),
        ("Last updated on March 3rd, 2024", {"language": "en"}, "2024-03-03"),
        ("Tue, 05 Mar 2024 10:00:00 +0100", {}, "2024-03-05T10:00:00+01:00"),
        (1700000000000, {}, "2023-11-14T22:13:20+00:00"),
        ("yesterday", {}, "2024-03-09"),
        ("vor 2 Stunden", {"language": "de"}, "2024-03-10T07:30:00+00:00"),
        ("yesterday 10:15", {}, "2024-03-09T10:15:00"),
    ],
)
def test_date(text, options, iso):
    assert read_date(text, now=NOW, **options) == iso


@pytest.mark.parametrize("language", [None, "en", "en-CA", "tlh"])
@pytest.mark.parametrize("text", ["03/04/2024", "Posted: 3-4-2024 10:00", "3/Apr/2024 or so"])
def test_day_and_month_are_never_guessed(text, language):
    with pytest.raises(UnreadableError):
        read_date(text, language=language)


@pytest.mark.parametrize(
    "text", ["soon", "March 2024", "3 March", "31/02/2024", "2024-13-01", "12", "2 months ago"]
)
def test_part_of_a_date_is_not_completed(text):
    with pytest.raises(UnreadableError):
        read_date(text, language="en-GB")


@given(st.dates(date(1970, 1, 1), date(2060, 1, 1)), st.sampled_from(["%d/%m/%Y", "%m.%d.%Y"]))
def test_a_date_is_right_or_refused(day, layout):
    if day.day > 12 or day.day == day.month:
        assert read_date(day.strftime(layout)) == day.isoformat()
    else:
        with pytest.raises(UnreadableError, match="ambiguous"):
            read_date(day.strftime(layout))


@pytest.mark.parametrize(
    ("kind", "text", "language", "value"),
    [
        ("int", "1,204 reviews", None, 1204),
        ("int", "1.204", None, 1204),
        ("int", "1.204", "en", None),
        ("int", "1,204.00", None, 1204),
        ("int", "9007199254740993", None, 9007199254740993),
        ("int", "−3 °C", None, -3),
        ("int", "A-3", None, 3),
        ("int", "4.5", None, None),
        ("int", "12k", None, 12000),
        ("float", "4,5", None, 4.5),
        ("float", "1.204", "de", 1204),
        ("float", "1.204", "en", 1.204),
        ("float", "1.204", None, None),
        ("float", "1e-3", None, 0.001),
        ("float", "1e999", None, None),
        ("float", "4.5 out of 5", None, None),
        ("bool", "Yes", None, True),
        ("bool", 0, None, False),
        ("bool", "maybe", None, None),
        ("str", 7, None, "7"),
    ],
)
def test_type(kind, text, language, value):
    if value is None:
        with pytest.raises(UnreadableError):
            CONVERSIONS[kind](text, language)
    else:
        assert CONVERSIONS[kind](text, language) == value


PIECES = [*"0123456789.,-/: $€%٣²", "2024", "000", "March", "ago", "days", "e", "kr"]


@given(st.lists(st.sampled_from(PIECES)).map("".join) | st.floats() | st.integers())
def test_any_value_is_read_or_refused(value):
    for read in (read_price, read_date, *CONVERSIONS.values()):
        with suppress(UnreadableError):
            read(value, language="en")


@pytest.mark.parametrize(
    ("text", "mark"),
    [
        ("jo.o'neil+x@mail.shop.test", "[email]"),
        ("078-05-1120", "[ssn]"),
        *((phone, "[phone]") for phone in ("(202) 555-0143", "1-202-555-0143", "202.555.0143")),
        *((phone, "[phone]") for phone in ("+44 (0)20 7946 0958", "+12025550143", "020 7946 0958")),
        *((phone, "[phone]") for phone in ("01 99 00 12 34", "030/23125123", "+1 (202) 555-0143")),
    ],
)
def test_redaction(text, mark):
    assert redact_text(f"Ask {text}. Or ({text})", KINDS) == f"Ask {mark}. Or ({mark})"


def test_redaction_leaves_other_numbers():
    text = (
        "2024-03-04 10:00:00 +0100, 03.04.2024 10:00, 01-02-2024, 1 299 000.50, logo@2x.png, "
        "ISBN 978-0-306-40615-7, 192.168.100.200, order 1234567890, v3.11.7, 1999-2024"
    )
    assert redact_text(text, KINDS) == text
