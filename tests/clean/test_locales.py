"""Prices, numbers and dates are read as the page's readers would read them, or not at all."""

from datetime import UTC, datetime

import pytest
from babel.numbers import format_compact_decimal, format_currency

from crawler_project.clean.dates import read_date
from crawler_project.clean.numbers import to_float, to_int
from crawler_project.clean.prices import read_price
from crawler_project.errors import UnreadableError
from crawler_project.llm.questions import fits

LOCALES = """en-US en-GB en-IN en-CA en-AU de-DE de-CH fr-FR fr-CA es-ES es-MX pt-BR it-IT nl-NL
    pl-PL ru-RU uk-UA tr-TR sv-SE da-DK cs-CZ ja-JP zh-CN zh-TW ko-KR hi-IN ar-EG fa-IR id-ID vi-VN
    th-TH he-IL bn-BD""".split()  # noqa: SIM905


@pytest.mark.parametrize(
    ("text", "language", "amount", "currency"),
    [
        ("79¢", None, 0.79, "USD"),
        ("79p", None, 0.79, "GBP"),
        ("2 for 99p", "en-GB", 0.99, "GBP"),
        ("£1.50p", "en-GB", 1.5, "GBP"),
        ("99c", "en-AU", 0.99, "AUD"),
        ("49 Cent", "de", 0.49, "EUR"),
        ("3万円", None, 30_000, "JPY"),
        ("1億2,500万円", "ja", 125_000_000, "JPY"),
        ("1万5000円(税込)", "ja", 15_000, "JPY"),
        ("1억 2천5백만원", "ko", 125_000_000, "KRW"),
        ("1.5万元", "zh-TW", 15_000, "TWD"),
        ("₹1.2 Cr", None, 12_000_000, "INR"),
        ("Rs. 45 Lakhs", "en-IN", 4_500_000, "INR"),
        ("₹45 L", "en-IN", 4_500_000, "INR"),
        ("Rs. 1,29,999/-", "en-IN", 129_999, "INR"),
        ("15 тыс. ₽", None, 15_000, "RUB"),
        ("от 1,5 млн руб.", "ru", 1_500_000, "RUB"),
        ("$1.2M", None, 1_200_000, "USD"),
        ("£2.5bn", "en-GB", 2.5e9, "GBP"),
        ("£1.2m", "en-GB", 1.2e6, "GBP"),
        ("45 k€", "fr", 45_000, "EUR"),
        ("1,250 Mio. €", "de", 1_250_000, "EUR"),
        ("1,2 million d'euros", "fr", 1_200_000, "EUR"),
        ("R$ 350 mil", "pt-BR", 350_000, "BRL"),
        ("Rp 1,5 M", "id", 1.5e9, "IDR"),
        ("3.5 ล้านบาท", "th", 3_500_000, "THB"),
        ("١٬٢٩٩٫٥٠ ر.س", "ar-SA", 1299.5, "SAR"),
        ("￥１，２９９", "zh-CN", 1299, "CNY"),
        ("24€95", "fr", 24.95, "EUR"),
        ("1 299€95", "fr", 1299.95, "EUR"),
        ("$24⁹⁵", None, 24.95, "USD"),
        ("$24.95¹", None, 24.95, "USD"),
        ("$24.95$24.95", None, 24.95, "USD"),
        ("24,95 €24,95€", "de", 24.95, "EUR"),
        ("$3.499", "en-US", 3.499, "USD"),
        ("1,799 €/l", "de", 1.799, "EUR"),
        ("$15.990", "es-CL", 15_990, "CLP"),
        ("Rp 15.000", "en", 15_000, "IDR"),
        ("499:- kr", "sv", 499, "SEK"),
        ("kr 499,-", "en-NO", 499, "NOK"),
        ("5 $US", "fr-CA", 5, "USD"),
        ("$5 CAD", "en-US", 5, "CAD"),
        ("ab 19,99 €", "de", 19.99, "EUR"),
        ("500g $5", "en", 5, "USD"),
        ("24:95 kr", "sv", 24.95, "SEK"),
        ("15к руб", "ru", 15_000, "RUB"),
        ("29,9 ct/kWh", "de", 0.299, "EUR"),
        ("$5 each", "en", 5, "USD"),
        ("$5/100g", "en", 5, "USD"),
        ("$5 per 2 m", "en", 5, "USD"),
        ("12 €/m²", "de", 12, "EUR"),
        ("Price in EUR: 5", "en", 5, "EUR"),
        *((f"$15 {rest}", "en", 15, "USD") for rest in ("B&W", "B-stock", "per million words")),
        *((text, "en", 15, "USD") for text in ("$15.00Add", "$15lb", "$15 (30ct)", "3 nights $15")),
        ("$15 Free 30-day returns", "en", 15, "USD"),
        ("₹1,499 M.R.P.", "en-IN", 1499, "INR"),
        ("$500 MN", "es-MX", 500, "MXN"),
        ("€ 275.000 k.k.", "nl", 275_000, "EUR"),
        ("AU $20.00", "en", 20, "AUD"),
        ("US $20.00", "en-CA", 20, "USD"),
        ("Vitamin C $20", "en", 20, "USD"),
        ("$1,299", "es", 1299, "USD"),
        ("1.299 €", "en", 1299, "EUR"),
        ("1万2,900円", "ja", 12_900, "JPY"),
        ("¥1,980-", "ja", 1980, "JPY"),
        ("992 рубля", "ru", 992, "RUB"),
        *((text, "en", 49, None) for text in ("49 a month", "49 plus tax", "49.00 In stock")),
        ("19,99 TTC", "fr", 19.99, None),
        ("1,980 税込", "ja", 1980, None),
        ("500 тенге", "ru", 500, None),
    ],
)
def test_price(text, language, amount, currency):
    assert read_price(text, language=language) == (amount, currency)


