"""Which documents may hold a run of words, such as a quote whose source is not named."""

import numpy as np

from dd_agents.search.catalog import Entry, Scope
from dd_agents.search.query import phrase_of

_PROBE_WORDS = 3
_MOST_PROBES = 6
_SHORT_RUN = 9  # words, which give too few probes of three


def documents_that_may_hold(scope: Scope, run: str) -> list[Entry]:
    """All that do, each copy too, and few others. The likeliest come first.

    A few separate pieces of the run are looked up. A document need have only half of them, since a piece may lie across
    two passages or be spaced otherwise. The run must have no ellipsis and no words of the quoter's.
    """
    words = [word for word in run.split() if phrase_of(word)]
    if len(words) == 1 and (whole := phrase_of(run)):  # perhaps a sentence in a script without spaces
        words = list(whole.spellings[0])
    size = _PROBE_WORDS if len(words) >= _SHORT_RUN else 1
    pieces = {" ".join(words[start : start + size]) for start in range(0, len(words) - size + 1, size)}
    longest = sorted(pieces, key=lambda piece: (-len(piece), piece))[:_MOST_PROBES]
    probes = [probe for piece in longest if (probe := phrase_of(piece.rstrip("*")))]
    pool = scope.pool
    counts = np.zeros(len(pool.readings), np.int64)
    for probe in probes:
        counts += pool.count_by_reading(pool.find(probe.expression).numbers) > 0
    enough = counts >= max(1, len(probes) // 2 if size > 1 else len(probes) - 1)
    if size == 1 and (whole := phrase_of(run.rstrip("*"))):
        counts += pool.count_by_reading(pool.find(whole.expression).numbers) > 0
    order = np.argsort(-counts, kind="stable")
    return [entry for index in order[enough[order]] for entry in pool.readings[index].entries]
