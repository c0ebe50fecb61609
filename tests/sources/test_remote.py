import json
import logging
import os
import sys
import threading
import uuid
from types import SimpleNamespace

import boto3
import fsspec
import pytest
from fsspec.implementations.memory import MemoryFileSystem
from moto.server import create_backend_app
from rooms import ingest, pdf, records
from sources.services import Quiet, downloaded
from werkzeug.serving import make_server

from dd_agents.config.deal import DataRoom
from dd_agents.errors import ReadError, SourceError, UsageError
from dd_agents.sources.choose import choose_source
from dd_agents.sources.remote import RemoteSource

KEY, SECRET = "AKIADUMMYDUMMYDUMMY0", "dummy/secret0123456789"


@pytest.fixture(scope="module")
def s3():
    """A moto server that records its requests, and refuses those that `refuses` picks."""
    state, moto = SimpleNamespace(requests=[], refuses=None), create_backend_app("s3")

    def application(environ, start):
        request = f"{environ['REQUEST_METHOD']} {environ['RAW_URI']}"
        state.requests.append(request)
        if state.refuses and state.refuses in request:
            start("403 Forbidden", [])
            return [f"<Error><Code>AccessDenied</Code><Message>Not for {KEY}</Message></Error>".encode()]
        return moto(environ, start)

    server = make_server("127.0.0.1", 0, application, threaded=True, request_handler=Quiet)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    state.endpoint = f"http://127.0.0.1:{server.server_port}"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        patch.setenv("AWS_CONFIG_FILE", os.devnull)
        patch.setenv("no_proxy", "127.0.0.1")
        keys = {"aws_access_key_id": KEY, "aws_secret_access_key": SECRET}
        state.client = boto3.client("s3", "us-east-1", endpoint_url=state.endpoint, **keys)
        state.options = {"key": KEY, "secret": SECRET, "endpoint_url": state.endpoint}
        yield state
    server.shutdown()


@pytest.fixture
def bucket(s3):
    name, s3.refuses = f"room-{uuid.uuid4().hex}", None
    s3.client.create_bucket(Bucket=name)

    def put(objects):
        for key, data in objects.items():
            s3.client.put_object(Bucket=name, Key=key, Body=data)

    return SimpleNamespace(name=name, url=f"s3://{name}", put=put)


def test_a_folder_gives_every_object_whatever_its_name(s3, bucket, tmp_path):
    files = {
        "a [1].pdf": b"1",
        "Q&A/why? #2*.txt": b"2",
        "Verträge/b+c.pdf": b"3",
        "empty.txt": b"",
        "x": b"4",
        "x/y": b"5",
    }
    bucket.put({f"deal/{name}": data for name, data in files.items()})
    bucket.put(
        {
            "deal": b"",
            "deal/": b"",
            "deal/unused/": b"",
            "deal/Q&A": b"",
            "deal//../odd.txt": b"6",
            "deal-2/other.pdf": b"7",
        }
    )
    for url in (f"{bucket.url}/deal", f"{bucket.url}/deal/"):
        source = RemoteSource(url, s3.options)
        assert {entry.path for entry in source.entries()} == {*files, "odd.txt"}
    bucket.put({"deal/later.txt": b"8"})
    s3.client.delete_object(Bucket=bucket.name, Key="deal//../odd.txt")
    assert downloaded(source, tmp_path) == files | {"later.txt": b"8"}


def test_a_single_object_and_a_whole_bucket(s3, bucket, tmp_path):
    bucket.put({"deal/a.pdf": b"1", "deal/a.pdf.bak": b"2", "deal/empty.pdf": b""})
    assert downloaded(RemoteSource(f"{bucket.url}/deal/a.pdf", s3.options), tmp_path) == {"a.pdf": b"1"}
    assert downloaded(RemoteSource(f"{bucket.url}/deal/empty.pdf", s3.options), tmp_path) == {"empty.pdf": b""}
    assert next(RemoteSource(bucket.url, s3.options).entries()).uri == f"{bucket.url}/deal/a.pdf"


def test_a_large_or_vanished_object_is_a_read_error(s3, bucket, tmp_path):
    bucket.put({"a.pdf": bytes(100)})
    source = RemoteSource(bucket.url, s3.options)
    (entry,) = source.entries()

    def code():
        with pytest.raises(ReadError) as caught:
            source.fetch(entry, tmp_path, 500)
        return caught.value.code

    bucket.put({"a.pdf": bytes(1000)})
    assert code() == "limit_exceeded"
    s3.client.delete_object(Bucket=bucket.name, Key="a.pdf")
    assert (code(), list(tmp_path.iterdir())) == ("inaccessible", [])


@pytest.mark.parametrize("place", ["{}/misspelt", "{}-absent"])
def test_a_place_that_does_not_exist_is_not_an_empty_room(s3, bucket, place):
    with pytest.raises(SourceError, match="does not exist"):
        RemoteSource(place.format(bucket.url), s3.options).entries()


