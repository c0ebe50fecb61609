"""Documents written as lines, so that a test states only the text that it is about."""

from dd_agents.citations.document_text import DocumentText
from dd_agents.citations.labels import division_at
from dd_agents.model import Block, Document, Page

FILLER = "The parties to this contract wish to set out their terms at some length, and have taken advice on them. " * 2


def pages(text):
    """A line is a block: `#` makes it a heading and tabs a table's row, and spaces indent it. `---` ends a page."""
    made = []
    for number, sheet in enumerate(text.strip("\n").split("\n---\n"), 1):
        blocks = []
        for line in sheet.split("\n"):
            line = line.partition("  => ")[0].rstrip()
            words, left = line.lstrip(), 50 + 10 * (len(line) - len(line.lstrip()))
            title = words.lstrip("#")
            kind = "heading" if title != words else "table" if "\t" in words else "paragraph"
            blocks.append(Block(title.strip(), kind, level=len(words) - len(title), box=(left, 0, 500, 10)))
        made.append(Page(number, method="test", blocks=blocks))
    return made


def names(made):
    """The clause or part in which each block ends."""
    source = DocumentText(Document(path="a.pdf", pages=made))
    ends = [source.whole(index)._replace(start=len(block.text) - 1) for index, block in enumerate(source.blocks)]
    divisions = [division_at(source, [end]) for end in ends]
    return [(division.name.replace("clause ", "") if division else "") or "-" for division in divisions]


def check(text):
    """Each line that ends in `  => NAME` must be cited so. `-` is no clause."""
    lines = [line for line in text.strip("\n").split("\n") if line != "---"]
    expected = [(line, line.partition("  => ")[2]) for line in lines]
    assert [
        (line, name if want else "") for (line, want), name in zip(expected, names(pages(text)), strict=True)
    ] == expected
