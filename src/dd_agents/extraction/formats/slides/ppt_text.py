"""The text of PowerPoint 97-2003 shapes with its formatting, as [MS-PPT] describes it."""

import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import zip_longest

from dd_agents.errors import ReadError
from dd_agents.extraction.drawings.office_art import ArtRecord, records
from dd_agents.extraction.drawings.shape_text import A, run_and_look
from dd_agents.extraction.formats.slides.bullets import AutoNumber
from dd_agents.extraction.packages.zip_package import Package, parse_xml

Settings = dict[str, int]

_TEXT_HEADER, _TEXT_CHARS, _TEXT_STYLES, _TEXT_BYTES = 3999, 4000, 4001, 4008
_LINK, _LINK_ATOM, _LINK_RANGE = 4082, 4083, 4063
_PROG_TAGS, _BINARY_TAG_DATA = 5000, 5003
_META_CHARACTERS = (4056, 4087, 4088, 4089, 4090, 4117)  # an asterisk that stands for a number, date or footer
_FIRST_DERIVED_KIND = 5  # from here on, a master's styles name the level that each is for

# The optional fields of each structure in order: the bits of its mask that bring the field, its size and its name.
_PARAGRAPH = [(0xF, 2, "switches"), (0x80, 2, "bullet"), (0x10, 2, "bullet font"), (0x40, 2, ""), (0x20, 4, "")]
_PARAGRAPH += [(bits, 2, "") for bits in (0x800, 0x1000, 0x2000, 0x4000, 0x100, 0x400, 0x8000)]
_PARAGRAPH += [(0x100000, 2, "list"), (0x10000, 2, ""), (0xE0000, 2, ""), (0x200000, 2, "")]
_RUN = [(0xFFFF, 2, "switches"), (0x10000, 2, "font"), (0x200000, 2, ""), (0x400000, 2, "")]
_RUN += [(0x800000, 2, "symbol font"), (0x20000, 2, "size"), (0x40000, 4, "colour"), (0x80000, 2, "position")]
_NEWER_PARAGRAPH = [(0x800000, 2, ""), (0x2000000, 2, "is numbered"), (0x1000000, 4, "scheme")]
_NEWER_RUN = [(0x100000, 4, "")]
_LANGUAGE = [(0x1, 2, ""), (0x2, 2, ""), (0x4, 2, ""), (0x40, 2, ""), (0x20, 4, ""), (0x200, 4, "list")]
_SWITCHES = {"has bullet": 0x1, "has bullet font": 0x2, "struck": 0x100}  # only LibreOffice writes the last

_SCHEMES = """alphaLcPeriod alphaUcPeriod arabicParenR arabicPeriod romanLcParenBoth romanLcParenR romanLcPeriod
    romanUcPeriod alphaLcParenBoth alphaLcParenR alphaUcParenBoth alphaUcParenR arabicParenBoth arabicPlain
    romanUcParenBoth romanUcParenR ea1ChsPlain ea1ChsPeriod circleNumDbPlain circleNumWdWhitePlain"""
_USUAL_SCHEME = 0x10003  # figures with a full stop, from 1


@dataclass
class TextBody:
    """The text of one shape. Its lists have an entry for each character, and may be short."""

    kind: int  # of placeholder
    characters: list[str] = field(default_factory=list)
    paragraph_settings: list[Settings] = field(default_factory=list)
    run_settings: list[Settings] = field(default_factory=list)
    links: dict[int, int] = field(default_factory=dict)  # the id of each character's link
    numbers: list[AutoNumber | None] = field(default_factory=list)  # by the index that a paragraph's first run has

    def strike(self, newer_form: bytes) -> bool:
        """Strike out what the shape's newer form does. False if that does not fit the text.

        PowerPoint's own records cannot say so, and since 2007 it saves such a shape in the form of pptx too.
        """
        struck = _struck_characters(newer_form) if newer_form else []
        if not struck or len(struck) != len(self.characters):
            return not struck
        pairs = zip_longest(self.run_settings[: len(struck)], struck)
        self.run_settings = [(own or {}) | {"struck": is_struck} for own, is_struck in pairs]
        return True


