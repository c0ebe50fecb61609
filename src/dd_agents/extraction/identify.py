"""What a file is, by its content alone."""

import json
import mmap
import re
from io import BufferedReader
from pathlib import Path

_SAMPLE_BYTES = 65536

# Each is long enough, or holds a control byte, so that no text starts with it.
_SIGNATURES = {
    "zip": rb"PK(?:\x03\x04|\x05\x06|\x07\x08|00PK)",
    "ole": rb"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1",
    "tar": rb".{257}ustar(?:\x00| +\x00)",
    "7z": rb"7z\xbc\xaf\x27\x1c",
    "compressed": rb"\x1f\x8b\x08|BZh[1-9](?:1AY&SY|\x17rE8P\x90)|\xfd7zXZ\x00|\x28\xb5\x2f\xfd",
    "rtf": rb"(?:\xef\xbb\xbf)?\s*\{\\rtf",
    "xls": rb"\x09[\x00\x02\x04\x08][\x04\x06\x08\x10]\x00..[\x05\x10]\x00",  # Excel before the OLE wrapper
    "tnef": rb"\x78\x9f\x3e\x22..[\x01\x02]",
    "pkcs7": rb"\x30.{1,5}\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x07\x02",
    "rights_managed": (
        rb"\x30.{1,5}\x06[\x09\x0b]\x2a\x86\x48\x86\xf7\x0d\x01(?:\x07[\x03\x06]|\x09\x10\x01\x17)"
        rb"|\.pfile[\x00-\x08]|\x76\xe8\x04\x60\xc4\x11\xe3\x86|\s*-----BEGIN PGP MESSAGE-----"
    ),
    "image": (
        rb"\x89PNG\r\n\x1a\n|\xff\xd8\xff|GIF8[79]a|II[*+]\x00|MM\x00[*+]|RIFF....WEBP"
        rb"|BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\x00\x00\x00|\x00\x00\x00\x0cjP  |\xff\x4f\xff\x51"
        rb"|\x00...ftyp(?:hei[cmsx]|hev[cx]|m[is]f1|avi[fs])|P[4-6]\n(?:#[^\n]*\n)*\d+\s\d+\n"
    ),
    "media": (
        rb"\x00...(?:ftyp|moov|mdat|wide)|(?:RIFF|RF64)....(?:WAVE|AVI )|FORM....AIF[FC]|ID3[\x02-\x04]|OggS\x00"
        rb"|fLaC[\x00\x80]|\x1a\x45\xdf\xa3|\x30\x26\xb2\x75\x8e\x66|FLV\x01|\x00\x00\x01[\xb3\xba]|#!AMR"
        rb"|MThd\x00|caff\x00|\.RMF\x00|\.snd\x00"
    ),
    "rar": rb"Rar!\x1a\x07",
    "cab": rb"MSCF\x00\x00\x00\x00",
    "pst": rb"!BDN....S[MO]",
    "onenote": rb"\xe4\x52\x5c\x7b\x8c\xd8\xa7\x4d",
    "access": rb"\x00\x01\x00\x00Standard (?:Jet|ACE) DB",
    "database": rb"SQLite format 3\x00|PGDMP\x01|TAPE\x00\x00|PAR1\x15",
    "cad": rb"AC10\d\d\x00|\s*0\r?\nSECTION\r?\n\s*2\r?\n",
    "wordperfect": rb"\xffWPC",
    "djvu": rb"AT&TFORM",
    "postscript": rb"%!PS|\xc5\xd0\xd3\xc6",
    "drawing": rb"\x01\x00\x00\x00.{36} EMF|\xd7\xcd\xc6\x9a\x00|8BPS\x00",
    "shortcut": rb"L\x00\x00\x00\x01\x14\x02\x00|book\x00\x00\x00\x00mark",
}
# Too short to trust until the file is known not to be text.
_BINARY_SIGNATURES = {
    "media": rb"\xff[\xe2\xe3\xf1-\xf3\xf9-\xfb]|(?:G.{187}){4}",
    "program": rb"MZ|\x7fELF|\xcf\xfa\xed\xfe",
    "disk_image": rb".{32769}CD001",
    "tar": rb".{100}(?:[0-7 ]{6}[0-7 \x00][ \x00]){3}",  # from before the "ustar" mark
}
_DISPLACED_PDF = rb"%PDF-\d\.\d.{0,2048}?\d\s+\d+\s+obj"
_USUAL_JUNK_BYTES = 1024
_CONTROL_BYTES = bytes(set(range(32)) - set(b"\t\n\v\f\r\x1a\x1b"))
_MAX_CONTROL_SHARE = 0.02  # random bytes have 0.1

