"""Stand-ins for Microsoft Graph and Box, made from their API references, and a real Azurite. All are on loopback."""

import datetime
import hashlib
import ipaddress
import json
import os
import pickle
import re
import shutil
import subprocess
import threading
import time
from contextlib import contextmanager
from urllib.parse import urlencode

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from rooms import PROJECT
from werkzeug import Request, Response
from werkzeug.serving import WSGIRequestHandler, make_server

SECRET = "dummy~secret0123456789"
AZURE_ACCOUNT, AZURE_KEY = "deals", "ZHVtbXkga2V5IGZvciB0ZXN0cw=="
AWKWARD = {
    "Amendment #2.txt": b"1",
    "a%20b.txt": b"2",
    "a b.txt": b"3",
    "Invoices #1/Q&A [final]; 50%+.txt": b"4",
    "Invoices #1/Verträge/合同.txt": b"5",
    "empty.txt": b"",
}


class Quiet(WSGIRequestHandler):
    def log(self, *_):
        pass


def downloaded(source, folder):
    worker = pickle.loads(pickle.dumps(source))
    return {entry.path: worker.fetch(entry, folder, 10**6).read_bytes() for entry in source.entries() if not entry.gap}


def key_pair(password=None):
    key = rsa.generate_private_key(65537, 2048)
    lock = serialization.BestAvailableEncryption(password) if password else serialization.NoEncryption()
    return key, key.private_bytes(serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, lock)


def certificate(folder):
    """The files of a certificate for 127.0.0.1 and of its key."""
    key, pem = key_pair()
    name, now = x509.Name.from_rfc4514_string("CN=loopback"), datetime.datetime.now(datetime.UTC)
    day = datetime.timedelta(days=1)
    made = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day).add_extension(
        x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))]), False
    )
    (folder / "cert.pem").write_bytes(made.sign(key, hashes.SHA256()).public_bytes(serialization.Encoding.PEM))
    (folder / "key.pem").write_bytes(pem)
    return str(folder / "cert.pem"), str(folder / "key.pem")


def reply(value, status=200, **headers):
    return Response(json.dumps(value), status, headers, content_type="application/json")


def item_id(path):
    return str(int(hashlib.sha1(path.encode()).hexdigest()[:10], 16)) if path else "0"


class Drive:
    """Files by path, listed two at a time and downloaded from a second host. A value of None is no file, but a link."""

    def __init__(self, tls=None):
        self.servers = [
            make_server("127.0.0.1", 0, Request.application(handler), True, request_handler=Quiet, ssl_context=tls)
            for handler in (self._answer, self._download)
        ]
        self.url, self.downloads = (f"http{'s' if tls else ''}://127.0.0.1:{s.server_port}" for s in self.servers)
        self.reset()

    def reset(self):
        self.files, self.requests, self.faults, self.token = {}, [], {}, "token-1"

    def __enter__(self):
        for server in self.servers:
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        for server in self.servers:
            server.shutdown()

    def times(self, part):
        return [moment for moment, request in self.requests if part in request]

    def paths(self):
        return {"/".join(path.split("/")[:end]) for path in self.files for end in range(path.count("/") + 2)}

    def path_of(self, wanted):
        return next((path for path in self.paths() if item_id(path) == wanted), None)

    def children(self, folder):
        return sorted(path for path in self.paths() if path and path.rpartition("/")[0] == folder)

    def content(self, wanted):
        return reply({}, 302, Location=f"{self.downloads}/download/{wanted}?tempauth={SECRET}")

    def _fault(self, request):
        """`faults` holds the answers to give first to the requests that have its key in them."""
        self.requests.append((time.monotonic(), request.full_path))
        return next((left.pop(0) for part, left in self.faults.items() if left and part in request.full_path), None)

    def _answer(self, request):
        if answer := self._fault(request) or self.sign_in(request):
            return answer
        if request.headers.get("Authorization") != f"Bearer {self.token}":
            return reply({"error": {"code": "InvalidAuthenticationToken"}}, 401)
        return self.handle(request) or reply({"error": {"code": "itemNotFound"}}, 404)

    def _download(self, request):
        if "Authorization" in request.headers:
            return reply({"error": "the token has left its host"}, 400)
        path = self.path_of(request.path.rpartition("/")[2])
        return self._fault(request) or (reply({}, 404) if path is None else Response(self.files[path]))


