"""The levels of headings."""

from collections.abc import Sequence

from dd_agents.extraction.layout.lines import usual_size
from dd_agents.extraction.layout.markers import DIVISION, LEADING_NUMBER, SIGNING
from dd_agents.model import Block, Page

_DEEPEST = 6  # levels, as in Markdown and HTML
_SIZE_STEPS = (1.15, 1.35, 1.7, 2.2)  # times the body's size
_SAMPLE = 400  # blocks, to keep a long document cheap
_MOST_WEIGHT = 500  # characters that one block counts for, so that a long table does not set the size
_MAJOR_DIVISIONS = ("part", "chapter", "chapitre", "schedule", "exhibit", "annex", "appendix", "attachment", "anlage")


def type_size(blocks: Sequence[Block]) -> float:
    """The usual height of a line of these blocks."""
    sample = [block for block in blocks[:: len(blocks) // _SAMPLE + 1] if block.spans]
    boxes = [(block.spans[len(block.spans) // 2].box, min(len(block.text), _MOST_WEIGHT)) for block in sample]
    # The lines of a page that was scanned sideways stand upright, so the shorter side is the height.
    return usual_size([(min(box[3] - box[1], box[2] - box[0]), length) for box, length in boxes])


def set_heading_levels(pages: list[Page], body_size: float) -> None:
    """Gives each heading that has no level the one under the nearest heading before it that outranks it."""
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


# Ranks among headings of one size. Each dot in a clause's number adds one.
_MAJOR_DIVISION, _ARTICLE, _CLAUSE, _UNNUMBERED = 0, 1, 2, 9


def _rank(block: Block, body_size: float) -> tuple[int, int]:
    """What headings are ordered by, the highest first: size, and then numbering and capitals."""
    size = type_size([block])
    step = -sum(size > factor * body_size for factor in _SIZE_STEPS)
    text = block.text
    if division := DIVISION.match(text):
        name = division[0].lower()
        if name.startswith(_MAJOR_DIVISIONS):
            return step, _MAJOR_DIVISION
        if name.startswith(("section", "clause", "§")):
            return step, _CLAUSE + name.count(".")
        return step, _ARTICLE
    if number := LEADING_NUMBER.match(text):
        return step, _CLAUSE + number[1].count(".")
    return step, _ARTICLE if text.isupper() else _UNNUMBERED
