"""Whether what stands between two words of a quote differs from the source in typography alone."""

import re
from collections.abc import Container
from typing import NamedTuple

import regex

from dd_agents.citations.words import UNSPACED
from dd_agents.model.amounts import YEAR
from dd_agents.model.folding import BULLETS, OPTIONAL_SPACE, SOFT_HYPHEN, plain_marks
from dd_agents.model.superscripts import SUPERSCRIPT_DIGITS

# A form's ● and ○ say which answer was chosen, and a direction override shows 12 as 21.
_NEVER_ADDED = re.compile(rf"[{BULLETS}\uf000-\uf0ff\u202d\u202e]")
_LINE_END_HYPHEN = re.compile(rf"-?{SOFT_HYPHEN}\s*|-[ \n]+")
_STRUCTURE = r"(?:#{1,6}|>+|[-*+·])\s+"
_LEADING_STRUCTURE = re.compile(rf"(?<=\n)[ ]*(?:{_STRUCTURE})+")
_ANY_STRUCTURE = re.compile(rf"(?<=\s)(?:{_STRUCTURE})+")
_COULD_BE_SIGN = regex.compile(r"[-+>]\s*\p{Sc}?\s*$")
_SIGN = regex.compile(r"(?<![0a)\]%-])(?:--?|−)(?=\p{Sc}?\.?0$)")
_DECIMAL = re.compile(r"(?<![a.])[.,](?=0$)")
_STANDALONE_RUN = re.compile(r"(?<=\s)[*_]+(?=\s)|(?<=0)[*_]+(?=0)|(?<=[0a])[*_](?=[0a])")
_IGNORED = re.compile(rf"""(?:\. ?){{5,}}|[\s'"•*_{SOFT_HYPHEN}{OPTIONAL_SPACE}]""")
_DASHES = re.compile("[-−]+")
_SEPARATOR = re.compile(r"""[\s"•]|\.{5}""")
_YEAR = re.compile(rf"{YEAR}\b")
_OPENING_QUOTE = re.compile(r"""(?<!\w)['"]\S""")
_RAISED = re.compile(rf"\([{SUPERSCRIPT_DIGITS}]+\)|[{SUPERSCRIPT_DIGITS}]+(?:,[{SUPERSCRIPT_DIGITS}]+)*")
_SQUARED_UNIT = re.compile(r"(?<![^\W\d])(?:[kcm]?m|ft|yd|in)$")
_UNSPACED = regex.compile(UNSPACED)


class Surroundings(NamedTuple):
    """The source on either side of a gap. At the edge of a quote, the outer side is empty."""

    before: str
    after: str
    footnotes: Container[str]  # the raised numbers that have a note nearby
    opens_item: bool = False  # the word after it is the first of a list item


def same_marks(quoted: str, source: str, surroundings: Surroundings, *, starts_line: bool = False) -> bool:
    if any(mark not in source for mark in _NEVER_ADDED.findall(quoted)):
        return False
    quoted, source = plain_marks(quoted), plain_marks(source)
    if quoted == source:
        return True
    if _is_foot_or_inch(source, surroundings) and quoted[:1] != source[0]:
        return False
    quoted_forms, source_forms = {quoted}, {source, without_footnote_marks(source, surroundings)}
    if "\t" in source and surroundings.before:  # `Revenue: 12,480` for two cells
        quoted_forms.add(quoted.replace(": ", " ", 1))
    if starts_line or "\n" in source:
        # Markdown opens a line with marks of its own; but before a number, a dash or `>` may be a sign.
        before_number = surroundings.after[:1].isdigit()
        if surroundings.opens_item or "•" in source or not (before_number and _COULD_BE_SIGN.search(quoted)):
            marked = quoted if surroundings.before else "\n" + quoted
            quoted_forms |= {_LEADING_STRUCTURE.sub("", marked), _ANY_STRUCTURE.sub(" ", marked)}
        if not (before_number and _COULD_BE_SIGN.search(source)):
            source_forms |= {_LEADING_STRUCTURE.sub("", form) for form in source_forms}
    return not _meanings(quoted_forms, surroundings).isdisjoint(_meanings(source_forms, surroundings))


def without_footnote_marks(gap: str, surroundings: Surroundings) -> str:
    """A quote may leave out a footnote mark, but not a power: `m²`, or `10⁶` where there is no note 6."""

    def keep_power(raised: re.Match[str]) -> str:
        if raised.start() == 0 and raised[0][0] != "(":
            if _SQUARED_UNIT.search(surroundings.before):
                return raised[0]
            if surroundings.before[-1:].isdigit() and raised[0] not in surroundings.footnotes:
                return raised[0]
        return ""

    return _RAISED.sub(keep_power, gap)


def _is_foot_or_inch(gap: str, surroundings: Surroundings) -> bool:
    closes_nothing = gap[:1] in ("'", '"') and surroundings.before[-1:].isdigit()
    return closes_nothing and not _OPENING_QUOTE.search(plain_marks(surroundings.before))


def _meanings(gaps: set[str], surroundings: Surroundings) -> set[str]:
    """What the gaps may stand for: their marks, " " for a mere break between words, or "" for none."""
    left, right = _kind(surroundings.before[-1:]), _kind(surroundings.after[:1])
    # Beside a number, or in a script without spaces, a space does not change what the words are.
    spacing_is_free = (
        left != right or not left or bool(_UNSPACED.search(surroundings.before[-1] + surroundings.after[0]))
    )
    meanings = set()
    for gap in gaps:
        if left == right == "a" and _LINE_END_HYPHEN.fullmatch(gap):
            meanings |= {"", "-"}
        elif left and right and gap == "'":
            meanings.add(gap)
        elif gap == "," and left == "0" and _YEAR.match(surroundings.after):
            meanings.add(gap)  # a date that lost its space
        elif marks := _marks(left, gap.replace(SOFT_HYPHEN, ""), right):
            meanings.add(marks)
        elif spacing_is_free or (gap and not gap.strip(OPTIONAL_SPACE) and left == "a"):
            meanings |= {"", " "}
        else:
            meanings.add(" " if _SEPARATOR.search(gap) else "")
    return meanings


def _marks(left: str, gap: str, right: str) -> str:
    """The marks that carry meaning. One whose meaning depends on touching a number gets a letter of its own."""
    text = _SIGN.sub("S", left + gap + right)
    text = _DECIMAL.sub(lambda mark: "D" + mark[0], text)
    text = _STANDALONE_RUN.sub("R", text)
    return _DASHES.sub("-", _IGNORED.sub("", text[len(left) : len(text) - len(right)]))


def _kind(character: str) -> str:
    return "" if not character else "0" if character.isdecimal() else "a"
