"""What lies behind the text of a shape on a slide."""

from collections.abc import Iterable

from dd_agents.extraction.runs import Colour
from dd_agents.model import Box


def behind(box: Box | None, painted: Iterable[Box | None], slide: Colour | None) -> Colour | None:
    """The slide's own colour, unless something that is painted on it meets the box. An unknown box may be anywhere."""
    for other in painted:
        if box is None or other is None:
            return None
        if box[0] < other[2] and other[0] < box[2] and box[1] < other[3] and other[1] < box[3]:
            return None
    return slide
