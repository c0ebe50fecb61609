"""Files as tasks see them: the room's own, and members and pictures written to the scratch folder."""

import hashlib
import re
import secrets
from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct

from dd_agents.config import limits
from dd_agents.config.settings import Settings
from dd_agents.errors import ReadError
from dd_agents.extraction.failures import cause_gap
from dd_agents.extraction.reader import Member
from dd_agents.model import MEMBER_SEPARATOR, Gap, make_gap
from dd_agents.model.packing import scrub_text
from dd_agents.sources.folder import stamp_of
from dd_agents.sources.names import distinct, is_litter
from dd_agents.store.records import MemberRecord


class LocalFile(Struct, frozen=True, gc=False):
    path: str
    sha256: str
    size: int
    stamp: str | None = None  # when it was hashed, for a file that others can change

    def check_unchanged(self) -> None:
        if self.stamp and stamp_of(Path(self.path).stat()) != self.stamp:
            raise ReadError("the file changed while it was being read", "inaccessible")


def max_bytes(settings: Settings) -> int:
    return int(settings.max_file_mb * 2**20)


def check_size(size: int | None, settings: Settings) -> None:
    if size is not None and size > max_bytes(settings):
        raise ReadError(f"the file is larger than max_file_mb ({settings.max_file_mb:g})", "limit_exceeded")


def hash_file(path: Path) -> LocalFile:
    status = path.stat()
    with path.open("rb") as stream:
        return LocalFile(str(path), hashlib.file_digest(stream, "sha256").hexdigest(), status.st_size, stamp_of(status))


def spool(chunks: Iterable[bytes], folder: Path, settings: Settings) -> LocalFile:
    """Write bytes to the folder under their hash."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    partial = folder / f"partial-{secrets.token_hex(8)}"  # workers on different machines can have the same process id
    digest, size = hashlib.sha256(), 0
    with partial.open("wb") as stream:
        for chunk in chunks:
            size += len(chunk)
            check_size(size, settings)
            digest.update(chunk)
            stream.write(chunk)
    file = folder / digest.hexdigest()
    # Another task may be reading these bytes. Windows refuses to replace an open file, and NFS would fail that task.
    try:
        if not file.exists():
            partial.replace(file)
    except PermissionError:
        if not file.exists():
            raise
    partial.unlink(missing_ok=True)
    return LocalFile(str(file), file.name, size)


def unpack(members: Iterable[Member], folder: Path, settings: Settings) -> tuple[list[MemberRecord], list[Gap]]:
    """Spool each member, and give the container's own gaps. The same container always gives the same names."""
    records: list[MemberRecord] = []
    taken: set[str] = set()
    total = 0
    try:
        for member in members:
            if len(records) >= limits.MAX_MEMBERS or total > limits.MAX_UNPACKED_BYTES:
                return records, [too_many_members()]
            file, gap = None, member.gap
            try:
                file = None if gap else spool(member.chunks, folder, settings)
            except Exception as error:  # noqa: BLE001
                gap = cause_gap(error)
            name = _member_name(member.name)
            if not is_litter(name, file.size if file else None):
                name = distinct(name, taken)
                records.append(MemberRecord(name, file.sha256, file.size) if file else MemberRecord(name, gap=gap))
            total += file.size if file else 0
    except Exception as error:  # noqa: BLE001
        return records, [cause_gap(error)]
    return records, []


def too_many_members() -> Gap:
    return make_gap(
        "limit_exceeded",
        f"it holds more than {limits.MAX_MEMBERS:,} files or {limits.MAX_UNPACKED_BYTES // 2**30} GB, unpacked",
    )


def _member_name(name: str) -> str:
    """A relative path that cannot be taken for a member's member."""
    names = [part for part in re.split(r"[/\\]", scrub_text(name).replace("\0", "\ufffd")) if part not in ("", ".")]
    return "/".join(names).replace(MEMBER_SEPARATOR, "%21/")
