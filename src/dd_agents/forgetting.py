"""`forget`: erasing a document from everything in the store's folder."""

import os
import shutil
from contextlib import closing
from pathlib import Path

from msgspec import Struct

from dd_agents.config.deal import DEFAULT_OUT
from dd_agents.errors import StoreError, UsageError
from dd_agents.exports.files import EXPORTS_FOLDER
from dd_agents.exports.target import is_inside
from dd_agents.ingestion.opening import open_store, open_writer
from dd_agents.search.catalog import Catalog, spellings
from dd_agents.sources.choose import local_path
from dd_agents.store.erasure import Kept, erase, plan_erasure, scrub
from dd_agents.store.journal import Journal
from dd_agents.store.schema import STORE_NAME

_ANSWERS = "answers.sqlite"  # a model's, which `fields run` has not yet put in its table


class Forgotten(Struct):
    paths: list[str]  # the document, its members, and every path that has or had the same bytes
    versions: int  # distinct files among them, earlier ones included
    kept: list[Kept]
    exports_removed: bool


def forget(
    path: str, out: str | os.PathLike[str] = DEFAULT_OUT, *, keep_current: bool = False, dry_run: bool = False
) -> Forgotten:
    """Erase a file, a member or a folder of the room, with its history and its copies, and never read them again.

    `keep_current` erases only the earlier versions, for a document that the seller replaced with a redacted one.
    """
    folder = Path(out).expanduser()
    with closing(open_store(folder)) as store:
        room = local_path(store.meta("room") or "") if store.meta("room") else None
    places = [place.rstrip("/") for place in spellings(path.encode(errors="replace").decode())]
    exports = folder / EXPORTS_FOLDER
    with open_writer(folder) as writer:
        was_interrupted = not dry_run and scrub(writer)
        plan = plan_erasure(writer, places, keep_current)
        if plan is None:
            if was_interrupted:
                return Forgotten([], 0, [], False)
            raise _unknown(folder, path)
        if keep_current and not plan.hashes:
            raise UsageError(f"the store has no earlier version of {path}")
        # A room that lies there is not ours to delete.
        has_exports = exports.is_dir() and not (room and (is_inside(room, exports) or is_inside(exports, room)))
        if not dry_run:
            # The store goes last: as long as it knows the path, a run that failed can be repeated.
            if has_exports:
                _remove_exports(exports)
            for workspace in sorted(folder.glob(f"fields/*/{STORE_NAME}")):
                _erase_from_workspace(workspace.parent, plan.hashes)
            for answers in sorted([*folder.glob(f"fields/*/{_ANSWERS}"), *folder.glob(_ANSWERS)]):
                with closing(Journal(answers)) as journal:
                    journal.drop(plan.hashes)
            erase(writer, plan.hashes)
            scrub(writer)
    return Forgotten(plan.paths, len(plan.hashes), plan.kept, has_exports)


def _unknown(folder: Path, path: str) -> UsageError:
    with closing(open_store(folder)) as store:
        similar = Catalog(store).similar_paths(path)
    hint = f"; did you mean {' or '.join(map(repr, similar))}?" if similar else ": give its path within the room"
    return UsageError(f"the store knows no file or folder {path!r}{hint}")


def _remove_exports(exports: Path) -> None:
    if exports.is_symlink():
        raise StoreError(f"{exports} is a link: delete the exports behind it, and the link, and run forget again")
    try:
        shutil.rmtree(exports)
    except OSError as error:
        raise StoreError(f"cannot delete {exports}: {error.strerror}. Delete it, and run forget again.") from None


def _erase_from_workspace(workspace: Path, hashes: set[str]) -> None:
    """`fields run` keeps a store of its own for each table."""
    with open_writer(workspace) as writer:
        erase(writer, hashes)
        scrub(writer)
