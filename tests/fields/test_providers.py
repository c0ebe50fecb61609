"""The real SDKs against a loopback server."""

import base64
import io
import json
import socket
import threading

import msgspec
import pytest
from fields.models import answers, invoice, refuses
from glm.loopback import Server
from PIL import Image

from dd_agents.errors import UsageError
from dd_agents.fields import providers
from dd_agents.fields.config import load_config

every_provider = pytest.mark.parametrize("provider", ["openai", "anthropic", "ollama"])
A, B = invoice("A-1", "10"), invoice("B-2", "20")


@every_provider
def test_a_page_goes_as_image_and_text_under_a_schema(task, provider):
    task.set(model={"provider": provider})
    task.put("a.pdf", A)
    report = task.run()
    assert (task.rows(), report.input_tokens, report.output_tokens) == ([("A-1", "10", "a.pdf", 1)], 100, 10)
    (request,) = task.server.posts
    body, message = request.body, request.body["messages"][-1]
    if provider == "openai":
        image, schema = (
            message["content"][0]["image_url"]["url"].split(",")[1],
            body["response_format"]["json_schema"]["schema"],
        )
    elif provider == "anthropic":
        image, schema = message["content"][0]["source"]["data"], body["output_config"]["format"]["schema"]
    else:
        image, schema = message["images"][0], body["format"]
    assert max(Image.open(io.BytesIO(base64.b64decode(image))).size) == pytest.approx(2000, abs=1)
    assert schema["properties"]["records"]["items"]["required"] == ["invoice", "total", "extraction_confidence"]
    assert "total: The amount due." in json.dumps(body)


FAULTS = {
    "refusal": refuses,
    "cut-off": lambda request: answers(request, '{"records": []}', "cut"),
    "prose": lambda request: answers(request, "There is one invoice."),
    "no text": lambda request: answers(request, ""),
    "missing field": lambda request: answers(request, '{"records": [{"invoice": {"value": "B-2", "quote": ""}}]}'),
    "bad request": lambda request: request.reply({"error": {"message": "bad image for secret-key-1"}}, 400),
    "another protocol": lambda request: request.reply({"hello": "world"}),
}


@every_provider
def test_a_failed_page_is_reported_and_tried_next_time(task, provider):
    task.set(model={"provider": provider})
    task.put("a.pdf", A, *(f"{invoice(f'B-{n}', '20')} {name}!" for n, name in enumerate(FAULTS)))
    task.put("other.txt", invoice("C-3", "30"))
    task.server.faults = {f"{name}!": fault for name, fault in FAULTS.items()}
    report = task.run()
    assert [(note.path, note.page) for note in report.failures] == [("a.pdf", n + 2) for n in range(len(FAULTS))]
    assert "cut off" in report.failures[1].reason
    assert "secret-key-1" not in msgspec.json.encode(report).decode()
    assert task.rows("invoice") == [("C-3",)]
    task.server.faults.clear()
    assert (task.run().pages_sent, len(task.rows())) == (len(FAULTS), len(FAULTS) + 2)


@every_provider
def test_a_rate_limit_is_waited_out_but_not_for_ever(task, provider, monkeypatch):
    def limited(request):
        if "B-2" in request.text or sum("A-1" in getattr(post, "text", "") for post in task.server.posts) < 3:
            return request.reply({"error": {"message": "slow down"}}, 429, retry_after_ms="1")
        return answers(request)

    monkeypatch.setattr(providers, "_BUSY_SECONDS", 0)
    task.set(model={"provider": provider})
    task.put("a.txt", A)
    task.put("b.txt", B)
    task.server.faults["Invoice"] = limited
    (failure,) = task.run().failures
    assert (failure.path, "429" in failure.reason, len(task.server.posts)) == ("b.txt", True, 3 + 5)
    assert task.rows("invoice") == [("A-1",)]


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_a_rejected_key_stops_the_run_and_is_stored_nowhere(task, provider):
    task.set(model={"provider": provider, "requests": 1})
    for number in range(4):
        task.put(f"{number}.txt", invoice(f"N-{number}", "1"))
    task.server.faults["N-1"] = lambda request: request.reply({"error": {"message": "wrong key secret-k***"}}, 401)
    report = task.run()
    assert (len(task.server.posts), "secret" in report.stopped, task.rows("invoice")) == (2, False, [("N-0",)])
    assert "secret-key-1" in str(task.server.posts[0].headers)
    assert not any(b"secret-key-1" in file.read_bytes() for file in task.folder.rglob("*") if file.is_file())


