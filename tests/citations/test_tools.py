import asyncio
import base64
import io
import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor

import jsonschema
import pytest
import rooms
from PIL import Image

from dd_agents.citations.citation_file import parse_citations
from dd_agents.errors import UsageError

MSA = "Contracts/msa.pdf"
SHEET = "Finance/customers.xlsx"
GOOD = {"source_path": MSA, "exact_quote": "shall pay $1,250,000 and observe the non-compete"}
BAD = {"source_path": MSA, "exact_quote": "shall pay $1,350,000"}
CALLS = {
    "search": {"query": "control"},
    "search_in_file": {"source_path": MSA, "query": "control", "case_sensitive": True, "max_results": 5},
    "find_clauses": {"topic": "change of control"},
    "get_clause_table": {"topics": ["change of control"]},
    "get_outline": {"source_path": MSA},
    "get_clause": {"source_path": MSA, "clause": "12.3"},
    "get_definition": {"source_path": MSA, "term": "Supplier"},
    "get_page_content": {"source_path": MSA, "start_page": 1, "end_page": 2},
    "get_tables": {"source_path": SHEET},
    "get_page_image": {"source_path": MSA, "page": 3},
    "verify_citation": GOOD,
    "verify_memo": {"text": "It must “observe the non-compete” (msa.pdf, p. 2)."},
    "batch_verify_citations": {"citations": [GOOD, BAD]},
    "list_documents": {"status": "failed"},
    "get_index": {},
    "compare_documents": {"old_path": MSA, "new_path": SHEET},
    "get_coverage": {},
}


@pytest.mark.parametrize("path", ["msa.pdf", "../room/Contracts/msa.pdf", "/etc/passwd", "Contracts/memo.docx"])
def test_a_wrong_file_never_verifies_and_the_answer_says_where_the_quote_is(room, path):
    answer = room.verify_citation(path, GOOD["exact_quote"])
    assert not answer["found"]
    assert [(place["source_path"], place["page_number"]) for place in answer["elsewhere"]] == [(MSA, 1)]
    assert "The quote is in Contracts/msa.pdf, pp. 1-2, clause 12.3" in answer["reason"]


def test_a_path_may_be_spelled_as_windows_or_macos_does(room):
    assert room.verify_citation(".\\Foreign\\pack.zip!\\Mu\u0308ller.txt", "Der Mietvertrag")["found"]
    with pytest.raises(UsageError, match=r"did you mean 'Contracts/msa\.pdf'"):
        room.get_page_content("msa.pdf")


def test_half_a_surrogate_pair_in_a_citation_still_gives_an_answer_that_can_be_written(room):
    for citation in (GOOD | {"source_path": "\ud83d"}, BAD | {"exact_quote": "shall pay \ud83d $1,250,000"}):
        assert b'"found": false' in json.dumps(room.verify_citation(**citation), ensure_ascii=False).encode()


def test_a_batch_keeps_its_order_and_stays_bounded(room):
    other = {"source_path": "Contracts/memo.docx", "exact_quote": "Either party", "finding": "ignored"}
    batch = room.batch_verify_citations([GOOD, other, BAD, GOOD | {"page": 3}])
    assert [one["found"] for one in batch["results"]] == [True, True, False, False]
    assert (batch["verified"], batch["failed"], batch["results"][0]) == (
        2,
        2,
        room.verify_citation(**GOOD) | {"index": 0},
    )
    long = room.batch_verify_citations([GOOD] * 199 + [BAD])
    assert [one["found"] for one in long["results"]] == [True] * 199 + [False]
    for wrong in ([GOOD] * 201, [{"source_path": MSA}]):
        with pytest.raises(UsageError):
            room.batch_verify_citations(wrong)


def test_gaps_and_labels_travel_with_the_text(room):
    content = room.get_page_content(MSA, 2, 99)
    assert [page["page_number"] for page in content["pages"]] == [2, 3]
    assert "**Gap** ocr" in content["pages"][1]["text"]
    assert [gap["code"] for gap in content["gaps"]] == ["ocr_off"]
    assert room.get_page_content(MSA, 1, 2)["gaps"] == []
    assert room.get_page_content("Finance/empty.pdf")["gaps"][0]["code"] == "empty_file"
    assert "**Comment** (by Counsel" in room.get_page_content("Contracts/memo.docx")["pages"][0]["text"]


