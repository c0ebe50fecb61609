"""Documents made from blocks, so that a test states only the text that it is about."""

from dd_agents.citations.verify import verify_quote
from dd_agents.model import Block, Document, Page, Table, rows_text


def page(number, *blocks, **details):
    made = [Block(block) if isinstance(block, str) else block for block in blocks]
    return Page(number, **{"method": "pdfium", **details}, blocks=made)


def document(*pages, **details):
    """Each page is a Page, a list of blocks or one paragraph."""
    made = [
        one if isinstance(one, Page) else page(number, *(one if isinstance(one, list) else [one]))
        for number, one in enumerate(pages, 1)
    ]
    return Document(**{"path": "msa.pdf", "sha256": "ab" * 32, "page_count": len(made), **details}, pages=made)


def aside(text, layer="furniture", **details):
    return Block(text, layer=layer, **details)


def table_page(number, rows, *, kind="page", label=None, **details):
    block = Block(rows_text(rows), "table", table=0)
    return page(number, block, tables=[Table(rows, **details)], kind=kind, label=label)


def verifies(source, quote):
    return verify_quote(document(source), quote)["found"]
