"""A long sheet is kept in pieces, and every answer is what it would be from the sheet in one."""

import io
import random
import sqlite3
from contextlib import closing

import lxml.html
import msgspec
import openpyxl
import PIL.Image
import pytest
from openpyxl.comments import Comment
from openpyxl.drawing.image import Image
from openpyxl.formatting.rule import CellIsRule
from openpyxl.styles import Font
from openpyxl.workbook.defined_name import DefinedName
from rooms import PROJECT, extract, ingest, make_room
from sheets.formatted_xlsb import formatted_xlsb
from sheets.workbooks import build, read

import dd_agents
from dd_agents.citations.verify import verify_quote
from dd_agents.config import limits
from dd_agents.config.settings import Settings
from dd_agents.exports.files import write_tree
from dd_agents.exports.markdown import page_markdown
from dd_agents.exports.stream import write_documents
from dd_agents.extraction.formats import text
from dd_agents.extraction.formats.sheets import overflow, pages, row_stream, xlsb, xlsb_records, xlsx
from dd_agents.fields.question import page_texts
from dd_agents.ingestion import long_sheets, run
from dd_agents.ingestion.extract import streaming_file
from dd_agents.ingestion.workers import Workers
from dd_agents.model import Document, Page, pieces
from dd_agents.model.streamed import StreamedSheet
from dd_agents.review.app import create_app
from dd_agents.store import comparison
from dd_agents.store.records import decode_page

ROWS = 2_500
PATHS = ("ledger.csv", "book.xlsx")


def row(number):
    name = random.Random(number).choice(["Müller Straße GmbH", "Acme, Inc.", "Ørsted *A/S*", "北京商贸"])
    return [f"INV-{number:06}", name, f"secret{number}", number + 0.255, "overdue" if number % 100 == 0 else "paid"]


def ledger(delimiter=";"):
    lines = [delimiter.join(map(str, row(number))) for number in range(2, ROWS)]
    lines[1500:1500] = ["", f'late{delimiter}"two\nlines"{delimiter * 5}="007"']
    return "\r\n".join([delimiter.join(["Invoice", "Customer", "Code", "Amount", "State"]), *lines])


def workbook(path):
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.append(["Invoice", "Customer", "Code", "Amount", "State"])
    for number in range(2, ROWS):
        sheet.append(row(number))
        sheet.cell(number, 4).number_format = "0.0"
        sheet.row_dimensions[number].hidden = number % 700 == 1
    sheet.column_dimensions["C"].hidden = True
    sheet.merge_cells("E2001:E2002")
    sheet["A2222"].comment = Comment("Disputed by the buyer", "Audit")
    sheet["D2400"].font = Font(strike=True)
    sheet["E1300"].hyperlink = "https://example.com/dunning"
    book.defined_names["Total"] = DefinedName("Total", attr_text="Sheet!$D$2")
    book.create_sheet("Notes").append(["INV-000007", "was written off"])
    book.save(path)


def in_small_pieces(patch):
    patch.setattr(pieces, "LONG_SHEET_CHARS", 20_000)
    patch.setattr(pieces, "PIECE_CHARS", 2_000)
    patch.setattr(text, "_LONG_FILE_BYTES", 20_000)
    patch.setattr(text, "_STRETCH_CHARS", 9_000)
    patch.setattr(row_stream, "_BLOCKS_AT_ONCE", 7)
    patch.setattr("dd_agents.extraction.formats.sheets.sheet._MOST_LOOSE_CELLS", 3_000)
    patch.setattr(long_sheets, "_PIECES_A_BATCH", 5)
    patch.setattr(overflow, "_MOST_HELD_BYTES", 1_000)