def text_bodies(run: Iterable[ArtRecord]) -> list[TextBody]:
    found: list[TextBody] = []
    link = 0
    for record in run:
        if record.kind == _TEXT_HEADER:
            found.append(TextBody(record.number()))
        elif not found:
            continue
        characters = found[-1].characters
        if record.kind == _TEXT_BYTES:
            characters += str(record.body, "latin-1")
        elif record.kind == _TEXT_CHARS:  # an entry for each unit of UTF-16, since that is what the styles count
            for each in str(record.body, "utf-16-le", "replace"):
                characters += [each, ""] if each > "\uffff" else each
        elif record.kind == _TEXT_STYLES:
            _read_styles(found[-1], _Fields(record))
        elif record.kind in _META_CHARACTERS and characters[record.number() : record.number() + 1] == ["*"]:
            characters[record.number()] = ""
        elif record.kind == _LINK:
            link = next((atom.number(4) for atom in record.children(_LINK_ATOM)), 0)
        elif record.kind == _LINK_RANGE:
            found[-1].links |= dict.fromkeys(range(record.number(), min(record.number(4), len(characters))), link)
    return found


def _read_styles(body: TextBody, fields: "_Fields") -> None:
    size = len(body.characters) + 1
    for settings in (body.paragraph_settings, body.run_settings):
        while len(settings) < size and not fields.at_end:
            count = min(fields.number(4), size - len(settings))
            is_run = settings is body.run_settings
            settings += [
                fields.settings(_RUN) if is_run else {"level": fields.number(2)} | fields.settings(_PARAGRAPH)
            ] * count


def master_levels(record: ArtRecord) -> list[tuple[Settings, Settings]]:
    """The paragraph and run settings that a master gives to each level of one kind of text."""
    fields = _Fields(record)
    levels: list[tuple[Settings, Settings]] = [({}, {})]
    for _ in range(min(fields.number(2), 5)):
        fields.number(2 * (record.instance >= _FIRST_DERIVED_KIND))
        levels.append((levels[-1][0] | fields.settings(_PARAGRAPH), levels[-1][1] | fields.settings(_RUN)))
    return levels[1:]


def newer_records(holder: ArtRecord, kind: int) -> Iterator[ArtRecord]:
    """Records of a kind that PowerPoint 2000 or later added, in the tags where older versions pass them over."""
    blobs = (blob for tags in holder.descendants(_PROG_TAGS) for blob in tags.descendants(_BINARY_TAG_DATA))
    for blob in blobs:
        if kind.to_bytes(2, "little") in bytes(blob.body):
            yield from (each for each in records(blob.body) if each.kind == kind)


def auto_numbers(record: ArtRecord) -> list[AutoNumber | None]:
    fields, numbers = _Fields(record), []
    while not fields.at_end:
        own = fields.settings(_NEWER_PARAGRAPH) | fields.settings(_NEWER_RUN) | fields.settings(_LANGUAGE)
        start, scheme = divmod(own.get("scheme", _USUAL_SCHEME), 0x10000)
        name = "".join(_SCHEMES.split()[scheme : scheme + 1])
        numbers.append(AutoNumber(name, start) if own.get("is numbered") else None)
    return numbers


def _struck_characters(newer_form: bytes) -> list[bool]:
    """For each character, whether it is struck through; or nothing, if none is."""
    try:
        with Package(io.BytesIO(newer_form)) as package:
            markup = package.read("drs/shapexml.xml")
        if b"sngStrike" not in markup and b"dblStrike" not in markup:
            return []
        root = parse_xml(markup)
    except ReadError:
        return []
    struck: list[bool] = []
    for paragraph in root.iter(f"{A}p"):
        for piece in paragraph.iterchildren(f"{A}r", f"{A}br", f"{A}fld"):
            length = len(piece.findtext(f"{A}t") or "") if piece.tag == f"{A}r" else 1
            struck += [run_and_look("", piece.findall(f"{A}rPr"))[1].struck] * length
        struck.append(False)
    return struck[:-1] if any(struck) else []


class _Fields:
    def __init__(self, record: ArtRecord) -> None:
        self._record, self._position = record, 0

    @property
    def at_end(self) -> bool:
        return self._position >= len(self._record.body)

    def number(self, size: int) -> int:
        self._position += size
        return self._record.number(self._position - size, size)

    def settings(self, layout: list[tuple[int, int, str]]) -> Settings:
        mask, found = self.number(4), {}
        for bits, size, name in layout:
            if mask & bits:
                found[name] = self.number(size)
                self._position += 4 * found[name] if name == "list" else 0
        switches = found.pop("switches", 0)
        found |= {name: switches & bit for name, bit in _SWITCHES.items() if mask & bit}
        return found | {"number index": switches >> 10 & 15}