class Graph(Drive):
    """Only the library Documents of the site Deals has files."""

    def reset(self):
        super().reset()
        self.sites = {"DealsArchive": "Deals Archive", "OldDeals": "Old Deals", "Deals": "Deals"}

    def sign_in(self, request):
        if request.path.endswith("openid-configuration"):
            names = {"authorization_endpoint": "oauth2/authorize", "token_endpoint": "oauth2/token", "issuer": "v2.0"}
            return reply({name: f"{self.url}/acme/{path}" for name, path in names.items()})
        if request.path == "/acme/oauth2/token":
            if (request.form["client_secret"], request.form["scope"]) != (SECRET, f"{self.url}/.default"):
                return reply({"error": "invalid_client", "error_description": request.form["client_secret"]}, 401)
            return reply({"access_token": self.token, "token_type": "Bearer", "expires_in": 3600})
        return None

    def handle(self, request):
        path = request.path.removeprefix("/v1.0/")
        if path == "sites":
            words = request.args["search"].lower()
            return self.page(request, [self.site(key) for key, title in self.sites.items() if words in title.lower()])
        if (site := re.fullmatch(r"sites/acme\.example:/sites/(\w+)", path)) and site[1] in self.sites:
            return reply(self.site(site[1]))
        if site := re.fullmatch(r"sites/acme\.example,(\w+)/drives", path):
            names = ("Site Assets", "Documents 2", "Documents")
            return self.page(request, [{"id": f"b!{site[1]}-{len(name)}", "name": name} for name in names])
        if (named := re.fullmatch(r"drives/b!Deals-9/root(?::/(.+):)?", path)) and (named[1] or "") in self.paths():
            return reply(self.item(named[1] or ""))
        if asked := re.fullmatch(r"drives/b!Deals-9/items/(\d+)/(children|content)", path):
            if asked[2] == "content":
                return self.content(asked[1])
            return self.page(request, [self.item(child) for child in self.children(self.path_of(asked[1]))])
        return None

    def site(self, key):
        url = f"https://acme.example/sites/{key}"
        return {"id": f"acme.example,{key}", "name": key, "displayName": self.sites[key], "webUrl": url}

    def item(self, path):
        found = {"id": item_id(path), "name": path.rpartition("/")[2] or "root"}
        if path not in self.files:
            return found | {"folder": {}}
        if (data := self.files[path]) is None:
            return found | {"folder": {}, "package": {"type": "oneNote"}}
        return found | {"file": {}, "size": len(data), "cTag": hashlib.sha1(data).hexdigest()}

    def page(self, request, values):
        start = int(request.args.get("$skiptoken", 0))
        following = f"{request.base_url}?{urlencode({**request.args.to_dict(), '$skiptoken': start + 2})}"
        return reply(
            {"value": values[start : start + 2]} | ({"@odata.nextLink": following} if values[start + 2 :] else {})
        )


class Box(Drive):
    def sign_in(self, request):
        if request.path != "/oauth2/token":
            return None
        if request.form["client_secret"] != SECRET or not request.form["assertion"]:
            return reply({"error": "invalid_client"}, 400)
        return reply({"access_token": self.token, "token_type": "bearer", "expires_in": 3600})

    def handle(self, request):
        if asked := re.fullmatch(r"/2.0/files/(\d+)/content", request.path):
            return self.content(asked[1])
        if (folder := self.path_of(request.path.split("/")[3])) is None or folder in self.files:
            return None
        start, found = int(request.args.get("marker", 0)), [self.item(path) for path in self.children(folder)]
        return reply(
            {"entries": found[start : start + 2], "next_marker": str(start + 2) if found[start + 2 :] else None}
        )

    def item(self, path):
        found = {"id": item_id(path), "name": path.rpartition("/")[2]}
        if path not in self.files:
            return found | {"type": "folder"}
        if (data := self.files[path]) is None:
            return found | {"type": "web_link"}
        return found | {"type": "file", "size": len(data), "sha1": hashlib.sha1(data).hexdigest()}


@contextmanager
def azurite():
    """The address of an account in Microsoft's emulator, which `scripts/setup.sh test` installs where there is npm."""
    program = shutil.which("azurite-blob", path=f"{PROJECT}/.tools/node_modules/.bin{os.pathsep}{os.environ['PATH']}")
    if not program:
        pytest.skip("Azurite is not installed: npm install --prefix .tools azurite")
    options = (
        "--blobHost 127.0.0.1 --blobPort 0 --inMemoryPersistence --disableTelemetry --skipApiVersionCheck --silent"
    )
    environment = os.environ | {"AZURITE_ACCOUNTS": f"{AZURE_ACCOUNT}:{AZURE_KEY}"}
    with subprocess.Popen([program, *options.split()], stdout=subprocess.PIPE, text=True, env=environment) as server:
        try:
            address = next(found[0] for line in server.stdout if (found := re.search(r"http://\S+", line)))
            yield f"{address}/{AZURE_ACCOUNT}"
        finally:
            server.kill()