@pytest.mark.parametrize(
    ("text", "language"),
    [
        *((text, "en") for text in ("$5MM", "$5 mil", "$5 grand", "$1.299", "$1½", "$24.")),
        *((text, "en") for text in ("Save $5", "$5 off", "Up to $50", "($5.00)", "£1 50p")),
        *((text, "en") for text in ("€20€15", "$10k-20k", "$10 or 20", "$3.49⁹", "15 xyz ₽")),
        *((text, "en") for text in (".99¢", "¢99", "$5-million", "$5 (in thousands)")),
        *((text, "en") for text in ("$25 L", "$19.99 M", "$5 CR", "30 days")),
        *((text, "de") for text in ("5 T€", "5 TEUR", "50 Rp.")),
        *((text, "zh") for text in ("5角", "9块9", "8折")),
        ("1,5 mkr", "sv"),
        ("24'95 €", "es"),
        ("3억 5천", "ko"),
        ("10 bis 20 €", "de"),
        ("de 10 à 20 €", "fr"),
        ("20€15€", "fr"),
        ("12x R$ 99", "pt-BR"),
        ("1,000〜2,000円", "ja"),
        ("3〜5万円", "ja"),
        ("3万五千円", "ja"),
        ("1万5", "zh"),
        ("3元5角", "zh"),
        ("100 руб. 50 коп.", "ru"),
        ("79p", "ru"),
        ("1tr2", "vi"),
        ("Rp1,5M", "id"),
    ],
)
def test_what_may_be_another_amount_is_unreadable(text, language):
    with pytest.raises(UnreadableError):
        read_price(text, language=language)


@pytest.mark.parametrize("language", LOCALES)
def test_what_cldr_writes_reads_back(language):
    locale = language.replace("-", "_")
    for amount in (0.79, 1299.0, 1234567.5):
        text = format_currency(amount, "EUR", locale=locale, numbering_system="default")
        assert read_price(text, language=language) == (amount, "EUR"), text
    for number in (1200, 35_000, 2_500_000, 12_000_000, 4_100_000_000):
        text = format_compact_decimal(number, format_type="long", locale=locale, fraction_digits=2)
        assert to_int(text, language) == number, text


@pytest.mark.parametrize(
    ("text", "language", "number"),
    [
        ("12k", None, 12_000),
        ("1.2M followers", "en", 1_200_000),
        ("1,2 k abonnés", "fr", 1200),
        ("3,4 Mio. Aufrufe", None, 3_400_000),
        ("12 B", "tr", 12_000),
        ("2 Billionen", "de", 2e12),
        ("2 mil millones", "es", 2e9),
        ("1.2万次播放", "zh", 12_000),
        ("조회수 3.4만회", "ko", 34_000),
        ("१२,३४,५६७", "hi", 1_234_567),
        ("۱۲٫۵", "fa", 12.5),
        ("–5", None, -5),
        *((text, "en", 5) for text in ("5 m", "5m", "5 km", "5MB", "5L", "5 mi", "5 m²", "5W")),
        ("5千克", "zh", 5),
        *((text, "en", None) for text in ("2700K", "300 K", "2m views", "5 mil", "10³", "1 ½")),
        ("1.250M", None, None),
        *((text, "en", None) for text in ("18k white gold", "4K TV", "Size 32B")),
        ("12 mn de lecture", "fr", 12),
    ],
)
def test_number(text, language, number):
    if number is None:
        with pytest.raises(UnreadableError):
            to_float(text, language)
    else:
        assert to_float(text, language) == number


