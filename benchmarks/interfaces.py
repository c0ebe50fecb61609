"""Each feature through the command line, Python, MCP and the web: python benchmarks/interfaces.py FOLDER [FOLDER...]

Give a small and a large folder. Each is ingested without OCR; queries and quotes are drawn from its own text.
"""

import asyncio
import json
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import httpx
import mcp
from processes import DD_AGENTS, LOCAL_OCR, ingest, measure

import dd_agents

CALLS, COMMANDS = 25, 3


def draw_samples(room):
    generator = random.Random(1)
    paths = [d.path for d in room.documents(pages=False) if d.format == "pdf" and d.text_pages and "!/" not in d.path]
    samples = []
    while len(samples) < CALLS:
        document = room.document(generator.choice(paths))
        page = generator.choice(document.pages)
        words = max((block.text for block in page.blocks), key=len, default="").split()
        clauses = [one for one in room.get_outline(document.path)["clauses"] if one["clause"] and not one["part"]]
        if len(words) > 12 and clauses:
            query = " ".join(sorted(words, key=len)[-2:])
            place = {"path": document.path, "page": page.number, "clause": generator.choice(clauses)["clause"]}
            samples.append({**place, "quote": " ".join(words[:12]), "q": query})
    return samples


def tool_calls(sample):
    path, page = sample["path"], sample["page"]
    return {
        "search": {"query": sample["q"]},
        "find_clauses": {"topic": "change of control"},
        "get_outline": {"source_path": path},
        "get_clause": {"source_path": path, "clause": sample["clause"]},
        "get_index": {},
        "get_clause_table": {},
        "verify_memo": {"text": f"It says “{sample['quote']}” ({path}, p. {page})."},
        "search_in_file": {"source_path": path, "query": sample["q"].split()[0]},
        "verify_citation": {"source_path": path, "exact_quote": sample["quote"]},
        "get_page_content": {"source_path": path, "start_page": page, "end_page": page},
        "get_tables": {"source_path": path, "page": page},
        "get_page_image": {"source_path": path, "page": page},
        "list_documents": {},
        "get_coverage": {},
    }


def timed(call, *arguments, **keywords):
    start = time.perf_counter()
    call(*arguments, **keywords)
    return time.perf_counter() - start


def through_python(folder, room, samples):
    for sample in samples:
        for tool, arguments in tool_calls(sample).items():
            yield tool, timed(getattr(room, tool), **arguments)
        yield "extract", timed(dd_agents.extract, folder / sample["path"], ocr="never", pages=sample["page"])
    yield "changes", timed(room.changes)


async def through_mcp(out, samples):
    times = []
    server = mcp.StdioServerParameters(command=DD_AGENTS[0], args=[*DD_AGENTS[1:], "mcp", "--out", str(out)])
    async with mcp.Client(server) as client:
        for sample in samples:
            for tool, arguments in tool_calls(sample).items():
                start = time.perf_counter()
                if (await client.call_tool(tool, arguments)).is_error:
                    raise SystemExit(f"{tool} failed on {arguments}")
                times.append((tool, time.perf_counter() - start))
    return times


def through_web(out, samples):
    views = {
        "search": ("search", "q"),
        "verify_citation": ("verify", "path", "quote"),
        "get_page_content": ("document", "path", "page"),
        "get_page_image": ("image", "path", "page"),
        "list_documents": ("tree",),
        "get_coverage": ("",),
        "changes": ("changes",),
        "get_index": ("index",),
        "get_clause_table": ("clauses",),
    }
    command = [*DD_AGENTS, "review", "--out", out, "--port", "0", "--no-open"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            address, token = server.stdout.readline().strip().split("#token=")
            headers = {"Authorization": f"Bearer {token}"}
            with httpx.Client(base_url=address, headers=headers, trust_env=False, follow_redirects=True) as client:

                def get(view, parameters):
                    client.get(f"view/{view}", params=parameters).raise_for_status()

                def upload(memo):
                    client.post("view/memo", params={"name": "memo.md"}, content=memo).raise_for_status()

                for sample in samples:
                    for feature, (view, *keys) in views.items():
                        yield feature, timed(get, view, {key: sample[key] for key in keys})
                    yield "verify_memo", timed(upload, tool_calls(sample)["verify_memo"]["text"])
        finally:
            server.terminate()


def through_commands(folder, out, samples):
    citation = out.parent / "citation.jsonl"
    for sample in samples[:COMMANDS]:
        citation.write_text(json.dumps(tool_calls(sample)["verify_citation"]))
        commands = {
            "search": ["search", "--", sample["q"]],
            "verify_citation": ["verify", citation],
            "get_outline": ["outline", sample["path"]],
            "get_clause": ["clause", sample["path"], sample["clause"]],
            "get_coverage": ["coverage"],
            "changes": ["changes"],
        }
        for feature, (command, *arguments) in commands.items():
            yield feature, measure(*DD_AGENTS, command, "--out", out, *arguments).seconds
        one_page = folder / sample["path"], "--pages", sample["page"], "--ocr", "never", *LOCAL_OCR
        yield "extract", measure(*DD_AGENTS, "extract", *one_page).seconds
    for name in ("index", "clauses"):
        yield f"{name}, whole workbook", measure(*DD_AGENTS, name, "--out", out, "-o", out.parent / "list.xlsx").seconds
    for kind in ("documents", "markdown", "tables", "units", "rows"):
        yield f"export {kind}", measure(*DD_AGENTS, "export", kind, "--out", out).seconds


def report(folder):
    with tempfile.TemporaryDirectory() as temporary:
        out = Path(temporary, "out")
        seconds = ingest(folder, out, "--ocr", "never").seconds
        room = dd_agents.Room.open(out)
        documents = list(room.documents(pages=False))
        print(
            f"\n{len(documents):,} documents, {sum(d.page_count for d in documents):,} pages, read in {seconds:.1f} s"
        )
        samples = draw_samples(room)
        columns = {
            "Python": list(through_python(folder, room, samples)),
            "MCP": asyncio.run(through_mcp(out, samples)),
            "Web": list(through_web(out, samples)),
            "Command": list(through_commands(folder, out, samples)),
        }
    print("| Median ms | " + " | ".join(columns) + " |\n|---|" + "--:|" * len(columns))
    for feature in dict.fromkeys(name for times in columns.values() for name, _ in times):
        found = [[seconds for name, seconds in times if name == feature] for times in columns.values()]
        print(f"| {feature} | " + " | ".join(f"{1000 * median(t):,.0f}" if t else "" for t in found) + " |")


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        report(Path(argument))
