"""The edits between two stored readings, with what a reader must know before relying on them."""

from msgspec import Struct

from dd_agents.store.reader import Store
from dd_agents.store.records import decode_document
from dd_agents.store.redline import Edit, compare_pages


class Comparison(Struct):
    edits: list[Edit] | None  # None when the texts could not be compared
    note: str | None = None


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
    edits = compare_pages(store.pages(old_id), store.pages(new_id), (store.outline(old_id), store.outline(new_id)))
    notes = [
        "The words are the same. Pictures, signatures and formatting are not compared." * (not edits),
        "Not all of both versions could be read, so there may be other edits." * any(one.gaps for one in read),
        "OCR read some pages, so an edit may be a misreading." * any(one.ocr_pages and edits for one in read),
    ]
    return Comparison(edits, " ".join(filter(None, notes)) or None)
