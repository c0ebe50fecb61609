import json
import os
import random
import resource
import signal
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import psutil
import pytest
from rooms import COMMAND, LOCAL_OCR, PROJECT, Scan, archive, codes, ingest, make_room, pdf, records, run

import dd_agents


def query(out, sql):
    with closing(sqlite3.connect(out / "room.sqlite")) as connection:
        return connection.execute(sql).fetchall()


@contextmanager
def running_ingest(room, out, faults):
    command = [*COMMAND, "ingest", room, "--out", out, "--workers", "2", *LOCAL_OCR]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "start_new_session": True}
    # A suite that is started in the background ignores Ctrl-C, and would pass that on.
    options["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, env=os.environ | faults.env, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize(
    ("fault", "setting", "reason"),
    [
        ("segfault", {}, "crashed"),
        ("hang", {"task_timeout_seconds": 4}, "task_timeout_seconds"),
        ("grow", {"worker_memory_mb": 400}, "worker_memory_mb"),
    ],
)
def test_a_failing_worker_costs_one_task_which_the_next_run_retries(
    tmp_path, faults, monkeypatch, fault, setting, reason
):
    room = make_room(tmp_path / "room", {f"{name}.txt": f"{name} text" for name in ("a", "bad", "c", "d", "e")})
    for name, value in faults.env.items():
        monkeypatch.setenv(name, value)
    faults.set("bad", fault)
    first = ingest(room, tmp_path / "out", workers=2, **setting)
    assert (first.summary.complete, first.summary.failed) == (4, 1)
    (gap,) = first.document("bad.txt").gaps
    assert gap.code == "worker_failed"
    assert reason in gap.reason

    faults.clear()
    assert ingest(room, tmp_path / "out").summary.complete == 5
    assert faults.names() == ["bad"]


def test_a_crash_on_one_scanned_page_keeps_the_others_and_repeats_only_that_page(tmp_path, faults):
    room = make_room(tmp_path / "room", {"scan.pdf": pdf(*(Scan(f"The fee for year {n} is due.") for n in (1, 2, 3)))})
    arguments = "ingest", room, "--out", tmp_path / "out", *LOCAL_OCR
    faults.set("page-2", "segfault")
    assert run(*arguments, env=faults.env).returncode == 0
    scan = records(tmp_path / "out")["scan.pdf"]
    assert [(gap["code"], gap["pages"]) for gap in scan["gaps"]] == [("worker_failed", [2])]
    assert ["fee" in page["text"] for page in scan["pages"]] == [True, False, True]

    faults.clear()
    run(*arguments, env=faults.env)
    assert faults.names() == ["page-2"]
    assert records(tmp_path / "out")["scan.pdf"]["status"] == "complete"


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_an_interrupted_run_keeps_its_pages_leaves_no_worker_and_ends_like_a_clean_one(tmp_path, faults, how):
    scan = pdf(*(Scan(f"The fee for year {n} is due.") for n in (1, 2, 3, 4)))
    room, out = make_room(tmp_path / "room", {"scan.pdf": scan, "note.txt": "note on the fee"}), tmp_path / "out"
    faults.set("page-4", "hang")
    with running_ingest(room, out, faults) as process:
        faults.wait_until(lambda: "page-4" in faults.names() and query(out, "SELECT count(*) FROM parts") == [(3,)])
        faults.wait_until(lambda: records(out)["note.txt"]["status"] == "complete")
        second = run("ingest", room, "--out", out, *LOCAL_OCR)
        assert (second.returncode, "another dd-agents process" in second.stderr) == (2, True)
        workers = psutil.Process(process.pid).children(recursive=True)
        (os.killpg if how == signal.SIGINT else os.kill)(process.pid, how)
        _, errors = process.communicate(timeout=60)
    faults.wait_until(lambda: all(map(is_gone, workers)))
    if how == signal.SIGINT:
        assert (process.returncode, errors) == (130, "Stopped. Finished work is kept: run the same command to go on.\n")
    assert codes(dd_agents.Room.open(out).document("scan.pdf")) == ["not_read_yet"]

    faults.clear()
    assert run("ingest", room, "--out", out, *LOCAL_OCR, env=faults.env).returncode == 0
    assert faults.names() == ["page-4"]
    ingest(room, tmp_path / "clean")
    assert records(out) == records(tmp_path / "clean")
    assert not (out / ".scratch").exists()


@pytest.mark.parametrize(("how", "send"), [(signal.SIGTERM, os.kill), (signal.SIGHUP, os.killpg)])
@pytest.mark.parametrize("command", ["ingest", "extract"])
def test_a_signal_leaves_no_unpacked_member_behind(tmp_path, faults, command, how, send):
    members = {f"{name}.txt": f"{name} qzunpacked" for name in ("slow", "b", "c", "d")}
    room, out = make_room(tmp_path / "room", {"a.zip": archive(members)}), tmp_path / "out"
    out.mkdir()
    faults.set("slow", "hang")
    arguments = ["ingest", room, "--out", out] if command == "ingest" else ["extract", room / "a.zip"]
    environment = os.environ | faults.env | {"TMPDIR": str(out)}
    with subprocess.Popen(
        [*COMMAND, *arguments, "--workers", "2", *LOCAL_OCR],
        env=environment,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(how, signal.SIG_DFL),  # the tests themselves may run under nohup
    ) as process:
        try:
            faults.wait_until(lambda: "slow" in faults.names())
            assert any(path.is_dir() for path in out.iterdir())
            send(process.pid, how)
            assert process.wait(60) == -how
        finally:
            process.kill()
    assert [path for path in out.iterdir() if path.is_dir()] == []


