"""Page images of a room that is not on this machine. The review runs as a process of its own, as it does for users."""

import io
import json
import os
import threading
from contextlib import ExitStack, contextmanager

import boto3
import httpx
from moto.server import create_backend_app
from PIL import Image
from review.pages import QUOTE, SIZE, contract
from rooms import archive, ingest
from werkzeug.serving import make_server
from werkzeug.wrappers import Request, Response

OFFLINE = {"AWS_EC2_METADATA_DISABLED": "true", "AWS_CONFIG_FILE": os.devnull, "no_proxy": "127.0.0.1"}


@contextmanager
def on_loopback(application):
    server = make_server("127.0.0.1", 0, application, threaded=True)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.server_port}"
    finally:
        server.shutdown()
        server.server_close()


def fetch(server, view, **arguments):
    headers = {"Authorization": f"Bearer {server.token}"}
    return httpx.get(f"{server.origin}/view/{view}", params=arguments, headers=headers, trust_env=False, timeout=120)


def assert_drawn(server, path):
    response = fetch(server, "image", path=path, page=1)
    assert response.status_code == 200, response.text
    image = Image.open(io.BytesIO(response.content)).convert("L")
    assert round(image.width / image.height, 2) == round(SIZE[0] / SIZE[1], 2) and image.getextrema()[0] < 64


def test_pages_are_drawn_from_object_storage_and_never_from_other_bytes(serve, tmp_path, monkeypatch):
    for name, value in OFFLINE.items():
        monkeypatch.setenv(name, value)
    with on_loopback(create_backend_app("s3")) as endpoint:
        s3 = boto3.client("s3", "us-east-1", endpoint_url=endpoint, aws_access_key_id="a", aws_secret_access_key="b")
        s3.create_bucket(Bucket="review")
        files = {"a.pdf": contract(), "b.zip": archive({"b.pdf": contract(title="B")}), "c.pdf": contract(title="C")}
        for name, data in files.items():
            s3.put_object(Bucket="review", Key=f"deal/{name}", Body=data)
        room = {"path": "s3://review/deal", "storage_options": {"key": "a", "secret": "b", "endpoint_url": endpoint}}
        (tmp_path / "deal.yaml").write_text(json.dumps({"data_room": room}))
        ingest(tmp_path / "deal.yaml", tmp_path / "out").close()
        s3.put_object(Bucket="review", Key="deal/c.pdf", Body=contract(title="Swapped"))
        with serve(tmp_path / "out", "--port", "0") as server:
            assert_drawn(server, "a.pdf")
            assert '<g class="quote">' in fetch(server, "document", path="a.pdf", quote=QUOTE).text
            assert_drawn(server, "b.zip!/b.pdf")
            assert "changed since it was ingested" in fetch(server, "image", path="c.pdf").text


def test_pages_are_drawn_from_web_addresses_and_the_text_outlives_the_site(serve, tmp_path):
    site = Request.application(lambda request: Response(contract(title=request.path), mimetype="application/pdf"))
    with ExitStack() as online:
        origin = online.enter_context(on_loopback(site))
        first, second = (one.path for one in ingest([f"{origin}/a.pdf", f"{origin}/b.pdf"], tmp_path).documents())
        with serve(tmp_path, "--port", "0") as server:
            assert_drawn(server, second)
            online.close()
            assert "cannot be shown" in fetch(server, "image", path=first).text
            assert "Verified" in fetch(server, "document", path=first, quote=QUOTE).text
