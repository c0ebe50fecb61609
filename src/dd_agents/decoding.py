"""The one place where bytes become text.

Unicode shows itself, and a file may declare its code page. Any other is the detector's guess among the code pages of
the deal's languages, which `decoding_with` reports.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import NamedTuple

_WIDE = ("utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be")
_SELF_EVIDENT = ("ascii", "utf-8", "utf-8-sig", *_WIDE, "iso2022_jp_2")  # bytes that fit one are in it
# Windows code pages that Western text is not mistaken for. The first is for bytes that say too little.
_USUAL = ("cp1252", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp932", "gb18030", "big5hkscs", "cp949")
# These count only in a deal that names such a language pack: in cp1250, the £ of Western text is a Polish Ł.
_BY_LANGUAGE = {
    "cp1250": ("bos", "ces", "hrv", "hun", "pol", "ron", "slk", "slv", "sqi", "srp_latn"),
    "cp1257": ("est", "lav", "lit"),
    "cp1258": ("vie", "Vietnamese"),
    "cp874": ("tha", "Thai"),
    "cp866": ("rus", "ukr", "bel", "bul", "Cyrillic"),
    "koi8-r": ("rus", "Cyrillic"),
    "euc_jis_2004": ("jpn", "Japanese"),
}
# Files that go by these names are in practice written in Microsoft's supersets of them.
_SUPERSETS = {"iso8859-1": "cp1252", "iso8859-9": "cp1254", "shift_jis_2004": "cp932", "euc_kr": "cp949"}
_SAMPLE_BYTES = 2**20


class _Choice(NamedTuple):
    code_pages: Sequence[str]
    used: list[str]


_choice: ContextVar[_Choice] = ContextVar("choice")


def decode(data: bytes, declared: str | None = None, among: Sequence[str] = ()) -> str:
    """The text of `data`: as Unicode, else as it is `declared`, else in the likeliest of the deal's code pages.

    Bytes that are no document's text, such as the names in a zip, give the code pages that they may be `among`.
    """
    return data.decode(_encoding_of(data, declared, among), "replace")


def encoding_of_file(path: Path) -> str:
    """For a file too long to hold. It goes by the start, and by the first lines that are more than ASCII."""
    with path.open("rb") as stream:
        sample = stream.read(_SAMPLE_BYTES)
        if b"\0" not in sample:  # else its characters are wide, and it has no lines of bytes
            sample += stream.readline(_SAMPLE_BYTES)
            while len(sample) < 3 * _SAMPLE_BYTES and (lines := stream.read(_SAMPLE_BYTES)):
                lines += stream.readline(_SAMPLE_BYTES)
                if not lines.isascii():
                    sample += b"".join([line for line in lines.splitlines(keepends=True) if not line.isascii()])
    return _encoding_of(sample)


def _encoding_of(data: bytes, declared: str | None = None, among: Sequence[str] = ()) -> str:
    import chardet

    choice = _choice.get(_Choice(_USUAL, []))
    stated = known_encoding(declared or "")
    is_stated = stated is not None and stated not in _SELF_EVIDENT
    candidates = [str(stated)] if is_stated else among or choice.code_pages
    detected = chardet.detect(
        data,
        max_bytes=len(data) + 1,
        include_encodings=(*_SELF_EVIDENT, *candidates),
        no_match_encoding=None,
        prefer_superset=False,
        compat_names=False,
    )["encoding"]
    encoding = detected or candidates[0]
    if encoding in candidates and not (is_stated or among or data.isascii()):
        choice.used.append(encoding)
    return encoding


def known_encoding(name: str) -> str | None:
    """The encoding that goes by this name, if it can be read."""
    from chardet.registry import lookup_encoding

    encoding = lookup_encoding(name)
    return encoding and _SUPERSETS.get(encoding, encoding)


def code_pages(languages: Iterable[str] = ()) -> tuple[str, ...]:
    """Those that a file is expected in, in a deal with these OCR language packs."""
    named = set(languages)
    return (*_USUAL, *(page for page, packs in _BY_LANGUAGE.items() if named.intersection(packs)))


@contextmanager
def decoding_with(candidates: Sequence[str]) -> Iterator[list[str]]:
    """Inside, undeclared text is read in one of `candidates`. Gives the list that each use is added to."""
    choice = _Choice(candidates, [])
    token = _choice.set(choice)
    try:
        yield choice.used
    finally:
        _choice.reset(token)
