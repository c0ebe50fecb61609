"""Who an agreement is between, and when two spellings name the same party."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from dd_agents.facts.opening import Subject

_FORM_WORDS = (
    "inc incorporated corp corporation co company ltd limited llc l.l.c llp l.l.p lp l.p plc p.l.c n.a pte pty "
    "gmbh mbh ag kg kgaa se ug ohg e.v s.a sa s.a.s sas sarl s.à.r.l s.a.r.l s.l s.p.a spa s.r.l srl b.v bv n.v "
    "nv ab a/s as oy oyj k.k kk ulc p.c lda ltda bhd aktiengesellschaft"
)
_LEGAL_FORMS = frozenset(_FORM_WORDS.split())
_FORMS_BY_LENGTH = sorted(_LEGAL_FORMS - {"as"}, key=lambda form: (-len(form), form))
# In lower case, "incorporated" and "company" start the description.
_FORM = rf"(?!incorporated|company)(?i:{'|'.join(map(re.escape, _FORMS_BY_LENGTH))})(?![\w-])\.?"
# A full stop ends the name, unless it ends an initial or a short abbreviation.
_WORD = r"(?:(?:[A-Z]\.)+(?!\w)|[A-Z][a-z]{1,3}\.(?!\w)|(?:[^\W_a-zß-ÿ]|[a-z][-A-Z])(?:[\w&’'/+!-]|\.(?=\w))*)"
_NAME = re.compile(
    rf"{_WORD}(?:(?:,? (?:{_FORM})| (?:(?:of|and|for|the|de|del|van|von|der|und|&) ){{0,2}}{_WORD}|"
    rf" \([A-Z][\w. ]{{1,20}}\)(?= {_WORD})))*"
)
_COMPANY = re.compile(rf"\S.*?[\s,]{_FORM}(?:,? (?:& )?{_FORM})*(?= and | AND | und | of \d|$)")
_BETWEEN = re.compile(
    r"(?i)\b(?:between|among(?:st)?|zwischen|entre|tussen|между|parties(?=:?\n|:? \(1)|"
    r"(?:entered into|made) by(?! and))[\s:,]*"
)
_SHORT_NAME = re.compile(
    r"""\([^()“"„]{0,80}["“„]\s?(?P<short>[^"“”„]{1,60}?)[ ,.]*["”“](?:[^()]|\([^()]*\))*\)|"""
    r"""(?i:hereinafter|hereafter|nachfolgend|nachstehend|im folgenden|referred to (?:herein )?as)[^"“„().;]{0,40}"""
    r"""(?:["“„](?P<named>[^"“”„]{1,60}?)[ ,.]*["”“]\)?|\b(?P<plain>[A-Z]\w+)\))|"""
    r"\((?:the |(?=\w+\)[.;]?(?: and)?(?:\n|$| \(\d)))(?P<bare>[A-Z]\w+(?: [A-Z]\w+)?)\)"
)
_NO_PARTY = re.compile(
    r"(?i)agreement|amendment|addendum|contract\b|\bdate\b|\bterm\b|^party$|\bparties\b|\bact\b|lease|vertrag"
)
_BEFORE_A_NAME = re.compile(
    r"(?:[\s,;:.]|\(?\w{1,3}\)|\d\.|(?i:and|und|et|by|between|among|der|die|dem|each of|"
    r"(?:on|of) the (?:one|other|first|second) (?:hand|part|side)|party [ab]:?|"
    r"(?:licens|less|franchis)(?:or|ee):?(?= [A-Z]))(?!\w)|the |\([^()]*\))*"
)
_NEXT_PARTY = re.compile(r"(?:[,;]?\s(?i:and|und|et)[\s:]+(?:the |der |die )?|\n(?:\(?\w{1,3}[.)] )?|; )(?=[^\W_a-z])")
_NOT_A_NAME = re.compile(
    r"(?i)(?:this|the|whereas|now|each|both|dated?|effective|recitals?|witnesseth|a|an|in|it|as|all|on)\b(?! [A-Z])|"
    r"this |whereas"
)
_LABEL = re.compile(r"[A-Z][\w ]{2,24}[:\t]\s*")
_LOWER_CASE_END = re.compile(r"(?: [a-z]{4,}){1,2}(?=, an? | \()")  # "i-on interactive, a Florida corporation"
_ANOTHER_AGREEMENT = re.compile(r"that certain|Agreement,? dated")
_SIGNS = re.compile(r"(?i)by\s?:|/s/|per:|signature")
_LIST_CHARS = 2_500  # after "between"
_SIGNATURE_CHARS = 3_000
_MOST_PARTIES = 12
_LONGEST_NAME = 100  # characters
_ALIKE = 90  # of 100: one slip of OCR or of spelling, in a name of ten letters


class Named(NamedTuple):
    name: str
    short_name: str | None
    start: int
    end: int


def find_parties(subject: Subject) -> list[Named]:
    """From the sentence that says between whom it is made, or else from the signature blocks."""
    best = _in_stretches(subject.text, subject.preamble)
    if len(best) < 2:
        best = max(best, _in_stretches(subject.text, subject.first_words), key=len)
    if len(best) < 2:
        for other in (*_labelled(subject), *_signing(subject)):
            best += (
                [] if any(one.name in other.name or is_same_party(other.name, one.name) for one in best) else [other]
            )
    return best[:_MOST_PARTIES]


def _in_stretches(text: str, stretches: list[tuple[int, int]]) -> list[Named]:
    lists = [
        _distinct(_listed(text, between.end(), min(end, between.end() + _LIST_CHARS)))
        for start, end in stretches
        for between in _BETWEEN.finditer(text, start, end)
    ]
    lists += [_distinct(_companies_with_short_names(text, *stretch)) for stretch in stretches]
    # A cover may list them too, but the preamble also says what each is called.
    return max(lists, key=lambda found: (min(2, len(found)), min(2, _called_count(found))), default=[])


def _called_count(found: list[Named]) -> int:
    return sum(one.short_name is not None for one in found)


def _labelled(subject: Subject) -> Iterator[Named]:
    """The companies in the rows of a form: `Customer: Fenwold AG`."""
    for line, offset in subject.opening:
        label = _LABEL.match(line.text)
        found = _name_at(subject.text, offset + label.end(), offset + len(line.text)) if label else None
        if found and _COMPANY.fullmatch(found.name):
            yield found


def _listed(text: str, start: int, end: int) -> Iterator[Named]:
    """Each party is a name, a description, and mostly a short name in brackets."""
    while start < end:
        lead = _BEFORE_A_NAME.match(text, start, end)
        found = _name_at(text, lead.end() if lead else start, end)
        # Short names stand in a sentence about some other agreement.
        if found is None or (not _COMPANY.match(found.name) and _is_short_name(text, found)):
            return
        short = _SHORT_NAME.search(text, found.end, end)
        following = next(_next_companies(text, found.end, short.start() if short else end), None)
        called = None if following or not short else _called(short)
        if called and _NO_PARTY.search(called):
            called = None
        yield found._replace(short_name=called)
        if _ANOTHER_AGREEMENT.search(text, found.end, following or (short.start() if short else found.end)):
            return
        if following:
            start = following
        elif short and called and not re.match(r"\s*\.(?!\s*(?i:and)\b)", text[short.end() : short.end() + 8]):
            start = _after_description(text, short.end(), end)
        elif not short and (plain := re.compile(r",? (?:and|und) ").search(text, found.end, found.end + 6)):
            start = plain.end()
        else:
            return


def _is_short_name(text: str, found: Named) -> bool:
    first = found.name.partition(" and ")[0]
    return any(f"{opening}{first}{closing}" in text[: found.start] for opening, closing in ("“”", '""'))


def _after_description(text: str, start: int, end: int) -> int:
    """The short name may come straight after the name, and the address only then."""
    lead = _BEFORE_A_NAME.match(text, start, end)
    if lead and _name_at(text, lead.end(), end):
        return start
    sentence_end = re.compile(r"[a-z]{4}\.\s|\d\.\n|that certain").search(text, start, end)
    joins = _NEXT_PARTY.finditer(text, start, sentence_end.end() + 8 if sentence_end else end)
    return next((join.end() for join in joins if _is_party_at(text, join.end(), end)), end)


def _is_party_at(text: str, start: int, end: int) -> bool:
    found = _name_at(text, start, end)
    return bool(
        found and (_COMPANY.match(found.name) or re.match(r",? (?:an? |\([“\"(t])", text[found.end : found.end + 6]))
    )


def _next_companies(text: str, start: int, end: int) -> Iterator[int]:
    """Where another party starts before this one has had a short name."""
    for join in _NEXT_PARTY.finditer(text, start, end):
        found = _name_at(text, join.end(), end + 1)
        if found and _COMPANY.match(found.name) and "subsidiar" not in text[start : join.start()]:
            yield join.end()


def _name_at(text: str, start: int, end: int) -> Named | None:
    found = _NAME.match(text, start, end)
    if not found or _NOT_A_NAME.match(found[0]):
        return None
    company = _COMPANY.match(found[0])
    name = company[0] if company else re.split(r" (?:AND|and) (?=.*[ ,](?i:inc|ltd|llc))|, A ", found[0])[0]
    if not company and (more := _LOWER_CASE_END.match(text, start + len(name), end)):
        name += more[0]
    if name.endswith(".") and not re.search(r"(?:\.\w|\b(?i:inc|corp|co|ltd|jr|pte|pty))\.$", name):
        name = name[:-1]
    if (
        len(name) > _LONGEST_NAME
        or len(name) < 3
        or re.match(r"\d+ \S+$", name)
        or _NO_PARTY.search(name)
        or text.startswith((" partnership", " liability"), start + len(name))  # "a Delaware limited partnership"
        or not re.search(r"[^\W\d]{2}", name)
    ):
        return None
    return Named(name, None, start, start + len(name))


def _called(short: re.Match[str]) -> str:
    return short["short"] or short["named"] or short["plain"] or short["bare"]


def _companies_with_short_names(text: str, start: int, end: int) -> Iterator[Named]:
    """For a preamble that does without "between": `Fenwold AG (the "Landlord") lets to ...`."""
    for short in _SHORT_NAME.finditer(text, start, end):
        names = (_name_at(text, word.start(), short.start()) for word in _NAME.finditer(text, start, short.start()))
        company = next((found for found in names if found and _COMPANY.fullmatch(found.name)), None)
        if company and not _NO_PARTY.search(_called(short)):
            yield company._replace(short_name=_called(short))
        start = short.end()


def _signing(subject: Subject) -> Iterator[Named]:
    """The companies whose names stand over a signature line."""
    body = subject.body
    first = body.line_at(min(subject.terms_end, max(0, len(subject.text) - _SIGNATURE_CHARS)))
    for index in range(max(first, 0), len(body.lines)):
        offset, line = body.line_starts[index], body.lines[index]
        is_signed_below = any(_SIGNS.search(below.text) for below in body.lines[index : index + 3])
        if offset > subject.terms_end + _SIGNATURE_CHARS:
            break
        for cell in re.finditer(r"[^\t]+", line.text) if is_signed_below and not subject.is_attached(offset) else ():
            found = _name_at(subject.text, offset + cell.start(), offset + cell.end())
            if found and _COMPANY.fullmatch(found.name):
                yield found


def _distinct(found: Iterator[Named] | list[Named]) -> list[Named]:
    by_key: dict[tuple[str, ...], Named] = {}
    for one in found:
        by_key.setdefault((*party_key(one.name), one.name.split()[-1].lower().strip(".")[:3]), one)
    return list(by_key.values())


@lru_cache(maxsize=4096)
def party_key(name: str) -> tuple[str, ...]:
    """The words of a name without its legal form, case, accents and punctuation."""
    plain = "".join(char for char in unicodedata.normalize("NFKD", name.casefold()) if not unicodedata.combining(char))
    plain = re.sub(r"(?<=[aou])e(?=\w)|[’']", "", plain).replace("&", " and ")  # "ue" may stand for "ü"
    words = [word.strip(".") for word in re.split(r"[^\w./]+", plain)]
    kept = [
        word.replace(".", "")
        for word in words
        if word and word not in _LEGAL_FORMS and word not in ("the", "and", "und")
    ]
    return tuple(kept or words)


def is_same_party(one: str, other: str) -> bool:
    """Also where one is the start of the other, as `Brackwater` is of `Brackwater Pumps GmbH`, or its initials."""
    from rapidfuzz import fuzz

    shorter, longer = sorted((party_key(one), party_key(other)), key=lambda key: (len(key), len("".join(key))))
    joined, whole = "".join(shorter), "".join(longer)
    is_initials = len(longer) > 2 and joined == "".join(word[0] for word in longer)
    return bool(joined) and (longer[: len(shorter)] == shorter or is_initials or fuzz.ratio(joined, whole) >= _ALIKE)
