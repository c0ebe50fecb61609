"""Bringing any tool's answer within the budget of one reply, with a way to go on."""

from collections.abc import Mapping
from typing import Any

from dd_agents.citations.answers import VERDICTS, clip
from dd_agents.model import format_pages
from dd_agents.tools.budget import REPLY_BYTES, size_of

# The list through which each tool's `offset` counts. Other tools cut their own text to fit.
_PAGED = {
    "search": "hits",
    "search_in_file": "matches",
    "list_documents": "documents",
    "get_coverage": "gaps",
    "get_index": "documents",
    "compare_documents": "edits",
}
_VERIFYING = ("batch_verify_citations", "verify_memo")
_MESSAGE_CHARS = 400
_QUOTE_CHARS = 80  # enough to know a quote again
_SHORTEST_TEXT = 200  # characters, below which no text is cut
_SHORTENED = (
    "To fit one reply, the results are short and the worst come first: `index` counts the citations from 0, and "
    "`indexes` has every verdict. To go on, call again with next_offset as offset. verify_citation gives a full answer."
)
_CUT = "Long texts and lists in this reply were cut to fit. Ask for less to get them whole."


def within_budget(tool: str, answer: dict[str, Any], arguments: Mapping[str, Any]) -> dict[str, Any]:
    if tool == "get_page_image" or size_of(answer) <= REPLY_BYTES:
        return answer
    offset = arguments.get("offset", 0)
    if tool in _VERIFYING:
        answer = _first_of(_shortened(answer), "results", offset)
    elif tool in _PAGED:
        answer = _first_of(answer, _PAGED[tool], offset)
    return _cut_to_fit(answer)


def _first_of(answer: dict[str, Any], key: str, offset: int) -> dict[str, Any]:
    """As many of the list as fit, and at least one."""
    room = REPLY_BYTES - size_of({**answer, key: [], "next_offset": offset + len(answer[key])})
    for count, entry in enumerate(answer[key]):
        if (room := room - size_of(entry) - 1) < 0 and count:
            return {**answer, key: answer[key][:count], "next_offset": offset + count}
    return answer


def _shortened(answer: dict[str, Any]) -> dict[str, Any]:
    results = sorted(answer["results"], key=lambda result: VERDICTS.index(result["verdict"]))
    indexes = {
        verdict: format_pages(one["index"] for one in results if one["verdict"] == verdict) for verdict in VERDICTS
    }
    head = {key: value for key, value in answer.items() if key != "results"}
    note = " ".join(filter(None, [answer["note"], _SHORTENED]))
    return {**head, "note": note, "indexes": indexes, "results": list(map(_short, results))}


def _short(result: dict[str, Any]) -> dict[str, Any]:
    short = {key: result[key] for key in ("index", "verdict", "found")}
    short["label" if result["label"] else "source_path"] = result["label"] or result["source_path"]
    if result["verdict"] != "verified" or "cited_as" in result:
        short["exact_quote"] = clip(result["exact_quote"], _QUOTE_CHARS)
    if result["reason"]:
        short["reason"] = clip(result["reason"], _MESSAGE_CHARS)
    if result["warnings"]:
        short["warnings"] = [clip(warning, _MESSAGE_CHARS) for warning in result["warnings"]]
    if result["document_count"] > 1:
        short["document_count"] = result["document_count"]
    return short


def _cut_to_fit(answer: dict[str, Any]) -> dict[str, Any]:
    """The last resort, for one long quote or one wide row: the largest part is halved until the whole fits."""
    while size_of(answer) > REPLY_BYTES:
        smaller = {**_halved(answer), "cut": _CUT}
        if smaller == answer:
            break
        answer = smaller
    return answer


def _halved(value: Any) -> Any:
    if isinstance(value, str):
        return clip(value, max(_SHORTEST_TEXT, len(value) // 2)) if len(value) > 2 * _SHORTEST_TEXT else value
    if isinstance(value, list | tuple) and value:
        return value[: len(value) // 2] if len(value) > 1 else [_halved(value[0])]
    if isinstance(value, dict):
        for key in sorted(value, key=lambda key: -size_of(value[key])):
            if (smaller := _halved(value[key])) != value[key]:
                return {**value, key: smaller}
    return value
