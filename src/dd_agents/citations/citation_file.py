"""Citations as a person or an agent wrote them: in a file, or as a tool's arguments."""

import json
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import msgspec

from dd_agents.citations.answers import Citation, clip
from dd_agents.citations.claims import Claim
from dd_agents.errors import UsageError
from dd_agents.model.packing import scrub_text

_SPACE = re.compile(r"\s*")
_FENCE = re.compile(r"^```\w*[ \t\r]*$", re.MULTILINE)  # as a model writes one around JSON
_OPENS_JSON = re.compile(r"""\s*(?:\{|\[\s*(?:[{\]]|$))""")
_KEYS = {key.replace("_", ""): key for key in Citation.__annotations__} | {"pagenumber": "page"}
_PLACE_WORDS = (
    "pages? pp? pg seite clauses? sections? articles? para paragraph ziffer parts? exhibit schedule annex appendix "
    "slide sheet cells? row column line bates label location locator place pinpoint cite citation"
)
_PLACE_KEY = re.compile("|".join(_PLACE_WORDS.split()))
_DOCUMENT_KEY = re.compile(r"source|path|file|filename|document|doc|contract|agreement|title")


class Cited(NamedTuple):
    path: str  # empty for the whole room
    quote: str
    claim: Claim = Claim()
    warnings: tuple[str, ...] = ()  # of what the citation says and we do not check


def read_citation(given: Mapping[str, Any]) -> Cited:
    """Raises msgspec.ValidationError. A key that looks like a claim, and is none of ours, leaves a warning."""
    values, others = {}, []
    for key, value in given.items():
        own = _KEYS.get(re.sub(r"[\W_]", "", str(key).lower()))
        if own and (own == key or own not in given):
            is_number = own in ("clause", "part") and isinstance(value, int | float)
            values[own] = str(value) if is_number else None if value == "" and own == "page" else value
        elif value not in (None, "", []) and not (own and value == given[own]):
            others.append(str(key))
    citation = msgspec.convert(values, Citation, strict=False)
    path = citation.get("source_path") or ""
    unchecked = [key for key in others if _is_claim(key, names_document=bool(path))]
    warning = (
        f"The citation's {clip(', '.join(unchecked), 200)} was not checked. "
        "A place is claimed with source_path, page, clause and part."
    )
    clause, part = (scrub_text(text) if text else None for text in (citation.get("clause"), citation.get("part")))
    claim = Claim.of(citation.get("page"), clause, part)
    return Cited(scrub_text(path), scrub_text(citation["exact_quote"]), claim, (scrub_text(warning),) * bool(unchecked))


def is_citation_file(text: str) -> bool:
    return bool(_OPENS_JSON.match(_FENCE.sub("", text)))


def parse_citations(text: str, name: str) -> list[Cited]:
    """JSON objects one after another, usually one a line, or an array of them."""
    citations: list[Cited] = []
    text = _FENCE.sub("", text)
    decoder, position = json.JSONDecoder(strict=False, parse_float=str), 0  # clause 8.10 is not clause 8.1
    while (position := _skip_space(text, position)) < len(text):
        start = position
        try:
            value, position = decoder.raw_decode(text, position)
            records = msgspec.convert(value if isinstance(value, list) else [value], list[dict[str, Any]])
            citations += map(read_citation, records)
        except (ValueError, RecursionError, msgspec.ValidationError) as error:
            is_syntax = isinstance(error, json.JSONDecodeError)
            line = text.count("\n", 0, start) + 1
            raise UsageError(
                f"{name}, line {line}: {'not JSON: ' if is_syntax else ''}{error}. "
                'Write each line as {"source_path": "...", "exact_quote": "..."}'
            ) from None
    if not citations:
        raise UsageError(f"{name} holds no citations")
    return citations


def _is_claim(key: str, names_document: bool) -> bool:
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", key)]
    return any(_PLACE_KEY.fullmatch(word) or (not names_document and _DOCUMENT_KEY.fullmatch(word)) for word in words)


def _skip_space(text: str, position: int) -> int:
    space = _SPACE.match(text, position)
    return space.end() if space else position
