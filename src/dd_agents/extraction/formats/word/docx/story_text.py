"""Write into a story's own text what converters drop from it or read as live: revisions, hidden runs and numbers."""

import re
from collections.abc import Iterator

from lxml import etree

from dd_agents.extraction.flow.items import CLOSE, LABEL, AsideMarks, numbered
from dd_agents.extraction.formats.word.docx.fields import field_text, read_fields
from dd_agents.extraction.formats.word.docx.numbers import ClauseNumbers
from dd_agents.extraction.formats.word.docx.wordml import (
    DELETIONS,
    PRESERVE,
    VAL,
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
from dd_agents.extraction.symbol_fonts import is_symbol_font, symbol, symbol_text
from dd_agents.model.superscripts import raised_run

_INSERTIONS = (f"{W}ins", f"{W}moveTo")
_TOO_SMALL = ("0", "1", "2", "3", "4")  # half-points
_UNPAINTED = (None, "auto", "FFFFFF")


def mark_characters(root: Element) -> None:
    """Write as text the characters that are stored as markup, or that their font or position changes."""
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
    for look in root.iter(f"{W}vertAlign", f"{W}rFonts", f"{W}dstrike"):
        if look.tag == f"{W}dstrike":
            if is_on(look.get(VAL, "")):
                etree.strip_elements(parent_of(look), f"{W}strike")
                look.tag = f"{W}strike"
        elif look.get(VAL) == "superscript":
            for text in _run_of(look).iterchildren(f"{W}t"):
                text.text = raised_run(text.text or "")
        elif is_symbol_font(font := look.get(f"{W}ascii", "")):
            for text in _run_of(look).iterchildren(f"{W}t"):
                text.text = symbol_text(font, text.text or "")


def mark_paragraphs(root: Element, numbers: ClauseNumbers, styles: WordStyles) -> None:
    """Put in the numbers, and join the paragraphs whose break is deleted or hidden."""
    hiding = styles.hiding
    fields = dict(read_fields(root))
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


def mark_layers(root: Element, styles: WordStyles, marks: AsideMarks, on_white: bool) -> None:
    """Put tokens around deleted and hidden text.

    `on_white` says that no shape or page colour can lie behind the text.
    """
    for run in dict.fromkeys(_hidden_runs(root, styles, on_white)):
        _wrap(run, marks.open("hidden"))
    for revision in list(root.iter(*DELETIONS, *_INSERTIONS)):
        author, date = revision.get(f"{W}author"), revision.get(f"{W}date")
        if revision.tag in DELETIONS:
            _wrap(revision, marks.open("deleted", author, date))
        elif (text := next(revision.iter(f"{W}t"), None)) is not None:
            become_text(text, marks.inserted(author, date) + (text.text or ""))
    etree.strip_tags(root, *DELETIONS, *_INSERTIONS)
    etree.strip_elements(root, f"{W}vanish")


def _wrap(container: Element, opening: str) -> None:
    """Put tokens around each piece on its own, so that they stay paired whatever a converter drops."""
    for text in list(container.iter("{*}t", f"{W}tab", f"{W}br", f"{W}cr")):
        if text.tag.endswith("}t"):
            text.text = opening + (text.text or "") + CLOSE
            text.set(PRESERVE, "preserve")
        else:
            become_text(text, f"{opening} {CLOSE}")


def _hidden_runs(root: Element, styles: WordStyles, on_white: bool) -> Iterator[Element]:
    for look in root.iter(f"{W}vanish", f"{W}sz", f"{W}color", f"{W}highlight"):
        setting = look.get(VAL, "")
        if look.tag == f"{W}sz":
            is_hidden = setting in _TOO_SMALL
        elif look.tag == f"{W}color":
            is_hidden = on_white and setting.upper() == "FFFFFF" and not _is_shaded(_run_of(look), styles)
        elif look.tag == f"{W}highlight":  # blacked out, but still in the file
            is_hidden = setting == "black" and value(parent_of(look), "color") in (None, "auto", "000000")
        else:
            is_hidden = is_on(setting)
        if is_hidden and (run := _run_of(look)).tag == f"{W}r":
            yield run
    if hiding := styles.hiding:
        for style in root.iter(f"{W}rStyle", f"{W}pStyle"):
            if style.get(VAL) in hiding:
                runs = _run_of(style).iter(f"{W}r")
                yield from (run for run in runs if value(child(run, "rPr"), "vanish") is None)


def _is_shaded(run: Element, styles: WordStyles) -> bool:
    for holder in (run, *run.iterancestors(f"{W}p", f"{W}tc", f"{W}tbl")):
        properties = next(holder.iterchildren(holder.tag + "Pr"), None)
        style = value(properties, holder.tag.removeprefix(W) + "Style")
        shading = child(properties, "shd")
        if shading is not None and (shading.get(f"{W}fill") not in _UNPAINTED or shading.get(VAL) != "clear"):
            return True
        if value(properties, "highlight") or any(
            styles.get(style, path) is not None for path in ("rPr/shd", "pPr/shd", "tcPr/shd", "tblStylePr/tcPr/shd")
        ):
            return True
    return False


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
