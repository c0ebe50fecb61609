"""What lands in the table, run after run."""

import hashlib
import json
import os
import shutil
import subprocess
import threading

import pytest
from deltalake import DeltaTable, write_deltalake
from fields.models import FIELDS, Task, answers, invoice, record, refuses
from rooms import COMMAND, Scan, archive, pdf

from dd_agents.errors import StoreError, UsageError
from dd_agents.fields import landing
from dd_agents.fields.columns import PROVENANCE
from dd_agents.fields.run import read_fields
from dd_agents.fields.warehouse import FieldsTable
from dd_agents.sources.choose import local_path

A, B, C = invoice("A-1", "1,200.50"), invoice("B-2", "900"), invoice("C-3", "75")
ROW_A, ROW_B, ROW_C = ("A-1", "1,200.50"), ("B-2", "900"), ("C-3", "75")
NOTHING = "Thank you for your custom"


def test_each_record_is_a_row_that_leads_to_its_page(task):
    task.put("a.pdf", NOTHING, f"{A}\n{B}", Scan(C))
    report = task.run()
    assert task.rows() == [(*ROW_A, "a.pdf", 2), (*ROW_B, "a.pdf", 2), (*ROW_C, "a.pdf", 3)]
    assert (report.pages_sent, report.input_tokens, report.output_tokens, report.rows_written) == (3, 300, 30, 3)
    row = read_fields(task.config)[0]
    assert list(row)[:7] == [
        *("invoice", "total"),
        *("source_file", "source_page", "extraction_confidence", "source_uri", "source_sha256"),
    ]
    assert row["source_uri"] == (task.room / "a.pdf").resolve().as_uri() + "#page=2"
    assert row["source_sha256"] == hashlib.sha256((task.room / "a.pdf").read_bytes()).hexdigest()
    assert (row["extraction_confidence"], row["extraction_run_id"]) == (0.9, report.run_id)
    assert json.loads(row["evidence"])["total"] == {"status": "verified", "quote": "Total due: $1,200.50"}
    assert task.rows("values_not_found") == [(None,)] * 3


def test_an_invented_amount_stands_out(task):
    task.put("a.pdf", A)
    task.server.faults["A-1"] = lambda request: answers(request, json.dumps({"records": [record("A-1", "7,200.50")]}))
    assert task.run().values_not_found == 1
    assert task.rows("total, values_not_found") == [("7,200.50", "total")]


def test_append_goes_by_hash_and_remembers_with_the_table_alone(task):
    task.put("a.txt", A)
    task.put("empty.txt", NOTHING)
    task.run()
    shutil.rmtree(task.folder / "dd-out")
    os.utime(task.room / "a.txt", (1, 1))
    task.put("b.txt", B)
    os.utime(task.room / "b.txt", (1, 1))
    report = task.run()
    assert (report.already_read, len(task.server.posts)) == (2, 1)
    version = DeltaTable(task.table).version()
    assert (task.run().pages_sent, DeltaTable(task.table).version()) == (0, version)
    assert task.rows("invoice, total") == [ROW_A, ROW_B]
    shutil.rmtree(task.table)
    assert task.run().pages_sent == 3


def test_a_changed_file_replaces_its_rows_even_after_the_project_moved(task, tmp_path_factory):
    task.put("a.txt", f"{A}\n{C}")
    task.put("b.txt", B)
    task.run()
    moved = Task(task.folder.rename(tmp_path_factory.mktemp("elsewhere") / "project"), task.server)
    moved.put("a.txt", C)
    assert moved.run().pages_sent == 1
    assert moved.rows("invoice, total") == [ROW_B, ROW_C]
    moved.put("a.txt", NOTHING)
    moved.run()
    assert moved.rows("invoice, source_uri") == [("B-2", (moved.room / "b.txt").resolve().as_uri())]


def test_equal_and_renamed_files_cost_nothing_and_count_once(task):
    task.put("b.txt", B)
    task.put("copy.txt", B)
    assert task.run().duplicates == {"copy.txt": "b.txt"}
    task.put("b.txt", A)
    assert task.run().pages_sent == 1
    assert task.rows("invoice, source_file") == [("A-1", "b.txt"), ("B-2", "copy.txt")]
    (task.room / "copy.txt").rename(task.room / "o'brien.txt")
    task.put("b.txt", B)
    assert task.run().pages_sent == 0
    assert task.rows("invoice") == [("B-2",)]


