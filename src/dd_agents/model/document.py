"""A file of the room, or a file inside one, as it was read."""

from datetime import UTC, datetime
from typing import Any, Literal

import msgspec
from msgspec import Struct

from dd_agents.model.gaps import Flag, Gap
from dd_agents.model.page import Page

SCHEMA_VERSION = 1
MEMBER_SEPARATOR = "!/"

Status = Literal["complete", "incomplete", "failed"]


def timestamp() -> str:
    """Now, as the store and the exports write times."""
    return datetime.now(UTC).isoformat(timespec="seconds").replace("+00:00", "Z")


class Metadata(Struct):
    """What the file says of itself. Dates are ISO 8601."""

    title: str | None = None
    author: str | None = None
    subject: str | None = None
    creator: str | None = None
    producer: str | None = None
    created: str | None = None
    modified: str | None = None


class Document(Struct, kw_only=True):
    path: str  # relative to the room; "!/" enters an archive, mail or attachment
    uri: str = ""  # where the file, or the outermost file that holds it, came from; never with credentials
    sha256: str | None = None  # None when its bytes could not be had
    size: int | None = None
    format: str = "unknown"
    status: Status = "failed"
    metadata: Metadata = msgspec.field(default_factory=Metadata)
    chain: list[str] = []  # every step tried, with why a failed one failed beside it
    gaps: list[Gap] = []
    flags: list[Flag] = []
    page_count: int = 0  # pages in the file, read or not
    text_pages: int = 0  # pages read without running OCR
    ocr_pages: int = 0  # pages on which OCR ran
    ocr_engines: dict[str, int] = {}  # how many of those pages each engine read most of
    scripts: dict[str, int] = {}  # letters in the text, by Unicode script
    extracted_at: str = ""
    pages: list[Page] = []
    members: list["Document"] = []  # filled by `extract`; a store lists each member as a document of its own

    @property
    def text(self) -> str:
        return "\n\n".join(page.text for page in self.pages)

    def to_dict(self) -> dict[str, Any]:
        """The public JSON shape, in which members are documents of their own."""
        record: dict[str, Any] = msgspec.to_builtins(msgspec.structs.replace(self, members=[]))
        del record["members"]
        for page, entry in zip(self.pages, record["pages"], strict=True):
            entry["text"] = page.text
        return {"schema_version": SCHEMA_VERSION, **record}
