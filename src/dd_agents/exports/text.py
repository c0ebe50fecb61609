"""Plain text, in which only our own markers hold `[[`."""

import re
from collections.abc import Iterator

from dd_agents.exports.captions import (
    block_label,
    document_gaps,
    gap_text,
    one_line,
    page_title,
    pages_with_gaps,
    printable,
)
from dd_agents.model import Document, Page


def render_text(document: Document) -> Iterator[str]:
    """The document in pieces, each ending in a blank line. As in `page.text`, tracked deletions are left out."""
    yield _marker(f"document: {document.path}") + "\n\n"
    for gap in document_gaps(document):
        yield _marker(f"gap {gap_text(gap)}") + "\n\n"
    for page, gaps in pages_with_gaps(document):
        markers = [page_title(page), *(f"gap {gap_text(gap)}" for gap in gaps), *_hidden_columns(page)]
        yield "\n".join(map(_marker, markers)) + "\n\n"
        for block in page.blocks:
            if block.layer != "deleted":
                label = block_label(block)
                yield (_marker(" ".join(label)) + "\n" if label else "") + _defuse(printable(block.text)) + "\n\n"


def _hidden_columns(page: Page) -> list[str]:
    letters = [table.column_letters[index] for table in page.tables for index in table.hidden_columns]
    return [f"hidden columns: {', '.join(dict.fromkeys(letters))}"] if letters else []


def _marker(content: str) -> str:
    return f"[[{_defuse(re.sub(r'](?=]|$)', '] ', one_line(content)))}]]"


def _defuse(text: str) -> str:
    return re.sub(r"\[(?=\[)", "[ ", text) if "[[" in text else text
