"""The clause table: for each contract and topic, the passages on it, or why there are none."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from operator import methodcaller
from typing import Literal, NamedTuple, TypedDict

from dd_agents.citations import labels
from dd_agents.citations.answers import InClause
from dd_agents.errors import UsageError
from dd_agents.facts.omissions import describe
from dd_agents.facts.record import Facts, Omission
from dd_agents.lists.contracts import TELLING_TOPICS, Standing, standing_of
from dd_agents.model import Gap, name_pages
from dd_agents.model.ordering import natural_order
from dd_agents.search.catalog import Catalog, Entry
from dd_agents.search.excerpts import Excerpts
from dd_agents.search.marks import part_of
from dd_agents.search.topics.finding import STRONG, key_sentence, passages_on
from dd_agents.search.topics.reliability import how_reliable
from dd_agents.search.topics.vocabulary import Topic
from dd_agents.store.reader import Store
from dd_agents.store.topics import Nature, read_natures

DEFAULT_TOPICS = (
    "change of control",
    "assignment",
    "term and renewal",
    "termination for convenience",
    "exclusivity",
    "non-compete",
    "liability cap",
    "governing law",
)
_MOST_PASSAGES = 5  # in a cell
_RUNNERS_UP, _CLOSE = 3, -1.5  # a cell is filled up to so many passages with those that scored at least this
_GAPS_NAMED = 3
_MAY_HIDE_A_CLAUSE = ("redacted", "missing_base_agreement")

Status = Literal["found", "not_found", "unknown"]
Progress = Callable[[float, int, int], None]
"""Is told the share of the work that is done, the contracts done, and the contracts in all."""


class CellPassage(InClause):
    text: str  # the whole passage, which verifies as it stands
    sentence: str  # that in it which speaks most of the topic, and which verifies too
    page_number: int  # on which the sentence starts
    label: str
    strength: Literal["strong", "weak"]
    doubtful: bool  # it has doubtful OCR
    omissions: list[str]  # what is withheld from it, or named in it and not there


class Cell(TypedDict):
    source_path: str
    topic: str  # as it was asked for
    status: Status
    reason: str | None  # why it is unknown
    omissions: list[str]  # where nothing was found: what the seller withheld, in which the clause may be
    passages: list[CellPassage]  # the best first


class Contract(NamedTuple):
    entry: Entry
    nature: Nature
    standing: Standing
    omissions: list[Omission]


class _Column(NamedTuple):
    topic: Topic
    found: dict[int | None, list[tuple[int, float]]]  # by content id: passages, by their numbers, and their scores


class ClauseTable:
    """Statuses are known at once. The text is read as the cells are gone through, one contract at a time."""

    def __init__(
        self, store: Store, catalog: Catalog, topics: str | Iterable[str] | None = None, path: str | None = None
    ) -> None:
        scope, natures = catalog.scope(path), read_natures(store.connection)
        self.store, self.path, self._pool = store, path, scope.pool
        self.topics = {name: catalog.topics.named(name) for name in _names(topics)}
        self._columns = {name: _Column(topic, self._found(topic)) for name, topic in self.topics.items()}
        self._facts = catalog.facts
        with_clauses = set.intersection(*(self._with_strong(catalog.topics.named(name)) for name in TELLING_TOPICS))
        self.contracts: list[Contract] = []
        self.left_out: list[str] = []  # the paths of the documents that were not taken for contracts
        for entry in sorted(scope.entries, key=lambda entry: natural_order(entry.path)):
            nature = natures.get(entry.content_id or 0, Nature())
            facts = self._facts.facts.get(entry.path, Facts())
            standing = standing_of(entry, facts.kind, nature, entry.content_id in with_clauses)
            if standing == "other" and not (path and len(scope.entries) == 1):  # who names one file wants that file
                self.left_out.append(entry.path)
            else:
                self.contracts.append(Contract(entry, nature, standing, facts.omissions))

    @property
    def reliability(self) -> str:
        """How often the table misses, in plain words."""
        has_german = any("German" in contract.nature.languages for contract in self.contracts)
        return how_reliable(self.topics.values(), has_german)

    def counts(self) -> dict[str, dict[Status, int]]:
        """Of contracts, by topic and status."""
        counts = {name: Counter(self._status(one, name)[0] for one in self.contracts) for name in self.topics}
        statuses: tuple[Status, ...] = ("found", "not_found", "unknown")
        return {name: {status: count[status] for status in statuses} for name, count in counts.items()}

    def rows(self, progress: Progress | None = None, first: int = 0) -> Iterator[list[Cell]]:
        """The cells of each contract, from that with the index `first`."""
        total = len(self.contracts)
        for done, contract in enumerate(self.contracts[first:], first + 1):
            excerpts = Excerpts(self.store)
            yield [self._cell(contract, name, excerpts) for name in self.topics]
            if progress:
                progress(done / total, done, total)

    def __iter__(self) -> Iterator[Cell]:
        return (cell for row in self.rows() for cell in row)

    def _found(self, topic: Topic) -> dict[int | None, list[tuple[int, float]]]:
        found: dict[int | None, list[tuple[int, float]]] = {}
        numbers, scores = passages_on(self._pool, topic)
        for number, score in zip(numbers.tolist(), scores.tolist(), strict=True):
            if score < _CLOSE:
                break
            content_id = self._pool.reading(number).entries[0].content_id
            count = len(found.get(content_id, ()))
            if count < _MOST_PASSAGES if score >= 0 else 0 < count < _RUNNERS_UP:
                found.setdefault(content_id, []).append((number, score))
        return found

    def _with_strong(self, topic: Topic) -> set[int | None]:
        return {content_id for content_id, ((_, best), *_) in self._found(topic).items() if best >= STRONG}

    def _omissions(self, contract: Contract, matters: Callable[[Omission], bool]) -> list[str]:
        path = contract.entry.path
        return [describe(one) for one in contract.omissions if matters(one) and self._facts.stands(path, one)]

    def _status(self, contract: Contract, name: str) -> tuple[Status, str | None]:
        column = self._columns[name]
        if contract.entry.content_id in column.found:
            return "found", None
        reason = _not_read(contract) or _not_covered(contract.nature, column.topic)
        reason = reason or " ".join(self._omissions(contract, lambda one: one.code == "missing_pages")) or None
        return "unknown" if reason else "not_found", reason

    def _cell(self, contract: Contract, name: str, excerpts: Excerpts) -> Cell:
        status, reason = self._status(contract, name)
        passages = list(self._passages(contract, self._columns[name], excerpts)) if status == "found" else []
        if status == "found" and not passages:
            status, reason = "unknown", "The document left the store while the table was being made."
        withheld = [] if passages else self._omissions(contract, lambda one: one.code in _MAY_HIDE_A_CLAUSE)
        path = contract.entry.path
        return Cell(source_path=path, topic=name, status=status, reason=reason, omissions=withheld, passages=passages)

    def _passages(self, contract: Contract, column: _Column, excerpts: Excerpts) -> Iterator[CellPassage]:
        scores = dict(column.found[contract.entry.content_id])
        for number, (_, passage) in self._pool.read(list(scores)).items():
            if excerpt := excerpts.of(contract.entry, passage):
                source, segments, division, text = excerpt
                start, end = key_sentence(self._pool, column.topic, number, text)
                yield CellPassage(
                    text=text,
                    sentence=text[start:end].strip(),
                    page_number=source.pages[part_of(segments, start, end)[0].block].number,
                    label=labels.label(source, segments, division),
                    clause=division.clause if division else None,
                    part=division.part if division else None,
                    strength="strong" if scores[number] >= STRONG else "weak",
                    doubtful=labels.is_doubtful(source, segments),
                    omissions=self._omissions(contract, methodcaller("touches", *source.bounds(segments))),
                )


def _names(topics: str | Iterable[str] | None) -> list[str]:
    listed = DEFAULT_TOPICS if topics is None else topics.split(",") if isinstance(topics, str) else topics
    names = [name.strip() for name in listed if name.strip()]
    if not names:
        raise UsageError("name at least one topic, such as change of control")
    return names


def _not_read(contract: Contract) -> str | None:
    if contract.entry.status == "complete":
        return None if contract.nature.words else "No running text was found in it."
    gaps = contract.entry.document.gaps
    named = "; ".join([*map(_describe, gaps[:_GAPS_NAMED]), *["and more"] * (len(gaps) > _GAPS_NAMED)])
    if contract.standing == "perhaps":
        return f"Not read far enough to tell whether it is a contract ({named})."
    return f"Not read in full ({named})."


def _describe(gap: Gap) -> str:
    reason, pages = gap.reason.rstrip("."), name_pages(gap.pages) if gap.pages else ""
    return reason if pages in reason else f"{pages}: {reason}"


def _not_covered(nature: Nature, topic: Topic) -> str | None:
    if not nature.languages:
        return "The text is too short to show its language."
    uncovered = [language for language in nature.languages if language not in topic.languages]
    if not uncovered:
        return None
    subject = "The text is" if uncovered == nature.languages else "Part of the text is"
    return f"{subject} not in {' or '.join(sorted(topic.languages))}, in which this topic is looked for."
