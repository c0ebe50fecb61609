"""Use a scanner's own reading as a second witness to ours, where ours replaces it."""

from collections.abc import Sequence

from dd_agents.extraction.formats.pdf.pdfium.textpage import PdfToken
from dd_agents.extraction.formats.pdf.text.nearby import Nearby
from dd_agents.model.geometry import Transform, box_of, holds_centre
from dd_agents.model.words import Word

_BORNE_OUT = 0.9  # the confidence of a word that two readers agree on
_PUNCTUATION = ".,;:()\"'“”‘’"


def hear_layer(words: Sequence[Word], back: Transform, layer: Sequence[PdfToken]) -> list[PdfToken]:
    """Mend or doubt our words by the layer's. `back` leads from their space to the layer's.

    A figure of the layer that is not doubtful was checked against the print. Returns those where we read nothing.
    """
    nearby = Nearby(layer)
    vocabulary = {_bare(word).casefold() for word in words if not word.doubtful}
    unread = {id(token): token for token in layer if not token.doubtful}
    for word in words:
        box = back.box(box_of(word))
        tokens = [token for token in nearby.under(box) if token.top < (box[1] + box[3]) / 2 < token.bottom]
        for token in tokens:
            unread.pop(id(token), None)
        tokens = [token for token in tokens if holds_centre(box, token)]
        if len(tokens) != 1 or word.layer != "body" or word.superscript:
            continue
        [token] = tokens
        if _digits(word) or _digits(token):
            _hear_figure(word, token)
        elif word.doubtful and word.confidence and _bare(token).casefold() in {*vocabulary, _bare(word).casefold()}:
            word.text, word.confidence, word.doubtful = token.text, _BORNE_OUT, False
    return list(unread.values())


def _hear_figure(word: Word, token: PdfToken) -> None:
    """A figure that two of our readers agree on stands. A doubt stays, as it may come from damage to the print."""
    if (word.confidence or 0) >= _BORNE_OUT:
        return
    if not token.doubtful and _is_same_width(word, token):
        word.text = token.text
    elif _digits(token) and _digits(token) != _digits(word):
        word.doubtful = True


def _is_same_width(word: Word, token: PdfToken) -> bool:
    """Whether each is about the whole of the other, as a figure's half is not."""
    widths = word.x1 - word.x0, token.x1 - token.x0
    return max(widths) - min(widths) < (word.bottom - word.top) / 2


def _bare(word: Word) -> str:
    return word.text.strip(_PUNCTUATION)


def _digits(word: Word) -> str:
    return "".join(filter(str.isdigit, word.text))
