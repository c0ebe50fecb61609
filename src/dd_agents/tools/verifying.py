"""Checking quotes against the room."""

from itertools import islice

from dd_agents.citations.answers import Occurrence
from dd_agents.tools.document_cache import Shelf

_OTHERS_CHECKED = 3


def find_elsewhere(shelf: Shelf, quote: str) -> list[Occurrence]:
    """The first few documents in which the quote does verify."""
    from dd_agents.search.holders import documents_that_may_hold

    paths = (entry.path for entry in documents_that_may_hold(shelf.catalog.scope(None), quote))
    answers = (shelf.load(path).verify(quote) for path in islice(paths, _OTHERS_CHECKED))
    return [answer["occurrences"][0] for answer in answers if answer["found"]]
