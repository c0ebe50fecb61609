"""Where Windows differs, with its behaviour imitated, so that these run on any system."""

import os
import sqlite3
import stat
import subprocess
from contextlib import closing
from pathlib import Path, PurePosixPath, PureWindowsPath
from types import SimpleNamespace

import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rooms import COMMAND, LOCAL_OCR, ingest, make_room, pdf

from dd_agents import UsageError
from dd_agents.config.settings import Settings
from dd_agents.exports import tree
from dd_agents.exports.target import output_file
from dd_agents.ingestion import tasks
from dd_agents.ingestion.files import spool
from dd_agents.sources import folder
from dd_agents.sources.choose import path_in_uri
from dd_agents.store.schema import sqlite_uri


def test_a_file_has_not_changed_just_because_fstat_tells_another_time(tmp_path, monkeypatch):
    real = os.fstat
    monkeypatch.setattr(os, "fstat", lambda descriptor: os.stat_result(real(descriptor), {"st_ctime_ns": 1}))
    source = folder.FolderSource(str(make_room(tmp_path / "room", {"a.pdf": pdf("Rent.")})))
    (entry,) = source.entries()
    file = tasks.fetch(source, entry, tmp_path, Settings())
    file.check_unchanged()
    assert file.stamp == entry.stamp


@settings(derandomize=True, max_examples=100)
@given(
    st.sampled_from(["C:\\", "\\\\files\\deals\\", "\\\\files.acme.example\\Q&A #1\\", "\\\\?\\C:\\"]),
    st.lists(st.text("aZ ä合#%20&;+[]'", min_size=1), min_size=1, max_size=3),
)
def test_a_path_comes_back_from_its_uri(anchor, names):
    for path in (PureWindowsPath(anchor, *names), PurePosixPath("/c:", *names, "?\\\udce4")):
        assert path_in_uri(path.as_uri(), type(path)) == path


@pytest.mark.parametrize("uri", ["file:///C:/Deals/a b", "file://C:/Deals/a%20b", "file://localhost/c%3A/Deals/a b"])
def test_uris_as_people_type_them(uri):
    assert path_in_uri(uri, PureWindowsPath) == PureWindowsPath(r"C:\Deals\a b")


def test_sqlite_takes_the_uri_of_a_share(tmp_path):
    ingest(make_room(tmp_path / "room", {"a.txt": "a"}), tmp_path / "out #1").close()
    # Two slashes at the start name a server on Windows, and the root elsewhere.
    share = PureWindowsPath(f"/{tmp_path}/out #1/room.sqlite")
    assert not share.as_uri().startswith("file:///")
    with closing(sqlite3.connect(sqlite_uri(share, "ro"), uri=True)) as connection:
        assert connection.execute("SELECT path FROM entries").fetchall() == [("a.txt",)]


def test_workers_end_with_a_killed_run_though_their_parent_id_stays(tmp_path, faults):
    room = make_room(tmp_path / "room", {"a.txt": "stuck here"})
    faults.set("stuck", "hang")
    command = [*COMMAND, "ingest", room, "--out", tmp_path / "out", "--workers", "2", *LOCAL_OCR]
    with subprocess.Popen(command, env=os.environ | faults.env | {"KEEP_PARENT_ID": "1"}) as process:
        try:
            faults.wait_until(faults.reads)
            worker = psutil.Process(int(faults.reads()[0][1]))
            assert worker.pid != process.pid
        finally:
            process.kill()

    def has_ended():
        try:
            return worker.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    faults.wait_until(has_ended)


def held_open():
    error = PermissionError(13, "Access is denied")
    error.winerror = 5
    return error


@pytest.fixture
def no_replacing(monkeypatch):
    """Every file that exists is open in some program."""
    real = Path.replace

    def replace(self, target):
        if target.exists():
            raise held_open()
        return real(self, target)

    monkeypatch.setattr(Path, "replace", replace)


@pytest.mark.usefixtures("no_replacing")
def test_equal_members_are_spooled_while_one_is_being_read(tmp_path):
    first, second = (spool([b"same"], tmp_path, Settings()) for _ in range(2))
    assert (first, list(tmp_path.iterdir())) == (second, [Path(first.path)])


def test_an_equal_member_may_arrive_at_the_last_moment(tmp_path, monkeypatch):
    def lose_the_race(self, target):
        target.write_bytes(b"same")
        raise held_open()

    monkeypatch.setattr(Path, "replace", lose_the_race)
    file = Path(spool([b"same"], tmp_path, Settings()).path)
    assert (file.read_bytes(), list(tmp_path.iterdir())) == (b"same", [file])


@pytest.mark.usefixtures("no_replacing")
def test_an_export_that_is_open_in_excel_is_named_and_kept(tmp_path):
    make_room(tmp_path, {"requests.xlsx": "old"})
    with pytest.raises(UsageError, match="open in Excel"), output_file(tmp_path / "requests.xlsx") as stream:
        stream.write(b"new")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_exported_paths_fit_in_260_characters(tmp_path, monkeypatch):
    monkeypatch.setattr(tree, "_MAX_PATH", 259)
    deep = "/".join(["04 Commercial agreements with key customers"] * 9)
    paths = [f"{deep}/a.pdf", f"{deep}/more/a.pdf", f"{deep}/{'😀' * 50}.pdf", f"{'x' * 199}/{'y' * 190}", "Tax/a.pdf"]
    with tree.ExportFolder(tmp_path, "text") as export:
        files = []
        for path in paths:
            file, stream = export.create(path, ".p12.t1.csv")
            stream.close()
            files.append(file)
    assert max(len(str(file).encode("utf-16-le")) // 2 for file in files) <= 259
    assert (len(set(files)), files[-1]) == (len(paths), tmp_path / "Tax/a.pdf.p12.t1.csv")


def test_a_junction_is_not_followed_out_of_the_room(tmp_path, monkeypatch):
    class Junction:
        """A link to a folder, which says that it is a plain folder."""

        def __init__(self, item):
            self.name, self.path = item.name, item.path

        def is_dir(self, follow_symlinks=True):
            return True

        def is_symlink(self):
            return False

        def stat(self, follow_symlinks=True):
            return SimpleNamespace(st_mode=stat.S_IFDIR, st_reparse_tag=0 if follow_symlinks else 0xA0000003)

    room = make_room(tmp_path / "room", {"Tax/a.txt": "a"})
    (room / "outside").symlink_to(make_room(tmp_path / "private", {"bid.txt": "b"}))
    (room / "again").symlink_to(room / "Tax")
    real = folder._list
    monkeypatch.setattr(folder, "_list", lambda path: [Junction(i) if i.is_symlink() else i for i in real(path)])
    found = {entry.path: entry.gap and entry.gap.code for entry in folder.FolderSource(str(room)).entries()}
    assert found == {"Tax/a.txt": None, "outside": "not_a_file"}
