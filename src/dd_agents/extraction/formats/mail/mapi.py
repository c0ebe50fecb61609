"""Outlook's model of a message, a set of numbered properties, which .msg and winmail.dat both store."""

import contextlib
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from enum import IntEnum

from msgspec import Struct

from dd_agents.decoding import decode
from dd_agents.errors import ReadError
from dd_agents.extraction.formats.mail.bodies import Body
from dd_agents.extraction.formats.mail.message import ELSEWHERE, Attachment, Mail
from dd_agents.extraction.formats.mail.mime import parse, unwrap_smime
from dd_agents.extraction.formats.mail.rtf_body import decompress, encapsulated_html
from dd_agents.model import Gap, make_gap

NARROW_TEXT, WIDE_TEXT, OBJECT, BINARY = 0x1E, 0x1F, 0x0D, 0x102
MANY = 0x1000  # added to a type, for a list of its values


class Tag(IntEnum):
    CLASS = 0x001A
    SENSITIVITY = 0x0036
    SUBJECT = 0x0037
    SUBMITTED = 0x0039
    AUTHOR_NAME = 0x0042
    START = 0x0060
    END = 0x0061
    AUTHOR_ADDRESS = 0x0065
    INTERNET_HEADERS = 0x007D
    RECIPIENT_TYPE = 0x0C15
    SENDER_NAME = 0x0C1A
    SENDER_ADDRESS = 0x0C1F
    SHOWN_BCC = 0x0E02
    SHOWN_CC = 0x0E03
    SHOWN_TO = 0x0E04
    DELIVERED = 0x0E06
    PLAIN_BODY = 0x1000
    RTF_BODY = 0x1009
    HTML_BODY = 0x1013
    NAME = 0x3001
    ADDRESS = 0x3003
    DATA = 0x3701
    SHORT_FILE_NAME = 0x3704
    ATTACH_METHOD = 0x3705
    FILE_NAME = 0x3707
    CONTENT_ID = 0x3712
    CONTENT_LOCATION = 0x3713
    SMTP_ADDRESS = 0x39FE
    INTERNET_CODE_PAGE = 0x3FDE
    LOCALE = 0x3FF1
    CODE_PAGE = 0x3FFD
    SENDER_SMTP_ADDRESS = 0x5D01
    AUTHOR_SMTP_ADDRESS = 0x5D02
    IS_HIDDEN = 0x7FFE


_BY_REFERENCE = (2, 3, 4, 7)
_ATTACHED_MESSAGE, _EMBEDDED_OBJECT = 5, 6
_SENSITIVITIES = {1: "Personal", 2: "Private", 3: "Confidential"}
_CONTACT_FIELDS, _CUSTOM_FIELDS = range(0x3A00, 0x3B00), range(0x8000, 0x10000)
# The Windows code page of each language, by the low bits of a locale, that does not have the Western one.
_LANGUAGES = {
    874: (0x1E,),
    932: (0x11,),
    936: (0x04,),
    949: (0x12,),
    1250: (0x05, 0x0E, 0x15, 0x18, 0x1A, 0x1B, 0x1C, 0x24),
    1251: (0x02, 0x19, 0x22, 0x23, 0x2F, 0x3F),
    1253: (0x08,),
    1254: (0x1F, 0x2C),
    1255: (0x0D,),
    1256: (0x01, 0x20, 0x29),
    1257: (0x25, 0x26, 0x27),
    1258: (0x2A,),
}
_TRADITIONAL_CHINESE_LOCALES = (0x0404, 0x0C04, 0x1404)
_CHARSETS = {65001: "utf-8", 20127: "ascii", 20866: "koi8-r", 21866: "koi8-u", 51932: "euc-jp", 51949: "euc-kr"}
_CHARSETS |= {50220: "iso-2022-jp", 54936: "gb18030", **{28590 + part: f"iso-8859-{part}" for part in range(1, 16)}}


