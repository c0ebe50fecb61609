"""Word's fields. Most are saved with their result, and a few show what Word works out as it opens the file."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from lxml import etree

from dd_agents.extraction.flow.items import AsideMarks
from dd_agents.extraction.flow.symbols import symbol_field
from dd_agents.extraction.flow.unprinted import field_address, mark_link
from dd_agents.extraction.formats.word.docx.numbers import ClauseNumbers
from dd_agents.extraction.formats.word.docx.wordml import DELETIONS, VAL, W, child, is_on, value
from dd_agents.extraction.packages.zip_package import Element, integer
from dd_agents.extraction.symbol_fonts import tick_box


@dataclass
class _Field:
    start: Element
    instruction: str = ""
    arguments: list[Element] = field(default_factory=list)  # text within the instruction, such as an IF's branches
    in_result: bool = False
    result: list[Element] = field(default_factory=list)


def read_fields(root: Element, marks: AsideMarks) -> Iterator[tuple[Element, str]]:
    """Give the start and instruction of each live field without a result.

    On the way, blank the text inside instructions, and mark the fields that are links.
    """
    for simple in list(root.iter(f"{W}fldSimple")):
        mark_link(list(simple.iter(f"{W}t")), field_address(simple.get(f"{W}instr", "")), marks)
        if not len(simple):
            simple.tag = f"{W}r"
            yield etree.SubElement(simple, f"{W}fldChar"), simple.get(f"{W}instr", "")
    etree.strip_tags(root, f"{W}fldSimple")
    if next(root.iter(f"{W}fldChar"), None) is None:
        return
    opened: list[_Field] = []
    for element in root.iter(f"{W}fldChar", f"{W}instrText", f"{W}t"):
        if not opened or element.tag == f"{W}fldChar":
            kind = element.get(f"{W}fldCharType")
            if kind == "begin":
                opened.append(_Field(element))
            elif opened and kind == "separate":
                opened[-1].in_result = True
            elif opened and kind == "end":
                ended = opened.pop()
                for text in ended.arguments:
                    text.text = ""
                mark_link(ended.result, field_address(ended.instruction), marks)
                if not ended.result and next(ended.start.iterancestors(*DELETIONS), None) is None:
                    yield ended.start, ended.instruction
        elif element.tag == f"{W}instrText":
            opened[-1].instruction += element.text or ""
        elif outer := next((each for each in opened if not each.in_result), None):
            outer.arguments.append(element)
        elif (element.text or "").strip():
            opened[-1].result.append(element)


def field_text(start: Element, instruction: str, paragraph: Element, numbers: ClauseNumbers) -> str | None:
    if (box := start.find(f"{W}ffData/{W}checkBox")) is not None:
        checked = value(box, "checked")
        return tick_box(is_on(value(box, "default") if checked is None else checked))
    if (menu := start.find(f"{W}ffData/{W}ddList")) is not None:
        entries = [entry.get(VAL) for entry in menu.iter(f"{W}listEntry")]
        return dict(enumerate(entries)).get(integer(value(menu, "result") or value(menu, "default"), 0))
    if match := re.match(r"\s*MACROBUTTON\s+\S+\s(.*)", instruction, re.I):
        return match[1]
    return symbol_field(instruction) or numbers.field(instruction, child(paragraph, "pPr"))