@pytest.fixture(scope="module")
def rooms(tmp_path_factory):
    """The same files, stored whole and in pieces."""
    folder = tmp_path_factory.mktemp("long")
    files = make_room(folder / "room", {"ledger.csv": ledger()})
    workbook(files / "book.xlsx")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pages, "BLOCK_CELLS", 200)
        patch.setattr(run, "Workers", lambda settings, _: Workers(settings, start_inline=True))
        whole = ingest(files, folder / "whole")
        in_small_pieces(patch)
        cut = ingest(files, folder / "cut")
    assert count(folder / "whole", "pieces") == 0
    assert count(folder / "cut", "pieces") > 60
    return whole, cut


def count(out, table):
    with closing(sqlite3.connect(out / "room.sqlite")) as connection:
        return connection.execute(f"SELECT count(*) FROM {table}").fetchone()[0]


def timeless(document):
    return msgspec.structs.replace(document, extracted_at="")


@pytest.mark.parametrize("path", PATHS)
def test_the_pieces_join_to_the_same_document(rooms, path):
    whole, cut = rooms
    assert timeless(cut.document(path)) == timeless(whole.document(path))


@pytest.mark.parametrize("format", ["text", "markdown", "json", "units", "tables", "rows"])
def test_an_export_is_the_same_though_no_sheet_is_held(rooms, format):
    whole, cut = io.BytesIO(), io.BytesIO()
    write_documents(map(timeless, rooms[0].documents()), format, whole)
    write_documents(map(timeless, rooms[1].store.streamed_documents()), format, cut)
    assert cut.getvalue().split(b",") == whole.getvalue().split(b",")


@pytest.mark.parametrize("kind", ["tables", "tables-csv"])
def test_files_of_tables_are_the_same(rooms, kind, tmp_path):
    write_tree(rooms[0].documents(), kind, tmp_path / "whole")
    write_tree(rooms[1].store.streamed_documents(), kind, tmp_path / "cut")
    whole, cut = ([file.read_bytes() for file in sorted(folder.glob("[bl]*"))] for folder in tmp_path.iterdir())
    assert whole and whole == cut


def test_a_workbook_of_tables_is_the_same_and_leaves_nothing_behind(rooms, tmp_path):
    write_tree(rooms[0].documents(), "tables-xlsx", tmp_path / "whole")
    write_tree(rooms[1].store.streamed_documents(), "tables-xlsx", tmp_path / "cut")
    whole, cut = (
        [(one.title, list(one.values), str(one.merged_cells)) for one in openpyxl.load_workbook(file)]
        for file in tmp_path.glob("*/book.xlsx.tables.xlsx")
    )
    assert whole == cut and whole[0][2] == "E2001:E2002"
    assert len(list((tmp_path / "cut").iterdir())) == len(list((tmp_path / "whole").iterdir()))


@pytest.mark.parametrize("format", ["markdown", "tables"])
def test_extract_streams_a_long_sheet(monkeypatch, tmp_path, format):
    workbook(tmp_path / "book.xlsx")
    whole, cut = io.BytesIO(), io.BytesIO()
    write_documents([extract(tmp_path / "book.xlsx")], format, whole)
    in_small_pieces(monkeypatch)
    with streaming_file(str(tmp_path / "book.xlsx"), Settings(ocr="never", ocr_backend="tesseract")) as document:
        assert isinstance(document.pages[0], StreamedSheet)
        write_documents([document], format, cut)
    assert cut.getvalue() == whole.getvalue()


def test_a_model_is_sent_the_same_parts_of_a_streamed_sheet(rooms):
    whole, cut = rooms[0].document("book.xlsx"), rooms[1].store.streamed_document("book.xlsx")
    assert page_texts(cut.pages[0], has_image=False) == page_texts(whole.pages[0], has_image=False)


def test_shared_strings_past_those_at_hand_are_read_back(monkeypatch, tmp_path):
    def fill(book, sheet):
        for number in range(300):
            sheet.write_row(number, 0, row(number))
        sheet.write_rich_string(300, 0, "Fee is ", book.add_format({"font_strikeout": True}), "not ", "due")

    expected = read(xlsx, data := build(fill), tmp_path)
    monkeypatch.setattr("dd_agents.extraction.formats.sheets.xlsx_cells._PIECE_CHARS", 500)
    monkeypatch.setattr(overflow, "_MOST_LOOSE_STRINGS", 10)
    monkeypatch.setattr(overflow, "_MOST_HELD_BYTES", 100)
    assert read(xlsx, data, tmp_path).pages == expected.pages
    assert "Fee is due" in expected.pages[0].text


