"""Honest and misleading quotes, made from the sentences of real contracts, and the verdicts that they get.

python benchmarks/misleading.py CONTRACTS
"""

import random
import re
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise

import dd_agents
from dd_agents.citations.verify import QuoteChecker
from dd_agents.model import Document

# Sentences are picked by a rule of their own, so that the product's is not judged by itself.
SENTENCE = re.compile(
    r"(?:^|(?<=[a-z]{4}\. )|(?<=^\([a-z]\) )|(?<=\d\.\d ))(?:The|Each|If|Any|In|This|All|No|Neither|Such) "
    r"[^.*\[]{60,500}[a-z]{3}\.(?= [A-Z]|$)"
)
NEGATION = re.compile(r" (shall|will|may) not (?=\w+ \w+)")
OF_EACH_KIND = 10  # from one contract


def quotes(document: Document) -> Iterator[tuple[str, str]]:
    texts = [block.text for page in document.pages for block in page.blocks if block.layer == "body"]
    sentences = [sentence for text in texts for sentence in SENTENCE.findall(text)]
    for sentence in sentences:
        yield "A whole sentence", sentence
        if negation := NEGATION.search(sentence):
            yield "An ellipsis for `not`", NEGATION.sub(r" \1 ... ", sentence, count=1)
            yield "The words after `shall not`", sentence[negation.end() :]
    for first, second in pairwise(sentences):
        opening, close = " ".join(first.split()[:7]), " ".join(second.split()[-7:])
        if not any(opening in sentence and close in sentence for sentence in sentences):
            yield "The start of one sentence and the end of another", f"{opening} ... {close}"
    for lead_in, following in pairwise(texts):
        if re.search(r"(?:shall|will) not[^.:;]{0,80}:$", lead_in) and (
            item := re.match(r"\(\w+\) (.{30,120}?) ", following)
        ):
            yield "An item under `shall not:`", item[1]


def main(folder: str) -> None:
    chance, verdicts = random.Random(1), defaultdict(Counter)
    with (
        tempfile.TemporaryDirectory() as out,
        dd_agents.ingest(folder, out, ocr="never", ocr_backend="tesseract") as room,
    ):
        for document in room.documents():
            checker, by_kind = QuoteChecker(document), defaultdict(list)
            for kind, quote in quotes(document):
                by_kind[kind].append(quote)
            for kind, made in by_kind.items():
                chosen = chance.sample(made, min(OF_EACH_KIND, len(made)))
                verdicts[kind].update(checker.verify(quote)["verdict"] for quote in chosen)
    print("| Quote | `verified` | `check` | `failed` |\n|---|--:|--:|--:|")
    for kind, counts in verdicts.items():
        print(f"| {kind} | {counts['verified']} | {counts['check']} | {counts['failed']} |")


if __name__ == "__main__":
    main(sys.argv[1])
