"""Which page is meant by what someone types into the page box."""

import re
from collections.abc import Callable

from dd_agents.model import Page
from dd_agents.model.folding import plain_marks

_PAGE_WORD = re.compile(r"(?i)^(?:pp?\.|page|seite|s\.|slide)\s*")
_OF_TOTAL = re.compile(r"(?i)\s+(?:of|von|/)\s+\d+$")


def page_named(typed: str, page_count: int, read_pages: Callable[[], list[Page]]) -> int | None:
    """By its place in the file; else by its label or a sheet's name; else by what is printed at its foot or head."""
    wanted = _key(typed)
    if re.fullmatch(r"[0-9]{1,9}", wanted) and 1 <= int(wanted) <= page_count:
        return int(wanted)
    pages = read_pages() if wanted else []
    labelled = (page for page in pages if _key(page.label or "") == wanted)
    printed = (page for page in pages if wanted in map(_key, _margin_lines(page)))
    return next((page.number for found in (labelled, printed) for page in found), None)


def _margin_lines(page: Page) -> list[str]:
    """Where a page number or a Bates stamp stands. One that is alone of its kind may have been taken for body text."""
    blocks = [block for block in page.blocks if block.layer == "furniture"] + page.blocks[-1:]
    lines = [line for block in blocks if block.table is None for line in re.split(r"[\n\t]", block.text)]
    return lines + [word for line in lines for word in line.split() if re.fullmatch(r"[A-Z][A-Z_-]*\d+", word)]


def _key(name: str) -> str:
    bare = _OF_TOTAL.sub("", _PAGE_WORD.sub("", plain_marks(name).strip(" -")))
    return "".join(bare.split()).casefold()
