import asyncio
import os
import shutil
import subprocess
import sys
from decimal import Decimal

import pytest
from rooms import Scan, archive, codes, extract, ingest, make_room, pdf, records

import dd_agents
from dd_agents import SourceError, StoreError, UsageError
from dd_agents.config import limits
from dd_agents.config.deal import DataRoom, DealConfig, Pricing
from dd_agents.ingestion.usage import price


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def read_in_last_run(room):
    rows = room.store.connection.execute("SELECT path FROM usage WHERE run_id = (SELECT max(id) FROM runs)")
    return sorted(path for (path,) in rows)


def test_every_file_is_listed_once_but_litter_and_our_own_output(tmp_path):
    litter = ["~$deal.docx", ".DS_Store", "__MACOSX/a.txt", "b/Thumbs.db"]
    kept = {"a.txt": "a", ".hidden": "b", "b/c.bin": b"\0\1\2\xff" * 9, "~$ prices.txt": "price " * 2000}
    room = make_room(tmp_path / "room", dict.fromkeys(litter, "x") | kept)
    for _ in range(2):
        assert {document.path for document in ingest(room, room / "out").documents()} == kept.keys()


def test_the_default_output_is_never_put_in_the_room(tmp_path, monkeypatch):
    monkeypatch.chdir(make_room(tmp_path / "room", {"a.txt": "a"}))
    with pytest.raises(UsageError, match="inside the room"):
        ingest(".")
    assert [path.name for path in (tmp_path / "room").iterdir()] == ["a.txt"]


def test_a_second_run_reads_only_new_bytes_and_notices_removals(tmp_path, out):
    room = make_room(tmp_path / "room", {name: f"text {name}" for name in ("same", "moved", "swapped", "removed")})
    ingest(room, out)
    before = (room / "swapped").stat()
    make_room(room, {"swapped": "TEXT swapped", "new": "text new", "copy": "text same"})
    os.utime(room / "swapped", ns=(before.st_atime_ns, before.st_mtime_ns))  # the same size and date
    (room / "moved").rename(room / "renamed")
    (room / "removed").unlink()
    second = ingest(room, out)
    assert read_in_last_run(second) == ["new", "swapped"]
    assert (second.summary.unchanged, second.summary.removed) == (1, 2)
    assert {d.path: d.text for d in second.documents()} == {
        "copy": "text same",
        "new": "text new",
        "renamed": "text moved",
        "same": "text same",
        "swapped": "TEXT swapped",
    }


def test_a_changed_setting_reads_again_only_what_it_touches(tmp_path, out):
    inner = {"scan.pdf": pdf(Scan("The deposit is forfeited.")), "note.txt": "note"}
    room = make_room(tmp_path / "room", {"text.pdf": pdf("Plain text."), "pack.zip": archive(inner)})
    first = ingest(room, out, ocr="never")
    assert codes(first.document("pack.zip")) == ["member_unread"]
    second = ingest(room, out, ocr="auto")
    assert read_in_last_run(second) == ["pack.zip!/scan.pdf"]
    assert second.document("pack.zip").status == "complete"
    assert "deposit is forfeited" in second.document("pack.zip!/scan.pdf").text
    ingest(room, out, ocr="never")
    assert read_in_last_run(ingest(room, out, ocr="auto")) == []


def test_a_new_password_closes_its_gap_and_is_never_stored(tmp_path, out):
    room = make_room(tmp_path / "room", {"locked.pdf": pdf("Tax is due.", encrypt="s3cret-é"), "open.pdf": pdf("Hi")})
    passwords = tmp_path / "passwords.txt"
    passwords.write_text("wrong\n")
    assert codes(ingest(room, out, passwords_file=passwords).document("locked.pdf")) == ["password_required"]
    passwords.write_bytes("wrong\r\ns3cret-é \r\n".encode("utf-16"))
    second = ingest(room, out, passwords_file=passwords)
    assert (read_in_last_run(second), second.document("locked.pdf").text) == (["locked.pdf"], "Tax is due.")
    assert not any(b"s3cret" in file.read_bytes() for file in out.iterdir())


def test_a_partial_read_never_passes_for_the_whole_file(tmp_path, out):
    room = make_room(tmp_path / "room", {"a.pdf": pdf("one", "two", "three")})
    partial = ingest(room, out, pages="2").document("a.pdf")
    assert (partial.status, partial.text, partial.gaps[0].pages) == ("incomplete", "two", [1, 3])
    assert ingest(room, out).document("a.pdf").text == "one\n\ntwo\n\nthree"


def test_another_room_is_refused_unless_it_is_said_to_have_moved(tmp_path, out):
    room = make_room(tmp_path / "room", {"a.txt": "a"})
    ingest(room, out)
    moved = room.rename(tmp_path / "elsewhere")
    with pytest.raises(StoreError, match="another room"):
        ingest(moved, out)
    again = ingest(moved, out, room_moved=True)
    assert (read_in_last_run(again), again.document("a.txt").uri) == ([], (moved / "a.txt").as_uri())


def test_an_unreachable_room_never_empties_the_store(tmp_path, out):
    room = make_room(tmp_path / "room", {"a.txt": "a"})
    ingest(room, out)
    before = records(out)
    shutil.rmtree(room)
    with pytest.raises(SourceError, match="cannot open"):
        ingest(room, out)
    room.mkdir()  # as a mount point looks without its drive
    with pytest.raises(SourceError, match="no files"):
        ingest(room, out)
    assert records(out) == before


