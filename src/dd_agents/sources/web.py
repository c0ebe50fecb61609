"""Files at HTTP and HTTPS addresses."""

import re
import ssl
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from http.cookiejar import CookieJar
from pathlib import Path
from urllib.parse import unquote

import httpx

from dd_agents.config import limits
from dd_agents.errors import ReadError, SourceError, UsageError
from dd_agents.sources.download import (
    check_size,
    has_credentials,
    is_loopback,
    keep_secrets_out_of_logs,
    public_url,
    save,
)
from dd_agents.sources.names import distinct
from dd_agents.sources.source import Entry

_RETRY_DELAYS = (1, 2)
_SILENCE_SECONDS = 60
_MAX_REDIRECTS = 10
_DOCUMENT_NAME = re.compile(r"(?i)\.(?:pdf|docx|xls[xmb]|pptx?|od[tsp]|zip|7z|gz|msg|eml|csv|tiff?|png|jpe?g)$")
_WEB_PAGE = re.compile(rb"(?i)(?:\xef\xbb\xbf)?\s*<(?:!|html|head|body|script)")


class _Passing(Exception):
    """A failure that may be gone in a moment."""


class WebSource:
    def __init__(self, urls: Sequence[str]) -> None:
        self._urls: list[httpx.URL] | None = list(dict.fromkeys(map(_parse, urls)))
        # Addresses are added and signed anew from run to run, and the room stays the same.
        self.identity = " ".join(sorted({f"{url.scheme}://{url.netloc.decode()}" for url in self._urls}))

    def __getstate__(self) -> dict[str, object]:
        """A worker is sent one entry, and has no use for thousands of other signed addresses."""
        return {"_urls": None, "identity": self.identity}

    def entries(self) -> Iterator[Entry]:
        if self._urls is None:
            raise SourceError("a copy of a web source can fetch files, but not list them")
        uris = [public_url(str(url)) for url in self._urls]
        paths = [[part for part in map(_label, uri.split("/")[2:]) if part] for uri in uris]
        uses = Counter(path[-1] for path in paths)
        taken: set[str] = set()
        for url, uri, path in zip(self._urls, uris, paths, strict=True):
            name = path[-1] if uses[path[-1]] == 1 else "/".join(path)
            yield Entry(path=distinct(name, taken), location=str(url), uri=uri)

    def fetch(self, entry: Entry, scratch: Path, max_bytes: int) -> Path:
        keep_secrets_out_of_logs()
        for delay in (*_RETRY_DELAYS, None):
            try:
                return _download(httpx.URL(entry.location), scratch, max_bytes)
            except _Passing as failure:
                reason = str(failure)
            if delay:
                time.sleep(delay)
        raise ReadError(f"{reason} (tried {len(_RETRY_DELAYS) + 1} times)", "inaccessible")


def _parse(text: str) -> httpx.URL:
    text = text.strip()
    if has_credentials(text):
        raise UsageError(f"{public_url(text)} has a user name or password in it: use a signed URL instead")
    try:
        url = httpx.URL(text).copy_with(fragment=None)
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host:
        raise UsageError(f"{public_url(text).partition('?')[0]!r} is not an HTTP or HTTPS address")
    return url


def _label(segment: str) -> str:
    name = re.sub(r"[/\\:\x00-\x1f]", "_", unquote(segment))
    return name if name.strip(".") else ""


@cache
def _certificates() -> ssl.SSLContext:
    return httpx.create_ssl_context()


def _download(url: httpx.URL, scratch: Path, max_bytes: int) -> Path:
    """One attempt. httpx quotes the address in its errors, so only their kind is passed on."""
    deadline = time.monotonic() + limits.DOWNLOAD_TIMEOUT_SECONDS
    expects_document = bool(_DOCUMENT_NAME.search(url.path))
    cookies = CookieJar()
    try:
        for _ in range(_MAX_REDIRECTS + 1):
            # A client for each address, since a redirect may change whether a proxy applies.
            with (
                httpx.Client(
                    verify=_certificates(),
                    trust_env=not is_loopback(url.host),
                    timeout=min(_SILENCE_SECONDS, _time_left(deadline)),
                    cookies=cookies,
                    headers={"User-Agent": "dd-agents", "Accept-Encoding": "identity"},
                ) as client,
                client.stream("GET", url) as response,
            ):
                if response.next_request is None:
                    _check_answer(response, max_bytes)
                    return save(_body(response, deadline, expects_document), scratch, max_bytes)
                url = _redirect(url, response.next_request.url)
    except httpx.TimeoutException:
        raise _Passing("the download timed out") from None
    except httpx.TransportError as error:
        cause = "it could not be reached" if isinstance(error, httpx.ConnectError) else "it broke off"
        cause = "its certificate is not trusted" if "CERTIFICATE_VERIFY" in str(error) else cause
        raise _Passing(f"the connection to the server failed: {cause}") from None
    except (httpx.HTTPError, httpx.InvalidURL):
        raise ReadError("the server's answer makes no sense", "inaccessible") from None
    raise ReadError(f"the server redirected more than {_MAX_REDIRECTS} times", "inaccessible")


def _time_left(deadline: float) -> float:
    if (left := deadline - time.monotonic()) <= 0:
        raise _Passing("the download timed out")
    return left


def _redirect(source: httpx.URL, target: httpx.URL) -> httpx.URL:
    if target.userinfo or target.scheme not in ("http", "https"):
        raise ReadError("the server redirected to an address with credentials, or not of HTTP", "inaccessible")
    if is_loopback(target.host) and not is_loopback(source.host):
        raise ReadError("the server redirected to an address on this machine", "inaccessible")
    return target


def _check_answer(response: httpx.Response, max_bytes: int) -> None:
    status = response.status_code
    reason = f"the server answered {status} {httpx.codes.get_reason_phrase(status)}".strip()
    if status == httpx.codes.TOO_MANY_REQUESTS or response.is_server_error:
        raise _Passing(reason)
    if status not in (httpx.codes.OK, httpx.codes.NON_AUTHORITATIVE_INFORMATION):
        raise ReadError(reason, "inaccessible")
    if (declared := response.headers.get("Content-Length", "")).isdecimal():
        check_size(int(declared), max_bytes)


def _body(response: httpx.Response, deadline: float, expects_document: bool) -> Iterator[bytes]:
    may_be_page = expects_document and response.headers.get("Content-Type", "").startswith("text/html")
    for chunk in response.iter_bytes():
        _time_left(deadline)
        # An expired link often leads to a sign-in page, which would be read as a complete document.
        if may_be_page and _WEB_PAGE.match(chunk):
            raise ReadError("the server sent a web page, such as a sign-in form, in place of the file", "inaccessible")
        may_be_page = may_be_page and not chunk.strip()
        yield chunk
