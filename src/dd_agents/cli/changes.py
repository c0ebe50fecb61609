"""`changes`, `compare` and `forget`."""

import sys
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Exit, Option, confirm

from dd_agents.cli.options import DEFAULT_STORE, AsJson, Out
from dd_agents.cli.output import count, note, plain, print_json

if TYPE_CHECKING:
    from dd_agents.forgetting import Forgotten
    from dd_agents.store.changes import Change, Changes, Run
    from dd_agents.store.redline import Edit

_EDITS_SHOWN = 10  # for each file, unless it is named
_CHARACTERS_SHOWN = 300


def changes(
    path: Annotated[str | None, Argument(help="Show only this file or folder, in full.")] = None,
    out: Out = DEFAULT_STORE,
    since: Annotated[
        str | None,
        Option("--since", help="A run's number or a date. Default: before the last change.", metavar="RUN"),
    ] = None,
    until: Annotated[
        str | None, Option("--until", help="A run's number or a date. Default: the last run.", metavar="RUN")
    ] = None,
    kind: Annotated[
        Literal["replaced", "removed", "moved", "added"] | None, Option("--kind", help="Only changes of this kind.")
    ] = None,
    runs: Annotated[bool, Option("--runs", help="List the runs instead.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show what was added, removed, moved or replaced between runs, with the changed text.

    Example: dd-agents changes Contracts --since 2026-03-01
    """
    from dd_agents.room import Room

    found = Room.open(out).changes(since, until, path=path, text=not runs)
    found.changes = [change for change in found.changes if kind in (None, change.kind)]
    if as_json:
        print_json(found.runs if runs else found)
        return
    for line in map(_run_name, found.runs) if runs else _describe(found, in_full=bool(path)):
        print(plain(line))


def compare(
    old: Annotated[str, Argument(help="The earlier document, by its path in the room.")],
    new: Annotated[str, Argument(help="The later one.")],
    out: Out = DEFAULT_STORE,
    as_json: AsJson = False,
) -> None:
    """Show the words that differ between two documents, such as a draft and the signed copy.

    Example: dd-agents compare "Drafts/Supply v3.docx" "Contracts/Supply signed.pdf"
    """
    from dd_agents.room import Room

    found = Room.open(out).compare(old, new)
    if as_json:
        print_json(found)
        return
    for edit in found.edits or ():
        for line in _describe_edit(edit, sys.maxsize):
            print(plain(line.removeprefix("    ")))
    if found.note:
        print(found.note)


def forget(
    path: Annotated[str, Argument(help="The file or folder to erase, by its path in the room.")],
    out: Out = DEFAULT_STORE,
    keep_current: Annotated[
        bool, Option("--keep-current", help="Erase only earlier versions, as when a redacted one has replaced them.")
    ] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Only list what would be erased.")] = False,
    yes: Annotated[bool, Option("--yes", "-y", help="Do not ask for confirmation.")] = False,
    as_json: AsJson = False,
) -> None:
    """Erase a document, its history and its copies from the store, for good. The room is not touched.

    Example: dd-agents forget "Legal/Advice on the claim.pdf"
    """
    from dd_agents import forgetting

    if not (yes or dry_run) and sys.stdin.isatty():
        for line in _list_erased(forgetting.forget(path, out, keep_current=keep_current, dry_run=True), done=False):
            note(plain(line))
        if not confirm("This cannot be undone. Erase?", err=True):
            raise Exit(1)
    erased = forgetting.forget(path, out, keep_current=keep_current, dry_run=dry_run)
    if as_json:
        print_json(erased)
        return
    for line in _list_erased(erased, done=not dry_run):
        print(plain(line))
    if not dry_run:
        print("Backups, exports written elsewhere and lakehouse tables are yours to clear.")


def _list_erased(erased: "Forgotten", done: bool) -> Iterator[str]:
    if not erased.paths:
        yield "An erasure that had been interrupted is now finished."
        return
    yield f"{'Erased' if done else 'Would erase'} {count(erased.versions, 'file version')}, known as:"
    yield from (f"  {path}" for path in erased.paths)
    if erased.kept:
        yield "Not erased, since the room has them elsewhere. Forget any that is privileged too:"
    for kept in erased.kept:
        yield from (f"  {kept.name}: {path}" for path in kept.still_at)
    if erased.exports_removed:
        yield f"The store's exports folder {'was' if done else 'would be'} deleted."


def _run_name(run: "Run") -> str:
    unfinished = "" if run.finished_at else ", unfinished"
    return f"run {run.number} ({run.started_at[:10]} {run.started_at[11:16]} UTC{unfinished})"


def _describe(found: "Changes", in_full: bool) -> Iterator[str]:
    from dd_agents.store.changes import FolderMove, fold_moves

    if not (found.since and found.until):
        yield "There is no earlier run to compare with. Run ingest again when the room has changed."
        return
    kinds = Counter(change.kind for change in found.changes)
    totals = ", ".join(f"{number:,} {kind}" for kind, number in kinds.items()) or "no changes"
    yield f"From {_run_name(found.since)} to {_run_name(found.until)}: {totals}."
    listed = found.changes if in_full else fold_moves(found.changes)
    for kind in kinds:
        yield from ("", kind.capitalize())
        for one in (one for one in listed if one.kind == kind):
            if isinstance(one, FolderMove):
                yield f"  {one.path or '.'}/ ({count(one.files, 'file')} from {one.old_path or '.'}/)"
            else:
                yield from _describe_change(one, in_full)


def _describe_change(change: "Change", in_full: bool) -> Iterator[str]:
    remarks = [
        change.old_path and f"{'from' if change.kind == 'moved' else 'resembles the removed'} {change.old_path}",
        change.members and f"with {count(change.members, 'file')} inside",
        change.still_at and f"a copy is still at {change.still_at}",
    ]
    yield f"  {change.path}" + (f" ({'; '.join(str(one) for one in remarks if one)})" if any(remarks) else "")
    edits = change.edits or []
    shown = edits if in_full else edits[:_EDITS_SHOWN]
    for edit in shown:
        yield from _describe_edit(edit, sys.maxsize if in_full else _CHARACTERS_SHOWN)
    if len(edits) > len(shown):
        yield f"    ... and {count(len(edits) - len(shown), 'more edit')}: name the file to see them all"
    if change.note:
        yield f"    {change.note}"


def _describe_edit(edit: "Edit", length: int) -> Iterator[str]:
    from dd_agents.citations.answers import clip

    yield f"    {edit.place}"
    for sign, text in (("-", edit.old), ("+", edit.new)):
        if text or edit.before or edit.after:
            yield f"      {sign} {edit.before}[{clip(text, length)}]{edit.after}"
