"""Compare our Word and slide readers with anydoc and markitdown alone: the words that they keep, and their CPU time.

    python benchmarks/office.py FOLDER

It takes every .docx and .pptx in FOLDER, then times one very long contract and one very long deck of its own making.
"""

import io
import re
import sys
import tempfile
import time
import zipfile
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path

import anydoc
import docx
import pptx
from lxml import etree

from dd_agents.extraction.formats.slides import reader as slides
from dd_agents.extraction.formats.word import reader as word
from dd_agents.extraction.reader import Request

PARTS = {
    "body": r"word/document\d*\.xml",
    "notes": r"word/(foot|end)notes\.xml",
    "headers and footers": r"word/(header|footer)\d*\.xml",
    "comments": r"word/comments\.xml|ppt/comments/[^/]*\.xml",
    "slides": r"ppt/slides/[^/]*\.xml",
    "speaker notes": r"ppt/notesSlides/[^/]*\.xml",
}
WORDS = re.compile(r"[^\W\d_]{3,}")
SENTENCE = "The supplier shall keep proper records of the work done and make them available on request. "


def ours(path: Path) -> str:
    format = path.suffix[1:].lower()
    reading = (word if format == "docx" else slides).read(Request(path=path, format=format))
    return "\n".join(block.text for page in reading.pages for block in page.blocks)


def markitdown_alone(path: Path) -> str:
    from markitdown import StreamInfo, converters  # after dd_agents, which turns onnxruntime's telemetry off

    converter = converters.DocxConverter if path.suffix.lower() == ".docx" else converters.PptxConverter
    return converter().convert(io.BytesIO(path.read_bytes()), StreamInfo()).markdown


READERS: dict[str, Callable[[Path], str]] = {
    "dd-agents": ours,
    "anydoc": anydoc.to_markdown,
    "markitdown": markitdown_alone,
}


def stored_words(path: Path) -> dict[str, set[str]]:
    """The distinct words of each kind of part, straight from the XML."""
    found: dict[str, set[str]] = defaultdict(set)
    with zipfile.ZipFile(path) as package:
        for name in package.namelist():
            for kind in (kind for kind, pattern in PARTS.items() if re.fullmatch(pattern, name)):
                root = etree.fromstring(package.read(name), etree.XMLParser(resolve_entities=False))
                for paragraph in root.iter("{*}p", "{*}cm"):
                    pieces = paragraph.iter("{*}t", "{*}text", "{*}tab", "{*}ptab", "{*}br", "{*}noBreakHyphen", "{*}p")
                    found[kind].update(WORDS.findall("".join(piece.text or " " for piece in pieces)))
                for deletion in root.iter("{*}del"):
                    found["deletions"].update(WORDS.findall("".join(deletion.itertext("{*}delText", with_tail=False))))
    # A word that the body has too would be found whether or not its own part was read.
    main = found["body"] | found["slides"]
    return {kind: words if kind in ("body", "slides") else words - main for kind, words in found.items()}


def timed(reader: Callable[[Path], str], path: Path) -> tuple[str | None, float]:
    start = time.process_time()
    try:
        return reader(path), time.process_time() - start
    except Exception:  # noqa: BLE001  (a refusal is a result)
        return None, time.process_time() - start


def compare(paths: list[Path]) -> None:
    stored = {path: stored_words(path) for path in paths}
    totals = sum((Counter({kind: len(words) for kind, words in each.items()}) for each in stored.values()), Counter())
    print(f"{len(paths)} files; words:", ", ".join(f"{kind} {count}" for kind, count in totals.items()))
    for name, reader in READERS.items():
        for path in {path.suffix: path for path in paths}.values():
            timed(reader, path)  # so that imports are not counted
        kept: Counter[str] = Counter()
        seconds = failures = 0.0
        for path in paths:
            text, spent = timed(reader, path)
            seconds, failures = seconds + spent, failures + (text is None)
            words = set(WORDS.findall(re.sub(r"[*~]|</?u>", "", text or "")))
            kept.update({kind: len(words & expected) for kind, expected in stored[path].items()})
        shares = ", ".join(f"{kind} {kept[kind] / count:.1%}" for kind, count in totals.items())
        print(f"{name}: {seconds:.2f} s, {failures:.0f} failed; {shares}")


def long_contract(path: Path, paragraphs: int = 60_000) -> Path:
    document = docx.Document()
    paragraph = document.add_paragraph(style="List Number")
    for _ in range(6):
        run = paragraph.add_run(SENTENCE[:40])
        run.font.name, run.font.size, run.bold = "Arial", 130_000, False
    document.save(buffer := io.BytesIO())
    with zipfile.ZipFile(buffer) as source, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as target:
        for name in source.namelist():
            content = source.read(name)
            if name == "word/document.xml":
                content = re.sub(rb"<w:p>.*</w:p>", lambda match: match[0] * paragraphs, content)
            target.writestr(name, content)
    return path


def long_deck(path: Path, count: int = 1000) -> Path:
    deck = pptx.Presentation()
    for number in range(count):
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = f"Slide {number}", "\n".join([SENTENCE] * 8)
        slide.notes_slide.notes_text_frame.text = SENTENCE
    deck.save(str(path))
    return path


def main(folder: Path) -> None:
    files = sorted(path for path in folder.rglob("*") if path.suffix.lower() in (".docx", ".pptx"))
    compare([path for path in files if zipfile.is_zipfile(path)])
    with tempfile.TemporaryDirectory() as scratch:
        for path in (long_contract(Path(scratch, "contract.docx")), long_deck(Path(scratch, "deck.pptx"))):
            for name in ("dd-agents", "anydoc"):
                text, seconds = timed(READERS[name], path)
                print(
                    f"{path.name}, {name}: {seconds:.2f} s,", "refused" if text is None else f"{len(text):,} characters"
                )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