def test_a_listing_that_fails_on_its_second_page_fails_whole(s3, bucket, monkeypatch):
    monkeypatch.setenv("MOTO_S3_DEFAULT_MAX_KEYS", "2")
    bucket.put({f"deal/{number}.txt": b"x" for number in range(5)})
    source = RemoteSource(f"{bucket.url}/deal", s3.options)
    assert len(list(source.entries())) == 5
    s3.refuses = "continuation-token"
    with pytest.raises(SourceError, match="access was refused") as caught:
        source.entries()
    assert KEY not in str(caught.value)


def test_keys_reach_no_log_and_loopback_skips_the_proxy(s3, bucket, tmp_path, caplog, monkeypatch):
    bucket.put({"a.pdf": b"1"})
    monkeypatch.setenv("http_proxy", s3.endpoint)
    monkeypatch.setenv("no_proxy", "")
    monkeypatch.setenv("NO_PROXY", "")
    source = RemoteSource(bucket.url, s3.options | {"skip_instance_cache": True})
    s3.requests.clear()
    with caplog.at_level(logging.DEBUG):
        assert downloaded(source, tmp_path) == {"a.pdf": b"1"}
    assert not any(secret in caplog.text + source.identity + repr(source) for secret in (KEY, SECRET))
    assert all(request.split()[1].startswith("/") for request in s3.requests)


def test_ingest_downloads_only_what_changed_and_a_failed_listing_removes_nothing(s3, bucket, tmp_path):
    bucket.put({"deal/a.pdf": pdf("The rent is EUR 9,100."), "deal/b.txt": b"Cap: 100", "deal/c.txt": b"Gone"})
    config, out = tmp_path / "deal.yaml", tmp_path / "out"
    config.write_text(json.dumps({"data_room": {"path": f"{bucket.url}/deal", "storage_options": s3.options}}))
    ingest(config, out).close()
    bucket.put({"deal/b.txt": b"Cap: 900"})
    s3.client.delete_object(Bucket=bucket.name, Key="deal/c.txt")
    s3.requests.clear()
    ingest(config, out).close()
    assert [request for request in s3.requests if "GET" in request and "/deal/" in request] == [
        f"GET /{bucket.name}/deal/b.txt"
    ]
    before = records(out)
    texts = {path: record["pages"][0]["text"] for path, record in before.items()}
    assert texts == {"a.pdf": "The rent is EUR 9,100.", "b.txt": "Cap: 900"}
    s3.refuses = "list-type"
    with pytest.raises(SourceError):
        ingest(config, out)
    assert records(out) == before
    stored = b"".join(path.read_bytes() for path in out.rglob("*") if path.is_file())
    assert KEY.encode() not in stored
    assert SECRET.encode() not in stored


class Folders(MemoryFileSystem):
    """A storage of real folders, one of which cannot be opened."""

    protocol = "folders"

    @classmethod
    def _strip_protocol(cls, path):
        return super()._strip_protocol(path.removeprefix("folders://"))

    def ls(self, path, detail=True, **options):
        if path.endswith("/locked"):
            raise PermissionError(f"token {SECRET}")
        return super().ls(path, detail, **options)


def test_a_folder_that_cannot_be_opened_fails_the_listing(tmp_path):
    fsspec.register_implementation("folders", Folders, clobber=True)
    root = f"/{uuid.uuid4().hex}"
    Folders().pipe({f"{root}/a.txt": b"1", f"{root}/b/c/d.txt": b"2"})
    source = RemoteSource(f"folders://{root}")
    assert downloaded(source, tmp_path) == {"a.txt": b"1", "b/c/d.txt": b"2"}
    assert {entry.stamp for entry in source.entries()} == {None}
    Folders().pipe({f"{root}/b/locked/e.txt": b"3"})
    with pytest.raises(SourceError, match="access was refused") as caught:
        source.entries()
    assert SECRET not in str(caught.value)


def test_the_same_container_in_another_account_is_another_room():
    first, second = (RemoteSource("az://room", {"account_name": name, "account_key": SECRET}) for name in "ab")
    assert (first.identity, second.identity) == ("az://room (account_name=a)", "az://room (account_name=b)")


@pytest.mark.parametrize(
    ("url", "module", "extra"),
    [
        ("s3://a", "fsspec", "s3"),
        ("abfss://a@b/c", "adlfs", "azure"),
        ("sharepoint://a/b", "azure.core.rest", "sharepoint"),
        ("box://a", "box_sdk_gen", "box"),
    ],
)
def test_a_missing_extra_gives_the_install_command(monkeypatch, url, module, extra):
    monkeypatch.setitem(sys.modules, module, None)
    monkeypatch.setattr(sys.modules["fsspec.registry"], "registry", {})  # another test may have loaded the library
    with pytest.raises(UsageError, match=rf'pip install "\.\[{extra}\]"'):
        choose_source(DataRoom(url, storage_options={"oauth": "app.json"} if extra == "box" else {})).entries()


def test_wrong_use_is_named(s3, bucket):
    with pytest.raises(UsageError, match="s3://room has a password in it"):
        RemoteSource(f"s3://{KEY}:{SECRET}@room")
    with pytest.raises(UsageError, match="no kind of storage"):
        RemoteSource("s4://room").entries()
    with pytest.raises(SourceError, match="the storage option secrte is unknown"):
        RemoteSource(bucket.url, s3.options | {"secrte": SECRET}).entries()
