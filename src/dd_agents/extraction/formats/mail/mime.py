"""Internet mail (.eml) and saved web pages (.mht)."""

import binascii
import contextlib
import json
import re
from collections.abc import Iterator
from email import errors, message_from_bytes
from email.message import Message
from email.policy import Compat32
from email.utils import parsedate_to_datetime
from urllib.parse import unquote

from dd_agents.decoding import decode
from dd_agents.errors import ReadError
from dd_agents.extraction.formats.mail.bodies import Body
from dd_agents.extraction.formats.mail.message import CUT_OFF, ELSEWHERE, ENCRYPTED, Attachment, Mail
from dd_agents.extraction.identify import MAIL_PREAMBLE
from dd_agents.extraction.packages import pkcs7
from dd_agents.model import make_gap

_SHOWN_HEADERS = (
    *("From", "Sender", "Reply-To", "To", "Cc", "Bcc", "Date", "Sent", "Subject", "Comments", "Keywords"),
    *("Resent-From", "Resent-To", "Resent-Cc", "Resent-Date", "Sensitivity"),
)
_ATTACHED_MAIL = "application/x-attached-mail"
_BODY_KINDS = ("text/plain", "text/html", "text/enriched", "text/x-amp-html", "text/watch-html")
_SUFFIXES = {"application/pdf": ".pdf", "text/calendar": ".ics", "image/jpeg": ".jpg", "image/png": ".png"}
_NO_CONTENT = re.compile(r"application/(?:x-)?(?:pkcs7-signature|pgp-signature|applefile)")
_PAGE_RESOURCE = re.compile(
    r"text/(?:css|xml|javascript)|font/|image/(?:x-icon|vnd.microsoft.icon)"
    r"|application/(?:(?:x-)?(?:javascript|font)|vnd.ms-(?:officetheme|fontobject))"
)
_ENCODED_WORD = r"=\?([^?\s*]+)(?:\*[^?\s]*)?\?([BbQq])\?([^?]*)\?="
_ENCODED_RUN = re.compile(rf"{_ENCODED_WORD}(?:\s*{_ENCODED_WORD})*")
_META_CHARSET = re.compile(rb"""(?i)<meta[^>]+charset\s*=\s*["']?([\w-]+)""")


class _MimePart(Message):
    def get_content_type(self) -> str:
        """The part's type, disguised for an attached message.

        The parser takes an attached message apart, losing its exact bytes, unless it is under another type.
        """
        kind = super().get_content_type()
        if kind in ("message/rfc822", "message/global"):
            return _ATTACHED_MAIL
        return kind.replace("message/", "application/x-message-")


class _Policy(Compat32):
    def header_fetch_parse(self, name: str, value: str) -> str:
        """A header's value as text. Headers should be ASCII, and often are not."""
        value = re.sub(r"\r?\n", "", value)
        return value if value.isascii() and "\x1b" not in value else decode(value.encode("utf-8", "surrogateescape"))


def parse_file(data: bytes, is_web_page: bool = False) -> Mail:
    if (encoding := json.detect_encoding(data)) != "utf-8":  # saved again from a text editor
        data = data.decode(encoding, "replace").encode()
    if b"\n" not in data:  # saved on an old Mac
        data = data.replace(b"\r", b"\n")
    preamble = re.match(MAIL_PREAMBLE.encode(), data)
    if preamble:
        length = preamble[0].strip()
        data = data[preamble.end() :][: int(length) if length.isdigit() else None]
    return parse(_mend_headers(data), is_web_page)


def _mend_headers(data: bytes) -> bytes:
    """The message with headers that the parser reads to their end.

    The parser ends the headers at the first odd line, and would then take the attachments for text.
    """
    if data[: data.find(b"\n")].endswith(b"\r\r"):
        data = data.replace(b"\r\r\n", b"\r\n")
    blank = re.search(rb"\n\r?\n", data)
    end = data[: blank.start() if blank else 0].lower().rfind(b"\ncontent-type:")
    return data if end < 0 else re.sub(rb"\n(?![!-9;-~]+:|[ \t])", b"\n ", data[:end]) + data[end:]


