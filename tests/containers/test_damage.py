"""Damage inside a sound zip or OLE wrapping, which no checksum stops before it reaches our own parsers."""

import random
import re
from pathlib import Path

import pytest
from office.office_files import unzipped, zipped
from rooms import TRAPS, codes, extract

from dd_agents.extraction.packages.ole_storage import SIGNATURE, open_storage
from dd_agents.extraction.packages.ole_writer import write_storage

TESTS = Path(__file__).parent.parent
SAMPLES = [
    *sorted(TESTS.glob("office/fixtures/*.[dpo]*")),
    *sorted(TESTS.glob("sheets/debtors.*")),
    TRAPS / "comments.docx",
    TRAPS / "notes_hidden_slide.pptx",
    TESTS / "containers/fixtures/locked.odt",
]


def spoil(part, generator):
    """XML stays well-formed but gets senseless attributes; anything else gets wrong bytes."""
    if part.startswith(b"<?xml"):
        values = [b"", b"x", b"-1", b"1.5"]
        attribute = rb'(?<==")(?!http|urn:|1\.0"|UTF)[^"]*(?=")'
        return re.sub(attribute, lambda old: generator.choice(values) if generator.random() < 0.1 else old[0], part)
    spoilt = bytearray(part)
    for position in generator.sample(range(len(part)), min(8, len(part))):
        spoilt[position] = generator.randrange(256)
    return bytes(spoilt)


def damaged(data, generator):
    if data.startswith(SIGNATURE):
        with open_storage(data) as storage:
            parts, pack = storage.tree(), write_storage
    else:
        parts, pack = unzipped(data), zipped
    names = [name for name, part in parts.items() if isinstance(part, bytes)]
    return pack(parts | {name: spoil(parts[name], generator) for name in generator.sample(names, 2)})


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.name)
def test_a_damaged_part_is_never_taken_for_a_fault_of_ours(path):
    generator = random.Random(path.name)
    for _ in range(15):
        document = extract(damaged(path.read_bytes(), generator), ocr="never")
        assert not {"internal_error", "worker_failed"} & set(codes(document))


def test_a_damaged_description_of_encryption_is_damage():
    parts = unzipped((TESTS / "containers/fixtures/locked.odt").read_bytes())
    parts["META-INF/manifest.xml"] = parts["META-INF/manifest.xml"].replace(b':size="', b':size="x')
    assert codes(extract(zipped(parts))) == ["damaged"]


def test_a_row_number_that_is_none_is_damage():
    space = "urn:schemas-microsoft-com:office:spreadsheet"
    sheet = '<Worksheet ss:Name="A"><Table><Row ss:Index="x"/></Table></Worksheet>'
    assert codes(extract(f'<Workbook xmlns="{space}" xmlns:ss="{space}">{sheet}</Workbook>'.encode())) == ["damaged"]
