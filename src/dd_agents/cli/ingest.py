"""`dd-agents ingest`."""

import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from dd_agents.cli import options
from dd_agents.cli.output import count, note, plain, print_json, progress_bar

if TYPE_CHECKING:
    from dd_agents.ingestion.summary import Summary


def ingest(
    sources: Annotated[
        list[str],
        Argument(help="A folder, a file, a deal config, a storage URL, or HTTP(S) URLs.", metavar="SOURCE..."),
    ],
    out: Annotated[
        Path | None, Option("--out", help="The folder for the store. Default: dd-out.", metavar="DIR")
    ] = None,
    languages: options.Languages = None,
    ocr: options.Ocr = None,
    ocr_backend: options.Backend = None,
    encoding: options.Encoding = None,
    passwords_file: options.PasswordsFile = None,
    pages: options.Pages = None,
    text: options.Text = None,
    tables: options.Tables = None,
    markdown: options.Markdown = None,
    max_pages: options.MaxPages = None,
    max_file_mb: options.MaxFileMb = None,
    max_ocr_pages: options.MaxOcrPages = None,
    workers: options.Workers = None,
    scheduler: Annotated[
        str | None, Option("--scheduler", help="Run on this Dask scheduler's workers.", metavar="ADDRESS")
    ] = None,
    room_moved: Annotated[bool, Option("--room-moved", help="Accept that the room has moved.")] = False,
    reset_settings: Annotated[
        bool, Option("--reset-settings", help="Reset the settings that earlier runs chose.")
    ] = False,
    strict: Annotated[bool, Option("--strict", help="Exit 1 when anything was not read.")] = False,
    as_json: options.AsJson = False,
    quiet: options.Quiet = False,
) -> None:
    """Read a data room into a store. A later run keeps its settings, and reads only what changed.

    Example: dd-agents ingest ./room --out falcon
    """
    from dd_agents.api import run_ingest

    try:
        with progress_bar(quiet) as progress:
            folder, _, summary = run_ingest(
                sources,
                out,
                room_moved,
                reset_settings,
                scheduler,
                progress,
                languages=languages,
                ocr=ocr,
                ocr_backend=ocr_backend,
                encoding=encoding,
                passwords_file=passwords_file,
                pages=pages,
                text=text,
                tables=tables,
                markdown=markdown,
                max_pages=max_pages,
                max_file_mb=max_file_mb,
                max_ocr_pages=max_ocr_pages,
                workers=workers,
            )
    except KeyboardInterrupt:
        note("Stopped. Finished work is kept: run the same command to go on.")
        raise Exit(130) from None
    if as_json:
        print_json(summary)
    elif not quiet:
        print("\n".join(_describe(summary, folder)))
    if strict and summary.incomplete + summary.failed:
        raise Exit(1)


def _shown(setting: object) -> str:
    if isinstance(setting, tuple):
        return ",".join(setting) or "none"
    return plain(setting) if isinstance(setting, str) else str(setting).lower()


def _describe(summary: "Summary", folder: Path) -> Iterator[str]:
    from dd_agents.facts.omissions import OMISSIONS

    inside = f" and {summary.members:,} more inside them" if summary.members else ""
    yield (
        f"{count(summary.files, 'file')}{inside}: {count(summary.pages, 'page')}, "
        f"{summary.ocr_pages:,} read by OCR, in {summary.seconds:,.1f} s."
    )
    if engines := [f"{name} ({count(pages, 'page')})" for name, pages in summary.ocr_engines.items()]:
        yield f"OCR engines: {', '.join(engines)}."
    if summary.unchanged or summary.removed:
        yield f"Since the last run: {summary.unchanged:,} unchanged, {summary.removed:,} removed or moved."
    if kept := [f"{name} {_shown(value)}" for name, value in summary.settings_remembered.items()]:
        yield f"Settings kept from earlier runs: {'; '.join(kept)}."
    if changed := [f"{one.name} from {_shown(one.before)} to {_shown(one.now)}" for one in summary.settings_changed]:
        yield f"Settings changed: {'; '.join(changed)}."
    yield ""
    yield f"  Complete    {summary.complete:>7,}"
    yield f"  Incomplete  {summary.incomplete:>7,}"
    yield f"  Failed      {summary.failed:>7,}"
    if (usage := summary.usage).cost is not None:
        decimals = max(2, -int(usage.cost.normalize().as_tuple().exponent))
        yield (
            f"\nThis run cost {usage.cost:,.{decimals}f}: {count(usage.documents, 'document')}, "
            f"{count(usage.text_pages, 'text page')}, {count(usage.ocr_pages, 'OCR page')}."
        )
    if summary.gaps:
        shown = len(summary.worst_gaps)
        yield f"\nNot read{f' (the worst {shown} of {summary.gaps:,} gaps)' if shown < summary.gaps else ''}:"
    for placed in summary.worst_gaps:
        yield f"  {plain(placed.path)}: {plain(placed.gap.reason)}"
        yield f"      {plain(placed.gap.remedy)}"
    if summary.omissions:
        yield "\nLeft out by the seller:"
        yield from (f"  {OMISSIONS[code]}: {count(number, 'document')}" for code, number in summary.omissions.items())
    where = "" if folder == options.DEFAULT_STORE else f" --out {plain(shlex.quote(str(folder)))}"
    yield f"\nNext: dd-agents {'coverage' if summary.gaps or summary.omissions else 'review'}{where}"
