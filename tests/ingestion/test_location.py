"""Stores on network shares and in synced folders. The mounts are stated, and the sync clients' marks made by hand."""

import shutil
from pathlib import PureWindowsPath
from types import SimpleNamespace

import psutil
import pytest
from rooms import PROJECT, ingest, make_room, records

import dd_agents
from dd_agents import StoreError
from dd_agents.ingestion.opening import open_writer
from dd_agents.store.location import danger_of, is_share


@pytest.fixture
def room(tmp_path):
    return make_room(tmp_path / "room", {"a.txt": "The cap is EUR 900."})


@pytest.fixture
def mount(monkeypatch):
    mounts = psutil.disk_partitions(all=True)
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: mounts)
    return lambda point, kind, device="": mounts.append(
        SimpleNamespace(mountpoint=str(point), fstype=kind, device=device)
    )


@pytest.mark.parametrize("kind", [("nfs4",), ("cifs",), ("smbfs",), ("fuse.sshfs",), ("fuse", "blobfuse2")])
def test_a_share_is_refused_before_anything_is_written_also_through_a_link(tmp_path, room, mount, kind):
    (tmp_path / "share").mkdir()
    (tmp_path / "link").symlink_to(tmp_path / "share")
    mount(tmp_path / "share", "autofs")
    mount(tmp_path / "share", *kind)
    with pytest.raises(StoreError, match=r"network share.*--out"):
        ingest(room, tmp_path / "link/deal/out")
    assert not list((tmp_path / "share").iterdir())


def test_a_room_on_a_share_and_a_disk_mounted_below_one_are_fine(tmp_path, room, mount):
    mount(tmp_path, "nfs")
    mount(tmp_path / "disk", "ext4")
    assert ingest(room, tmp_path / "disk/out").summary.complete == 1
    assert danger_of(tmp_path / "disk-2")


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        (r"\\files\deals\out", True),
        (r"\\?\UNC\files\deals\out", True),
        (r"C:\Deals\out", False),
        (r"\\?\C:\Deals\out", False),
    ],
)
def test_shares_as_windows_names_them(path, expected):
    assert is_share(PureWindowsPath(path)) is expected


@pytest.mark.parametrize(
    ("made", "synced", "client"),
    [
        ("Acme/Deals - Documents/.849C9593-D756-4E56-8D6E-42412F2A707B", "Acme/Deals - Documents", "OneDrive"),
        ("other", "OneDrive - Acme/Documents", "OneDrive"),
        ("Acme Dropbox/.dropbox.cache/x", "Acme Dropbox", "Dropbox"),
        ("My Drive/.tmp.driveupload/x", "My Drive", "Google Drive"),
        ("other", "Library/CloudStorage/Box-Box", "a cloud drive"),
    ],
)
def test_a_synced_folder_is_refused(tmp_path, room, monkeypatch, made, synced, client):
    home = make_room(tmp_path / "home", {made: "", ".dropbox/info.json": "{}"})
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("OneDriveCommercial", str(home / "OneDrive - Acme"))
    with pytest.raises(StoreError, match=f"synced by {client}"):
        ingest(room, home / synced / "oak/out")
    assert not (home / synced / "oak").exists()
    assert danger_of(home / "Deals/Dropbox/out") is None


def test_documents_count_as_synced_only_when_icloud_links_to_them(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    cloud = make_room(tmp_path / "Library/Mobile Documents/com~apple~CloudDocs", {})
    assert danger_of(tmp_path / "Documents/out") is None
    (cloud / "Documents").symlink_to(tmp_path / "Documents")
    assert "iCloud" in danger_of(tmp_path / "Documents/out")


def test_a_store_that_was_copied_to_a_share_is_read_and_never_written(tmp_path, room, mount):
    ingest(room, tmp_path / "out").close()
    shutil.copytree(tmp_path / "out", tmp_path / "share/new")
    make_room(tmp_path / "share/old", {"room.sqlite": (PROJECT / "tests/fixtures/store-1.sqlite").read_bytes()})
    mount(tmp_path / "share", "cifs")
    before = {file: file.read_bytes() for file in (tmp_path / "share").glob("*/*")}
    assert records(tmp_path / "share/new") == records(tmp_path / "out")
    assert len(records(tmp_path / "share/old")) == 5
    with pytest.raises(StoreError, match="network share"):
        dd_agents.forget("a.txt", tmp_path / "share/new")
    assert {file: file.read_bytes() for file in (tmp_path / "share").glob("*/*")} == before


def test_a_store_is_not_read_over_the_network_while_its_own_machine_writes(tmp_path, room, mount):
    ingest(room, tmp_path / "out").close()
    with open_writer(tmp_path / "out"):
        mount(tmp_path / "out", "nfs")
        with pytest.raises(StoreError, match="has not ended"):
            records(tmp_path / "out")
    assert list(records(tmp_path / "out")) == ["a.txt"]
