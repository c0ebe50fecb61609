"""Checking a quote against a document. Only typography is forgiven, and a quote that misleads does not pass."""

from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

from dd_agents.citations import labels
from dd_agents.citations.answers import (
    VERDICTS,
    Difference,
    Nearest,
    Occurrence,
    Verification,
    clip,
    gap_notes,
    refusal,
    shown,
    unread_sentence,
)
from dd_agents.citations.block_runs import TooRepetitiveError
from dd_agents.citations.claims import Claim, Doubt, doubts, name_range
from dd_agents.citations.document_text import DocumentText, Segment, without_hidden_columns
from dd_agents.citations.match import MAX_OMITTED_LETTERS, Matcher, PieceMatch, segments_of
from dd_agents.citations.quote import QuotePiece, interpretations
from dd_agents.model import Document, Layer, name_pages
from dd_agents.model.placeholders import REDACTION
from dd_agents.structure.lookup import Lookup
from dd_agents.structure.outline import Outline, Position

if TYPE_CHECKING:  # their patterns take time to compile, which a search need not spend
    from dd_agents.citations.judgement import Judgement
    from dd_agents.citations.sentences import Prose

MAX_QUOTE_CHARS = 20_000
MAX_PIECES = 20
MAX_COUNTED = 1_000
MAX_LISTED = 25
_NOT_SEEN = ("comment", "hidden", "unprinted")
_MAX_DIFFERENCES = 20
_LONGEST_WORD = 30  # characters

Chain = list[PieceMatch]


def verify_quote(
    document: Document, quote: str, page: int | None = None, clause: str | None = None, part: str | None = None
) -> Verification:
    """Whether the document says this, at that place if one is given."""
    return QuoteChecker(document).verify(quote, Claim.of(page, clause, part))