def parse(data: bytes, is_web_page: bool = False) -> Mail:
    root = _parse(data)
    mail = Mail({name: ", ".join(map(_header_text, root.get_all(name, []))) for name in _SHOWN_HEADERS})
    with contextlib.suppress(ValueError, OverflowError):
        mail.sent = parsedate_to_datetime(mail.headers["Date"])
    mail.bodies = list(_walk(root, mail, is_web_page))
    return mail


def subject_of(data: bytes) -> str:
    headers = re.split(rb"\n\r?\n", data, maxsplit=1)[0]
    return _header_text(_parse(headers).get("Subject", ""))


def _parse(data: bytes) -> Message:
    try:
        return message_from_bytes(data, _MimePart, policy=_Policy())
    except RecursionError as error:
        raise ReadError("the parts of the message are nested too deeply", "limit_exceeded", True) from error


def _header_text(value: str) -> str:
    """A header with its encoded words decoded.

    A character may be split between two encoded words, so those of one charset are decoded together.
    """

    def decode_run(run: re.Match[str]) -> str:
        pieces: list[tuple[str, bytes]] = []
        for charset, method, text in re.findall(_ENCODED_WORD, run[0]):
            data = _base64(text.encode()) if method in "Bb" else binascii.a2b_qp(text.encode(), header=True)
            if pieces and pieces[-1][0] == charset:
                data = pieces.pop()[1] + data
            pieces.append((charset, data))
        return "".join(decode(data, charset) for charset, data in pieces)

    return _ENCODED_RUN.sub(decode_run, value)


def _base64(text: bytes) -> bytes:
    """Decode base64 as mail programs do.

    Forgives missing padding, padding in the middle and a last group that is cut short.
    """
    with contextlib.suppress(binascii.Error):
        return binascii.a2b_base64(b"".join(text.split()), strict_mode=True)
    runs = re.sub(rb"[^A-Za-z0-9+/=]", b"", text).split(b"=")
    usable = (run[:-1] if len(run) % 4 == 1 else run for run in runs)  # one character alone holds no whole byte
    return b"".join(binascii.a2b_base64(run + b"==") for run in usable)


def _content(part: Message) -> bytes:
    encoding = part.get("Content-Transfer-Encoding", "").strip(' ";\t').lower()
    del part["Content-Transfer-Encoding"]
    if encoding not in ("base64", "quoted-printable"):
        part["Content-Transfer-Encoding"] = encoding
    data = part.get_payload(decode=True)
    data = data if isinstance(data, bytes) else b""
    if encoding == "quoted-printable":  # a relay may pad the lines, and a soft break would then show as "="
        return binascii.a2b_qp(re.sub(rb"=[ \t]+(?=\r?\n)", b"=", data))
    return _base64(data) if encoding == "base64" else data


def _walk(part: Message, mail: Mail, is_resource: bool) -> Iterator[Body]:
    """Gives the bodies, and adds the rest to `mail`. A resource is something that an HTML body may refer to."""
    kind = part.get_content_type()
    if any(isinstance(defect, errors.CloseBoundaryNotFoundDefect) for defect in part.defects):
        mail.gaps.append(CUT_OFF)
    if kind == "multipart/encrypted":
        mail.gaps.append(ENCRYPTED)
    elif part.is_multipart():
        children = [child for child in part.get_payload() if isinstance(child, Message)]
        versions = [list(_walk(child, mail, is_resource or kind == "multipart/related")) for child in children]
        shown = max(reversed(versions), key=lambda bodies: any(body.kind == "html" for body in bodies), default=[])
        for bodies in versions:
            is_alternative = kind == "multipart/alternative" and bodies is not shown
            yield from (body._replace(is_alternative=True) if is_alternative else body for body in bodies)
        # What follows the last part is a gateway's footer, or the rest of a mail that a broken boundary cut short.
        if part.epilogue and len(part.epilogue.split()) > 1:
            yield Body("plain", decode(part.epilogue.encode("utf-8", "surrogateescape")))
    elif kind.startswith("multipart/"):
        mail.gaps.append(make_gap("damaged", "the parts of the message cannot be told apart"))
        yield Body("plain", decode(_content(part)))
    elif not _NO_CONTENT.match(kind):
        yield from _leaf(part, kind, mail, is_resource)


