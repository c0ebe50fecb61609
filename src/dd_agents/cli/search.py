"""`search` and `mcp`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from dd_agents.cli.options import DEFAULT_STORE, AsJson, Out, PathFilter
from dd_agents.cli.output import count, note, plain, print_json

if TYPE_CHECKING:
    from dd_agents.tools.definitions import Tools
    from dd_agents.tools.search_answers import SearchResults

_QUERY_HELP = 'Plain words or a question. For exact hits only: "a phrase", prefix*, AND, OR, NOT, brackets, w/10.'


def search(
    query: Annotated[list[str], Argument(help=_QUERY_HELP)],
    out: Out = DEFAULT_STORE,
    path: PathFilter = None,
    limit: Annotated[int, Option("--limit", "-n", help="How many hits to show.", metavar="N")] = 10,
    whole: Annotated[bool, Option("--text", help="Show each whole passage, not only the matching words.")] = False,
    as_json: AsJson = False,
) -> None:
    """Find passages in the room, best first.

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
        _show_hits(results, whole)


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


def _show_hits(results: "SearchResults", whole: bool) -> None:
    for hit in results["hits"]:
        remarks = ["related"] * (hit["match"] == "related") + ["doubtful OCR"] * hit["doubtful"]
        remarks += ["file changed since"] * bool(hit["source_changed"])
        remarks += [f"also in {copy}" for copy in _with_the_rest(hit["also_in"], hit["copies"])]
        print(plain(hit["label"] + (f" ({'; '.join(remarks)})" if remarks else "")))
        for line in hit["text"].split("\n") if whole else [hit["snippet"]]:
            print(f"    {plain(' '.join(line.split()))}")
        for omission in hit["omissions"]:
            print(f"    Left out: {plain(omission)}")
        print()
    for path in _with_the_rest(results["named"]["paths"], results["named"]["documents"]):
        print(plain(f"In the name: {path}"))
    exact = results["exact"]
    if results["understood"]:
        found = f"{count(exact['passages'], 'exact passage')} in {count(exact['documents'], 'document')}"
        note(plain(f"{'At least ' * exact['at_least']}{found} for: {results['understood']}"))
    if results["note"]:
        note(results["note"].replace("get_coverage", "`dd-agents coverage`"))
    if results["next_offset"]:
        note("There are more hits: raise --limit.")


def _with_the_rest(paths: list[str], total: int) -> list[str]:
    return paths + [f"{total - len(paths):,} more"] * (total > len(paths))
