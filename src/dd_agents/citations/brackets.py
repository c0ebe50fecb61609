"""Words in square brackets, with which a writer stands in for the source's own."""

import re
from typing import NamedTuple

from dd_agents.citations.answers import Difference, shown
from dd_agents.citations.fairness import named
from dd_agents.citations.sentences import Prose, Stretch
from dd_agents.citations.wording import qualifiers
from dd_agents.citations.words import skeleton
from dd_agents.model.placeholders import REDACTION

_MOST_REPLACED = 15  # words: a party's full name with its address
_MOST_AT_AN_EDGE = 8  # words
_MODAL = re.compile(r"(?i)\b(?:shall|will|must|may|can|should|muss|müssen|darf|dürfen|kann|können|soll)\b")
_PERMITS = ("may", "can", "darf", "dürfen", "kann", "können")
_FIGURE = re.compile(r"\d[\d.,]*\d|\d")


class Adaptation(NamedTuple):
    written: str  # with its brackets: "[the Buyer]" or "terminat[es]"
    replaced: Stretch

    def difference(self, prose: Prose) -> Difference:
        return Difference(quote=self.written, source=" ".join(prose.text[slice(*self.replaced)].split()))

    def fault(self, prose: Prose) -> str | None:
        """Brackets may change a name or a tense, but not what is promised."""
        ours, theirs = re.sub(r"[\[\]]", "", self.written), self.difference(prose)["source"]
        swap = f"{shown(self.written)} stands for {shown(theirs) if theirs else 'nothing in the source'}"
        if REDACTION.search(prose.text, self.replaced.start, self.replaced.end):
            return f"{shown(self.written)} fills in words that are redacted."
        if len(theirs.split()) > _MOST_REPLACED or any(prose.breaks(self.replaced.start, self.replaced.end - 1)):
            return f"{shown(self.written)} stands for too much of the source. Mark an omission with an ellipsis."
        added, dropped = qualifiers(ours), qualifiers(prose.text, *self.replaced)
        if {one.effect for one in added} != {one.effect for one in dropped}:
            return f"Brackets cannot bring in or take out {named(added + dropped)}: {swap}."
        stem = skeleton(self.written.partition("[")[0])
        figures, own_figures = _FIGURE.findall(ours), _FIGURE.findall(theirs)
        if (figures and own_figures and figures != own_figures) or _force(ours) != _force(theirs):
            return f"Brackets cannot change a figure, a right or a duty: {swap}."
        return None if skeleton(theirs).startswith(stem) else f"The source has another word: {swap}."


def between(written: str, prose: Prose, left: Stretch, right: Stretch) -> Adaptation:
    return Adaptation(written, _trimmed(prose.text, left.end, right.start))


def at_start(written: str, prose: Prose, quote: Stretch) -> Adaptation:
    """Nothing says how far such brackets reach: they are taken for the words since the last mark, if those are few."""
    start = prose.words_start(prose.statement(quote))
    words = list(re.finditer(r"\S+", re.split(r"[,;:] (?=\S)", prose.text[start : quote.start])[-1]))
    count = len(words) if len(words) <= _MOST_AT_AN_EDGE and written[0] == "[" else len(written.split())
    length = len(words[0].string) - words[-min(count, len(words))].start() if words else 0
    return Adaptation(written, _trimmed(prose.text, quote.start - length, quote.start))


def at_end(written: str, prose: Prose, quote: Stretch) -> Adaptation:
    rest = prose.text[quote.end : prose.statement(quote).end]
    most = len(written.split()) + (written[0] == "[")  # with an article
    words = re.match(rf"(?:\s*\S*?[^\s,;:.](?=[,;:.]*(?:\s|$))){{0,{most}}}", rest)
    return Adaptation(written, _trimmed(prose.text, quote.end, quote.end + (words.end() if words else 0)))


def _trimmed(text: str, start: int, end: int) -> Stretch:
    inner = text[start:end]
    start += len(inner) - len(inner.lstrip())
    return Stretch(start, start + len(inner.strip()))


def _force(text: str) -> set[bool]:
    """Whether the text permits, obliges, does both or does neither."""
    return {verb.lower() in _PERMITS for verb in _MODAL.findall(text)}
