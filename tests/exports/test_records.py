"""Units, rows and tables."""

import csv
import io
import json

import duckdb
import openpyxl
import pytest

from dd_agents.exports import spreadsheets
from dd_agents.exports.spreadsheets import Worksheet, csv_cell, write_csv, write_xlsx
from dd_agents.exports.stream import write_documents
from dd_agents.exports.units import bigquery_schema
from dd_agents.model import Block, Document, Merge, Page, Table, make_gap

FORMULAS = ["=1+1", "+cmd|' /C calc'!A0", "-2+3", "@SUM(A1)", " =1", "\t=1", "{=1}", "<r><t>x</t></r>"]


def contract():
    blocks = [
        Block("Term", "heading", box=(72, 80.123, 200, 95)),
        Block("Ten years,\nfrom “today”."),
        Block("five years", layer="deleted"),
        Block("Why?", layer="comment"),
    ]
    tables = [Table([["a", None]]), Table([["Revenue", None], ["2030", "1,204"]], [Merge(0, 0, 1, 2)])]
    return Document(
        path="Legal/all.zip!/msa.pdf",
        uri="file:///room/Legal/all.zip",
        sha256="ab" * 32,
        status="incomplete",
        extracted_at="2030-01-02T03:04:05Z",
        pages=[Page(1, method="pdfium", blocks=blocks, tables=tables), Page(2)],
        gaps=[make_gap("ocr_off", "page 2 is a scan", [2])],
    )


def locked():
    return Document(path="locked.pdf", gaps=[make_gap("password_required", "it needs a password")])


def records(documents, format, **options):
    out = io.BytesIO()
    count = write_documents(documents, format, out, **options)
    found = [json.loads(line) for line in out.getvalue().splitlines()]
    assert count == len(found)
    return found


def test_duckdb_loads_units_under_the_bigquery_schema(tmp_path):
    with (tmp_path / "units.jsonl").open("wb") as out:
        write_documents([contract(), locked()], "units", out)
    types = {"STRING": "VARCHAR", "INTEGER": "BIGINT", "FLOAT": "DOUBLE", "TIMESTAMP": "TIMESTAMP"}
    columns = {column["name"]: types[column["type"]] for column in bigquery_schema()}
    units = duckdb.connect().read_json(str(tmp_path / "units.jsonl"), columns=columns)
    assert units.select("filename, page_number, unit_type, unit_index, word_count, bbox_y0, warning").fetchall() == [
        ("msa.pdf", 1, "heading", 1, 1, 80.12, None),
        ("msa.pdf", 1, "paragraph", 2, 4, None, None),
        ("msa.pdf", 1, "comment", 3, 1, None, None),
        ("msa.pdf", 2, "gap", 4, 0, None, "ocr_off: page 2 is a scan"),
        ("locked.pdf", None, "gap", 1, 0, None, "password_required: it needs a password"),
    ]
    assert units.select("year(extracted_at)").fetchall()[0] == (2030,)


def test_every_unit_has_the_schemas_fields_and_the_required_ones_are_set():
    for unit in records([contract(), locked()], "units"):
        assert list(unit) == [column["name"] for column in bigquery_schema()]
        assert None not in [unit[column["name"]] for column in bigquery_schema() if column["mode"] == "REQUIRED"]


@pytest.mark.parametrize(
    ("given", "recorded"),
    [
        (None, "file:///room/Legal/all.zip!/msa.pdf"),
        ("gs://deal/x.zip", "gs://deal/x.zip!/msa.pdf"),
        ("gs://deal/", "gs://deal/Legal/all.zip!/msa.pdf"),
    ],
)
def test_a_source_uri_names_the_file_or_the_room(given, recorded):
    unit = records([contract()], "units", source_uri=given, schema_version="2.1")[0]
    assert (unit["source_uri"], unit["schema_version"]) == (recorded, "2.1")


def test_a_choice_of_pages_marks_the_units_and_adds_none():
    document = Document(path="a", pages=[Page(2, blocks=[Block("x")])], gaps=[make_gap("not_selected", "some", [1])])
    assert [(unit["page_number"], unit["warning"]) for unit in records([document], "units")] == [
        (2, "not_selected: some")
    ]


def test_a_row_previews_the_text_and_gives_the_true_counts():
    document = contract()
    document.pages[0] = Page(1, method="ocr:tesseract", blocks=[Block("x" * 60_000)])
    row, failed = records([document, locked()], "rows")
    assert (len(row["text"]), row["char_count"], row["text_truncated"]) == (50_000, 60_002, True)
    assert [(len(page["text"]), page["char_count"], page["ocr_status"]) for page in row["pages"]] == [
        (2_000, 60_000, "read"),
        (0, 0, "ocr_off"),
    ]
    assert (row["warnings"], row["error"]) == (["ocr_off: page 2 is a scan"], None)
    assert (failed["status"], failed["error"]) == ("failed", "password_required: it needs a password")


def test_tables_count_from_one():
    assert records([contract()], "tables")[1] == {
        "path": "Legal/all.zip!/msa.pdf",
        "page": 1,
        "index": 2,
        "rows": [["Revenue", None], ["2030", "1,204"]],
        "merged": [{"row": 0, "column": 0, "rows": 1, "columns": 2}],
    }


def test_no_csv_cell_starts_a_formula():
    out = io.BytesIO()
    write_csv([FORMULAS[:6], ["a;=1+1", "Zoë", None, 5]], out)
    assert list(csv.reader(io.StringIO(out.getvalue().decode("utf-8-sig")))) == [
        ["'" + formula for formula in FORMULAS[:6]],
        ["a;'=1+1", "Zoë", "", "5"],
    ]


@pytest.mark.parametrize("amount", ["-1,234.50", "-1.234,50", "+5%", "-$12", "-12 €", "-", "(1,234)"])
def test_a_signed_amount_is_left_alone(amount):
    assert csv_cell(amount) == amount


def workbook(*sheets):
    out = io.BytesIO()
    write_xlsx(sheets, out)
    return openpyxl.load_workbook(out)


def test_every_xlsx_string_is_stored_as_that_string():
    [row] = workbook(Worksheet("a", [[*FORMULAS, "http://example.com", "007"]])).active.rows
    assert [cell.value for cell in row] == [*FORMULAS, "http://example.com", "007"]
    assert {(cell.data_type, cell.hyperlink) for cell in row} == {("s", None)}


def test_worksheets_get_legal_distinct_names_and_keep_their_merges():
    merges = [Merge(0, 0, 1, 2), Merge(0, 1, 2, 1)]
    book = workbook(Worksheet("a/b" + "c" * 40, [["Title", None]], merges), Worksheet("A:B" + "c" * 40, []))
    assert book.sheetnames == ["a b" + "c" * 28, "A B" + "c" * 24 + " (2)"]
    assert (book.active["A1"].value, list(map(str, book.active.merged_cells.ranges))) == ("Title", ["A1:B1"])


def test_what_does_not_fit_excel_is_carried_over_or_marked(monkeypatch):
    monkeypatch.setattr(spreadsheets, "_MAX_ROWS", 2)
    first, second = workbook(Worksheet("a", [["x" * 40_000], [2], [3]]))
    assert first["A1"].value.endswith("does not fit in a cell]")
    assert list(second.values) == [(3,)]


def test_a_comment_on_a_hidden_sheet_is_a_hidden_unit():
    page = Page(1, "sheet", blocks=[Block("x"), Block("why", layer="comment")], hidden=True)
    assert [unit["unit_type"] for unit in records([Document(path="a", pages=[page])], "units")] == ["hidden"] * 2