def test_a_long_sheet_is_paged_without_loss(room):
    texts, resume = [], {}
    while resume is not None:
        content = room.get_page_content(SHEET, **resume)
        texts.append(content["pages"][0]["text"])
        resume = content["next"]
    assert len(texts) > 1
    assert max(map(len, texts)) <= 24_000
    assert all(f"| Customer {number} |" in "".join(texts) for number in range(1, 2_001))
    assert room.verify_citation(SHEET, texts[1][:300].rpartition("\n")[0])["found"]

    parts, offset = [], 0
    while offset is not None:
        reply = room.get_tables(SHEET, offset=offset)
        parts += reply["tables"]
        offset = reply["next_offset"]
    assert len(parts) > 1
    assert [row[0] for part in parts for row in part["rows"]] == [f"Customer {number}" for number in range(1, 2_001)]
    assert (parts[0]["hidden_rows"], parts[-1]["row_numbers"][-1]) == ([3], 2_000)


def test_documents_and_coverage_are_listed(room):
    listed = room.list_documents("Foreign", max_results=2)
    assert (listed["total"], listed["next_offset"]) == (3, 2)
    assert [one["source_path"] for one in room.list_documents(status="incomplete")["documents"]] == [MSA]
    coverage = room.get_coverage()
    assert [coverage[key] for key in ("documents", "complete", "incomplete", "failed")] == [9, 7, 1, 1]
    assert (coverage["gap_counts"], coverage["pages_with_gaps"]) == ({"empty_file": 1, "ocr_off": 1}, 1)


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("delete", {}, "no tool 'delete'"),
        ("close", {}, "no tool"),
        ("search", {}, "query"),
        ("search", "{oops", "wrong arguments"),
        ("search", "[]", "wrong arguments"),
        ("search", {"query": "a", "limit": 3}, "limit"),
        ("search", {"query": "a", "max_results": 0}, "1 or more"),
        ("search", {"query": "a " * 2_000}, "longer than"),
        ("search_in_file", {"source_path": MSA, "query": " "}, "empty"),
        ("get_coverage", {"offset": -1}, "0 or more"),
        ("get_page_content", {"source_path": MSA, "start_page": 10**30}, "it has 3"),
        ("get_page_content", {"source_path": MSA, "start_page": 2, "end_page": 1}, "upward"),
        ("get_page_image", {"source_path": SHEET, "page": 1}, "no page images"),
    ],
)
def test_a_models_mistake_comes_back_as_a_message(room, name, arguments, message):
    assert message in room.call_tool(name, arguments)["error"]


def test_numbers_as_strings_and_nulls_are_taken(room):
    assert room.call_tool("search", '{"query": "control", "max_results": "1", "offset": null}')["next_offset"] == 1


def test_the_tools_work_from_several_threads(room):
    with ThreadPoolExecutor(4) as threads:
        answers = list(threads.map(lambda _: (room.search("control"), room.verify_citation(**GOOD)), range(8)))
    assert answers == [(room.search("control"), room.verify_citation(**GOOD))] * 8


def test_each_api_gets_valid_schemas_and_results_in_its_own_shape(room):
    schemas = {tool["name"]: tool["input_schema"] for tool in room.tool_schemas("anthropic")}
    assert schemas.keys() == CALLS.keys()
    for name, schema in schemas.items():
        jsonschema.validate(CALLS[name], schema)
        assert "$ref" not in json.dumps(schema)
    assert schemas["verify_citation"]["required"] == ["exact_quote"]
    assert {tool["name"]: tool["parameters"] for tool in room.tool_schemas("openai_responses")} == schemas
    assert {tool["function"]["name"] for tool in room.tool_schemas("openai")} == CALLS.keys() - {"get_page_image"}

    assert json.loads(room.tool_result("openai", "1", "verify_citation", json.dumps(GOOD))["content"])["found"]
    assert room.tool_result("anthropic", "1", "search", {})["is_error"]
    seen = room.tool_result("anthropic", "1", "get_page_image", CALLS["get_page_image"])
    assert [block["type"] for block in seen["content"]] == ["text", "image"]
    seen = room.tool_result("openai_responses", "1", "get_page_image", CALLS["get_page_image"])
    assert seen["output"][1]["image_url"].startswith("data:image/jpeg;base64,/9j/")


