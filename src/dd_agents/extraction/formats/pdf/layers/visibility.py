"""Label the words that a reader of the page cannot see.

Geometry names the suspects. The page is then drawn with and without them: a glyph that changes no pixel is hidden.
"""

from collections.abc import Iterable, Iterator
from itertools import compress, repeat
from operator import sub
from statistics import median
from typing import Any

from dd_agents.extraction.formats.pdf.pdfium.bindings import (
    Handle,
    bare,
    constants,
    each,
    fields,
    pdfium,
    pointer,
    pointers,
)
from dd_agents.extraction.formats.pdf.pdfium.drawing import Drawing, Shape
from dd_agents.extraction.formats.pdf.pdfium.raster import Raster, draw, fitting_scale
from dd_agents.extraction.formats.pdf.pdfium.textpage import Token, luma
from dd_agents.extraction.formats.pdf.text.nearby import Nearby
from dd_agents.extraction.formats.pdf.text.tokens import PageWords
from dd_agents.model import Box, enclose
from dd_agents.model.geometry import Transform, area, box_of, grow, holds_centre, overlap

_FAINTEST = 12  # of 255: the least change of tone that anyone would notice
_CONTRAST = 40  # text this far in tone from what lies behind it needs no proof
_NO_PAINT = 8  # of 255: less opacity than this leaves nothing to see
_TINY_POINTS = 2.05
_DARK = 90
_TIPS = 0.3  # of a glyph's height
_TICK_BOXES = ("☐", "☑", "☒")
_SCALE, _MAX_PIXELS = 2.0, 4_000_000


def hide_unpainted(words: PageWords, objects: dict[Handle, Any], drawing: Drawing) -> list[Token]:
    """Words with no paint, too small to see, off the page, or clipped away. Returns those that may yet be seen."""
    tokens, (_, width, height) = words.tokens, words.frame
    styles = words.text.styles.values()
    tiny = 0.0
    if any(style.size < _TINY_POINTS for style in styles) and tokens:
        # A sheet shrunk to fit one page is tiny all over, and is read by zooming.
        tiny = min(_TINY_POINTS, max(1.05, 0.5 * median(token.style.size for token in tokens)))
    unseen = {style for style in styles if style.size < tiny or style.alpha < _NO_PAINT}
    unpainted = [token for token in tokens if token.style in unseen] if unseen else []
    outside = [t for t in tokens if t.x1 < 0.0 or t.x0 > width or t.baseline < 0.0 or t.top > height]
    unseen_words = [*unpainted, *_clipped(tokens, objects, drawing)]
    doubled = _twins({token.source for token in unseen_words}, words, drawing)
    for token in (*outside, *[token for token in unseen_words if token.source not in doubled]):
        token.layer = "hidden"
    return [token for token in unseen_words if token.source in doubled] + _faded(tokens, drawing)


def _faded(tokens: list[Token], drawing: Drawing) -> list[Token]:
    """Words in a form that is painted with next to no opacity, which their own colour does not tell."""
    forms = [holder for holder, group in drawing.groups.items() if group.forms]
    if not forms:
        return []
    *_, alphas = fields(bare.FPDFPageObj_GetFillColor, "I", 4, pointers(forms))
    clear = [form for form, alpha in zip(forms, alphas, strict=True) if alpha < _NO_PAINT]
    sources = {item for form in clear for item in drawing.within(form)}
    return [token for token in tokens if token.source in sources] if sources else []


def _twins(sources: set[Handle], words: PageWords, drawing: Drawing) -> dict[Handle, Handle]:
    """Of text drawn twice in a row PDFium gives the first, though it may be the second that shows."""
    twins = {}
    for group in drawing.groups.values() if sources else ():
        texts = group.of_kind(constants.FPDF_PAGEOBJ_TEXT)
        if sources.isdisjoint(texts):
            continue
        bounds = list(zip(*fields(bare.FPDFPageObj_GetBounds, "f", 4, pointers(texts)), strict=True))
        for index in compress(range(len(texts)), map(sources.__contains__, texts)):
            own = bounds[index]
            reach = 0.2 * min(own[2] - own[0], own[3] - own[1])
            for other, box in zip(texts[index + 1 : index + 7], bounds[index + 1 : index + 7], strict=True):
                if other not in words.text.runs and max(map(abs, map(sub, own, box))) < reach:
                    twins[texts[index]] = other
    return twins