def test_rows_outlast_their_file_and_a_file_of_the_same_name_in_another_source(task):
    task.put("invoice.txt", A)
    task.run()
    task.room = task.room.rename(task.folder / "february")
    task.set(source="february")
    task.put("invoice.txt", B)
    task.run()
    assert task.rows("invoice, total") == [ROW_A, ROW_B]


def test_a_glob_reaches_into_archives_and_what_stays_shut_is_reported(task):
    task.set(pattern="*.pdf")
    task.put("UPPER.PDF", pdf(C))
    task.put("notes.txt", invoice("N-0", "1"))
    task.put("broken.pdf.zip", archive({"x.pdf": pdf(A)})[:40])
    task.put("mail.zip", archive({"a.pdf": pdf(A), "b.pdf": pdf(B), "c.txt": invoice("N-0", "2")}))
    report = task.run()
    assert {note.path.partition("!")[0] for note in report.gaps + report.failures} == {"broken.pdf.zip"}
    assert task.rows("source_file") == [("UPPER.PDF",), ("mail.zip!/a.pdf",), ("mail.zip!/b.pdf",)]
    task.put("mail.zip", archive({"a.pdf": pdf(A)}))
    assert task.run().pages_sent == 0
    assert task.rows("invoice") == [("A-1",), ("C-3",)]


def test_a_file_that_can_no_longer_be_read_is_reported_and_keeps_its_rows(task):
    task.put("a.pdf", A)
    task.put("b.txt", B)
    task.run()
    (task.room / "a.pdf").write_bytes(pdf(C, encrypt="locked"))
    for mode in ("append", "overwrite"):
        task.set(target={"mode": mode})
        (failure,) = task.run().failures
        assert (failure.path, "password" in failure.reason) == ("a.pdf", True)
        assert task.rows("invoice, total") == [ROW_A, ROW_B]


def test_a_long_text_is_asked_in_parts_and_loses_no_line(task):
    task.put("long.txt", "\n\n".join(f"Invoice N-{n} is now due Total due: ${n} by transfer" for n in range(300)))
    assert task.run().pages_sent > 3
    assert [row["invoice"] for row in read_fields(task.config)] == [f"N-{n}" for n in range(300)]
    assert not any("image_url" in json.dumps(request.body) for request in task.server.posts)


def test_the_budget_caps_a_run_and_a_document_lands_only_whole(task):
    task.put("a.pdf", A, B, C)
    task.set(max_pages=2)
    report = task.run()
    assert (len(task.server.posts), report.pages_over_budget, report.rows_written) == (2, 1, 0)
    report = task.run()
    assert (len(task.server.posts), report.pages_kept, len(task.rows())) == (1, 2, 3)


def test_a_page_that_always_fails_does_not_use_up_every_budget(task):
    task.put("a.txt", A)
    task.put("b.txt", B)
    task.server.faults["A-1"] = refuses
    task.run(max_pages=1)
    task.run(max_pages=1)
    assert task.rows("invoice") == [("B-2",)]


def test_a_dry_run_sends_and_writes_nothing(task):
    task.put("a.pdf", A, B)
    task.set(archive=True)
    report = task.run(dry_run=True)
    assert (report.pages_to_send, report.destination, report.leaves_machine) == (2, task.server.url, False)
    assert not task.server.requests and not (task.folder / "warehouse").exists()


def test_overwrite_reads_everything_again_and_swaps_the_rows_in_one_commit(task):
    task.put("a.txt", A)
    task.put("b.txt", B)
    task.put("empty.txt", NOTHING)
    task.run()
    (task.room / "b.txt").unlink()
    task.put("c.txt", C)
    task.set(target={"mode": "overwrite"})
    task.run(max_pages=2)
    assert task.rows("invoice, total") == [ROW_A, ROW_B]
    assert task.run().pages_sent == 1
    assert (task.rows("invoice, total"), DeltaTable(task.table).version()) == ([ROW_A, ROW_C], 1)
    assert task.run().pages_sent == 3
    task.set(target={"mode": "append"})
    assert task.run().pages_sent == 0


def test_overwrite_keeps_the_old_rows_of_a_document_that_failed(task):
    task.set(target={"mode": "overwrite"})
    task.put("a.txt", A)
    task.put("b.txt", B)
    task.run()
    task.put("a.txt", C)
    task.server.faults["C-3"] = refuses
    task.run()
    assert task.rows("invoice, total") == [ROW_A, ROW_B]
    task.server.faults.clear()
    assert task.run().pages_sent == 1
    assert task.rows("invoice, total") == [ROW_B, ROW_C]


