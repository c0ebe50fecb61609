"""What a reader should know before relying on a quote that verified."""

from collections.abc import Iterator
from itertools import pairwise

from dd_agents.citations.answers import clip, shown
from dd_agents.citations.document_text import DocumentText, Segment
from dd_agents.citations.labels import doubtful_words, is_doubtful, layer_of, sheet_cells
from dd_agents.citations.words import skeleton
from dd_agents.model.placeholders import REDACTION

_CHANGE_SHOWN = 120  # characters
_ANCHOR_OVERLAP = 20  # letters
_LAYERS = {
    "comment": "The quote is from a comment, not from the document's own text.",
    "hidden": "The quote is from hidden text, which a reader of the document does not see.",
    "unprinted": "The quote is from a link's address, a defined name or alternative text, which is not printed.",
    "furniture": "The quote is from a header, footer, stamp or watermark.",
}


def cautions(source: DocumentText, segments: list[Segment], context: list[Segment]) -> Iterator[str]:
    """`context` is the sentence in which the quote's segments stand."""
    layer = layer_of(source, segments)
    if layer in _LAYERS:
        yield _LAYERS[layer]
    if asides := [one for one in segments if source.layers[one.block] not in (layer, "body")]:
        text = shown(clip(source.text(asides, " / "), 200))
        yield f"Part of the quote is a header, footer, note or form field: {text}."
    if is_doubtful(source, segments):
        words = ", ".join(doubtful_words(source, segments)[:10])
        yield f"The OCR text is doubtful{f' ({words})' if words else ''}: check it against the page image."
    if any(flag.code == "encoding_guessed" for flag in source.document.flags) and (
        unsure := dict.fromkeys(sign for sign in source.text(segments) if not sign.isascii())
    ):
        yield f"The file's encoding was guessed, so check {clip(' '.join(unsure), 40)} against the original."
    if any(REDACTION.search(source.blocks[block].text, start, end) for block, start, end in context):
        yield "Part of the sentence is redacted, so its sense cannot be known in full."
    if pending := list(dict.fromkeys(_pending_changes(source, context))):
        yield f"The sentence has tracked changes that nobody has accepted: {'; '.join(pending[:5])}."
    rounded = [
        f"{cell.address} holds {value}"
        for cell in sheet_cells(source, segments)
        if (value := cell.table.exact_values.get(cell.address))
    ]
    if rounded:
        yield f"The sheet shows rounded values: {', '.join(rounded[:10])}."


def _pending_changes(source: DocumentText, context: list[Segment]) -> Iterator[str]:
    for segment in context:
        block = source.blocks[segment.block]
        for change in block.changes:
            if change.kind == "deletion" and segment.start <= change.start <= segment.end:
                yield _change(change.text, "deleted", change.author)
            elif change.start < segment.end and segment.start < change.end:
                yield _change(block.text[change.start : change.end], "inserted", change.author)
        if not block.changes:
            yield from _anchored_deletions(source, segment)
    for upper, lower in pairwise(context):  # whole paragraphs or rows that stood within it
        for block in (
            source.blocks[upper.block + 1 : lower.block] if source.neighbour(upper.block, 1) == lower.block else ()
        ):
            if block.layer == "deleted" and not block.anchor:
                yield _change(block.text, "deleted", block.author)


def _anchored_deletions(source: DocumentText, segment: Segment) -> Iterator[str]:
    """In stores of format 1, a deletion follows its paragraph, and only the words of its anchor say where it stood."""
    for other in range(segment.block + 1, len(source.blocks)):
        block = source.blocks[other]
        if source.layers[other] == source.layers[segment.block]:
            return
        if (
            block.layer == "deleted"
            and block.anchor
            and _overlap(skeleton(source.text([segment])), skeleton(block.anchor))
        ):
            yield _change(block.text, "deleted", block.author)


def _overlap(sentence: str, anchor: str) -> bool:
    shared = sentence in anchor or anchor[:_ANCHOR_OVERLAP] in sentence or anchor[-_ANCHOR_OVERLAP:] in sentence
    return bool(sentence and anchor) and shared


def _change(text: str, what: str, author: str | None) -> str:
    return f"{shown(clip(text, _CHANGE_SHOWN))} is {what}{f' by {author}' if author else ''}"