def _clipped(tokens: list[Token], objects: dict[Handle, Any], drawing: Drawing) -> Iterator[Token]:
    """PDFium forgets a clip that holds the whole of an object, so few objects have one."""
    clips = list(map(bare.FPDFPageObj_GetClipPath, objects.values()))
    counts = list(map(bare.FPDFClipPath_CountPaths, map(pointer, clips)))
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
                if (key := pdfium.FPDFClipPath_GetPathSegment(clip, path, 0)) is None:
                    continue
                if key not in known:
                    known[key] = grow(_clip_bounds(clip, path, group.into), 0.5)
                for leaf in drawing.within(item) if item in drawing.groups else (item,):
                    windows[leaf] = overlap(windows.get(leaf, known[key]), known[key])
    for token in tokens:
        if (window := windows.get(token.source)) and not (
            token.x1 > window[0] and token.x0 < window[2] and token.baseline > window[1] and token.top < window[3]
        ):
            yield token


def _clip_bounds(clip: Handle, path: int, into: Transform) -> Box:
    indexes = range(pdfium.FPDFClipPath_CountPathSegments(clip, path))
    segments = pointers(map(bare.FPDFClipPath_GetPathSegment, each(clip), repeat(path), indexes))
    xs, ys = fields(bare.FPDFPathSegment_GetPoint, "f", 2, segments)
    return into.box((min(xs), min(ys), max(xs), max(ys)))


def hide_covered(
    words: PageWords, drawing: Drawing, nearby: Nearby, optional: list[Token], patches: list[Box]
) -> list[Token]:
    """Words under something, or in the colour of their ground. `patches` are annotations that may be opaque.

    Returns those that look redacted: hidden by a cover or in a dark bar.
    """
    covered, faint = _suspects(words, drawing, nearby)
    covered += [token for box in patches for token in nearby.under(box)]
    suspects = {token.start: token for token in (*covered, *faint, *optional) if token.layer != "hidden"}
    if not suspects:
        return []
    text, frame = words.text, words.frame
    box = overlap(grow(enclose(map(box_of, suspects.values())), 2), (0, 0, frame.width, frame.height))
    scale = fitting_scale(box, _SCALE, _MAX_PIXELS)
    objects = set(text.sources([index for token in suspects.values() for index in range(token.start, token.end)]))
    objects.update(_twins(objects, words, drawing).values())
    shown = draw(text.page, words.turn, box, scale, annotations=bool(patches))
    bared = draw(text.page, words.turn, box, scale, annotations=bool(patches), without=objects)
    under_cover = {token.start for token in covered}
    redacted: list[Token] = []
    replaced: list[Token] = []

    def note(piece: Token, ink: Box, word: int) -> None:
        if pixels := b"".join(bared.rows(ink)):
            blank = max(pixels) - min(pixels) < _FAINTEST and word in under_cover
            (redacted if blank or median(pixels) < _DARK else replaced).append(piece)

    def label(glyphs: list[Token]) -> None:
        inks = text.ink([glyph.start for glyph in glyphs], frame.into)
        least = _least_change(glyphs[0])
        changes = [1.0, *[_change(shown, bared, ink, least) for ink in inks], 1.0]
        # A bar often leaves the tips of letters showing, but never hides just one of a word's in that way.
        hidden = [
            own < _TIPS and (not own or min(before, after) < _TIPS or len(inks) == 1)
            for before, own, after in zip(changes, changes[1:], changes[2:], strict=False)
        ]
        # A dot or a hairline can fall between pixels, so it goes with the letters.
        letters = [unseen for glyph, unseen in zip(glyphs, hidden, strict=True) if glyph.text.isalnum()]
        if not any(letters or hidden):
            return
        for glyph, ink, unseen in zip(glyphs, inks, hidden, strict=True):
            if unseen or (letters and all(letters)):
                glyph.layer = "hidden"
                if glyph.text.isalnum():
                    note(glyph, ink, glyphs[0].start)

    unclear = []
    for token in suspects.values():
        middle = (token.x0, token.baseline - 0.5 * token.style.size, token.x1, token.baseline - 0.1 * token.style.size)
        one, other = shown.rows(middle), bared.rows(middle)
        if one and one == other and sum(map(str.isalnum, token.text)) > 1:
            token.layer = "hidden"
            note(token, middle, token.start)
        elif not _changes_throughout(one, other, token, scale):
            unclear.append(token)
    words.relabel(unclear, label)
    # Where something else was drawn in their place, the page was edited and not blacked out.
    dark = any(median(b"".join(bared.rows(box_of(glyph))) or b"\xff") < _DARK for glyph in redacted[:200])
    return redacted if dark or len(redacted) > 4 * len(replaced) else []


