"""Checking quotes against the room."""

from itertools import islice

from dd_agents.citations.answers import Occurrence
from dd_agents.search.query import phrase_of
from dd_agents.search.ranking import matching
from dd_agents.tools.document_cache import Shelf

_OTHERS_CHECKED = 3


def find_elsewhere(shelf: Shelf, quote: str) -> list[Occurrence]:
    """The first few documents in which the quote does verify."""
    words = quote.split()
    length = min(8, max(3, len(words) // 2))  # either end may be on another page
    ends = filter(None, (phrase_of(" ".join(part)) for part in (words[:length], words[-length:])))
    scope = shelf.catalog.scope(None)
    expression = " OR ".join(end.expression for end in ends)
    pages = islice(matching(shelf.store.connection, expression, scope), 20) if expression else []
    paths = dict.fromkeys(scope.owners(page)[0].path for page in pages)
    answers = (shelf.load(path).verify(quote) for path in islice(paths, _OTHERS_CHECKED))
    return [answer["occurrences"][0] for answer in answers if answer["found"]]
