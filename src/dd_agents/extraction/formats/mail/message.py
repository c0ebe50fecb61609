"""A mail, whatever format it was saved in, and how it becomes a page with members."""

import binascii
import re
from datetime import datetime
from urllib.parse import unquote

from msgspec import Struct

from dd_agents.extraction.formats.mail.bodies import Body, BodyContent, html_content, only_in, plain_blocks, rtf_content
from dd_agents.extraction.packages.member_names import file_name
from dd_agents.extraction.packages.unpack_limits import check_count
from dd_agents.extraction.reader import Member, Picture, Reading
from dd_agents.model import Block, Gap, Metadata, Page, make_gap

METHOD = "mail"
ENCRYPTED = make_gap("rights_managed", "the message is encrypted to its recipient's key (S/MIME or PGP)")
CUT_OFF = make_gap("truncated", "the message ends early, so text or attachments may be missing")
ELSEWHERE = make_gap(
    "unread_content",
    "the attachment is kept elsewhere, and the message only points to it",
    remedy="Ask the seller for the file itself.",
)

# Formats of one frame. A TIFF may be a fax of many pages, and so is always a document of its own.
_PICTURE = re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8|BM.{12}[\x28\x6c\x7c]\0\0\0|RIFF....WEBP", re.DOTALL)
_NAMED_BY_MAIL_PROGRAM = re.compile(r"(?i)(image\d{3}|Outlook-[\w ]+|~WRD\d+)\.\w+")
# Outlook sends a pasted drawing twice, the other time as the PNG or JPEG that the body shows.
_VECTOR_TWIN = re.compile(r"image\d{3}\.[ew]mz")
_PLAIN_SVG = re.compile(rb"(?s)(?=.{0,500}<svg)(?!.*<(?:text|image)\b)")
_UUENCODED = re.compile(r"(?m)^begin [0-7]{3} (.+?)\r?\n((?:[ -`]{1,62}\r?\n)+?)end\r?$")


class Attachment(Struct):
    name: str | None
    data: bytes = b""
    gap: Gap | None = None
    addresses: tuple[str, ...] = ()  # what the HTML may call it: "cid:..." or a location
    is_inline: bool = False
    suffix: str = ""  # for one that has no name


class Mail(Struct):
    headers: dict[str, str] = {}
    sent: datetime | None = None
    bodies: list[Body] = []
    attachments: list[Attachment] = []
    style_sheets: dict[str, bytes] = {}  # by what the HTML may call them
    gaps: list[Gap] = []


def to_reading(mail: Mail) -> Reading:
    check_count(len(mail.attachments))
    content = _body_content(mail)
    members: list[Member] = []
    for attachment in mail.attachments:
        name = attachment.name or ""
        if attachment.is_inline and (_PLAIN_SVG.match(attachment.data) or _VECTOR_TWIN.fullmatch(name)):
            continue
        if _PICTURE.match(attachment.data) and (attachment.is_inline or _NAMED_BY_MAIL_PROGRAM.fullmatch(name)):
            content.extend(BodyContent(pictures=[Picture(attachment.data, 1, 0)]))
        else:
            name = file_name(name, f"attachment {len(members) + 1}{attachment.suffix}")
            members.append(Member(name, [attachment.data], attachment.gap))

    headers = {name: " ".join(value.split()) for name, value in mail.headers.items()}
    headers["Attachments"] = "; ".join(member.name for member in members)
    page = BodyContent([Block(f"{name}: {value}", place=name) for name, value in headers.items() if value])
    page.extend(content)
    return Reading(
        pages=[Page(1, "section", METHOD, page.blocks, page.tables)],
        metadata=Metadata(
            title=headers.get("Subject") or None,
            author=headers.get("From") or None,
            created=mail.sent.isoformat() if mail.sent else None,
        ),
        gaps=[*mail.gaps, *page.gaps],
        pictures=page.pictures,
        members=members,
    )


def _body_content(mail: Mail) -> BodyContent:
    """The content of all the mail's bodies. Also marks as inline each attachment that the body shows."""
    bodies = [_without_uuencoded(body, mail) for body in mail.bodies]
    by_address = {unquote(address).lower(): each for each in mail.attachments for address in each.addresses}
    style_sheets = {unquote(address).lower(): data for address, data in mail.style_sheets.items()}

    def file_at(address: str) -> bytes | None:
        address = unquote(address).strip().lower()
        name = address.rpartition("/")[2]
        found = by_address.get(address) or by_address.get(name)
        if found is None:
            return style_sheets.get(address) or style_sheets.get(name)
        found.is_inline = True
        return found.data if _PICTURE.match(found.data) else None

    content = BodyContent()
    for body in sorted(bodies, key=lambda body: body.is_alternative):
        if body.kind == "html":
            part = html_content(body.text, file_at)
        else:
            part = rtf_content(body.text) if body.kind == "rtf" else BodyContent(plain_blocks(body.text))
        if body.is_alternative and content.blocks:
            part = only_in(part, content.blocks, "".join(each.text for each in bodies if not each.is_alternative))
        content.extend(part)
        if "-----BEGIN PGP MESSAGE-----" in body.text:
            content.gaps.append(ENCRYPTED)
    return content


def _without_uuencoded(body: Body, mail: Mail) -> Body:
    """The body without its uuencoded files, which become attachments.

    Before MIME, and in mail from old systems still, a file is attached in the text itself.
    """

    def detach(found: re.Match[str]) -> str:
        try:
            data = b"".join(map(binascii.a2b_uu, found[2].splitlines()))
        except binascii.Error:
            return found[0]
        mail.attachments.append(Attachment(found[1], data))
        return ""

    return body._replace(text=_UUENCODED.sub(detach, body.text)) if body.kind == "plain" else body
