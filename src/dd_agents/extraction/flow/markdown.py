"""Take markitdown's Markdown apart again, into plain paragraphs and tables."""

import re
import string
from itertools import groupby, pairwise

from dd_agents.extraction.flow.items import CLOSE, AsideMarks, Flow, Paragraph, grid_of

# markitdown escapes little and drops some spaces, so a document's own punctuation and spaces pass through it disguised
# as private-use characters. Every mark in its output is then its own.
_SPACES = " \n\xa0\u2002\u2003\u2009\u202f"
_SHIELD = {ord(each): 0xF0000 + ord(each) for each in string.punctuation + _SPACES}
_UNSHIELD = {disguise: code for code, disguise in _SHIELD.items()}
# Dollar signs stand around an equation, whose LaTeX commands keep their backslash.
_EMPHASIS = re.compile(r"[*`$]|\\(?![A-Za-z])|</?u>|<!--.*?-->|^> ")
_RULE = re.compile(r"\|(?: *-{3,} *\|)+")
_CELL_BREAK = re.compile(r"(?<!\\)\|")


def shield(text: str) -> str:
    return text.translate(_SHIELD)


def shielded_flow(markdown: str, marks: AsideMarks) -> Flow:
    """The flow of a document whose every text went through `shield`."""

    def plain(text: str) -> str:
        text = re.sub("~~(.*?)~~", lambda struck: marks.open("deleted") + struck[1] + CLOSE, text)
        return _EMPHASIS.sub("", text).replace("\x0b", "\n").translate(_UNSHIELD)

    flow: Flow = []
    for is_table, lines in _runs(markdown.replace("  \n", "\x0b")):
        if is_table:
            # Tables follow each other without a blank line, and each has one rule, under its first row.
            starts = [0, *[index - 1 for index, line in enumerate(lines) if index > 1 and _RULE.fullmatch(line)]]
            for start, end in pairwise([*starts, len(lines)]):
                flow.append(grid_of([list(map(plain, row)) for row in _rows(lines[start:end])]))
        else:
            flow += [Paragraph(plain(line.lstrip("#")), len(line) - len(line.lstrip("#"))) for line in lines]
    return flow


def page_flow(markdown: str) -> Flow:
    """A PDF page. Its text is as it was printed, and only its tables are Markdown."""
    flow: Flow = []
    for chunk in re.split(r"\n\s*\n", markdown):
        flow += [grid_of(_rows(lines)) if is_table else Paragraph(" ".join(lines)) for is_table, lines in _runs(chunk)]
    return flow


def _runs(markdown: str) -> list[tuple[bool, list[str]]]:
    """Runs of lines, each with whether they are rows of a table."""
    runs = groupby(markdown.split("\n"), lambda line: line.startswith("| ") and line.endswith("|"))
    return [(is_table, list(lines)) for is_table, lines in runs]


def _rows(lines: list[str]) -> list[list[str]]:
    cells = (_CELL_BREAK.split(line.strip())[1:-1] for line in lines if not _RULE.fullmatch(line.strip()))
    return [[cell.strip().replace("\\|", "|") for cell in row] for row in cells]
