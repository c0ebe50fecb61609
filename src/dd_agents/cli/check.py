"""`dd-agents extraction check`."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit

from dd_agents.cli import options
from dd_agents.cli.output import plain, print_json

if TYPE_CHECKING:
    from dd_agents.extraction.ocr.diagnostics import Component, FileReport

_LIMITS = "This check neither guesses a document's language nor scores the accuracy of OCR."
_LIMITS_OF_AUTO = "This check does not score the accuracy of OCR."


def check(
    files: Annotated[list[str] | None, Argument(help="Samples to read.", metavar="[FILE...]")] = None,
    languages: options.Languages = None,
    ocr_backend: options.Backend = None,
    passwords_file: options.PasswordsFile = None,
    pages: options.Pages = None,
    as_json: options.AsJson = False,
) -> None:
    """Report each tool, engine and language pack as present or missing, and try them on sample files.

    For each file it prints the chain, the gaps and the letters of each script, and warns of a script that no
    configured language reads. Exits 1 when a requested language or backend cannot be used, or a file cannot be read.

    Example: dd-agents extraction check contract.pdf --languages deu,eng
    """
    from dd_agents.config.deal import make_settings
    from dd_agents.extraction.ocr import diagnostics, installed
    from dd_agents.ingestion.extract import extract_file, with_members

    settings = make_settings(languages=languages, ocr_backend=ocr_backend, passwords_file=passwords_file, pages=pages)
    parts = diagnostics.check_components(settings)
    packs = installed.language_packs()
    if not as_json:
        _print_parts(parts, packs)
    reports = []
    for file in dict.fromkeys(files or ()):
        for document in with_members(extract_file(file, settings, None)):
            reports.append(diagnostics.report_on(document, settings))
            if not as_json:
                _print_file(reports[-1])
    passed = all(part.present or not part.needed for part in parts) and all(r.status != "failed" for r in reports)
    note = _LIMITS if settings.named_languages else _LIMITS_OF_AUTO
    if as_json:
        print_json({"ok": passed, "parts": parts, "installed_packs": packs, "files": reports, "note": note})
    else:
        print(f"\n{note}")
    if not passed:
        raise Exit(1)


def _print_parts(parts: "list[Component]", installed: list[str]) -> None:
    width = max(len(part.name) for part in parts)
    for kind in dict.fromkeys(part.kind for part in parts):
        print(f"{kind.capitalize()}s")
        for part in (part for part in parts if part.kind == kind):
            state = "present" if part.present else "MISSING" if part.needed else "missing"
            print(plain(f"  {state}  {part.name:{width}}  {part.detail}"))
            if part.install:
                print(plain(f"           {'':{width}}  To install: {part.install}"))
    print(plain(f"Installed packs: {', '.join(installed) or 'none'}"))


def _print_file(report: "FileReport") -> None:
    letters = ", ".join(f"{script} {count:,}" for script, count in report.scripts.items())
    gaps = [f"gap:      {gap.reason} [{gap.code}]. {gap.remedy}" for gap in report.gaps]
    print(f"\n{plain(report.path)}: {report.status}")
    for line in (
        f"chain:    {' > '.join(report.chain) or 'none'}",
        *(gaps or ["gaps:     none"]),
        f"letters:  {letters or 'none'}",
        *(f"WARNING:  {warning}" for warning in report.warnings),
    ):
        print(f"  {plain(line)}")
