import random
from decimal import ROUND_HALF_UP, Decimal

import pytest

from dd_agents.extraction.number_format.codes import compile_format

ACCOUNTING = '_($* #,##0.00_);_($* (#,##0.00);_($* "-"??_);_(@_)'
SCALED = '[>=1000000]0.0,,"M";[>=1000]0.0,"K";0'


@pytest.mark.parametrize(
    ("code", "value", "text", "exact"),
    [
        ("General", 0.1 + 0.2, "0.3", None),
        ("General", 4111111111111, "4111111111111", None),
        ("General", 0.00001234, "0.00001234", None),
        ("General", 4111111111111112, "4111111111111112", None),
        ("General", 1.5e20, "1.5E+20", None),
        ('General" units"', -3, "-3 units", None),
        ("@", 12.5, "12.5", None),
        ("0.0%", 0.065, "6.5%", None),
        ("0%", 0.065, "7%", "0.065"),
        ("0.00", 2.675, "2.68", "2.675"),
        ("0", 2.5, "3", "2.5"),
        ("0.00", -0.001, "0.00", "-0.001"),
        ("#,##0", 999999999999999, "999,999,999,999,999", None),
        ('#,##0,"k"', 1234567.891, "1,235k", "1234567.891"),
        ('0.0,,"m"', 2500000, "2.5m", None),
        ("[$£-809]#,##0.00", -1234.5, "-£1,234.50", None),
        ("#,##0.00\\ [$€-407]", 1234.5, "1,234.50 €", None),
        ("#,##0.00 EUR", 5, "5.00 EUR", None),
        ("0.0 days", 5, "5.0 days", None),
        ("#,##0;[Red]#,##0", -1234.4, "-1,234", "-1234.4"),
        ("$0.00_);[Color3]$0.0", -5, "-$5.0", None),
        ("[Red][<-99]0;0", -5, "-5", None),
        ("[Blue]0;0", -5, "-5", None),
        ("0;[Red]0", -0.2, "0", "-0.2"),
        ('0" Dr";[Red]0" Cr"', -5, "5 Cr", None),
        ("+0;[Red]-0", -5, "-5", None),
        ("[Blue]0;[Blue]0", -5, "5", "-5"),
        ("#,##0_);[Red](#,##0)", -1234.4, "(1,234)", "-1234.4"),
        (ACCOUNTING, 1234.5, "$1,234.50", None),
        (ACCOUNTING, -1234.5, "$(1,234.50)", None),
        (ACCOUNTING, 0, "$-", None),
        ("00000000", 337, "00000337", None),
        ("00-00-00", 40210, "04-02-10", None),
        ("[<=9999999]###-####;(###) ###-####", 5551234567, "(555) 123-4567", None),
        (SCALED, 2450000, "2.5M", "2450000"),
        (SCALED, -12, "-12", None),
        ('"Yes";"Yes";"No"', 0, "No", None),
        ("0.0#", 1.5, "1.5", None),
        ("0.00E+00", 0.00009999, "1.00E-04", "0.00009999"),
        ("##0.0E+0", 12300, "12.3E+3", None),
        ("# ?/?", 2.75, "2 3/4", None),
        ("?/8", 0.3, "2/8", "0.3"),
        ("dd/mm/yyyy", 47562, "20/03/2030", None),
        ("mmm-yy", 47562, "Mar-30", "2030-03-20"),
        ("dddd, mmmm d, yyyy", 47562, "Wednesday, March 20, 2030", None),
        ("[$-407]d. mmmm yyyy", 47562, "20. März 2030", None),
        ("yyyy-mm-dd", 47562.99999999, "2030-03-20", "2030-03-20T23:59:59.999"),
        ("yyyy-mm-dd", 59, "1900-02-28", None),
        ("yyyy-mm-dd", -5, "-5", None),
        ("yyyy-mm-dd", 1e9, "1000000000", None),
        ("m/d/yy h:mm AM/PM", 47562.75, "3/20/30 6:00 PM", None),
        ("h:mm", 0.5 + 40 / 86400, "12:00", "12:00:40"),
        ("[h]:mm", 1.5, "36:00", None),
        ("[mm]:ss", 0.0625, "90:00", None),
        ("mm:ss.0", 61.5 / 86400, "01:01.5", None),
    ],
)
def test_a_number_reads_as_excel_shows_it_and_keeps_what_is_rounded_away(code, value, text, exact):
    assert compile_format(code).number(float(value)) == (text, exact)


def test_the_1904_system_counts_from_its_own_epoch():
    assert compile_format("yyyy-mm-dd", True).number(0.0) == ("1904-01-01", None)


def test_text_takes_the_fourth_section():
    assert compile_format('0;0;0;"Note: "@').text("late") == "Note: late"
    assert compile_format(ACCOUNTING).text is None


def test_rounding_agrees_with_decimal_arithmetic():
    chance = random.Random(4)
    for _ in range(3000):
        value = Decimal(chance.randrange(1, 10 ** chance.randint(1, 15))).scaleb(-chance.randint(0, 6))
        rounded = value.quantize(Decimal("0.01"), ROUND_HALF_UP)
        text, exact = compile_format("#,##0.00").number(float(value))
        assert text == f"{rounded:,}"
        assert Decimal(exact or rounded) == value


def test_no_format_code_raises():
    chance = random.Random(7)
    pieces = [*'0#?.,%/;@"\\_*[]ymdhsebg 18²', "E+", "AM/PM", "General", "[h]", "[>1]", "[$-407]", "00", "ss.0"]
    for _ in range(3000):
        show = compile_format("".join(chance.choices(pieces, k=chance.randint(1, 9)))).number
        for value in (0.0, -1.5, 45000.25, 1e308, 5e-324, float("inf"), float("nan")):
            assert isinstance(show(value)[0], str)
