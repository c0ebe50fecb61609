"""Words that were taken out of a document, and places that were never filled in."""

import re
from functools import lru_cache

from dd_agents.facts.opening import Subject, is_legend
from dd_agents.model.placeholders import REDACTION
from dd_agents.structure.outline import SIGNATURES

_PLACEHOLDER = re.compile(
    r"\[ ?(?:[●•▪◦]+|_{2,}|(?i:insert|tbd|tbc|to be (?:agreed|confirmed|determined|inserted)|"
    r"date|name|amount|betrag|datum)\b[^\[\]]{0,60}) ?\]|\[(?<=[$€£]\[) *\]|\[ {0,12}\](?=,? ?(?:%|20\d\d|day))"
    r"|_(?<!_.)_{2,}(?=,? ?(?:%|(?:19|20)[\d_]|days?\b|months?\b|years?\b|shares\b|\(|, an? ))"
    r"|_(?<=[$€£]_)_{2,}|_(?<=[$€£] _)_{2,}|_(?<=(?:EUR|USD|GBP|CHF) _)_{2,}"
)
_LONGEST_LEGEND = 600  # characters
_ALONE = re.compile(r"[*\s]+")
_is_legend = lru_cache(maxsize=256)(is_legend)  # one stands on every page, and a line may have many marks


def find_redactions(subject: Subject) -> list[tuple[int, int]]:
    """Without the marks in a note that explains them, and without a row of stars that only divides the text."""
    text, found = subject.text, []
    for mark in REDACTION.finditer(text):
        line = subject.body.lines[subject.body.line_at(mark.start())].text
        is_divider = mark[0][0] == "*" and (_ALONE.fullmatch(line) or (line.startswith(mark[0]) and line.endswith("*")))
        if not (is_divider or (len(line) < _LONGEST_LEGEND and _is_legend(line))):
            found.append(mark.span())
    return found


def find_placeholders(subject: Subject) -> list[tuple[int, int]]:
    """In the terms only, since forms and signature blocks are meant to be filled in later."""
    found = []
    for mark in _PLACEHOLDER.finditer(subject.text, 0, subject.terms_end):
        position = subject.body.position(mark.start())
        division = subject.outline.at(position)
        is_typed_over = subject.text[mark.start() - 1 : mark.start()].isalnum()
        if not (division and (division.attachment or division.part == SIGNATURES)) and not is_typed_over:
            found.append(mark.span())
    return found
