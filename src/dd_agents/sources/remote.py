"""A folder, or one object, in any storage that fsspec reaches."""

import re
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

from dd_agents.errors import DDAgentsError, ReadError, SourceError, UsageError, how_to_install
from dd_agents.model import make_gap
from dd_agents.sources.download import (
    check_size,
    has_credentials,
    is_loopback,
    keep_secrets_out_of_logs,
    public_url,
    save,
)
from dd_agents.sources.source import Entry

Info = dict[str, Any]

_EXTRAS = {
    **dict.fromkeys(("s3", "s3a"), "s3"),
    **dict.fromkeys(("abfs", "abfss", "az"), "azure"),
    **dict.fromkeys(("msgd", "sharepoint", "onedrive"), "sharepoint"),
    "box": "box",
}
# These list everything under a prefix at once. The `find` of the others passes over a folder that it cannot open.
_OBJECT_STORES = frozenset({"s3", "s3a", "abfs", "abfss", "az", "gs", "gcs"})
# Options that say which storage it is, and are no secret.
_LOCATING_OPTIONS = ("endpoint_url", "account_name", "site_name", "drive_name", "drive_id", "root_id", "host")
# Set by the storage itself on every write. A plain modification time can be kept when a file is swapped.
_VERSION_FIELDS = ("ETag", "etag", "cTag", "eTag", "VersionId", "generation", "sha1", "modified_at")
_BLOCK_BYTES = 16 * 2**20
_LISTING_THREADS = 8


class RemoteSource:
    def __init__(self, url: str, options: Mapping[str, Any] = {}) -> None:
        if has_credentials(url) and re.search(r"://[^/@]*:", url):
            raise UsageError(f"{public_url(url)} has a password in it: put that under storage_options instead")
        self._url, self._options = url, dict(options)
        self._scheme = url.partition(":")[0].lower()
        self._root = public_url(url).rstrip("/")

    @property
    def identity(self) -> str:
        places = [f"{name}={public_url(str(value))}" for name in _LOCATING_OPTIONS if (value := self._option(name))]
        return f"{self._root} ({', '.join(places)})" if places else self._root

    def entries(self) -> Iterator[Entry]:
        try:
            storage, root = self._connect()
            return iter(self._list(storage, root.rstrip("/") or root))
        except DDAgentsError:
            raise
        except Exception as error:  # noqa: BLE001  each storage library has errors of its own
            raise SourceError(f"cannot list {self._root}: {_cause(error)}") from None

    def fetch(self, entry: Entry, scratch: Path, max_bytes: int) -> Path:
        check_size(entry.size or 0, max_bytes)
        return save(self._chunks(entry), scratch, max_bytes)

    def _chunks(self, entry: Entry) -> Iterator[bytes]:
        size = 0
        with _download_faults():
            storage, _ = self._connect()
            # `get` and `cat` would take "a [1].pdf" for a pattern.
            with storage.open(entry.location, "rb", block_size=_BLOCK_BYTES) as stream:
                while chunk := stream.read(_BLOCK_BYTES):
                    size += len(chunk)
                    yield chunk
        if size < (entry.size or 0):
            raise ReadError("the file changed, or its download was cut short", "inaccessible")

    def _option(self, name: str) -> Any:
        return self._options.get(name) or (self._options.get("client_kwargs") or {}).get(name)

    def _connect(self) -> tuple[Any, str]:
        keep_secrets_out_of_logs()
        options = self._options
        extra = _EXTRAS.get(self._scheme)
        if extra == "s3" and is_loopback(urlsplit(self._option("endpoint_url") or "").hostname or ""):
            options = {**options, "config_kwargs": {"proxies": {}, **options.get("config_kwargs", {})}}
        try:
            import fsspec

            if extra == "sharepoint":
                import_module("msgraphfs")  # registers "sharepoint" and "onedrive"
            if not fsspec.registry.get(self._scheme) and self._scheme not in fsspec.available_protocols() and not extra:
                raise UsageError(f"{self._scheme}:// is no kind of storage that fsspec knows")
            fsspec.get_filesystem_class(self._scheme)
        except (ImportError, ValueError) as error:
            advice = how_to_install(extra) if extra else f"pip install fsspec ({error})"
            raise UsageError(f"{self._scheme}:// needs a library that is not installed: {advice}") from None
        storage, root = fsspec.url_to_fs(self._url, **options)
        storage.invalidate_cache()  # fsspec keeps both the connection and its listings for the life of the process
        return storage, root

    def _list(self, storage: Any, root: str) -> list[Entry]:
        top = storage.info(root)
        is_file = top["type"] == "file"
        if self._scheme in _OBJECT_STORES and not (is_file and top["size"]):
            # An empty object may stand for the folder of the same name, or for an empty folder.
            found = storage.find(root, detail=True)
            files = [
                (name.removeprefix(f"{root}/"), name, info)
                for name, info in (found.items() if isinstance(found, dict) else ())
                if name != root and info["type"] != "directory" and not (name.endswith("/") and not info["size"])
            ]
        else:
            files = [] if is_file else list(_walk(storage, root))
        if is_file and not files:
            return [_entry(root.rpartition("/")[2], root, self._root, top)]
        return [_entry(path, location, f"{self._root}/{quote(path)}", info) for path, location, info in files]


