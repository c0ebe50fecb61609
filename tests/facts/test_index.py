"""The index and the omissions of a whole room, through each interface."""

import io
import json

import docx
import openpyxl
import pytest
from PIL import Image, ImageDraw
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas
from rooms import extract, ingest, make_room, pdf, run

import dd_agents
from dd_agents.errors import UsageError
from dd_agents.tools.budget import REPLY_BYTES, size_of

TERMS = "\n\n".join(
    f"{number}. The Supplier shall deliver lot {number * 7} of its {part} within {number + 3} days of each order."
    for number, part in enumerate(["pumps", "valves", "seals", "motors", "hoses", "gauges", "filters", "tanks"] * 3, 1)
)


def agreement(title, other, *more, signature="/s/ Director", terms=TERMS):
    lines = [
        title,
        f'This Agreement is made on 3 March 2025 between Brackwater Pumps GmbH (the "Supplier") and {other}.',
        terms,
        *more,
        "IN WITNESS WHEREOF the parties have signed.",
        f"By: {signature}",
    ]
    return "\n\n".join(lines)


FENWOLD, ORLEN = 'Fenwold Tools, Inc. ("Fenwold")', 'Orlenmoor Utilities plc ("OU")'
PRICES = "25. The price is [***], less the rebates in Schedule 1 and Schedule 2."
FILES = {
    "Fenwold/Supply.txt": agreement("Supply Agreement", FENWOLD, PRICES),
    "Fenwold/Draft.txt": agreement(
        "Supply Agreement", FENWOLD, PRICES, signature="_" * 20, terms=TERMS.replace("within 5 days", "within 9 days")
    ),
    "Fenwold/Schedule 1.txt": "Rebates: 2% on pumps.",
    "Fenwold/Amendment.txt": agreement(
        "Amendment No. 1", FENWOLD, terms="1. Clause 2 of the Supply Agreement dated 3 March 2025 is deleted."
    ),
    "Orlenmoor/Amendment.txt": agreement(
        "First Amendment to the Supply Agreement", ORLEN, terms="1. The term is extended."
    ),
    "=notes.txt": "=1+1 Report\n\n<script>alert(1)</script> [***]",
}


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    base = tmp_path_factory.mktemp("index")
    return ingest(make_room(base / "room", FILES), base / "out")


def left_out(room):
    rows = room.index()
    return {(row["source_path"], one["code"], one["name"]) for row in rows for one in row["omissions"]}


def test_a_family_is_an_agreement_with_its_amendments_and_drafts(room):
    rows = {row["source_path"]: row for row in room.index()}
    assert [path for path, row in rows.items() if row["family"] == "Fenwold/Supply.txt"] == [
        "Fenwold/Amendment.txt",
        "Fenwold/Draft.txt",
        "Fenwold/Supply.txt",
    ]
    assert rows["Fenwold/Amendment.txt"]["amends"] == "Fenwold/Supply.txt"
    assert rows["Fenwold/Supply.txt"]["versions"] == ["Fenwold/Draft.txt"]
    assert rows["Orlenmoor/Amendment.txt"]["family"] is None  # the title is the same, and the customer is not


def test_what_is_elsewhere_in_the_room_is_no_omission(room):
    assert left_out(room) == {
        *((f"Fenwold/{name}.txt", "redacted", None) for name in ("Supply", "Draft")),
        *((f"Fenwold/{name}.txt", "missing_attachment", "Schedule 2") for name in ("Supply", "Draft")),
        ("Orlenmoor/Amendment.txt", "missing_base_agreement", "Supply Agreement"),
        ("=notes.txt", "redacted", None),
    }


def test_every_quote_verifies(room):
    checked = 0
    for row in room.index():
        quoted = [*row["evidence"].values(), *(one["evidence"] for one in row["omissions"])]
        for one in (each for found in quoted for each in (found if isinstance(found, list) else [found])):
            assert room.verify_citation(row["source_path"], one["quote"])["found"], one
            checked += 1
    assert checked > 25


@pytest.mark.parametrize(("party", "count"), [("fenwold tools inc", 3), ("Orlenmoor", 1), ("OU", 1), ("Marsh", 0)])
def test_a_party_is_found_by_its_usual_spellings(room, party, count):
    assert len(room.index(party=party)) == room.get_index(party=party)["total"] == count


def test_the_lists_follow_an_ingest_and_a_forget(tmp_path):
    folder, out = make_room(tmp_path / "room", FILES), tmp_path / "out"
    room = ingest(folder, out)
    orphan = ("Orlenmoor/Amendment.txt", "missing_base_agreement", "Supply Agreement")
    assert orphan in left_out(room)
    ingest(make_room(folder, {"Late/0042.txt": agreement("Supply Agreement", ORLEN)}), out)
    assert orphan not in left_out(room)
    dd_agents.forget("Late/0042.txt", out)
    assert orphan in left_out(room)


