"""SharePoint and Box: their makers' own libraries against stand-ins."""

import json
import logging

import pytest
from rooms import ingest, pdf, records
from sources.services import AWKWARD, SECRET, Box, Graph, certificate, downloaded, item_id, key_pair, reply
from werkzeug import Response

from dd_agents.config.deal import DataRoom
from dd_agents.errors import ReadError, SourceError, UsageError
from dd_agents.sources.choose import choose_source

TOP = "Oak @ Acme #7/Data room"


@pytest.fixture(scope="module")
def graph_server(tmp_path_factory):
    tls = certificate(tmp_path_factory.mktemp("tls"))
    with Graph(tls) as server, pytest.MonkeyPatch.context() as patch:
        variables = {"REQUESTS_CA_BUNDLE": tls[0], "AZURE_AUTHORITY_HOST": server.url, "no_proxy": "127.0.0.1"}
        variables |= {"MSGRAPHFS_TENANT_ID": "acme", "MSGRAPHFS_CLIENT_ID": "app", "MSGRAPHFS_CLIENT_SECRET": SECRET}
        for name, value in variables.items():
            patch.setenv(name, value)
        server.scheme, server.options = "msgd", {"site_name": "Deals", "drive_name": "Documents"}
        yield server


@pytest.fixture(scope="module")
def box_server(tmp_path_factory):
    file = tmp_path_factory.mktemp("box") / "app.json"
    key = {"publicKeyID": "k", "privateKey": key_pair(b"phrase")[1].decode(), "passphrase": "phrase"}
    application = {"clientID": "app", "clientSecret": SECRET, "appAuth": key}
    file.write_text(json.dumps({"boxAppSettings": application, "enterpriseID": "1"}), encoding="utf-8-sig")
    with Box() as server, pytest.MonkeyPatch.context() as patch:
        patch.setenv("no_proxy", "127.0.0.1")
        server.scheme, server.options, server.settings = "box", {"oauth": str(file)}, file
        yield server


def filled(server):
    server.reset()
    server.files = {f"{TOP}/{path}": data for path, data in AWKWARD.items()} | {"Project Elm/bid.txt": b"other"}
    return server


@pytest.fixture
def graph(graph_server):
    return filled(graph_server)


@pytest.fixture
def box(box_server):
    return filled(box_server)


@pytest.fixture(params=["graph", "box"])
def drive(request):
    return request.getfixturevalue(request.param)


def room(server, path=TOP, **options):
    options = {name: value for name, value in (server.options | options).items() if value}
    return DataRoom(f"{server.scheme}://{path}", storage_options=options | {"endpoint_url": server.url})


def source(server, path=TOP, **options):
    return choose_source(room(server, path, **options))


def test_every_file_comes_whatever_its_name_and_a_bookmark_or_notebook_is_a_gap(drive, tmp_path, caplog):
    drive.files[f"{TOP}/Invoices #1/Notes"] = None
    with caplog.at_level(logging.DEBUG):
        assert downloaded(source(drive), tmp_path) == AWKWARD
    entries = list(source(drive).entries())
    assert [(entry.path, entry.gap.code) for entry in entries if entry.gap] == [("Invoices #1/Notes", "not_a_file")]
    assert not any(secret in caplog.text + source(drive).identity for secret in (SECRET, drive.token))


def test_one_file_or_the_whole_drive_may_be_the_room(drive, tmp_path):
    assert downloaded(source(drive, f"{TOP}/a%20b.txt"), tmp_path) == {"a%20b.txt": b"2"}
    assert downloaded(source(drive, ""), tmp_path) == drive.files
    with pytest.raises(SourceError, match="does not exist"):
        source(drive, "Oak").entries()


def test_throttling_is_waited_out_for_as_long_as_asked(drive, tmp_path):
    listing = item_id(f"{TOP}/Invoices #1")
    busy = [reply({}, status, **{"Retry-After": "0.01"}) for status in (429, 503, 429)]
    drive.faults = {listing: [reply({}, 429, **{"Retry-After": "1"})], "/content": busy[:2], "/download/": busy[2:]}
    assert downloaded(source(drive), tmp_path) == AWKWARD
    assert not any(drive.faults.values())
    assert drive.times(listing)[1] - drive.times(listing)[0] >= 1


@pytest.mark.parametrize(("status", "said"), [(429, "slow down"), (403, "access was refused"), (404, "does not exist")])
def test_a_folder_that_stays_closed_fails_the_whole_listing(drive, status, said):
    headers = {"Retry-After": "0.01"} if status == 429 else {}
    drive.faults[item_id(f"{TOP}/Invoices #1/Verträge")] = [reply({"message": SECRET}, status, **headers)] * 20
    with pytest.raises(SourceError, match=said) as caught:
        source(drive).entries()
    assert SECRET not in str(caught.value)


def test_a_download_that_breaks_off_is_no_file(drive, tmp_path):
    (entry,) = source(drive, f"{TOP}/a b.txt").entries()
    drive.faults["/download/"] = [Response(iter([b"half"]), headers={"Content-Length": "90"})]
    with pytest.raises(ReadError, match="broke off"):
        source(drive).fetch(entry, tmp_path, 1000)
    assert not list(tmp_path.iterdir())


