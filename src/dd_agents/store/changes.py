"""What was added, removed, moved or replaced between two runs."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date
from typing import Literal, NamedTuple

from msgspec import Struct
from rapidfuzz import fuzz, process

from dd_agents.errors import UsageError
from dd_agents.model import MEMBER_SEPARATOR
from dd_agents.store.comparison import compare_readings
from dd_agents.store.reader import Store
from dd_agents.store.redline import Edit

Kind = Literal["replaced", "removed", "moved", "added"]
KINDS: tuple[Kind, ...] = ("replaced", "removed", "moved", "added")

_SIMILAR_NAME = 85
_SHARED_WORDS = 0.7


class Run(Struct):
    number: int
    started_at: str
    finished_at: str | None


class Change(Struct):
    kind: Kind
    path: str
    old_path: str | None = None  # where it moved from; for an added file, a removed one that it resembles
    old_sha256: str | None = None
    new_sha256: str | None = None
    members: int = 0  # files inside it, which went with it and are not listed
    still_at: str | None = None  # where a removed file's bytes are still to be found
    edits: list[Edit] | None = None  # None when the texts were not compared
    note: str | None = None


class Changes(Struct):
    since: Run | None  # None when there is no earlier run to compare with
    until: Run | None
    changes: list[Change]
    runs: list[Run]


class Version(NamedTuple):
    sha256: str
    content_id: int | None


State = dict[str, Version]


def is_within(path: str, place: str) -> bool:
    """Whether `path` is that file, or lies in that folder or container."""
    return path == place or path.startswith((f"{place}/", place + MEMBER_SEPARATOR))


def find_changes(
    store: Store,
    since: int | str | None = None,
    until: int | str | None = None,
    path: str | None = None,
    text: bool = True,
) -> Changes:
    """Runs are named by number or date. Without `since`, from before the last run that changed anything."""
    runs = [Run(*row) for row in store.connection.execute("SELECT id, started_at, finished_at FROM runs ORDER BY id")]
    if not runs:
        return Changes(None, None, [], runs)
    place = path.replace("\\", "/").removeprefix("./").rstrip("/") if path else None
    if place and not any(is_within(row[0], place) for row in store.connection.execute("SELECT path FROM versions")):
        raise UsageError(f"the room has never had a file or folder {path!r}")
    last = runs[-1] if until is None else _named(runs, until, "--until")
    first = None if since is None else _named(runs, since, "--since")
    if first and first.number > last.number:
        raise UsageError(f"run {first.number} comes after run {last.number}: --since names the earlier one")
    new = _state(store, last)
    for base in [first] if first else _bases(store, runs, last):
        old = _state(store, base)
        changes = [
            change
            for change in _compare(old, new, _forgotten(store))
            if not place or any(is_within(own, place) for own in (change.path, change.old_path or ""))
        ]
        if changes or first:
            if text:
                _add_edits(store, changes, old, new)
            return Changes(base, last, changes, runs)
    return Changes(next((run for run in runs if run.finished_at and run.number < last.number), None), last, [], runs)


def first_of_several(store: Store, path: str) -> int | None:
    """The run in which a path got its first bytes, if it has had others since."""
    query = "SELECT min(run_id), count(DISTINCT sha256) FROM versions WHERE path = ?"
    run, versions = store.connection.execute(query, (path,)).fetchone()
    return run if versions > 1 else None


def _named(runs: list[Run], name: int | str, option: str) -> Run:
    """A date names the room as it stood when the day began, or for --until when it ended."""
    if re.fullmatch(r"[0-9]{1,18}", str(name)):
        if run := next((run for run in runs if run.number == int(name)), None):
            return run
        raise UsageError(f"there is no run {name}: the runs are 1 to {runs[-1].number}")
    try:
        day = date.fromisoformat(str(name)).isoformat()
    except ValueError:
        raise UsageError(f"{option} takes a run's number or a date such as 2026-03-31, not {name!r}") from None
    earlier = [run for run in runs if (run.started_at[:10] <= day if option == "--until" else run.started_at < day)]
    if not earlier and option == "--until":
        raise UsageError(f"the first run was on {runs[0].started_at[:10]}, after {day}")
    return earlier[-1] if earlier else next((run for run in runs if run.finished_at), runs[0])


def _bases(store: Store, runs: list[Run], last: Run) -> Iterator[Run]:
    """The run before each that recorded something, latest first. One that was interrupted saw only part of the room."""
    busy = [number for (number,) in store.connection.execute("SELECT DISTINCT run_id FROM versions WHERE path = root")]
    finished = [run for run in runs if run.finished_at]
    tried = set()
    for number in sorted((number for number in busy if number <= last.number), reverse=True):
        base = next((run for run in reversed(finished) if run.number < number), None)
        if base and base.number not in tried:
            tried.add(base.number)
            yield base


def _state(store: Store, run: Run) -> State:
    rows = store.connection.execute(
        "SELECT path, sha256, content_id, max(run_id) FROM versions WHERE run_id <= ? GROUP BY path", (run.number,)
    )
    return {path: Version(sha256, content_id) for path, sha256, content_id, _ in rows if sha256}


def _forgotten(store: Store) -> set[str]:
    return {sha256 for (sha256,) in store.connection.execute("SELECT sha256 FROM forgotten")}


def _container(path: str) -> str:
    return path.rpartition(MEMBER_SEPARATOR)[0]


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def _compare(old: State, new: State, forgotten: set[str]) -> list[Change]:
    replaced = {path for path in old.keys() & new.keys() if old[path].sha256 != new[path].sha256}

    def only_in(state: State, other: State) -> list[str]:
        """A member of a container that did not change has only come to light, as when a password is supplied."""
        paths = (path for path in state.keys() - other.keys() if state[path].sha256 not in forgotten)
        return sorted(path for path in paths if not _container(path) or _container(path) in replaced)

    removed, added = only_in(old, new), only_in(new, old)
    moves = _moves(removed, added, old, new)
    homes = {version.sha256: path for path, version in new.items()}
    old_members, new_members = (Counter(outer for path in state for outer in containers(path)) for state in (old, new))
    left = set(moves.values())
    return [
        *(Change("replaced", path, None, old[path].sha256, new[path].sha256) for path in sorted(replaced)),
        *(
            Change("removed", path, None, old[path].sha256, None, old_members[path], homes.get(old[path].sha256))
            for path in removed
            if path not in left
        ),
        *(Change("moved", to, at, old[at].sha256, new[to].sha256, new_members[to]) for to, at in sorted(moves.items())),
        *(
            Change("added", path, None, None, new[path].sha256, new_members[path])
            for path in added
            if path not in moves
        ),
    ]


def containers(path: str) -> Iterator[str]:
    """The files that hold this one, from the inside out."""
    while path := _container(path):
        yield path


def _moves(removed: list[str], added: list[str], old: State, new: State) -> dict[str, str]:
    """Each new path with its old one. Among files with the same bytes, those that kept their name pair first."""
    moves: dict[str, str] = {}
    for label in (name_of, lambda path: ""):
        left, waiting = set(moves.values()), defaultdict(list)
        for path in reversed(removed):
            if path not in left:
                waiting[old[path].sha256, label(path)].append(path)
        for path in added:
            if path not in moves and (places := waiting.get((new[path].sha256, label(path)))):
                moves[path] = places.pop()
    return moves


def _add_edits(store: Store, changes: list[Change], old: State, new: State) -> None:
    """A file that came as one of like name and text went is compared with it, but both stay listed."""
    gone = {change.path: name_of(change.path).rpartition(".")[0] for change in changes if change.kind == "removed"}
    for change in changes:
        if change.kind == "replaced":
            _compare_texts(store, change, old[change.path], new[change.path])
        elif change.kind == "added" and gone:
            name = name_of(change.path).rpartition(".")[0]
            match = process.extractOne(
                name, gone, scorer=fuzz.WRatio, processor=str.casefold, score_cutoff=_SIMILAR_NAME
            )
            if match and _are_alike(store, old[match[2]], new[change.path]):
                change.old_path, change.old_sha256 = match[2], old[match[2]].sha256
                _compare_texts(store, change, old[match[2]], new[change.path])


def _are_alike(store: Store, *versions: Version) -> bool:
    old, new = (Counter(w for page in store.pages(one.content_id) for w in page.text.split()) for one in versions)
    return (old & new).total() > _SHARED_WORDS * max(old.total(), new.total())


def _compare_texts(store: Store, change: Change, old: Version, new: Version) -> None:
    found = compare_readings(store, old.content_id, new.content_id)
    change.edits, change.note = found.edits, found.note