class QuoteChecker:
    """A document prepared once for many quotes."""

    def __init__(self, document: Document, outline: Outline | None = None) -> None:
        self.source = DocumentText(document, outline)
        self._prose: dict[Layer, Prose] = {}

    @cached_property
    def lookup(self) -> Lookup:
        return Lookup(self.source.outline)

    def verify(self, quote: str, claim: Claim | None = None, *, explain: bool = True) -> Verification:
        """Without `explain`, no time is spent on why a quote is not there."""
        try:
            answer = self._verify(quote, claim or Claim(), explain)
        except TooRepetitiveError:
            answer = self._refusal("The document repeats itself too much to check this quote: cite a shorter passage.")
        answer["exact_quote"] = clip(quote, MAX_QUOTE_CHARS)
        return answer

    def _verify(self, quote: str, claim: Claim, explain: bool) -> Verification:
        if len(quote) > MAX_QUOTE_CHARS:
            return self._refusal(f"The quote is longer than {MAX_QUOTE_CHARS:,} characters: cite it in parts.")
        matcher, tried = Matcher(self.source), None
        for pieces in interpretations(quote):
            if len(pieces) > MAX_PIECES:
                return self._refusal(f"The quote has more than {MAX_PIECES} pieces: cite it in parts.")
            if chains := self._occurrences(matcher, pieces):
                return self._choose(pieces, chains, claim)
            tried = pieces
        if tried is None:
            return self._refusal("The quote is empty, or it or a piece of it has no word or number to check.")
        if self._as_shown and (answer := self._as_shown.verify(quote, claim, explain=False))["occurrences"]:
            return answer
        return self._not_found(tried, matcher) if explain else self._refusal("The quote is not in the document.")

    @cached_property
    def _as_shown(self) -> "QuoteChecker | None":
        document = without_hidden_columns(self.source.document)
        return QuoteChecker(document, self.source.outline) if document else None

    def _occurrences(self, matcher: Matcher, pieces: list[QuotePiece]) -> list[Chain]:
        chains: list[Chain] = []
        try:
            for chain in islice(matcher.chains(pieces, 0, len(self.source.skeleton)), MAX_COUNTED):
                chains.append(chain)
        except TooRepetitiveError:
            if not chains:
                raise
        return chains

    def _choose(self, pieces: list[QuotePiece], chains: list[Chain], claim: Claim) -> Verification:
        candidates = chains
        if len(chains) == MAX_COUNTED and (pages := claim.pages or (claim.position and claim.position[:1])):
            blocks, positions = self.source.on_pages(pages[0] - 1, pages[-1]), self.source.positions
            later = Matcher(self.source).chains(pieces, positions[blocks.start], positions[blocks.stop])
            candidates = [*chains, *islice(later, MAX_COUNTED)]
        if place := claim.position:
            candidates = [min(candidates, key=lambda chain: _distance(self._position(segments_of(chain)), place))]
        if judgement := self._best(pieces, candidates, claim):
            answer = judgement.answer()
        else:
            answer = self._misplaced(chains, claim)
        answer["occurrence_count"], answer["document_count"] = len(chains), 1
        answer["occurrences"] = [self._occurrence(segments_of(chain)) for chain in chains[:MAX_LISTED]]
        return answer

    def _best(self, pieces: list[QuotePiece], chains: list[Chain], claim: Claim) -> "Judgement | None":
        """Of the occurrences at the claimed place, the first with the best verdict."""
        from dd_agents.citations.judgement import Judgement

        judged: list[Judgement] = []
        for chain in sorted(chains, key=self._is_aside) if len(chains) > 1 else chains:
            if judged and self._is_aside(chain) and any(one.verdict != "failed" for one in judged):
                break
            warnings = [doubt.warning for doubt in self._doubts(chain, claim)]
            if None in warnings:
                continue
            judged.append(Judgement(self.source, self._prose, pieces, chain))
            judged[-1].findings.warnings.extend(filter(None, warnings))
            if judged[-1].verdict == "verified" or len(judged) == MAX_LISTED:
                break
        return max(judged, key=lambda one: VERDICTS.index(one.verdict), default=None)

    def _is_aside(self, chain: Chain) -> bool:
        """What a reader of the terms sees comes before a comment, hidden text or a table of contents."""
        source, segments = self.source, chain[0].segments
        return labels.layer_of(source, segments) in _NOT_SEEN or source.outline.is_contents(self._position(segments))

    def _doubts(self, chain: Chain, claim: Claim) -> list[Doubt]:
        return list(doubts(self.source, self.lookup, segments_of(chain), claim))

    def _misplaced(self, chains: list[Chain], claim: Claim) -> Verification:
        source, document = self.source, self.source.document
        wrong = {
            doubt.about for chain in chains[:MAX_LISTED] for doubt in self._doubts(chain, claim) if not doubt.warning
        }
        if claim.pages and wrong == {"page"}:
            where = clip(name_pages(source.pages[chain[0].segments[0].block].number for chain in chains), 200)
            reason = f"The quote is not on {name_range(claim.pages)}. It is on {where}."
        else:
            places = dict.fromkeys(labels.label(source, segments_of(chain)) for chain in chains[:3])
            reason = f"The quote is not at {claim}. It is in {' and in '.join(places)}."
        first, last = (claim.pages[0], claim.pages[-1]) if claim.pages else (1, None)
        return {**self._refusal(reason), "gaps": gap_notes(document.path, document.gaps, first, last)}

    def _not_found(self, pieces: list[QuotePiece], matcher: Matcher) -> Verification:
        source = self.source
        subject, missing = "The quote", pieces[0]
        nearest = None
        if len(pieces) > 1:
            for number, missing in enumerate(pieces, 1):
                matcher = Matcher(source)
                if next(matcher.matches(missing, 0, len(source.skeleton)), None) is None:
                    subject = f"Piece {number} of the quote"
                    break
            else:
                return self._refusal(
                    "Each piece of the quote is in the document, but they do not follow one another in this order, "
                    f"in one text and within {MAX_OMITTED_LETTERS:,} letters. Cite them separately."
                )
        if "deleted" in matcher.faults:
            page = source.pages[matcher.faults["deleted"]].number
            reason = f"{subject} is deleted text (page {page}), and no part of the document as it stands."
        elif "layers" in matcher.faults:
            reason = f"{subject} runs together separate texts, such as the body and a comment. Cite them separately."
        else:
            nearest = self._nearest(missing)
            reason = f"{subject} {_explain(nearest, 'cut' in matcher.faults)}"
            if nearest and any(REDACTION.search(one["source"]) for one in nearest["differences"]):
                reason += " Words cannot be closed up over a redaction."
        gaps = gap_notes(source.document.path, source.document.gaps)
        return {**self._refusal(reason + unread_sentence(gaps)), "nearest": nearest, "gaps": gaps}

    def _nearest(self, piece: QuotePiece) -> Nearest | None:
        from dd_agents.citations.nearest import find_nearest

        found = find_nearest(self.source, piece)
        if found is None:
            return None
        segments = found.segments if found.differences else _with_next_words(self.source, found.segments)
        return Nearest(
            page_number=self.source.pages[segments[0].block].number,
            label=labels.label(self.source, segments),
            text=self.source.text(segments),
            differences=found.differences[:_MAX_DIFFERENCES],
        )

    def _occurrence(self, segments: list[Segment]) -> Occurrence:
        return Occurrence(
            source_path=self.source.document.path,
            page_number=self.source.pages[segments[0].block].number,
            label=labels.label(self.source, segments),
            layer=labels.layer_of(self.source, segments),
            position=list(self._position(segments)),
            **labels.clause_and_part(self.source, segments),
        )

    def _position(self, segments: list[Segment]) -> Position:
        return self.source.locate(segments[0].block, segments[0].start)

    def _refusal(self, reason: str) -> Verification:
        return refusal(self.source.document.path, reason, self.source.document.sha256)


def _with_next_words(source: DocumentText, segments: list[Segment]) -> list[Segment]:
    """Where the words are all the same, it is a neighbour that the quote was cut from."""
    first, last = segments[0], segments[-1]
    start = source.blocks[first.block].text.rfind(" ", 0, max(0, first.start - 1)) + 1
    text = source.blocks[last.block].text
    end = text.find(" ", last.end + 1) % (len(text) + 1)
    segments = [first._replace(start=max(start, first.start - _LONGEST_WORD)), *segments[1:]]
    return [*segments[:-1], segments[-1]._replace(end=min(end, last.end + _LONGEST_WORD))]


def _distance(position: Position, other: Position) -> list[int]:
    return [abs(ours - theirs) for ours, theirs in zip(position, other, strict=True)]


def _explain(nearest: Nearest | None, is_cut: bool) -> str:
    if nearest is None:
        return "is not in the document, and no passage is close to it."
    problem = "starts or ends inside a word, number or amount" if is_cut else "is not in the document"
    changes = "; ".join(map(_describe, nearest["differences"][:3]))
    detail = changes or f"is {shown(clip(nearest['text'], 160))}"
    return f"{problem}. The nearest passage, on page {nearest['page_number']}, {detail}."


def _describe(difference: Difference) -> str:
    ours, theirs = (shown(clip(text, 80)) for text in (difference["quote"], difference["source"]))
    if difference["quote"] and difference["source"]:
        return f"has {theirs} where the quote has {ours}"
    return f"lacks {ours}" if difference["quote"] else f"also has {theirs}"
