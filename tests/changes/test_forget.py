import hashlib
import sqlite3
from contextlib import closing

import pytest
from rooms import archive, codes, ingest, pdf, run

from dd_agents import StoreError, UsageError
from dd_agents.forgetting import forget
from dd_agents.ingestion.opening import open_writer
from dd_agents.model import make_gap
from dd_agents.store import locking
from dd_agents.store.journal import Journal

# The index drops what a term shares with the one before it, so the folder is searched for these words' ends.
SECRET, EARLIER = "qzprivilegedadvicekx", "qzearlierdraftwordkx"
OTHERS = {f"other{number}.txt": f"An ordinary contract, number {number}. " * 300 for number in range(5)}


def traces(folder, *words):
    files = (file for file in folder.rglob("*") if file.is_file())
    return sorted({word for file in files for word in words if word[4:].encode() in file.read_bytes()})


def test_no_byte_of_a_document_its_history_or_its_copies_is_left(update, tmp_path):
    out, advice = tmp_path / "out", pdf(f"Counsel thinks {SECRET} will lose.")
    update({**OTHERS, "Old/advice.pdf": pdf(f"A first view: {EARLIER}.")})
    update({**OTHERS, "Old/advice.pdf": advice})
    files = {**OTHERS, "Legal/advice.pdf": advice, "all.zip": archive({"copy.pdf": advice, "ok.txt": "Harmless."})}
    room = update(files)  # it stays open, as a running review page would
    assert run("export", "text", "--out", out).returncode == 0
    assert room.search(SECRET)["hits"] and traces(out, SECRET, EARLIER) == [EARLIER, SECRET]

    done = run("forget", "Legal/advice.pdf", "--out", out, input="")
    assert done.returncode == 0 and "all.zip!/copy.pdf" in done.stdout

    for _ in range(2):  # at once, and after the next run
        assert traces(out, SECRET, EARLIER, "....Old/advice") == []
        assert not room.search(SECRET)["hits"] and room.search("ordinary contract")["hits"]
        assert not room.verify_citation("Legal/advice.pdf", SECRET)["found"]
        assert codes(room.document("Legal/advice.pdf")) == codes(room.document("all.zip!/copy.pdf")) == ["forgotten"]
        assert room.document("all.zip").status == "incomplete"
        assert room.document("all.zip!/ok.txt").text == "Harmless."
        assert [change.path for change in room.changes().changes] == ["all.zip"]
        room = update(files)
    assert (tmp_path / "room/Legal/advice.pdf").read_bytes() == advice


def test_members_go_with_their_container_unless_the_room_has_them_elsewhere(update, tmp_path):
    inner = archive({"qzrevealingnamekx.txt": SECRET})
    files = {"mail.zip": archive({"inner.zip": inner, "attached.txt": "The lease."}), "lease.txt": "The lease."}
    update(files)
    erased = forget("mail.zip", tmp_path / "out")
    assert [(kept.name, kept.still_at) for kept in erased.kept] == [("attached.txt", ["lease.txt"])]
    assert traces(tmp_path / "out", SECRET, "qzrevealingnamekx") == []
    room = update({**files, "again.txt": SECRET})
    assert {one.path: codes(one) for one in room.documents()} == {
        "again.txt": ["forgotten"],
        "lease.txt": [],
        "mail.zip": ["forgotten"],
    }


def test_a_document_that_had_the_path_before_a_renumbering_is_not_its_history(update, tmp_path):
    update({"1.txt": EARLIER, "2.txt": "The lease."})
    update({"1.txt": SECRET, "2.txt": "The lease."})
    room = update({"1.txt": "A new index.", "2.txt": SECRET, "3.txt": "The lease."})
    assert [kept.still_at for kept in forget("2.txt", tmp_path / "out").kept] == [["3.txt"]]
    assert traces(tmp_path / "out", SECRET, EARLIER) == []
    assert [one.text for one in room.documents()] == ["A new index.", "", "The lease."]


