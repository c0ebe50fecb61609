"""Conditional formats are worked out from the saved values, and are a gap where they cannot be."""

import struct

import pytest
from sheets.workbooks import build, edit, on_layer, read

from dd_agents.extraction.formats.sheets import xlsx
from dd_agents.extraction.formats.sheets.biff_rules import BiffRules
from dd_agents.extraction.formats.sheets.book import Book, DefinedName
from dd_agents.extraction.formats.sheets.colours import Colours
from dd_agents.extraction.formats.sheets.display import CellStyle, CellStyles, ErrorValue
from dd_agents.extraction.formats.sheets.formulas import evaluate
from dd_agents.extraction.formats.sheets.formulas.tokens import Decompiler

VALUES = [5.0, "Leeds", ErrorValue("#N/A"), True, -2.5, 5.0]  # A1 to A6
NAMES = [DefinedName("Rate", "'Bob''s'!$A$1"), DefinedName("Loop", "Loop"), DefinedName("Left", "XFD1")]


def evaluator():
    cells = [(row, 1, value, CellStyle()) for row, value in enumerate(VALUES, 1)]
    return evaluate.Evaluator(Book({"Bob's": lambda: cells}, NAMES), "Bob's")


def holds(formula):
    return evaluator().holds(formula, (1, 2), (1, 2))


@pytest.mark.parametrize(
    "formula",
    [
        "A1",
        "1+2*3=7",
        "-2^2=4",
        "0.1+0.2=30%",
        'A2="LEEDS"',
        "A2>A1",
        'AND(B9=0,B9="",ISBLANK(B9))',
        'A1&"x"="5x"',
        "rate=Left",
        "IF(A4,A1,A3)=5",
        "AND(ISNA(A3),ISERROR(1/0),NOT(ISERR(A3)))",
        'NOT(ISERROR(SEARCH("eed",A2)))',
        'RIGHT(A2,LEN("ds"))="ds"',
        "MOD(ROW(),2)+COLUMN(C1)=4",
        "ROUND(A5,0)=-3",
        "SUM(A4:A6,1)=3.5",
        'COUNTIF($A$4:$A$9,A1)+COUNTIF(A4:A6,"<0")=2',
        "_xlfn.ISODD(MAX(1:1))",
    ],
)
def test_a_true_condition_holds_and_its_opposite_does_not(formula):
    assert (holds(formula), holds(f"NOT({formula})")) == (True, False)


@pytest.mark.parametrize("formula", ["A3=1", "A3<>1", "A2+1", "A2", "1/0"])
def test_a_condition_that_is_an_error_does_not_hold(formula):
    assert holds(formula) is False


@pytest.mark.parametrize(
    "formula",
    ["", "A1>TODAY()", "Other!A1", "Loop", "Unnamed", "[1]Bob!A1", "T[x]=1", "A1:A2=5", "LEN(", "(" * 5000],
    ids=lambda formula: formula[:12],
)
def test_what_is_not_known_is_not_guessed(formula):
    assert holds(formula) is None


def test_only_references_without_a_dollar_move_with_the_cell():
    one = evaluator()
    assert [one.holds("A1=$A$1", (1, 2), (row, 2)) for row in (1, 2, 6)] == [True, False, True]
    assert [one.holds("ROW(A1)<A1", (1, 1), (row, 1)) for row in (1, 6)] == [True, False]


def with_rules(*rules, values=(5, -7)):
    def fill(workbook, sheet):
        sheet.write_column("A1", values, workbook.add_format({"num_format": "0;0"}))
        for rule, look in rules:
            rule = {"type": "formula", "criteria": rule} if isinstance(rule, str) else rule
            sheet.conditional_format("A1:A1048576", rule | {"format": workbook.add_format(look)})

    return build(fill)


def column(reading):
    return [row[0] for row in reading.pages[0].tables[0].rows]


def test_a_sign_that_a_rules_colour_shows_is_a_minus_and_one_that_nothing_shows_is_in_the_exact_value(tmp_path):
    assert column(read(xlsx, with_rules(("=A1<0", {"font_color": "red"})), tmp_path)) == ["5", "-7"]
    plain = read(xlsx, with_rules(), tmp_path)
    assert (column(plain), plain.pages[0].tables[0].exact_values) == (["5", "7"], {"A2": "-7"})


def test_the_first_rule_counts_most_and_may_stop_the_others(tmp_path):
    stop = {"type": "cell", "criteria": "between", "minimum": 9, "maximum": 1, "stop_if_true": True}
    rules = (stop, {"bold": True}), ("=TRUE", {"num_format": "0.0"}), ("=TRUE", {"num_format": "0%"})
    assert column(read(xlsx, with_rules(*rules), tmp_path)) == ["5", "-7.0"]


def test_a_rule_that_cannot_be_worked_out_is_a_gap_only_where_it_could_change_the_text(tmp_path):
    assert not read(xlsx, with_rules(("=A1>TODAY()", {"bg_color": "yellow"})), tmp_path).gaps
    reading = read(xlsx, with_rules(("=A1>TODAY()", {"num_format": "0"})), tmp_path)
    assert column(reading) == ["5", "7"]
    assert [(gap.code, gap.reason[-13:]) for gap in reading.gaps] == [("unread_content", "shows cell A2")]


def test_a_rule_that_asks_for_too_much_work_is_a_gap(tmp_path, monkeypatch):
    monkeypatch.setattr(evaluate, "_MAX_STEPS", 500)
    data = with_rules(("=COUNTIF(A:A,A1)>1", {"font_strikeout": True}), values=range(300))
    assert [gap.code for gap in read(xlsx, data, tmp_path).gaps] == ["unread_content"]


def test_a_rule_in_the_extension_of_excel_2010_counts(tmp_path):
    extension = (
        '<extLst><ext xmlns:x="x14"><x:conditionalFormatting><x:cfRule type="expression"><x:f>Debtors!$A$1=A1</x:f>'
        "<x:dxf><font><strike/></font></x:dxf></x:cfRule><x:sqref>A1:A2</x:sqref></x:conditionalFormatting></ext></extLst>"
    )
    data = edit(with_rules(), {"xl/worksheets/sheet1.xml": lambda xml: xml.replace("</work", f"{extension}</work")})
    assert on_layer(read(xlsx, data, tmp_path).pages[0], "deleted") == [("A1", "5")]


def test_the_number_formats_that_excel_2007_adds_to_the_rules_of_an_xls_file():
    """No free program writes these records, so they are written from [MS-XLS]."""
    code, true = b'"USD "0', b"\x1d\x01"
    restyle = struct.pack("<IHHHB", 1 << 25, 1, 5 + len(code), len(code), 0) + code
    new_restyle = struct.pack("<I", len(restyle)) + restyle
    cells = struct.pack("<HH8xH4H", 1, 7 << 1, 1, 1, 1, 1, 1)
    head = struct.pack("<BBHH", 2, 0, len(true), 0)
    records = [
        (0x1B0, cells),
        (0x1B1, head + bytes(6) + true),
        (0x87B, struct.pack("<12xIHH4xBB", 0, 7, 0, 0, 1) + new_restyle),
        (0x879, bytes(12) + cells),
        (0x87A, bytes(12) + head + new_restyle + true),
    ]
    rules = BiffRules(CellStyles(), Colours(), Decompiler(False)).read(records)
    found = [(rule.areas, rule.condition, rule.restyle.format.number(5)[0]) for rule in rules]
    assert found == [([(2, 2, 2, 2)], "TRUE", "USD 5")] * 2
