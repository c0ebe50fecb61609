"""A memo from the bytes of its file, whatever its format. Each reader is imported only when it is needed."""

from collections.abc import Sequence
from pathlib import PurePath
from typing import TYPE_CHECKING, NamedTuple

from dd_agents.config.text_file import decode_typed
from dd_agents.errors import ReadError, UsageError

if TYPE_CHECKING:
    from dd_agents.memos.story import Story
    from dd_agents.memos.word_file import WordFile

_SIGNATURES = (b"PK\x03\x04", b"%PDF", b"\xd0\xcf\x11\xe0", b"{\\rtf")
_READ_AS_DOCUMENTS = (".pdf", ".doc", ".docx", ".odt", ".rtf", ".html", ".htm", ".pptx", ".xlsx", ".eml", ".msg")


class Memo(NamedTuple):
    story: "Story"
    word_file: "WordFile | None" = None
    unread: Sequence[str] = ()  # what its reader must be told


def is_document(data: bytes, name: str) -> bool:
    """As against plain text."""
    return data.startswith(_SIGNATURES) or PurePath(name).suffix.lower() in _READ_AS_DOCUMENTS


def read_memo(data: bytes, name: str) -> Memo:
    from dd_agents.memos.reading import read_markdown

    if not is_document(data, name):
        return Memo(read_markdown(decode_typed(data)))
    return _read_word(data) or _read_document(data, name)


def _read_word(data: bytes) -> Memo | None:
    from dd_agents.memos.word_file import WordFile

    try:
        word_file = WordFile(data)
    except ReadError:  # another format, or damage that our readers will name
        return None
    return Memo(word_file.story, word_file) if word_file.story.paragraphs else None


def _read_document(data: bytes, name: str) -> Memo:
    from dd_agents.api import extract
    from dd_agents.memos.reading import read_blocks

    document = extract(data, name=PurePath(name).name, ocr_backend="tesseract")
    reasons = [gap.reason for gap in document.gaps]
    if document.status == "failed":
        raise UsageError(f"cannot read {name}: {'; '.join(reasons)}")
    return Memo(read_blocks(document), unread=[f"Not all of the memo could be read: {reason}." for reason in reasons])
