"""What changed between two runs, by kind and by folder. Only the files in view have their text compared."""

from collections import Counter
from collections.abc import Iterator
from functools import partial

from flask import Response
from msgspec.structs import replace

from dd_agents.exports.coverage import room_name
from dd_agents.lists.report import REVIEWER_NOTE, Column, Field, Grid, Report
from dd_agents.lists.workbook import write_workbook
from dd_agents.model import MEMBER_SEPARATOR
from dd_agents.model.ordering import natural_order
from dd_agents.review.addresses import number_argument, text_argument
from dd_agents.review.screens import Stage, workbook
from dd_agents.store.changes import Change, Changes, FolderMove, add_edits, fold_moves

_CHANGES = 25  # at a time
_FILE_COLUMNS = Column("File", 50), Column("Change", 11), Column("Was", 50), Column("Note", 50), REVIEWER_NOTE
_EDIT_COLUMNS = Column("File", 36), Column("Where", 24), Column("Before", 60), Column("Now", 60), REVIEWER_NOTE


class ChangesScreen:
    def __init__(self, stage: Stage) -> None:
        self._stage = stage

    def changes(self) -> str:
        found, path, kind = self._found(), text_argument("path"), text_argument("kind")
        chosen, offset = _of_kind(found, kind), number_argument("offset") or 0
        each = text_argument("each")
        listed: list[Change | FolderMove] = [*chosen] if each else fold_moves(chosen)
        shown = [replace(one) for one in listed[offset : offset + _CHANGES]]
        add_edits(self._stage.room.store, replace(found, changes=[one for one in shown if isinstance(one, Change)]))
        return self._stage.render(
            "changes.html",
            found=found,
            path=path,
            kind=kind,
            each=each,
            kinds=Counter(change.kind for change in found.changes),
            folders=_folders(chosen, path),
            shown=shown,
            step=_CHANGES,
            has_more=len(listed) > offset + _CHANGES,
        )

    def changes_xlsx(self) -> Response:
        store, found = self._stage.room.store, self._found()
        found = replace(found, changes=[replace(one) for one in _of_kind(found, text_argument("kind"))])
        add_edits(store, found)
        files = [[Field(text or "") for text in (one.path, one.kind, one.old_path, one.note)] for one in found.changes]
        notes = [f"From run {found.since.number} to run {found.until.number}."] if found.since and found.until else []
        grids = [Grid("Files", _FILE_COLUMNS, files), Grid("Edits", _EDIT_COLUMNS, list(_edit_rows(found)))]
        return workbook(partial(write_workbook, Report(f"Changes: {room_name(store)}", notes, grids)))

    def _found(self) -> Changes:
        since, until, path = (text_argument(name) or None for name in ("since", "until", "path"))
        return self._stage.tree.changes(since, until, path=path)


def _of_kind(found: Changes, kind: str) -> list[Change]:
    return [change for change in found.changes if kind in ("", change.kind)]


def _folders(changes: list[Change], path: str) -> list[tuple[str, int]]:
    """Those next below `path` that have changes, and how many."""
    prefix = f"{path}/" if path else ""
    files = (change.path.partition(MEMBER_SEPARATOR)[0] for change in changes)
    below = (file.removeprefix(prefix).partition("/") for file in files if file.startswith(prefix))
    counts = Counter(prefix + name for name, slash, _ in below if slash)
    return sorted(counts.items(), key=lambda item: natural_order(item[0]))


def _edit_rows(found: Changes) -> Iterator[list[Field]]:
    for change in found.changes:
        for edit in change.edits or ():
            sides = (f"{edit.before}[{words}]{edit.after}" for words in (edit.old, edit.new))
            yield [Field(text) for text in (change.path, edit.place, *sides)]
