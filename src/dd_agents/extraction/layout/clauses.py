"""Clause paths, such as "12.3(a)", and the depth of list items. A wrong path is worse than none."""

import re
from typing import NamedTuple

from dd_agents.extraction.layout.markers import DIVISION, LEADING_NUMBER, ROMAN, SIGNING, ends_clause, is_bullet
from dd_agents.model import Block, Page

_ITEM = re.compile(r"\s*(?:\((\w{1,6})\)|(\w{1,6})([.)])(?=\s))")
_ROMAN = re.compile(ROMAN)
_ROMAN_DIGITS = {"i": 1, "v": 5, "x": 10, "l": 50}
_ATTACHMENT = re.compile(r"(?i)(?:exhibit|schedule|annexe?|appendix|attachment|anlage)\b")
_NUMBERED_LIKE_CLAUSES = ("section", "clause")
_RUN_IN_CLAUSE = re.compile(r"[.:;] (?:Section )?[0-9]{1,2}\.[0-9]{0,2}\.? [A-Z]")
_INDENT = 4.0  # points


class _Item(NamedTuple):
    style: str
    value: int
    label: str
    left: float


def set_places(pages: list[Page]) -> None:
    reader = _Reader()
    number = 0
    for page in pages:
        if page.number != number + 1 or not page.method:
            reader = _Reader()
        number = page.number
        blocks = [block for block in page.blocks if block.layer == "body"]
        attachments = [
            b for b in blocks if b.kind == "heading" and _ATTACHMENT.match(b.text) and DIVISION.match(b.text)
        ]
        for index, block in enumerate(blocks):
            # A list of contents names several attachments, and a filing's own exhibit number comes before any clause.
            if len(attachments) == 1 and block is attachments[0] and index < 3 and reader.has_clauses:
                reader.open_attachment(block)
            else:
                reader.read(block, is_first=index == 0)


