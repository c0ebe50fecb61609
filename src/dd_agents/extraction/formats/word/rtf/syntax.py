"""RTF's escapes and groups."""

import binascii
import contextlib
import re
from collections.abc import Iterator

_BRACE = re.compile(rb"[{}]|\\[\\{}]|\\bin([0-9]{1,10}) ?")
_CHARACTER = rb"\\(?:'..|u-?[0-9]+ ?|[\\{}~_-]|(?:tab|line|e[mn](?:dash|space)|[lr](?:dbl)?quote|bullet)(?![a-z]) ?)"
TEXT_OR_WORD = re.compile(
    rb"(?P<text>(?:[^\\\r\n]|%b)(?:[^\\]|%b)*)|\\(?:[a-zA-Z]+(?:-?[0-9]+)? ?|.)" % (_CHARACTER, _CHARACTER), re.S
)
_ESCAPE = (
    rb"\\u(-?[0-9]+) ?(?:\\'..|[^\\{}]){0,%d}|((?:\\'[0-9a-fA-F]{2}|[^\\{}\r\n])+)|\\([\\{}])"
    rb"|\\([~_]|[a-z]+)-?[0-9]* ?|\\-"
)
_NAMED = {b"~": "\xa0", b"_": "-", b"tab": " ", b"line": " ", b"endash": "–", b"emdash": "—", b"bullet": "•"}
_NAMED |= {b"lquote": "‘", b"rquote": "’", b"ldblquote": "“", b"rdblquote": "”", b"enspace": " ", b"emspace": " "}


def decode(raw: bytes, codec: str, stand_ins: int = 1) -> str:
    """The characters in some RTF. Each Unicode escape is followed by `stand_ins` characters for older programs."""
    text = "".join(_pieces(raw, codec, min(max(stand_ins, 0), 4)))
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _pieces(raw: bytes, codec: str, stand_ins: int) -> Iterator[str]:
    for unicode, encoded, escaped, name in re.findall(_ESCAPE % stand_ins, raw):
        yield chr(int(unicode[:6]) % 0x10000) if unicode else _NAMED.get(name, "")
        with contextlib.suppress(LookupError):
            data = re.sub(rb"\\'(..)", lambda match: binascii.unhexlify(match[1]), encoded) + escaped
            yield data.decode(codec, "replace")


def encode(text: str) -> bytes:
    units = memoryview(text.encode("utf-16", "replace")).cast("h")[1:]
    return b"{\\uc0" + b"".join(b"\\u%d" % unit for unit in units) + b" }"


def group_end(data: bytes, position: int) -> int:
    depth = 1
    while depth and (match := _BRACE.search(data, position)):
        position = match.end() + int(match[1] or 0)
        depth += {b"{": 1, b"}": -1}.get(match[0], 0)
    return len(data) if depth else position