@pytest.mark.parametrize("chunk", [9, 13, 64])
def test_xlsb_records_are_whole_wherever_a_chunk_ends(monkeypatch, tmp_path, chunk):
    expected = read(xlsb, formatted_xlsb(), tmp_path)
    monkeypatch.setattr(xlsb_records, "_CHUNK_BYTES", chunk)
    assert read(xlsb, formatted_xlsb(), tmp_path).pages == expected.pages


def test_many_sheets_that_could_each_be_held_are_not(monkeypatch, tmp_path):
    def fill(book, first):
        for sheet in (first, book.add_worksheet(), book.add_worksheet()):
            for number in range(500):
                sheet.write_row(number, 0, row(number))
        book.add_worksheet().write(0, 0, "Total")

    expected = extract(data := build(fill))
    in_small_pieces(monkeypatch)
    monkeypatch.setattr("dd_agents.extraction.formats.sheets.sheet.LONG_SHEET_CHARS", 10_000)
    assert list(read(xlsx, data, tmp_path).more_rows) == [2, 3]
    assert extract(data).pages == expected.pages


@pytest.mark.parametrize("choice", [{}, {"text": False}, {"tables": False}, {"pages": "2"}])
def test_a_long_workbook_with_a_picture_is_read_as_a_short_one_is(monkeypatch, tmp_path, choice):
    book = openpyxl.Workbook()
    for number in range(800):
        book.active.append(row(number))
    PIL.Image.effect_noise((300, 120), 80).save(tmp_path / "logo.png")
    book.active.add_image(Image(tmp_path / "logo.png"), "G2")
    book.active["A700"].comment = Comment("Disputed", "Audit")
    book.create_sheet("Notes").append(["a", "b"])
    book.save(tmp_path / "book.xlsx")
    expected = extract(tmp_path / "book.xlsx", ocr="never", workers=1, **choice)
    in_small_pieces(monkeypatch)
    assert timeless(extract(tmp_path / "book.xlsx", ocr="never", workers=1, **choice)) == timeless(expected)


@pytest.mark.parametrize("path", PATHS)
def test_the_replies_of_a_page_add_up_to_its_markdown(rooms, path):
    whole, cut = rooms
    expected, got, offset = page_markdown(whole.document(path).pages[0]), "", 0
    while offset is not None:
        reply = cut.get_page_content(path, 1, 1, offset=offset)
        got += reply["pages"][0]["text"]
        offset = reply["next"] and reply["next"]["offset"]
    assert got == expected
    assert cut.get_page_content(path, offset=77_777) == whole.get_page_content(path, offset=77_777)


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize("offset", [0, 690, 1_499, 1_995, ROWS - 3, ROWS + 5])
def test_tables_start_at_any_row(rooms, path, offset):
    whole, cut = (room.get_tables(path, offset=offset) for room in rooms)
    assert cut["table_count"] == whole["table_count"]
    assert bool(cut["tables"]) == bool(whole["tables"])
    for ours, theirs in zip(cut["tables"], whole["tables"], strict=False):
        size = len(ours["rows"])
        assert (ours["rows"], ours["row_numbers"]) == (theirs["rows"][:size], theirs["row_numbers"][:size])
        for key in ("index", "label", "row_count", "first_row", "column_letters"):
            assert ours[key] == theirs[key]
        assert ours["hidden_rows"] == [number for number in theirs["hidden_rows"] if number in ours["row_numbers"]]
        assert ours["merged"] == [merge for merge in theirs["merged"] if merge["row"] < ours["first_row"] + size]
        assert ours["exact_values"].items() <= theirs["exact_values"].items()
        assert len(ours["exact_values"]) >= (size - 1) * (path == "book.xlsx" and ours["page_number"] == 1)