def test_omissions_stand_beside_the_hits_and_clauses_that_they_touch(room):
    touched = ["Passages are redacted.", "Schedule 2 is referred to, but is absent or empty."]
    assert room.get_clause("Fenwold/Supply.txt", "25")["omissions"] == touched
    assert not room.get_clause("Fenwold/Supply.txt", "24")["omissions"]
    assert room.search('"price is"', path="Fenwold/Supply.txt")["hits"][0]["omissions"] == touched


def test_the_seller_is_asked_for_each(room, tmp_path):
    assert run("coverage", "--out", room.store.folder, "-o", tmp_path / "requests.xlsx").returncode == 0
    rows = [" ".join(map(str, row)) for row in openpyxl.load_workbook(tmp_path / "requests.xlsx").active.values]
    assert any("Fenwold/Supply.txt" in row and "Schedule 2" in row for row in rows)
    assert any("Orlenmoor/Amendment.txt" in row and "Supply Agreement" in row for row in rows)
    assert not any("Schedule 1" in row for row in rows)


def test_the_command_writes_each_format_and_text_stays_text(room, tmp_path):
    def index(*options):
        return run("index", "--out", room.store.folder, *options).stdout

    assert [json.loads(line) for line in index("--json").splitlines()] == room.index()
    assert "Amends Fenwold/Supply.txt" in index("--party", "Fenwold")
    assert "&lt;script&gt;" in (page := index("--format", "html"))
    assert "<script>" not in page
    index("-o", tmp_path / "index.xlsx")
    book = openpyxl.load_workbook(tmp_path / "index.xlsx")
    assert book.sheetnames == ["Index", "Omissions", "Evidence"]
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row if cell.value == "=notes.txt"]
    assert {cell.data_type for cell in cells} == {"s"}


def test_the_tool_gives_a_long_index_in_replies_of_bounded_size(tmp_path):
    files = {f"{number}.txt": agreement("Lease", f"Tenant {number} Ltd", terms=PRICES) for number in range(30)}
    room, offset, paths = ingest(make_room(tmp_path / "room", files), tmp_path / "out"), 0, []
    while offset is not None:
        reply = room.call_tool("get_index", {"offset": offset})
        assert size_of(reply) <= REPLY_BYTES
        assert len(reply["documents"]) < len(files)
        offset, paths = reply["next_offset"], paths + [row["source_path"] for row in reply["documents"]]
    assert paths == sorted(files)


def test_two_documents_are_compared(room):
    paths = "Fenwold/Draft.txt", "Fenwold/Supply.txt"
    first = room.compare(*paths).edits[0]
    assert (first.old, first.new, first.new_clause) == ("9", "5", "clause 2")
    assert room.compare_documents(*paths)["edits"][0]["new"] == "5"
    assert "clause 2\n  - " in run("compare", *paths, "--out", room.store.folder).stdout
    with pytest.raises(UsageError, match="no document"):
        room.compare(paths[0], "Fenwold/Other.txt")


def test_a_fault_in_finding_facts_costs_no_text(tmp_path, monkeypatch, defects):
    from dd_agents.ingestion import derive

    monkeypatch.setattr("dd_agents.facts.find.facts_of", lambda *given: [][0])
    made = derive.derive(extract(make_room(tmp_path, {"a.pdf": pdf("The rent is due.")}) / "a.pdf").pages)
    assert b"has_failed" in made.facts
    assert made.passages
    assert defects.pop()


def scrawl():
    picture, buffer = Image.new("L", (300, 90), 255), io.BytesIO()
    ImageDraw.Draw(picture).line([(10, 70), (60, 15), (80, 75), (140, 30), (180, 65), (290, 25)], 0, 3)
    picture.save(buffer, "PNG")
    return io.BytesIO(buffer.getvalue())


@pytest.mark.parametrize(("has_picture", "signed"), [(True, "yes"), (False, "no")])
def test_a_pasted_signature_signs_a_pdf_and_a_word_file(tmp_path, has_picture, signed):
    buffer = io.BytesIO()
    canvas = Canvas(buffer, pagesize=(620, 400))
    for row, line in enumerate(
        agreement("Lease", "Fenwold AG", terms="1. Rent is due.", signature="_" * 24).split("\n")
    ):
        canvas.setFont("Helvetica", 10)
        canvas.drawString(30, 360 - 20 * row, line)
    if has_picture:
        canvas.drawImage(ImageReader(scrawl()), 55, 362 - 20 * row, 100, 30)
    canvas.save()
    folder, word = make_room(tmp_path / "room", {"a.pdf": buffer.getvalue()}), docx.Document()
    for line in agreement("Lease", "Marsh AG", terms="1. Rent is due.", signature="").split("\n\n"):
        paragraph = word.add_paragraph(line)
    if has_picture:
        paragraph.add_run().add_picture(scrawl())
    word.save(folder / "b.docx")
    assert [row["signed"] for row in ingest(folder, tmp_path / "out", ocr="never").index()] == [signed, signed]
