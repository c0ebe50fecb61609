"""The real ollama client and the real cascade, against a loopback server."""

import base64
import io
import os
import socket
import subprocess
import sys
import threading

import pytest
from glm.loopback import Ollama, Server, pieces, says
from msgspec.structs import replace
from PIL import Image, ImageDraw, ImageFont

import dd_agents
from dd_agents.config import limits
from dd_agents.config.settings import Settings
from dd_agents.errors import MissingToolError, UsageError
from dd_agents.extraction.ocr import backends
from dd_agents.extraction.ollama import parse_address

LINES = ["The Tenant shall pay a yearly rent of $48,500.", "This Lease ends on the last day of March."]
TEXT = "\n".join(LINES)


def scan():
    image = Image.new("L", (900, 220), 255)
    ImageDraw.Draw(image).multiline_text((40, 50), TEXT, font=ImageFont.load_default(32), fill=0, spacing=20)
    return image


@pytest.fixture
def server():
    with Ollama() as running:
        running.generate = says(TEXT)
        yield running


@pytest.fixture
def closed_port():
    with socket.socket() as held:  # bound but not listening, so that nothing else can answer there
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


def read(url, image=None, **settings):
    settings = Settings(**{"ocr_backend": "glm_ocr", "ollama_host": url} | settings)
    return backends.read_image(image or scan(), (200, 200), settings)


def assert_fell_back(result, why):
    assert " ".join(word.text for word in result.words) == " ".join(LINES)
    assert (result.method, result.problems) == ("ocr:tesseract", [])
    assert result.steps[0].startswith("glm_ocr (failed: ") and why in result.steps[0]


def test_auto_sends_only_doubtful_pages(server):
    assert (read(server.url, ocr_backend="auto").method, server.posts) == ("ocr:tesseract", [])
    coarse = scan().reduce(6).resize((900, 220), Image.Resampling.NEAREST)
    assert read(server.url, coarse, ocr_backend="tesseract").problems
    assert read(server.url, coarse, ocr_backend="auto").method == "ocr:glm_ocr"


def test_glm_ocr_sends_every_page(server):
    result = read(server.url)
    assert (result.method, result.steps[0], result.problems) == ("ocr:glm_ocr", "glm_ocr", [])
    (request,) = server.posts
    assert (request.path, request.body["prompt"], request.body["stream"]) == (
        "/api/generate",
        "Text Recognition:",
        True,
    )
    assert request.body["options"] == {"num_ctx": 16384, "num_predict": 8192, "temperature": 0, "repeat_penalty": 1.1}
    assert Image.open(io.BytesIO(base64.b64decode(request.body["images"][0]))).size == pytest.approx((900, 220), abs=9)


def test_auto_is_the_cascade_without_the_model(server):
    server.models[0]["name"] = "llava:latest"
    assert backends.resolve(Settings(ollama_host=server.url)).ocr_backend == "tesseract"
    assert backends.resolve(Settings(ollama_host=server.url, ollama_model="llava")).ocr_backend == "auto"