MAILBOX_SEPARATOR = rb"(?m)^From \S[^\r\n]*\d\d:\d\d[^\r\n]*\r?\n(?=[!-9;-~]+:)"
# Apple Mail writes a message's length on a line before it.
MAIL_PREAMBLE = r"\s*(?:From [^\n]*\n|\d+ *\r?\n)?"
_MAIL_HEADERS = r"(?:[!-9;-~]+ ?:[^\n]*(?:\n|\Z)(?:[ \t][^\n]*\n|\S[^\n:]*\n(?=[!-9;-~]+:))*)+"
_TRANSPORT_HEADERS = {"received", "message-id", "mime-version", "return-path", "delivered-to", "content-type"}

_XML_ROOTS = {
    "flat_opc": r"(?:\w+:)?package\s[^>]*office/2006/xmlPackage",
    "word_2003_xml": r"(?:\w+:)?wordDocument\s",
    "excel_2003_xml": r"(?:\w+:)?Workbook\s[^>]*office:spreadsheet",
    "flat_odf": r"office:document\s",
    "drawing": r"svg[\s>]",
}
_HTML_TAGS = "html|head|body|meta|title|link|style|script|table|div|span|center|font|p|pre|br|h[1-6]|ul|ol|b|a|img"


def identify(path: Path) -> str:
    """The name of the file's format. A damaged file keeps its format, so that its reader can say what is wrong."""
    with path.open("rb") as file:
        head = file.read(8)
        if head.startswith(b"%PDF-"):
            return "pdf"
        if not head:
            return "empty"
        head += file.read(_SAMPLE_BYTES - len(head))
        kind = _match(_SIGNATURES, head) or _without_signature(file, head)
    if kind == "zip":
        from dd_agents.extraction.packages.kinds import zip_kind

        return zip_kind(path, head)
    if kind == "ole":
        from dd_agents.extraction.packages.kinds import ole_kind

        return ole_kind(path, head)
    return kind


def _match(signatures: dict[str, bytes], head: bytes) -> str | None:
    return next((kind for kind, signature in signatures.items() if re.match(signature, head, re.DOTALL)), None)