def test_files_in_a_folder_that_cannot_be_opened_are_not_taken_for_removed(tmp_path, out, monkeypatch):
    room = make_room(tmp_path / "room", {"a.txt": "a", "hr/b.txt": "b"})
    ingest(room, out)
    scandir = os.scandir

    def refuse(path):  # permissions would not stop root
        if str(path).endswith("hr"):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refuse)
    stored = ingest(room, out)
    assert {d.path: codes(d) for d in stored.documents()} == {"a.txt": [], "hr": ["inaccessible"], "hr/b.txt": []}


def test_links_pipes_and_odd_names_are_each_reported(tmp_path, out):
    names = ["new\nline.txt", "x" * 250 + ".txt", "a.zip!/b.txt", "\x1b[2J.txt"]
    room = make_room(tmp_path / "room", {name: f"text {n}" for n, name in enumerate(names)})
    make_room(room, {"a.zip": archive({"b.txt": "member"})})
    (tmp_path / "outside.txt").write_text("private")
    (room / "outside.txt").symlink_to(tmp_path / "outside.txt")
    (room / "up").symlink_to(tmp_path)
    (room / "loop").symlink_to(room)
    (room / "broken").symlink_to("nothing")
    (room / "inside.txt").symlink_to(names[0])
    os.mkfifo(room / "pipe")
    assert {d.path: d.text or codes(d) for d in ingest(room, out).documents()} == {
        names[0]: "text 0",
        names[1]: "text 1",
        "a.zip%21/b.txt": "text 2",
        names[3]: "text 3",
        "a.zip": [],
        "a.zip!/b.txt": "member",
        "inside.txt": "text 0",
        "outside.txt": ["not_a_file"],
        "up": ["not_a_file"],
        "pipe": ["not_a_file"],
        "broken": ["inaccessible"],
    }


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS has no names that are not UTF-8")
def test_a_name_in_an_old_code_page_is_read(tmp_path, out):
    room = make_room(tmp_path / "room", {os.fsdecode(b"Vertr\xe4ge.txt"): "text"})
    assert ingest(room, out).document("Vertr\\xe4ge.txt").text == "text"


def test_include_and_exclude_match_names_folders_and_globs(tmp_path, out):
    names = ["Legal/a.pdf", "Legal/old/b.PDF", "Legal/c.txt", "Tax [1]/d.txt", "e.txt"]
    room = make_room(tmp_path / "room", dict.fromkeys(names, "x"))
    config = DealConfig(DataRoom(str(room), include=("*.pdf", "Tax [1]"), exclude=("legal/OLD/",)))
    assert [d.path for d in ingest(config, out).documents()] == ["Legal/a.pdf", "Tax [1]/d.txt"]


def test_nesting_and_member_counts_have_limits_over_the_whole_file(monkeypatch):
    data = b"deep"
    for _ in range(limits.MAX_CONTAINER_DEPTH + 1):
        data = archive({"inner": data})
    document = extract(data)
    while document.members:
        (document,) = document.members
    assert (document.path.count("!/"), codes(document)) == (limits.MAX_CONTAINER_DEPTH, ["limit_exceeded"])

    monkeypatch.setattr(limits, "MAX_MEMBERS", 4)
    three = [archive({name: f"{name} {n}" for name in "abc"}) for n in range(2)]
    wide = extract(archive({"x.zip": three[0], "y.zip": three[1]}), workers=1)
    assert ["limit_exceeded"] in [codes(member) for member in wide.members]


def test_the_rates_price_a_run():
    rates = Pricing(Decimal("0.003"), Decimal("0.0005"), Decimal("0.008"))
    assert price(rates, 100, 1000, 50) == Decimal("1.20")


def test_a_budget_stops_before_the_document_it_cannot_cover_and_failed_work_is_free(tmp_path, out):
    files = {
        "0.pdf": b"%PDF-1.7 broken",
        "a.pdf": pdf("1", "2"),
        "b.pdf": pdf("3", Scan("Rent is due.")),
        "c.pdf": pdf("4"),
    }
    room = make_room(tmp_path / "room", files)

    def ingest_with(budget):
        rates = Pricing(Decimal(1), Decimal(1), Decimal(10), Decimal(budget))
        return ingest(DealConfig(DataRoom(str(room)), usage=rates), out)

    first = ingest_with(14)
    assert [codes(d) for d in first.documents()][1:] == [[], ["over_budget"], ["over_budget"]]
    assert (first.summary.usage.cost, first.summary.usage.documents) == (3, 1)
    second = ingest_with(14)
    assert (second.summary.usage.cost, second.summary.usage.ocr_pages, second.summary.complete) == (14, 1, 3)


def test_progress_rises_to_the_whole(tmp_path, out):
    shares = []
    room = make_room(tmp_path / "room", {"a.txt": "a", "b.pdf": pdf(Scan("one"), Scan("two"))})
    ingest(room, out, ocr="never", progress=lambda share, done, total: shares.append(share))
    assert shares == sorted(shares)
    assert (len(set(shares)) >= 3, shares[-1]) == (True, pytest.approx(1))


def test_ingest_works_inside_an_event_loop_and_in_a_script_without_a_main_guard(tmp_path, out):
    room = make_room(tmp_path / "room", {"a.txt": "a"})

    async def notebook_cell():
        return ingest(room, out).summary.complete

    assert asyncio.run(notebook_cell()) == 1
    script = tmp_path / "script.py"
    script.write_text("import dd_agents\nprint(dd_agents.ingest('room', 'o', ocr='never').summary.complete)")
    assert subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, text=True).stdout == "1\n"


def test_a_store_at_rest_is_one_file_that_can_be_copied(tmp_path, out):
    ingest(make_room(tmp_path / "room", {"a.txt": "a"}), out).close()
    copy = make_room(tmp_path / "copy", {"room.sqlite": (out / "room.sqlite").read_bytes()})
    assert dd_agents.Room.open(copy).document("a.txt").text == "a"
