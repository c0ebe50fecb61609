"""An Ollama server, reached so that a page goes to the named host and no further.

Left alone, the client takes its host from OLLAMA_HOST, sends even loopback requests through HTTP_PROXY and follows
redirects, and the server forwards a request for a cloud model to ollama.com.
"""

from __future__ import annotations

import re
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

import msgspec
from msgspec import Struct

from dd_agents.errors import DDAgentsError, UsageError
from dd_agents.sources.download import is_loopback

if TYPE_CHECKING:
    import httpx
    import ollama

# Ollama's default context of 4,096 tokens is too small for a page image, and the image is then cut without a word.
CONTEXT_TOKENS = 16_384

_USUAL_PORT = 11434
_LOCAL_CONNECT_SECONDS = 0.25  # Windows takes two seconds to refuse a connection
_LISTING_SECONDS = 5


class OllamaError(DDAgentsError):
    """The server did not answer as asked. The message never quotes the page."""

    def __init__(self, reason: str, status: int | None = None, timed_out: bool = False) -> None:
        super().__init__(reason)
        self.status = status
        self.timed_out = timed_out


class Address(Struct, frozen=True):
    url: str
    host: str
    port: int


class _Model(Struct):
    name: str = ""
    digest: str = ""
    remote_host: str = ""
    remote_model: str = ""


class _Listing(Struct):
    models: list[_Model] | None


def parse_address(text: str) -> Address:
    """A URL, or `host` or `host:port` as Ollama's own tools take them."""
    has_scheme = "://" in text
    try:
        parts = urlsplit(text.strip() if has_scheme else f"http://{text.strip()}")
        port = parts.port or ({"http": 80, "https": 443}[parts.scheme] if has_scheme else _USUAL_PORT)
        if parts.scheme in ("http", "https") and parts.hostname:
            url = parts._replace(netloc=parts.netloc if parts.port else f"{parts.netloc}:{port}").geturl()
            return Address(url.rstrip("/"), parts.hostname, port)
    except (ValueError, KeyError):
        pass
    raise UsageError("the Ollama host should be a URL, such as http://127.0.0.1:11434")


def require_model(host: str, name: str) -> str:
    """The digest of a model that this server runs itself. It costs one refused connection when nothing listens."""
    address = parse_address(host)
    if re.search(r"[:-]cloud$", name, re.IGNORECASE):
        raise OllamaError(f"{name} is a cloud model")
    patience = _LOCAL_CONNECT_SECONDS if is_loopback(address.host) else _LISTING_SECONDS
    try:
        socket.create_connection((address.host, address.port), patience).close()
    except (OSError, UnicodeError):
        raise OllamaError(f"no Ollama server answers at {address.host}:{address.port}") from None
    found = [model for model in _list_models(address) if _full_name(model.name) == _full_name(name)]
    if not found:
        raise OllamaError(f"Ollama has no model {name}; get it with `ollama pull {name}`")
    if any(model.remote_host or model.remote_model for model in found):
        raise OllamaError(f"{name} is a cloud model")
    return found[0].digest


def _full_name(name: str) -> str:
    return (name if ":" in name.rpartition("/")[2] else f"{name}:latest").lower()


def _list_models(address: Address) -> list[_Model]:
    """Not through the ollama client, which drops the fields that mark a cloud model."""
    import httpx

    with _our_errors(_LISTING_SECONDS), httpx.Client(**_transport(address, _LISTING_SECONDS)) as client:
        response = client.get(f"{address.url}/api/tags")
        if response.status_code != httpx.codes.OK:
            raise OllamaError(f"Ollama answered HTTP {response.status_code}", response.status_code)
        return msgspec.json.decode(response.content, type=_Listing).models or []


@contextmanager
def connect(host: str, model: str, seconds: float) -> Iterator[ollama.Client]:
    """A client for one request of at most `seconds`. The model is checked each time, as it can be replaced."""
    require_model(host, model)
    import ollama

    address = parse_address(host)
    sockets: list[socket.socket] = []
    expired = threading.Event()

    def keep_key(request: httpx.Request) -> None:
        # OLLAMA_API_KEY is an account's key for ollama.com, which the client would hand to any server.
        if request.headers.get("authorization", "").startswith("Bearer "):
            del request.headers["authorization"]

    def watch(response: httpx.Response) -> None:
        sockets.append(response.extensions["network_stream"].get_extra_info("socket"))

    def hang_up() -> None:
        # The client's own timeout starts again with every byte.
        expired.set()
        for connection in sockets:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    timer = threading.Timer(seconds, hang_up)
    timer.daemon = True
    hooks = {"request": [keep_key], "response": [watch]}
    with ollama.Client(address.url, event_hooks=hooks, **_transport(address, seconds)) as client:
        timer.start()
        try:
            with _our_errors(seconds):
                yield client
        except ollama.ResponseError as error:
            if error.status_code < 0:
                raise OllamaError("Ollama stopped with an error") from None
            raise OllamaError(f"Ollama answered HTTP {error.status_code}", error.status_code) from None
        except OllamaError:
            if not expired.is_set():
                raise
        finally:
            timer.cancel()
    if expired.is_set():
        raise _late(seconds)


def _transport(address: Address, seconds: float) -> dict[str, Any]:
    # Loading the root certificates takes longer than a local request does.
    return {"trust_env": False, "follow_redirects": False, "timeout": seconds, "verify": address.url[:6] == "https:"}


def _late(seconds: float) -> OllamaError:
    return OllamaError(f"Ollama did not finish within {seconds:g} s", timed_out=True)


@contextmanager
def _our_errors(seconds: float) -> Iterator[None]:
    import httpx

    try:
        yield
    except httpx.TimeoutException:
        raise _late(seconds) from None
    except (httpx.HTTPError, ConnectionError):
        raise OllamaError("the connection to Ollama broke") from None
    except (ValueError, TypeError, AttributeError, msgspec.DecodeError):
        raise OllamaError("the answer is not in Ollama's format") from None
