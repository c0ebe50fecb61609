import gzip
import logging
import pickle
import socket
import ssl
import threading
from collections import defaultdict
from contextlib import contextmanager
from datetime import datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from ipaddress import ip_address

import pytest
from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from rooms import LOCAL_OCR, ingest, pdf, records, run

from dd_agents.config import limits
from dd_agents.errors import ReadError, UsageError
from dd_agents.sources import web
from dd_agents.sources.download import public_url
from dd_agents.sources.web import WebSource

PDF = pdf("The rent is EUR 9,100.")
SIGNATURE = "X-Amz-Signature=c2lnbmVk"


def answer(status=200, body=PDF, **headers):
    def send(handler):
        handler.send_response(status)
        for name, value in ({"Content_Length": len(body)} | headers).items():
            if value is not None:
                handler.send_header(name.replace("_", "-"), str(value))
        handler.end_headers()
        handler.wfile.write(body)

    return send


def hang_up(handler):
    handler.close_connection = True


class Server(ThreadingHTTPServer):
    """Gives each path its answers in turn, and then the last one again."""

    def __init__(self):
        class Handler(BaseHTTPRequestHandler):
            def do_GET(handler):
                self.requests.append(handler)
                answers = self.answers[handler.path.partition("?")[0]]
                (answers.pop(0) if len(answers) > 1 else answers[0])(handler)

            def log_message(*_):
                pass

        super().__init__(("127.0.0.1", 0), Handler)
        self.answers, self.requests = defaultdict(lambda: [answer()]), []
        self.url, self.done = f"http://127.0.0.1:{self.server_port}", threading.Event()

    def handle_error(*_):
        pass


@contextmanager
def serving(tls=None):
    with Server() as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True) if tls else server.socket
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.done.set()
            server.shutdown()


@pytest.fixture
def server():
    with serving() as server:
        yield server


@pytest.fixture
def waits(monkeypatch):
    waits = []
    monkeypatch.setattr(web.time, "sleep", waits.append)
    return waits


def fetch(url, folder, max_bytes=10**6):
    source = WebSource([url])
    (entry,) = source.entries()
    return pickle.loads(pickle.dumps(source)).fetch(entry, folder, max_bytes).read_bytes()


def failure(url, folder, **options):
    with pytest.raises(ReadError) as caught:
        fetch(url, folder, **options)
    assert not list(folder.iterdir())
    assert "c2lnbmVk" not in repr(caught.value) + repr(caught.value.__cause__)
    return caught.value


def test_addresses_are_deduplicated_and_equal_names_stay_apart():
    urls = ["/a/nda.pdf", "/a/nda.pdf#page=2", "/b/nda.pdf", "/K%C3%BCndigung%201.pdf?x=1", "/get?id=1", "/get?id=2"]
    source = WebSource([f"https://room.example{url}" for url in urls] + ["HTTPS://ROOM.example:443/a/nda.pdf"])
    assert [entry.path for entry in source.entries()] == [
        "room.example/a/nda.pdf",
        "room.example/b/nda.pdf",
        "Kündigung 1.pdf",
        "room.example/get",
        "room.example/get (2)",
    ]


def test_no_name_from_an_address_leaves_the_room():
    urls = ["https://room.example/", "https://room.example/%2e%2e%2f%2e%2e%2fetc", "https://other.example/%2e%2e"]
    assert [entry.path for entry in WebSource(urls).entries()] == ["room.example", ".._.._etc", "other.example"]


