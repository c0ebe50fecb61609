"""A memo's mentions of a document, a page, a clause or a part, as lawyers write them in English and German."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from dd_agents.citations.claims import Claim
from dd_agents.memos.names import DOCUMENT_NOUN, Named, Names
from dd_agents.structure.vocabulary import any_of

SIGNAL = r"(?i:see(?: also)?|cf\.|per|source:|vgl\.|siehe|so|quelle:)"
"""A pattern for the words that may introduce a citation."""

_NUMBER = (
    r"(?:\d{1,4}[a-zA-Z]?(?:\.\d{1,3}[a-zA-Z]?|\.[A-Za-z]\b)*|[IVXL]{1,6}(?:\.\d{1,3}|\.[A-Z]\b)*"
    r"|[A-Z](?:\.\d{1,3})*|(?=\())"
    r"(?![^\W_])(?:\.? ?\((?:[a-zA-Z]{1,2}|[ivxIVX]{1,6}|\d{1,2})\)"
    r"|,? (?:Abs\.|Absatz|lit\.|Nr\.|Satz) ?\w{1,3}\b\)??)*(?<=[\w)])"
)
_CLAUSE_WORD = rf"(?:{any_of('article', 'section', 'clause', 'clauses')}|(?i:recitals?|cll?\.?|paras?\.?|rn\.)|ss?\.)"
_PAGES = r"(?P<first>\d{1,5})(?: ?[-–] ?(?P<last>\d{1,5})| ?(?P<on>ff?)\b\.?)?(?![.,]?\d|\w)"
_PATTERNS = {
    # What our own labels add to a place, and is not checked.
    "filler": re.compile(
        r"\(printed [^)]{1,20}\)|\bpart \d+ of \d+|\b(?:supra|above|oben)(?:,? (?:note|n\.?|Fn\.) ?\d+)?"
    ),
    "unchecked": re.compile(
        r"\bBates [\w-]+|\bcells? [A-Z]{1,3}\d+(?: to [A-Z]{1,3}\d+)?|\b(?:sheet|tab) “[^”]{1,40}”"
    ),
    "page": re.compile(rf"(?<![\w.])(?:(?i:pages?|pgs?\.?|pp?\.?|seiten?|slides?|folie|bl\.)|S\.)\s*{_PAGES}"),
    "pin": re.compile(rf"\bat {_PAGES}(?=\s*(?:[.,;)\]\n]|$))"),
    "clause": re.compile(
        rf"(?<![\w.'’]){_CLAUSE_WORD}\s*(?P<number>{_NUMBER})"
        rf"(?P<more>(?:(?:,| and| und| to| bis| ?[-–]) ?(?=\d+\.\d){_NUMBER})*)"
    ),
    "part": re.compile(
        rf"\b(?:{any_of('attachment')}|Ex\.|Sched\.|Sch\.)\s+(?:No\. ?)?"
        r"(?:\d[\w.-]*(?<![.-])|[A-Z]{1,4}(?:-\d+|\.\d+)?)\b|\b(?:Preamble|Recitals)\b"
    ),
    "same": re.compile(
        r"(?<!\w)(?:(?i:ibid(?:em)?\b\.?|id\.|idem\b|ebd\.|ebenda\b|a\. ?a\. ?o\.|loc\. cit\.|op\. cit\.))"
    ),
}
_FILE = re.compile(
    r"(?<![\w/.-])[\w./!-]*\w\.(?i:pdf|docx?|xls[xmb]?|pptx?|txt|md|csv|rtf|od[tsp]|eml|msg|html?|png|jpe?g|tiff?)\b"
)
_CAPITALISED = (
    r"(?!(?:The|This|Under|In|See|Per|Der|Die|Das|Im|Nach|Laut|Gemäß|Vgl|Siehe|Both|Each|An?)\b)[A-ZÄÖÜ][\w&’'-]*"
)
_TITLE = re.compile(
    rf"\b(?:{_CAPITALISED} (?:(?:and|of|&) )?){{0,7}}(?:{DOCUMENT_NOUN})(?: (?:No\. )?\d{{1,4}}\b(?![.,]\d))?"
)
_NAME = rf"{_CAPITALISED}(?: (?:(?:and|of|&) )?(?:{_CAPITALISED}|\d{{4}}\b)){{0,7}}"
_NAME_BEFORE = re.compile(
    rf"(?:^|[(\[;\n]|[—–] ?)[ *_]*(?:(?i:see|vgl\.|source:) )?(?:[Tt]he )?({_NAME})[*_]*,? $|\b([A-Z]{{2,6}}),? $"
)
_NAME_AFTER = re.compile(rf" (?:of the|to the|des|der) ({_NAME})| ([A-Z][a-z]?[A-Z]{{1,4}}[a-z]?[A-Z]?)\b")
_JOINT = re.compile(
    r"""[ \xa0,:()\[\]*_`“”„"#=<>]*(?:(?:of|to|in|at|on|des|der|zum|zur|auf|im)[ \xa0]+(?:the[ \xa0]+)?)?[ (*_`“„"]*"""
)
_ABBREVIATED_PARTS = {"Ex.": "Exhibit", "Sch.": "Schedule", "Sched.": "Schedule"}
_ANY_DOCUMENT = ("Agreement", "Contract", "Vertrag", "Vertrages", "Vertrags", "Terms", "Order")
_LONGEST_TITLE = 120  # characters
_PAGES_AFTER = {"f": 1, "ff": 10}


