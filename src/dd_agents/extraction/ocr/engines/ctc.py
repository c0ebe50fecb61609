"""Turn a network's probabilities at each step along a line into characters."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dd_agents.extraction.ocr.image.strips import Framed

# Probabilities.
_UNRIVALLED = 0.98  # a character this likely has no second choice worth finding
_NOTICEABLE = 0.1  # a rival less likely than this raises no doubt
_STRADDLING = 0.6  # summed over its steps; a character that straddles two steps wins neither
_MOST_FOR_STRADDLING = 0.7  # so that it never counts as sure


class Character(NamedTuple):
    text: str  # empty where the network nearly saw a character, which is a doubt about the word around it
    x: float  # in the network's steps, until it is placed on its strip
    probability: float
    rival: str = ""  # the second choice; empty for no character at all
    rival_probability: float = 0.0


def decode(probabilities: NDArray[np.float32], alphabet: Sequence[str], blank: int) -> list[Character]:
    """The likeliest character at each step, with repeats collapsed. `probabilities` is overwritten."""
    nothing = probabilities[:, blank].copy()
    probabilities[:, blank] = 0
    best = probabilities.argmax(axis=1)
    likelihood = probabilities[np.arange(len(best)), best]
    seen = likelihood > nothing
    # A character that was noticed, but lost to the blank, is coded as -1 less its code.
    codes = np.where(seen, best, np.where(likelihood > _NOTICEABLE, -1 - best, blank))
    starts = np.concatenate([[0], np.flatnonzero(codes[1:] != codes[:-1]) + 1])
    peaks = np.maximum.reduceat(likelihood, starts).tolist()
    sums = np.add.reduceat(likelihood, starts).tolist()
    edges = [*starts.tolist(), len(codes)]
    runs = [*codes[starts].tolist(), blank]  # which is also before the first
    characters = []
    for run in np.flatnonzero(codes[starts] != blank).tolist():
        code, start, end, peak = runs[run], edges[run], edges[run + 1], peaks[run]
        x = (start + end) / 2
        if code >= 0:
            if peak < _UNRIVALLED:
                step = start + int(likelihood[start:end].argmax())
                probabilities[step, code], probabilities[step, blank] = 0, nothing[step]
                rival = int(probabilities[step].argmax())
                characters.append(
                    Character(alphabet[code], x, peak, alphabet[rival], float(probabilities[step, rival]))
                )
            else:
                characters.append(Character(alphabet[code], x, peak))
        elif -1 - code in (runs[run - 1], runs[run + 1]):
            continue  # the fringe of a character that was read
        elif sums[run] > _STRADDLING:
            characters.append(Character(alphabet[-1 - code], x, min(sums[run], _MOST_FOR_STRADDLING)))
        elif alphabet[-1 - code] != " ":
            characters.append(Character("", x, 1 - peak, alphabet[-1 - code], peak))
    return characters


def placed(characters: list[Character], framed: Framed, start: int, step: int) -> list[Character]:
    """Move characters into their strip's pixels. The strip began at step `start`, and a step is `step` pixels."""
    origin, scale = framed.origin - start * step * framed.pixel, step * framed.pixel
    return [Character(text, origin + x * scale, chance, rival, second) for text, x, chance, rival, second in characters]
