"""Checking a quote against a document. Only typography is forgiven."""

from itertools import islice, pairwise

from dd_agents.citations import labels
from dd_agents.citations.answers import Nearest, Occurrence, Verification, clip, gap_notes, unread_sentence
from dd_agents.citations.block_runs import TooRepetitiveError
from dd_agents.citations.cautions import cautions
from dd_agents.citations.document_text import DocumentText, Segment
from dd_agents.citations.match import MAX_OMITTED_LETTERS, Matcher, PieceMatch
from dd_agents.citations.quote import QuotePiece, interpretations
from dd_agents.model import Document, name_pages
from dd_agents.structure.outline import Outline

MAX_QUOTE_CHARS = 20_000
MAX_PIECES = 20
MAX_COUNTED = 1_000
MAX_LISTED = 25
_NOT_SEEN = ("comment", "hidden", "unprinted")
_CONTEXT_CHARS = 200
_MAX_BOXES = 100
_MAX_DIFFERENCES = 20

Chain = list[PieceMatch]


def verify_quote(document: Document, quote: str, page: int | None = None) -> Verification:
    """Whether the document says this, on that page if one is given."""
    return QuoteChecker(document).verify(quote, page)


def refusal(path: str, reason: str, sha256: str | None = None) -> Verification:
    return Verification(
        found=False,
        source_path=path,
        page_number=None,
        end_page_number=None,
        matched_text=None,
        context_before=None,
        context_after=None,
        omitted=[],
        label=None,
        clause=None,
        part=None,
        segments=[],
        boxes=[],
        layer=None,
        method=None,
        doubtful=False,
        sha256=sha256,
        warnings=[],
        occurrence_count=0,
        occurrences=[],
        reason=reason,
        nearest=None,
        elsewhere=[],
        gaps=[],
        source_changed=None,
    )


class QuoteChecker:
    """A document prepared once for many quotes."""

    def __init__(self, document: Document, outline: Outline | None = None) -> None:
        self.source = DocumentText(document, outline)

    def verify(self, quote: str, page: int | None = None) -> Verification:
        if len(quote) > MAX_QUOTE_CHARS:
            return self._refusal(f"The quote is longer than {MAX_QUOTE_CHARS:,} characters: cite it in parts.")
        options = interpretations(quote)
        if not options:
            return self._refusal("The quote is empty, or it or a piece of it has no word or number to check.")
        matcher = Matcher(self.source)
        try:
            for pieces in options:
                if len(pieces) > MAX_PIECES:
                    return self._refusal(f"The quote has more than {MAX_PIECES} pieces: cite it in parts.")
                if chains := self._occurrences(matcher, pieces):
                    return self._choose(pieces, chains, page)
            return self._not_found(options[-1], matcher)
        except TooRepetitiveError:
            return self._refusal("The document repeats itself too much to check this quote: cite a shorter passage.")

    def _occurrences(self, matcher: Matcher, pieces: list[QuotePiece]) -> list[Chain]:
        chains: list[Chain] = []
        try:
            for chain in islice(matcher.chains(pieces, 0, len(self.source.skeleton)), MAX_COUNTED):
                chains.append(chain)
        except TooRepetitiveError:
            if not chains:
                raise
        return chains

    def _choose(self, pieces: list[QuotePiece], chains: list[Chain], page: int | None) -> Verification:
        source = self.source
        fitting = [chain for chain in chains if page is None or page in self._pages(chain)]
        if page is not None and not fitting and len(chains) == MAX_COUNTED:
            blocks = source.on_pages(page - 1, page)
            later = Matcher(source).chains(pieces, source.positions[blocks.start], source.positions[blocks.stop])
            fitting = list(islice((chain for chain in later if page in self._pages(chain)), 1))
        if fitting:
            # What a reader of the document sees comes before a comment or hidden text that says the same.
            seen = (one for one in fitting if labels.layer_of(source, _segments(one)) not in _NOT_SEEN)
            answer = self._found(next(seen, fitting[0]))
        else:
            where = clip(name_pages(min(self._pages(chain)) for chain in chains), 200)
            answer = self._refusal(f"The quote is not on page {page}. It is on {where}.")
            answer["gaps"] = gap_notes(source.document.path, source.document.gaps, page or 1, page)
        answer["occurrence_count"] = len(chains)
        answer["occurrences"] = [self._occurrence(_segments(chain)) for chain in chains[:MAX_LISTED]]
        return answer

    def _found(self, chain: Chain) -> Verification:
        source, segments, pages = self.source, _segments(chain), self._pages(chain)
        before = source.text(source.before(segments[0], _CONTEXT_CHARS))
        after = source.text(source.after(segments[-1], _CONTEXT_CHARS))
        omitted = [
            source.text(source.between(left.segments[-1], right.segments[0])).strip() for left, right in pairwise(chain)
        ]
        return {
            **self._refusal(""),
            "found": True,
            "reason": None,
            "page_number": min(pages),
            "end_page_number": max(pages),
            "matched_text": " … ".join(source.text(match.segments) for match in chain),
            "context_before": before,
            "context_after": after,
            "omitted": [clip(text, 2_000) for text in omitted],
            "label": labels.label(source, segments),
            **labels.clause_and_part(source, segments),
            "segments": labels.text_spans(source, segments)[:_MAX_BOXES],
            "boxes": labels.boxes(source, segments)[:_MAX_BOXES],
            "layer": labels.layer_of(source, segments),
            "method": labels.method_of(source, segments),
            "doubtful": labels.is_doubtful(source, segments),
            "warnings": list(cautions(source, segments, before, after, omitted)),
            "gaps": gap_notes(source.document.path, source.document.gaps, min(pages), max(pages)),
        }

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
        gaps = gap_notes(source.document.path, source.document.gaps)
        return {**self._refusal(reason + unread_sentence(gaps)), "nearest": nearest, "gaps": gaps}

    def _nearest(self, piece: QuotePiece) -> Nearest | None:
        from dd_agents.citations.nearest import find_nearest

        found = find_nearest(self.source, piece)
        if found is None:
            return None
        return Nearest(
            page_number=self.source.pages[found.segments[0].block].number,
            label=labels.label(self.source, found.segments),
            text=self.source.text(found.segments),
            differences=found.differences[:_MAX_DIFFERENCES],
        )

    def _occurrence(self, segments: list[Segment]) -> Occurrence:
        return Occurrence(
            source_path=self.source.document.path,
            page_number=self.source.pages[segments[0].block].number,
            label=labels.label(self.source, segments),
            layer=labels.layer_of(self.source, segments),
            **labels.clause_and_part(self.source, segments),
        )

    def _pages(self, chain: Chain) -> set[int]:
        return {self.source.pages[segment.block].number for segment in _segments(chain)}

    def _refusal(self, reason: str) -> Verification:
        return refusal(self.source.document.path, reason, self.source.document.sha256)


def _segments(chain: Chain) -> list[Segment]:
    return [segment for match in chain for segment in match.segments]


def _explain(nearest: Nearest | None, is_cut: bool) -> str:
    if nearest is None:
        return "is not in the document, and no passage is close to it."
    changes = [
        f"{clip(change['source'], 80)!r} where the quote has {clip(change['quote'], 80)!r}"
        for change in nearest["differences"][:3]
    ]
    problem = "starts or ends inside a word, number or amount" if is_cut else "is not in the document"
    detail = f"has {'; '.join(changes)}" if changes else f"is {clip(nearest['text'], 160)!r}"
    return f"{problem}. The nearest passage, on page {nearest['page_number']}, {detail}."
