"""Write the reference pages that come from the code: python scripts/reference.py"""

import re
from pathlib import Path

from typer.testing import CliRunner

from dd_agents.cli.app import COMMANDS, build_app
from dd_agents.exports.coverage import ACTIONS
from dd_agents.model import GAP_KINDS

DOCS = Path(__file__).parent.parent / "docs"
MARK = "<!-- Below this line: written by scripts/reference.py -->\n"
# The page's introduction explains these once, so each command only names those that it has.
SHARED_OPTION = re.compile(
    r"(?m)^  (?:-q, )?(--out|--json|--quiet)(?: DIR)? +(?:The folder that holds the store|Print JSON|Print no).*\n"
)


def commands():
    for words in COMMANDS:
        shown = CliRunner().invoke(build_app(), [*words.split(), "--help"], prog_name="dd-agents", terminal_width=110)
        text = re.sub(r"(?m)^  --help .*\n", "", shown.output)
        shared = ", ".join(f"`{option}`" for option in SHARED_OPTION.findall(text))
        own = SHARED_OPTION.sub("", text).strip().removesuffix("Options:").strip()
        yield f"## {words}\n\n```\n{own}\n```" + (f"\n\nIt also takes {shared}." if shared else "")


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
