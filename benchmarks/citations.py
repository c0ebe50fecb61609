"""Time verification in a large store.

    python benchmarks/citations.py FOLDER [--pages 100000] [--out DIR]

FOLDER is ingested without OCR, and its documents are then stored again under other paths until the store has that many
pages. With --out the store is kept, and used again by the next run. Times are CPU time in this process.
"""

import argparse
import random
import tempfile
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

from large_store import HEADER, build, excerpt, report, sample_documents

import dd_agents
from dd_agents.model import Document

SAMPLES = 40


def time_verification(room: dd_agents.Room, documents: list[Document], chance: random.Random) -> None:
    def calls(chosen: list[Document], found: bool, named: bool = True) -> list[Callable[[], object]]:
        def check(path: str, quote: str) -> None:
            outcomes[found, room.verify_citation(path if named else None, quote)["found"]] += 1

        quotes = [excerpt(document, chance, 40) for document in chosen]
        quotes = quotes if found else [quote.replace(" ", " not ", 1) for quote in quotes]
        return [partial(check, document.path, quote) for document, quote in zip(chosen, quotes, strict=True)]

    outcomes: Counter[tuple[bool, bool]] = Counter()
    half = len(documents) // 2
    report("verify: real quote, document not loaded", calls(documents[:half], True))
    report("verify: altered quote, document not loaded", calls(documents[half:], False))
    repeated = [document for document in documents[:SAMPLES] for _ in range(10)]
    report("verify: real quotes, ten a document", calls(repeated, True))
    report("verify: altered quotes, ten a document", calls(repeated, False))
    report("verify: real quote, no document named", calls(documents[:SAMPLES], True, named=False))
    print(f"real quotes refused: {outcomes[True, False]}; altered quotes accepted: {outcomes[False, True]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--pages", type=int, default=100_000)
    parser.add_argument("--out", type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        out = options.out or Path(scratch)
        if not (out / "room.sqlite").exists():
            build(options.folder, out, options.pages)
        with dd_agents.Room.open(out) as room:
            documents = sample_documents(room, 5 * SAMPLES)
            print(HEADER)
            time_verification(room, documents, random.Random(1))


if __name__ == "__main__":
    main()