def _walk(storage: Any, root: str) -> Iterator[tuple[str, str, Info]]:
    """Each file's path in the room, its path in the storage, and what the storage says of it."""
    base = root if not root or root.endswith("/") else f"{root}/"
    folders = [""]
    with ThreadPoolExecutor(_LISTING_THREADS if storage.async_impl else 1) as pool:
        while folders:
            listings = pool.map(lambda folder: storage.ls(base + folder if folder else root, detail=True), folders)
            below = []
            for folder, listing in zip(folders, listings, strict=True):
                for info in listing:
                    # Some libraries give names from another root than they take, so only the last part is used.
                    name = info["name"].rstrip("/")
                    path = f"{folder}/{name.rpartition('/')[2]}".lstrip("/")
                    if name.strip("/") == (base + folder).strip("/"):
                        if info["type"] != "directory":  # how some answer when they cannot list it
                            raise NotADirectoryError
                    elif info["type"] == "directory":
                        below.append(path)
                    else:
                        yield path, base + path, info
            folders = below


def _entry(path: str, location: str, uri: str, info: Info) -> Entry:
    path = "/".join(part for part in path.split("/") if part not in ("", ".", "..")) or "unnamed"
    if info["type"] != "file":
        gap = make_gap("not_a_file", "it is a link or a notebook, and is not followed")
        return Entry(path=path, location=location, uri=uri, gap=gap)
    fields = {**info.get("item_info", {}), **info}  # SharePoint keeps its own fields apart
    version = next((fields[name] for name in _VERSION_FIELDS if fields.get(name)), None)
    size = info.get("size")
    return Entry(path=path, location=location, uri=uri, size=size, stamp=f"{size}:{version}" if version else None)


@contextmanager
def _download_faults() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # noqa: BLE001  each storage library has errors of its own
        raise ReadError(f"the file could not be downloaded: {_cause(error)}", "inaccessible") from None


def _cause(error: Exception) -> str:
    """A library's message may quote a key or a signed address, so only what kind of failure it is gets told."""
    kind = type(error).__name__
    status = getattr(getattr(error, "response", None), "status_code", None)
    if option := isinstance(error, TypeError) and re.search(
        r"(?:unexpected keyword|required \w+) \w+:? '(\w+)'", str(error)
    ):
        return f"the storage option {option[1]} is unknown or missing"
    if isinstance(error, FileNotFoundError) or status == 404:
        return "it does not exist, or these credentials cannot see it"
    if isinstance(error, PermissionError) or "Authentication" in kind or status in (401, 403):
        return "access was refused: check the credentials and what they allow"
    if "Credential" in kind:
        return "no credentials were found: set them in the environment, or under storage_options"
    if isinstance(error, ConnectionError | TimeoutError) or "Connect" in kind or "Timeout" in kind:
        return "the storage could not be reached"
    if status:
        return f"the storage answered HTTP {status}"
    return "the storage refused the request: check the address, the credentials and storage_options"
