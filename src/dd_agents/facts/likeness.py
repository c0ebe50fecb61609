"""A small sketch of a document's wording, by which drafts and scans of the same text are known."""

import heapq
import re
import zlib

_WORD = re.compile(r"[^\W\d_]{3,}")
_RUN = 3  # words. A longer run is broken too often by the slips of OCR.
_SKETCH = 64  # hashes, which estimate the share of common runs to within about 0.06
_SKETCHED_CHARS = 12_000  # the start tells versions from other texts as well as the whole does
_FEWEST_RUNS = 20
_SAME_TEXT = 0.55  # of the runs of words


def sketch_of(text: str) -> list[int]:
    words = _WORD.findall(text[:_SKETCHED_CHARS].lower())
    runs = {" ".join(run) for run in zip(*(words[offset:] for offset in range(_RUN)), strict=False)}
    return heapq.nsmallest(_SKETCH, {zlib.crc32(run.encode()) for run in runs}) if len(runs) >= _FEWEST_RUNS else []


def is_same_text(one: list[int], other: list[int]) -> bool:
    shared = set(one).intersection(other)
    if not shared or len(shared) < _SAME_TEXT * len(one):  # as with most pairs, which are spared the sorting
        return False
    sample = sorted([*set(one).difference(shared), *other])[:_SKETCH]
    return len(shared.intersection(sample)) >= _SAME_TEXT * len(sample)
