"""How many of the clauses that lawyers marked the clause table finds, and how many of its finds are right.

    python benchmarks/topics.py CONTRACTS LABELS

LABELS has a line of JSON for each contract and topic: {"document": "a.pdf", "topic": "exclusivity", "spans": ["..."]}.
The spans are the marked wordings, and there are none if the contract has no such clause. Other cells are not judged.
"""

import json
import sys
import tempfile
from collections import Counter
from pathlib import Path

import dd_agents

PASSAGES_READ = 3  # of a cell, as a reviewer would
# A marked wording is compared in overlapping stretches, since a page break or a misprint may interrupt it.
STRETCH, STEP = 40, 10  # letters
ENOUGH_STRETCHES = 17  # which is 200 letters


def letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def shows(passage: str, span: str) -> bool:
    """Whether the passage has half of the marked wording, or 200 letters of a long one."""
    shown, marked = letters(passage), letters(span)
    starts = range(0, max(len(marked) - STRETCH, 0) + 1, STEP)
    present = sum(marked[start : start + STRETCH] in shown for start in starts)
    return present >= ENOUGH_STRETCHES or 2 * present >= len(starts)


def main(folder: str, labels: str) -> None:
    lines = map(json.loads, Path(labels).read_text(encoding="utf-8").splitlines())
    marked = {(line["document"], line["topic"]): line["spans"] for line in lines}
    finds, rights = Counter[str](), Counter[str]()
    with (
        tempfile.TemporaryDirectory() as out,
        dd_agents.ingest(folder, out, ocr="never", ocr_backend="tesseract") as room,
    ):
        for cell in room.clauses(sorted({topic for _, topic in marked})):
            spans = marked.get((cell["source_path"], cell["topic"]))
            if spans is not None and cell["status"] == "found":
                passages = cell["passages"][:PASSAGES_READ]
                finds[passages[0]["strength"]] += 1
                rights[passages[0]["strength"]] += any(shows(one["text"], span) for one in passages for span in spans)
    found, right = finds.total(), rights.total()
    clauses = sum(map(bool, marked.values()))
    print(f"Recall: {right} of {clauses} marked clauses ({right / max(clauses, 1):.3f})")
    print(f"Precision: {right} of {found} finds ({right / max(found, 1):.3f})")
    for strength, count in finds.items():
        print(f"Of the {strength} finds: {rights[strength]} of {count}")


if __name__ == "__main__":
    main(*sys.argv[1:])
