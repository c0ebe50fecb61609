"""Office files that are encrypted with a password."""

import io
import zipfile
from pathlib import Path
from typing import BinaryIO

import msoffcrypto
from msoffcrypto.exceptions import DecryptionError, FileFormatError, InvalidKeyError, ParseError

from dd_agents.errors import ReadError
from dd_agents.extraction.packages.decrypt_agile import DAMAGED, UNUSUAL, VERSION, unlock_agile
from dd_agents.extraction.packages.ole_storage import open_storage
from dd_agents.extraction.packages.ole_writer import write_storage
from dd_agents.extraction.packages.unpack_limits import LOCKED
from dd_agents.extraction.reader import Request

# Office encrypts a file that is only write-protected with one of these, and opens it without asking.
_BUILT_IN_PASSWORDS = ("VelvetSweatshop", "/01Hannes Ruescher/01")
_LEGACY_PASSWORD_CHARACTERS = 15  # Office 97 silently ignores the rest
_SIZE_BYTES, _BLOCK_BYTES = 8, 16  # a package is its size, and then blocks of AES


def unlock(request: Request, destination: Path) -> None:
    """Write the file without its encryption."""
    with request.path.open("rb") as file:
        if file.read(2) == b"PK":
            from dd_agents.extraction.packages.decrypt_odf import unlock_odf

            return unlock_odf(request, destination)
    with open_storage(request.path) as storage:
        description, package = storage.read("EncryptionInfo"), storage.read("EncryptedPackage")
    passwords = _to_try(request.passwords, is_legacy=not description)
    with destination.open("wb") as target:
        if description.startswith(VERSION):
            return unlock_agile(description, package, passwords, target)
        try:
            data = _without_padding(description, package) if description else request.path.read_bytes()
            return _unlock(io.BytesIO(data), passwords, target)
        except (FileFormatError, ParseError, InvalidKeyError, zipfile.BadZipFile) as error:
            raise ReadError(DAMAGED) from error
        except (DecryptionError, ValueError) as error:  # the latter is a cipher or a key size that it does not know
            raise ReadError(UNUSUAL, "unsupported_format") from error


def _without_padding(description: bytes, package: bytes) -> bytes:
    """Some programs leave bytes after the last block of the cipher. Unlike Office, msoffcrypto refuses them."""
    whole_blocks = package[: len(package) - (len(package) - _SIZE_BYTES) % _BLOCK_BYTES]
    return write_storage({"EncryptionInfo": description, "EncryptedPackage": whole_blocks})


def _to_try(passwords: tuple[str, ...], is_legacy: bool) -> list[str]:
    shortened = [password[:_LEGACY_PASSWORD_CHARACTERS] for password in passwords if is_legacy]
    built_in = _BUILT_IN_PASSWORDS if is_legacy else _BUILT_IN_PASSWORDS[:1]
    return list(filter(None, dict.fromkeys([*passwords, *built_in, *shortened])))


def _unlock(file: BinaryIO, passwords: list[str], target: BinaryIO) -> None:
    document = msoffcrypto.OfficeFile(file)
    is_legacy = document.format != "ooxml"
    for password in passwords:
        try:
            document.load_key(password=password, **({} if is_legacy else {"verify_password": True}))
        except (InvalidKeyError, UnicodeError):
            continue
        document.decrypt(target)
        return
    raise ReadError(LOCKED, "password_required", True)
