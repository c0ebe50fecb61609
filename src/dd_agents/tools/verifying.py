"""Checking quotes against the room: in the document that is named, or in all that may hold them."""

from collections import Counter
from collections.abc import Iterator, Sequence

from dd_agents.citations.answers import (
    VERDICTS,
    NumberedVerification,
    Verification,
    Verifications,
    add_warning,
    refusal,
    severity,
)
from dd_agents.citations.citation_file import Cited
from dd_agents.citations.claims import Claim
from dd_agents.citations.quote import longest_run
from dd_agents.citations.verify import MAX_LISTED, MAX_QUOTE_CHARS, QuoteChecker
from dd_agents.citations.words import skeleton
from dd_agents.errors import UsageError
from dd_agents.model import Document
from dd_agents.tools.document_cache import Shelf
from dd_agents.tools.sheet_views import verify_in

MOST_SEARCHED = 1_000  # documents that have a quote's words. Each takes a few milliseconds to check.
_SEARCHED_ELSEWHERE = 3  # when the citation names a document, the others are only a hint
_MOST_SLIPS = 2  # differences. With more, the quote may well be from a like document.
_LIKELIEST_EXPLAINED = 3
_GAPS_SHOWN = 10


def verify(shelf: Shelf, cited: Cited) -> Verification:
    answer = _in_document(shelf, cited) if cited.path else _in_room(shelf, cited)
    answer["exact_quote"] = answer["exact_quote"] or cited.quote[:MAX_QUOTE_CHARS]
    if answer["sha256"] and (changed := shelf.changed(answer["source_path"])) is not None:
        answer["source_changed"] = changed
    if answer["source_changed"]:
        add_warning(answer, "The file has changed or gone since it was read. This is about the old version.")
    for warning in cited.warnings:
        add_warning(answer, warning)
    return answer


def verify_among(shelf: Shelf, cited: Cited, paths: Sequence[str]) -> Verification:
    """In whichever of these documents it fares best, where a name fits several."""
    if len(paths) > 1:
        likely = [path for path in _likely_paths(shelf, cited.quote) if path in paths]
        answers = list(_answers(shelf, likely[:MOST_SEARCHED], cited))
        best = max(answers, key=lambda one: (severity(one), bool(one["occurrences"])), default=None)
        paths = [best["source_path"]] if best else paths
    return verify(shelf, cited._replace(path=paths[0]))


def verify_all(shelf: Shelf, citations: Sequence[Cited]) -> list[Verification]:
    """In their order. Each document that is named is loaded once."""
    by_document = sorted(enumerate(citations), key=lambda item: item[1].path)
    answers = {index: verify(shelf, cited) for index, cited in by_document}
    return [answers[index] for index in range(len(citations))]


def summarise(answers: Sequence[Verification], offset: int) -> Verifications:
    """With an offset, the results are the rest of a shortened reply, which has the worst first."""
    results = [NumberedVerification(**answer, index=index) for index, answer in enumerate(answers)]
    counts, found = Counter(answer["verdict"] for answer in answers), sum(answer["found"] for answer in answers)
    return Verifications(
        verified=found,
        failed=len(answers) - found,
        verdicts={verdict: counts[verdict] for verdict in VERDICTS},
        note=None,
        next_offset=None,
        results=sorted(results, key=severity)[offset:] if offset else results,
    )


def _in_document(shelf: Shelf, cited: Cited) -> Verification:
    try:
        answer = verify_in(shelf, cited.path, cited.quote, cited.claim)
    except UsageError as error:
        answer = refusal(cited.path, str(error))
    is_misquoted = answer["nearest"] and len(answer["nearest"]["differences"]) <= _MOST_SLIPS
    if not (answer["occurrences"] or is_misquoted):
        others = [path for path in _likely_paths(shelf, cited.quote) if path != answer["source_path"]]
        held = filter(_holds_quote, _answers(shelf, others[:_SEARCHED_ELSEWHERE], cited._replace(claim=Claim())))
        answer["elsewhere"] = [one["occurrences"][0] for one in held]
        if labels := [place["label"] for place in answer["elsewhere"]]:
            answer["reason"] = f"{answer['reason']} The quote is in {' and in '.join(labels)}."
    return answer


def _in_room(shelf: Shelf, cited: Cited) -> Verification:
    paths = _likely_paths(shelf, cited.quote)
    answers = [one for one in _answers(shelf, paths[:MOST_SEARCHED], cited) if one["occurrences"]]
    if not answers:
        return _nowhere(shelf, cited, paths)
    answers.sort(key=lambda one: one["source_path"])
    answer, holders = max(answers, key=severity).copy(), list(filter(_holds_quote, answers))
    if len(holders) > 1:
        holders.sort(key=lambda one: one["source_path"] != answer["source_path"])
        each = max(1, MAX_LISTED // len(holders))
        answer["occurrences"] = [place for one in holders for place in one["occurrences"][:each]]
        answer["occurrence_count"] = sum(one["occurrence_count"] for one in holders)
    answer["document_count"] = len(holders)
    if len(paths) > MOST_SEARCHED:
        add_warning(answer, f"Only {MOST_SEARCHED:,} of {len(paths):,} documents with such words were searched.")
    return answer


def _nowhere(shelf: Shelf, cited: Cited, paths: list[str]) -> Verification:
    """The nearest passage among the documents that have most of the quote's words."""
    if len(cited.quote) > MAX_QUOTE_CHARS or not skeleton(cited.quote):
        return QuoteChecker(Document(path="")).verify(cited.quote)  # which says what is wrong with the quote itself
    tried = (verify_in(shelf, path, cited.quote, Claim()) for path in paths[:_LIKELIEST_EXPLAINED])
    near = [(len(str(one["nearest"]["differences"])), one) for one in tried if one["nearest"]]
    gaps = [gap.copy() for gap in shelf.catalog.scope(None).gaps[:_GAPS_SHOWN]]
    reason = "No document in the room says this."
    if len(paths) > MOST_SEARCHED:
        reason = f"It is in none of the likeliest {MOST_SEARCHED:,} documents. Name the document."
    answer = refusal("", reason)
    if near:
        answer = min(near, key=lambda pair: pair[0])[1]
        answer["reason"] = f"{reason} The closest is {answer['source_path']}. {answer['reason']}"
    elif gaps:
        answer["reason"] = f"{reason} It may be in what could not be read in full: see `gaps`."
    answer["gaps"] = answer["gaps"] or gaps
    return answer


def _answers(shelf: Shelf, paths: list[str], cited: Cited) -> Iterator[Verification]:
    return (verify_in(shelf, path, cited.quote, cited.claim, explain=False) for path in paths)


def _holds_quote(answer: Verification) -> bool:
    """Also at another place than the claimed one; but not where the quote misleads."""
    return bool(answer["occurrences"]) and not answer["nearest"]


def _likely_paths(shelf: Shelf, quote: str) -> list[str]:
    """The documents that may have the quote's longest run of words, the likeliest first."""
    from dd_agents.search.holders import documents_that_may_hold

    run = longest_run(quote) if len(quote) <= MAX_QUOTE_CHARS else ""
    return [entry.path for entry in documents_that_may_hold(shelf.catalog.scope(None), run)] if run else []
