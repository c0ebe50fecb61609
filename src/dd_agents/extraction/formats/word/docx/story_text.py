"""Write into a story's own text what converters drop from it or read as live: revisions, hidden runs and numbers."""

import re

from lxml import etree

from dd_agents.extraction.flow.items import LABEL, AsideMarks, numbered
from dd_agents.extraction.formats.word.docx.fields import field_text, read_fields
from dd_agents.extraction.formats.word.docx.numbers import ClauseNumbers
from dd_agents.extraction.formats.word.docx.wordml import (
    DELETIONS,
    INSERTIONS,
    PRESERVE,
    W,
    WordStyles,
    become_text,
    child,
    is_on,
    prepend,
    text_run,
    value,
)
from dd_agents.extraction.packages.zip_package import Element, parent_of, remove
from dd_agents.extraction.runs import Look, run_layer, run_text
from dd_agents.extraction.symbol_fonts import symbol


def mark_characters(root: Element, looks: dict[Element, Look]) -> None:
    """Write as text the characters that their font or position changes, or that are stored as markup."""
    for run, look in looks.items():
        for text in run.iterchildren(f"{W}t", f"{W}delText"):
            text.text = run_text(text.text or "", look)
    for element in list(root.iter(f"{W}sym", f"{W}noBreakHyphen", f"{W}ruby", f"{W}delText", f"{W}delInstrText")):
        match element.tag.removeprefix(W):
            case "sym":
                code = re.fullmatch("[0-9a-fA-F]{1,4}", element.get(f"{W}char", ""))
                become_text(element, symbol(element.get(f"{W}font", ""), int(code[0], 16)) if code else "")
            case "noBreakHyphen":
                become_text(element, "-")
            case "ruby":
                become_text(element, "".join(text.text or "" for text in element.iterfind(f"{W}rubyBase//{W}t")))
            case name:
                element.tag = f"{W}t" if name == "delText" else f"{W}instrText"


def mark_paragraphs(root: Element, numbers: ClauseNumbers, styles: WordStyles, marks: AsideMarks) -> None:
    """Put in the numbers, and join the paragraphs whose break is deleted or hidden."""
    hiding = styles.hiding
    fields = dict(read_fields(root, marks))
    joins: list[tuple[Element, bool]] = []
    for element in list(root.iter(f"{W}pPr", f"{W}fldChar" if fields else f"{W}pPr")):
        paragraph = next(element.iterancestors(f"{W}p"), None)
        if paragraph is None:
            continue
        if element.tag == f"{W}fldChar":
            if element in fields and (text := field_text(element, fields[element], paragraph, numbers)):
                element.addprevious(text_run(text)[0])
            continue
        end = child(element, "rPr")
        if end is not None and next(end.iterchildren(*DELETIONS), None) is not None:
            if _has_live_text(paragraph):
                joins.append((paragraph, True))
            continue
        is_hidden = is_on(value(end, "vanish")) or (bool(hiding) and value(element, "pStyle") in hiding)
        if child(element, "sectPr") is not None and not _has_live_text(paragraph):
            continue
        # A hidden paragraph counts without showing: that is how Word skips a number.
        number = numbers.paragraph(element)
        if number and number[0].strip() and (not is_hidden or _has_live_text(paragraph)):
            prepend(paragraph, [text_run(numbered(*number))])
        if is_hidden and is_on(value(end, "specVanish")):
            joins.append((paragraph, False))
    for paragraph, is_deleted in joins:
        _join(paragraph, is_deleted)
    etree.strip_elements(root, f"{W}fldChar", f"{W}instrText")


def mark_deleted_rows(root: Element) -> None:
    """Mark each run and paragraph of a deleted row or cell as deleted.

    Word records it only once, in the row's or cell's properties.
    """
    for revision in list(root.iter(f"{W}del", f"{W}cellDel")):
        if parent_of(revision).tag not in (f"{W}trPr", f"{W}tcPr"):
            continue
        for paragraph in _run_of(revision).iter(f"{W}p"):
            wrapper = etree.Element(f"{W}del", {name: revision.get(name, "") for name in (f"{W}author", f"{W}date")})
            wrapper.extend(list(paragraph))
            etree.strip_elements(wrapper, f"{W}pPr")
            paragraph.append(wrapper)


def mark_layers(root: Element, looks: dict[Element, Look], marks: AsideMarks) -> None:
    """Put tokens around deleted, hidden and inserted text, and leave no markup by which a converter would drop it."""
    for run, look in looks.items():
        if marks.opening(look):
            for piece in list(run.iterchildren("{*}t", f"{W}tab", f"{W}br", f"{W}cr")):
                if piece.tag.endswith("}t"):
                    piece.text = marks.wrap(piece.text or "", look)
                    piece.set(PRESERVE, "preserve")
                elif run_layer(look) != "body":
                    become_text(piece, marks.wrap(" ", look))
    etree.strip_tags(root, *DELETIONS, *INSERTIONS)
    etree.strip_elements(root, f"{W}vanish")


def _run_of(setting: Element) -> Element:
    """The run, paragraph or row that a property is set on."""
    return parent_of(parent_of(setting))


def _has_live_text(paragraph: Element) -> bool:
    return any(
        next(text.iterancestors(*DELETIONS), None) is None
        and not is_on(value(child(parent_of(text), "rPr"), "vanish"))
        and (text.text or "").strip()
        for text in paragraph.iter(f"{W}t")
    )


def _join(paragraph: Element, is_deleted: bool) -> None:
    """Make one paragraph of two.

    After a deletion the later paragraph's properties hold; a run-in heading keeps its own.
    """
    following = next(paragraph.itersiblings(f"{W}p", f"{W}tbl"), None)
    if following is None or following.tag != f"{W}p":
        return
    content = [each for each in paragraph if each.tag != f"{W}pPr"]
    if not is_deleted:
        etree.strip_elements(following, f"{W}pPr")
    first = child(following, "r")
    if is_deleted and first is not None and (first.findtext(f"{W}t") or "").startswith(LABEL):
        content.insert(0, first)
        following.remove(first)
    prepend(following, content)
    remove(paragraph)
