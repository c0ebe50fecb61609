"""The path of headings and clause numbers by which a paragraph is cited where there are no pages."""

import re
from itertools import takewhile
from typing import NamedTuple

SEPARATOR = " > "

# Words that open a division of a contract, outermost first.
_DIVISIONS = (
    "schedule|exhibit|annex|annexure|appendix|attachment|anlage|anhang|annexe|anexo|allegato|bijlage",
    "part|chapter|title|teil|kapitel|partie|chapitre",
    "article|artikel|artículo|articolo",
    "section|clause|§",
)
_NAMED = re.compile(
    rf"(?i:{'|'.join(f'({words})' for words in _DIVISIONS)})\s*"
    r"(?P<number>\d+(?:\.\d+)*[A-Z]?|(?<=\s)(?:[IVXLC]+|[A-Z]))\b"
)
_TYPED = re.compile(
    r"(?:\d{1,3}(?:\.\d{1,3})*\.|\d{1,3}(?:\.\d{1,2})+(?=\s+[^\sa-z\d%])|\(?(?:\d{1,2}|[a-zA-Z]|[ivx]{2,5})\)"
    r"|\((?P<twice>[a-z])(?P=twice)\))(?=\s+\S)"
)
_VALUE = re.compile(r"\d+(?:\.\d+)*|[^\W\d_]+")
_CONTENTS_ENTRY = re.compile(r"[^\W\d].*[\s.](?:\d{1,3}|[ivx]{1,4}|[A-Z]-\d+)$")
_RUN_IN_TITLE = re.compile(r"(?: [^\s.]+){1,6}(?=\. [^\sa-z])")
_HEADING_CHARS = 200
_TITLE_CHARS = 80
_NUMBER_RANK = 3
_ITEM_RANK = 20


class _Entry(NamedTuple):
    name: str
    heading: int
    level: int = 0  # in an automatic list
    style: str = ""  # equal for siblings, as "(a)" for "(b)" and "(c)"
    rank: int = -1  # lower is further out
    value: str = ""
    is_item: bool = False  # of a list, so that unnumbered text after it may be no part of it


def reads_as_title(text: str, label: str) -> bool:
    """Contracts set whole clauses in heading styles, to get their numbers."""
    words = text[len(label) :].split()
    if len(text) > _HEADING_CHARS or not words:
        return len(text) <= _HEADING_CHARS
    ends_like_clause = words[-1][-1] in ",;:" or words[-1] in ("and", "or") or (text[-1] == "." and len(words) > 8)
    return not (label and (ends_like_clause or words[0].islower()))


