"""`store-1.sqlite` is the example room as store format 1 holds it. Never make it again: later releases must open it."""

import shutil
import sqlite3
from contextlib import closing

import pytest
from rooms import PROJECT, ingest, make_room, records

import dd_agents
from dd_agents.store.schema import FORMAT_VERSION

SAMPLE = PROJECT / "tests/fixtures/store-1.sqlite"


@pytest.fixture
def out(tmp_path):
    (tmp_path / "out").mkdir()
    shutil.copy(SAMPLE, tmp_path / "out/room.sqlite")
    return tmp_path / "out"


def execute(out, sql):
    with closing(sqlite3.connect(out / "room.sqlite")) as connection:
        return connection.execute(sql).fetchall()


def test_the_sample_store_opens_whole(out):
    room = dd_agents.Room.open(out)
    assert [(d.path, d.status, len(d.pages)) for d in room.documents()] == [
        ("Contracts/Software Licence.docx", "complete", 1),
        ("Contracts/Supply Agreement.pdf", "complete", 2),
        ("Finance/Revenue by Customer.xlsx", "complete", 2),
        ("Finance/Tax Audit Report.pdf", "failed", 0),
        ("Property/Warehouse Lease.pdf", "complete", 2),
    ]
    assert room.document("Contracts/Supply Agreement.pdf").pages[0].tables[0].rows[1] == ["Pump P40", "1,204", "1,260"]
    assert [hit["source_path"] for hit in room.search("warranty")["hits"]] == ["Finance/Revenue by Customer.xlsx"]
    answer = room.verify_citation("Property/Warehouse Lease.pdf", "the annual rent rises to EUR 412,000")
    assert (answer["page_number"], answer["method"], bool(answer["boxes"])) == (2, "ocr:tesseract", True)
    assert room.settings.ocr_backend == "tesseract"


def test_today_s_code_takes_the_sample_s_pages_out_of_its_index_exactly(out):
    for path in records(out):
        dd_agents.forget(path, out)
    with closing(sqlite3.connect(out / "room.sqlite")) as connection:
        connection.execute("CREATE VIRTUAL TABLE temp.terms USING fts5vocab(main, page_index, row)")
        assert connection.execute("SELECT term FROM terms").fetchall() == []


def test_an_ingest_goes_on_from_the_sample(out):
    assert ingest(PROJECT / "examples/room", out, room_moved=True).summary.complete == 4


def test_a_changed_schema_needs_a_new_format_version(out, tmp_path):
    ingest(make_room(tmp_path / "room", {"a.txt": "a"}), tmp_path / "new")
    schema = "SELECT sql FROM sqlite_master WHERE name NOT LIKE 'page_index_%' ORDER BY name"
    assert execute(out, "PRAGMA user_version") == [(FORMAT_VERSION,)]
    assert execute(out, schema) == execute(tmp_path / "new", schema)


def test_a_newer_or_foreign_store_is_refused_and_left_alone(out):
    execute(out, f"PRAGMA user_version = {FORMAT_VERSION + 1}")
    for content, message in (((out / "room.sqlite").read_bytes(), "upgrade"), (b"not a store" * 99, "cannot use")):
        (out / "room.sqlite").write_bytes(content)
        for use in (dd_agents.Room.open, lambda out: ingest(PROJECT / "examples/room", out)):
            with pytest.raises(dd_agents.StoreError, match=message):
                use(out)
        assert (out / "room.sqlite").read_bytes() == content
