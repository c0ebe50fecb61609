"""A file of citations to check, as a person or an agent wrote it."""

import json
import re

import msgspec

from dd_agents.citations.answers import Citation
from dd_agents.errors import UsageError

_SPACE = re.compile(r"\s*")


def parse_citations(text: str, name: str) -> list[Citation]:
    """JSON objects one after another, usually one a line, or an array of them. Other keys are ignored."""
    citations: list[Citation] = []
    decoder, position = json.JSONDecoder(strict=False), 0
    while (position := _skip_space(text, position)) < len(text):
        start = position
        try:
            value, position = decoder.raw_decode(text, position)
            if isinstance(value, list):
                citations += msgspec.convert(value, list[Citation], strict=False)
            else:
                citations.append(msgspec.convert(value, Citation, strict=False))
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


def _skip_space(text: str, position: int) -> int:
    space = _SPACE.match(text, position)
    return space.end() if space else position