def test_changed_fields_are_noticed_and_take_their_place_among_the_columns(task):
    task.put("a.txt", A)
    task.put("gone.txt", B)
    task.put("empty.txt", NOTHING)
    task.run()
    (task.room / "gone.txt").unlink()
    task.server.extra = {"Method": {"value": "transfer", "quote": "by transfer"}}
    task.set(fields=[{"name": "Method", "description": "How to pay."}, FIELDS[0]])
    report = task.run()
    assert (report.fields_changed, report.pages_sent) == (1, 2)
    assert list(read_fields(task.config)[0]) == ["Method", "invoice", *PROVENANCE, "total"]
    assert task.rows("invoice, Method, total") == [("A-1", "transfer", None), ("B-2", None, "900")]
    task.set(fields=[{"name": "Method", "description": "How it was paid."}, FIELDS[0]])
    assert task.run().pages_sent == 2


def test_a_table_can_start_with_no_rows_and_a_field_can_change_its_case(task):
    task.put("empty.txt", NOTHING)
    task.run()
    assert (read_fields(task.config), task.run().pages_sent) == ([], 0)
    task.put("a.txt", A)
    task.run()
    task.server.faults["A-1"] = refuses
    task.set(fields=[{"name": "Invoice", "description": "Its number."}], target={"mode": "overwrite"})
    task.run()
    assert [(row["Invoice"], row["total"]) for row in read_fields(task.config)] == [ROW_A]


def test_the_archive_holds_each_source_under_its_hash(task):
    data = pdf(NOTHING, A)
    task.put("in.zip", archive({"scan 1": data}))
    task.run()
    task.set(archive=True)
    assert task.run().pages_sent == 0
    shutil.rmtree(task.room)
    ((uri,),) = task.rows("source_uri")
    assert uri.endswith(f"/_archive/{hashlib.sha256(data).hexdigest()}.pdf#page=2")
    assert local_path(uri).read_bytes() == data


def test_a_kill_neither_duplicates_rows_nor_pays_twice(task):
    task.set(model={"requests": 1})
    task.put("a.txt", A)
    task.put("b.pdf", B, C)
    reached = threading.Event()
    task.server.faults["C-3"] = lambda request: (reached.set(), task.server.closing.wait())
    with subprocess.Popen([*COMMAND, "fields", "run", task.config]) as process:
        try:
            assert reached.wait(120)
            with pytest.raises(StoreError, match="another run is filling"):
                task.run()
        finally:
            process.kill()
    task.server.faults.clear()
    task.run()
    assert ["C-3" in request.text for request in task.server.posts] == [True]
    assert task.rows("invoice, total") == [ROW_A, ROW_B, ROW_C]


def test_a_long_run_commits_as_it_goes(task, monkeypatch):
    monkeypatch.setattr(landing, "_COMMIT_SECONDS", -1)
    for name, text in {"a.txt": A, "b.txt": B, "c.txt": NOTHING}.items():
        task.put(name, text)
    task.run()
    assert (task.rows("invoice, total"), DeltaTable(task.table).version()) == ([ROW_A, ROW_B], 2)
    assert task.run().pages_sent == 0


@pytest.mark.parametrize("table_exists", [False, True])
def test_of_two_machines_that_read_the_same_file_only_one_writes(task, table_exists):
    if table_exists:
        task.put("b.txt", B)
        task.run()
    task.put("a.txt", A)

    def other_machine_is_faster(request):
        task.server.faults.clear()
        task.run(out=task.folder / "other")
        answers(request)

    task.server.faults["A-1"] = other_machine_is_faster
    with pytest.raises(StoreError):
        task.run()
    assert task.run().pages_sent == 0
    assert task.rows("invoice").count(("A-1",)) == 1


def test_someone_elses_table_is_left_alone(task):
    task.put("a.txt", A)
    task.set(target={"mode": "overwrite"})
    write_deltalake(task.table, FieldsTable._arrow(["invoice"], [{"invoice": "theirs"}]))
    with pytest.raises(UsageError, match="did not write"):
        task.run()
    assert (task.server.posts, task.rows("invoice")) == ([], [("theirs",)])
