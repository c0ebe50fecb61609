"""`verify`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit

from dd_agents.cli.options import DEFAULT_STORE, AsJson, Out, Quiet
from dd_agents.cli.output import count, note, plain, print_json
from dd_agents.cli.search import open_tools

if TYPE_CHECKING:
    from dd_agents.citations.answers import Verification


def verify(
    citations: Annotated[
        Path, Argument(help='JSON lines of {"source_path", "exact_quote"} and optionally "page"; - for stdin.')
    ],
    out: Out = DEFAULT_STORE,
    as_json: AsJson = False,
    quiet: Quiet = False,
) -> None:
    """Check quotes against the room. Exits 1 if any does not verify.

    Example: dd-agents verify citations.jsonl --json
    """
    from dd_agents.citations.citation_file import parse_citations
    from dd_agents.config.text_file import read_text

    tools = open_tools(out)
    text = sys.stdin.buffer.read().decode("utf-8-sig", "replace") if str(citations) == "-" else read_text(citations)
    answers = tools.verify_all(parse_citations(text, "stdin" if str(citations) == "-" else str(citations)))
    for number, answer in enumerate(answers, 1):
        if as_json:
            print_json(answer)
        else:
            _show_answer(number, answer)
    verified = sum(answer["found"] for answer in answers)
    if not quiet:
        note(f"{verified:,} of {count(len(answers), 'citation')} verified.")
    if verified < len(answers):
        raise Exit(1)


def _show_answer(number: int, answer: "Verification") -> None:
    if answer["found"]:
        print(f"{number}. {answer['verdict']}: {plain(answer['label'] or '')}")
    else:
        print(f"{number}. NOT VERIFIED: {plain(answer['source_path'])}: {plain(answer['reason'] or '')}")
    for line in [*(f"left out: {text}" for text in answer["omitted"]), *answer["warnings"]]:
        print(f"    {plain(line)}")
