"""The table of commands."""

from collections.abc import Sequence
from importlib import import_module
from typing import Annotated

from typer import Exit, Option, Typer

# Each command's words, and its function as "module:name" in this package.
COMMANDS = {
    "ingest": "ingest:ingest",
    "extract": "extract:extract",
    "export": "export:export",
    "index": "lists:index",
    "coverage": "coverage:coverage",
    "changes": "changes:changes",
    "compare": "changes:compare",
    "forget": "changes:forget",
    "review": "review:review",
    "search": "search:search",
    "outline": "clauses:outline",
    "clause": "clauses:clause",
    "define": "clauses:define",
    "clauses": "lists:clauses",
    "verify": "verify:verify",
    "mcp": "search:mcp",
    "fields run": "fields:run",
    "fields show": "fields:show",
    "extraction check": "check:check",
}
_GROUPS = {
    "extraction": "Check the tools that read files.",
    "fields": "Turn documents into rows of a lakehouse table.",
}


def build_app(arguments: Sequence[str] = ()) -> Typer:
    """With only the command that `arguments` name, if they name one, since each costs time to load."""
    app = Typer(
        help="Read a whole due-diligence data room on your own machine, and cite it.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        callback=_root,
    )
    named = [words for words in COMMANDS if words.split()[:1] == list(arguments[:1])]
    groups = {"": app}
    for words in named or COMMANDS:
        group, _, name = words.rpartition(" ")
        if group not in groups:
            groups[group] = Typer(help=_GROUPS[group], no_args_is_help=True, rich_markup_mode=None)
            app.add_typer(groups[group], name=group)
        module, function = COMMANDS[words].split(":")
        command = getattr(import_module(f"{__package__}.{module}"), function)
        # Left to itself, the list of commands cuts each first sentence short.
        groups[group].command(name, short_help=(command.__doc__ or "").partition(".")[0] + ".")(command)
    return app


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"dd-agents {version('dd-agents')}")
        raise Exit


def _root(
    version: Annotated[
        bool, Option("--version", help="Print the version.", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
    pass
