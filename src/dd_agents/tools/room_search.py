"""Searching the room through its index, and saying what was looked for and what could not be."""

from collections.abc import Iterator
from functools import partial
from itertools import islice

from dd_agents.citations.answers import clip
from dd_agents.model.packing import scrub_text
from dd_agents.search.catalog import Scope
from dd_agents.search.index import GERMAN
from dd_agents.search.parsing import Query, parse
from dd_agents.search.pool import Found, Pool
from dd_agents.search.question import Question, question_of
from dd_agents.search.ranking import Ranking, rank
from dd_agents.search.topics.finding import key_sentence
from dd_agents.tools.budget import REPLY_BYTES, size_of
from dd_agents.tools.document_cache import Shelf
from dd_agents.tools.hits import HitMaker, first_paths
from dd_agents.tools.search_answers import ExactCount, Hit, Named, SearchResults, Unread

_NAMES_LISTED = 10
_GAPS_LISTED = 3
_MOST_MARKED = 20  # words and phrases of a plain query, by which the place of a hit is chosen
_PHRASES_LISTED = 12
_LONGEST_UNDERSTOOD = 2_500  # characters
_NO_WORDS = "The query has no word or number. search_in_file also finds symbols."


def search_room(shelf: Shelf, text: str, path: str | None, limit: int, offset: int) -> SearchResults:
    text = scrub_text(text)
    query, scope = parse(text), shelf.catalog.scope(path)
    gaps = scope.gaps[:_GAPS_LISTED] if len(scope.entries) == 1 else []
    results = SearchResults(
        query=text,
        understood="",
        exact=ExactCount(passages=0, documents=0, at_least=False),
        hits=[],
        next_offset=None,
        named=Named(documents=0, paths=[]),
        note=_NO_WORDS,
        unread=Unread(documents=scope.documents_with_gaps, gaps=[gap.copy() for gap in gaps]),
    )
    if query.wanted is None:
        return results
    question = question_of(query, shelf.catalog.glossary, shelf.catalog.topics)
    named = [scope.entries[index] for index in sorted(scope.names.holders(query.wanted))]
    ranking = rank(scope, query, question, named, offset + limit + 1)
    results["understood"] = _understood(query, question, ranking)
    results["exact"] = _count(scope.pool, ranking.exact)
    results["named"] = Named(documents=len(named), paths=first_paths(named, _NAMES_LISTED))
    results["note"] = _note(scope, ranking)
    room, reached = REPLY_BYTES - size_of(results) - len(str(offset + limit)), offset
    numbers = ranking.numbers[offset : offset + limit]
    for hit in _hits(shelf, scope.pool, ranking, numbers, None if query.is_strict else _MOST_MARKED):
        room -= size_of(hit) + 1
        if room < 0 and results["hits"]:
            break
        results["hits"] += [hit] if hit else []
        reached += 1
    results["next_offset"] = reached if reached < len(ranking.numbers) else None
    return results


def _hits(
    shelf: Shelf, pool: Pool, ranking: Ranking, numbers: list[int], most_marked: int | None
) -> Iterator[Hit | None]:
    """None stands for a passage that was forgotten since the index was asked."""
    maker, passages = HitMaker(shelf), pool.read(numbers)
    weights = dict(islice(ranking.weights.items(), most_marked))
    for number in numbers:
        if number not in passages:
            yield None
            continue
        is_exact, is_german = number in ranking.exact.numbers, bool(pool.traits[number] & GERMAN)
        topic = None if is_exact else ranking.topical.topic_of(number)
        focus = partial(key_sentence, pool, topic, number) if topic else None
        yield maker.hit(pool.reading(number).entries, passages[number][1], is_exact, weights, is_german, focus)


def _understood(query: Query, question: Question, ranking: Ranking) -> str:
    parts = [clip(str(query.wanted), _LONGEST_UNDERSTOOD)]
    if topics := ranking.topical.topics:
        parts.append(f"topic: {', '.join(topic.name for topic in topics)}")
    if phrases := [clue.sought.typed for clue in question.clues if clue.kind == "glossary"]:
        more = ", …" * (len(phrases) > _PHRASES_LISTED)
        parts.append(f"related: {', '.join(phrases[:_PHRASES_LISTED])}{more}")
    if question.statements:
        parts.append(f"preferring: {', '.join(sorted(question.statements))}")
    return "; ".join(parts)


def _count(pool: Pool, exact: Found) -> ExactCount:
    readings = pool.count_by_reading(exact.numbers).nonzero()[0].tolist()
    documents = sum(len(pool.readings[index].entries) for index in readings)
    return ExactCount(passages=len(exact.numbers), documents=documents, at_least=not exact.is_whole)


def _note(scope: Scope, ranking: Ranking) -> str | None:
    notes = []
    if not ranking.exact.is_whole:
        notes.append("Too many passages match to count or rank them all. Add words or a path to reach the others.")
    elif not len(ranking.exact.numbers):
        notes.append("No passage has all the words, so the hits are only related." if ranking.numbers else "No hits.")
        if ranking.numbers and ranking.absent:
            notes.append(f"None has: {', '.join(word.typed for word in ranking.absent[:_PHRASES_LISTED])}.")
        notes += [] if scope.gaps else ["Every page in scope was read."]
    if count := scope.documents_with_gaps:
        documents = "1 document in scope was" if count == 1 else f"{count:,} documents in scope were"
        notes.append(f"{documents} not read in full, and so not searched in full: see get_coverage.")
    return " ".join(notes) or None
