"""`verify`."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from dd_agents.cli.options import DEFAULT_STORE, AsJson, Out, Quiet
from dd_agents.cli.output import count, note, plain, print_json
from dd_agents.cli.reports import Destination
from dd_agents.cli.search import open_tools
from dd_agents.errors import UsageError

if TYPE_CHECKING:
    from dd_agents.citations.answers import Verification
    from dd_agents.memo_file import Memo
    from dd_agents.tools.definitions import Tools

_LARGEST_INPUT_MB = 200
_QUOTE_CHARS = 160  # of a memo's quotation, by which to know it again


def verify(
    file: Annotated[
        Path,
        Argument(
            help='A memo in Word, Markdown, text or PDF, or JSON lines of {"source_path", "exact_quote"}; - for stdin.'
        ),
    ],
    out: Out = DEFAULT_STORE,
    output: Annotated[
        Path | None,
        Option("--output", "-o", help="Also write an .html report, or a .docx copy with comments.", metavar="PATH"),
    ] = None,
    as_json: AsJson = False,
    quiet: Quiet = False,
) -> None:
    """Check the quotations of a memo, or a file of citations, against the room. Exits 1 unless all are found.

    Example: dd-agents verify memo.docx -o checked.docx
    """
    from dd_agents.citations.citation_file import parse_citations
    from dd_agents.memos.report import tally

    name, tools = "stdin" if str(file) == "-" else str(file), open_tools(out)
    given = _read(file)
    if output:
        _check_output(output, file, is_word=not isinstance(given, str) and given.word_file is not None)
    if isinstance(given, str):
        answers: Sequence[Verification] = tools.verify_all(parse_citations(given, name))
    else:
        answers = _check_memo(tools, given, name, output)
    unread = () if isinstance(given, str) else given.unread
    if output and output.suffix.lower() != ".docx":
        _write_report(tools, output, Path(name).name, answers, unread)
    if as_json:
        for answer in answers:
            print_json(answer)
    else:
        _show(answers)
    for line in unread:
        note(line)
    if not quiet:
        note(f"{count(len(answers), 'citation' if isinstance(given, str) else 'quotation')}: {tally(answers)}.")
    if unread or not all(answer["found"] for answer in answers):
        raise Exit(1)


def _read(file: Path) -> "Memo | str":
    """A memo, or the text of a file of citations."""
    from dd_agents.citations.citation_file import is_citation_file
    from dd_agents.config.text_file import decode_typed, read_bytes
    from dd_agents.memo_file import is_document, read_memo

    if str(file) != "-" and file.is_file() and file.stat().st_size > _LARGEST_INPUT_MB << 20:
        raise UsageError(f"{file} is larger than {_LARGEST_INPUT_MB} MB")
    data = sys.stdin.buffer.read() if str(file) == "-" else read_bytes(file)
    if not is_document(data, file.name):
        text = decode_typed(data)
        if file.suffix.lower() in (".json", ".jsonl", ".ndjson") or is_citation_file(text):
            return text
    return read_memo(data, str(file))


def _check_output(output: Path, file: Path, is_word: bool) -> None:
    if output.suffix.lower() not in (".html", ".htm", ".docx"):
        raise UsageError("--output takes a name that ends in .html, or in .docx for a copy of a Word memo")
    if output.suffix.lower() == ".docx" and not is_word:
        raise UsageError(f"{file} is no .docx memo, so it cannot be copied with comments: write an .html report")
    if output.exists() and file.exists() and output.samefile(file):
        raise UsageError(f"{output} is the memo itself: name another file for the output")


def _check_memo(tools: "Tools", memo: "Memo", name: str, output: Path | None) -> "list[Verification]":
    from dd_agents.memos.report import headline, remarks

    checked = tools.check_story(memo.story)
    if not checked:
        raise UsageError(f"{name} holds no quotations: none stands in quotation marks or is set off as a block")
    if output and memo.word_file and output.suffix.lower() == ".docx":
        from dd_agents.memos.word_comments import Comment, with_comments

        comments = (Comment(one.story, one.quotation, [headline(answer), *remarks(answer)]) for one, answer in checked)
        _write(tools, output, with_comments(memo.word_file, comments))
    return [answer for _, answer in checked]


def _write_report(
    tools: "Tools", output: Path, name: str, answers: "Sequence[Verification]", notes: Sequence[str]
) -> None:
    from dd_agents.exports.coverage import room_name
    from dd_agents.memos.report import to_html

    _write(tools, output, to_html(name, room_name(tools.store), answers, notes).encode())


def _write(tools: "Tools", output: Path, content: bytes) -> None:
    with Destination("html", output.expanduser()).open(tools.store) as stream:
        stream.write(content)


def _show(answers: "Sequence[Verification]") -> None:
    from dd_agents.citations.answers import clip, severity, shown
    from dd_agents.memos.report import remarks

    for number, answer in sorted(enumerate(answers, 1), key=lambda pair: severity(pair[1])):
        verdict = answer["verdict"].upper() if answer["verdict"] == "failed" else answer["verdict"]
        print(
            plain(
                f"{number}. {verdict}: {answer['label'] or answer.get('cited_as') or answer['source_path']}".rstrip(
                    ": "
                )
            )
        )
        where = f" ({place})" if (place := answer.get("where")) else ""
        is_named = "where" in answer or answer["verdict"] != "verified"
        for line in [shown(clip(answer["exact_quote"], _QUOTE_CHARS)) + where] * is_named + remarks(answer):
            print(f"    {plain(line)}")
