"""What the text and Markdown exports say about a document, a page or a block, apart from its own text."""

import re
from collections import defaultdict
from collections.abc import Iterator

from dd_agents.model import Block, Document, Gap, Page

# Controls would act on a terminal, and the overrides make a line read otherwise than it is.
_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\u202d\u202e]")
_LINE_BREAKS = re.compile(r"\r\n?|[\x0b\x0c\x85\u2028\u2029]")
_LAYER_NAMES = {layer: layer for layer in ("note", "comment", "hidden", "deleted", "unprinted")}
_LAYER_NAMES["form"] = "form field"
_ANCHOR_CHARS = 80


def printable(text: str) -> str:
    """`text` without control characters, and with one kind of line break."""
    return _LINE_BREAKS.sub("\n", _CONTROLS.sub("", text))


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def page_title(page: Page) -> str:
    """`page 3`, `page 3: iii` or `sheet 2 (hidden): Claims`."""
    notes = [note for note, applies in (("hidden", page.hidden), ("OCR", page.has_ocr)) if applies]
    title = f"{page.kind} {page.number}" + (f" ({', '.join(notes)})" if notes else "")
    return f"{title}: {one_line(page.label)}" if page.label and page.label != str(page.number) else title


def block_label(block: Block) -> tuple[str, str] | None:
    """The layer's name, and who, when and where; None for a block that reads as the document's own text."""
    if block.layer not in _LAYER_NAMES:
        return None
    anchor = one_line(block.anchor or "")
    if len(anchor) > _ANCHOR_CHARS:
        anchor = anchor[:_ANCHOR_CHARS] + "…"
    details = [block.author and f"by {block.author}", block.date, block.place and f"at {block.place}"]
    return _LAYER_NAMES[block.layer], one_line(", ".join(filter(None, [*details, anchor and f"on “{anchor}”"])))


def gap_text(gap: Gap) -> str:
    return one_line(f"{gap.code}: {gap.reason}")


def document_gaps(document: Document) -> list[Gap]:
    """The gaps that are told once, at the top. Pages that nobody asked for are not gone through one by one."""
    return [gap for gap in document.gaps if not gap.pages or gap.code == "not_selected"]


def pages_with_gaps(document: Document) -> Iterator[tuple[Page, list[Gap]]]:
    """Every page with its own gaps, and an empty one in the place of each page that could not be read."""
    gaps: dict[int, list[Gap]] = defaultdict(list)
    whole = document_gaps(document)
    for gap in document.gaps:
        if gap not in whole:
            for number in gap.pages:
                gaps[number].append(gap)
    pages = {page.number: page for page in document.pages}
    kind = document.pages[0].kind if document.pages else "page"
    for number in sorted(pages.keys() | gaps.keys()):
        yield pages.get(number) or Page(number, kind), gaps.get(number, [])
