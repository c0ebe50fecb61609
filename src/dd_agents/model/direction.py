"""Which way text runs."""

import re
from collections.abc import Iterable

from dd_agents.model.words import Word

RIGHT_TO_LEFT = re.compile("[\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
LETTER = re.compile(r"[^\W\d_]")
_LEFTWARD_SHARE = 0.4  # of the letters: under half, since such text often quotes long Latin names


def reads_leftwards(words: Iterable[Word]) -> bool:
    """Whether a good part of the letters is Hebrew, Arabic or the like."""
    text = "".join([word.text for word in words])
    return not text.isascii() and len(RIGHT_TO_LEFT.findall(text)) > _LEFTWARD_SHARE * len(LETTER.findall(text))
