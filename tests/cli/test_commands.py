import json
import os
import pty
import re
import subprocess
from contextlib import suppress

import pytest
from rooms import COMMAND, LOCAL_OCR, PROJECT, make_room, pdf, run

import dd_agents
from dd_agents.cli.output import plain


def imported_by(*arguments):
    done = run(*arguments, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert done.returncode == 0
    return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


def test_help_loads_no_reader_or_engine():
    loaded = imported_by("--help")
    assert "dd_agents.cli.options" in loaded
    assert not loaded & {"dd_agents.extraction", "pypdfium2", "numpy", "PIL", "onnxruntime", "lxml", "mcp", "flask"}


def test_a_text_pdf_is_extracted_without_the_heavy_libraries():
    loaded = imported_by("extract", PROJECT / "examples/room/Contracts/Supply Agreement.pdf", *LOCAL_OCR)
    assert any(name.startswith("pypdfium2") for name in loaded)
    assert not loaded & {"numpy", "PIL", "onnxruntime", "lxml", "pebble"}


def test_the_example_room_from_ingest_to_verify(tmp_path):
    done = run("ingest", PROJECT / "examples/deal.yaml", "--out", tmp_path)
    assert (done.returncode, done.stderr) == (0, "")
    assert re.search(r"6 files: \d+ pages, 1 read by OCR.*Complete +5.*Incomplete +0.*Failed +1", done.stdout, re.S)
    assert "Finance/Tax Audit Report.pdf" in done.stdout
    assert done.stdout.endswith(f"Next: dd-agents coverage --out {tmp_path}\n")
    assert run("ingest", PROJECT / "examples/deal.yaml", "--out", tmp_path, "--strict", "--quiet").returncode == 1
    checked = run("verify", PROJECT / "examples/citations.jsonl", "--out", tmp_path, "--json")
    answers = [json.loads(line) for line in checked.stdout.splitlines()]
    assert [(answer["found"], answer["page_number"]) for answer in answers] == [(True, 2), (False, None), (True, 2)]


def test_a_terminal_shows_progress_with_the_time_left(tmp_path):
    room = make_room(tmp_path / "room", {"a.txt": "a"})
    ours, theirs = pty.openpty()
    command = [*COMMAND, "ingest", room, "--out", tmp_path / "out", *LOCAL_OCR]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=theirs, env=os.environ | {"TERM": "xterm"}):
        os.close(theirs)
        shown = b""
        with suppress(OSError):  # Linux ends a terminal with an error
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    assert re.search(rb"1 of 1 files.*left", shown)


def test_extract_prints_results_on_stdout_and_exits_1_for_an_unreadable_file(tmp_path):
    room = make_room(tmp_path, {"good.pdf": pdf("one", "two"), "bad.pdf": b""})
    done = run("extract", room / "good.pdf", room / "bad.pdf", "--format", "json", *LOCAL_OCR)
    assert [json.loads(line)["status"] for line in done.stdout.splitlines()] == ["complete", "failed"]
    assert (done.returncode, "empty_file" in done.stderr) == (1, True)
    refused = run("extract", room / "good.pdf", "--max-pages", "1", *LOCAL_OCR)
    assert (refused.returncode, "limit_exceeded" in refused.stderr) == (1, True)
    with (room / "good.pdf").open("rb") as stream:
        piped = run("extract", "-", "--pages", "2", *LOCAL_OCR, stdin=stream)
    assert (piped.returncode, "two" in piped.stdout, "one" in piped.stdout) == (0, True, False)


def test_extract_to_jsonl_counts_its_records_and_never_overwrites_its_input(tmp_path):
    source = make_room(tmp_path, {"a.pdf": pdf("one", "two")}) / "a.pdf"
    assert dd_agents.extract_to_jsonl(source, tmp_path / "a.jsonl", "gs://deals/a.pdf") == 2
    units = [json.loads(line) for line in (tmp_path / "a.jsonl").read_text().splitlines()]
    assert [(unit["text"], unit["source_uri"]) for unit in units] == [(t, "gs://deals/a.pdf") for t in ("one", "two")]
    assert run("extract", source, "-o", source).returncode == 2
    assert source.read_bytes() == pdf("one", "two")


@pytest.mark.parametrize(
    "arguments",
    [["ingest", "nowhere"], ["ingest", "none.yaml"], ["extract", "none.pdf"], ["search", "fee"], ["coverage"]],
)
def test_wrong_use_exits_2_with_one_message_and_leaves_nothing(tmp_path, arguments):
    done = run(*arguments, cwd=tmp_path)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1)
    assert list(tmp_path.iterdir()) == []


def test_names_cannot_drive_the_terminal():
    assert plain("a\x1b[2J\n\u202efdp.exe") == "a\\x1b[2J\\n\\u202efdp.exe"


def test_the_list_of_commands_cuts_no_description_short():
    listed = run("--help").stdout.partition("Commands:")[2]
    assert "..." not in listed
    assert "what the seller left out of it." in " ".join(listed.split())