def quotes():
    for number in range(1_980, 2_040):  # across the ends of several pieces
        yield f"{row(number)[4]} INV-{number + 1:06}"
    yield from ("INV-000007", "Disputed by the buyer", "paid INV-001402", "INV-001401", "INV-002480")
    yield from (f"INV-002300 {row(2300)[1]} 2300.3", f"INV-002300 {row(2300)[1]} secret2300", "INV-001000 … secret1010")
    yield from ("INV-00230", "INV-000040 … INV-002300", f"INV-002300 {row(2300)[1]} secret2301", "two lines")


@pytest.mark.parametrize("path", PATHS)
def test_a_quote_gets_the_same_answer(rooms, path):
    for quote in quotes():
        whole, cut = (room.verify_citation(path, quote) for room in rooms)
        if not whole["found"] and "secret2301" not in quote:  # many rows are as near
            whole, cut = whole["verdict"], cut["verdict"]
        assert cut == whole, quote


@pytest.fixture(scope="module")
def alike(tmp_path_factory):
    """More pieces than one stripe of filters has, all with the same letters, and one odd row near the end."""
    folder = tmp_path_factory.mktemp("alike")
    lines = [f"Delivery {number},500.00,unpaid" for number in range(30_000)]
    lines[29_000] = "Refund zq,-500.00,paid"
    files = make_room(folder / "room", {"a.csv": "\n".join(["Memo,Amount,State", *lines])})
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pages, "BLOCK_CELLS", 200)
        patch.setattr(run, "Workers", lambda settings, _: Workers(settings, start_inline=True))
        in_small_pieces(patch)
        room = ingest(files, folder / "out")
    assert count(folder / "out", "pieces") > 250
    return room


@pytest.mark.parametrize("quote", ["paid", "zq", "Refund", "Refund … paid", "Delivery 28999 … Refund"])
def test_a_true_quote_is_found_among_rows_that_all_have_its_letters(alike, quote):
    assert "29002" in alike.verify_citation("a.csv", quote)["occurrences"][0]["label"]


@pytest.mark.parametrize(("quote", "is_cut_short"), [("elivery", True), ("Delivery … void", False), ("xyz", False)])
def test_a_false_quote_reads_few_pieces_and_says_if_it_left_any(alike, monkeypatch, quote, is_cut_short):
    decoded = []
    monkeypatch.setattr(
        "dd_agents.store.pieces.decode_piece", lambda data: decoded.append(1) or pieces.decode_piece(data)
    )
    answer = alike.verify_citation("a.csv", quote)
    assert (answer["found"], "only the likeliest" in answer["reason"]) == (False, is_cut_short)
    assert 0 < len(decoded) < 40


def test_a_quote_never_runs_over_the_pieces_that_were_left_out(rooms):
    _, cut = rooms
    _, content_id = cut.store.find("ledger.csv")
    page = cut.store.with_blocks(content_id, cut.store.shells(content_id)[0], [0, 50])
    seam = next(index for index, number in enumerate(page.block_numbers) if number != index)
    quote = f"{page.blocks[seam - 1].text.split()[-1]} {page.blocks[seam].text.split()[0]}"
    assert verify_quote(Document(path="a", pages=[Page(1, "sheet", blocks=page.blocks, tables=page.tables)]), quote)[
        "found"
    ]
    assert not verify_quote(Document(path="a", pages=[page]), quote)["found"]


