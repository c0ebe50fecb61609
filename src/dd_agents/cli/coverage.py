"""`dd-agents coverage`."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Annotated, BinaryIO

import msgspec
from typer import Option

from dd_agents.cli.options import DEFAULT_STORE, AsJson, Out, OutputFile, PathFilter, Quiet
from dd_agents.cli.output import count, note
from dd_agents.cli.reports import Destination, Format, write_lines

if TYPE_CHECKING:
    from dd_agents.exports.coverage import Coverage

_SHOWN_ON_SCREEN = 10  # of each list


def coverage(
    out: Out = DEFAULT_STORE,
    path: PathFilter = None,
    format: Annotated[
        Format | None,
        Option("--format", help="xlsx is the seller's request list. Default: the ending of the -o file, or table."),
    ] = None,
    output: OutputFile = None,
    as_json: AsJson = False,
    quiet: Quiet = False,
) -> None:
    """Show what was read, the gaps by what to do about them, and what deserves a look.

    Example: dd-agents coverage --format xlsx -o requests.xlsx
    """
    from dd_agents.room import Room

    destination = Destination.of(format, as_json, output, "requests.xlsx")
    room = Room.open(out)
    report = room.coverage(path)
    with destination.open(room.store) as stream:
        written = _write(report, destination.format, stream, _SHOWN_ON_SCREEN if destination.is_screen else None)
    if destination.file and not quiet:
        note(f"Wrote {written} to {destination.file}.")


def _write(report: "Coverage", format: Format, stream: BinaryIO, most: int | None) -> str:
    """Returns what to call it."""
    if format == "xlsx":
        from dd_agents.exports.coverage_requests import write_requests

        return f"{count(write_requests(report, stream), 'request')} for the seller"
    if format == "html":
        from dd_agents.exports.coverage_html import to_html

        stream.write(to_html(report).encode())
    elif format == "json":
        stream.write(msgspec.json.encode(report) + b"\n")
    else:
        write_lines(_describe(report, most), stream)
    return "the coverage report"


def _describe(report: "Coverage", most: int | None) -> Iterator[str]:
    totals = report.totals
    yield report.verdict
    if report.ingested_at is None:
        yield "The latest ingest has not finished."
    if not totals.documents:
        return
    inside = f" ({report.members:,} inside other files)" if report.members else ""
    yield f"{count(totals.documents, 'document')}{inside}, {count(totals.pages, 'page')}."
    if report.unopened:
        yield f"The page counts leave out {count(report.unopened, 'document')} that did not open."
    named = [("(loose files)" if one.loose and report.folders[1:] else one.path, one.totals) for one in report.folders]
    yield from _table(
        ["Documents", "Complete", "Incomplete", "Failed", "Pages", "By OCR", "With a gap", "Folder"],
        [
            (
                one.documents,
                one.complete,
                one.incomplete,
                one.failed,
                one.pages,
                one.ocr_pages,
                one.pages_with_gaps,
                name,
            )
            for name, one in [*(named if named[1:] else []), ("(all)", totals)]
        ],
    )
    yield from _table(
        ["Pages", "With a gap", "Method"], [(m.pages, m.pages_with_gaps, m.method) for m in report.methods]
    )
    for group in report.gaps:
        yield from ("", f"{group.title} ({len(group.gaps):,})")
        for remedy, gaps in groupby(group.gaps[:most], lambda gap: gap.remedy):
            yield f"  {remedy}"
            yield from (f"    {_place(gap.path, gap.pages, gap.reason)}" for gap in gaps)
        yield from _rest(len(group.gaps), most)
    if report.omissions:
        yield from ("", "Left out by the seller")
    for left in report.omissions:
        yield from _section(left.title, [_place(one.path, one.pages, one.name or "") for one in left.omissions], most)
    yield from _scripts(report)
    if report.flags or report.duplicates:
        yield from ("", "Read, and worth a look")
    for flags in report.flags:
        yield from _section(flags.title, [_place(flag.path, flag.pages, flag.detail) for flag in flags.flags], most)
    yield from _section("Duplicates", [" = ".join(paths) for paths in report.duplicates], most)


def _table(titles: list[str], rows: Sequence[tuple[int | str, ...]]) -> Iterator[str]:
    """Numbers, and then a name, which comes last since it may be of any width."""
    if not rows:
        return
    lines = [titles, *([cell if isinstance(cell, str) else f"{cell:,}" for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    yield ""
    for *numbers, name in lines:
        yield "  ".join([*map(str.rjust, numbers, widths), name])


def _section(title: str, items: list[str], most: int | None) -> Iterator[str]:
    if items:
        yield f"  {title} ({len(items):,})"
        yield from (f"    {item}" for item in items[:most])
        yield from _rest(len(items), most)


def _rest(total: int, most: int | None) -> Iterator[str]:
    if most and total > most:
        yield f"    ... and {total - most:,} more: -o FILE writes them all"


def _scripts(report: "Coverage") -> Iterator[str]:
    if not report.scripts:
        return
    yield from ("", f"Scripts (OCR languages: {', '.join(report.languages)})")
    for script in report.scripts:
        yield f"  {script.script}: {count(script.letters, 'letter')} in {count(script.documents, 'document')}"
        if script.unread_in:
            advice = f" It needs one of these packs: {', '.join(script.packs[:4])}." if script.packs else ""
            yield f"      Scans in it would be misread.{advice} Seen in {script.unread_in[0]}"


def _place(path: str, pages: list[int], detail: str) -> str:
    from dd_agents.model import name_pages

    where = f", {name_pages(pages)}" if pages and name_pages(pages) not in detail else ""
    return path + where + (f": {detail}" if detail else "")