def test_a_model_that_never_answers_in_json_is_not_paid_for_every_page(task):
    task.set(model={"requests": 1})
    task.put("long.txt", "The parties agree. " * 6000)
    task.server.faults["parties"] = FAULTS["prose"]
    report = task.run()
    assert (report.pages_sent, "not JSON" in report.stopped) == (20, True)
    assert report.pages_to_send > 20


def test_an_absent_server_stops_the_run(task, monkeypatch):
    monkeypatch.setattr(providers, "_RETRIES", 0)
    task.put("a.txt", A)
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        task.set(model={"base_url": f"http://me:hunter2@127.0.0.1:{held.getsockname()[1]}"})
        report = task.run()
    assert report.stopped.startswith("nothing answers at http://127.0.0.1:")
    assert "hunter2" not in repr(report)


@every_provider
def test_neither_proxy_nor_redirect_takes_a_page_elsewhere(task, provider, monkeypatch):
    task.set(model={"provider": provider})
    task.put("a.txt", A)
    with Server() as elsewhere:
        for name in ("HTTP_PROXY", "http_proxy", "ALL_PROXY", "OLLAMA_HOST", "OPENAI_BASE_URL", "ANTHROPIC_BASE_URL"):
            monkeypatch.setenv(name, elsewhere.url)
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        task.server.faults["A-1"] = lambda request: request.reply({}, 307, Location=elsewhere.url + request.path)
        assert "307" in task.run().stopped
        assert not elsewhere.requests


@pytest.mark.parametrize(("name", "why"), [("far", "cloud model"), ("absent", "ollama pull absent")])
def test_an_ollama_model_that_the_server_does_not_run_is_refused(task, name, why):
    task.set(model={"provider": "ollama", "name": name})
    task.put("a.txt", A)
    with pytest.raises(UsageError, match=why):
        task.run()
    assert not task.server.posts


def test_pages_go_several_at_a_time_and_no_more(task):
    together, flying, peaks = threading.Barrier(3), [], []

    def wait_for_two_others(request):
        flying.append(request)
        peaks.append(len(flying))
        together.wait(60)
        flying.remove(request)
        answers(request)

    task.set(model={"requests": 3})
    for number in range(6):
        task.put(f"{number}.txt", invoice(f"N-{number}", "1"))
    task.server.faults["Invoice"] = wait_for_two_others
    assert (task.run().rows_written, max(peaks)) == (6, 3)


@pytest.mark.parametrize(
    ("provider", "reason", "said"),
    [
        ("anthropic", "model_context_window_exceeded", "do not fit the model's context"),
        ("anthropic", "schema_enforcement_failed", "could not keep to the schema"),
        ("anthropic", "pause_turn", "(pause_turn)"),
        ("openai", "content_filter", "refused"),
        ("openai", "tool_calls", "(tool_calls)"),
        ("ollama", "unload", "(unload)"),
    ],
)
def test_each_reason_to_stop_is_told_as_what_it_is(task, provider, reason, said):
    task.set(model={"provider": provider})
    task.put("a.txt", A)
    task.server.faults["A-1"] = lambda request: answers(request, ending=reason)
    (failure,) = task.run().failures
    assert said in failure.reason
    assert "max_tokens" not in failure.reason


def test_ollama_gets_one_page_at_a_time_and_does_not_think(task):
    task.set(model={"provider": "ollama"})
    task.put("a.txt", A)
    task.run()
    assert (task.server.posts[0].body["think"], load_config(task.config).task.model.at_once) == (False, 1)


def test_a_compatible_server_gets_the_limit_by_its_old_name_unless_it_objects(task):
    def as_openai(request):
        if "max_tokens" not in request.body:
            return answers(request)
        return request.reply({"error": {"message": "Unsupported parameter: 'max_tokens'"}}, 400)

    task.set(model={"max_tokens": 500, "requests": 1})
    task.put("a.txt", A)
    task.put("b.txt", B)
    task.server.faults["Invoice"] = as_openai
    assert task.run().rows_written == 2
    limits = [(post.body.get("max_tokens"), post.body["max_completion_tokens"]) for post in task.server.posts]
    assert limits == [(500, 500), (None, 500), (None, 500)]


def test_too_many_fields_stop_the_run_at_once(task):
    task.set(model={"provider": "anthropic", "requests": 1})
    task.put("a.txt", A)
    task.put("b.txt", B)
    refusal = {"error": {"message": "The compiled grammar is too large, which would cause performance issues."}}
    task.server.faults["Invoice"] = lambda request: request.reply(refusal, 400)
    assert ("this many fields" in task.run().stopped, len(task.server.posts)) == (True, 1)