def test_the_redacted_replacement_can_be_kept(update, tmp_path):
    update({"advice.txt": f"We think {SECRET}."})
    room = update({"advice.txt": "We think [redacted]."})
    forget("advice.txt", tmp_path / "out", keep_current=True)
    assert traces(tmp_path / "out", SECRET) == []
    assert room.document("advice.txt").text == "We think [redacted]."
    (change,) = room.changes().changes
    assert (change.kind, change.edits) == ("replaced", None)


def test_a_folder_that_has_left_the_room_is_forgotten_and_its_neighbours_are_not(update, tmp_path):
    rest = {"Legal 2/b.txt": "Ordinary.", "empty.txt": ""}
    update({**rest, "Legal/a.txt": SECRET, "Legal/empty.txt": ""})
    update(rest)
    forget("Legal\\", tmp_path / "out")
    assert traces(tmp_path / "out", SECRET) == []
    assert [codes(one) for one in update(rest).documents()] == [[], ["empty_file"]]


def test_parts_of_a_file_that_no_run_finished_are_erased(update, tmp_path):
    room = update({"advice.txt": "Something else."})
    (tmp_path / "room/advice.txt").write_text(SECRET)
    with open_writer(tmp_path / "out") as writer:
        writer.mark_outdated("advice.txt", make_gap("not_read_yet", "changed"))
        writer.add_part(hashlib.sha256(SECRET.encode()).hexdigest(), "task", SECRET.encode())
    forget("advice.txt", tmp_path / "out")
    assert traces(tmp_path / "out", SECRET) == []
    assert codes(ingest(tmp_path / "room", room.store.folder).document("advice.txt")) == ["forgotten"]


def test_the_stores_and_answers_of_field_runs_are_cleared_too(update, tmp_path):
    room = update({"advice.txt": SECRET})
    workspace = tmp_path / "out/fields/leases-0"
    ingest(tmp_path / "room", workspace)
    with closing(Journal(workspace / "answers.sqlite")) as journal:
        journal.keep(room.document("advice.txt").sha256, "page 1", SECRET)
    forget("advice.txt", tmp_path / "out")
    assert traces(tmp_path / "out", SECRET) == []


def test_a_reader_that_holds_the_old_pages_is_reported_and_a_second_run_finishes(update, tmp_path, monkeypatch):
    update({**OTHERS, "advice.txt": SECRET})
    room = update(OTHERS)
    monkeypatch.setattr(locking, "BUSY_SECONDS", 0.05)
    with closing(sqlite3.connect(room.store.file)) as reader:
        reader.execute("PRAGMA journal_mode = WAL")
        rows = reader.execute("SELECT * FROM pages")
        rows.fetchone()
        with pytest.raises(StoreError, match="still holds"):
            forget("advice.txt", tmp_path / "out")
        rows.close()
    forget("advice.txt", tmp_path / "out")
    assert traces(tmp_path / "out", SECRET) == []


def test_nothing_is_erased_by_a_dry_run_a_wrong_path_or_during_an_ingest(update, tmp_path):
    room, out = update({"Legal/advice.txt": SECRET}), tmp_path / "out"
    assert forget("Legal", out, dry_run=True).paths == ["Legal/advice.txt"]
    with pytest.raises(UsageError, match=r"did you mean 'Legal/advice\.txt'"):
        forget("advice.txt", out)
    for wrong in ("", ".", "/", "*", "Leg"):
        with pytest.raises(UsageError):
            forget(wrong, out)
    with pytest.raises(UsageError, match="no earlier version"):
        forget("Legal", out, keep_current=True)
    with open_writer(out), pytest.raises(StoreError, match="another dd-agents process"):
        forget("Legal", out)
    with pytest.raises(StoreError, match="no store"):
        forget("Legal", tmp_path / "absent")
    assert room.search(SECRET)["hits"] and not (tmp_path / "absent").exists()
