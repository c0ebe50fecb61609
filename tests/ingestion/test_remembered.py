"""A store keeps its settings, and an open room follows its store."""

import shutil

import pytest
from rooms import LOCAL_OCR, Scan, ingest, make_room, pdf, run

import dd_agents
from dd_agents import StoreError

QUOTE = "Die Kündigung für Verträge"


def changes(room):
    return [(change.name, change.before, change.now) for change in room.summary.settings_changed]


def test_a_plain_run_keeps_the_languages_and_so_the_citations(tmp_path):
    room = make_room(tmp_path / "room", {"a.pdf": pdf(Scan(f"{QUOTE} ist zulässig."))})
    ingest(room, tmp_path / "out", languages="deu,eng")
    again = ingest(room, tmp_path / "out")
    assert (again.summary.unchanged, again.settings.ocr_languages, changes(again)) == (1, ("deu", "eng"), [])
    assert again.verify_citation("a.pdf", QUOTE)["found"]


def test_auto_is_the_way_back_from_named_languages(tmp_path):
    room = make_room(tmp_path / "room", {"a.txt": "a"})
    ingest(room, tmp_path / "out", languages="eng")
    assert changes(ingest(room, tmp_path / "out", languages="Auto")) == [("ocr_languages", ("eng",), ("auto",))]
    with pytest.raises(dd_agents.UsageError, match="give it alone"):
        ingest(room, tmp_path / "out", languages="auto,deu")


def test_the_run_says_what_it_kept_and_what_changed(tmp_path):
    command = ["ingest", make_room(tmp_path / "room", {"a.txt": "a"}), "--out", tmp_path / "out", *LOCAL_OCR]
    run(*command, "--languages", "deu,eng", "--no-tables")
    said = run(*command, "--languages", "fra").stdout
    assert "kept from earlier runs: tables false." in said and "changed: ocr_languages from deu,eng to fra." in said
    assert "tables from false to true" in run(*command, "--reset-settings").stdout


def test_a_config_decides_what_it_states_and_a_key_taken_out_of_it_returns_to_its_default(tmp_path):
    make_room(tmp_path / "room", {"a.txt": "a"})
    config = tmp_path / "deal.yaml"
    config.write_text("data_room: {path: room}\nextraction: {ocr: auto, max_pages: 7}")
    ingest(config, languages="deu", ocr="never")
    assert changes(ingest(config)) == [("ocr", "never", "auto")]
    config.write_text("data_room: {path: room}")
    again = ingest(config)
    assert (changes(again), again.settings.ocr_languages) == ([("max_pages", 7, 50_000)], ("deu",))


def test_the_passwords_file_is_remembered_for_as_long_as_it_is_there(tmp_path):
    passwords = tmp_path / "passwords.txt"
    passwords.write_text("qzopensesame")
    room = make_room(tmp_path / "room", {"a.txt": "a"})
    ingest(room, tmp_path / "out", passwords_file=passwords)
    make_room(room, {"b.pdf": pdf("Locked.", encrypt="qzopensesame")})
    assert ingest(room, tmp_path / "out").summary.complete == 2
    assert not any(b"qzopensesame" in file.read_bytes() for file in (tmp_path / "out").iterdir())
    passwords.unlink()
    again = ingest(room, tmp_path / "out")
    assert (again.summary.complete, changes(again)) == (2, [("passwords_file", str(passwords), None)])


def test_an_open_room_never_answers_from_a_store_that_is_gone(tmp_path):
    room, out = make_room(tmp_path / "room", {"a.txt": "The fee is 30."}), tmp_path / "out"
    ingest(room, out)
    opened = dd_agents.Room.open(out)
    assert opened.verify_citation("a.txt", "The fee is 30.")["found"] and opened.search("30")["hits"]
    shutil.rmtree(out)
    with pytest.raises(StoreError, match="there is no store"):
        opened.search("30")
    ingest(make_room(room, {"a.txt": "The fee is 90."}), out)
    assert not opened.verify_citation("a.txt", "The fee is 30.")["found"]
    assert [bool(opened.search(fee)["hits"]) for fee in ("30", "90")] == [False, True]
    shutil.rmtree(out)
    ingest(make_room(room, {"b.txt": "Another."}), out)  # with no call in between
    assert [document.path for document in opened.documents()] == ["a.txt", "b.txt"]
    assert opened.search("another")["hits"]