def test_resolving_loads_no_client_when_nothing_listens(closed_port):
    code = (
        "import sys; from dd_agents.extraction.ocr.backends import Settings, resolve;"
        f"print(resolve(Settings(ollama_host={closed_port!r})).ocr_backend,"
        " *{'httpx', 'ollama', 'pydantic', 'numpy', 'PIL'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["tesseract"]


def test_the_fingerprint_follows_the_model(server):
    settings = Settings(ocr_backend="glm_ocr", ollama_host=server.url)
    first = backends.fingerprint(settings)
    server.models[0]["digest"] = "bb22"
    second = backends.fingerprint(settings)
    others = [backends.fingerprint(replace(settings, ocr_backend=name)) for name in ("auto", "tesseract")]
    server.models = []
    assert len({first, second, *others, backends.fingerprint(settings)}) == 5


def test_a_blank_page_is_not_sent(server):
    assert read(server.url, Image.new("L", (400, 400), 255)).words == []
    assert not server.posts


def broken_stream(request):
    request.start()
    request.line({"response": "The Tenant", "done": False})
    request.line({"error": "token repeat limit reached"})


@pytest.mark.parametrize(
    ("generate", "why"),
    [
        (lambda request: request.reply({"error": "model runner has stopped"}, 500), "HTTP 500"),
        (broken_stream, "stopped with an error"),
        (lambda request: request.reply(["not", "ollama"]), "not in Ollama's format"),
        (lambda request: request.connection.shutdown(socket.SHUT_RDWR), "broke"),
        (says("```markdown\n```"), "read nothing"),
    ],
)
def test_a_failed_page_falls_back_to_the_cascade(server, generate, why):
    server.generate = generate
    assert_fell_back(read(server.url), why)


def test_an_absent_server_is_named_in_the_chain(closed_port):
    assert_fell_back(read(closed_port), "no Ollama server answers")


@pytest.mark.parametrize("trickles", [False, True])
def test_a_hang_ends_at_the_time_limit_and_is_not_waited_for_on_every_page(server, monkeypatch, trickles):
    def hang(request):
        if trickles:
            request.start()
        while not server.closing.wait(0.02):
            if trickles:
                request.line({"response": "", "done": False})

    monkeypatch.setattr(limits, "OCR_MODEL_TIMEOUT_SECONDS", 0.2)
    server.generate = hang
    assert_fell_back(read(server.url), "within 0.2 s")
    assert_fell_back(read(server.url), "within 0.2 s")
    assert_fell_back(read(server.url), "the pages before")


def test_a_cut_off_page_is_a_gap(server):
    server.generate = says(TEXT[:-10], "length")
    assert [problem.code for problem in read(server.url).problems] == ["ocr_trimmed"]


@pytest.mark.parametrize("with_error", [False, True])
def test_a_dot_leader_that_ends_the_answer_is_no_gap_where_the_rest_is_sure(server, with_error):
    def leader(request):
        says(f"{LINES[0]}\nThis", None)(request)
        for _ in range(31):
            request.line({"response": "....", "done": False})
        if with_error:
            request.line({"error": "token repeat limit reached"})

    server.generate = leader
    result = read(server.url)
    assert ([word.text for word in result.words], result.problems) == (TEXT.split(), [])
    assert (result.method, result.model_failure) == ("ocr:glm_ocr", None)


def test_failed_pages_are_warned_of_once_and_are_all_that_the_next_run_asks_for(server, tmp_path):
    def ingest():
        del server.requests[:]
        settings = {"ocr_backend": "glm_ocr", "ollama_host": server.url, "workers": 1}
        return dd_agents.ingest(tmp_path / "room", tmp_path / "out", **settings).summary

    def fail_after_the_first(request):
        says(TEXT)(request) if len(server.posts) == 1 else request.reply({"error": "out of memory"}, 500)

    (tmp_path / "room").mkdir()
    first, *others = (scan().crop((0, 0, 900 - shift, 220)) for shift in range(3))
    first.save(tmp_path / "room/scan.tif", save_all=True, append_images=others, dpi=(200, 200))
    server.generate = fail_after_the_first
    summary = ingest()
    [warning] = summary.warnings
    assert "HTTP 500" in warning and summary.ocr_engines == {"tesseract": 2, "glm_ocr": 1}
    server.generate = says(TEXT)
    summary = ingest()
    assert (len(server.posts), summary.warnings, summary.ocr_engines) == (2, [], {"glm_ocr": 3})
    assert (ingest().unchanged, server.posts) == (1, [])


def test_a_loop_is_stopped_and_reported_on_its_page(server, tmp_path):
    def loop(request):
        request.start()
        for piece in pieces(f"{TEXT}\n" + f"{LINES[1]}\n" * 20):
            request.line({"response": piece, "done": False})
        server.closing.wait()  # only a client that stops by itself gets a result

    server.generate = loop
    scan().save(tmp_path / "scan.png", dpi=(200, 200))
    document = dd_agents.extract(tmp_path / "scan.png", ocr_backend="glm_ocr", ollama_host=server.url)
    assert [gap.reason for gap in document.gaps] == ["page 1 OCR output repeated itself and was trimmed"]
    assert (document.status, document.text.split()) == ("incomplete", TEXT.split())


def test_a_disputed_number_is_flagged_on_the_document(server, tmp_path):
    server.generate = says(TEXT.replace("48,500", "43,500"))
    scan().save(tmp_path / "scan.png", dpi=(200, 200))
    document = dd_agents.extract(tmp_path / "scan.png", ocr_backend="glm_ocr", ollama_host=server.url)
    assert [(flag.code, flag.pages) for flag in document.flags] == [("ocr_numbers_disagree", [1])]
    (page,) = document.pages
    doubtful = [block.text[s.start : s.end] for block in page.blocks for s in block.spans if s.doubtful]
    assert (page.method, doubtful) == ("ocr:glm_ocr", ["$43,500."])


def test_without_a_pack_the_model_reads_alone_and_says_so(server):
    result = read(server.url, ocr_languages=("amh",))
    assert [word.text for word in result.words if word.doubtful] == TEXT.split()
    assert [(problem.code, "amh" in problem.remedy) for problem in result.problems] == [("ocr_doubtful", True)]
    server.models = []
    with pytest.raises(MissingToolError):
        read(server.url, ocr_languages=("amh",))


def test_the_environment_cannot_send_a_page_or_a_key_elsewhere(server, monkeypatch):
    with Server() as elsewhere:
        for name in ("HTTP_PROXY", "http_proxy", "ALL_PROXY", "OLLAMA_HOST"):
            monkeypatch.setenv(name, elsewhere.url)
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("OLLAMA_API_KEY", "a-key")
        assert read(server.url).method == "ocr:glm_ocr"
        assert not elsewhere.requests
    assert not any("Authorization" in request.headers for request in server.requests)


def test_a_redirect_is_not_followed(server):
    with Server() as elsewhere:
        server.generate = lambda request: request.reply({}, 307, Location=f"{elsewhere.url}/api/generate")
        assert_fell_back(read(server.url), "HTTP 307")
        assert not elsewhere.requests


@pytest.mark.parametrize(
    "model", [{"name": "glm-ocr:cloud"}, {"name": "glm-ocr:1b-cloud"}, {"name": "ours:latest", "remote_host": "far"}]
)
def test_a_cloud_model_gets_no_page(server, model):
    server.models = [model]
    assert backends.resolve(Settings(ollama_host=server.url, ollama_model=model["name"])).ocr_backend == "tesseract"
    assert_fell_back(read(server.url, ollama_model=model["name"]), "cloud model")
    assert not server.posts


def test_requests_in_flight_are_bounded_over_processes(server, tmp_path):
    arrived, release = threading.Event(), threading.Event()

    def slow(request):
        arrived.set()
        release.wait()
        says(TEXT)(request)

    server.generate = slow
    scan().save(tmp_path / "scan.png")
    code = (
        "import sys, PIL.Image; from dd_agents.extraction.ocr.backends import Settings, read_image;"
        f"read_image(PIL.Image.open(sys.argv[1]), None, Settings(ollama_host={server.url!r}, ocr_backend='glm_ocr'))"
    )
    with subprocess.Popen([sys.executable, "-c", code, tmp_path / "scan.png"]) as other:
        try:
            assert arrived.wait(120)
            assert_fell_back(read(server.url, ollama_requests=1, task_timeout_seconds=0.5), "busy")
            assert len(server.posts) == 1
        finally:
            other.kill()
            release.set()
    assert read(server.url, ollama_requests=1).method == "ocr:glm_ocr"  # the killed process gave its turn back


def test_a_host_is_taken_as_ollama_takes_it():
    assert parse_address("localhost").url == "http://localhost:11434"
    assert parse_address("https://gpu.example/ollama/").url == "https://gpu.example:443/ollama"
    assert parse_address("[::1]:9000").host == "::1"
    for wrong in ("", "ftp://gpu.example", "gpu.example:port"):
        with pytest.raises(UsageError, match="should be a URL"):
            parse_address(wrong)


@pytest.mark.skipif("DD_AGENTS_LIVE_OLLAMA" not in os.environ, reason="set it to the URL of an Ollama with glm-ocr")
def test_the_real_model_reads_a_page():
    result = read(os.environ["DD_AGENTS_LIVE_OLLAMA"])
    assert result.method == "ocr:glm_ocr", result.steps
    assert [word.text for word in result.words] == TEXT.split()