@pytest.mark.parametrize(
    "url",
    [
        "https://deal:hunter2@room.example/a.pdf",
        "https://hunter2@room.example/a.pdf",
        "https://deal:hunter2/x@room.example/a.pdf",
        "https://deal:hun#hunter2@room.example/a.pdf",
        "ftp://room.example/a.pdf?token=hunter2",
        "room.example/a.pdf?token=hunter2",
        "https://room.example:port/a.pdf?token=hunter2",
    ],
)
def test_credentials_and_other_schemes_are_refused_without_being_shown(url):
    with pytest.raises(UsageError) as caught:
        WebSource([url])
    assert "hun" not in str(caught.value)


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        (
            "https://room.example:8443/legal@seller/a.pdf;jsessionid=1?sig=2#3",
            "https://room.example:8443/legal@seller/a.pdf",
        ),
        ("http://[::1]:8000/a@b.pdf", "http://[::1]:8000/a@b.pdf"),
        ("abfss://room@acme.dfs.core.windows.net/deal?sv=1&sig=2", "abfss://room@acme.dfs.core.windows.net/deal"),
        ("s3://bucket/Q&A #2/why?.pdf", "s3://bucket/Q&A #2/why?.pdf"),
        ("s3://key:se/cret@bucket/deal", "s3://bucket/deal"),
    ],
)
def test_what_is_shown_of_an_address(url, shown):
    assert public_url(url) == shown


@pytest.mark.parametrize("fault", [answer(429), answer(500), answer(503), hang_up, answer(Content_Length=10**5)])
def test_a_passing_fault_is_tried_again_after_one_and_two_seconds(server, tmp_path, waits, fault):
    server.answers["/a.pdf"] = [fault, fault, answer()]
    assert (fetch(f"{server.url}/a.pdf", tmp_path), waits) == (PDF, [1, 2])
    assert len(list(tmp_path.iterdir())) == 1


@pytest.mark.parametrize(("status", "attempts"), [(503, 3), (429, 3), (400, 1), (403, 1), (404, 1), (408, 1), (206, 1)])
def test_only_rate_limits_and_server_errors_are_tried_again(server, tmp_path, waits, status, attempts):
    server.answers["/a.pdf"] = [answer(status)]
    error = failure(f"{server.url}/a.pdf?{SIGNATURE}", tmp_path)
    assert (error.code, len(server.requests), len(waits)) == ("inaccessible", attempts, attempts - 1)
    assert str(status) in error.reason


def test_a_refused_connection_is_tried_again(tmp_path, waits):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        error = failure(f"http://127.0.0.1:{deaf.getsockname()[1]}/a.pdf?{SIGNATURE}", tmp_path)
    assert (error.code, waits) == ("inaccessible", [1, 2])


@pytest.mark.parametrize("drips", [False, True])
def test_each_attempt_times_out_even_while_bytes_drip_in(server, tmp_path, waits, monkeypatch, drips):
    def slow(handler):
        answer(Content_Length=10**6)(handler)
        while not server.done.wait(0.02):
            handler.wfile.write(b"x" * drips)

    monkeypatch.setattr(limits, "DOWNLOAD_TIMEOUT_SECONDS", 0.2)
    server.answers["/a.pdf"] = [slow]
    assert "timed out" in failure(f"{server.url}/a.pdf", tmp_path).reason
    assert waits == [1, 2]


@pytest.mark.parametrize(
    "large",
    [
        answer(body=b"", Content_Length=10**9),
        answer(body=bytes(6000), Content_Length=None),
        answer(body=gzip.compress(bytes(6000)), Content_Encoding="gzip"),
    ],
    ids=["declared", "streamed", "compressed"],
)
def test_a_file_past_the_limit_is_refused_at_once(server, tmp_path, large):
    server.answers["/a.pdf"] = [large]
    assert failure(f"{server.url}/a.pdf", tmp_path, max_bytes=5000).code == "limit_exceeded"
    assert len(server.requests) == 1


def test_redirects_are_followed_with_their_cookies_but_not_for_ever(server, tmp_path):
    server.answers["/share"] = [answer(302, Location="/a.pdf", Set_Cookie="guest=1")]
    server.answers["/loop"] = [answer(302, Location="/loop")]
    assert "redirected more than" in failure(f"{server.url}/loop", tmp_path).reason
    assert fetch(f"{server.url}/share", tmp_path) == PDF
    assert server.requests[-1].headers["Cookie"] == "guest=1"


