"""What a reader should know before relying on a quote that verified."""

import re
from collections.abc import Iterator

from dd_agents.citations.answers import clip
from dd_agents.citations.document_text import DocumentText, Segment
from dd_agents.citations.labels import doubtful_words, is_doubtful, layer_of, sheet_cells

_NEGATIONS = (
    r"not|no|never|neither|nor|none|cannot|without|unless|except|\w+n['’]t"
    r"|nicht|kein\w{0,2}|ohne|außer|ne|pas|aucune?|sans|sauf|sin|salvo|non|не|без"
)
_NEGATION = re.compile(rf"\b(?:{_NEGATIONS})\b", re.IGNORECASE)
_ENDS_IN_NEGATION = re.compile(rf"\b({_NEGATIONS})\s+$|([不未無无非])$", re.IGNORECASE)
_STARTS_WITH_NEGATION = re.compile(rf"[\s,(]*({_NEGATIONS})\b", re.IGNORECASE)
_ENDS_SENTENCE = re.compile(r"[.!?]\W*$")

_LAYERS = {
    "comment": "The quote is from a comment, not from the document's own text.",
    "hidden": "The quote is from hidden text, which a reader of the document does not see.",
    "unprinted": "The quote is from a link's address, a defined name or alternative text, which is not printed.",
    "furniture": "The quote is from a header, footer, stamp or watermark.",
}


def cautions(
    source: DocumentText, segments: list[Segment], before: str, after: str, omitted: list[str]
) -> Iterator[str]:
    layer = layer_of(source, segments)
    if layer in _LAYERS:
        yield _LAYERS[layer]
    if asides := [one for one in segments if source.layers[one.block] not in (layer, "body")]:
        yield f"Part of the quote is a header, footer, note or form field: {clip(source.text(asides, ' / '), 200)!r}."
    if is_doubtful(source, segments):
        words = ", ".join(doubtful_words(source, segments)[:10])
        yield f"The OCR text is doubtful{f' ({words})' if words else ''}: check it against the page image."
    if any(flag.code == "encoding_guessed" for flag in source.document.flags) and (
        unsure := dict.fromkeys(sign for sign in source.text(segments) if not sign.isascii())
    ):
        yield f"The file's encoding was guessed, so check {clip(' '.join(unsure), 40)} against the original."
    if negation := _ENDS_IN_NEGATION.search(before):
        yield f"The quote starts just after {negation[0].strip()!r}, which may reverse its sense."
    negation = _STARTS_WITH_NEGATION.match(after)
    if negation and not _ENDS_SENTENCE.search(source.text(segments[-1:])):
        yield f"The quote stops just before {negation[1]!r}, which may change its sense."
    if left_out := list(dict.fromkeys(word.lower() for text in omitted for word in _NEGATION.findall(text))):
        yield f"An ellipsis leaves out {', '.join(map(repr, left_out))}, which may change the sense."
    rounded = [
        f"{cell.address} holds {value}"
        for cell in sheet_cells(source, segments)
        if (value := cell.table.exact_values.get(cell.address))
    ]
    if rounded:
        yield f"The sheet shows rounded values: {', '.join(rounded[:10])}."