def test_ingest_downloads_only_what_changed(drive, tmp_path):
    drive.files = {
        f"{TOP}/a #1.pdf": pdf("The rent is EUR 9,100."),
        f"{TOP}/b.txt": b"Cap: 100",
        f"{TOP}/c.txt": b"Gone",
    }
    config, out = tmp_path / "deal.yaml", tmp_path / "out"
    config.write_text(
        json.dumps({"data_room": {"path": room(drive).path, "storage_options": room(drive).storage_options}})
    )
    ingest(config, out).close()
    drive.files[f"{TOP}/b.txt"] = b"Cap: 900"
    del drive.files[f"{TOP}/c.txt"]
    drive.requests.clear()
    ingest(config, out).close()
    assert len(drive.times("/download/")) == 1
    texts = {path: record["pages"][0]["text"] for path, record in records(out).items()}
    assert texts == {"a #1.pdf": "The rent is EUR 9,100.", "b.txt": "Cap: 900"}
    assert SECRET.encode() not in (out / "room.sqlite").read_bytes()


def test_folders_that_differ_before_an_at_sign_are_different_rooms(drive):
    assert source(drive, "Oak @ Acme").identity != source(drive, "Elm @ Acme").identity


def test_a_misspelt_option_is_refused(drive):
    with pytest.raises(UsageError, match="the storage option root is unknown"):
        source(drive, root="x").entries()


@pytest.mark.parametrize(
    ("path", "options"),
    [
        (TOP, {"site_name": "deals"}),
        (TOP, {"site_name": "https://acme.example/sites/Deals/"}),
        (TOP, {"drive_id": "b!Deals-9", "site_name": None, "drive_name": None}),
        (f"Documents/{TOP}", {"drive_name": None}),
        (f"Deals/Documents/{TOP}/", {"site_name": None, "drive_name": None}),
    ],
)
def test_ways_to_name_a_library(graph, path, options):
    assert {entry.path for entry in source(graph, path, **options).entries()} == AWKWARD.keys()


def test_a_site_or_library_is_never_guessed(graph):
    with pytest.raises(SourceError, match=r"no SharePoint library is called 'Document'.*Site Assets"):
        source(graph, drive_name="Document").entries()
    graph.sites["Deals2"] = "Deals"
    with pytest.raises(SourceError, match=r"more than one SharePoint site.*sites/Deals\).*sites/Deals2"):
        source(graph).entries()
    del graph.sites["Deals"], graph.sites["Deals2"]
    with pytest.raises(SourceError, match=r"no SharePoint site is called 'Deals'.*Deals Archive"):
        source(graph).entries()
    assert not graph.times("/root")


def test_an_office_file_may_arrive_smaller_than_sharepoint_lists_it(graph, tmp_path):
    (entry,) = source(graph, "Project Elm").entries()
    graph.files["Project Elm/bid.txt"] = b"own"
    assert source(graph).fetch(entry, tmp_path, 100).read_bytes() == b"own"


def test_sharepoint_credentials_that_are_wrong_or_missing(graph, monkeypatch):
    with pytest.raises(SourceError, match="access was refused") as caught:
        source(graph, client_secret="hunter2").entries()
    assert "hunter2" not in str(caught.value)
    monkeypatch.delenv("MSGRAPHFS_CLIENT_ID")
    monkeypatch.delenv("AZURE_CLIENT_ID", raising=False)
    with pytest.raises(UsageError, match="set MSGRAPHFS_CLIENT_ID"):
        source(graph).entries()


def test_box_credentials_that_are_wrong_or_missing(box, tmp_path):
    (tmp_path / "wrong.json").write_bytes(box.settings.read_bytes().replace(SECRET.encode(), b"hunter2"))
    with pytest.raises(SourceError, match="access was refused"):
        source(box, oauth=str(tmp_path / "wrong.json")).entries()
    for text in ("{}", "client: 1", '{"boxAppSettings": {"clientID": "app"}}'):
        (tmp_path / "other.json").write_text(text)
        with pytest.raises(UsageError, match="JSON settings of a Box application"):
            source(box, oauth=str(tmp_path / "other.json")).entries()
    with pytest.raises(UsageError, match="name it as oauth"):
        source(box, oauth=None).entries()


def test_box_folders_of_one_name_are_told_apart_by_id(box):
    box.files["PROJECT ELM/other.txt"] = b""
    with pytest.raises(SourceError, match=f"more than one.*{item_id('Project Elm')}"):
        source(box, "Project Elm").entries()
    assert [entry.path for entry in source(box, "", root_id=item_id("Project Elm")).entries()] == ["bid.txt"]


def test_box_signs_in_again_when_its_token_runs_out(box, tmp_path):
    (entry,) = source(box, "Project Elm").entries()
    box.token = "token-2"
    assert source(box).fetch(entry, tmp_path, 100).read_bytes() == b"other"
