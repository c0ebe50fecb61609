"""Clause numbers as Word shows them.

anydoc counts each list instance apart, while in Word the instances of one list definition share their counts. It also
writes "One" and "01" as "1", and gives nothing for the fields that number clauses in older precedents.
"""

import re
from collections import defaultdict
from dataclasses import replace

from lxml import etree

from dd_agents.extraction.drawings.drawingml import choose_alternates
from dd_agents.extraction.flow.numbering import LEVELS, ListCounter, ListLevel, NoteCounter, NoteStyle, NumberedList
from dd_agents.extraction.formats.word.docx.wordml import DELETIONS, W, WordStyles, child, is_on, value
from dd_agents.extraction.packages.zip_package import Element, integer, local_name
from dd_agents.extraction.symbol_fonts import symbol_text

_NOTE_REFERENCES = (f"{W}footnoteReference", f"{W}endnoteReference")
_UNUSED = ListLevel("none")
_FIGURES = [ListLevel("decimal", "".join(f"%{outer + 1}." for outer in range(index + 1))) for index in range(LEVELS)]


def _built_in(description: str) -> list[ListLevel]:
    formats = {"1": "decimal", "a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}
    return [
        ListLevel(formats[label.strip("().")], re.sub(r"\w", f"%{number}", label))
        for number, label in enumerate(description.split(), 1)
    ]


_OUTLINE = _built_in("I. A. 1. a) (1) (a) (i) (a) (i) (i)")
_FIELD_LISTS = {
    "AUTONUM": [ListLevel("decimal", f"%{index + 1}.") for index in range(LEVELS)],
    "AUTONUMLGL": _FIGURES,
    "AUTONUMOUT": _OUTLINE,
    "LEGALDEFAULT": _FIGURES,
    "OUTLINEDEFAULT": _OUTLINE,
    "NUMBERDEFAULT": _built_in("1) a) i) (1) (a) (i) 1. a. i. i."),
}


class ClauseNumbers:
    """Works out automatic numbers. Give it a story's paragraphs and number fields in order."""

    def __init__(self, root: Element | None, styles: WordStyles) -> None:
        if root is not None:
            choose_alternates(root)
        self._styles = styles
        self._definitions = {each.get(f"{W}abstractNumId"): each for each in _all(root, "abstractNum")}
        self._instances = {each.get(f"{W}numId"): each for each in _all(root, "num")}
        self._lists: dict[str | None, NumberedList | None] = {}
        self._counters: dict[tuple[str, str], ListCounter] = defaultdict(ListCounter)
        self._last: tuple[NumberedList, int] | None = None
        self.story = ""  # text boxes, notes and headers each count on their own

    def paragraph(self, properties: Element) -> tuple[str, int] | None:
        """The label and level of the paragraph with these properties, if it is in a list."""
        style, own = value(properties, "pStyle"), child(properties, "numPr")
        found = self._list(value(own, "numId") or self._styles.get(style, "pPr/numPr/numId"))
        if found is None:
            return None
        level = value(own, "ilvl")
        if level is None and style in found.styles:
            index = found.styles[style]
        else:
            index = integer(level or self._styles.get(style, "pPr/numPr/ilvl"), 0)
        if not 0 <= index < LEVELS:
            return None
        self._last = found, index
        return self._count(found, index), index + 1

    def field(self, instruction: str, properties: Element | None) -> str | None:
        """What a LISTNUM or AUTONUM field shows. Word saves no result for them."""
        kind, name = [*instruction.upper().replace('"', "").split(), "", ""][:2]
        switches = {key.lower(): int(number) for key, number in re.findall(r"\\([lsLS])\s*([0-9]{1,6})", instruction)}
        if kind.startswith("AUTONUM") and kind in _FIELD_LISTS:
            outline = self._styles.get(value(properties, "pStyle"), "pPr/outlineLvl")
            found, index = NumberedList(kind, _FIELD_LISTS[kind]), integer(outline, 0) % (LEVELS - 1)
        elif kind != "LISTNUM":
            return None
        elif name in _FIELD_LISTS or not self._last:
            name = name if name in _FIELD_LISTS else "NUMBERDEFAULT"
            found, index = NumberedList(name, _FIELD_LISTS[name]), 0
        else:
            found, index = self._last[0], self._last[1] + 1
        index = min(max(switches.get("l", index + 1), 1), LEVELS) - 1
        if "s" in switches:
            found.restarts[index] = switches["s"]
        label = self._count(found, index)
        return label.rstrip(".") if "\\e" in instruction else label

    def _count(self, found: NumberedList, index: int) -> str:
        return found.count(self._counters[self.story, found.definition], index)

    def _list(self, id: str | None) -> NumberedList | None:
        if id not in self._lists:
            self._lists[id] = self._load(id) if id and id != "0" and id in self._instances else None
        return self._lists[id]

    def _load(self, id: str) -> NumberedList:
        instance = self._instances[id]
        name = value(instance, "abstractNumId")
        if style := value(self._definitions.get(name), "numStyleLink"):
            linked = self._instances.get(self._styles.get(style, "pPr/numPr/numId"))
            name = value(linked, "abstractNumId") or name
        found = NumberedList(name or "", [_UNUSED] * LEVELS)
        for level in (*_all(self._definitions.get(name), "lvl"), *_all(instance, "lvl")):
            index = integer(level.get(f"{W}ilvl"), 0) % LEVELS
            found.levels[index] = _level(level)
            if style := value(level, "pStyle"):
                found.styles[style] = index
        for override in _all(instance, "lvlOverride"):
            if (start := value(override, "startOverride")) is not None:
                index = integer(override.get(f"{W}ilvl"), 0) % LEVELS
                found.restarts[index] = integer(start, 1)
                found.levels[index] = replace(found.levels[index], start=found.restarts[index])
        return found


def note_numbers(story: Element) -> dict[Element, str]:
    """The number that each reference to a note shows. It is empty where there is none, or it cannot be known."""
    numbers: dict[Element, str] = {}
    if next(story.iter(*_NOTE_REFERENCES), None) is None:
        return numbers
    sections, counter, section = list(story.iter(f"{W}sectPr")), NoteCounter(), 0
    last_paragraphs = {paragraph for each in sections for paragraph in each.iterancestors(f"{W}p")}
    for _, element in etree.iterwalk(story, events=("end",), tag=(f"{W}p", *_NOTE_REFERENCES)):
        if element in last_paragraphs:
            section += 1
        elif element.tag != f"{W}p":
            kind = local_name(element).removesuffix("Reference")
            options = child(sections[section], f"{kind}Pr") if section < len(sections) else None
            style = NoteStyle(
                value(options, "numFmt"), integer(value(options, "numStart"), 1), value(options, "numRestart")
            )
            is_deleted = next(element.iterancestors(*DELETIONS), None) is not None
            is_counted = not is_deleted and not is_on(element.get(f"{W}customMarkFollows"))
            numbers[element] = counter.next(kind, style, section) if is_counted else ""
    return numbers


def _all(root: Element | None, name: str) -> list[Element]:
    return [] if root is None else list(root.iter(W + name))


def _level(level: Element) -> ListLevel:
    look = child(level, "rPr")
    format, pattern = value(level, "numFmt") or "decimal", value(level, "lvlText") or ""
    if format == "custom":  # named by its first numbers, as "001, 002, 003, ..."
        format = next(level.iter(f"{W}numFmt")).get(f"{W}format", "")
    fonts = child(look, "rFonts")
    if format == "bullet" and fonts is not None:
        pattern = symbol_text(fonts.get(f"{W}ascii", ""), pattern)
    if is_on(value(look, "caps")):
        pattern = pattern.upper()
    return ListLevel(
        format,
        "" if is_on(value(look, "vanish")) else pattern,
        integer(value(level, "start"), 0),
        integer(value(level, "lvlRestart"), LEVELS),
        is_on(value(level, "isLgl")),
    )
