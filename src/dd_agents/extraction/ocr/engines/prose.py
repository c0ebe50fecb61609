"""The prose reader: a small network of our own that reads plain words in a fifth of the fast reader's time.

It knows the unaccented Latin letters and common punctuation. Whatever else it sees, be it a digit, an accent, a blot or
a stroke through a word, it calls `OTHER`. `scripts/ocr_networks` makes its weights.
"""

import string
from functools import cache
from pathlib import Path

import numpy as np

from dd_agents.extraction.ocr.engines.ctc import Character, decode, placed
from dd_agents.extraction.ocr.engines.runtime import Session
from dd_agents.extraction.ocr.image.strips import Framing, Strip

WEIGHTS = Path(__file__).with_name("prose-1.onnx")  # a new name makes stores read their scans again

OTHER = "#"
ALPHABET = ("", " ", OTHER, *string.ascii_letters, *".,;:()-/'\"’“”")

# In pixels of the network's input.
HEIGHT, BASELINE, SIZE = 24, 18, 14
STEP = 2  # the width that gives one output
_FRAMING = Framing(ascent=SIZE / HEIGHT, baseline=BASELINE / HEIGHT, stretch=1.0, margin=0.25)


@cache
def _session() -> Session:
    return Session(WEIGHTS.read_bytes())


def read(strip: Strip) -> list[Character]:
    framed = strip.framed(HEIGHT, _FRAMING, 2 * STEP)
    [steps] = _session().run(ink=framed.ink[None, None] * np.float32(1 / 255))
    return placed(decode(steps, ALPHABET, 0), framed, 0, STEP)
