"""Office files that are encrypted with a password."""

import zipfile
from pathlib import Path
from typing import BinaryIO

import msoffcrypto
from msoffcrypto.exceptions import DecryptionError, FileFormatError, InvalidKeyError, ParseError

from dd_agents.errors import ReadError
from dd_agents.extraction.packages.unpack_limits import LOCKED
from dd_agents.extraction.reader import Request

# Office encrypts a file that is only write-protected with one of these, and opens it without asking.
_BUILT_IN_PASSWORDS = ("VelvetSweatshop", "/01Hannes Ruescher/01")
_LEGACY_PASSWORD_CHARACTERS = 15  # Office 97 silently ignores the rest


def unlock(request: Request, destination: Path) -> None:
    """Write the file without its encryption."""
    with request.path.open("rb") as file:
        if file.read(2) == b"PK":
            from dd_agents.extraction.packages.decrypt_odf import unlock_odf

            return unlock_odf(request, destination)
        file.seek(0)
        try:
            return _unlock(file, request.passwords, destination)
        except (FileFormatError, ParseError, InvalidKeyError, zipfile.BadZipFile) as error:
            raise ReadError("the encrypted file is cut off or damaged") from error
        except DecryptionError as error:
            reason = "the file is encrypted by an old or unusual method that no reader opens"
            raise ReadError(reason, "unsupported_format") from error


def _unlock(file: BinaryIO, passwords: tuple[str, ...], destination: Path) -> None:
    document = msoffcrypto.OfficeFile(file)
    is_legacy = document.format != "ooxml"
    shortened = [password[:_LEGACY_PASSWORD_CHARACTERS] for password in passwords if is_legacy]
    built_in = _BUILT_IN_PASSWORDS if is_legacy else _BUILT_IN_PASSWORDS[:1]
    for password in filter(None, dict.fromkeys([*passwords, *built_in, *shortened])):
        try:
            document.load_key(password=password, **({} if is_legacy else {"verify_password": True}))
        except (InvalidKeyError, UnicodeError):
            continue
        with destination.open("wb") as target:
            document.decrypt(target)
        return
    raise ReadError(LOCKED, "password_required", True)