def test_a_server_that_is_ended_removes_what_it_unpacked_for_page_images(tmp_path):
    ingest(make_room(tmp_path / "room", {"a.zip": archive({"a.pdf": pdf("Inside.")})}), tmp_path / "out")
    (tmp_path / "temp").mkdir()
    program = (
        "import os, signal, dd_agents.ingestion.stopping as s, dd_agents; s.clean_up_on_signals();"
        "room = dd_agents.Room.open('out'); room.get_page_image('a.zip!/a.pdf', 1);"
        "assert os.listdir('temp'); signal.raise_signal(signal.SIGTERM)"
    )
    environment = os.environ | {"TMPDIR": str(tmp_path / "temp")}
    assert subprocess.run([sys.executable, "-c", program], cwd=tmp_path, env=environment).returncode == -signal.SIGTERM
    assert list((tmp_path / "temp").iterdir()) == []


def test_kills_at_seeded_moments_never_spoil_the_store(tmp_path, faults):
    files = {f"{n}.txt": f"n{n} " + "clause " * 200 for n in range(300)}
    files |= {f"{n}.zip": archive({"inner.txt": f"z{n} inner"}) for n in range(30)}
    room, out = make_room(tmp_path / "room", files), tmp_path / "out"
    for reads in random.Random(7).sample(range(1, 150), 3):
        faults.clear()
        with running_ingest(room, out, faults) as process:
            faults.wait_until(lambda reads=reads: len(faults.reads()) >= reads or process.poll() is not None)
        assert query(out, "PRAGMA integrity_check") == [("ok",)]
        assert records(out).keys() >= files.keys()
    ingest(room, out)
    ingest(room, tmp_path / "clean")
    assert records(out) == records(tmp_path / "clean")


@pytest.mark.parametrize("large", ["store", "scratch"])
def test_a_full_disk_stops_the_run_clearly_and_loses_nothing(tmp_path, large):
    room, out = make_room(tmp_path / "room", {"first.txt": "read earlier"}), tmp_path / "out"
    ingest(room, out)
    text = "\n\n".join(f"Clause {n} sets the fee at {n * 37}." for n in range(20_000))
    make_room(room, {"large": text if large == "store" else archive({"large.txt": text})})

    def fill_disk():  # a write past this size fails as it would on a full disk
        resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))

    full = run("ingest", room, "--out", out, *LOCAL_OCR, preexec_fn=fill_disk)
    assert full.returncode == 2
    assert "full" in full.stderr
    assert "Traceback" not in full.stderr
    assert records(out)["first.txt"]["status"] == "complete"
    ingest(room, out)
    ingest(room, tmp_path / "clean")
    assert records(out) == records(tmp_path / "clean")


@pytest.mark.parametrize("fault", ["edit", "delete"])
def test_a_file_that_changes_or_vanishes_while_it_is_read_is_a_gap(tmp_path, faults, fault):
    room = make_room(tmp_path / "room", {"a.txt": "moving target", "b.txt": "steady"})
    faults.set("moving", fault)
    assert run("ingest", room, "--out", tmp_path / "out", *LOCAL_OCR, env=faults.env).returncode == 0
    stored = dd_agents.Room.open(tmp_path / "out")
    assert (codes(stored.document("a.txt")), stored.document("a.txt").pages) == (["inaccessible"], [])
    assert stored.document("b.txt").status == "complete"


def test_a_default_ingest_opens_no_connection_beyond_loopback(tmp_path, faults):
    class NoModels(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b'{"models": []}')

        def log_message(self, *arguments):
            pass

    page = '<html><body><p>See the terms.</p><img src="https://example.invalid/a.png"></body></html>'
    files = {path.name: path.read_bytes() for path in (PROJECT / "examples/room").rglob("*.*")}
    make_room(tmp_path / "room", files | {"page.html": page})
    with HTTPServer(("127.0.0.1", 0), NoModels) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        # Every setting is the default but for where Ollama is looked for.
        extraction = {"ollama_host": f"http://127.0.0.1:{server.server_port}"}
        (tmp_path / "deal.json").write_text(json.dumps({"data_room": {"path": "room"}, "extraction": extraction}))
        done = run("ingest", tmp_path / "deal.json", "--json", env=faults.env)
        server.shutdown()
    assert json.loads(done.stdout)["ocr_pages"] == 1
    assert set((faults.folder / "connections").read_text().split()) == {"127.0.0.1"}


def test_the_output_is_private_whatever_the_umask(tmp_path):
    room = make_room(tmp_path / "room", {"a.zip": archive({"a.txt": "secret"})})
    for command in (["ingest", room, *LOCAL_OCR], ["export", "text"]):
        assert run(*command, "--out", tmp_path / "out", umask=0).returncode == 0
    assert [p.name for p in [tmp_path / "out", *(tmp_path / "out").rglob("*")] if p.stat().st_mode & 0o077] == []
