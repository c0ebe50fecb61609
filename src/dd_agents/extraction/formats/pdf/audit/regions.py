"""Gather a page's pictures and artwork into the areas that may hold text."""

import zlib
from collections.abc import Hashable, Iterable

from msgspec import Struct

from dd_agents.extraction.formats.pdf.pdfium.bindings import Handle, raw_image_data
from dd_agents.extraction.formats.pdf.pdfium.drawing import Drawing, DrawnShape
from dd_agents.model import Box, enclose
from dd_agents.model.geometry import area, overlap

_MIN_WIDTH, _MIN_HEIGHT = 14, 4.5  # points: room for two or three small letters
_MIN_ART_POINTS = 60  # three outlined letters
_LARGEST_LETTER = 60  # points: taller artwork is no lettering
_MAX_REGIONS = 40  # more are cheaper to look at as one
_PICTURE_GAP = 3  # points: the strips of one picture all but touch
_ART_GAP = 9  # points: outlined words stand a space apart
_NESTED_SHARE = 0.8  # of a region's area: with more inside a larger one, it is part of that


class Region(Struct):
    """Pictures and artwork that touch, and so may be one picture."""

    box: Box
    shapes: list[DrawnShape]
    stamp: bool = False  # it is an annotation's
    sure: bool = True  # false for a few words that may be a brand or a signature, whose doubt is no gap
    may_be_artwork: bool = False  # a chart or photograph, as far as a glance can tell


def find_regions(drawing: Drawing) -> list[Region]:
    """The areas of a page whose pictures or artwork have room for text."""
    regions = _cluster(drawing.pictures, _PICTURE_GAP)
    for region in _cluster(drawing.art, _ART_GAP):
        if sum(shape.points for shape in region.shapes) >= _MIN_ART_POINTS:
            regions.append(region)
    regions = [region for region in regions if _has_room(region.box)]
    if len(regions) > _MAX_REGIONS:
        return [merge(regions)]
    merged: list[Region] = []
    for region in sorted(regions, key=lambda region: -area(region.box)):
        if host := next(
            (r for r in merged if area(overlap(r.box, region.box)) > _NESTED_SHARE * area(region.box)), None
        ):
            host.shapes += region.shapes
        else:
            merged.append(region)
    return merged


def merge(regions: list[Region]) -> Region:
    """One region that takes in all of these."""
    shapes = [shape for region in regions for shape in region.shapes]
    stamp, sure = any(region.stamp for region in regions), any(region.sure for region in regions)
    return Region(enclose(region.box for region in regions), shapes, stamp, sure)


def _has_room(box: Box) -> bool:
    short, long = sorted((box[2] - box[0], box[3] - box[1]))
    return short >= _MIN_HEIGHT and long >= _MIN_WIDTH


def _cluster(shapes: Iterable[DrawnShape], least: float) -> list[Region]:
    """Gather the shapes that lie within `least` points of one another.

    It is a sweep down the page, in which a region is closed once the shapes have passed below it.
    """
    done: list[Region] = []
    active: list[Region] = []
    for shape in sorted(shapes, key=lambda shape: shape.box[1]):
        x0, top, x1, bottom = shape.box
        # Large letters stand further apart.
        reach = max(least, bottom - top) if not shape.is_picture and bottom - top < _LARGEST_LETTER else least
        joined, others = Region(shape.box, [shape]), []
        for region in active:
            if region.box[3] + reach < top:
                done.append(region)
            elif region.box[0] - reach <= x1 and x0 <= region.box[2] + reach:
                small, large = sorted((region.shapes, joined.shapes), key=len)
                large += small
                joined = Region(enclose((region.box, joined.box)), large)
            else:
                others.append(region)
        active = [*others, joined]
    return done + active


def signature(region: Region) -> Hashable:
    """A key that is the same for a logo wherever it comes again. A stamp's is its own."""
    if region.stamp:
        return object()
    x, y, _, _ = region.box
    parts = []
    for shape in region.shapes:
        x0, top, x1, bottom = shape.box
        look = _checksum(shape.source) if shape.is_picture else shape.points
        parts.append((look, round(x0 - x), round(top - y), round(x1 - x), round(bottom - y)))
    return tuple(parts)


def _checksum(image: Handle) -> Hashable:
    data = raw_image_data(image)
    return zlib.crc32(data) if data else object()
