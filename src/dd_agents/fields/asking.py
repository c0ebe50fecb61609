"""Sending pages to the model, several at a time, with each answer journalled as it comes."""

import hashlib
import io
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

from msgspec import Struct

from dd_agents.errors import UsageError
from dd_agents.fields.providers import Provider, Reply, RequestError
from dd_agents.fields.question import InvalidAnswerError, Question, page_texts
from dd_agents.fields.report import Note, Report
from dd_agents.ingestion.originals import has_page_images, page_image
from dd_agents.model import Document
from dd_agents.model.packing import scrub_text
from dd_agents.store.journal import Journal
from dd_agents.store.reader import Store

_LONG_EDGE = 2000  # pixels; within every provider's limits
_JPEG_QUALITY = 85
_MAX_ERRORS_IN_A_ROW = 20


class PageRequest(Struct, frozen=True):
    path: str
    sha256: str
    page: int
    key: str  # in the journal
    text: str
    has_image: bool


def requests_for(document: Document, question: Question, model: str) -> list[PageRequest]:
    has_image = has_page_images(document)
    requests = []
    for page in document.pages:
        for index, text in enumerate(page_texts(page, has_image)):
            # A page stays answered when its OCR changes. Where a part of a text ends depends on that text.
            part = "" if has_image else f"{index} {hashlib.sha256(text.encode()).hexdigest()}"
            key = f"{page.number} {part} {question.sha256} {model}"
            requests.append(PageRequest(document.path, str(document.sha256), page.number, key, text, has_image))
    return requests


def ask_all(
    requests: Sequence[PageRequest], provider: Provider, store: Store, journal: Journal, report: Report
) -> Iterator[tuple[PageRequest, bool]]:
    """Each request as it ends, and whether it was answered. Stops early when the provider fails every page."""
    at_once = provider.model.at_once
    waiting = iter(requests)
    flying: dict[Future[Reply], PageRequest] = {}
    errors_in_a_row, has_answered = 0, report.pages_kept > 0
    # On Ctrl-C this waits for the pages in flight, which are paid for either way.
    with ThreadPoolExecutor(at_once) as pool:
        while True:
            while len(flying) < at_once and not report.stopped and (request := next(waiting, None)):
                try:
                    jpeg = _jpeg(store, request) if request.has_image else None
                except UsageError as error:
                    journal.count_failure(request.sha256, request.key)
                    report.failures.append(Note(request.path, request.page, str(error)))
                    yield request, False
                    continue
                flying[pool.submit(_ask, provider, journal, request, jpeg)] = request
                report.pages_sent += 1
            if not flying:
                return
            for future in wait(flying, return_when=FIRST_COMPLETED).done:
                request = flying.pop(future)
                try:
                    reply = future.result()
                except RequestError as error:
                    problem: str | None = str(error)
                    errors_in_a_row += _MAX_ERRORS_IN_A_ROW if error.fatal else 1
                else:
                    problem = reply.problem
                    # A model that has never given a valid answer should not be paid for the whole room.
                    has_answered = has_answered or not problem
                    errors_in_a_row = 0 if has_answered else errors_in_a_row + 1
                    report.input_tokens += reply.input_tokens
                    report.output_tokens += reply.output_tokens
                if errors_in_a_row >= _MAX_ERRORS_IN_A_ROW:
                    report.stopped = report.stopped or problem
                if problem:
                    journal.count_failure(request.sha256, request.key)
                    report.failures.append(Note(request.path, request.page, problem))
                yield request, not problem


def _jpeg(store: Store, request: PageRequest) -> bytes:
    stream = io.BytesIO()
    page_image(store, request.path, request.page, _LONG_EDGE).convert("RGB").save(stream, "JPEG", quality=_JPEG_QUALITY)
    return stream.getvalue()


def _ask(provider: Provider, journal: Journal, request: PageRequest, jpeg: bytes | None) -> Reply:
    reply = provider.ask(request.text, jpeg)
    if not reply.problem:
        try:
            provider.question.read(reply.text)
        except InvalidAnswerError as error:
            reply.problem = str(error)
        else:
            journal.keep(request.sha256, request.key, scrub_text(reply.text))
    return reply
