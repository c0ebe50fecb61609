"""Outlook's compressed RTF body, which as a rule wraps the HTML that the mail was written in."""

import re

import compressed_rtf

from dd_agents.errors import ReadError

_TOKEN = re.compile(r"(?s)\\([a-zA-Z]+)(-?\d{1,9})? ?|\\'([0-9a-fA-F]{2})|\\(.)|([{}])|([^\\{}\r\n]+)")
_FONT_CHARSET = re.compile(r"\\f(\d+)[^;{}]*?\\fcharset(\d+)")
_CHARSET_PAGES = {"128": 932, "129": 949, "134": 936, "136": 950, "161": 1253, "162": 1254, "163": 1258}
_CHARSET_PAGES |= {"177": 1255, "178": 1256, "186": 1257, "204": 1251, "222": 874, "238": 1250}
_NOT_TEXT = ("fonttbl", "colortbl", "stylesheet", "info", "pict", "pntext", "listtext")
_CHARACTERS = {"par": "\r\n", "line": "\r\n", "tab": "\t", "lquote": "‘", "rquote": "’", "bullet": "•"}
_CHARACTERS |= {"ldblquote": "“", "rdblquote": "”", "endash": "–", "emdash": "—", "~": "\xa0", "_": "-"}
_CHARACTERS |= {"\\": "\\", "{": "{", "}": "}"}


def decompress(data: bytes) -> str:
    """The RTF in a compressed body, with a character for each byte."""
    try:
        rtf: bytes = compressed_rtf.decompress(data)
    except Exception as error:  # the library raises nothing narrower
        raise ReadError("the rich text of the message is damaged") from error
    return rtf.rstrip(b"\0").decode("latin-1")


def encapsulated_html(rtf: str) -> str:
    r"""The HTML that an RTF body wraps.

    The markup is in \htmltag groups, and the text is whatever \htmlrtf does not mark as for RTF readers only.
    """
    declared = re.search(r"\\ansicpg(\d+)", rtf)
    default_page = int(declared[1]) if declared else 1252
    font_pages = {font: _CHARSET_PAGES.get(charset, default_page) for font, charset in _FONT_CHARSET.findall(rtf)}
    pieces: list[str] = []
    pending = bytearray()  # a character may be two bytes, each with an escape of its own
    stack: list[tuple[bool, bool, int, int]] = []
    is_skipped = is_rtf_only = is_starred = False
    page, fallback_length, to_drop = default_page, 1, 0

    for word, number, byte, symbol, brace, text in _TOKEN.findall(rtf):
        is_shown = not (is_skipped or is_rtf_only)
        if byte or text or symbol in ("\\", "{", "}"):
            data = bytes.fromhex(byte) or (text or symbol).encode("latin-1")
            pending += data[to_drop:] if is_shown else b""
            to_drop = max(to_drop - len(data), 0)
            continue
        if pending:
            pieces.append(_decode(pending, page))
            pending.clear()
        was_starred, is_starred, to_drop = is_starred, symbol == "*", 0
        if brace == "{":
            stack.append((is_skipped, is_rtf_only, page, fallback_length))
        elif brace == "}" and stack:
            is_skipped, is_rtf_only, page, fallback_length = stack.pop()
        elif word == "htmltag":
            is_rtf_only, page = False, default_page
        elif was_starred or word in _NOT_TEXT:
            is_skipped = True
        elif word == "htmlrtf":
            is_rtf_only = number != "0"
        elif word == "f":
            page = font_pages.get(number, default_page)
        elif word == "uc":
            fallback_length = int(number or 1)
        elif word == "u":
            pieces.append(chr(int(number or 0) % 0x10000) if is_shown else "")
            to_drop = fallback_length
        elif is_shown:
            pieces.append(_CHARACTERS.get(word or symbol, ""))
    # A character past U+FFFF came as two halves.
    return "".join([*pieces, _decode(pending, page)]).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _decode(data: bytearray, code_page: int) -> str:
    try:
        return data.decode(f"cp{code_page}", "replace")
    except LookupError:
        return data.decode("cp1252", "replace")
