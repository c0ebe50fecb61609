"""Clauses by their topic: as hits, and as the clause table, in replies of bounded size."""

from collections.abc import Iterator
from functools import partial
from itertools import islice

import numpy as np

from dd_agents.citations.answers import clip
from dd_agents.errors import UsageError
from dd_agents.lists.clauses import Cell, ClauseTable
from dd_agents.search.index import GERMAN
from dd_agents.search.pool import Pool
from dd_agents.search.topics.finding import STRONG, OnTopic, key_sentence, passages_on
from dd_agents.search.topics.reliability import how_reliable
from dd_agents.search.topics.vocabulary import Topic
from dd_agents.tools.budget import REPLY_BYTES, size_of
from dd_agents.tools.document_cache import Shelf
from dd_agents.tools.hits import HitMaker
from dd_agents.tools.topic_answers import BriefCell, BriefPassage, ClauseCells, ClauseHit, ClauseHits

_PASSAGES_A_CELL, _OMISSIONS_A_CELL = 2, 3
_MOST_TOPICS = 50
_OFFSET_BYTES = 10


def find_clauses(shelf: Shelf, name: str, path: str | None, limit: int, offset: int) -> ClauseHits:
    topic, scope = shelf.catalog.topics.named(name), shelf.catalog.scope(path)
    pool = scope.pool
    on_topic = passages_on(pool, topic)
    found = on_topic.found
    shown = _each_document_first(pool, found) if len(found.numbers) or len(pool.readings) != 1 else on_topic
    notes = [how_reliable([topic], has_german=bool((pool.traits & GERMAN).any()))]
    if len(shown.numbers) > len(found.numbers):
        notes.insert(0, "No passage seems to be on this topic. The hits are only the nearest.")
    if scope.documents_with_gaps:
        notes.append("Not all in scope was read in full: see get_coverage.")
    readings = pool.count_by_reading(found.numbers).nonzero()[0].tolist()
    answer = ClauseHits(
        topic=topic.name,
        about=topic.about,
        languages=sorted(topic.languages),
        passages=len(found.numbers),
        documents=sum(len(pool.readings[index].entries) for index in readings),
        hits=[],
        next_offset=None,
        note=" ".join(notes),
        unread_documents=scope.documents_with_gaps,
    )
    room, reached = REPLY_BYTES - size_of(answer) - _OFFSET_BYTES, offset
    for hit in _hits(shelf, pool, topic, shown.taken(slice(offset, offset + limit))):
        room -= size_of(hit) + 1
        if room < 0 and answer["hits"]:
            break
        answer["hits"] += [hit] if hit else []
        reached += 1
    answer["next_offset"] = reached if reached < len(shown.numbers) else None
    return answer


def clause_table(shelf: Shelf, topics: list[str] | None, path: str | None, offset: int) -> ClauseCells:
    """`offset` counts cells, row by row."""
    if topics and len(topics) > _MOST_TOPICS:
        raise UsageError(f"ask for at most {_MOST_TOPICS} topics at a time")
    table = ClauseTable(shelf.store, shelf.catalog, topics or None, path)
    answer = ClauseCells(
        contracts=len(table.contracts),
        other_documents=len(table.left_out),
        counts=table.counts(),
        cells=[],
        next_offset=None,
        note=table.reliability,
    )
    room = REPLY_BYTES - size_of(answer) - _OFFSET_BYTES
    first, skipped = divmod(offset, len(table.topics))
    for cell in map(_brief, islice((cell for row in table.rows(first=first) for cell in row), skipped, None)):
        room -= size_of(cell) + 1
        if room < 0 and answer["cells"]:
            answer["next_offset"] = offset + len(answer["cells"])
            break
        answer["cells"].append(cell)
    return answer


def _each_document_first(pool: Pool, found: OnTopic) -> OnTopic:
    """The best passage of every document, and then the others."""
    _, firsts = np.unique(pool.reading_of[found.numbers], return_index=True)
    order = np.argsort(~np.isin(np.arange(len(found.numbers)), firsts), kind="stable")
    return found.taken(order)


def _hits(shelf: Shelf, pool: Pool, topic: Topic, shown: OnTopic) -> Iterator[ClauseHit | None]:
    """None stands for a passage that was forgotten meanwhile."""
    maker, passages = HitMaker(shelf), pool.read(shown.numbers.tolist())
    for number, score in zip(shown.numbers.tolist(), shown.scores.tolist(), strict=True):
        entries, focus = pool.reading(number).entries, partial(key_sentence, pool, topic, number)
        hit = maker.hit(entries, passages[number][1], False, {}, focus=focus) if number in passages else None
        yield ClauseHit(**hit, strength="strong" if score >= STRONG else "weak") if hit else None


def _brief(cell: Cell) -> BriefCell:
    shown = cell["passages"][:_PASSAGES_A_CELL]
    passages = [
        BriefPassage(text=one["sentence"], page_number=one["page_number"], label=one["label"], strength=one["strength"])
        for one in shown
    ]
    brief = BriefCell(source_path=cell["source_path"], topic=cell["topic"], status=cell["status"], passages=passages)
    if cell["reason"]:
        brief["reason"] = clip(cell["reason"], 600)
    if omissions := [*cell["omissions"], *(one for passage in shown for one in passage["omissions"])]:
        brief["omissions"] = list(dict.fromkeys(omissions))[:_OMISSIONS_A_CELL]
    if more := len(cell["passages"]) - len(passages):
        brief["more_passages"] = more
    return brief