class _Reader:
    """Follows the numbering from block to block."""

    def __init__(self) -> None:
        self.has_clauses = False
        self._attachment: str | None = None
        self._clause: str | None = None
        self._major = 0  # the first part of the last clause number
        self._items: list[_Item] = []
        self._items_are_citable = True  # not so in a definition, or in a clause's second list
        self._left = 0.0  # text further left is not the clause's
        self._bullet_indents: list[float] = []
        self._is_mid_sentence = self._follows_colon = False

    def open_attachment(self, block: Block) -> None:
        division = DIVISION.match(block.text)
        name, _, number = division[0].partition(" ") if division else ("", "", "")
        suffix = re.match(r"-\w+", block.text[division.end() :]) if division else None
        self._attachment = f"{name.capitalize()} {number}{suffix[0] if suffix else ''}"
        self._start_clause(None, block)
        block.place = block.place or self._attachment

    def read(self, block: Block, is_first: bool) -> None:
        text = block.text
        goes_on = is_first and self._is_mid_sentence and block.kind == "paragraph"
        self._is_mid_sentence = block.kind in ("paragraph", "list_item") and not ends_clause(text)
        in_item = goes_on
        if block.kind == "list_item" and is_bullet(text.partition(" ")[0]):
            block.level = self._bullet_level(block)
        elif block.kind != "table" and not goes_on:
            self._bullet_indents = []
            in_item = self._read_numbers(block)
        if self._clause and block.kind != "table" and _RUN_IN_CLAUSE.search(text):
            self._start_clause(None, block)
        self._follows_colon = text.endswith(":")
        block.place = block.place or self._path(in_item)

    def _read_numbers(self, block: Block) -> bool:
        """Whether the block starts with a number of its own."""
        text = block.text
        end = self._read_clause(block)
        while (block.kind != "paragraph" or end) and (item := _ITEM.match(text, end)):
            if (end and not item[1]) or not self._enter(item[1] or item[2], item[3] or "()", _left(block)):
                break
            end = item.end()
        if end:
            if block.kind == "list_item":
                block.level = max(1, len(self._items) + (self._clause.count(".") + 1 if self._clause else 0))
        elif block.kind == "heading" or SIGNING.match(text) or _left(block) < self._left:
            self._start_clause(None, block)
        elif text[0] in '"“':
            self._items, self._items_are_citable = [], False
        return bool(end)

    def _read_clause(self, block: Block) -> int:
        """Where the number of the clause that the block starts ends, or 0."""
        text = block.text
        if division := DIVISION.match(text):
            rest = text[division.end() :].lstrip(" .:-–—")
            if _ATTACHMENT.match(text) or rest[:1].islower() or rest[:1] in (",", ";"):
                return 0
            name, _, number = division[0].partition(" ")
            is_plain = name.lower() in _NUMBERED_LIKE_CLAUSES and number[:1].isdigit()
            self._start_clause(number if is_plain else f"{name.capitalize()} {number}".strip(), block)
            return division.end()
        found = LEADING_NUMBER.match(text)
        if not found or block.kind == "paragraph" or (text[found.end() :].lstrip()[:1].isdigit()):
            return 0
        is_bare = "." not in found[0]
        if is_bare and int(found[1]) not in (1, self._major + 1, self._major + 2):  # "14 CFR Part 39" starts no clause
            return 0
        if (
            "." not in found[1]
            and self._clause
            and block.kind != "heading"
            and not self._is_next_clause(int(found[1]), block)
        ):
            return 0
        self._start_clause(found[1], block)
        self._major = int(found[1].partition(".")[0])
        return found.end()

    def _is_next_clause(self, number: int, block: Block) -> bool:
        """A plain "3." may also be an item of a list within the clause."""
        for item in self._items:
            if item.style == "1." and item.value + 1 == number:
                return number == self._major + 1 and _left(block) < item.left - _INDENT
        clause = self._clause or ""
        if not clause[:1].isdigit():
            return False
        return number > self._major or not ("." in clause or self._items or self._follows_colon)

    def _start_clause(self, clause: str | None, block: Block) -> None:
        self._clause, self._items, self._items_are_citable = clause, [], True
        self._left = _left(block) - 2 * _INDENT if block.kind == "list_item" else 0.0
        self.has_clauses = self.has_clauses or clause is not None

    def _enter(self, label: str, punctuation: str, left: float) -> bool:
        """(i) follows (h) as a letter, and anything else as a numeral."""
        readings = [_Item(style + punctuation, value, label, left) for style, value in _readings(label)]
        if not readings:
            return False
        for depth in reversed(range(len(self._items))):
            for item in readings:
                if (item.style, item.value - 1) == self._items[depth][:2]:
                    self._items[depth:] = [item]
                    return True
        item = min(readings, key=lambda reading: reading.value)
        depth = next((i for i, other in enumerate(self._items) if other.style == item.style), len(self._items))
        is_restart = depth < len(self._items) and item.value <= self._items[depth].value
        # An item out of turn at a new depth may belong under one that ran in with the text before it.
        if is_restart or (depth == len(self._items) and item.value > 2):
            self._items_are_citable = False
        self._items[depth:] = [item]
        return True

    def _bullet_level(self, block: Block) -> int:
        left = _left(block)
        while self._bullet_indents and self._bullet_indents[-1] > left - _INDENT:
            self._bullet_indents.pop()
        self._bullet_indents.append(left)
        return len(self._bullet_indents)

    def _path(self, in_item: bool) -> str | None:
        if self._clause is None:
            return self._attachment
        items = self._items if in_item and self._items_are_citable else []
        path = self._clause + "".join([f"({item.label})" for item in items])
        if self._attachment is None:
            return path
        return f"{self._attachment}, {'clause ' if path[0].isdigit() else ''}{path}"


def _left(block: Block) -> float:
    return block.box[0] if block.box else 0.0


def _readings(label: str) -> list[tuple[str, int]]:
    """The styles of counting that the label may belong to, each with its value in that style."""
    if label.isdecimal():
        return [("1", int(label))]
    lower = label.lower()
    readings = []
    if label.isascii() and lower == lower[0] * len(lower):
        readings.append(("a" if label.islower() else "A", ord(lower[0]) - ord("a") + 1 + 26 * (len(lower) - 1)))
    if _ROMAN.fullmatch(lower):
        digits = [_ROMAN_DIGITS[letter] for letter in lower]
        value = sum(-digit if digit < after else digit for digit, after in zip(digits, [*digits[1:], 0], strict=True))
        readings.append(("i" if label.islower() else "I", value))
    return readings
