"""Azure Blob Storage, as a room and as a warehouse, against Azurite."""

import datetime
import uuid
from types import SimpleNamespace

import pytest
from azure.storage.blob import BlobServiceClient, generate_container_sas
from fields.models import Models, Task, invoice
from glm.loopback import Server
from rooms import ingest, records
from sources.services import AWKWARD, AZURE_ACCOUNT, AZURE_KEY, azurite, downloaded

from dd_agents import read_fields
from dd_agents.errors import SourceError
from dd_agents.sources.remote import RemoteSource


@pytest.fixture(scope="module")
def endpoint():
    with azurite() as address:
        yield address


def connection(endpoint, credential=f"AccountKey={AZURE_KEY}"):
    return f"DefaultEndpointsProtocol=http;AccountName={AZURE_ACCOUNT};{credential};BlobEndpoint={endpoint};"


@pytest.fixture
def container(endpoint, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("AZURE_STORAGE_CONNECTION_STRING", connection(endpoint))
    name = f"room-{uuid.uuid4().hex}"
    client = BlobServiceClient.from_connection_string(connection(endpoint)).create_container(name)

    def put(blobs, **options):
        for key, data in blobs.items():
            client.upload_blob(key, data, overwrite=True, **options)

    def signed(permission):
        expiry = datetime.datetime.now(datetime.UTC) + datetime.timedelta(hours=1)
        token = generate_container_sas(AZURE_ACCOUNT, name, AZURE_KEY, permission=permission, expiry=expiry)
        return {"connection_string": connection(endpoint, f"SharedAccessSignature={token}")}

    return SimpleNamespace(url=f"az://{name}", put=put, signed=signed, client=client)


def test_folder_markers_of_every_kind_are_no_files(container, tmp_path):
    files = AWKWARD | {"why? *.txt": b"6", "x": b"7", "x/y": b"8"}
    container.put({f"oak/{name}": data for name, data in files.items()})
    container.put({"oak": b"", "oak/": b"", "oak/unused/": b"", "oak/Invoices #1": b"", "oak-2/other.txt": b"9"})
    container.put({"oak/lake": b""}, metadata={"Hdi_isfolder": "true"})
    for url in (f"{container.url}/oak", f"{container.url}/oak/"):
        assert downloaded(RemoteSource(url), tmp_path) == files


def test_one_blob_may_be_the_room(container, tmp_path):
    container.put({"a.txt": b"1", "a.txt.bak": b"2", "empty.txt": b""})
    assert downloaded(RemoteSource(f"{container.url}/a.txt"), tmp_path) == {"a.txt": b"1"}
    assert downloaded(RemoteSource(f"{container.url}/empty.txt"), tmp_path) == {"empty.txt": b""}


def test_a_container_signature_reads_the_container_or_a_folder(container, tmp_path):
    container.put({"oak/a.txt": b"1", "b.txt": b"2"})
    options = container.signed("rl")
    assert downloaded(RemoteSource(container.url, options), tmp_path) == {"oak/a.txt": b"1", "b.txt": b"2"}
    assert downloaded(RemoteSource(f"{container.url}/oak", options), tmp_path) == {"a.txt": b"1"}
    with pytest.raises(SourceError, match="access was refused") as caught:
        RemoteSource(container.url, container.signed("r")).entries()
    assert "sig=" not in str(caught.value)


@pytest.mark.parametrize("place", ["{}/misspelt", "{}-absent", "{}-absent/oak"])
def test_a_place_that_does_not_exist_is_not_an_empty_room(container, place):
    with pytest.raises(SourceError, match="does not exist"):
        RemoteSource(place.format(container.url)).entries()


def test_a_second_ingest_goes_by_etag(container, tmp_path):
    container.put({"oak/": b"", "oak/Tax/": b"", "oak/a.txt": b"Rent: 1", "oak/b.txt": b"Cap: 100"})
    assert ingest(f"{container.url}/oak", tmp_path).summary.complete == 2
    container.put({"oak/b.txt": b"Cap: 900"})
    assert ingest(f"{container.url}/oak", tmp_path).summary.unchanged == 1
    assert [record["pages"][0]["text"] for record in records(tmp_path).values()] == ["Rent: 1", "Cap: 900"]


def test_a_fields_table_and_its_archive(container, endpoint, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "none")
    with Models() as model, Server() as metadata:
        options = {"account_name": AZURE_ACCOUNT, "account_key": AZURE_KEY, "endpoint": endpoint}
        options = {f"azure_storage_{name}": value for name, value in options.items()}
        options |= {"allow_http": True, "azure_msi_endpoint": metadata.url}
        task = Task(tmp_path, model)
        task.set(target={"warehouse": f"{container.url}/lake", "storage_options": options}, archive=True)
        for total in ("10", "20"):
            task.put("a.txt", invoice("A-1", total))
            assert task.run().rows_written == 1
        assert [row["total"] for row in read_fields(task.config)] == ["20"]
        assert (task.run().pages_sent, metadata.requests) == (0, [])
    assert len(list(container.client.list_blobs("lake/_archive/"))) == 2
