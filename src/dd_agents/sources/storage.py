"""What all remote storage shares: a listing that is whole or fails, and errors that hold no secret."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal
from urllib.parse import quote

from msgspec import Struct

from dd_agents.errors import DDAgentsError, ReadError, SourceError, UsageError, how_to_install
from dd_agents.model import make_gap
from dd_agents.sources.download import check_size, has_credentials, keep_secrets_out_of_logs, public_url, save
from dd_agents.sources.source import Entry

LISTING_THREADS = 8

# Options that say which storage it is, and are no secret.
_LOCATING_OPTIONS = ("endpoint_url", "account_name", "site_name", "drive_name", "drive_id", "root_id", "host")


class Item(Struct, frozen=True):
    """What a storage says of one thing in it."""

    name: str
    location: str  # by which the storage finds it again
    kind: Literal["file", "folder", "other"]
    size: int | None = None
    version: str | None = None  # set by the storage on every write; a plain date can be kept when a file is swapped


Files = list[tuple[str, Item]]
"""Each with its path in the room. The path is empty when the room is this one file."""


class Storage(ABC):
    """A folder, or one file, at a storage URL."""

    _url_is_plain_path = False  # then what stands before an "@" is no user, but part of a folder's name

    def __init__(self, url: str, options: Mapping[str, Any] = {}) -> None:
        if has_credentials(url) and re.search(r"://[^/@]*:", url):
            raise UsageError(f"{public_url(url)} has a password in it: put that under storage_options instead")
        self._url, self._options = url, dict(options)
        self._scheme = url.partition(":")[0].lower()
        self._root = (url if self._url_is_plain_path else public_url(url)).rstrip("/")

    @abstractmethod
    def _list(self) -> Files: ...

    @abstractmethod
    def _read(self, entry: Entry) -> Iterator[bytes]: ...

    @property
    def identity(self) -> str:
        places = [f"{name}={public_url(str(value))}" for name in _LOCATING_OPTIONS if (value := self._option(name))]
        return f"{self._root} ({', '.join(places)})" if places else self._root

    def entries(self) -> Iterator[Entry]:
        with _told_as(lambda cause: SourceError(f"cannot list {self._root}: {cause}")):
            return iter([self._entry(path, item) for path, item in self._list()])

    def fetch(self, entry: Entry, scratch: Path, max_bytes: int) -> Path:
        def chunks() -> Iterator[bytes]:
            with _told_as(lambda cause: ReadError(f"the file could not be downloaded: {cause}", "inaccessible")):
                yield from self._read(entry)

        check_size(entry.size or 0, max_bytes)
        return save(chunks(), scratch, max_bytes)

    def _entry(self, path: str, item: Item) -> Entry:
        uri = f"{self._root}/{quote(path)}" if path else self._root
        path = "/".join(part for part in (path or item.name).split("/") if part not in ("", ".", "..")) or "unnamed"
        if item.kind != "file":
            gap = make_gap("not_a_file", "it is a link or a notebook, and is not followed")
            return Entry(path=path, location=item.location, uri=uri, gap=gap)
        stamp = f"{item.size}:{item.version}" if item.version else None
        return Entry(path=path, location=item.location, uri=uri, size=item.size, stamp=stamp)

    def _names(self) -> list[str]:
        """The folders in a URL that is a plain path."""
        return [name for name in self._root.partition("://")[2].split("/") if name]

    def _option(self, name: str) -> Any:
        return self._options.get(name) or (self._options.get("client_kwargs") or {}).get(name)

    def _refuse_options_but(self, known: Collection[str]) -> None:
        if unknown := sorted(map(str, self._options.keys() - known)):
            raise UsageError(f"the storage option {unknown[0]} is unknown: {self._scheme}:// takes {', '.join(known)}")

    @contextmanager
    def _needing(self, extra: str | None) -> Iterator[None]:
        try:
            yield
        except ImportError as error:
            advice = how_to_install(extra) if extra else f"pip install fsspec ({error})"
            raise UsageError(f"{self._scheme}:// needs a library that is not installed: {advice}") from None


def walk(top: Item, children: Callable[[Item], Iterable[Item]], threads: int = LISTING_THREADS) -> Files:
    """The files in a tree of real folders."""
    if top.kind != "folder":
        return [("", top)]
    files: Files = []
    folders = [("", top)]
    with ThreadPoolExecutor(threads) as pool:
        while folders:
            listings = pool.map(lambda folder: [(folder[0] + one.name, one) for one in children(folder[1])], folders)
            found = [pair for listing in listings for pair in listing]
            files += [(path, item) for path, item in found if item.kind != "folder"]
            folders = [(f"{path}/", item) for path, item in found if item.kind == "folder"]
    return files


@contextmanager
def _told_as(failure: Callable[[str], DDAgentsError]) -> Iterator[None]:
    keep_secrets_out_of_logs()
    try:
        yield
    except DDAgentsError:
        raise
    except Exception as error:  # noqa: BLE001  each storage library has errors of its own
        raise failure(_cause(error)) from None


def _cause(error: Exception) -> str:
    """A library's message may quote a key or a signed address, so only what kind of failure it is gets told."""
    # Libraries wrap the error that tells most in one of their own.
    inner = getattr(error, "inner_exception", None) or getattr(error, "error", None) or error.__cause__
    kind = f"{type(error).__name__} {type(inner).__name__}"
    response = getattr(error, "response_info", None) or getattr(error, "response", None)
    status = getattr(response, "status_code", None)
    if option := isinstance(error, TypeError) and re.search(
        r"(?:unexpected keyword|required \w+) \w+:? '(\w+)'", str(error)
    ):
        return f"the storage option {option[1]} is unknown or missing"
    if isinstance(error, FileNotFoundError) or status == 404:
        return "it does not exist, or these credentials cannot see it"
    if re.search("Incomplete|ChunkedEncoding", kind):
        return "the connection broke off"
    if isinstance(error, ConnectionError | TimeoutError) or re.search("Connect|Timeout|ServiceRequest", kind):
        return "the storage could not be reached"
    if isinstance(error, PermissionError) or "Authentication" in kind or status in (401, 403):
        return "access was refused: check the credentials and what they allow"
    if "Credential" in kind:
        return "no credentials were found: set them in the environment, or under storage_options"
    if status == 429:
        return "the storage kept asking us to slow down (HTTP 429): run again later, or with fewer --workers"
    if status:
        return f"the storage answered HTTP {status}"
    return "the storage refused the request: check the address, the credentials and storage_options"
