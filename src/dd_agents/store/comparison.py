"""The edits between two stored readings, with what a reader must know before relying on them."""

from msgspec import Struct

from dd_agents.model import Page
from dd_agents.model.pieces import may_be_shell
from dd_agents.store.reader import Store
from dd_agents.store.records import decode_document
from dd_agents.store.redline import Edit, compare_pages

_MOST_PIECES = 300  # of the long sheets of one version, whose words would all have to be held: about 250,000 rows
_TOO_LONG = "The longest sheets are too long to compare, so there may be edits in them."


class Comparison(Struct):
    edits: list[Edit] | None  # None when the texts could not be compared
    note: str | None = None


def comparable_pages(store: Store, old_id: int | None, new_id: int | None) -> tuple[list[Page], list[Page], bool]:
    """The pages of both, and whether the sheets that are long in either had to be left out."""
    notes = [store.piece_notes(content_id) for content_id in (old_id, new_id)]
    if max(map(len, notes)) <= _MOST_PIECES:
        return store.pages(old_id), store.pages(new_id), False
    old, new = store.shells(old_id), store.shells(new_id)
    long = {page.label for page in old + new if may_be_shell(page)}
    return [page for page in old if page.label not in long], [page for page in new if page.label not in long], True


def compare_readings(store: Store, old_id: int | None, new_id: int | None) -> Comparison:
    query = "SELECT document FROM contents WHERE id = ?"
    rows = [store.connection.execute(query, (content_id,)).fetchone() for content_id in (old_id, new_id)]
    documents = [decode_document(row[0]) if row else None for row in rows]
    for age, document in zip(("earlier", "later"), documents, strict=True):
        if document is None or (document.status == "failed" and document.gaps):
            why = document.gaps[0].reason if document else "the store holds no text of it"
            return Comparison(None, f"The {age} version could not be compared: {why}.")
    read = [document for document in documents if document]
    if not any(document.page_count for document in read):
        return Comparison(None)  # containers, whose members tell what changed
    old, new, left_out = comparable_pages(store, old_id, new_id)
    edits = compare_pages(old, new, (store.outline(old_id), store.outline(new_id)))
    if left_out and not edits:
        return Comparison(None, _TOO_LONG)
    notes = [
        _TOO_LONG * left_out,
        "The words are the same. Pictures, signatures and formatting are not compared." * (not edits),
        "Not all of both versions could be read, so there may be other edits." * any(one.gaps for one in read),
        "OCR read some pages, so an edit may be a misreading." * any(one.ocr_pages and edits for one in read),
    ]
    return Comparison(edits, " ".join(filter(None, notes)) or None)
