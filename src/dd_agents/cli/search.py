"""`search` and `mcp`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from dd_agents.cli.options import DEFAULT_STORE, AsJson, Out
from dd_agents.cli.output import count, note, plain, print_json

if TYPE_CHECKING:
    from dd_agents.citations.answers import SearchResults
    from dd_agents.tools.definitions import Tools


def search(
    query: Annotated[list[str], Argument(help='Words that must all be on a page. Also "a phrase", prefix* and OR.')],
    out: Out = DEFAULT_STORE,
    path: Annotated[str | None, Option("--path", help="Only this file, folder or glob.", metavar="PATH")] = None,
    limit: Annotated[int, Option("--limit", "-n", help="How many hits to show.", metavar="N")] = 10,
    as_json: AsJson = False,
) -> None:
    """Find pages in the room, best first.

    Example: dd-agents search '"change of control" consent' --path Contracts
    """
    tools, text = open_tools(out), " ".join(query)
    results = tools.search(text, path, limit)
    while len(results["hits"]) < limit and (offset := results["next_offset"]):
        more = tools.search(text, path, limit - len(results["hits"]), offset)
        results = {**more, "hits": results["hits"] + more["hits"]}
    if as_json:
        print_json({**results, "query": plain(text)})
    else:
        _show_hits(results)


def mcp(out: Out = DEFAULT_STORE) -> None:
    """Serve the room's tools to an MCP client, over stdin and stdout.

    Example: dd-agents mcp --out /deals/atlas/dd-out
    """
    tools = open_tools(out)
    from dd_agents.tools.server import serve

    serve(tools)


def open_tools(out: Path) -> "Tools":
    from dd_agents.ingestion.opening import open_store
    from dd_agents.tools.definitions import Tools

    return Tools(open_store(out.expanduser()))


def _show_hits(results: "SearchResults") -> None:
    for hit in results["hits"]:
        remarks = ["doubtful OCR"] * hit["doubtful"] + ["file changed since"] * bool(hit["source_changed"])
        remarks += [f"also in {copy}" for copy in hit["also_in"]]
        print(plain(hit["label"] + (f" ({'; '.join(remarks)})" if remarks else "")))
        print(f"    {plain(' '.join(hit['snippet'].split()))}\n")
    if results["note"]:
        note(results["note"].replace("get_coverage", "`dd-agents coverage`"))
    if results["next_offset"]:
        note("There are more hits: raise --limit.")
    if results["hits"] and (unread := results["unread"]["documents"]):
        note(f"Not all of {count(unread, 'document')} could be read and searched: see `dd-agents coverage`.")
