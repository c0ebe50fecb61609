"""What sources that download share: addresses without their secrets, and a file that stays within its limit."""

import ipaddress
import logging
import re
import tempfile
from collections.abc import Iterable
from pathlib import Path

from dd_agents.errors import ReadError

_CREDENTIALS = re.compile(
    r"(?i)(?<=://)(?:"
    r"[^/?#:\[]*:(?!\d*(?:[/?#]|$))[^@]*@"  # a password may hold a slash, and so must be told from a port
    r"|(?<!abfs://)(?<!abfss://)(?<!az://)[^/?#]*@"  # in Azure's "container@account" the first part is no user
    r")(?:[^/?#]*@)?"
)
# At the levels below, these log whole URLs and the headers that carry keys.
_TALKATIVE_LIBRARIES = (
    *("httpx", "httpcore", "urllib3", "fsspec", "s3fs", "botocore", "aiobotocore"),
    *("adlfs", "azure", "msal", "box_sdk_gen", "gcsfs"),
)


def has_credentials(url: str) -> bool:
    return _CREDENTIALS.search(url) is not None


def public_url(url: str) -> str:
    """Fit to show or store. Any parameter may be a signature, so none is kept."""
    url = _CREDENTIALS.sub("", url)
    if url.lower().startswith(("http:", "https:")):
        return re.sub(r"(?s)[?#].*|;\w+=[^/?#]*", "", url)
    return re.sub(r"(?s)\?[^/]*=.*", "", url)  # in storage, "?" and "#" may be part of a name


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def keep_secrets_out_of_logs() -> None:
    """An application that logs at DEBUG would otherwise get them. A level set for the library itself stands."""
    for logger in map(logging.getLogger, _TALKATIVE_LIBRARIES):
        if logger.level == logging.NOTSET:
            logger.setLevel(logging.WARNING)


def check_size(size: int, max_bytes: int) -> None:
    if size > max_bytes:
        raise ReadError(f"the file is larger than max_file_mb ({max_bytes / 2**20:.4g})", "limit_exceeded", True)


def save(chunks: Iterable[bytes], scratch: Path, max_bytes: int) -> Path:
    """A new file, of which nothing is left if the download fails."""
    with tempfile.NamedTemporaryFile(dir=scratch, prefix="download-", delete=False) as file:
        try:
            for chunk in chunks:
                check_size(file.tell() + len(chunk), max_bytes)
                file.write(chunk)
        except BaseException:
            file.close()
            Path(file.name).unlink()
            raise
    return Path(file.name)