def test_a_quote_is_found_without_its_document_and_at_its_own_place(rooms):
    whole, cut = rooms
    assert cut.verify_citation("", "secret2345") == whole.verify_citation("", "secret2345")
    assert cut.verify_citation("book.xlsx", "INV-000007", 2)["label"] == "book.xlsx, sheet “Notes”, cell A1"
    assert not cut.verify_citation("book.xlsx", "overdue", 2)["found"]


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize(
    "query", ["overdue", "ecret234", "muller strasse", "orsted", "商贸", "paid INV-0020", "*", "none"]
)
def test_search_in_file_gives_the_same_matches(rooms, path, query):
    for offset in (0, 20, 600):
        whole, cut = (room.search_in_file(path, query, offset=offset) for room in rooms)
        assert (cut["matches"], cut["next_offset"]) == (whole["matches"], whole["next_offset"])
        assert cut["total_matches"] == whole["total_matches"] or "Counting stopped" in cut["note"]


def test_search_cites_the_cell(rooms):
    whole, cut = ([(hit["label"], hit["layer"]) for hit in room.search("secret2345")["hits"]] for room in rooms)
    assert sorted(cut) == sorted(whole) != []


@pytest.mark.parametrize(("quote", "query"), [("secret2345", ""), ("", "secret2345"), ("", "secret2345 unheard")])
def test_the_review_page_opens_at_the_row(rooms, quote, query):
    _, cut = rooms
    asked = {"path": "ledger.csv", "page": 1, "quote": quote, "q": query}
    key = {"Authorization": "Bearer key", "Host": "127.0.0.1:9"}
    shown = create_app(cut, "key", 9).test_client().get("/view/document", query_string=asked, headers=key).text
    assert lxml.html.fromstring(shown).xpath("//tr[.//mark]/th/text()") == ["2347"]
    assert ">previous<" in shown and ">next<" in shown and "also marked" not in shown


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_long_file_is_decoded_as_a_short_one_is(monkeypatch, encoding):
    data = ("sep=,\nName,Sum\n" + "Plain Ltd,12\n" * 3_000 + "Müller Straße für Bäcker,€ 5\n").encode(encoding)
    in_small_pieces(monkeypatch)
    monkeypatch.setattr("dd_agents.decoding._SAMPLE_BYTES", 4_096)
    (table,) = extract(data, workers=1).pages[0].tables
    assert (table.rows[0], table.rows[-1]) == (["Name", "Sum"], ["Müller Straße für Bäcker", "€ 5"])


def test_one_very_wide_row_costs_no_cell(monkeypatch):
    data = ("a,b\n" + "x,1\n" * 25_000 + ",".join(["w"] * 900) + "\ny,2\n").encode()
    in_small_pieces(monkeypatch)
    (page,) = extract(data, workers=1).pages
    assert [number for table in page.tables for number in table.row_numbers] == list(range(1, 25_004))
    assert sum(len(table.rows) * len(table.column_letters) for table in page.tables) < 600_000
    assert all(page.tables[block.table].rows[block.first_row][0] == block.text[0] for block in page.blocks)


def test_rows_past_the_limit_are_a_gap_and_the_others_are_kept(monkeypatch):
    in_small_pieces(monkeypatch)
    monkeypatch.setattr(limits, "MAX_SHEET_CELLS", 5_000)
    document = extract(ledger().encode())
    assert (document.status, document.pages[0].tables[0].row_numbers[-1]) == ("incomplete", 1_000)
    assert [(gap.code, "after row 1,000" in gap.reason) for gap in document.gaps] == [("limit_exceeded", True)]


def test_without_tables_the_text_is_still_whole(monkeypatch):
    expected = extract(ledger().encode(), tables=False)
    in_small_pieces(monkeypatch)
    got = extract(ledger().encode(), tables=False)
    assert (got.text, got.pages[0].tables) == (expected.text, [])


