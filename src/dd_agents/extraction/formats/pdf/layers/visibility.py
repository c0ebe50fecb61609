"""Label the words that the page does not paint: with no ink, too small, clipped away or off its edge."""

from collections.abc import Iterator
from itertools import compress, repeat
from operator import sub
from statistics import median
from typing import Any

from dd_agents.extraction.formats.pdf.pdfium.bindings import (
    Handle,
    bare,
    batch_numbers,
    constants,
    pointers,
)
from dd_agents.extraction.formats.pdf.pdfium.drawing import Drawing
from dd_agents.extraction.formats.pdf.pdfium.textpage import PdfToken
from dd_agents.extraction.formats.pdf.text.tokens import PageWords
from dd_agents.model import Box
from dd_agents.model.geometry import Transform, grow, overlap

_NO_PAINT = 8  # of 255: less opacity than this leaves nothing to see
_TINY_POINTS = 2.05  # type of two points or less passes for a line or a smudge
_ALWAYS_TINY_POINTS = 1.05  # and of one point, even on a page that is tiny all over
_TINY_SHARE = 0.5  # of the size of such a page's usual type
_TICK_BOXES = ("☐", "☑", "☒")


def hide_unpainted(words: PageWords, objects: dict[Handle, Any], drawing: Drawing) -> list[PdfToken]:
    """Hide the words that have no paint, are too small to see, off the page, or clipped away.

    Returns those that may yet be seen, which only a drawing of the page can tell.
    """
    tokens, (_, width, height) = words.tokens, words.frame
    styles = words.text.styles.values()
    tiny = 0.0
    if any(style.size < _TINY_POINTS for style in styles) and tokens:
        # A sheet shrunk to fit one page is tiny all over, and is read by zooming.
        tiny = min(_TINY_POINTS, max(_ALWAYS_TINY_POINTS, _TINY_SHARE * median(token.style.size for token in tokens)))
    unseen = {style for style in styles if style.size < tiny or style.alpha < _NO_PAINT}
    unpainted = [token for token in tokens if token.style in unseen] if unseen else []
    outside = [t for t in tokens if t.x1 < 0.0 or t.x0 > width or t.baseline < 0.0 or t.top > height]
    unseen_words = [*unpainted, *_clipped(tokens, objects, drawing)]
    doubled = find_twins({token.source for token in unseen_words}, words, drawing)
    for token in (*outside, *[token for token in unseen_words if token.source not in doubled]):
        token.layer = "hidden"
    return [token for token in unseen_words if token.source in doubled] + _faded(tokens, drawing)


def _faded(tokens: list[PdfToken], drawing: Drawing) -> list[PdfToken]:
    """Words in a form that is painted with next to no opacity, which their own colour does not tell."""
    forms = [holder for holder, group in drawing.groups.items() if group.forms]
    if not forms:
        return []
    *_, alphas = batch_numbers(bare.FPDFPageObj_GetFillColor, "I", 4, pointers(forms))
    clear = [form for form, alpha in zip(forms, alphas, strict=True) if alpha < _NO_PAINT]
    sources = {item for form in clear for item in drawing.within(form)}
    return [token for token in tokens if token.source in sources] if sources else []


_TWIN_OFFSET = 0.2  # of the short side of a text object: the furthest that its copy lies from it
_TWIN_SEARCH = 6  # later objects: PDFium drops only a copy that follows closely


def find_twins(sources: set[Handle], words: PageWords, drawing: Drawing) -> dict[Handle, Handle]:
    """The second copy of each of these text objects that is drawn twice in a row.

    PDFium gives only the first, though it may be the second that shows.
    """
    if not sources:
        return {}
    twins = {}
    for group in drawing.groups.values():
        texts = group.of_kind(constants.FPDF_PAGEOBJ_TEXT)
        if sources.isdisjoint(texts):
            continue
        bounds = list(zip(*batch_numbers(bare.FPDFPageObj_GetBounds, "f", 4, pointers(texts)), strict=True))
        for index in compress(range(len(texts)), map(sources.__contains__, texts)):
            own = bounds[index]
            reach = _TWIN_OFFSET * min(own[2] - own[0], own[3] - own[1])
            following = slice(index + 1, index + 1 + _TWIN_SEARCH)
            for other, box in zip(texts[following], bounds[following], strict=True):
                if other not in words.text.placements and max(map(abs, map(sub, own, box))) < reach:
                    twins[texts[index]] = other
    return twins


_LETTER_TIPS = 0.65  # of the font size, over the baseline: what shows above that cannot be read
_CLIP_PLAY = 0.5  # points, so that a word on the very edge of its clip counts as shown


def _clipped(tokens: list[PdfToken], objects: dict[Handle, Any], drawing: Drawing) -> Iterator[PdfToken]:
    """The words wholly outside their clip. PDFium forgets a clip that holds all of an object, so few have one."""
    clips = pointers(map(bare.FPDFPageObj_GetClipPath, objects.values()))
    counts = list(map(bare.FPDFClipPath_CountPaths, clips))
    if max(counts, default=0) <= 0:
        return
    clipped = {item: (clip, count) for item, clip, count in zip(objects, clips, counts, strict=True) if count > 0}
    windows: dict[Handle, Box] = {}
    known: dict[Handle, Box] = {}
    for group in drawing.groups.values():
        for item in clipped.keys() & group.objects:
            clip, count = clipped[item]
            for path in range(count):
                # Objects share the points of a clip, so the address of the first one names it.
                if (key := bare.FPDFClipPath_GetPathSegment(clip, path, 0)) is None:
                    continue
                if key not in known:
                    known[key] = grow(_clip_bounds(clip, path, group.into), _CLIP_PLAY)
                for leaf in drawing.within(item) if item in drawing.groups else (item,):
                    windows[leaf] = overlap(windows[leaf], known[key]) if leaf in windows else known[key]
    for token in [token for token in tokens if token.source in windows]:
        left, top, right, bottom = windows[token.source]
        tips = token.baseline - _LETTER_TIPS * token.style.size
        if not (token.x1 > left and token.x0 < right and token.baseline > top and tips < bottom):
            yield token


def _clip_bounds(clip: Any, path: int, into: Transform) -> Box:
    indexes = range(bare.FPDFClipPath_CountPathSegments(clip, path))
    segments = pointers(map(bare.FPDFClipPath_GetPathSegment, repeat(clip), repeat(path), indexes))
    xs, ys = batch_numbers(bare.FPDFPathSegment_GetPoint, "f", 2, segments)
    return into.box((min(xs), min(ys), max(xs), max(ys)))


def drop_hidden_leftovers(words: PageWords) -> None:
    """Drop the hidden words that conceal nothing, so that they raise no alarm.

    An unseen bracket only lines up a column. An unseen tick box stands behind one that is drawn, and is kept as body.
    A tiled watermark runs off the page, and hides nothing there that it does not also show.
    """
    hidden = [token for token in words.tokens if token.layer == "hidden"]
    if hidden and (shown := {(token.style, token.text) for token in words.tokens if token.layer == "furniture"}):
        words.tokens = [t for t in words.tokens if t.layer != "hidden" or (t.style, t.text) not in shown]
        hidden = [token for token in words.tokens if token.layer == "hidden"]
    if hidden and not any(character.isalnum() for token in hidden for character in token.text):
        for token in hidden:
            token.layer = "body" if token.text in _TICK_BOXES and not token.style.alpha else "hidden"
        words.tokens = [token for token in words.tokens if token.layer != "hidden"]
