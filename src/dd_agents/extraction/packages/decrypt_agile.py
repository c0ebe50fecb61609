"""Agile encryption, which Office has used since 2010, as in [MS-OFFCRYPTO].

msoffcrypto knows only the combination that Office chooses by default. A policy or another program may choose any
hash, key size and cipher.
"""

import base64
import hashlib
from collections.abc import Iterable
from typing import Any, BinaryIO

from Cryptodome.Cipher import AES, DES, DES3

from dd_agents.errors import ReadError
from dd_agents.extraction.packages.damage import damage_means
from dd_agents.extraction.packages.unpack_limits import LOCKED
from dd_agents.extraction.packages.zip_package import Element, parse_xml

VERSION = b"\x04\x00\x04\x00"  # how its EncryptionInfo stream starts
DAMAGED = "the encrypted file is cut off or damaged"
UNUSUAL = "the file is encrypted by an old or unusual method that no reader opens"

_CIPHERS: dict[str, Any] = {"AES": AES, "DES": DES, "3DES": DES3, "3DES_112": DES3}
_HASHES = ("sha1", "sha256", "sha384", "sha512", "md5")
_PASSWORD_KEY = "{http://schemas.microsoft.com/office/2006/keyEncryptor/password}encryptedKey"
# What is hashed with the password to make the key of each of these attributes.
_PURPOSES = {
    "encryptedVerifierHashInput": "fea7d2763b4b9e79",
    "encryptedVerifierHashValue": "d7aa0f6d3061344e",
    "encryptedKeyValue": "146e0be7abacd0d6",
}
_SEGMENT_BYTES = 4096
_MAX_SPINS = 10_000_000  # the format's own limit


@damage_means(DAMAGED)
def unlock_agile(description: bytes, package: bytes, passwords: Iterable[str], target: BinaryIO) -> None:
    root = parse_xml(description[8:].rstrip(b"\0"))
    locks, contents = list(root.iter(_PASSWORD_KEY)), _Scheme(root.findall("{*}keyData")[0])
    if not locks:
        raise ReadError("the file is encrypted for the holders of certain certificates", "rights_managed")
    secret = next(filter(None, (_secret(locks[0], password) for password in passwords)), None)
    if not secret:
        raise ReadError(LOCKED, "password_required", True)
    size = int.from_bytes(package[:8], "little")
    for number, start in enumerate(range(0, size, _SEGMENT_BYTES)):
        vector = contents.hash(contents.salt + number.to_bytes(4, "little"))
        segment = contents.decrypt(package[8 + start : 8 + start + _SEGMENT_BYTES], secret, vector)
        wanted = min(size - start, _SEGMENT_BYTES)
        if len(segment) < wanted:
            raise ReadError(DAMAGED, "truncated")
        target.write(segment[:wanted])


class _Scheme:
    """The hash and cipher that an element of the description names."""

    def __init__(self, element: Element) -> None:
        hash_name = element.get("hashAlgorithm", "").lower().replace("-", "")
        if hash_name not in _HASHES or element.get("cipherAlgorithm") not in _CIPHERS:
            raise ReadError(UNUSUAL, "unsupported_format")
        self._hash, self._cipher = getattr(hashlib, hash_name), _CIPHERS[element.get("cipherAlgorithm", "")]
        self._mode = (
            self._cipher.MODE_CFB if element.get("cipherChaining") == "ChainingModeCFB" else self._cipher.MODE_CBC
        )
        self._key_bytes = int(element.get("keyBits", "")) // 8
        self.salt = base64.b64decode(element.get("saltValue", ""))

    def hash(self, data: bytes) -> bytes:
        return bytes(self._hash(data).digest())

    def decrypt(self, data: bytes, key: bytes, vector: bytes) -> bytes:
        """Bytes after the last whole block are left over from the stream's padding."""
        block = self._cipher.block_size
        cipher = self._cipher.new(_fitted(key, min(self._key_bytes, 64)), self._mode, _fitted(vector, block))
        return bytes(cipher.decrypt(data[: len(data) - len(data) % block]))


def _secret(lock: Element, password: str) -> bytes | None:
    """The key of the contents, if the password is right."""
    scheme, spins = _Scheme(lock), int(lock.get("spinCount", ""))
    if spins > _MAX_SPINS:
        raise ReadError(DAMAGED)
    digest = scheme.hash(scheme.salt + password.encode("utf-16-le", "surrogatepass"))
    for spin in range(spins):
        digest = scheme.hash(spin.to_bytes(4, "little") + digest)
    sample, its_hash, secret = (
        scheme.decrypt(base64.b64decode(lock.get(name, "")), scheme.hash(digest + bytes.fromhex(purpose)), scheme.salt)
        for name, purpose in _PURPOSES.items()
    )
    return secret if its_hash.startswith(scheme.hash(sample[: len(scheme.salt)])) else None


def _fitted(value: bytes, size: int) -> bytes:
    return value[:size].ljust(size, b"\x36")
