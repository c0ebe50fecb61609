"""The levels of headings."""

from collections.abc import Sequence

from dd_agents.extraction.layout.lines import usual_size
from dd_agents.extraction.layout.markers import DIVISION, LEADING_NUMBER, SIGNING
from dd_agents.model import Block, Page

_DEEPEST = 6
_SIZE_STEPS = (1.15, 1.35, 1.7, 2.2)  # times the body's size
_SAMPLE = 400
_MAJOR_DIVISIONS = ("part", "chapter", "chapitre", "schedule", "exhibit", "annex", "appendix", "attachment", "anlage")


def type_size(blocks: Sequence[Block]) -> float:
    """The usual height of a line of these blocks."""
    sample = [block for block in blocks[:: len(blocks) // _SAMPLE + 1] if block.spans]
    boxes = [(block.spans[len(block.spans) // 2].box, min(len(block.text), 500)) for block in sample]
    # The lines of a page that was scanned sideways stand upright, so the shorter side is the height.
    return usual_size([(min(box[3] - box[1], box[2] - box[0]), length) for box, length in boxes])


def set_heading_levels(pages: list[Page], body_size: float) -> None:
    """A heading stands one level under the nearest one before it that outranks it."""
    above: list[tuple[int, int]] = []
    for page in pages:
        is_signing = False
        for block in page.blocks:
            is_signing = is_signing or SIGNING.match(block.text) is not None
            if block.kind == "heading" and not block.level:
                is_signing = is_signing and not DIVISION.match(block.text)
                if is_signing:  # the names of the parties are in capitals or bold, and head nothing
                    block.kind = "paragraph"
                    continue
                rank = _rank(block, body_size)
                while above and above[-1] >= rank:
                    above.pop()
                above.append(rank)
                block.level = min(len(above), _DEEPEST)


def _rank(block: Block, body_size: float) -> tuple[int, int]:
    """The lower, the higher the heading: by size, and then by numbering and capitals."""
    size = type_size([block])
    step = -sum(size > factor * body_size for factor in _SIZE_STEPS)
    text = block.text
    if division := DIVISION.match(text):
        name = division[0].lower()
        if name.startswith(_MAJOR_DIVISIONS):
            return step, 0
        return step, 2 + name.count(".") if name.startswith(("section", "clause", "§")) else 1
    if number := LEADING_NUMBER.match(text):
        return step, 2 + number[1].count(".")
    return step, 1 if text.isupper() else 9
