"""The text of a shape, chart or diagram in docx, pptx or xlsx, and how its runs look."""

import re

from dd_agents.extraction.flow.items import AsideMarks, Flow, Paragraph
from dd_agents.extraction.packages.zip_package import Element, integer
from dd_agents.extraction.runs import Look
from dd_agents.extraction.symbol_fonts import symbol_text

A = "{http://schemas.openxmlformats.org/drawingml/2006/main}"


def shape_text(shape: Element, marks: AsideMarks) -> Flow:
    """Each paragraph in `shape`, as its runs are formatted directly."""

    def shown(piece: Element) -> str:
        if piece.tag == f"{A}br":
            return "\n"
        properties = piece.getprevious()
        chain = [] if properties is None else [properties]
        return marks.run(*run_and_look(piece.text or "", chain))

    return [Paragraph("".join(map(shown, line.iter(f"{A}t", f"{A}br")))) for line in shape.iter(f"{A}p")]


def run_and_look(text: str, chain: list[Element]) -> tuple[str, Look]:
    """A run's look but for its colours, from its own properties and then those that it inherits, the nearest first.

    Inserted symbols have a font of their own, so they are written out in the text.
    """
    values: dict[str, str] = {}
    for properties in reversed(chain):
        values.update(properties.items())  # type: ignore[arg-type]
        values.update((font.tag, font.get("typeface", "")) for font in properties.iterchildren(f"{A}latin", f"{A}sym"))
    return with_symbols(text, values.get(f"{A}sym", "")), Look(
        font=values.get(f"{A}latin", ""),
        size=integer(values.get("sz"), 0) / 100 or None,
        superscript=values.get("baseline", "0")[:1] not in "-0",
        struck=values.get("strike", "noStrike") != "noStrike",
    )


def with_symbols(text: str, font: str) -> str:
    """A slide's run has a second font for the symbols that are inserted in it, which have private codes."""
    return text if text.isascii() else re.sub("[\uf020-\uf0ff]", lambda code: symbol_text(font, code[0]), text)
