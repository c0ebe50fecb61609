"""A folder, or one file, in Box, through Box's own SDK, which signs in and waits out rate limits."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dd_agents.config.text_file import read_text
from dd_agents.errors import ReadError, SourceError, UsageError
from dd_agents.model.folding import fold_name
from dd_agents.sources.source import Entry
from dd_agents.sources.storage import Files, Item, Storage, walk

if TYPE_CHECKING:
    from box_sdk_gen import BoxClient

_API = "https://api.box.com"
_OPTIONS = ("oauth", "root_id", "endpoint_url")
_ALL_FILES = "0"
_LISTING = {"fields": "type,name,size,sha1,etag", "limit": "1000", "usemarker": "true"}
_CHUNK_BYTES = 2**15  # the SDK fills a read a kilobyte at a time, and copies all of it each time


class BoxSource(Storage):
    _url_is_plain_path = True

    def _list(self) -> Files:
        self._refuse_options_but(_OPTIONS)
        self._sign_in()
        top = Item("", str(self._options.get("root_id") or _ALL_FILES), "folder")
        for name in self._names():
            found = [item for item in self._children(top) if fold_name(item.name) == fold_name(name)]
            if not found:
                raise FileNotFoundError
            if len(found) > 1:  # two sellers may each share a "Data room"
                ids = " or ".join(item.location for item in found)
                raise SourceError(f"Box has more than one {name!r} there: give root_id {ids}, and the path below it")
            top = found[0]
        return walk(top, self._children)

    def _read(self, entry: Entry) -> Iterator[bytes]:
        stream = self._client().downloads.download_file(entry.location)
        if stream is None:
            raise ReadError("Box is still taking in the file", "inaccessible")
        yield from iter(lambda: stream.read(_CHUNK_BYTES), b"")

    def _children(self, folder: Item) -> Iterator[Item]:
        client = self._client()
        from box_sdk_gen import FetchOptions

        url, query = f"{client.network_session.base_urls.base_url}/2.0/folders/{folder.location}/items", _LISTING
        while True:
            page: Any = client.make_request(FetchOptions(url, "GET", params=query)).data
            for one in page["entries"]:
                kind: Any = one["type"] if one["type"] in ("file", "folder") else "other"  # a bookmark
                yield Item(one["name"], one["id"], kind, one.get("size"), one.get("sha1") or one.get("etag"))
            if not page.get("next_marker"):
                return
            query = _LISTING | {"marker": page["next_marker"]}

    def _sign_in(self) -> None:
        """Apart from the listing, since Box answers wrong credentials with a mere 400."""
        client = self._client()
        from box_sdk_gen import BoxAPIError

        try:
            client.auth.retrieve_token(network_session=client.network_session)
        except BoxAPIError as error:
            raise PermissionError if error.response_info.status_code == 400 else error from None

    def _client(self) -> "BoxClient":
        if not (settings := self._options.get("oauth")):
            raise UsageError("Box needs an application's settings file: name it as oauth under storage_options")
        with self._needing("box"):
            return _connect(str(settings), str(self._options.get("endpoint_url") or _API).rstrip("/"))


@cache
def _connect(settings: str, api: str) -> "BoxClient":
    """One client for each process, which so signs in once."""
    from box_sdk_gen import BaseUrls, BoxClient, BoxJWTAuth, JWTConfig, NetworkSession

    text = read_text(Path(settings).expanduser())
    try:
        config = JWTConfig.from_config_json_string(text)
    except (ValueError, TypeError, AttributeError):
        raise UsageError("the storage option oauth should name the JSON settings of a Box application") from None
    return BoxClient(BoxJWTAuth(config), network_session=NetworkSession(base_urls=BaseUrls(base_url=api)))
