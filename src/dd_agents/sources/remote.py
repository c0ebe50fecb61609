"""A folder, or one object, in any storage that fsspec reaches."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

from dd_agents.errors import ReadError, UsageError
from dd_agents.sources.download import is_loopback
from dd_agents.sources.source import Entry
from dd_agents.sources.storage import LISTING_THREADS, Files, Item, Storage, walk

_EXTRAS = {**dict.fromkeys(("s3", "s3a"), "s3"), **dict.fromkeys(("abfs", "abfss", "az"), "azure")}
# These list everything under a prefix at once. The `find` of the others passes over a folder that it cannot open.
_OBJECT_STORES = frozenset({*_EXTRAS, "gs", "gcs"})
_VERSION_FIELDS = ("ETag", "etag", "cTag", "eTag", "VersionId", "generation", "sha1", "modified_at")
_BLOCK_BYTES = 16 * 2**20


class RemoteSource(Storage):
    def _list(self) -> Files:
        storage, root = self._connect()
        root = root.rstrip("/") or root
        is_azure = _EXTRAS.get(self._scheme) == "azure"
        # A signature for an Azure container may list it, but not ask for its properties.
        top = Item(root, root, "folder") if is_azure and "/" not in root else _item(root, storage.info(root))
        if self._scheme not in _OBJECT_STORES:
            return walk(top, lambda folder: _children(storage, folder), LISTING_THREADS if storage.async_impl else 1)
        if top.kind == "file" and top.size:
            return [("", top)]
        if is_azure:
            objects = _blobs(storage, root)
        else:
            objects = [_item(name, info) for name, info in storage.find(root, detail=True).items()]
        return _files_among(objects, root) or ([("", top)] if top.kind == "file" else [])

    def _read(self, entry: Entry) -> Iterator[bytes]:
        size = 0
        storage, _ = self._connect()
        # `get` and `cat` would take "a [1].pdf" for a pattern.
        with storage.open(entry.location, "rb", block_size=_BLOCK_BYTES) as stream:
            while chunk := stream.read(_BLOCK_BYTES):
                size += len(chunk)
                yield chunk
        if size < (entry.size or 0):
            raise ReadError("the file changed, or its download was cut short", "inaccessible")

    def _connect(self) -> tuple[Any, str]:
        options = self._options
        extra = _EXTRAS.get(self._scheme)
        if extra == "s3" and is_loopback(urlsplit(self._option("endpoint_url") or "").hostname or ""):
            options = {**options, "config_kwargs": {"proxies": {}, **options.get("config_kwargs", {})}}
        with self._needing(extra):
            import fsspec

            if not fsspec.registry.get(self._scheme) and self._scheme not in fsspec.available_protocols() and not extra:
                raise UsageError(f"{self._scheme}:// is no kind of storage that fsspec knows")
            try:
                fsspec.get_filesystem_class(self._scheme)
            except ValueError as error:  # a scheme that only its own library makes known
                raise ImportError(error) from None
        storage, root = fsspec.url_to_fs(self._url, **options)
        storage.invalidate_cache()  # fsspec keeps both the connection and its listings for the life of the process
        return storage, root


def _item(location: str, info: dict[str, Any]) -> Item:
    version = next((str(info[name]) for name in _VERSION_FIELDS if info.get(name)), None)
    kind: Any = {"file": "file", "directory": "folder"}.get(info["type"], "other")
    return Item(location.rpartition("/")[2], location, kind, info.get("size"), version)


def _children(storage: Any, folder: Item) -> Iterator[Item]:
    base = folder.location if not folder.location or folder.location.endswith("/") else f"{folder.location}/"
    for info in storage.ls(folder.location, detail=True):
        if info["name"].strip("/") != base.strip("/"):
            # Some libraries give names from another root than they take, so only the last part is used.
            yield _item(base + info["name"].rstrip("/").rpartition("/")[2], info)
        elif info["type"] != "directory":  # how some answer when they cannot list it
            raise NotADirectoryError


def _blobs(storage: Any, root: str) -> list[Item]:
    """Not through adlfs's `find`, which takes `folder/` for a file and a missing container for an empty one."""
    from fsspec.asyn import sync

    container, _, prefix = f"{root}/".partition("/")

    async def collect() -> list[Item]:
        found = []
        async with storage.service_client.get_container_client(container) as client:
            async for blob in client.list_blobs(prefix, include=["metadata"]):
                marks = {key.lower() for key, value in (blob.metadata or {}).items() if value == "true"}
                kind = "directory" if marks & {"hdi_isfolder", "is_directory"} else "file"
                etag = '"' + blob.etag.strip('"') + '"'  # a listing leaves out the quotes
                found.append(_item(f"{container}/{blob.name}", {"type": kind, "size": blob.size, "etag": etag}))
        return found

    return list(sync(storage.loop, collect))


def _files_among(objects: list[Item], root: str) -> Files:
    """Tools mark a folder by an empty object, which has a slash at its end or the name of a folder with files."""
    folders = {root}
    for item in objects:
        place = item.location
        while (place := place.rpartition("/")[0]) and place not in folders:
            folders.add(place)
    return [
        (item.location.removeprefix(f"{root}/"), item)
        for item in objects
        if item.kind != "folder" and (item.size or not (item.location.endswith("/") or item.location in folders))
    ]
