"""The verdict on one place at which a quote's words stand."""

from itertools import pairwise

from dd_agents.citations import brackets, labels
from dd_agents.citations.answers import Nearest, Verdict, Verification, clip, gap_notes, refusal, shown
from dd_agents.citations.cautions import cautions
from dd_agents.citations.document_text import DocumentText
from dd_agents.citations.fairness import Excerpt, Findings
from dd_agents.citations.figures import figures, judge_cells
from dd_agents.citations.match import PieceMatch, segments_of
from dd_agents.citations.quote import QuotePiece
from dd_agents.citations.sentences import Prose, Stretch
from dd_agents.model import Layer

_CONTEXT_CHARS = 200
_LONGEST_SHOWN = 2_000  # characters of a sentence, or of what an ellipsis leaves out
_MAX_BOXES = 100
_MOST_WARNINGS = 10


class Judgement:
    def __init__(
        self,
        source: DocumentText,
        prepared: dict[Layer, Prose],
        pieces: list[QuotePiece],
        chain: list[PieceMatch],
    ) -> None:
        """`prepared` keeps each layer's prose for the document's next quote."""
        self._source, self._pieces, self._chain = source, pieces, chain
        self.segments = segments_of(chain)
        layers = [source.layers[segment.block] for segment in self.segments]
        layer = "body" if "body" in layers else layers[0]
        prose = self._prose = prepared[layer] = prepared.get(layer) or Prose(source, layer)
        # A header or a note that the quote takes in at a page end is no part of the sentence.
        own = [[one for one in match.segments if source.layers[one.block] == layer] for match in chain]
        stretches = [prose.stretch(segments[0], segments[-1]) for segments in own if segments]
        self.findings = Findings([], [])
        if len(stretches) < len(pieces):
            self.findings.faults.append("The quote runs together separate texts. Cite them separately.")
            pieces = pieces[: len(stretches)]
        self._adaptations = _adapt(prose, pieces, stretches)
        self._extent = Stretch(stretches[0].start, stretches[-1].end)
        self.findings.faults.extend(filter(None, (one.fault(prose) for one in self._adaptations)))
        between_cells = judge_cells(source, self._pieces, [match.segments for match in chain], self.findings)
        at_brackets = [number for number, piece in enumerate(pieces) if not piece.follows_ellipsis]
        self._excerpt = Excerpt(prose, pieces, stretches)
        for messages, more in zip(self.findings, self._excerpt.judge(between_cells + at_brackets), strict=True):
            messages.extend(more)
        context = [segment for stretch in self._excerpt.context for segment in prose.segments(stretch)]
        self.findings.warnings[:0] = cautions(source, self.segments, context)

    @property
    def verdict(self) -> Verdict:
        if self.findings.faults:
            return "failed"
        return "adapted" if self._adaptations else "check" if self.findings.warnings else "verified"

    def answer(self) -> Verification:
        source, segments, chain = self._source, self.segments, self._chain
        document, pages = source.document, [source.pages[segment.block].number for segment in segments]
        adaptations = [one.difference(self._prose) for one in self._adaptations]
        swaps = "; ".join(
            f"{shown(one['quote'])} stands for {shown(one['source'])}"
            if one["source"]
            else f"{shown(one['quote'])} is added"
            for one in adaptations
        )
        omitted = [
            source.text(source.between(left.segments[-1], right.segments[0])).strip()
            for (left, right), piece in zip(pairwise(chain), self._pieces[1:], strict=True)
            if piece.follows_ellipsis
        ]
        answer: Verification = {
            **refusal(document.path, " ".join(dict.fromkeys(self.findings.faults[:3])), document.sha256),
            "sentence": clip(self._excerpt.sentence, _LONGEST_SHOWN),
            "omitted": [clip(text, _LONGEST_SHOWN) for text in omitted],
            "adaptations": adaptations,
            "figures": figures(source, segments),
            "gaps": gap_notes(document.path, document.gaps, min(pages), max(pages)),
        }
        if self.findings.faults:
            return {**answer, "nearest": self._whole_passage()}
        return {
            **answer,
            "verdict": self.verdict,
            "found": self.verdict in ("verified", "check"),
            "reason": f"The quote is adapted: {swaps}." if swaps else None,
            "page_number": min(pages),
            "end_page_number": max(pages),
            "matched_text": self._matched_text(),
            "context_before": source.text(source.before(segments[0], _CONTEXT_CHARS)),
            "context_after": source.text(source.after(segments[-1], _CONTEXT_CHARS)),
            "label": labels.label(source, segments),
            **labels.clause_and_part(source, segments),
            "segments": labels.text_spans(source, segments)[:_MAX_BOXES],
            "boxes": labels.boxes(source, segments)[:_MAX_BOXES],
            "layer": labels.layer_of(source, segments),
            "method": labels.method_of(source, segments),
            "doubtful": labels.is_doubtful(source, segments),
            "warnings": list(dict.fromkeys(self.findings.warnings))[:_MOST_WARNINGS],
        }

    def _whole_passage(self) -> Nearest:
        """What a misleading quote was made from, with nothing left out, unless that is too long to show."""
        source, segments = self._source, self._prose.segments(self._extent)
        if self._extent.end - self._extent.start > _LONGEST_SHOWN:
            segments = self._chain[0].segments
        page, label = source.pages[segments[0].block].number, labels.label(source, segments)
        return Nearest(page_number=page, label=label, text=source.text(segments), differences=[])

    def _matched_text(self) -> str:
        """The source's own words, also where the quote has brackets."""
        source, text = self._source, self._source.text(self._chain[0].segments)
        for (left, right), piece in zip(pairwise(self._chain), self._pieces[1:], strict=True):
            joint = (
                " … " if piece.follows_ellipsis else source.text(source.between(left.segments[-1], right.segments[0]))
            )
            text += clip(joint, _CONTEXT_CHARS) + source.text(right.segments)
        return text


def _adapt(prose: Prose, pieces: list[QuotePiece], stretches: list[Stretch]) -> list[brackets.Adaptation]:
    """What each pair of brackets stands for. The stretch beside one at an edge grows to take that in."""
    found = []
    for number, piece in enumerate(pieces):
        if piece.bracket_before and not piece.follows_ellipsis:
            found.append(brackets.between(piece.bracket_before, prose, *stretches[number - 1 : number + 1]))
        elif piece.bracket_before:
            found.append(brackets.at_start(piece.bracket_before, prose, stretches[number]))
            stretches[number] = stretches[number]._replace(start=found[-1].replaced.start)
        if piece.bracket_after:
            found.append(brackets.at_end(piece.bracket_after, prose, stretches[number]))
            stretches[number] = stretches[number]._replace(end=found[-1].replaced.end)
    return found
