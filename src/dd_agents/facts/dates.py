"""The date that a document bears."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date

from dd_agents.facts.opening import Found, Subject
from dd_agents.structure.numerals import SPELLED

_MONTH_NAMES = (
    "january february march april may june july august september october november december",
    "jan feb mar apr may jun jul aug sep oct nov dec",
    "januar februar märz april mai juni juli august sept oktober november dezember",
    "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
    "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre",
    "januari februari maart april mei juni juli augustus september oktober november december",
    "января февраля марта апреля мая июня июля августа сентября октября ноября декабря",
)
_MONTHS = {name: number for row in _MONTH_NAMES for number, name in enumerate(row.split(), 1)}
_MONTH = rf"(?:{'|'.join(sorted(_MONTHS, key=len, reverse=True))})\b\.?"
_ORDINAL = r"(?: ?(?:st|nd|rd|th|ˢᵗ|ⁿᵈ|ʳᵈ|ᵗʰ|er|\.))?"
_YEAR = r"(?P<year>(?:19|20)\d\d)(?!\d)"
_SPELLED_DAYS = [word for word in SPELLED if word.endswith(("th", "first", "second", "third"))]
_DAY = rf"(?P<day>[0-3]?\d(?!\d)|{'|'.join(_SPELLED_DAYS)})"
_DATES = [
    re.compile(rf"(?i)(?<![\w.]){pattern}")
    for pattern in (
        rf"(?P<month>{_MONTH})[\s_]*{_DAY}{_ORDINAL}[\s_]*,?\s*{_YEAR}",
        rf"{_DAY}{_ORDINAL}[\s_)-]*(?:day\s+)?(?:of\s+|de\s+)?_*(?P<month>{_MONTH})"
        rf"[\s_,-]*(?:de\s+|in the year\s+)?{_YEAR}",
        rf"{_YEAR}-(?P<month>[01]\d)-(?P<day>[0-3]\d)",
        rf"(?P<day>[0-3]?\d)\. ?(?P<month>[01]?\d)\. ?{_YEAR}",
    )
]
_SLASHED = re.compile(r"(?<![\w/-])(\d\d?)[/-](\d\d?)[/-]((?:19|20)?\d\d)(?![\w/-])")
_ITS_OWN = re.compile(
    r"(?i)\b(?:dated?|as of|made|entered|effective|executed|signed|this|held|updated|vom|den|datum|stand|le|fecha)\b"
    r"[^.]{0,50}$|^\W*$|^[^\d,]{3,25}, $"
)
_OF_ANOTHER = re.compile(
    r"(?:\b(?:the|an?|that certain|zum|den) (?:certain )?[A-Z][^()]{0,90}(?:\([^()]*\))?,? "
    r"(?i:dated|vom|entered into|made)|"
    r"(?i:\bexpir|\buntil|\bthrough|\bborn|\bdue\b|\bended|\bending|\bamended))[^.()]{0,22}$"
)
_EFFECTIVE = re.compile(
    r"(?i)(?:effective|commencement) date|(?:shall|will) (?:commence|begin|be effective|become effective)"
)
_PERIOD_END = re.compile(r"(?i)\b(?:(?:year|period|quarter|months|weeks) end(?:ed|ing)|as at|zum|clos le):?\s+")
_LEAD_CHARS = 130  # before a date, in which its purpose is said
_SIGNING_CHARS = 2_000
_NEAR = 90  # characters between "Effective Date" and the date


def dates_in(text: str, start: int, end: int, month_first: bool | None = None) -> list[Found]:
    """In order. `01/02/2024` counts only where the order of day and month is known."""
    found = [one for pattern in _DATES for match in pattern.finditer(text, start, end) for one in _written(match)]
    for match in _SLASHED.finditer(text, start, end):
        first, second, year = map(int, match.groups())
        year += 0 if year > 99 else 1900 if year > 60 else 2000
        order = month_first if max(first, second) <= 12 and first != second else second > 12
        if order is not None:
            found += _valid(year, *((first, second) if order else (second, first)), match)
    return sorted(found, key=lambda one: one.start)


def _written(match: re.Match[str]) -> Iterator[Found]:
    day, month = match["day"].lower(), match["month"].lower().rstrip(".")
    return _valid(int(match["year"]), _MONTHS.get(month) or int(month), SPELLED.get(day) or int(day), match)


def _valid(year: int, month: int, day: int, match: re.Match[str]) -> Iterator[Found]:
    with suppress(ValueError):
        yield Found(date(year, month, day).isoformat(), *match.span())


def find_date(subject: Subject, is_agreement: bool, month_first: bool | None) -> Found | None:
    """That of the cover or the preamble; or for an agreement, that on which it was signed or takes effect."""
    text = subject.text
    alone = None  # on a line of its own, as on a letter
    for start, end in subject.preamble:
        for found in dates_in(text, start, end, month_first):
            lead = _line_before(subject, found)
            is_effective = _EFFECTIVE.search(text, found.end, found.end + _NEAR // 2)
            if not lead.strip(" \t*"):
                alone = alone or found
            elif is_effective or (_ITS_OWN.search(lead) and not _OF_ANOTHER.search(lead)):
                return found
    if alone:
        return alone
    if not is_agreement:
        return None
    return _signing_date(subject, month_first) or _effective_date(subject, month_first)


def find_period_end(subject: Subject) -> Found | None:
    """Accounts are known by the day to which they are made up."""
    for words in _PERIOD_END.finditer(subject.text, 0, subject.opening[-1][1] + len(subject.opening[-1][0].text)):
        if (found := dates_in(subject.text, words.end(), words.end() + _NEAR)) and found[0].start == words.end():
            return found[0]
    return None


def _signing_date(subject: Subject, month_first: bool | None) -> Found | None:
    """The last party to sign makes the agreement."""
    start = subject.terms_end if subject.terms_end < len(subject.text) else max(0, len(subject.text) - _SIGNING_CHARS)
    found = dates_in(subject.text, start, start + _SIGNING_CHARS, month_first)
    own = [one for one in found if not subject.is_attached(one.start) and _ITS_OWN.search(_line_before(subject, one))]
    return max((one for one in own if not _OF_ANOTHER.search(_line_before(subject, one))), default=None)


def _line_before(subject: Subject, found: Found) -> str:
    return subject.text[max(0, found.start - _LEAD_CHARS) : found.start].rpartition("\n")[2]


def _effective_date(subject: Subject, month_first: bool | None) -> Found | None:
    for words in _EFFECTIVE.finditer(subject.text, 0, subject.terms_end):
        is_named_after = subject.text[words.end() : words.end() + 2].strip('"” ') == ")"
        start, end = (
            (words.start() - _NEAR // 2, words.start()) if is_named_after else (words.end(), words.end() + _NEAR)
        )
        found = dates_in(subject.text, max(0, start), end, month_first)
        between = subject.text[words.end() : found[0].start] if found else ""
        if found and not re.search(r"(?i)[.;]\s|expir|until|through|terminat|\bend|continu", between):
            return found[-1] if is_named_after else found[0]
    return None
