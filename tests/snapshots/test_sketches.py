"""How layout reads each sketch, pinned in one line. Update it as the other snapshots are.

A block is written as its layer and kind, and the length of its text: `bp120` is a body paragraph of 120 characters.
A table adds its size, and the line ends in a checksum of the text, merged cells and labels.
"""

import zlib
from pathlib import Path

import pytest
from layout.typeset import document, merges
from snapshots.sketches import KINDS, sheets_of

EXPECTED = Path(__file__).parent / "expected_sketches"


def shape(page):
    blocks = [f"{block.layer[0]}{block.kind[0]}{len(block.text)}" for block in page.blocks]
    return " ".join(blocks + [f"{len(table.rows)}x{len(table.rows[0])}" for table in page.tables])


def content(page):
    blocks = [(block.text, block.level, block.anchor) for block in page.blocks]
    return blocks, [merges(table) for table in page.tables], page.label


def summary(seed, pages):
    checksum = zlib.crc32(ascii([content(page) for page in pages]).encode())
    return f"{seed}: {' / '.join(map(shape, pages))} #{checksum:08x}"


@pytest.mark.parametrize("kind", KINDS)
def test_sketches_read_as_their_snapshot(kind, request):
    documents = [document(*sheets_of(kind, seed)) for seed in range(KINDS[kind])]
    lines = [summary(seed, pages) for seed, pages in enumerate(documents)]
    snapshot = EXPECTED / f"{kind.__name__}.txt"
    if request.config.getoption("--update-snapshots"):
        snapshot.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8", newline="\n")
        pytest.skip("the snapshot was written, not compared")
    for pages, line, expected in zip(documents, lines, snapshot.read_text(encoding="utf-8").splitlines(), strict=True):
        assert line == expected, "It now reads:\n" + "\n\n".join(page.text for page in pages)
