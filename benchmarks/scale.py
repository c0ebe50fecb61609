"""How time and memory grow: python benchmarks/scale.py FOLDER [files|pages|scan...]

The inputs are cut and joined from the PDFs in FOLDER, which should have a text layer.
"""

import io
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

import pypdfium2
from processes import ingest

SCAN_PAGES = 100


def pages_of(folder):
    documents = [pypdfium2.PdfDocument(path) for path in sorted(folder.rglob("*.pdf"))]
    return [(document, index) for document in documents for index in range(len(document))]


def joined(pages):
    document, buffer = pypdfium2.PdfDocument.new(), io.BytesIO()
    for source in dict.fromkeys(source for source, _ in pages):
        document.import_pages(source, [index for other, index in pages if other is source])
    document.save(buffer)
    return buffer.getvalue()


def many_files(room, pages, count):
    singles = [joined([page]) for page in pages[:: max(1, len(pages) // 200)]]
    for number, data in enumerate(islice(cycle(singles), count)):
        file = room / f"{number // 100}" / f"{number}.pdf"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(data + b"\n%%%d\n" % number)  # a comment, so that no file is a duplicate


def long_file(room, pages, count):
    room.mkdir()
    sample = pypdfium2.PdfDocument(joined(pages[:: max(1, len(pages) // 500)][:500]))
    document = pypdfium2.PdfDocument.new()
    while len(document) < count:
        document.import_pages(sample, list(range(min(len(sample), count - len(document)))))
    document.save(room / "long.pdf")


def long_scan(room, pages, count):
    room.mkdir()
    first, *rest = (
        document[index].render(scale=200 / 72, grayscale=True).to_pil()
        for document, index in islice(cycle(pages), count)
    )
    first.save(room / "scan.pdf", save_all=True, append_images=rest, resolution=200)


def report(label, make, pages, count):
    with tempfile.TemporaryDirectory() as folder:
        room, out = Path(folder, "room"), Path(folder, "out")
        make(room, pages, count)
        cost = ingest(room, out, watch_memory=True)
        print(
            f"{count:,} {label}: {cost.seconds:.1f} s, {cost.cores_busy:.2f} cores busy,"
            f" coordinator {cost.own_mb:.0f} MB, largest worker {cost.child_mb:.0f} MB,"
            f" store {(out / 'room.sqlite').stat().st_size / 2**20:.0f} MB;"
            f" unchanged {ingest(room, out).seconds:.1f} s",
            flush=True,
        )
    return cost.seconds


def main(folder, wanted):
    pages = pages_of(folder)
    for label, make, small in (("files", many_files, 2000), ("pages", long_file, 500)):
        if label in wanted:
            less, more = (report(label, make, pages, count) for count in (small, 10 * small))
            print(f"ten times the {label} take {more / less:.1f} times as long")
    if "scan" in wanted:
        report("scanned pages in one file", long_scan, pages, SCAN_PAGES)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or ["files", "pages", "scan"])
