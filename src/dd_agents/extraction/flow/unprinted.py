"""Where a link leads and what describes a picture: content that the file holds and the page does not show."""

import re
from typing import TYPE_CHECKING
from urllib.parse import unquote

from dd_agents.extraction.flow.items import CLOSE, Aside, AsideMarks, Paragraph, without_tokens

if TYPE_CHECKING:  # it imports lxml, which a PDF does without
    from dd_agents.extraction.packages.zip_package import Element

_WITHIN_THE_FILE = re.compile(r"(?i)#|(?:javascript|data|cid|about|ppaction):")
_USUAL_PARTS = re.compile(r"(?i)^(?:https?://|mailto:|tel:)?(?:www\.)?|/$")
_HYPERLINK = re.compile(r'(?i)\s*HYPERLINK\s+(?:\\[lot]\s*"[^"]*"\s*|\\[mnh]\s*)*+(?:"([^"]*)"|([^\s\\]\S*))')
# What programs put there by themselves: the picture's file name, or a guess at what it shows.
_NOT_THE_AUTHORS = re.compile(
    r"(?is).*\.(?:png|jpe?g|gif|bmp|tiff?|[ew]m[fz]|svg|webp)(?:@\S*)?|(?:https?|cid):\S*"
    r"|.*(?:description (?:automatically )?generated|AI-generated content may be incorrect).*"
)


def link_aside(address: str, text: str) -> Aside | None:
    """The aside for a link on this text, unless it stays within the file or the text already spells it out."""
    address = address.strip()
    if not address or _WITHIN_THE_FILE.match(address):
        return None
    shown = without_tokens(text)
    if _bare(address) in map(_bare, [shown, *shown.split()]):
        return None
    return Aside("unprinted", "link", flow=[Paragraph(address)])


def linked(text: str, address: str, marks: AsideMarks) -> str:
    """Marked text with its link. The link of deleted text is deleted with it."""
    if (aside := link_aside(address, text)) is None:
        return text
    inner = text.removesuffix(CLOSE)
    return marks.start(aside) + inner + marks.at(aside) + text[len(inner) :]


def mark_link(texts: "list[Element]", address: str, marks: AsideMarks) -> None:
    """Tie a link to the text of these elements."""
    if texts and (aside := link_aside(address, "".join(text.text or "" for text in texts))):
        texts[0].text = marks.start(aside) + (texts[0].text or "")
        texts[-1].text = (texts[-1].text or "") + marks.at(aside)


def field_address(instruction: str) -> str:
    """Where a HYPERLINK field leads. Empty for any other field."""
    match = _HYPERLINK.match(instruction)
    return (match[1] or match[2] or "").replace("\\\\", "\\") if match else ""


def alt_text(*descriptions: str | None) -> list[Aside]:
    """An aside for each different title or description of a picture, shape or table."""
    texts = dict.fromkeys(" ".join((each or "").replace("\x00", "").split()) for each in descriptions)
    return [
        Aside("unprinted", "alt text", flow=[Paragraph(text)])
        for text in texts
        if text and not _NOT_THE_AUTHORS.fullmatch(text)
    ]


def _bare(address: str) -> str:
    return _USUAL_PARTS.sub("", unquote(address).strip(" \xa0.,;<>()")).lower()
