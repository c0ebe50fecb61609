"""Tell a sign that has no Unicode value by its shape: a tick, a cross, a box, a dash or a bullet.

OCR engines know few of these, and read them worse than anything else when they stand alone.
"""

import re
from itertools import groupby

from dd_agents.extraction.formats.pdf.pdfium.raster import draw
from dd_agents.extraction.formats.pdf.pdfium.textpage import TextPage
from dd_agents.model.geometry import area, overlap

Pixels = list[list[bool]]
"""Rows from the top down, cut to the ink."""

_PIXELS_TO_THE_EM = 48
_FAINTEST = 40  # of 255: a glyph that changes the page less cannot be made out


def sign_at(text: TextPage, index: int) -> str | None:
    """The sign that the glyph at this index is drawn as, if it is plainly one of those known."""
    (style,) = text.styles_at([index])
    if style.angle % 90 or not style.size:
        return None
    frame = text.page.shown.turned(style.angle)
    (glyph,), (box,) = text.glyphs(index, index + 1, frame.into), text.ink([index], frame.into)
    width, height = (box[2] - box[0]) / style.size, (box[3] - box[1]) / style.size
    key = glyph.text, round(width, 2), round(height, 2)
    if key[0] != "\ufffd" and key in style.font.signs:  # glyphs with no code at all cannot be told apart
        return style.font.signs[key]
    if not area(box) or overlap(box, (0, 0, frame.width, frame.height)) != box or max(width, height) > _LARGEST:
        return None
    scale = _PIXELS_TO_THE_EM / style.size
    shown, bared = (draw(text.page, style.angle, box, scale, without=own) for own in ((), [glyph.source]))
    changes = [abs(one - other) for one, other in zip(shown.data, bared.data, strict=True)]
    if (strongest := max(changes)) < _FAINTEST:
        return None
    inked = [change > strongest / 2 for change in changes]
    pixels = _cropped([inked[start : start + shown.width] for start in range(0, len(inked), shown.width)])
    sign = style.font.signs[key] = _sign(pixels, width, height, (glyph.baseline - box[3]) / style.size)
    return sign


def _cropped(pixels: Pixels) -> Pixels:
    for _ in range(2):
        inked = [index for index, row in enumerate(pixels) if any(row)]
        pixels = _columns(pixels[inked[0] : inked[-1] + 1])
    return pixels


def _columns(pixels: Pixels) -> Pixels:
    return [list(column) for column in zip(*pixels, strict=True)]


def _share(pixels: Pixels) -> float:
    return sum(map(sum, pixels)) / max(sum(map(len, pixels)), 1)


# Shares of the font size.
_LARGEST = 2
_LONGEST_HYPHEN, _LONGEST_MINUS = 0.4, 0.85
_LOWEST_DASH, _HIGHEST_DASH = 0.12, 0.5  # of its foot over the baseline
_SMALLEST_BOX = 0.45  # a smaller one is a bullet
_LARGEST_TIMES = 0.56  # a larger cross is a mark of refusal

_DASH_LENGTH = 2.5  # times its thickness
_SQUARENESS = 0.6  # the short side against the long one
_SOLID = 0.72  # the share of its box that a disc fills, less its rough edge


def _sign(pixels: Pixels, width: float, height: float, lift: float) -> str | None:
    """`lift` is the height of the glyph's foot over the baseline. All three measures are shares of the font size."""
    is_solid = _share(pixels) > _SOLID and all(_strokes(line) == 1 for line in (*pixels, *_columns(pixels)))
    if width > _DASH_LENGTH * height:
        if not is_solid or lift > _HIGHEST_DASH:
            return None
        if lift < _LOWEST_DASH:
            return "_"
        return "-" if width < _LONGEST_HYPHEN else "−" if width < _LONGEST_MINUS else "—"
    if min(width, height) < _SQUARENESS * max(width, height):
        return None
    if is_solid:
        # A large black box may be the ticked one of a pair, and a dot on the baseline is a full stop.
        return "■" if min(width, height) > _SMALLEST_BOX and _is_framed(pixels) else "•" if lift > 0 else None
    if _is_framed(pixels):
        return _box(pixels) if height > _SMALLEST_BOX else "•"
    if _is_cross(pixels):
        return "✗" if height > _LARGEST_TIMES else "×"
    return "✓" if _is_tick(pixels) else None


def _strokes(line: list[bool]) -> int:
    return sum(is_ink for is_ink, _ in groupby(line))


_SIDE_DEPTH = 0.12  # of a box's size, within which its side lies
_SIDE_LENGTH = 0.8  # of that size: a side may have round corners, or a shadow
_INSIDE = 0.22  # of that size, left out at each side to see what the box holds
_SPECKS = 0.03  # of the inside


def _is_framed(pixels: Pixels) -> bool:
    def has_side(lines: Pixels) -> bool:
        return any(sum(line) > _SIDE_LENGTH * len(line) for line in lines[: 1 + int(_SIDE_DEPTH * len(lines))])

    return all(has_side(lines) and has_side(lines[::-1]) for lines in (pixels, _columns(pixels)))


def _box(pixels: Pixels) -> str | None:
    for _ in range(2):
        edge = round(_INSIDE * len(pixels))
        pixels = _columns(pixels[edge : len(pixels) - edge])
    if _share(pixels) < _SPECKS:
        return "☐"
    mark = _cropped(pixels)
    return "☒" if _is_cross(mark) else "☑" if _is_tick(mark) else None


_SHORTEST_PART = 0.06  # of a glyph's size: fewer rows or columns with so many strokes are a ragged edge


def _is_cross(pixels: Pixels) -> bool:
    """Whether two strokes meet in one and part again, both downwards and across. One arm may start before the other."""
    for lines in (pixels, _columns(pixels)):
        counts = [count for count, run in groupby(map(_strokes, lines)) if len(list(run)) > _SHORTEST_PART * len(lines)]
        if not re.fullmatch("1?2121?", "".join(str(count) for count, _ in groupby(counts))):
            return False
    return True


_ONE_STROKE = 0.9  # of a tick's columns: a drawn one may have a hook
_VERTEX_FROM, _VERTEX_TO = 0.1, 0.48  # of its width, where it is lowest
_SHORT_ARM_FROM, _SHORT_ARM_TO = 0.25, 0.8  # of its height from the top, where its left arm starts


def _is_tick(pixels: Pixels) -> bool:
    """Whether it is one stroke that falls a little way and then rises to the top right."""
    columns, height = _columns(pixels), len(pixels)
    if sum(_strokes(column) == 1 for column in columns) < _ONE_STROKE * len(columns):
        return False
    lowest = [x for x, on in enumerate(pixels[-1]) if on]
    vertex = lowest[len(lowest) // 2]
    tops = [column.index(True) / height for column in columns if any(column)]
    return (
        _VERTEX_FROM < vertex / len(columns) < _VERTEX_TO
        and _SHORT_ARM_FROM < min(tops[: max(vertex, 1)]) < _SHORT_ARM_TO
        and tops[-1] < _SHORT_ARM_FROM
        and not columns[-1][-height // 2]
        and not columns[0][-1]
    )
