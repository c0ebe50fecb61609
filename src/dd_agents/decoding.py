"""The one place where bytes become text."""

import contextlib
import json
import re

import chardetng_py

# Files that go by these names are in practice written in Microsoft's supersets of them.
_CODECS = {
    "iso-8859-1": "cp1252",
    "shift_jis": "cp932",
    "euc-kr": "cp949",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "big5": "cp950",
    "windows-874": "cp874",
}
# The detector takes the £ of "£500" or "£m" for a Polish Ł unless it is told that the text is Western.
_WESTERN_SIGN = re.compile(rb"[\xa3\xa5\xa9\xae](?<![A-Za-z\x80-\xff].)(?:[mk]|bn)?(?![A-Za-z\x80-\xff])")


def decode(data: bytes, declared: str | None = None) -> str:
    """The text of `data`. A byte order mark outranks `declared`, which counts only if the bytes fit it."""
    encoding = json.detect_encoding(data)  # knows the marks, and UTF-16 and UTF-32 without one
    if encoding == "utf-8":
        if declared:
            with contextlib.suppress(LookupError, ValueError):
                return data.decode(_CODECS.get(declared.lower(), declared))
        encoding = chardetng_py.detect(data, allow_utf8=True, tld=b"uk" if _WESTERN_SIGN.search(data) else None)
    return data.decode(_CODECS.get(encoding.lower(), encoding), "replace")
