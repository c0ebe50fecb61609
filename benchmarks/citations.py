"""Time search and verification in a large store.

    python benchmarks/citations.py FOLDER [--pages 100000] [--out DIR]

FOLDER is ingested without OCR, and its documents are then stored again under other paths until the store has that many
pages. With --out the store is kept, and used again by the next run. Times are CPU time in this process.
"""

import argparse
import random
import re
import statistics
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import msgspec
from msgspec.structs import replace

import dd_agents
from dd_agents.ingestion.tasks import Finished
from dd_agents.model import Document
from dd_agents.search import index
from dd_agents.store.writer import Content, open_writer

FOLDERS = 100
SAMPLES = 40


def build(folder: Path, out: Path, pages: int) -> None:
    with dd_agents.ingest(folder, out, ocr="never", ocr_backend="tesseract") as room:
        documents = [document for document in room.documents() if document.text.strip()]
    records = [[(p.number, msgspec.msgpack.encode(p), index.entry(p)) for p in one.pages] for one in documents]
    chance, stored, copy = random.Random(1), sum(map(len, records)), 0
    with open_writer(out) as writer:
        while stored < pages:
            document, record = documents[copy % len(documents)], records[copy % len(documents)]
            # A folder's documents are scattered over the whole index, which is the slow case for a filter.
            path = f"copies/{chance.randrange(FOLDERS):02}/{copy}-{Path(document.path).name}"
            bare = replace(document, path=path, pages=[])
            content = writer.add_content(f"{copy:064}", Finished(bare, record), [], None)
            writer.set_tree(path, [Content(content.id, bare)])
            writer.commit()
            stored, copy = stored + len(record), copy + 1


def report(name: str, calls: Iterable[Callable[[], object]]) -> None:
    times = []
    for call in calls:
        start = time.process_time()
        call()
        times.append(1000 * (time.process_time() - start))
    times.sort()
    median, most_of_them = statistics.median(times), times[len(times) * 9 // 10]
    print(f"{name:<44}{len(times):>6}{median:>11.1f}{most_of_them:>9.1f}{times[-1]:>9.1f}")


def excerpt(document: Document, chance: random.Random, length: int) -> str:
    blocks = [block.text.split() for page in document.pages for block in page.blocks if block.layer != "deleted"]
    words = chance.choice([words for words in blocks if len(words) > length] or blocks)
    start = chance.randrange(max(1, len(words) - length))
    return " ".join(words[start : start + length])


def time_search(room: dd_agents.Room, documents: list[Document], chance: random.Random) -> None:
    spread = Counter(word for one in documents for page in one.pages for word in {*re.findall("[a-z]+", page.text)})
    words = [word for word, _ in spread.most_common()]
    common, telling = words[:SAMPLES], [word for word in words[:1500] if len(word) > 5]
    passages = [excerpt(chance.choice(documents), chance, 3).replace('"', "") for _ in range(SAMPLES)]
    queries = {
        "a word": chance.sample(telling, SAMPLES),
        "the commonest words": common,
        "two of the commonest words": [" ".join(chance.sample(common, 2)) for _ in range(SAMPLES)],
        "three words from the text": passages,
        "the same, as a phrase": [f'"{passage}"' for passage in passages],
        "a prefix": [word[:6] + "*" for word in chance.sample(telling, SAMPLES)],
    }
    report("search: first call", [partial(room.search, "warm")])
    for name, texts in queries.items():
        report(f"search: {name}", [partial(room.search, text) for text in texts])
    for share, path in (("1%", "copies/07"), ("10%", "copies/1?/*"), ("50%", "copies/[0-4]?/*")):
        report(f"search: commonest words, in {share} of the room", [partial(room.search, one, path) for one in common])
        report(f"search: three words, in {share} of the room", [partial(room.search, one, path) for one in passages])


def time_verification(room: dd_agents.Room, documents: list[Document], chance: random.Random) -> None:
    def calls(chosen: list[Document], found: bool) -> list[Callable[[], object]]:
        def check(path: str, quote: str) -> None:
            outcomes[found, room.verify_citation(path, quote)["found"]] += 1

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
            chance = random.Random(1)
            listed = [document for document in room.documents(pages=False) if document.path.startswith("copies/")]
            documents = [room.document(one.path) for one in chance.sample(listed, min(len(listed), 5 * SAMPLES))]
            pages = room.store.connection.execute("SELECT count(*) FROM pages").fetchone()[0]
            middle = statistics.median(document.page_count for document in documents)
            print(f"{pages:,} pages; the median document has {middle:g}")
            print(f"{'':<44}{'calls':>6}{'median ms':>11}{'90%':>9}{'most':>9}")
            time_search(room, documents, chance)
            time_verification(room, documents, chance)


if __name__ == "__main__":
    main()