def test_a_store_of_format_1_has_its_long_sheets_cut_and_forgets_them_whole(tmp_path, monkeypatch, rooms):
    (tmp_path / "room.sqlite").write_bytes((PROJECT / "tests/fixtures/store-1.sqlite").read_bytes())
    path, sheet = "Finance/Revenue by Customer.xlsx", rooms[0].document("book.xlsx").pages[0]
    with closing(sqlite3.connect(tmp_path / "room.sqlite")) as connection, connection:
        own = "number = 1 AND content_id = (SELECT content_id FROM entries WHERE path = ?)"
        connection.execute(f"UPDATE pages SET data = ? WHERE {own}", (data := msgspec.msgpack.encode(sheet), path))
    in_small_pieces(monkeypatch)
    monkeypatch.setattr("dd_agents.store.migrate.LONG_SHEET_CHARS", 20_000)
    room = dd_agents.Room.open(tmp_path)
    assert count(tmp_path, "pieces") > 30
    assert room.document(path).pages[0] == decode_page(data)
    assert room.search("secret2345")["hits"] and room.verify_citation(path, "INV-002345")["found"]
    room.close()
    dd_agents.forget(path, tmp_path)
    assert b"secret2345" not in (tmp_path / "room.sqlite").read_bytes()
    assert [count(tmp_path, table) for table in ("pieces", "piece_notes", "piece_texts", "piece_filters")] == [0] * 4


def test_a_worksheet_past_the_limit_keeps_its_first_rows_and_what_stands_after_the_last(monkeypatch, tmp_path):
    workbook(tmp_path / "book.xlsx")
    monkeypatch.setattr(limits, "MAX_XML_BYTES", 200_000)
    monkeypatch.setattr("dd_agents.extraction.packages.zip_package.MAX_XML_BYTES", 300_000)
    document = extract(tmp_path / "book.xlsx")
    (table,), (gap,) = document.pages[0].tables, document.gaps
    assert 500 < table.row_numbers[-1] < ROWS - 1
    assert (gap.code, f"after row {table.row_numbers[-1]:,} on page 1" in gap.reason) == ("limit_exceeded", True)
    assert "example.com/dunning" in document.text and "written off" in document.text


def test_conditions_on_too_many_cells_are_a_gap(monkeypatch, tmp_path):
    book = openpyxl.Workbook()
    book.active.append([1, 2, 3])
    book.active.conditional_formatting.add("A1:C1", CellIsRule("equal", ["2"], font=Font(strike=True)))
    book.save(tmp_path / "book.xlsx")
    assert extract(tmp_path / "book.xlsx").status == "complete"
    monkeypatch.setattr(limits, "MAX_CONDITIONAL_CELLS", 2)
    document = extract(tmp_path / "book.xlsx")
    assert ([gap.code for gap in document.gaps], "1\t2\t3" in document.text) == (["unread_content"], True)


def test_sheets_too_long_to_compare_are_never_called_the_same(rooms, monkeypatch):
    store = rooms[1].store
    _, content_id = store.find("ledger.csv")
    assert comparison.compare_readings(store, content_id, content_id).edits == []
    monkeypatch.setattr(comparison, "_MOST_PIECES", 5)
    found = comparison.compare_readings(store, content_id, content_id)
    assert (found.edits, "too long to compare" in found.note) == (None, True)


@pytest.mark.parametrize("file", sorted(PROJECT.glob("tests/fixtures/**/*.[ox][dl]s*")), ids=lambda file: file.name)
def test_every_sample_workbook_reads_the_same_in_tiny_pieces(monkeypatch, file):
    def read():
        document = timeless(extract(file, ocr="never", workers=1))
        for table in (table for page in document.pages for table in page.tables):
            table.merged.sort(key=lambda merge: (merge.row, merge.column))
        return document.to_dict()

    monkeypatch.setattr(pages, "BLOCK_CELLS", 5)
    expected = read()
    monkeypatch.setattr(pieces, "LONG_SHEET_CHARS", 0)
    monkeypatch.setattr(pieces, "PIECE_CHARS", 20)
    monkeypatch.setattr("dd_agents.extraction.formats.sheets.sheet._MOST_LOOSE_CELLS", 2)
    monkeypatch.setattr("dd_agents.extraction.formats.sheets.overflow._ROWS_A_PACK", 1)
    assert read() == expected
