"""The styles and lists of a Word 97-2003 file."""

import re
from dataclasses import replace

from dd_agents.extraction.flow.numbering import LEVELS, ListLevel, NoteStyle, NumberedList
from dd_agents.extraction.formats.word.doc.looks import FONT, HIDDEN, is_on
from dd_agents.extraction.formats.word.doc.structures import (
    DocFile,
    Properties,
    TablePart,
    counted_string,
    number,
    properties,
)
from dd_agents.extraction.symbol_fonts import symbol_text

_FORMATS = {
    **dict(enumerate(("decimal", "upperRoman", "lowerRoman", "upperLetter", "lowerLetter", "ordinal"))),
    6: "cardinalText",
    7: "ordinalText",
    9: "chicago",
    11: "japaneseCounting",
    18: "decimalEnclosedCircle",
    20: "aiueoFullWidth",
    21: "irohaFullWidth",
    22: "decimalZero",
    23: "bullet",
    24: "ganada",
    25: "chosung",
    30: "ideographTraditional",
    33: "taiwaneseCounting",
    37: "chineseCounting",
    39: "chineseCountingThousand",
    46: "arabicAlpha",
    47: "hebrew2",
    48: "arabicAbjad",
    58: "russianLower",
    59: "russianUpper",
    255: "none",
}
_LIST_SIZE, _LEVEL_SIZE, _INSTANCE_SIZE = 28, 28, 16
_PARAGRAPH_STYLE = 1
# A section's codes for the format, the first number and the restart, and where the file's settings have the last two.
_NOTE_PROPERTIES = {"footnote": (0x5040, 0x503F, 0x303C, 2), "endnote": (0x5042, 0x5041, 0x303E, 52)}
_RESTARTS = {1: "eachSect", 2: "eachPage"}


def read_styles(file: DocFile) -> list[Properties]:
    """Each style's properties, with those that it inherits."""
    data = file.part(TablePart.STYLES)
    position, own = 2 + number(data), []
    for _ in range(number(data, 2)):
        style = data[position + 2 : (position := position + 2 + number(data, position))]
        kind = number(style, 2) & 15
        found: Properties = {}
        start = counted_string(style, number(data, 4))[1] + 2
        for skip in (2, 0) if kind == _PARAGRAPH_STYLE else (0,):
            start += start % 2
            found |= properties(style[start + 2 + skip : (start := start + 2 + number(style, start))])
        own.append((number(style, 2) >> 4, found))
    styles = []
    for base, found in own:
        seen = set()
        while base < len(own) and base not in seen:
            seen.add(base)
            base, found = own[base][0], own[base][1] | found
        styles.append(found)
    return styles


def read_lists(file: DocFile) -> dict[int, NumberedList]:
    """The list instances, by the number with which paragraphs name them."""
    start, end = file.locate(TablePart.LISTS)
    count = number(file.table, start) if end > start else 0
    position = start + 2 + count * _LIST_SIZE  # the levels follow, outside the stated size
    definitions: dict[bytes, list[ListLevel]] = {}
    for entry in range(start + 2, position, _LIST_SIZE):
        definitions[file.table[entry : entry + 4]] = levels = [ListLevel("none")] * LEVELS
        for index in range(1 if file.table[entry + 26] & 1 else 9):
            levels[index], position = _level(file, file.table, position)
    data = file.part(TablePart.LIST_INSTANCES)
    position, lists = 4 + number(data) * _INSTANCE_SIZE, {}
    for id, entry in enumerate(range(4, position, _INSTANCE_SIZE), 1):
        name = data[entry : entry + 4]
        lists[id] = found = NumberedList(name.hex(), list(definitions.get(name, [ListLevel("none")] * LEVELS)))
        position += 4
        for _ in range(data[entry + 12]):
            first, switches = number(data, position, 4), data[position + 4]
            index, position = (switches & 15) % LEVELS, position + 8
            if switches & 0x20:
                found.levels[index], position = _level(file, data, position)
                first = found.levels[index].start
            if switches & 0x10:
                found.restarts[index] = first
                found.levels[index] = replace(found.levels[index], start=first)
    return lists


def note_style(file: DocFile, kind: str, section: Properties) -> NoteStyle:
    """How a section numbers its footnotes or endnotes. Word 97 kept the start and the restart for the whole file."""
    format, start, restart, offset = _NOTE_PROPERTIES[kind]
    packed = number(file.part(TablePart.SETTINGS), offset)
    return NoteStyle(
        _FORMATS.get(number(section[format])) if format in section else None,
        number(section.get(start, b"")) or packed >> 2 or 1,
        _RESTARTS.get(number(section[restart]) if restart in section else packed & 3),
    )


def _level(file: DocFile, data: bytes, position: int) -> tuple[ListLevel, int]:
    entry = data[position : position + _LEVEL_SIZE]
    look = position + _LEVEL_SIZE + entry[25]
    text, end = counted_string(data, look + entry[24])
    pattern = re.sub("[\x00-\x08]", lambda level: f"%{ord(level[0]) + 1}", text)
    format, own = _FORMATS.get(entry[4], "decimal"), properties(data[look : look + entry[24]])
    if is_on(own, HIDDEN):
        pattern = ""
    elif format == "bullet":
        pattern = symbol_text(file.font(own.get(FONT)), pattern)
    restart_after = entry[26] if entry[5] & 8 else LEVELS
    return ListLevel(format, pattern, number(entry, 0, 4), restart_after, bool(entry[5] & 4)), end
