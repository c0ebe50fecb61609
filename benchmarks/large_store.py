"""A store of many pages, made of a few documents, and a way to time calls on it."""

import random
import statistics
import time
from collections.abc import Callable, Iterable
from pathlib import Path

from msgspec.structs import replace

import dd_agents
from dd_agents.ingestion.derive import derive
from dd_agents.ingestion.opening import open_writer
from dd_agents.model import Document
from dd_agents.model.packing import encode
from dd_agents.store.records import Content, Finished

FOLDERS = 100
HEADER = f"{'':<48}{'calls':>6}{'median ms':>11}{'90%':>9}{'most':>9}"


def build(folder: Path, out: Path, pages: int) -> None:
    """Ingest the folder without OCR, and store its documents again under other paths until there are so many pages."""
    with dd_agents.ingest(folder, out, ocr="never", ocr_backend="tesseract") as room:
        documents = [document for document in room.documents() if document.text.strip()]
    read = [
        Finished(replace(one, pages=[]), [(page.number, encode(page)) for page in one.pages], derive(one.pages))
        for one in documents
    ]
    chance, stored, copy = random.Random(1), sum(len(one.pages) for one in read), 0
    with open_writer(out) as writer:
        while stored < pages:
            original = read[copy % len(read)]
            # A folder's documents are scattered over the whole index, which is the slow case for a filter.
            path = f"copies/{chance.randrange(FOLDERS):02}/{copy}-{Path(original.document.path).name}"
            bare = replace(original.document, path=path)
            content = writer.add_content(f"{copy:064}", replace(original, document=bare), [], None)
            writer.set_tree(path, [Content(content.id, bare)])
            writer.commit()
            stored, copy = stored + len(original.pages), copy + 1


def sample_documents(room: dd_agents.Room, count: int) -> list[Document]:
    listed = [document for document in room.documents(pages=False) if document.path.startswith("copies/")]
    print(f"{room.get_coverage()['pages']:,} pages in {len(listed):,} copied documents")
    return [room.document(one.path) for one in random.Random(1).sample(listed, min(len(listed), count))]


def excerpt(document: Document, chance: random.Random, length: int) -> str:
    blocks = [block.text.split() for page in document.pages for block in page.blocks if block.layer != "deleted"]
    words = chance.choice([words for words in blocks if len(words) > length] or blocks)
    start = chance.randrange(max(1, len(words) - length))
    return " ".join(words[start : start + length])


def report(name: str, calls: Iterable[Callable[[], object]]) -> None:
    times = []
    for call in calls:
        start = time.process_time()
        call()
        times.append(1000 * (time.process_time() - start))
    times.sort()
    median, most_of_them = statistics.median(times), times[len(times) * 9 // 10]
    print(f"{name:<48}{len(times):>6}{median:>11.1f}{most_of_them:>9.1f}{times[-1]:>9.1f}")