@pytest.mark.parametrize(
    ("text", "language", "iso"),
    [
        ("5 March 2024, 10:00 IST", "en-IN", "2024-03-05T10:00:00+05:30"),
        ("5 July 2024, 10:00 (IST)", "en-IE", "2024-07-05T10:00:00+01:00"),
        ("Tue Mar 05 10:00:00 IST 2024", "he", "2024-03-05T10:00:00+02:00"),
        ("July 4, 2024 10:00 ET", None, "2024-07-04T10:00:00-04:00"),
        ("July 4, 2024 10:00 a.m. E.T.", "en", "2024-07-04T10:00:00-04:00"),
        ("Jan. 4, 2024, 10 a.m. PT", "en", "2024-01-04T10:00:00-08:00"),
        ("July 4, 2024 10:00 Eastern Time", "en", "2024-07-04T10:00:00-04:00"),
        ("2024-03-05 10:00 CST", "zh-CN", "2024-03-05T10:00:00+08:00"),
        ("March 5, 2024 10:00 CST", "en-US", "2024-03-05T10:00:00-06:00"),
        ("5 March 2024 10:00 PST", "en-PH", "2024-03-05T10:00:00+08:00"),
        ("5 March 2024 10:00 PST", "en", "2024-03-05T10:00:00-08:00"),
        ("5 June 2024 10:00 BST", "en-GB", "2024-06-05T10:00:00+01:00"),
        ("5 March 2024 10:00 AST", "en-SA", "2024-03-05T10:00:00+03:00"),
        ("5 March 2024 10:00 CET", "en", "2024-03-05T10:00:00+01:00"),
        ("5 March 2024 10:00 +0530 (IST)", None, "2024-03-05T10:00:00+05:30"),
        ("5 March 2024 IST", None, "2024-03-05"),
        ("yesterday 10:15 PT", "en", "2024-03-03T10:15:00-08:00"),
        ("29 กุมภาพันธ์ พ.ศ. 2567", "th-TH", "2024-02-29"),
        ("๕ มี.ค. ๒๕๖๗", "th", "2024-03-05"),
        ("05/03/2567", "th-TH", "2024-03-05"),
        ("2567-03-05", "th", "2024-03-05"),
        ("5 มีนาคม 2024", "th", "2024-03-05"),
        ("令和6年3月5日", "ja", "2024-03-05"),
        ("113/03/05", "zh-TW", "2024-03-05"),
        ("12 October 1492", "en", "1492-10-12"),
        *(("5 March 2024 10:00 IST", language, None) for language in (None, "en", "en-US")),
        ("5 March 2024 10:00 cst", "en", None),
        ("5 March 2024 10:00 EST", "en-AU", None),
        ("November 3, 2024 1:30 am ET", "en-US", None),
        ("5 มี.ค. 67", "th", None),
        ("05/03/2567", "en-GB", None),
        ("۱۴۰۲/۱۲/۱۵", "fa", None),
        ("1445-08-24", "ar", None),
        ("R6.3.5", "ja", None),
        ("Fri 5 Jul 2024 10.30 BST", "en-GB", "2024-07-05T10:30:00+01:00"),
        ("2024年3月5日(火) 10:00", "ja", "2024-03-05T10:00:00"),
        ("5 Mar 24 - 10:00", "en-GB", "2024-03-05T10:00:00"),
        ("July 4, 2024 10:00:00 -04", "en", "2024-07-04T10:00:00-04:00"),
        *((f"July {rest}", "en", None) for rest in ("4-6, 2024", "4, 2024 10:00-11:00")),
    ],
)
def test_date(text, language, iso):
    now = datetime(2024, 3, 5, 2, 0, tzinfo=UTC)
    if iso is None:
        with pytest.raises(UnreadableError, match="ambiguous"):
            read_date(text, language=language, now=now)
    else:
        assert read_date(text, language=language, now=now) == iso


def test_a_value_with_two_readings_is_still_of_its_type():
    assert fits("03/04/2024", "date", None)
    assert fits("5 March 2024 10:00 IST", "date", None)
    assert fits("1.204", "float", None)
    assert not fits("$20 $15", "price", None)
