"""A copy of a Word memo with a comment on each quotation. All else in the file stays as it was."""

import copy
import io
import posixpath
import zipfile
from collections.abc import Iterable
from typing import NamedTuple

from lxml import etree

from dd_agents.citations.answers import clip, shown
from dd_agents.errors import UsageError
from dd_agents.exports.captions import printable
from dd_agents.extraction.packages.zip_package import Element, R, integer, parent_of, parse_xml, relationships_part
from dd_agents.memos.quotations import Quotation
from dd_agents.memos.story import Story
from dd_agents.memos.word_file import W, WordFile, text_nodes
from dd_agents.model.document import timestamp

_AUTHOR = "dd-agents"
_QUOTE_CHARS = 200
_TYPES = "[Content_Types].xml"
_COMMENTS_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml.comments+xml"
_SPACE = "{http://www.w3.org/XML/1998/namespace}space"


class Comment(NamedTuple):
    story: Story
    quotation: Quotation
    lines: list[str]  # the first is set in bold


def with_comments(memo: WordFile, comments: Iterable[Comment]) -> bytes:
    """The memo's own tree is changed on the way."""
    if b"purl.oclc.org/ooxml" in memo.package.read(memo.main)[:4096]:
        raise UsageError("comments cannot be added to a Strict Open XML file: save the memo as a Word Document")
    changed = {memo.main: memo.root}
    root = _comments_part(memo, changed)
    first_number = max((integer(one.get(f"{W}id"), 0) for one in root), default=-1) + 1
    for number, (story, quotation, lines) in enumerate(comments, first_number):
        if story is memo.story:
            first = _run_at(memo, quotation.start, opens=True)
            last = _run_at(memo, quotation.end, opens=False)
        else:  # LibreOffice may not open a file that has a comment within a note
            first = last = parent_of(memo.marks[story])
            lines = [*lines, f"The quotation is in the note: {shown(clip(quotation.text, _QUOTE_CHARS))}"]
        identity, reference = {f"{W}id": str(number)}, etree.Element(f"{W}r")
        etree.SubElement(reference, f"{W}commentReference", identity)
        first.addprevious(etree.Element(f"{W}commentRangeStart", identity))
        last.addnext(reference)
        last.addnext(etree.Element(f"{W}commentRangeEnd", identity))
        _write(etree.SubElement(root, f"{W}comment", identity), lines)
    return _rewritten(memo.data, changed)


def _comments_part(memo: WordFile, changed: dict[str, Element]) -> Element:
    package = memo.package
    for name in package.related(memo.main, "comments"):
        changed[name] = package.xml(name)
        return changed[name]
    name, links = posixpath.join(posixpath.dirname(memo.main), "comments.xml"), relationships_part(memo.main)
    namespace = "http://schemas.openxmlformats.org/package/2006/relationships"
    changed[links] = (
        package.xml(links) if links in package else parse_xml(f'<Relationships xmlns="{namespace}"/>'.encode())
    )
    link = {"Id": "rIdQuoteComments", "Type": f"{R.strip('{}')}/comments", "Target": "comments.xml"}
    etree.SubElement(changed[links], f"{{{namespace}}}Relationship", link)
    types = changed[_TYPES] = package.xml(_TYPES)
    if not any(entry.get("PartName") == f"/{name}" for entry in types):
        etree.SubElement(
            types, types.tag.replace("}Types", "}Override"), PartName=f"/{name}", ContentType=_COMMENTS_TYPE
        )
    changed[name] = etree.Element(f"{W}comments", nsmap={"w": W.strip("{}")})
    return changed[name]


def _run_at(memo: WordFile, offset: int, *, opens: bool) -> Element:
    """The run that opens at the offset, or closes there. One that reaches across it is split."""
    index = memo.story.index_at(offset)
    wanted = offset - memo.story.paragraphs[index].start
    for node, text in text_nodes(memo.elements[index]):
        if text and (wanted < len(text) if opens else wanted <= len(text)):
            first, second = _split(node, wanted)
            return second if opens else first
        wanted -= len(text)
    raise AssertionError("a quotation lies within its paragraphs")


def _split(node: Element, offset: int) -> tuple[Element, Element]:
    """The runs on either side of a place in one of a run's children. At the run's own edge, both are that run."""
    run = parent_of(node)
    if 0 < offset < len(text := node.text or ""):
        rest = etree.Element(f"{W}t", {_SPACE: "preserve"})
        node.text, rest.text = text[:offset], text[offset:]
        node.set(_SPACE, "preserve")
        node.addnext(rest)
    moved = [node, *node.itersiblings()][bool(offset) :]
    if not moved or all(child in moved or child.tag == f"{W}rPr" for child in run):
        return run, run
    second = etree.Element(run.tag)
    second.extend([*map(copy.deepcopy, run.findall(f"{W}rPr")), *moved])
    run.addnext(second)
    return run, second


def _write(comment: Element, lines: list[str]) -> None:
    comment.attrib.update({f"{W}author": _AUTHOR, f"{W}date": timestamp(), f"{W}initials": "DD"})
    for number, line in enumerate(lines):
        run = etree.SubElement(etree.SubElement(comment, f"{W}p"), f"{W}r")
        if not number:
            etree.SubElement(etree.SubElement(run, f"{W}rPr"), f"{W}b")
        etree.SubElement(run, f"{W}t", {_SPACE: "preserve"}).text = printable(line)


def _rewritten(data: bytes, changed: dict[str, Element]) -> bytes:
    parts = {
        name.lower(): (name, etree.tostring(root, xml_declaration=True, encoding="UTF-8", standalone=True))
        for name, root in changed.items()
    }
    written = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as original, zipfile.ZipFile(written, "w", zipfile.ZIP_DEFLATED) as target:
        for entry in original.infolist():
            replaced = parts.pop(entry.filename.lower(), None)
            target.writestr(copy.copy(entry), replaced[1] if replaced else original.read(entry))
        for name, content in parts.values():
            target.writestr(name, content)
    return written.getvalue()