def drop_hidden_marks(words: PageWords) -> None:
    """An unseen bracket only lines up a column. An unseen tick box stands behind one that is drawn.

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


def _suspects(words: PageWords, drawing: Drawing, nearby: Nearby) -> tuple[list[Token], list[Token]]:
    """Words that something was painted over, and words that may not stand out from their ground."""
    tones = {style: luma(style.colour) for style in words.text.styles.values() if style.alpha}
    pale = {style for style, tone in tones.items() if (255 - tone) * style.alpha / 255 < _CONTRAST}
    faint = {token.start: token for token in words.tokens if token.style in pale} if pale else {}
    covered = []
    shapes: Iterable[Shape] = [shape for shape in (*drawing.fills, *drawing.pictures) if shape.alpha > 200]
    if not shapes:
        return [], list(faint.values())
    order = drawing.order
    for shape in sorted(shapes, key=lambda shape: order[shape.source]):
        painted = order[shape.source]
        tone = None if shape.colour is None else luma(shape.colour)
        merging = {style for style, own in tones.items() if tone is not None and abs(own - tone) < _CONTRAST}
        for token in nearby.under(shape.box):
            if order.get(token.source, painted) < painted:
                covered.append(token)
            elif token.style in merging or (tone is None and _is_bar(shape.box, token)):
                faint[token.start] = token
            elif faint and shape.exact and holds_centre(shape.box, token):
                faint.pop(token.start, None)
    return covered, list(faint.values())


def _is_bar(box: Box, token: Token) -> bool:
    """A picture the height of a line may be a black bar."""
    return bool(area(box)) and box[3] - box[1] < 2 * token.style.size


def _least_change(token: Token) -> float:
    return _FAINTEST * (token.style.alpha or 255) / 255  # in grey, PDFium applies the alpha of text twice


def _changes_throughout(one: list[bytearray], other: list[bytearray], token: Token, scale: float) -> bool:
    """Whether no stretch of a word as wide as a digit is the same in both drawings."""
    rows = [map(abs, map(sub, a, b)) for a, b in zip(one[::3], other[::3], strict=True)]
    changed = bytes(map(_least_change(token).__lt__, map(max, repeat(0), *rows))) if rows else b""
    return b"\1" in changed and bytes(max(1, round(0.45 * token.style.size * scale))) not in changed


def _change(one: Raster, other: Raster, box: Box, least: float) -> float:
    """The share of a glyph's rows that differ."""
    # The edges of a glyph's box hold the fringe of its neighbours.
    inset = min(0.25 * (box[2] - box[0]), 0.45)
    box = (box[0] + inset, box[1], box[2] - inset, box[3])
    rows = zip(one.rows(box), other.rows(box), strict=True)
    changed = [a != b and max(map(abs, map(sub, a, b))) > least for a, b in rows]
    return sum(changed) / len(changed) if changed else 0.0
