"""`store-N.sqlite` is the example room as format N holds it. Never make one again: later releases must open it."""

import os
import shutil
import sqlite3
from contextlib import closing

import pytest
from rooms import PROJECT, ingest, make_room, records

import dd_agents
from dd_agents.ingestion import opening
from dd_agents.store.records import decode_page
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
    assert room.settings.ocr_languages == ("auto",)  # it holds `eng`, which was the default


def test_the_sample_of_format_2_opens_whole(out):
    shutil.copy(SAMPLE.with_name("store-2.sqlite"), out / "room.sqlite")
    with dd_agents.Room.open(out) as room:
        assert [len(document.pages) for document in room.documents()] == [1, 1, 2, 2, 0, 2]
        assert room.verify_citation("Property/Warehouse Lease.pdf", "the annual rent rises to EUR 412,000")["boxes"]
        assert room.index(party="Orlenmoor")[0]["governing_law"] == "England and Wales"
    assert execute(out, "SELECT count(*) FROM recognised") == [(1,)]


def test_today_s_code_takes_the_sample_s_pages_out_of_its_index_exactly(out):
    for path in records(out):
        dd_agents.forget(path, out)
    with closing(sqlite3.connect(out / "room.sqlite")) as connection:
        connection.execute("CREATE VIRTUAL TABLE temp.terms USING fts5vocab(main, passage_index, row)")
        assert connection.execute("SELECT term FROM terms").fetchall() == []


def test_an_ingest_goes_on_from_the_sample(out):
    assert ingest(PROJECT / "examples/room", out, room_moved=True).summary.complete == 5


def test_a_migrated_store_has_the_tables_of_a_new_one(out, tmp_path):
    ingest(make_room(tmp_path / "room", {"a.txt": "a"}), tmp_path / "new")
    dd_agents.Room.open(out).close()
    schema = "SELECT sql FROM sqlite_master ORDER BY name"
    assert execute(out, "PRAGMA user_version") == [(FORMAT_VERSION,)]
    assert execute(out, schema) == execute(tmp_path / "new", schema)


def test_a_migration_keeps_all_but_the_clause_paths_which_are_now_derived(out):
    def held():
        tables = ("runs", "contents", "entries", "versions", "usage", "forgotten")
        pages = [decode_page(data) for (data,) in execute(out, "SELECT data FROM pages")]
        places = [block.place for page in pages for block in page.blocks]
        for block in (block for page in pages for block in page.blocks):
            block.place = None
        return [pages, *(execute(out, f"SELECT * FROM {table}") for table in tables)], places

    rows, places = held()
    room = dd_agents.Room.open(out)
    assert held()[0] == rows
    assert {"Software Licence > 2", "1.1"} < set(places) and set(held()[1]) == {
        None,
        "sheet name",
        "A1:B1",
        "A1:C3",
        "B2",
    }
    assert (
        room.get_clause("Contracts/Software Licence.docx", "2")["label"] == "Contracts/Software Licence.docx, clause 2"
    )


def test_an_interrupted_upgrade_goes_on_where_it_stopped(out, monkeypatch):
    derive, calls = opening.derive, []

    def interrupted_once(*arguments):
        calls.append(arguments)
        if len(calls) == 3:
            raise KeyboardInterrupt
        return derive(*arguments)

    monkeypatch.setattr(opening, "derive", interrupted_once)
    monkeypatch.setattr(opening, "_COMMIT_SECONDS", -1)
    with pytest.raises(KeyboardInterrupt):
        dd_agents.Room.open(out)
    assert dd_agents.Room.open(out).search("warranty")["hits"]
    assert len(calls) == len(execute(out, "SELECT id FROM contents")) + 1


def test_a_store_that_may_not_be_written_to_opens_and_stays_as_it_is(out, monkeypatch):
    access = os.access  # root may write anywhere
    monkeypatch.setattr(os, "access", lambda path, mode: path != out and access(path, mode))
    assert dd_agents.Room.open(out).search("warranty")["hits"]
    assert [file.read_bytes() for file in out.iterdir()] == [SAMPLE.read_bytes()]


def test_a_newer_or_foreign_store_is_refused_and_left_alone(out):
    execute(out, f"PRAGMA user_version = {FORMAT_VERSION + 1}")
    for content, message in (((out / "room.sqlite").read_bytes(), "upgrade"), (b"not a store" * 99, "cannot use")):
        (out / "room.sqlite").write_bytes(content)
        for use in (dd_agents.Room.open, lambda out: ingest(PROJECT / "examples/room", out)):
            with pytest.raises(dd_agents.StoreError, match=message):
                use(out)
        assert (out / "room.sqlite").read_bytes() == content
