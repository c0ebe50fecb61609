"""The passages of one document that the model takes to be on each topic. This is done once, when it is stored."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from dd_agents.model import Page
from dd_agents.search.topics.features import sentence_spans
from dd_agents.search.topics.model import shipped_model
from dd_agents.search.topics.nature import language_of, nature_of
from dd_agents.store.topics import Scored, Topics
from dd_agents.structure.passages import Passage

_MOST_PASSAGES = 10  # kept for each topic
_RUNNERS_UP, _LOWEST_SCORE = 3, -3.0  # so many are kept though they score under 0, for one who asks for the nearest
_NEAREST_HEADINGS = 2
_OWN_LAYERS = ("body", "note", "form")


class Sentence(NamedTuple):
    passage: int
    start: int
    end: int
    text: str
    headings: str


def topics_of(pages: Sequence[Page], passages: Sequence[Passage], terms: Sequence[list[str]]) -> Topics:
    """`terms` are those of each passage. Only a document's own prose counts: no comment, header or sheet."""
    sheets = {page.number for page in pages if page.kind == "sheet"}
    own = [n for n, one in enumerate(passages) if one.layer in _OWN_LAYERS and one.pieces[0].page not in sheets]
    languages = [language_of(passages[n].text, terms[n]) for n in own]
    nature = nature_of([passages[n] for n in own], [terms[n] for n in own], languages)
    readable = ("English", None) if "English" in nature.languages or not nature.languages else ("English",)
    english = [(n, passages[n]) for n, language in zip(own, languages, strict=True) if language in readable]
    return Topics(nature, score_passages(english) if english else [])


def sentences_of(passages: Iterable[tuple[int, Passage]]) -> list[Sentence]:
    return [
        Sentence(number, start, end, passage.text[start:end], " ".join(passage.headings[-_NEAREST_HEADINGS:]))
        for number, passage in passages
        if not passage.is_contents
        for start, end in sentence_spans(passage.text)
    ]


def score_passages(passages: Sequence[tuple[int, Passage]]) -> list[Scored]:
    """Each passage comes with its number in the document. It scores what its best sentence does."""
    sentences, model = sentences_of(passages), shipped_model()
    scores = model.score([one.text for one in sentences], [one.headings for one in sentences])
    rows, columns = np.nonzero(scores >= _LOWEST_SCORE)
    candidates = zip(scores[rows, columns].tolist(), rows.tolist(), columns.tolist(), strict=True)
    kept: list[dict[int, Scored]] = [{} for _ in model.topics]
    for score, row, column in sorted(candidates, key=lambda candidate: -candidate[0]):
        number, start, end, _, _ = sentences[row]
        if number not in kept[column] and len(kept[column]) < (_MOST_PASSAGES if score >= 0 else _RUNNERS_UP):
            kept[column][number] = Scored(model.topics[column], number, round(score, 2), start, end)
    return [one for topic in kept for one in topic.values()]
