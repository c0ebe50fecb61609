"""One image, made level and taken apart into rules and lines of text."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dd_agents.extraction.ocr.image.bars import find_bars, without_bars
from dd_agents.extraction.ocr.image.blobs import Boxes, find_blobs, lift_leaders
from dd_agents.extraction.ocr.image.light import ink_of, marks_of, without_halftone
from dd_agents.extraction.ocr.image.pixels import Pixels
from dd_agents.extraction.ocr.image.pose import Pose, levelled
from dd_agents.extraction.ocr.image.ruling import Stroke, lift_rules
from dd_agents.extraction.ocr.image.strips import Strip, cut
from dd_agents.extraction.ocr.image.text_lines import Blob, find_lines
from dd_agents.extraction.ocr.image.tick_boxes import TickBox, lift_tick_boxes


@dataclass
class PageImage:
    """A level page and what was found on it, all measured in its own pixels."""

    pose: Pose
    grey: Pixels
    ink: Pixels  # without the rules
    whole_ink: Pixels  # the same, but with the marks that `checks.ink_marks` lifts off
    unit: float  # the height of a small letter
    scale: float  # these pixels to one of the given image's
    to_given: NDArray[np.float64]
    strips: list[Strip]
    across: list[Stroke]  # horizontal rules
    down: list[Stroke]  # vertical rules
    dashed: Boxes  # dashed rules
    loose: Boxes  # dots and dashes that belong to no line
    drawn: Boxes  # blobs too large or too thin to be letters
    bars: list[Blob]  # solid and black, and gone from both images
    tick_boxes: list[TickBox]  # gone from the ink

    def unlifted_ink(self) -> Pixels:
        """The ink with its rules still in it, for readers of scripts whose own strokes could be taken for them."""
        return ink_of(self.grey, self.unit)


def take_apart(given: Pixels, pose: Pose) -> PageImage:
    """Level an image and find its rules and lines. A dithered tint is blurred, and the ink then found again."""
    grey, unit, scale, to_given = levelled(given, pose)
    bars = find_bars(grey, unit)
    grey = without_bars(grey, bars)
    for may_blur in (True, False):
        ink = ink_of(grey, unit)
        marks = marks_of(ink, unit)
        across, down = lift_rules(ink, marks, unit)
        blobs = find_blobs(marks, unit)
        smooth = without_halftone(grey, np.vstack([blobs.small, blobs.specks]), unit) if may_blur else None
        if smooth is None:
            break
        grey = smooth
    tick_boxes, blobs = lift_tick_boxes(ink, marks, blobs, unit)
    small, dashed = lift_leaders(ink, marks, blobs.small, unit)
    lines, loose = find_lines(blobs._replace(small=small))
    strips = [cut(ink, line) for line in lines]
    return PageImage(
        pose, grey, ink, ink, unit, scale, to_given, strips, across, down, dashed, loose, blobs.drawn, bars, tick_boxes
    )
