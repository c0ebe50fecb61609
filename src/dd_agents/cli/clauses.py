"""`outline`, `clause` and `define`."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from dd_agents.cli.options import DEFAULT_STORE, AsJson, Out
from dd_agents.cli.output import note, plain, print_json
from dd_agents.cli.search import open_tools

if TYPE_CHECKING:
    from dd_agents.citations.answers import GapNote
    from dd_agents.tools.clause_answers import ClauseText, Excerpt

File = Annotated[str, Argument(help="A document's path within the room.", metavar="FILE")]


def outline(
    file: File,
    out: Out = DEFAULT_STORE,
    depth: Annotated[int | None, Option("--depth", help="Show only N levels.", metavar="N")] = None,
    as_json: AsJson = False,
) -> None:
    """List a document's parts, clauses and headings.

    Example: dd-agents outline Contracts/msa.pdf --depth 2
    """
    tools = open_tools(out)
    answer = tools.get_outline(file, depth)
    while offset := answer["next_offset"]:
        more = tools.get_outline(file, depth, offset)
        answer = {**more, "clauses": answer["clauses"] + more["clauses"]}
    if as_json:
        print_json(answer)
        return
    has_pages = any(entry["page_number"] > 1 for entry in answer["clauses"])
    part = None
    for entry in answer["clauses"]:
        name = entry["clause"] or (entry["part"] if entry["part"] != part else None)
        page = f"{entry['page_number']:>4}  " if has_pages else ""
        print(page + "  " * (entry["level"] - 1) + plain("  ".join(filter(None, [name, entry["heading"]]))))
        part = entry["part"]
    if not answer["clauses"]:
        note("The document has no numbered clauses and no headings.")
    _note_gaps(answer["gaps"])


def clause(
    file: File,
    number: Annotated[str, Argument(help='Such as "8.2(b)", "Article IV" or "Exhibit A".', metavar="NUMBER")],
    out: Out = DEFAULT_STORE,
    part: Annotated[str | None, Option("--part", help="The exhibit or schedule that it is in.", metavar="NAME")] = None,
    as_json: AsJson = False,
) -> None:
    """Print a clause, with the definitions that it uses and the clauses that it refers to.

    Example: dd-agents clause Contracts/msa.pdf "8.2(b)"
    """
    tools = open_tools(out)
    answer = tools.get_clause(file, number, part)
    while offset := answer["next_offset"]:
        answer = _joined(answer, tools.get_clause(file, number, part, offset))
    if as_json:
        print_json(answer)
        return
    print(plain(answer["label"] + (" (doubtful OCR)" if answer["doubtful"] else "")), end="\n\n")
    for line in "\n".join(filter(None, [answer["lead_in"], answer["text"]])).split("\n"):
        print(plain(line.replace("\t", " | ")))
    for omission in answer["omissions"]:
        print(f"\nLeft out: {plain(omission)}")
    _show("Refers to", answer["references"])
    _show("Definitions", answer["definitions"])
    _show("Referred to by", answer["referred_to_by"])
    for title, names in (("Outside", answer["external_references"]), ("Not found", answer["unresolved_references"])):
        if names:
            print(f"\n{title}: {plain('; '.join(names))}")
    if answer["note"]:
        note(answer["note"].replace("get_clause and get_definition", "`clause` and `define`"))
    _note_gaps(answer["gaps"])


def define(
    file: File,
    term: Annotated[str, Argument(help="The defined term.", metavar="TERM")],
    out: Out = DEFAULT_STORE,
    as_json: AsJson = False,
) -> None:
    """Print a defined term's definition. Exits 1 if the document has none.

    Example: dd-agents define Contracts/msa.pdf "Change of Control"
    """
    answer = open_tools(out).get_definition(file, term)
    if as_json:
        print_json(answer)
    else:
        _show_excerpts(answer["definitions"], "")
        if answer["note"]:
            note(answer["note"])
    if not answer["definitions"]:
        raise Exit(1)


def _joined(first: "ClauseText", more: "ClauseText") -> "ClauseText":
    """Two replies for one long clause, as one."""
    return {
        **more,
        "text": first["text"] + more["text"],
        "definitions": list({one["term"]: one for one in (*first["definitions"], *more["definitions"])}.values()),
        "references": list({one["label"]: one for one in (*first["references"], *more["references"])}.values()),
        "external_references": list(dict.fromkeys(first["external_references"] + more["external_references"])),
        "unresolved_references": list(dict.fromkeys(first["unresolved_references"] + more["unresolved_references"])),
    }


def _show(title: str, excerpts: "Iterable[Excerpt]") -> None:
    if listed := list(excerpts):
        print(f"\n{title}")
        _show_excerpts(listed, "  ")


def _show_excerpts(excerpts: "Iterable[Excerpt]", indent: str) -> None:
    for excerpt in {(one["label"], one["text"]): one for one in excerpts}.values():  # a sentence may define two terms
        print(indent + plain(excerpt["label"]))
        if excerpt["text"]:
            print(f"{indent}    {plain(' '.join(excerpt['text'].split()))}{'' if excerpt['is_whole'] else ' …'}")


def _note_gaps(gaps: "list[GapNote]") -> None:
    for gap in gaps:
        note(f"Not read: {gap['reason']}")
