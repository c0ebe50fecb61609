"""Verifying a pasted quote, or every quotation of a memo."""

from dd_agents.citations.answers import Verification
from dd_agents.review.addresses import link, number_argument, places_argument, text_argument
from dd_agents.review.screens import Shown, Stage, lead_to
from dd_agents.room import Room
from dd_agents.structure.outline import Position


class QuoteScreens:
    def __init__(self, stage: Stage) -> None:
        self._stage = stage

    def verify(self) -> Shown:
        """Leads to the page that holds the quote, in the given document or in whichever one does."""
        room, quote, path = self._stage.room, text_argument("quote").strip(), text_argument("path")
        if path:
            path, near, at = self._stage.tree.node(path).path, number_argument("page"), text_argument("at")
            page = page_of(check_quote(room, path, quote, near, next(iter(places_argument("at")), None)))
            turn = number_argument("turn")
            return lead_to(link("document", path=path, page=page or near, quote=quote, at=at, turn=turn))
        answer = room.verify_citation(None, quote) if quote else None
        if answer and answer["document_count"] == 1:
            return lead_to(link("document", path=answer["source_path"], page=page_of(answer), quote=quote))
        return self._stage.render("verify.html", quote=quote, answer=answer)


def check_quote(room: Room, path: str, quote: str, near: int | None, at: Position | None) -> Verification:
    """Of several occurrences, the one nearest to `at`, or else one on page `near` if there is one."""
    if at:
        return room.verify_at(path, quote, at)
    answer = room.verify_citation(path, quote, near)
    is_elsewhere = answer["occurrences"] and not answer["segments"]
    return room.verify_citation(path, quote) if is_elsewhere else answer


def page_of(answer: Verification) -> int | None:
    """Where to look: at the quote, or at what comes closest."""
    return answer["page_number"] or (answer["nearest"]["page_number"] if answer["nearest"] else None)
