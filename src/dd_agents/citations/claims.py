"""Where a citation says that its quote is, and whether it is there."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from dd_agents.citations import labels
from dd_agents.citations.answers import clip
from dd_agents.citations.document_text import DocumentText, Segment
from dd_agents.structure.lookup import Lookup
from dd_agents.structure.numerals import clause_key
from dd_agents.structure.outline import RECITALS, Division, Position, part_key
from dd_agents.structure.vocabulary import any_of

_CLAUSE_WORD = (
    rf"(?:{any_of('article', 'section', 'clause', 'clauses', 'report')}|(?i:recitals?|cls?\b\.?|para\b|ss?\.))"
)
_NAMED = re.compile(rf"(?:(?P<part>.+?),? )??{_CLAUSE_WORD}\s*(?P<number>.+)")
_SENTENCE_NUMBER = re.compile(r"(?i),? (?:satz|s\.|sentence|halbsatz|hs\.) ?\d+")
_STEP_WORD = re.compile(
    rf",?\s*(?<![^\W\d])(?:{any_of('paragraph_of')}|(?i:abs|lit|nr|no|buchst|ziff)\b\.?|{_CLAUSE_WORD})\s*(\w+)\)?"
)
_LONGEST_CLAIM = 100  # characters


class Claim(NamedTuple):
    pages: range | None = None  # the quote must touch one of them
    clause: str | None = None
    part: str | None = None
    # People cite the number that is printed on a page, and the pages that Word shows them.
    as_people_count: bool = False
    position: Position | None = None  # no claim, but a choice: of several occurrences, the one nearest to this

    @classmethod
    def of(cls, page: int | None = None, clause: str | None = None, part: str | None = None) -> "Claim":
        return cls(None if page is None else range(page, page + 1), clause, part)

    def __str__(self) -> str:
        clause = self.clause and (self.clause if _NAMED.fullmatch(self.clause) else f"clause {self.clause}")
        pages = name_range(self.pages) if self.pages else None
        return clip(", ".join(filter(None, [pages, self.part, clause])), _LONGEST_CLAIM)


class Doubt(NamedTuple):
    about: Literal["page", "clause", "part"]
    warning: str | None = None  # without one, the claim is wrong


def name_range(pages: range) -> str:
    return f"page {pages[0]}" if len(pages) == 1 else f"pages {pages[0]}-{pages[-1]}"


def doubts(source: DocumentText, lookup: Lookup, segments: list[Segment], claim: Claim) -> Iterator[Doubt]:
    """Nothing, when the passage is where the claim says."""
    if claim.pages is not None:
        yield from _page_doubts(source, segments, claim.pages, claim.as_people_count)
    clause, part = (claim.clause or "").strip()[:_LONGEST_CLAIM], (claim.part or "").strip()[:_LONGEST_CLAIM]
    if not (clause or part):
        return
    if named := _NAMED.fullmatch(clause):
        part = part or named["part"] or (RECITALS if "recital" in clause.lower() else "")
        clause = named["number"]
    elif not part and lookup.part(clause):
        clause, part = "", clause
    holders = _holders(source, segments)
    if part:
        yield from _part_doubts(source, lookup, holders, part)
    if clause:
        yield from _clause_doubts(source, lookup, segments, holders, clause, bool(part))


def _page_doubts(source: DocumentText, segments: list[Segment], claimed: range, loosely: bool) -> Iterator[Doubt]:
    pages = [source.pages[segment.block] for segment in segments]
    if loosely and pages[0].kind in ("section", "sheet"):
        yield Doubt("page", f"The document has no fixed pages, so {name_range(claimed)} could not be confirmed.")
    elif not any(page.number in claimed for page in pages):
        printed = [
            number[1]
            for page in (pages if loosely else ())
            for text in [page.label or "", *(block.text for block in page.blocks if block.layer == "furniture")]
            if (number := re.fullmatch(r"(?i)\W*(?:page|seite)?\W*([0-9]{1,4})(?: (?:of|von|/) \d+)?\W*", text))
        ]
        fitting = next((number for number in printed if int(number) in claimed), None)
        yield Doubt("page", fitting and f"The page that is printed as {fitting} is page {pages[0].number} of the file.")


def _holders(source: DocumentText, segments: list[Segment]) -> list[Division]:
    """Each division that holds some of the passage. The innermost at its start comes first."""
    placed = [one for one in segments if labels.division_at(source, [one])]
    edges = [source.locate(block, offset) for block, start, end in placed for offset in (start, max(start, end - 1))]
    found = (one for edge in edges for one in source.outline.lineage(source.outline.at(edge)))
    return list({id(one): one for one in found}.values())


def _part_doubts(source: DocumentText, lookup: Lookup, holders: list[Division], part: str) -> Iterator[Doubt]:
    wanted, named = part_key(part), lookup.part(part)
    keys = {part_key(one.part) for one in holders}
    if named in holders or any(key[at : at + len(wanted)] == wanted for key in keys for at in range(len(key))):
        return
    # The file may itself be "Exhibit 10.1", or the part may have a title that was not taken for one.
    title = r"(?im)^\W*" + r"[\W_]*".join(map(re.escape, wanted)) + r"(?![^\W_])"
    may_be = any(re.search(title, text) for text in [source.document.path, *(block.text for block in source.blocks)])
    is_wrong = holders if named else not (may_be or source.document.gaps)
    yield Doubt("part", None if is_wrong else f"That the quote is in {part} could not be confirmed.")


def _clause_doubts(
    source: DocumentText, lookup: Lookup, segments: list[Segment], holders: list[Division], clause: str, has_part: bool
) -> Iterator[Doubt]:
    if any((one.heading or "").casefold() == clause.casefold() for one in holders):
        return
    number = _STEP_WORD.sub(r"(\1)", _SENTENCE_NUMBER.sub("", clause))  # "5 Abs. 2 Satz 1" is 5(2)
    wanted, numbered = clause_key(number), [one for one in holders if one.clause]
    is_right = bool(wanted) and any(clause_key(one.clause or "")[: len(wanted)] == wanted for one in numbered)
    if is_right:
        found: bool | None = True
    elif not wanted:
        found = None
    elif numbered:
        found = _is_within(source, lookup, segments, numbered[0], number, is_counted=number != clause)
    else:
        is_before_terms = bool(holders) and holders[0].kind == "part" and not holders[0].attachment
        is_nowhere = not source.document.gaps and not _may_have(source, lookup, number)
        found = False if is_nowhere or (is_before_terms and lookup.clauses(number)) else None
    if not found:
        yield Doubt(
            "clause", f"That the quote is in clause {clause} could not be confirmed." if found is None else None
        )
    elif not has_part and numbered[0].attachment and any(not one.attachment for one in lookup.clauses(number)):
        yield Doubt("part", f"The quote is in {numbered[0].name}. The main terms have another clause {clause}.")


def _is_within(
    source: DocumentText, lookup: Lookup, segments: list[Segment], own: Division, number: str, is_counted: bool
) -> bool | None:
    """Whether the passage is in a clause that our outline lacks, inside the one that we have it in. None if unsure."""
    if lookup.clauses(number, own.part):
        return False
    wanted, key = clause_key(number), clause_key(own.clause or "")
    item = rf"(?<![^\s(]){re.escape(wanted[-1])}\)"
    if wanted[: len(key)] == key and number.endswith(")"):
        if _stands_before(source, own, segments, item):  # an item within the clause's sentence
            return True
        is_later = re.search(item, source.text(source.stretch(own.start, own.end)), re.IGNORECASE)
        return None if is_later or is_counted else False  # paragraphs may be counted and bear no number
    # We may have missed the clause's number. It then stands between the start of ours and the passage.
    bare = number.partition("(")[0].strip()
    is_sibling = key[: len(clause_key(bare))] == clause_key(bare)
    if not is_sibling and lookup.clauses(bare, own.part):
        return False
    return None if _stands_before(source, own, segments, item if is_sibling else _opening(bare)) else False


def _stands_before(source: DocumentText, division: Division, segments: list[Segment], pattern: str) -> bool:
    end = source.locate(segments[-1].block, segments[-1].end)
    return bool(re.search(pattern, source.text(source.stretch(division.start, end)), re.IGNORECASE))


def _may_have(source: DocumentText, lookup: Lookup, number: str) -> bool:
    """Whether anything in the document could be a clause with this number."""
    bare = number.partition("(")[0].strip() or number
    return bool(lookup.anywhere(bare)) or any(re.search(_opening(bare), block.text) for block in source.blocks)


def _opening(number: str) -> str:
    """A pattern for the number, or its last step, where it could open a clause."""
    steps = [f"0?{re.escape(step)}" for step in re.findall(r"[^\W\d_]+|\d+", number)]
    whole = r"[\s.(),]{0,3}".join(steps)
    return rf"(?im)(?:^\W*|[.:;]\s+\(?|{_CLAUSE_WORD}\s*){whole}(?![^\W_]|[.,]\d)|^\(?{steps[-1]}[.)]\s"
