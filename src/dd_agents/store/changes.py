"""What was added, removed, moved or replaced between two runs."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from typing import Literal

from msgspec import Struct
from rapidfuzz import fuzz, process

from dd_agents.errors import UsageError
from dd_agents.model import MEMBER_SEPARATOR
from dd_agents.model.ordering import natural_order
from dd_agents.store.comparison import comparable_pages, compare_readings
from dd_agents.store.reader import Store
from dd_agents.store.redline import Edit
from dd_agents.store.versions import State, Version, first_run_with, is_within, name_of, state_after, version_after

Kind = Literal["replaced", "removed", "moved", "added"]
KINDS: tuple[Kind, ...] = ("replaced", "removed", "moved", "added")

_SIMILAR_NAME = 85
_SHARED_WORDS = 0.7
_NAMES_TRIED = 3  # removed files of like name, whose text is then read
_FEWEST_FOLDED = 3  # files, for their move to be told as their folder's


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


class FolderMove(Struct):
    """Files that kept their names and their order of folders, and moved together."""

    path: str  # empty for the room itself
    old_path: str
    files: int
    kind: Kind = "moved"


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
    if place and not first_run_with(store, place):
        raise UsageError(f"the room has never had a file or folder {path!r}")
    last = runs[-1] if until is None else _named(runs, until, "--until")
    first = None if since is None else _named(runs, since, "--since")
    if first and first.number > last.number:
        raise UsageError(f"run {first.number} comes after run {last.number}: --since names the earlier one")
    new = state_after(store, last.number)
    for base in [first] if first else _bases(store, runs, last):
        old = state_after(store, base.number)
        changes = _compare(old, new, _forgotten(store))
        _pair(store, changes, old, new, place)
        changes = [
            change
            for change in changes
            if not place or any(is_within(own, place) for own in (change.path, change.old_path or ""))
        ]
        if changes or first:
            for change in changes:
                if change.kind != "removed" and not change.new_sha256:
                    _note_unread(store, change, last is runs[-1])
            found = Changes(base, last, changes, runs)
            if text:
                add_edits(store, found)
            return found
    return Changes(next((run for run in runs if run.finished_at and run.number < last.number), None), last, [], runs)


def fold_moves(changes: Sequence[Change]) -> list[Change | FolderMove]:
    """For people to read: a folder that was renamed or moved stands once, in the place of its first file."""
    folders = [_moved_folders(change) for change in changes]
    counts, listed = Counter(folders), set()
    folded: list[Change | FolderMove] = []
    for change, pair in zip(changes, folders, strict=True):
        if pair is None or counts[pair] < _FEWEST_FOLDED:
            folded.append(change)
        elif pair not in listed:
            listed.add(pair)
            folded.append(FolderMove(*pair, counts[pair]))
    return folded


def add_edits(store: Store, found: Changes) -> None:
    """Compare the words of each replaced file, and of each added one with the removed one that it resembles."""
    if not (found.since and found.until):
        return
    for change in found.changes:
        if not change.note and (change.kind == "replaced" or (change.kind == "added" and change.old_path)):
            old = version_after(store, change.old_path or change.path, found.since.number)
            new = version_after(store, change.path, found.until.number)
            comparison = compare_readings(store, old[0].content_id if old else None, new[0].content_id if new else None)
            change.edits, change.note = comparison.edits, comparison.note


def _moved_folders(change: Change) -> tuple[str, str] | None:
    """The new folder and the old: the two paths without the ending that they share."""
    new, old = change.path.split("/"), (change.old_path or "").split("/")
    if change.kind != "moved" or new.pop() != old.pop() or MEMBER_SEPARATOR in change.path:
        return None
    while new[1:] and old[1:] and new[-1] == old[-1]:
        del new[-1], old[-1]
    return "/".join(new), "/".join(old)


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


def _forgotten(store: Store) -> set[str]:
    return {sha256 for (sha256,) in store.connection.execute("SELECT sha256 FROM forgotten")}


def _container(path: str) -> str:
    return path.rpartition(MEMBER_SEPARATOR)[0]


def _compare(old: State, new: State, forgotten: set[str]) -> list[Change]:
    replaced = {path for path in old.keys() & new.keys() if old[path].mark != new[path].mark}

    def only_in(state: State, other: State) -> list[str]:
        """A member of a container that did not change has only come to light, as when a password is supplied."""
        paths = (path for path in state.keys() - other.keys() if state[path].sha256 not in forgotten)
        return sorted((path for path in paths if not _container(path) or _container(path) in replaced), key=_order)

    removed, added = only_in(old, new), only_in(new, old)
    moves = _moves(removed, added, old, new)
    homes = {version.sha256: path for path, version in new.items() if version.sha256}
    old_members, new_members = (Counter(outer for path in state for outer in containers(path)) for state in (old, new))
    left = set(moves.values())
    return [
        *(Change("replaced", path, None, old[path].sha256, new[path].sha256) for path in sorted(replaced, key=_order)),
        *(
            Change("removed", path, None, old[path].sha256, None, old_members[path], homes.get(old[path].mark))
            for path in removed
            if path not in left
        ),
        *(
            Change("moved", to, moves[to], new[to].sha256, new[to].sha256, new_members[to])
            for to in added
            if to in moves
        ),
        *(
            Change("added", path, None, None, new[path].sha256, new_members[path])
            for path in added
            if path not in moves
        ),
    ]


def _order(path: str) -> tuple[list[str | int], str]:
    return natural_order(path), path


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
            if path not in left and old[path].sha256:
                waiting[old[path].sha256, label(path)].append(path)
        for path in added:
            if path not in moves and (places := waiting.get((new[path].sha256, label(path)))):
                moves[path] = places.pop()
    return moves


def _pair(store: Store, changes: list[Change], old: State, new: State, place: str | None) -> None:
    """A file that came as one of like name and text went is taken for its new version, but both stay listed."""
    gone = {change.path: _stem(change.path) for change in changes if change.kind == "removed"}
    gone_here = {path: stem for path, stem in gone.items() if not place or is_within(path, place)}
    for change in (change for change in changes if change.kind == "added" and new[change.path].content_id):
        choices = gone if not place or is_within(change.path, place) else gone_here
        matches = process.extract(
            _stem(change.path), choices, scorer=fuzz.WRatio, score_cutoff=_SIMILAR_NAME, limit=None
        )
        likeliest = sorted(matches, key=lambda match: (-match[1], -fuzz.ratio(match[2], change.path)))[:_NAMES_TRIED]
        if path := next((path for _, _, path in likeliest if _are_alike(store, old[path], new[change.path])), None):
            change.old_path, change.old_sha256 = path, old[path].sha256


def _stem(path: str) -> str:
    return name_of(path).rpartition(".")[0].casefold()


def _are_alike(store: Store, earlier: Version, later: Version) -> bool:
    both = comparable_pages(store, earlier.content_id, later.content_id)[:2]
    old, new = (Counter(word for page in pages for word in page.text.split()) for pages in both)
    return (old & new).total() > _SHARED_WORDS * max(old.total(), new.total())


def _note_unread(store: Store, change: Change, is_latest: bool) -> None:
    """Without a hash, only the file's size or date says that it is another."""
    found = store.find(change.path) if is_latest else None
    gaps = [gap for gap in found[0].gaps if gap.code != "not_read_yet"] if found and not found[0].sha256 else []
    why = gaps[0].reason if gaps else "the run did not read it"
    change.note = f"Not compared: {why}." + " Its size or date has changed." * (change.kind == "replaced")
