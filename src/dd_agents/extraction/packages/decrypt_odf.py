"""OpenDocument files that are encrypted with a password: part by part, or as a whole since LibreOffice 24.8."""

import base64
import hashlib
from collections.abc import Iterator
from pathlib import Path

from Cryptodome.Cipher import AES, Blowfish

from dd_agents.errors import ReadError
from dd_agents.extraction.packages.compression import inflate
from dd_agents.extraction.packages.damage import damage_means
from dd_agents.extraction.packages.unpack_limits import LOCKED, check_size, verified
from dd_agents.extraction.packages.zip_package import Element, Package, local_name
from dd_agents.extraction.packages.zip_writer import write_odf
from dd_agents.extraction.reader import Request

_MANIFEST = "META-INF/manifest.xml"
_WHOLE = "encrypted-package"
# Twenty times what LibreOffice asks for. More would only hold a worker up.
_MAX_ITERATIONS, _MAX_ARGON_PASSES, _MAX_ARGON_KILOBYTES = 12_000_000, 60, 20 * 2**16

Fields = dict[str, str]


def unlock_odf(request: Request, destination: Path) -> None:
    with Package(request.path) as package, damage_means("the description of the file's encryption is damaged"):
        locked = dict(_locked_parts(package.xml(_MANIFEST)))
        if any("salt" not in fields for fields in locked.values()):
            raise ReadError("the file is encrypted to a recipient's key", "rights_managed", True)
        check_size(sum(int(fields["size"]) for fields in locked.values()), request.path.stat().st_size)
        probe = _WHOLE if _WHOLE in locked else "content.xml"
        for password in request.passwords:
            try:
                content = _decrypt(package.read(probe), locked[probe], password)
            except ReadError as error:
                if error.code != "damaged":
                    raise
                continue
            if probe != _WHOLE:
                parts = {name: package.read(name) for name in package.names if name not in (probe, _MANIFEST)}
                parts |= {name: _decrypt(parts[name], locked[name], password) for name in locked if name in parts}
                content = write_odf(parts.get("mimetype", b"").decode(), {**parts, probe: content})
            destination.write_bytes(content)
            return
    raise ReadError(LOCKED, "password_required", True)


def _locked_parts(manifest: Element) -> Iterator[tuple[str, Fields]]:
    """Each encrypted part, with the attributes that describe how."""
    for entry in manifest:
        if len(entry) and local_name(entry) == "file-entry":
            fields = {str(key).rpartition("}")[2]: str(value) for each in entry.iter() for key, value in each.items()}
            yield fields["full-path"], fields


def _decrypt(data: bytes, fields: Fields, password: str) -> bytes:
    """The content of one encrypted part. A wrong password gives noise, which does not inflate to the declared size."""
    key = _derive_key(fields, password)
    vector = base64.b64decode(fields["initialisation-vector"])
    algorithm = fields["algorithm-name"].lower()
    try:
        if algorithm.endswith("gcm"):
            data = data.removeprefix(vector)
            packed = AES.new(key, AES.MODE_GCM, nonce=vector).decrypt_and_verify(data[:-16], data[-16:])
        elif algorithm.endswith("cbc"):
            packed = AES.new(key, AES.MODE_CBC, vector).decrypt(data)
        else:
            packed = Blowfish.new(key, Blowfish.MODE_CFB, vector, segment_size=64).decrypt(data)
    except ValueError as error:
        raise ReadError("an encrypted part of the file is damaged") from error
    return b"".join(verified(inflate([packed]), int(fields["size"]), None))


def _derive_key(fields: Fields, password: str) -> bytes:
    digest = "sha256" if fields.get("start-key-generation-name", "").lower().endswith("sha256") else "sha1"
    start = hashlib.new(digest, password.encode()).digest()
    salt, length = base64.b64decode(fields["salt"]), int(fields.get("key-size", 16))
    iterations, passes, kilobytes, lanes = (
        int(fields.get(name, 0)) for name in ("iteration-count", "argon2-iterations", "argon2-memory", "argon2-lanes")
    )
    if iterations > _MAX_ITERATIONS or passes > _MAX_ARGON_PASSES or kilobytes > _MAX_ARGON_KILOBYTES:
        raise ReadError("the file asks for far more work to try a password than any program does", "limit_exceeded")
    if not passes:
        return hashlib.pbkdf2_hmac("sha1", start, salt, iterations, length)
    from cryptography.hazmat.primitives.kdf.argon2 import Argon2id

    return Argon2id(salt=salt, length=length, iterations=passes, lanes=lanes, memory_cost=kilobytes).derive(start)
