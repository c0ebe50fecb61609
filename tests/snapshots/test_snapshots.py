"""What is read from every fixture, pinned: blocks, layers, tables and labels.

After a change that is meant, run `pytest tests/snapshots --update-snapshots` and read the diff before committing it.
OCR is off, since its slips differ with the processor and the packs.
"""

from pathlib import Path

import pytest
from rooms import PROJECT, extract
from snapshots.specimens import Specimen

from dd_agents.citations.document_text import DocumentText
from dd_agents.citations.labels import label
from dd_agents.ingestion.extract import with_members

EXPECTED = Path(__file__).parent / "expected"
FOLDERS = ["examples/room", "tests/fixtures/traps", "tests/office/fixtures", "tests/sheets"]
FILES = {
    f"{Path(folder).name}-{file.name}": file
    for folder in FOLDERS
    for file in sorted((PROJECT / folder).rglob("*"))
    if file.is_file() and file.suffix not in (".py", ".pyc", ".md")
}
SPECIMENS = {f"specimen-{seed:02}.pdf": seed for seed in range(24)}
MOST_LINES = 40  # of one block: the rest of a long sheet adds nothing


def describe(document):
    yield f"# {document.path}: {document.format}, {document.status}"
    yield from (f"gap {gap.code} {gap.pages}" for gap in document.gaps)
    yield from (f"flag {flag.code} {flag.pages}" for flag in document.flags)
    source = DocumentText(document)
    for number, block in enumerate(source.blocks):
        cited = label(source, [source.whole(number)]).removeprefix(document.path).lstrip(", ")
        yield f"[{block.layer} {block.kind}{block.level or ''}] {cited}".rstrip()
        yield from (f"    {line}".replace("\t", " | ").rstrip() for line in block.text.split("\n")[:MOST_LINES])
    for page in document.pages:
        for table in page.tables:
            merged = [(merge.row, merge.column, merge.rows, merge.columns) for merge in table.merged]
            size = f"{len(table.rows)} x {len(table.rows[0])}"
            yield f"table on {page.number}: {size}, merged {merged}{', continues' if table.continues else ''}"


@pytest.mark.parametrize("name", [*FILES, *SPECIMENS])
def test_a_fixture_reads_as_its_snapshot(name, request):
    data = FILES[name].read_bytes() if name in FILES else Specimen(SPECIMENS[name]).pdf()
    documents = with_members(extract(data, name=name, ocr="never"))
    read = "".join(f"{line}\n" for document in documents for line in describe(document))
    snapshot = EXPECTED / f"{name}.txt"
    if request.config.getoption("--update-snapshots"):
        snapshot.write_text(read, encoding="utf-8", newline="\n")
        pytest.skip("the snapshot was written, not compared")
    assert read == snapshot.read_text(encoding="utf-8")


def test_every_snapshot_has_its_fixture():
    assert {file.stem for file in EXPECTED.iterdir()} <= {*FILES, *SPECIMENS}