def test_a_real_client_drives_the_server_as_a_subprocess(room):
    from mcp import Client, StdioServerParameters

    async def session():
        arguments = ["-m", "dd_agents", "mcp", "--out", str(room.store.folder)]
        async with Client(
            StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
        ) as client:
            replies = {name: await client.call_tool(name, given) for name, given in CALLS.items()}
            return (
                (await client.list_tools()).tools,
                replies,
                await client.call_tool("get_tables", {"source_path": "x"}),
            )

    stored = room.store.file.read_bytes()
    tools, replies, mistake = asyncio.run(asyncio.wait_for(session(), 300))
    assert {tool.name for tool in tools if tool.annotations.read_only_hint} == CALLS.keys()
    picture = replies.pop("get_page_image").content[1]
    assert max(Image.open(io.BytesIO(base64.b64decode(picture.data))).size) in range(1_560, 1_570)
    for name, reply in replies.items():
        assert json.loads(reply.content[0].text) == reply.structured_content
        assert reply.structured_content == json.loads(json.dumps(room.call_tool(name, CALLS[name])))
    assert mistake.is_error
    assert "no document 'x'" in mistake.content[0].text
    assert room.store.file.read_bytes() == stored


def test_the_verify_command_answers_each_line_and_fails_if_one_does(room, tmp_path):
    listing = tmp_path / "citations.jsonl"
    listing.write_text(f"{json.dumps(BAD)}\r\n\r\n{json.dumps(GOOD)}\r\n", encoding="utf-16")
    done = rooms.run("verify", listing, "--out", room.store.folder, "--json")
    assert (done.returncode, [json.loads(line)["found"] for line in done.stdout.splitlines()]) == (1, [False, True])
    done = rooms.run("verify", "-", "--out", room.store.folder, input=json.dumps([GOOD], indent=2))
    assert (done.returncode, done.stdout.splitlines()[0]) == (0, "1. check: Contracts/msa.pdf, pp. 1-2, clause 12.3")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n", "no citations"),
        (json.dumps(GOOD) + "\npath,quote", "line 2: not JSON"),
        ('{"source_path": "a"}', "exact_"),
    ],
)
def test_a_wrong_citation_file_names_the_line(text, message):
    with pytest.raises(UsageError, match=message):
        parse_citations(text, "citations.jsonl")


def test_the_search_command_prints_labels_snippets_and_what_was_not_read(room):
    done = rooms.run("search", "change", "of", "control", "--path", "Contracts", "--out", room.store.folder)
    assert done.stdout.startswith(
        "Contracts/msa.pdf, pp. 1-2, clause 12.3\n    12.3 Assignment. Upon a change of control"
    )
    assert "1 document" in done.stderr
    done = rooms.run("search", "control", "--json", "--out", room.store.folder)
    assert json.loads(done.stdout) == room.search("control")


def test_the_documented_agent_runs_against_a_stand_in_for_the_api(room):
    import anthropic
    import httpx2

    def answer(request):
        last = json.loads(request.content)["messages"][-1]["content"]
        if isinstance(last, str):
            block = {"type": "tool_use", "id": "call", "name": "verify_citation", "input": GOOD}
        else:
            block = {"type": "text", "text": json.loads(last[0]["content"][0]["text"])["label"]}
        return httpx2.Response(200, json={"type": "message", "role": "assistant", "content": [block]})

    example = {}
    exec((rooms.PROJECT / "docs/agents.md").read_text("utf-8").split("```python")[-1].split("```")[0], example)
    client = anthropic.Anthropic(api_key="none", http_client=httpx2.Client(transport=httpx2.MockTransport(answer)))
    assert example["ask"](client, "any", room, "What is paid?") == "Contracts/msa.pdf, pp. 1-2, clause 12.3"
