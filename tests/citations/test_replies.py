"""The whole room as the source of a quote, and replies that fit what clients take."""

import json

import pytest
import rooms

from dd_agents.tools.budget import REPLY_BYTES, size_of

SHARED = "This agreement is governed by the laws of Utopia."
RUSSIAN = "Продавец обязуется передать покупателю все акции общества в срок."


@pytest.fixture(scope="module")
def wide_room(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wide")
    files = {f"Договоры с поставщиками/{'договор ' * 8}{n}.txt": f"Deal {n}.\n\n{SHARED}" for n in range(150)}
    files["long.txt"] = "\n\n".join(f"{n} {RUSSIAN}" for n in range(1_000))
    files["wide.csv"] = "\n".join(",".join(f"ячейка {row} {'я' * 300}" for _ in range(60)) for row in range(3))
    files["negated.txt"] = "The Seller shall not compete in Utopia."
    with rooms.ingest(rooms.make_room(folder / "room", files), folder / "out", ocr="never") as ingested:
        yield ingested


def test_without_a_document_every_source_is_listed(wide_room):
    answer = wide_room.verify_citation(exact_quote=SHARED)
    assert (answer["verdict"], answer["document_count"]) == ("verified", 150)
    assert len({place["source_path"] for place in answer["occurrences"]}) == 150


def test_without_a_document_a_quote_is_judged_and_explained_as_with_one(wide_room):
    assert wide_room.verify_citation(None, "[Acme] shall not compete in Utopia")["verdict"] == "adapted"
    misleading = wide_room.verify_citation(None, "The Seller shall ... compete in Utopia")
    assert (misleading["verdict"], misleading["document_count"]) == ("failed", 0)
    altered = wide_room.verify_citation("", "The Seller shall not compete in Erewhon.")
    assert altered["reason"].startswith("No document in the room says this. The closest is negated.txt.")
    assert not wide_room.verify_citation(None, SHARED, page=9)["found"]
    assert "empty" in wide_room.verify_citation(None, " ")["reason"]


def test_a_long_batch_gives_failures_first_and_goes_on_without_loss(wide_room):
    citations = [{"source_path": "long.txt", "exact_quote": f"{n} {RUSSIAN}"} for n in range(200)]
    for one in citations[100::2]:
        one["exact_quote"] = one["exact_quote"].replace("все", "три")
    results, offset = [], 0
    while offset is not None:
        reply = wide_room.call_tool("batch_verify_citations", {"citations": citations, "offset": offset})
        assert size_of(reply) <= REPLY_BYTES
        assert (reply["verified"], reply["failed"]) == (150, 50)
        results, offset = results + reply["results"], reply["next_offset"]
    assert [one["index"] for one in results[:50]] == list(range(100, 200, 2))
    assert sorted(one["index"] for one in results) == list(range(200))


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("get_page_content", {"source_path": "long.txt"}),
        ("get_tables", {"source_path": "wide.csv"}),
        ("search", {"query": "Utopia", "max_results": 50}),
        ("search_in_file", {"source_path": "long.txt", "query": "акции", "max_results": 50}),
        ("verify_citation", {"exact_quote": SHARED}),
        ("verify_citation", {"source_path": "long.txt", "exact_quote": " ".join(f"{n} {RUSSIAN}" for n in range(250))}),
        ("verify_memo", {"text": f"It says “{RUSSIAN}” (long.txt).\n\n" * 100}),
        ("get_clause", {"source_path": "long.txt", "clause": "я" * 50_000}),
    ],
)
def test_every_reply_stays_within_the_budget(wide_room, tool, arguments):
    assert len(wide_room.tool_result("openai", "1", tool, json.dumps(arguments))["content"].encode()) <= REPLY_BYTES


def test_a_list_that_is_cut_to_fit_goes_on_where_it_stopped(wide_room):
    paths, offset = [], 0
    while offset is not None:
        reply = wide_room.call_tool("list_documents", {"max_results": 200, "offset": offset})
        assert size_of(reply) <= REPLY_BYTES
        paths, offset = paths + [one["source_path"] for one in reply["documents"]], reply["next_offset"]
    assert len(paths) == len(set(paths)) == 153


def test_a_claim_under_an_unknown_key_reaches_the_answer_of_a_tool_call(wide_room):
    citation = {"source_path": "negated.txt", "exact_quote": "The Seller shall not compete in Utopia.", "section": "9"}
    (answer,) = wide_room.call_tool("batch_verify_citations", {"citations": [citation]})["results"]
    assert answer["verdict"] == "check"
