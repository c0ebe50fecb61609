"""How well search answers questions, and what it costs.

    python benchmarks/search.py answers ROOM QUESTIONS [--top 5] [--each-document]
    python benchmarks/search.py speed FOLDER [--pages 100000] [--questions QUESTIONS] [--out DIR]
    python benchmarks/search.py index FOLDER

QUESTIONS has a line of JSON for each: {"question": "...", "document": "a.pdf", "pages": [12]}. An answer is right if
one of the first hits is on one of those pages. With --out the store is kept, and used again by the next run. Times are
CPU time in this process.
"""

import argparse
import json
import random
import re
import tempfile
import time
from collections import Counter
from functools import partial
from pathlib import Path

from large_store import HEADER, build, excerpt, report, sample_documents

import dd_agents
from dd_agents.ingestion.derive import derive
from dd_agents.ingestion.opening import open_writer
from dd_agents.search.index import index_passages
from dd_agents.store import derived
from dd_agents.structure.passages import passages_of
from dd_agents.structure.tree import outline_of

SAMPLES = 40


def read_questions(file: Path) -> list[dict]:
    return [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines()]


def answers(options: argparse.Namespace, out: Path) -> None:
    questions, right = read_questions(options.file), 0
    with dd_agents.ingest(options.folder, out, ocr="never", ocr_backend="tesseract") as room:
        for one in questions:
            hits = room.search(one["question"], one["document"] if options.each_document else None, options.top)["hits"]
            right += any(hit["source_path"] == one["document"] and hit["page_number"] in one["pages"] for hit in hits)
    print(f"{right} of {len(questions)} ({right / len(questions):.1%}) have a right page in the first {options.top}")


def speed(options: argparse.Namespace, out: Path) -> None:
    if not (out / "room.sqlite").exists():
        build(options.folder, out, options.pages)
    room, chance = dd_agents.Room.open(out), random.Random(1)
    documents = sample_documents(room, SAMPLES)
    spread = Counter(word for one in documents for page in one.pages for word in {*re.findall("[a-z]+", page.text)})
    words = sorted(spread, key=lambda word: (-spread[word], word))
    common, telling = words[:SAMPLES], [word for word in words[:1500] if len(word) > 5]

    def from_the_text(length: int) -> list[str]:
        return [re.sub(r"\W+", " ", excerpt(document, chance, length)).lower() for document in documents]

    queries = {
        "a word": chance.sample(telling, SAMPLES),
        "the commonest words": common,
        "three words from the text": from_the_text(3),
        "three words, as a phrase": [f'"{text}"' for text in from_the_text(3)],
        "a prefix": [word[:6] + "*" for word in chance.sample(telling, SAMPLES)],
        "a prefix near a word": ["{:.6}* w/10 {}".format(*chance.sample(telling, 2)) for _ in range(SAMPLES)],
        "(a OR b) AND c -d": ["({} OR {}) AND {} -{}".format(*chance.sample(telling, 4)) for _ in range(SAMPLES)],
        "fifteen words from the text": from_the_text(15),
    }
    for file in options.questions:
        asked = list(dict.fromkeys(one["question"] for one in read_questions(file)))
        queries[f"the questions of {file.parent.name}"] = asked
    print(HEADER)
    report("first call", [partial(room.search, "warm")])
    for name, texts in queries.items():
        report(name, [partial(room.search, text) for text in texts])
    for share, path in (("1%", "copies/07"), ("50%", "copies/[0-4]?/*")):
        report(f"three words, in {share} of the room", [partial(room.search, one, path) for one in from_the_text(3)])


def index(options: argparse.Namespace, out: Path) -> None:
    with dd_agents.ingest(options.folder, out, ocr="never", ocr_backend="tesseract") as room:
        documents = [document.pages for document in room.documents()]
    seconds: Counter[str] = Counter()

    def timed(name, step, *arguments):
        start = time.process_time()
        result = step(*arguments)
        seconds[name] += time.process_time() - start
        return result

    with tempfile.TemporaryDirectory() as scratch, open_writer(Path(scratch)) as writer:
        for number, pages in enumerate(documents):
            passages = timed("cutting passages", passages_of, pages, timed("the clause tree", outline_of, pages))
            timed("terms and keys", index_passages, pages, passages)
            everything = timed("all that a worker derives, with the above", derive, pages)
            timed("writing it", derived.add, writer.connection, number, everything)
            timed("writing it", writer.commit)
    for name, spent in seconds.items():
        print(f"{name:<44}{1000 * spent / sum(map(len, documents)):.2f} ms a page")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    modes = parser.add_subparsers(required=True)
    commands = {run: modes.add_parser(run.__name__) for run in (answers, speed, index)}
    for run, command in commands.items():
        command.set_defaults(run=run)
        command.add_argument("folder", type=Path)
        command.add_argument("--out", type=Path)
    commands[answers].add_argument("file", type=Path)
    commands[answers].add_argument("--top", type=int, default=5)
    commands[answers].add_argument("--each-document", action="store_true", help="search only the question's document")
    commands[speed].add_argument("--pages", type=int, default=100_000)
    commands[speed].add_argument("--questions", type=Path, action="append", default=[])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        options.run(options, options.out or Path(scratch))


if __name__ == "__main__":
    main()