class ClausePath:
    """Follows a document paragraph by paragraph."""

    def __init__(self) -> None:
        self._open: list[_Entry] = []
        self._after_attachment = False
        self.place: str | None = None

    def advance(self, text: str, heading: int, label: str, level: int) -> None:
        """`text` starts with `label`, the automatic number if there is one; otherwise a typed number is looked for."""
        label = label or _typed_label(text, heading)
        entry = self._entry(text, heading, label, level) if _VALUE.search(label) else None
        if entry is None and heading:
            entry = _Entry(_shorten(text), heading)
        is_attachment = entry is not None and entry.rank == 0
        before = self._open[:]
        if is_attachment and self._after_attachment and not heading:
            self._open.clear()  # one after another, they are only a list of the attachments
        elif entry:
            del self._open[self._depth(entry) :]
            self._open.append(entry)
        elif not level:
            # Unnumbered text after "(c)" may close the whole list, so only the clause above is certain.
            while self._open and self._open[-1].is_item:
                self._open.pop()
        self._after_attachment = is_attachment
        if self._open != before:
            self.place = SEPARATOR.join(each.name for each in self._open) or None

    def cross_table(self, numbered: list[tuple[str, str, int]]) -> str | None:
        """Pass a table with these texts, labels and levels in its first column, and give the path that holds them all.

        Some contracts are set in a table. Rows that are merely counted, without a number like 4.2, open no clause.
        """
        if not any(re.search(r"\d\.\d", label) for _, label, _ in numbered):
            self.advance("", 0, "", 0)
            return self.place
        common: list[_Entry] | None = None
        for text, label, level in numbered:
            self.advance(text, 0, label, level)
            pairs = zip(self._open if common is None else common, self._open, strict=False)
            common = [entry for entry, _ in takewhile(lambda pair: pair[0] is pair[1], pairs)]
        return SEPARATOR.join(each.name for each in common or ()) or None

    def _entry(self, text: str, heading: int, label: str, level: int) -> _Entry:
        named = _NAMED.match(label)
        value = named["number"] if named else _VALUE.findall(label)[-1]
        if "." in value and not (named and named[1]):
            style, rank = f"1{'.1' * value.count('.')}", _NUMBER_RANK + value.count(".")
        elif named:
            rank = next(index for index, word in enumerate(named.groups()) if word)
            style = _DIVISIONS[rank]
        elif value.isdigit() and ")" not in label:
            style, rank = "1", _NUMBER_RANK
        else:
            style, rank = self._item_style(label, value, level), _ITEM_RANK
        is_title = len(text) <= _TITLE_CHARS and (heading or (rank <= _NUMBER_RANK and text[-1] not in ".;:,"))
        run_in = rank <= _NUMBER_RANK and _RUN_IN_TITLE.match(text, len(label))
        name = text.rstrip(".") if is_title else text[: run_in.end()] if run_in else label.rstrip(".")
        is_item = rank == _ITEM_RANK or (style == "1" and not (is_title or run_in or text.endswith(":")))
        return _Entry(_shorten(name), heading, level, style, rank, value, is_item and not heading)

    def _item_style(self, label: str, value: str, level: int) -> str:
        """ "(i)" is a letter when it follows "(h)" at its own level, and otherwise a Roman numeral."""
        if value.isdigit():
            return label.replace(value, "1")
        letters = label.replace(value, "a" if value.islower() else "A")
        if value.lower().strip("ivx"):
            return letters
        numerals = label.replace(value, "i" if value.islower() else "I")
        for each in reversed(self._open):
            if each.style == numerals and value.lower() != "i":
                break
            if each.style == letters and _follows(value, each.value) and (level <= each.level or not each.level):
                return letters
        return numerals

    def _depth(self, entry: _Entry) -> int:
        """How many of the open entries hold `entry`."""
        for index, each in enumerate(self._open):
            if _ends(each, entry):
                return index
        return len(self._open)


def _ends(each: _Entry, entry: _Entry) -> bool:
    """Whether `entry` is a sibling of `each`, or further out."""
    if entry.rank == 0:
        return not (each.heading and each.heading < entry.heading)
    if not entry.style:
        return each.heading >= entry.heading if each.heading else each.rank > 0 or entry.heading == 1
    if not each.style:
        return bool(entry.heading) and each.heading >= entry.heading
    if each.rank == 0 or entry.value.startswith(each.value + "."):
        return False
    if each.heading and entry.heading:
        return each.heading >= entry.heading
    if each.level and entry.level > each.level and entry.rank in (_NUMBER_RANK, _ITEM_RANK):
        return False
    if entry.style == "1" and not entry.heading and (each.heading or each.rank > _NUMBER_RANK):
        # A list that starts again inside a clause is not the next clause.
        return _follows(entry.value, each.value.partition(".")[0]) or (each.rank == _ITEM_RANK and not each.heading)
    return each.style == entry.style or each.rank > entry.rank


def _follows(value: str, previous: str) -> bool:
    if value.isdecimal() and previous.isdecimal():
        return int(value[:9]) == int(previous[:9]) + 1
    return len(value) == len(previous) and ord(value[0]) == ord(previous[0]) + 1


def _typed_label(text: str, heading: int) -> str:
    match = _NAMED.match(text) or _TYPED.match(text)
    if not match:
        return ""
    rest = text[match.end() :].lstrip(" .:–—-")
    if not heading and len(rest) <= 2 * _TITLE_CHARS and rest[-1:].isalnum() and _is_contents_entry(rest):
        return ""
    # "Section 4 applies" and "Section 4(b)" mention a clause and do not open one.
    if match.re is _NAMED and (rest[:1].islower() or text[match.end() : match.end() + 1] in ("(", ",")):
        return ""
    return match[0]


def _is_contents_entry(title: str) -> bool:
    return title.isdecimal() or bool(_CONTENTS_ENTRY.search(title))


def _shorten(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _TITLE_CHARS else text[:_TITLE_CHARS].rsplit(" ", 1)[0] + "…"
