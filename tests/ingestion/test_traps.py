"""Small invented files that other tools misread, through a whole ingest."""

import json
import random

from rooms import TRAPS, ingest, make_room

EXPECTED = json.loads(TRAPS.with_name("traps.expected.json").read_text(encoding="utf-8"))


def squeeze(text):
    return " ".join(text.split())


def test_every_trap_is_read_right_or_is_the_gap_it_should_be(tmp_path):
    documents = {d.path: d for d in ingest(TRAPS, tmp_path, languages="eng,deu", workers=2).documents()}
    wrong = []
    for trap in EXPECTED:
        own = documents[trap["file"]]
        whole = squeeze(" ".join(d.text for d in documents.values() if d.path.partition("!/")[0] == own.path))
        pages = {page.number: squeeze(page.text) for page in own.pages}
        for fact in trap["must_contain"]:
            if squeeze(fact["text"]) not in (pages.get(fact["page"], "") if fact.get("page") else whole):
                wrong.append((own.path, "lacks", fact))
        wrong += [(own.path, "has", text) for text in trap["must_not_contain"] if text in whole]
        if (own.status != "complete") != trap["must_gap"]:
            wrong.append((own.path, own.status, own.gaps))
    assert wrong == []


def corrupt(data, generator):
    start = generator.randrange(len(data))
    length = generator.randint(1, 400)
    match generator.choice(["cut", "zero", "noise", "drop", "flip"]):
        case "cut":
            return data[:start]
        case "zero":
            return data[:start] + bytes(length) + data[start + length :]
        case "noise":
            return data[:start] + generator.randbytes(length) + data[start + length :]
        case "drop":
            return data[:start] + data[start + length :]
    flipped = bytearray(data)
    for position in generator.sample(range(len(data)), min(12, len(data))):
        flipped[position] ^= 1 << generator.randrange(8)
    return bytes(flipped)


def test_a_corrupted_file_gives_a_result_or_a_gap(tmp_path):
    generator = random.Random(1)
    files = {
        f"{copy}/{path.name}": corrupt(path.read_bytes(), generator)
        for path in sorted(TRAPS.iterdir())
        for copy in range(4)
        if 0 < path.stat().st_size < 200_000
    }
    room = ingest(make_room(tmp_path / "room", files), tmp_path / "out", ocr="never", workers=2)
    documents = list(room.documents())
    assert {d.path for d in documents} >= files.keys()
    assert [(d.path, g.reason) for d in documents for g in d.gaps if g.code in ("worker_failed", "inaccessible")] == []
    assert all((d.status == "complete") == (not d.gaps) for d in documents)
