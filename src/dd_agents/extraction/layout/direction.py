"""The order in which the words of a line are read, for scripts written from right to left."""

from collections.abc import Iterable
from itertools import groupby

from dd_agents.extraction.layout.lines import Line
from dd_agents.model.direction import LETTER, RIGHT_TO_LEFT, reads_leftwards
from dd_agents.model.words import Word

_LONGEST_NAME = 3  # words
_SHORT_OF_MARGIN = 8  # line heights: more than any indent


def logical_order(words: list[Word], leftwards: bool) -> list[Word]:
    """Puts words that stand from left to right in the order in which they are read.

    A stretch in the other script than the paragraph's keeps its own direction.
    """
    leftwards = leftwards and not _is_rightward_sentence(words)
    ordered = words[::-1] if leftwards else words
    # Numbers and signs go with the foreign stretch only when they are inside it.
    inside = [False] * len(ordered)
    opened = None
    for index, word in enumerate(ordered):
        if not LETTER.search(word.text):
            continue
        if bool(RIGHT_TO_LEFT.search(word.text)) != leftwards:
            start = index if opened is None else opened
            inside[start : index + 1] = [True] * (index + 1 - start)
            opened = index
        else:
            opened = None
    result: list[Word] = []
    for turn, pairs in groupby(zip(inside, ordered, strict=True), lambda pair: pair[0]):
        stretch = [word for _, word in pairs]
        result += stretch[::-1] if turn else stretch
    return result


def _is_rightward_sentence(words: list[Word]) -> bool:
    """Whether the words read from left to right: more than a name, with any right-to-left words inside them."""
    rightward = [not RIGHT_TO_LEFT.search(word.text) for word in words if LETTER.search(word.text)]
    return sum(rightward) > _LONGEST_NAME and rightward[0] and rightward[-1] and not reads_leftwards(words)


def has_right_to_left(words: Iterable[Word]) -> bool:
    text = "".join([word.text for word in words])
    return not text.isascii() and RIGHT_TO_LEFT.search(text) is not None


def by_direction(lines: list[Line], leftwards: bool) -> list[tuple[bool, list[Line]]]:
    """Lines that read the same way, as a bilingual page has both. A line that may be either follows the one before."""
    groups: list[tuple[bool, list[Line]]] = []
    left, right = min(line.x0 for line in lines), max(line.x1 for line in lines)
    for line in lines:
        words = line.words
        is_flush_left = line.x0 - left < line.size and right - line.x1 > _SHORT_OF_MARGIN * line.size
        if reads_leftwards(words):
            leftwards = True
        elif _is_rightward_sentence(words) or (is_flush_left and any(LETTER.search(word.text) for word in words)):
            leftwards = False
        if not groups or groups[-1][0] != leftwards:
            groups.append((leftwards, []))
        groups[-1][1].append(line)
    return groups