def test_a_sign_in_page_does_not_pass_for_the_document(server, tmp_path):
    page = b"<!DOCTYPE html><p>Sign in</p>"
    server.answers["/a.pdf"] = server.answers["/terms.html"] = [answer(body=page, Content_Type="text/html")]
    assert "web page" in failure(f"{server.url}/a.pdf", tmp_path).reason
    assert fetch(f"{server.url}/terms.html", tmp_path) == page


def test_a_proxy_serves_other_hosts_but_never_loopback(server, tmp_path, monkeypatch):
    for name, value in (("http_proxy", server.url), ("no_proxy", "")):
        monkeypatch.setenv(name, value)
        monkeypatch.setenv(name.upper(), value)
    server.answers["http://room.invalid/b.pdf"] = [answer(302, Location=f"{server.url}/private")]
    assert "on this machine" in failure("http://room.invalid/b.pdf", tmp_path).reason
    assert fetch(f"{server.url}/a.pdf", tmp_path) == PDF
    assert [request.path for request in server.requests] == ["http://room.invalid/b.pdf", "/a.pdf"]


def test_https_needs_a_trusted_certificate(tmp_path, tmp_path_factory, monkeypatch, waits):
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=room")
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, datetime(2020, 1, 1), datetime(2120, 1, 1))
    builder = builder.add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), False)
    pem = tmp_path_factory.mktemp("tls") / "server.pem"
    pem.write_bytes(
        builder.sign(key, SHA256()).public_bytes(Encoding.PEM)
        + key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem)
    monkeypatch.setattr(web, "_certificates", web._certificates.__wrapped__)
    with serving(context) as server:
        url = f"https://127.0.0.1:{server.server_port}/a.pdf"
        assert "certificate is not trusted" in failure(url, tmp_path).reason
        monkeypatch.setenv("SSL_CERT_FILE", str(pem))
        assert fetch(url, tmp_path) == PDF


def test_a_signature_is_sent_but_never_logged(server, tmp_path, caplog):
    server.answers["/share"] = [answer(302, Location=f"/a.pdf?{SIGNATURE}")]
    with caplog.at_level(logging.DEBUG):
        fetch(f"{server.url}/share?{SIGNATURE}", tmp_path)
    assert [request.path for request in server.requests] == [f"/share?{SIGNATURE}", f"/a.pdf?{SIGNATURE}"]
    assert "c2lnbmVk" not in caplog.text


def test_a_room_of_signed_addresses_keeps_no_signature_and_survives_signing_anew(server, tmp_path):
    server.answers["/gone.pdf"] = [answer(404)]
    config = tmp_path / "deal.yaml"
    for query in (SIGNATURE, f"{SIGNATURE}2"):
        config.write_text(f'data_room: {{urls: ["{server.url}/a.pdf?{query}", "{server.url}/gone.pdf?{query}"]}}')
        ingest(config, tmp_path / "out").close()
    found = records(tmp_path / "out")
    assert (found["a.pdf"]["uri"], found["a.pdf"]["pages"][0]["text"]) == (
        f"{server.url}/a.pdf",
        "The rent is EUR 9,100.",
    )
    assert [gap["code"] for gap in found["gone.pdf"]["gaps"]] == ["inaccessible"]
    assert not any(b"c2lnbmVk" in path.read_bytes() for path in (tmp_path / "out").rglob("*") if path.is_file())


def test_the_command_line_shows_no_signature(server, tmp_path):
    result = run(
        "ingest", f"{server.url}/a.pdf?{SIGNATURE}", "--out", tmp_path / "out", "--json", "--workers", 1, *LOCAL_OCR
    )
    assert (result.returncode, records(tmp_path / "out")["a.pdf"]["status"]) == (0, "complete")
    assert "c2lnbmVk" not in result.stdout + result.stderr
    assert not any(b"c2lnbmVk" in path.read_bytes() for path in (tmp_path / "out").rglob("*") if path.is_file())
