"""The content of a PKCS #7 signed wrapper: a .p7m file, or mail signed by S/MIME. The signature is not checked."""

import re
from collections.abc import Iterator

from dd_agents.errors import ReadError
from dd_agents.extraction.reader import Member, Request

_SIGNED_DATA = re.compile(rb"\x30.{1,5}\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x07\x02", re.DOTALL)
# Into the wrapper and past its type; into the tag and the signed data, and past its version and its list of hashes.
_WAY_TO_CONTENT = ("enter", "skip", "enter", "enter", "skip", "skip")


def members(request: Request) -> Iterator[Member]:
    content = signed_content(request.path.read_bytes())
    if not content:
        raise ReadError("the file is a signature or a certificate, with no document in it", "unsupported_format")
    return iter([Member("", [content])])


def is_signed(data: bytes) -> bool:
    return _SIGNED_DATA.match(data) is not None


def signed_content(data: bytes) -> bytes:
    """The document that was signed. It is empty for a detached signature.

    Nothing after it is parsed, so a file that is cut off in its certificates or its signature still gives it.
    """
    from asn1crypto.parser import parse, peek  # slow to import, and most mail is not signed

    try:
        for step in _WAY_TO_CONTENT:
            data = data[peek(data) if step == "skip" else 2 + max(data[1] - 0x80, 0) :]
        _content_type, *chunks = _primitive_values(parse(data)[4])
    except (ValueError, TypeError, IndexError, RecursionError) as error:
        raise ReadError("the signed wrapper is cut off or damaged", "truncated") from error
    return b"".join(chunks)


def _primitive_values(encoded: bytes) -> Iterator[bytes]:
    """The bytes of each innermost BER value, in order.

    Signers that stream cut the document into chunks of 1,000 bytes. asn1crypto's OctetString joins those in quadratic
    time (1.6 s for 8 MB), and refuses them under a definite length.
    """
    from asn1crypto.parser import _parse

    offset = 0
    while offset < len(encoded):
        (_class, is_constructed, _tag, _header, contents, _trailer), offset = _parse(encoded, len(encoded), offset)
        if is_constructed:
            yield from _primitive_values(contents)
        else:
            yield contents
