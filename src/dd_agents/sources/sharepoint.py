"""A folder, or one file, in SharePoint or OneDrive, through Microsoft Graph.

Microsoft's own libraries sign in, renew the token and wait out throttling. Below the room's top, everything is asked
for by its id, so no name can be misread.
"""

import os
from collections.abc import Iterator
from contextlib import closing
from functools import cache
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, unquote, urlsplit

from dd_agents.errors import SourceError, UsageError
from dd_agents.sources.source import Entry
from dd_agents.sources.storage import Files, Item, Storage, walk

if TYPE_CHECKING:
    from azure.core import PipelineClient

_GRAPH = "https://graph.microsoft.com"
_CREDENTIALS = ("tenant_id", "client_id", "client_secret")
_OPTIONS = ("site_name", "drive_name", "drive_id", *_CREDENTIALS, "endpoint_url")
_FIELDS = "$select=id,name,size,cTag,eTag,file,folder,package,remoteItem"
_PAGE_SIZE = 999
_RETRIES = 8  # each after as long as Graph asks
_SILENCE_SECONDS = 60


class SharePointSource(Storage):
    _url_is_plain_path = True

    def _list(self) -> Files:
        self._refuse_options_but(_OPTIONS)
        drive, names = self._find_drive(self._names())

        def children(folder: Item) -> list[Item]:
            return [_item(drive, one) for one in self._all(f"{folder.location}/children?{_FIELDS}&$top={_PAGE_SIZE}")]

        below = f":/{quote('/'.join(names))}:" if names else ""
        return walk(_item(drive, self._get(f"{drive}/root{below}?{_FIELDS}").json()), children)

    def _read(self, entry: Entry) -> Iterator[bytes]:
        # The listed size is no check: SharePoint writes a library's columns into Office files as it sends them.
        with closing(self._get(f"{entry.location}/content", stream=True)) as response:
            yield from response.iter_bytes()

    def _find_drive(self, names: list[str]) -> tuple[str, list[str]]:
        """The library's address, and the path in it. What the options leave out comes first in the URL."""
        if drive_id := self._options.get("drive_id"):
            return f"drives/{drive_id}", names
        site_name = self._options.get("site_name") or (names.pop(0) if names else None)
        drive_name = self._options.get("drive_name") or (names.pop(0) if names else None)
        if not site_name or not drive_name:
            raise UsageError(f"{self._root} names no library: give site_name and drive_name under storage_options")
        site = self._find_site(str(site_name))
        drive = _the_one(self._all(f"sites/{site['id']}/drives"), str(drive_name), "library", "its drive_id")
        return f"drives/{drive['id']}", names

    def _find_site(self, name: str) -> dict[str, Any]:
        if name.lower().startswith("https://"):
            address = urlsplit(name)
            path = quote(unquote(address.path).rstrip("/"))
            return dict(self._get(f"sites/{address.hostname}{':' if path else ''}{path}").json())
        found = self._all(f"sites?search={quote(name, safe='')}")  # which also finds "Deals Archive" for "Deals"
        return _the_one(found, name, "site", "its address as site_name")

    def _all(self, address: str) -> list[dict[str, Any]]:
        page = self._get(address).json()
        found = list(page["value"])
        while following := page.get("@odata.nextLink"):
            page = self._get(following).json()
            found += page["value"]
        return found

    def _get(self, address: str, stream: bool = False) -> Any:
        graph = str(self._options.get("endpoint_url") or _GRAPH).rstrip("/")
        with self._needing("sharepoint"):
            from azure.core.rest import HttpRequest

            client = _client(graph, *map(self._credential, _CREDENTIALS))
        url = address if address.startswith(f"{graph}/") else f"{graph}/v1.0/{address}"
        response = client.send_request(HttpRequest("GET", url), stream=stream)
        response.raise_for_status()
        return response

    def _credential(self, option: str) -> str:
        variables = [f"{prefix}_{option.upper()}" for prefix in ("MSGRAPHFS", "AZURE")]
        if value := self._options.get(option) or next(filter(None, map(os.environ.get, variables)), None):
            return str(value).strip()
        raise UsageError(f"SharePoint needs an application's {option}: set {' or '.join(variables)} in the environment")


@cache
def _client(graph: str, tenant: str, application: str, secret: str) -> "PipelineClient[Any, Any]":
    """One for each process, which so signs in once."""
    from azure.core import PipelineClient
    from azure.core.pipeline import policies
    from azure.identity import ClientSecretCredential

    # Without discovery, only the sign-in host is contacted: Microsoft's, or the one in AZURE_AUTHORITY_HOST.
    credential = ClientSecretCredential(tenant, application, secret, disable_instance_discovery=True)
    steps = [
        policies.UserAgentPolicy("dd-agents"),
        policies.RedirectPolicy(),
        policies.RetryPolicy(retry_status=_RETRIES),
        policies.BearerTokenCredentialPolicy(credential, f"{graph}/.default"),
        policies.SensitiveHeaderCleanupPolicy(),  # a download goes on to another host, which must not get the token
    ]
    return PipelineClient(graph, policies=steps, connection_timeout=_SILENCE_SECONDS, read_timeout=_SILENCE_SECONDS)


def _the_one(found: list[dict[str, Any]], name: str, what: str, remedy: str) -> dict[str, Any]:
    """A near match is never taken, since it would be another deal's room."""

    def names(one: dict[str, Any]) -> list[str]:
        in_address = unquote(one.get("webUrl") or "").rpartition("/")[2]
        return [text for text in (one.get("displayName"), one.get("name"), in_address) if text]

    equal = {one["id"]: one for one in found if name.strip().casefold() in map(str.casefold, names(one))}
    if len(equal) == 1:
        return equal.popitem()[1]
    seen = ", ".join(f"{names(one)[0]} ({one.get('webUrl')})" for one in list(equal.values() or found)[:10])
    problem = f"{'more than one' if equal else 'no'} SharePoint {what} is called {name!r}"
    raise SourceError(f"{problem}: check the name, or give {remedy}" + (f". There are: {seen}" if seen else ""))


def _item(drive: str, found: dict[str, Any]) -> Item:
    name, location = found["name"], f"{drive}/items/{found['id']}"
    if "package" in found or "remoteItem" in found:  # a OneNote notebook, or a shortcut to another library
        return Item(name, location, "other")
    if "folder" in found:
        return Item(name, location, "folder")
    return Item(name, location, "file", found.get("size"), found.get("cTag") or found.get("eTag"))
