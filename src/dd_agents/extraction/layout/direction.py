"""The order in which the words of a line are read, for scripts written from right to left."""

import re
from collections.abc import Iterable
from itertools import groupby

from dd_agents.extraction.layout.words import Word

RIGHT_TO_LEFT = re.compile("[\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_LETTER = re.compile(r"[^\W\d_]")


def reads_leftwards(words: Iterable[Word]) -> bool:
    """Whether a good part of the letters is Hebrew, Arabic or the like: such text often quotes long Latin names."""
    text = "".join([word.text for word in words])
    if text.isascii() or not RIGHT_TO_LEFT.search(text):
        return False
    return len(RIGHT_TO_LEFT.findall(text)) > 0.4 * len(_LETTER.findall(text))


def logical_order(words: list[Word], leftwards: bool) -> list[Word]:
    """`words` stand from left to right. A stretch in the other script than the paragraph's keeps its own direction."""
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
