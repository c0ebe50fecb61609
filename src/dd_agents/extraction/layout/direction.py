"""The order in which the words of a line are read, for scripts written from right to left."""

import re
from collections.abc import Iterable
from itertools import groupby

from dd_agents.extraction.layout.lines import Line
from dd_agents.model.words import Word

RIGHT_TO_LEFT = re.compile("[\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_LETTER = re.compile(r"[^\W\d_]")
_LONGEST_NAME = 3  # words
_SHORT_OF_MARGIN = 8  # line heights: more than any indent


def reads_leftwards(words: Iterable[Word]) -> bool:
    """Whether a good part of the letters is Hebrew, Arabic or the like: such text often quotes long Latin names."""
    text = "".join([word.text for word in words])
    return not text.isascii() and len(RIGHT_TO_LEFT.findall(text)) > 0.4 * len(_LETTER.findall(text))


def logical_order(words: list[Word], leftwards: bool) -> list[Word]:
    """`words` stand from left to right. A stretch in the other script than the paragraph's keeps its own direction."""
    leftwards = leftwards and not _is_rightward_sentence(words)
    ordered = words[::-1] if leftwards else words
    foreign = [
        bool(RIGHT_TO_LEFT.search(word.text)) != leftwards if _LETTER.search(word.text) else None for word in ordered
    ]
    # Numbers and signs go with the foreign stretch only when they are inside it.
    inside = [False] * len(ordered)
    opened = None
    for index, is_foreign in enumerate(foreign):
        if is_foreign:
            start = index if opened is None else opened
            inside[start : index + 1] = [True] * (index + 1 - start)
            opened = index
        elif is_foreign is False:
            opened = None
    result: list[Word] = []
    for turn, pairs in groupby(zip(inside, ordered, strict=True), lambda pair: pair[0]):
        stretch = [word for _, word in pairs]
        result += stretch[::-1] if turn else stretch
    return result


def _is_rightward_sentence(words: list[Word]) -> bool:
    """Longer than a name, and with whatever it quotes from a right-to-left script inside it."""
    rightward = [not RIGHT_TO_LEFT.search(word.text) for word in words if _LETTER.search(word.text)]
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
        elif _is_rightward_sentence(words) or (is_flush_left and any(_LETTER.search(word.text) for word in words)):
            leftwards = False
        if not groups or groups[-1][0] != leftwards:
            groups.append((leftwards, []))
        groups[-1][1].append(line)
    return groups
