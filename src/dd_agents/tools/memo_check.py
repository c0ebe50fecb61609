"""Checking every quotation of a memo against the room."""

from collections.abc import Iterator
from functools import partial
from itertools import islice

from dd_agents.citations.answers import MemoVerification, Verification, add_warning, severity, shown
from dd_agents.citations.citation_file import Cited
from dd_agents.citations.claims import Claim
from dd_agents.memos.cited import CitedQuotation, find_cited
from dd_agents.memos.names import Named, Names
from dd_agents.memos.references import Reference
from dd_agents.memos.story import Story
from dd_agents.model import Document
from dd_agents.model.packing import scrub_text
from dd_agents.tools import verifying
from dd_agents.tools.document_cache import Shelf

_MOST_TITLES_READ = 300  # documents that have a title's words


def check_memo(shelf: Shelf, story: Story) -> list[tuple[CitedQuotation, MemoVerification]]:
    names = Names((entry.path for entry in shelf.catalog.entries), partial(_first_pages, shelf))
    return [
        (one, MemoVerification(**_check(shelf, one), cited_as=one.cited_as, where=one.where))
        for one in find_cited(story, names)
    ]


def _check(shelf: Shelf, cited: CitedQuotation) -> Verification:
    """The best answer that any of its references gives. Of those that fail, the one that comes closest."""
    quote = scrub_text(cited.quotation.text)
    answers = [
        _check_at(shelf, quote, claim, reference, cited.context)
        for reference in cited.references or [Reference(0, 0)]
        for claim in reference.claims
    ]
    return max(answers, key=_closeness)


def _check_at(shelf: Shelf, quote: str, claim: Claim, reference: Reference, context: Named | None) -> Verification:
    named = reference.document
    unchecked = (f"The citation's {reference.unchecked} was not checked.",) * bool(reference.unchecked)
    cited = Cited("", quote, claim, unchecked)
    if named and named.is_sure:
        return verifying.verify_among(shelf, cited, named.paths or (named.name,))
    likely = named or context
    answer = verifying.verify_among(shelf, cited, likely.paths) if likely and likely.paths else None
    if answer and answer["occurrences"]:
        return answer
    anywhere = verifying.verify(shelf, cited)
    if not anywhere["occurrences"] and answer and answer["nearest"]:
        return answer
    if named and anywhere["occurrences"]:
        add_warning(anywhere, f"The memo cites {shown(named.name)}. Check that this is the document meant.")
    elif named and not named.paths:
        anywhere["reason"] = f"{anywhere['reason']} No document of the room is known as {shown(named.name)}."
    elif likely and anywhere["occurrences"]:
        add_warning(anywhere, f"The memo names no document here, and last spoke of another: {shown(likely.name)}.")
    return anywhere


def _closeness(answer: Verification) -> tuple[int, bool, bool]:
    return severity(answer), bool(answer["occurrences"]), bool(answer["nearest"])


def _first_pages(shelf: Shelf, words: str) -> Iterator[Document]:
    from dd_agents.search.holders import documents_that_may_hold

    for entry in islice(documents_that_may_hold(shelf.catalog.scope(None), words), _MOST_TITLES_READ):
        document = entry.document
        document.pages = shelf.store.shells(entry.content_id, 1, 1)
        yield document
