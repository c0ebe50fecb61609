"""Write the reference pages that come from the code: python scripts/reference.py"""

from pathlib import Path

from typer.testing import CliRunner

from dd_agents.cli.app import COMMANDS, build_app
from dd_agents.exports.coverage import ACTIONS
from dd_agents.model import GAP_KINDS

DOCS = Path(__file__).parent.parent / "docs"
MARK = "<!-- Below this line: written by scripts/reference.py -->\n"


def commands():
    for words in COMMANDS:
        shown = CliRunner().invoke(build_app(), [*words.split(), "--help"], prog_name="dd-agents", terminal_width=110)
        yield f"## {words}\n\n```\n{shown.output.strip()}\n```"


def gaps():
    for action, title in ACTIONS.items():
        rows = [
            f"| `{code}`{' ↻' if kind.transient else ''} | {kind.meaning} | {kind.remedy} |"
            for code, kind in GAP_KINDS.items()
            if kind.action == action
        ]
        yield "\n".join([f"## {title}\n", "| Code | Meaning | Remedy |", "|---|---|---|", *rows])


def pages():
    """Each page's path and what it should hold."""
    for name, sections in (("commands.md", commands()), ("gaps.md", gaps())):
        introduction = (DOCS / name).read_text(encoding="utf-8").partition(MARK)[0]
        yield DOCS / name, introduction + MARK + "\n" + "\n\n".join(sections) + "\n"


if __name__ == "__main__":
    for path, text in pages():
        path.write_text(text, encoding="utf-8")