def _without_signature(file: BufferedReader, head: bytes) -> str:
    encoding = json.detect_encoding(head)
    wide = not encoding.startswith("utf-8")
    text = head.decode(encoding, "replace")
    # Mail comes first: it may hold a PDF, or any other bytes, unencoded.
    if kind := _mail_kind(text):
        return "mbox" if text.startswith("From ") and _has_second_message(file) else kind
    size = file.seek(0, 2)
    file.seek(max(size - _SAMPLE_BYTES, 0))
    tail = file.read()
    file.seek(size // 2)
    samples = (head, file.read(_SAMPLE_BYTES), tail) if size > 2 * _SAMPLE_BYTES else (head, tail)
    is_text = _is_wide_text(text) if wide else all(map(_is_narrow_text, samples))
    # A text may quote the start of a PDF, but does not end as one.
    start = re.search(_DISPLACED_PDF, head, re.DOTALL)
    if start and (start.start() < _USUAL_JUNK_BYTES or not is_text or b"%%EOF" in tail[-64:]):
        return "pdf"
    if is_text:
        return _markup_kind(text) or "text"
    if b"PK\x05\x06" in tail and b"PK\x01\x02" in tail:  # self-extracting, or with its first bytes damaged
        return "zip"
    return _match(_BINARY_SIGNATURES, head) or "unknown"


def _is_narrow_text(sample: bytes) -> bool:
    content = sample.rstrip(b"\x00")  # old systems pad a text to a whole block
    padding = len(sample) - len(content)
    if padding > 4096 or (padding > 1 and b"\n" not in content):
        return False
    controls = len(content) - len(content.translate(None, _CONTROL_BYTES))
    strays = min(2, len(content) // 16) if content.isascii() else 0  # in a short text they pass any share
    if controls > len(content) * _MAX_CONTROL_SHARE + strays:
        return False
    # No code page's text runs on for long without a space or a line end; filler bytes do.
    return len(content) < 512 or b" " in content or b"\n" in content or b"\xff" not in content


def _is_wide_text(text: str) -> bool:
    """Any bytes decode as UTF-16, but only text gives characters that exist."""
    letters = "".join(text.rstrip("\x00").split())
    strange = sum(1 for letter in letters if not letter.isprintable() or letter == "\ufffd")
    return bool(text.strip("\x00") or not text) and strange <= len(letters) * _MAX_CONTROL_SHARE


def _mail_kind(text: str) -> str | None:
    """A memo also starts with "From:" and "To:", but has no transport header and no address."""
    text = text if "\n" in text else text.replace("\r", "\n")  # as an old Mac ends its lines
    found = re.match(f"{MAIL_PREAMBLE}({_MAIL_HEADERS})", text)
    if not found:
        return None
    fields = re.findall(r"(?m)^([!-9;-~]+) ?:(.*(?:\n[ \t].*)*)", found[1].lower())
    headers: dict[str, str] = dict(fields)
    addressed = "@" in headers.get("from", "")
    content_type = headers.get("content-type", "")
    if not addressed and "to" not in headers and "multipart/related" in content_type:
        return "mhtml"
    if "x-document-type" in headers and "mime-version" in headers:
        return "mhtml"
    if headers.keys() & _TRANSPORT_HEADERS:
        is_mail = headers.keys() & {"from", "to", "subject", "mime-version", "received"} or "multipart/" in content_type
        return "eml" if is_mail else None
    ends_cleanly = text[found.end() : found.end() + 1] in ("", "\r", "\n")
    only_mail_fields = all(
        name in ("from", "to", "cc", "bcc", "reply-to", "date", "subject") or "-" in name for name in headers
    )
    return "eml" if addressed and len(headers) > 2 and ends_cleanly and only_mail_fields else None


def _has_second_message(file: BufferedReader) -> bool:
    with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return re.compile(MAILBOX_SEPARATOR).search(content, 1) is not None


def _markup_kind(text: str) -> str | None:
    root = re.match(r"(?is)(?>\s|<\?.*?>|<!--.*?-->|<!doctype\s+(?!html)[^>]*>)*+<", text)
    if not root:
        return None
    rest = text[root.end() :]
    for kind, pattern in _XML_ROOTS.items():
        if re.match(pattern, rest):
            return kind
    # EDGAR wraps a filing's HTML in tags of its own.
    if re.match(r"(?is)!doctype|(?:html|head|body|meta|table)[\s>/]|(?:sec-)?document>.*?<html", rest):
        return "html"
    # Prose may start with a tag too, and read as HTML it would lose whatever it has in angle brackets.
    goes_on = re.search(rf"(?i)</(?:{_HTML_TAGS})>|<(?:br|p|li)[\s>/]|\A[^<>]*>\s*(?:<|\Z)", rest)
    return "html" if goes_on and re.match(rf"(?i)(?:{_HTML_TAGS})[\s>/]", rest) else None