class MapiItem(Struct):
    """A message, a recipient or an attachment."""

    values: dict[int, tuple[int, bytes]] = {}  # the type and the stored bytes of each property
    charset: str | None = None
    recipients: list["MapiItem"] = []
    attachments: list["MapiItem"] = []
    gaps: list[Gap] = []

    def data(self, tag: int) -> bytes:
        return self.values.get(tag, (0, b""))[1]

    def number(self, tag: int, size: int = 4) -> int:
        return int.from_bytes(self.data(tag)[:size], "little")

    def text(self, *tags: int) -> str:
        """The text of the first of these properties that has any."""
        for kind, data in (self.values[tag] for tag in tags if tag in self.values):
            text = (
                data.decode("utf-16-le", "replace") if kind == WIDE_TEXT else decode(data.rstrip(b"\0"), self.charset)
            )
            if text := text.rstrip("\0"):
                return text
        return ""

    def time(self, *tags: int) -> datetime | None:
        ticks = next(filter(None, (self.number(tag, 8) for tag in tags)), 0)
        with contextlib.suppress(OverflowError):
            return datetime(1601, 1, 1, tzinfo=UTC) + timedelta(seconds=ticks // 10**7) if ticks else None
        return None


def to_mail(message: MapiItem) -> Mail:
    for item in (*message.recipients, *message.attachments, message):
        item.charset = _narrow_charset(message)
    mail = Mail(gaps=message.gaps)
    _add_headers(message, mail)
    kind = message.text(Tag.CLASS).upper()
    if ".SMIME" in kind and len(message.attachments) == 1:
        mail.bodies = list(unwrap_smime(message.attachments[0].data(Tag.DATA), mail))
        return mail
    bodies = list(_bodies(message, mail))
    mail.bodies = [body._replace(is_alternative=index > 0) for index, body in enumerate(bodies)]
    if kind.startswith(("IPM.CONTACT", "IPM.APPOINTMENT", "IPM.SCHEDULE", "IPM.TASK", "IPM.ACTIVITY")):
        mail.headers["Other fields"] = "; ".join(dict.fromkeys(filter(None, _other_fields(message))))
    mail.attachments = list(map(_attachment, message.attachments))
    return mail


def _charset(code_page: int) -> str | None:
    return _CHARSETS.get(code_page, f"cp{code_page}") if code_page else None


def _narrow_charset(message: MapiItem) -> str | None:
    """The charset of the message's 8-bit text.

    Text that is not Unicode is in the code page of the Windows that saved it.
    """
    if code_page := message.number(Tag.CODE_PAGE):
        return _charset(code_page)
    locale = message.number(Tag.LOCALE)
    if locale in _TRADITIONAL_CHINESE_LOCALES:
        return "cp950"
    return next((f"cp{page}" for page, languages in _LANGUAGES.items() if locale & 0x3FF in languages), None)


def _add_headers(message: MapiItem, mail: Mail) -> None:
    """Fill in the mail's sender, recipients, dates and subject.

    The headers that came with the mail have the sender's time zone, and addresses where Exchange has its own.
    """
    received = parse(message.text(Tag.INTERNET_HEADERS).partition("\r\n\r\n")[0].encode(errors="replace"))
    author = _person(message, Tag.AUTHOR_NAME, Tag.AUTHOR_SMTP_ADDRESS, Tag.AUTHOR_ADDRESS)
    sender = _person(message, Tag.SENDER_NAME, Tag.SENDER_SMTP_ADDRESS, Tag.SENDER_ADDRESS)
    headers = mail.headers
    headers["From"] = next((each for each in (author, received.headers["From"]) if "@" in each), author or sender)
    headers["Sender"] = "" if sender.partition(" <")[0] in headers["From"] else sender
    for role, (name, shown) in enumerate({"To": Tag.SHOWN_TO, "Cc": Tag.SHOWN_CC, "Bcc": Tag.SHOWN_BCC}.items(), 1):
        people = [each for each in message.recipients if (each.number(Tag.RECIPIENT_TYPE) & 3 or 1) == role]
        listed = ", ".join(_person(each, Tag.NAME, Tag.SMTP_ADDRESS, Tag.ADDRESS) for each in people)
        headers[name] = listed or received.headers[name] or message.text(shown)
    mail.sent = received.sent or message.time(Tag.SUBMITTED, Tag.DELIVERED)
    for name, time in (("Date", mail.sent), ("Start", message.time(Tag.START)), ("End", message.time(Tag.END))):
        headers[name] = format_datetime(time) if time else ""
    headers["Subject"] = message.text(Tag.SUBJECT)
    headers["Sensitivity"] = _SENSITIVITIES.get(message.number(Tag.SENSITIVITY), "")


def _person(item: MapiItem, name_tag: int, *address_tags: int) -> str:
    name = item.text(name_tag).strip("'")
    address = next((address for address in map(item.text, address_tags) if "@" in address), "")
    return f"{name} <{address}>" if name and address and address not in name else name or address


def _other_fields(message: MapiItem) -> Iterator[str]:
    """The properties that are shown beside the body.

    A contact's or a meeting's content, such as a place or a telephone number, is not in its body.
    """
    for tag, (kind, _) in sorted(message.values.items()):
        if kind in (NARROW_TEXT, WIDE_TEXT) and (tag in _CONTACT_FIELDS or tag in _CUSTOM_FIELDS):
            yield message.text(tag)


def _bodies(message: MapiItem, mail: Mail) -> Iterator[Body]:
    """The versions of the message's body, the richest first."""
    plain = message.text(Tag.PLAIN_BODY)
    if markup := message.data(Tag.HTML_BODY):
        if message.values[Tag.HTML_BODY][0] == BINARY:
            yield Body("html", decode(markup.rstrip(b"\0"), _charset(message.number(Tag.INTERNET_CODE_PAGE))))
        else:
            yield Body("html", message.text(Tag.HTML_BODY))
    elif packed := message.data(Tag.RTF_BODY):
        try:
            rtf = decompress(packed)
        except ReadError as error:
            mail.gaps.append(make_gap("unread_content", error.reason))
        else:
            if "\\fromhtml" in rtf[:200]:
                yield Body("html", encapsulated_html(rtf))
            elif not (plain and "\\fromtext" in rtf[:200]):
                yield Body("rtf", rtf)
    if plain:
        yield Body("plain", plain)


def _attachment(item: MapiItem) -> Attachment:
    method = item.number(Tag.ATTACH_METHOD)
    name = item.text(Tag.FILE_NAME, Tag.SHORT_FILE_NAME, Tag.NAME)
    data = item.data(Tag.DATA)
    gap = item.gaps[0] if item.gaps else None
    if not gap and not data and method in _BY_REFERENCE:
        gap = ELSEWHERE
    if method == _ATTACHED_MESSAGE:
        name = f"{item.text(Tag.NAME, Tag.FILE_NAME).removesuffix('.msg') or 'message'}.msg"
    elif method == _EMBEDDED_OBJECT and not gap:
        from dd_agents.extraction.packages.ole_objects import unwrap_object

        if member := unwrap_object(data, name or "object"):
            name, data, gap = member.name, b"".join(member.chunks), member.gap
    identifier = item.text(Tag.CONTENT_ID).strip("<>")
    addresses = tuple(filter(None, (identifier and f"cid:{identifier}", item.text(Tag.CONTENT_LOCATION))))
    return Attachment(name, data, gap, addresses, method == _EMBEDDED_OBJECT or bool(item.number(Tag.IS_HIDDEN, 1)))
