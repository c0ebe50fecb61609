"""How often the topics miss, in plain words, from the figures that training measured."""

import json
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from dd_agents.search.topics.files import MEASURED
from dd_agents.search.topics.vocabulary import Topic


class Measured(NamedTuple):
    """Counts of contracts that the model had not seen."""

    present: int  # in which CUAD's lawyers marked the clause
    found: int
    right: int

    @property
    def missed(self) -> float:
        return 1 - self.right / self.present

    @property
    def wrong(self) -> float:
        return 1 - self.right / self.found if self.found else 0


@cache
def measured() -> dict[str, Measured]:
    return {name: Measured(**counts) for name, counts in json.loads(MEASURED.read_text(encoding="utf-8")).items()}


def how_reliable(topics: Iterable[Topic], has_german: bool) -> str:
    names = list(dict.fromkeys(topic.name for topic in topics))
    known = {name: measured()[name] for name in names if name in measured()}
    sentences = ["Finding nothing is no proof that a contract has no such clause."]
    if known:
        total = Measured(*map(sum, zip(*known.values(), strict=True)))
        worst = max(known, key=lambda name: known[name].missed)
        most = f" (most often on {worst}, {known[worst].missed:.0%})" if len(known) > 1 else ""
        sentences.append(
            f"On English contracts that lawyers had marked, {total.missed:.0%} of such clauses were missed{most},"
            f" and {total.wrong:.0%} of the finds were not what they had marked."
        )
    unmeasured = [name for name in names if name not in known] + ["German text"] * has_german
    if unmeasured:
        sentences.append(f"Found by a list of terms, and not measured: {', '.join(unmeasured)}.")
    return " ".join(sentences)