def _leaf(part: Message, kind: str, mail: Mail, is_resource: bool) -> Iterator[Body]:
    data, name = _content(part), _file_name(part)
    is_attached = part.get_content_disposition() == "attachment"
    location = part.get("Content-Location", "").strip()
    identifier, last_segment = part.get("Content-ID", "").strip(" <>\t"), location.replace("\\", "/").rpartition("/")[2]
    addresses = tuple(filter(None, (identifier and f"cid:{identifier}", location, last_segment)))
    if kind in _BODY_KINDS and not is_attached and not name and not data.startswith((b"%PDF-", b"PK\x03\x04")):
        yield _body(part, kind, data)
    elif kind.endswith("pkcs7-mime") and not is_resource and (name or "smime").lower().startswith("smime"):
        yield from unwrap_smime(data, mail)
    elif kind.endswith(("-message-partial", "-message-external-body")) or "X-Apple-Content-Length" in part:
        mail.attachments.append(Attachment(name, data, None if data and name else ELSEWHERE))
    elif is_resource and not is_attached and not name and _PAGE_RESOURCE.match(kind):
        if kind == "text/css":
            mail.style_sheets |= dict.fromkeys(addresses, data)
    else:
        if kind == _ATTACHED_MAIL:
            name = name or f"{subject_of(data) or 'message'}.eml"
        mail.attachments.append(
            Attachment(
                name or unquote(last_segment.partition("?")[0]),
                data,
                addresses=addresses,
                is_inline=not is_attached and (is_resource or bool(identifier)),
                suffix=_SUFFIXES.get(kind, ""),
            )
        )


def unwrap_smime(data: bytes, mail: Mail) -> Iterator[Body]:
    """Gives the bodies in an S/MIME wrapper, and adds the rest to `mail`."""
    if pkcs7.is_signed(data):
        try:
            data = pkcs7.signed_content(data)
        except ReadError:
            mail.gaps.append(CUT_OFF)
            return
    elif data.startswith(b"\x30"):
        mail.gaps.append(ENCRYPTED)
        return
    yield from _walk(_parse(data), mail, False)


def _file_name(part: Message) -> str | None:
    name = part.get_param("filename", header="Content-Disposition") or part.get_param("name")
    if isinstance(name, tuple):
        charset, _, text = name
        name = decode(text.encode("latin-1"), charset) if max(text, default="") <= "\xff" else text
    return _header_text(name) if name else None


def _body(part: Message, kind: str, data: bytes) -> Body:
    charset = part.get_content_charset()
    if kind != "text/plain":
        declared = _META_CHARSET.search(data, 0, 4096)
        return Body("html", decode(data, charset or (declared[1].decode() if declared else None)))
    text = decode(data, charset)
    if str(part.get_param("format")).lower() == "flowed":
        text = _unflow(text, "" if str(part.get_param("delsp")).lower() == "yes" else " ")
    return Body("plain", text)


def _unflow(text: str, joint: str) -> str:
    """Join the lines of a format=flowed body.

    In flowed text a line that ends in a space goes on in the next, if that is quoted as deeply.
    """
    lines: list[str] = []
    flowing = None
    for line in text.splitlines():
        rest = line.lstrip(">")
        marks, rest = line[: len(line) - len(rest)], rest.removeprefix(" ")
        if marks == flowing and rest:
            lines[-1] = lines[-1][:-1] + joint + rest
        else:
            lines.append(f"{marks} {rest}" if marks else rest)
        flowing = marks if rest.endswith(" ") and rest != "-- " else None
    return "\n".join(lines)