class Reference(NamedTuple):
    start: int
    end: int
    document: Named | None = None
    pages: range | None = None
    clauses: tuple[str, ...] = ()  # any of them
    part: str | None = None
    is_same: bool = False  # "ibid."
    unchecked: str = ""  # a place that is not checked, such as a Bates number

    @property
    def has_place(self) -> bool:
        return bool(self.pages is not None or self.clauses or self.part)

    @property
    def claims(self) -> list[Claim]:
        return [Claim(self.pages, clause, self.part, as_people_count=True) for clause in self.clauses or (None,)]

    def joined(self, other: "Reference") -> "Reference | None":
        """Both as one, unless they name two places of a kind or two documents."""
        if (self.pages and other.pages) or (self.part and other.part) or (self.clauses and other.clauses):
            return None
        document = self.document or other.document
        if self.document and other.document:  # "the Lease (lease.pdf)"
            if self.has_place and self.document.is_sure and not set(self.document.paths) & set(other.document.paths):
                return None
            document = max(self.document, other.document, key=lambda one: (one.is_sure, "." in one.name))
        return Reference(
            min(self.start, other.start),
            max(self.end, other.end),
            document,
            self.pages or other.pages,
            self.clauses or other.clauses,
            " ".join(filter(None, [self.part, other.part])) or None,
            self.is_same or other.is_same,
            ", ".join(filter(None, [self.unchecked, other.unchecked])),
        )


def find_references(text: str, names: Names) -> list[Reference]:
    """In order. The quotations of the text must be blanked out, since what they mention is not the memo's citation."""
    references: list[Reference] = []
    for token in _tokens(text, names):
        last = references[-1] if references else None
        if (
            last
            and _JOINT.fullmatch(text, last.end, token.start)
            and (both := last.joined(token) or _inner(last, token))
        ):
            references[-1] = both
        elif not text.startswith("at ", token.start):  # only "Id. at 4" and "MSA at 4" are pages
            references.append(token)
    return [one for one in references if one.document or one.has_place or one.is_same]


def _inner(first: Reference, second: Reference) -> Reference | None:
    """`Exhibit B, Schedule 1`"""
    is_nested = first.part and second.part and not first.clauses
    return first._replace(end=second.end, part=f"{first.part}, {second.part}") if is_nested else None


def _tokens(text: str, names: Names) -> list[Reference]:
    """Each mention by itself. Where two overlap, the longer wins."""
    places = [_place(kind, found) for kind, pattern in _PATTERNS.items() for found in pattern.finditer(text)]
    known = [Reference(start, end, named) for start, end, named in names.find(text)]
    known_ends = {one.end for one in known if one.document and "." in one.document.name}
    unknown = [Reference(*one.span(), Named(one[0], ())) for one in _FILE.finditer(text) if one.end() not in known_ends]
    owners: list[Reference | None] = [None] * len(text)  # of each character
    for token in sorted([*known, *unknown, *places], key=lambda one: one.start - one.end):
        if not any(owners[token.start : token.end]):
            owners[token.start : token.end] = [token] * (token.end - token.start)
    for start, end in _titles(text, places):
        inside = set(filter(None, owners[start:end]))  # "Lease" in "Warehouse Lease"
        if all(one.document and start <= one.start and one.end <= end and one[:2] != (start, end) for one in inside):
            named = names.titled(text[start:end])
            if named.is_sure or not any(one.document and one.document.is_sure for one in inside):
                owners[start:end] = [Reference(start, end, named)] * (end - start)
    return [one for offset, one in enumerate(owners) if one and one.start == offset]


def _titles(text: str, places: list[Reference]) -> Iterator[tuple[int, int]]:
    """What may be a document's title: by its last word, or by standing beside a place."""
    spans = [found.span() for found in _TITLE.finditer(text)]
    for place in (one for one in places if one.has_place):
        before = _NAME_BEFORE.search(text, max(0, place.start - _LONGEST_TITLE), place.start)
        spans += [name.span(name.lastindex or 0) for name in (before, _NAME_AFTER.match(text, place.end)) if name]
    return (span for span in spans if text[slice(*span)] not in _ANY_DOCUMENT)


def _place(kind: str, found: re.Match[str]) -> Reference:
    reference = Reference(*found.span())
    if kind in ("page", "pin"):
        first, last = found["first"], found["last"] or found["first"]
        end = int(first[: max(0, len(first) - len(last))] + last) + _PAGES_AFTER.get(found["on"], 0)  # "pp. 112-14"
        return reference._replace(pages=range(int(first), max(end, int(first)) + 1))
    if kind == "clause":
        own = found.string[found.start() : found.end("number")]
        number = own if own.lower().startswith("recital") else found["number"]
        return reference._replace(clauses=(number, *re.findall(rf"(?=\d){_NUMBER}", found["more"])))
    if kind == "part":
        word, _, label = found[0].partition(" ")
        return reference._replace(part=f"{_ABBREVIATED_PARTS.get(word, word)} {label}".strip())
    return reference._replace(is_same=kind == "same", unchecked=found[0] if kind == "unchecked" else "")
