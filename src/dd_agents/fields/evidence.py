"""Each value checked against its page by the citation verifier."""

import re
from collections.abc import Iterator
from datetime import date
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from dd_agents.citations.verify import QuoteChecker
from dd_agents.model import Block, Document, Page
from dd_agents.model.amounts import CURRENCY_SIGNS

_MONTHS = (
    "January February March April May June July August September October November December",
    "Januar Februar März April Mai Juni Juli August September Oktober November Dezember",
    "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
)
_CONTEXT_CHARACTERS = 60


class Evidence(Struct, omit_defaults=True):
    # verified: the page has the quote, and the quote has the value.
    # elsewhere: the page has the value, but not in what the model quoted for it.
    # not_in_quote: the page has the quote, but not the value, as with a summary, a sum or an invention.
    status: Literal["verified", "elsewhere", "not_in_quote", "not_found"]
    quote: str | None = None  # always the page's own words
    doubtful: bool = False  # OCR was unsure of them
    layer: str | None = None  # when they are not in the body: a comment, say, or hidden text


class PageChecker:
    def __init__(self, document: Document, page: Page) -> None:
        self._checker = QuoteChecker(replace(document, pages=[page], gaps=[]))

    def check(self, value: str, quote: str) -> Evidence:
        cited = self._checker.verify(quote or value)
        own = self._checker.verify(value)
        passage = cited["matched_text"] or ""
        if cited["found"]:
            in_passage = QuoteChecker(Document(path="", pages=[Page(1, blocks=[Block(passage)])]))
            if any(in_passage.verify(spelling)["found"] for spelling in _spellings(value, passage)):
                return Evidence("verified", passage, cited["doubtful"], _layer(cited["layer"]))
        if own["found"]:
            before = re.sub(r"\A\S*\s", "", f" {own['context_before']}"[-_CONTEXT_CHARACTERS:])
            after = re.sub(r"\s\S*\Z", "", f"{own['context_after']} "[:_CONTEXT_CHARACTERS])
            around = before + str(own["matched_text"]) + after
            around = around if self._checker.verify(around)["found"] else str(own["matched_text"])
            return Evidence("elsewhere", around, own["doubtful"], _layer(own["layer"]))
        if cited["found"]:
            return Evidence("not_in_quote", passage, cited["doubtful"], _layer(cited["layer"]))
        return Evidence("not_found")


def _layer(layer: str | None) -> str | None:
    return None if layer == "body" else layer


def _spellings(value: str, passage: str) -> Iterator[str]:
    """The value, then the ways in which a page may write a plain number or an ISO date and mean nothing else."""
    yield value
    if number := re.fullmatch(r"(-?)(0|[1-9]\d{0,17})(?:\.(\d+))?", value):
        yield from _amounts(bool(number[1]), int(number[2]), (number[3] or "").rstrip("0"), passage)
    elif re.fullmatch(r"\d{4}-\d\d-\d\d", value):
        try:
            day = date.fromisoformat(value)
        except ValueError:
            return
        yield from _dates(day)


def _amounts(negative: bool, whole: int, fraction: str, passage: str) -> Iterator[str]:
    signs = ["", *dict.fromkeys(re.findall(f"[{CURRENCY_SIGNS}]", passage))]
    for group, point in (",.", ".,", " ,", " .", "'.", ("", "."), ("", ",")):
        for decimals in dict.fromkeys([fraction, fraction.ljust(2, "0")]):
            digits = f"{whole:,}".replace(",", group) + (point + decimals if decimals else "")
            # 1.250 and 1,250 can each be two numbers. They count only as English has them.
            if point == "," and re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", digits):
                continue
            if digits in " ".join(passage.split()).replace("’", "'"):
                negatives = [form.format(sign + digits) for sign in signs for form in ("-{}", "({})")]
                yield from negatives if negative else [digits, f"{digits}%"]


def _dates(day: date) -> Iterator[str]:
    d, m, y = day.day, day.month, day.year
    nth = f"{d}{'th' if 10 < d < 14 else {1: 'st', 2: 'nd', 3: 'rd'}.get(d % 10, 'th')}"
    english, german, french = (names.split()[m - 1] for names in _MONTHS)
    for month in (english, english[:3], f"{english[:3]}."):
        for number in dict.fromkeys((str(d), f"{d:02}", nth)):
            yield from (f"{number} {month} {y}", f"{month} {number}, {y}", f"{number} {month}, {y}")
    yield from (f"{nth} day of {english}, {y}", f"{nth} day of {english} {y}", f"{d:02}-{english[:3]}-{y}")
    yield from (f"{d}. {german} {y}", f"{'1er' if d == 1 else d} {french} {y}", f"{y}/{m:02}/{d:02}")
    yield from (f"{d}.{m}.{y}", f"{d:02}.{m:02}.{y}")
    if d > 12 or d == m:  # 03/04/2025 can be either of two days
        for mark in "/-":
            for first, second in ((d, m), (m, d)):
                yield from (f"{first}{mark}{second}{mark}{y}", f"{first:02}{mark}{second:02}{mark}{y}")
