"""Compare our OCR with the `tesseract` program on scans made from born-digital PDFs, whose own text is the truth.

    python benchmarks/ocr.py FOLDER [--pages 24] [--seed 1] [--languages eng] [--poor] [--figures] [--alone]

It prints F1 over the bag of words and over the bag of tokens that hold a digit, CPU seconds a page, and how well the
doubt that we report matches the errors that we make.
"""

import argparse
import io
import os
import re
import subprocess
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from dd_agents.config.threads import use_one_thread

use_one_thread()

import numpy as np  # noqa: E402
import pypdfium2  # noqa: E402
from PIL import Image, ImageFilter  # noqa: E402

from dd_agents.config.deal import make_settings  # noqa: E402
from dd_agents.extraction.ocr import cascade, problems  # noqa: E402
from dd_agents.extraction.ocr.result import OcrResult  # noqa: E402


class Scanner(NamedTuple):
    dpi: int
    bilevel: bool
    blur: float  # in points
    noise: float


OFFICE = [Scanner(dpi, bilevel, 0.15, 7) for dpi in (300, 200) for bilevel in (True, False)]
POOR = [
    Scanner(*row) for row in ((150, True, 0.3, 12), (100, False, 0.4, 10), (110, True, 0.3, 15), (80, False, 0.5, 12))
]


class Reading(NamedTuple):
    truth: str
    ours: OcrResult
    theirs: str

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.ours.words if word.layer != "deleted")


def pages(
    folder: Path, count: int, figures: bool, chance: np.random.Generator
) -> Iterator[tuple[pypdfium2.PdfPage, str]]:
    """A page from each file in turn: any with text, or with `figures` one that is a fifth digits."""
    files = [folder] if folder.is_file() else sorted(folder.rglob("*.pdf"))
    documents = [pypdfium2.PdfDocument(files[index]) for index in chance.permutation(len(files))[:count]]
    waiting = [(document, iter(chance.permutation(len(document)).tolist())) for document in documents]
    while waiting and count:
        document, numbers = waiting.pop(0)
        for number in numbers:
            text = document[number].get_textpage().get_text_bounded().replace("\x02", "-")
            if len(text) > 300 and (not figures or sum(map(str.isdigit, text)) > 0.2 * len(text)):
                yield document[number], text
                waiting.append((document, numbers))
                count -= 1
                break


def scan(image: Image.Image, scanner: Scanner, chance: np.random.Generator, skew: float = 1.5) -> Image.Image:
    """Pass a page that was drawn at 300 dpi through a scanner."""
    image = image.rotate(chance.uniform(-skew, skew), Image.Resampling.BICUBIC, fillcolor=255)
    image = image.filter(ImageFilter.GaussianBlur(scanner.blur * 300 / 72))
    image = image.resize([side * scanner.dpi // 300 for side in image.size], Image.Resampling.BOX)
    shades = np.asarray(image) * 0.95 + chance.normal(0, scanner.noise, (image.height, image.width))
    if scanner.bilevel:
        return Image.fromarray((shades > 165).astype(np.uint8) * 255)
    jpeg = io.BytesIO()
    Image.fromarray(shades.clip(0, 255).astype(np.uint8)).save(jpeg, "JPEG", quality=50)
    return Image.open(jpeg).copy()


def tesseract(image: Image.Image, dpi: int, languages: str) -> str:
    """At 300 dpi, as its manual advises."""
    data = io.BytesIO()
    image.resize([side * 300 // dpi for side in image.size], Image.Resampling.BICUBIC).save(data, "PPM")
    command = ["tesseract", "-", "-", "--dpi", "300", "-l", languages]
    return subprocess.run(command, input=data.getvalue(), capture_output=True, check=True).stdout.decode()


def bag(text: str, digits: bool = False) -> Counter[str]:
    tokens = re.findall(r"[^\W_]+(?:[.,]\d+)*", text.upper())
    return Counter(token for token in tokens if not digits or re.search(r"\d", token))


def f1(pairs: list[tuple[str, str]], digits: bool = False) -> float:
    bags = [(bag(read, digits), bag(truth, digits)) for read, truth in pairs]
    return 2 * sum((a & b).total() for a, b in bags) / max(1, sum(a.total() + b.total() for a, b in bags))


def report_doubt(readings: list[Reading]) -> None:
    wrong, seen = Counter[bool](), Counter[bool]()
    for reading in readings:
        truth = bag(reading.truth)
        for word in reading.ours.words:
            seen[word.doubtful] += 1
            wrong[word.doubtful] += bool(bag(word.text) - truth)
    for doubtful, name in ((True, "marked doubtful"), (False, "not marked")):
        print(f"words {name}: {seen[doubtful]:,}, of which wrong {wrong[doubtful] / max(1, seen[doubtful]):.1%}")
    print("page  word F1  doubtful share  gap")
    rows = [(f1([(one.text, one.truth)]), problems.doubtful_share(one.ours.words), one.ours) for one in readings]
    for number, (score, share, result) in enumerate(sorted(rows, key=lambda row: row[0]), 1):
        if score < 0.98 or result.problems:
            print(f"{number:4}  {score:7.3f}  {share:14.3f}  {', '.join(problem.code for problem in result.problems)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--pages", type=int, default=24)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--languages", default="eng")
    parser.add_argument("--poor", action="store_true", help="scan coarsely, with blur and noise")
    parser.add_argument("--figures", action="store_true", help="take only pages that are full of figures")
    parser.add_argument("--alone", action="store_true", help="do not run the tesseract program")
    arguments = parser.parse_args()
    settings = make_settings(languages=arguments.languages, ocr_backend="tesseract")
    chance = np.random.default_rng(arguments.seed)
    scanners = POOR if arguments.poor else OFFICE
    readings, our_seconds, their_seconds = [], 0.0, 0.0
    for index, (page, truth) in enumerate(pages(arguments.folder, arguments.pages, arguments.figures, chance)):
        scanner = scanners[index % len(scanners)]
        image = scan(page.render(scale=300 / 72, grayscale=True).to_pil().convert("L"), scanner, chance)
        start = sum(os.times()[:4])
        ours = cascade.read_image(image, (scanner.dpi, scanner.dpi), settings)
        our_seconds += sum(os.times()[:4]) - start
        start = sum(os.times()[2:4])
        theirs = "" if arguments.alone else tesseract(image, scanner.dpi, "+".join(settings.ocr_languages))
        their_seconds += sum(os.times()[2:4]) - start
        readings.append(Reading(truth, ours, theirs))
    if not readings:
        raise SystemExit(f"{arguments.folder} has no PDF page with such text")
    print(f"{len(readings)} pages     words  numbers  CPU s a page")
    sides = [("dd-agents", [one.text for one in readings], our_seconds)]
    sides += [] if arguments.alone else [("tesseract", [one.theirs for one in readings], their_seconds)]
    for name, texts, seconds in sides:
        pairs = [(text, one.truth) for text, one in zip(texts, readings, strict=True)]
        print(f"{name:11} {f1(pairs):.4f}   {f1(pairs, True):.4f}  {seconds / len(readings):12.2f}")
    if not arguments.alone:
        print(f"{their_seconds / our_seconds:.1f} times as fast")
    report_doubt(readings)


if __name__ == "__main__":
    main()
