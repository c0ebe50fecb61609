"""A source, a warehouse and an archive on a moto server."""

import subprocess
import sys

import boto3
import pytest
from fields.models import invoice, replay
from glm.loopback import Server
from rooms import pdf

from dd_agents.errors import StoreError

# In a process of its own, since deltalake holds the GIL while a query waits for the network.
MOTO = """
from moto.server import ThreadedMotoServer
server = ThreadedMotoServer(ip_address="127.0.0.1", port=0, verbose=False)
server.start()
print(server.get_host_and_port()[1], flush=True)
open(0).read()
"""


@pytest.fixture
def s3(monkeypatch, tmp_path):
    """Whatever would ask a metadata service for credentials would ask a server of ours, and fail the test."""
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with Server() as metadata, subprocess.Popen([sys.executable, "-c", MOTO], **pipes) as moto:
        environment = {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{int(moto.stdout.readline())}",
            "AWS_ACCESS_KEY_ID": "dummy-id",
            "AWS_SECRET_ACCESS_KEY": "dummy-secret",
            "AWS_REGION": "us-east-1",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_SERVICE_ENDPOINT": metadata.url,
            "AWS_METADATA_ENDPOINT": metadata.url,
            "AWS_CONFIG_FILE": str(tmp_path / "none"),
            "AWS_SHARED_CREDENTIALS_FILE": str(tmp_path / "none"),
        }
        for name, value in environment.items():
            monkeypatch.setenv(name, value)
        client = boto3.client("s3", endpoint_url=environment["AWS_ENDPOINT_URL"])
        client.options = {
            "aws_endpoint_url": environment["AWS_ENDPOINT_URL"],
            "aws_metadata_endpoint": metadata.url,
            "aws_allow_http": True,
        }
        yield client
        moto.kill()
        assert not metadata.requests


def test_a_task_runs_wholly_in_object_storage(task, s3):
    first = pdf(invoice("A-1", "10"))
    s3.create_bucket(Bucket="fields")
    s3.put_object(Bucket="fields", Key="room/a.pdf", Body=first)
    s3.put_object(Bucket="fields", Key="room/empty.txt", Body=b"Nothing is due.")
    task.set(source="s3://fields/room", storage_options={"endpoint_url": s3.meta.endpoint_url}, archive=True)

    task.set(target={"warehouse": "s3://absent/lake", "storage_options": s3.options})
    with pytest.raises(StoreError, match="s3://absent/lake"):
        task.run()
    assert not task.server.posts

    task.set(target={"warehouse": "s3://fields/lake"})
    assert task.run().pages_sent == 2
    s3.put_object(Bucket="fields", Key="room/a.pdf", Body=pdf(invoice("A-1", "20")))
    assert task.run(out=task.folder / "another machine").pages_sent == 1

    copy = task.folder / "bucket"
    for entry in s3.list_objects_v2(Bucket="fields")["Contents"]:
        (copy / entry["Key"]).parent.mkdir(parents=True, exist_ok=True)
        (copy / entry["Key"]).write_bytes(s3.get_object(Bucket="fields", Key=entry["Key"])["Body"].read())
    ((total, uri, sha256),) = (
        replay(copy / "lake/deal/finance/invoices").select("total, source_uri, source_sha256").fetchall()
    )
    assert (total, uri) == ("20", f"s3://fields/lake/_archive/{sha256}.pdf#page=1")
    assert {file.read_bytes() for file in copy.glob("lake/_archive/*.pdf")} == {first, pdf(invoice("A-1", "20"))}
    assert not any(b"dummy-secret" in file.read_bytes() for file in task.folder.rglob("*") if file.is_file())
