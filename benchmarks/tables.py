"""How well tables are found, and what finding them costs.

    python benchmarks/tables.py truth FOLDER TRUTH    PDFs against structure files in the format of ICDAR 2013
    python benchmarks/tables.py scans FILE:PAGES...   pages read as they are, against the same pages rasterised
    python benchmarks/tables.py cost FOLDER           CPU time with and without the search for tables

TRUTH holds NAME.xml for each NAME.pdf, and may hold other valid readings as NAME.*.xml.
"""

import argparse
import io
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from statistics import fmean
from xml.etree import ElementTree

import pypdfium2

import dd_agents
from dd_agents.model import Merge, Table

DPI = 300
ROUNDS = 3

Grid = dict[tuple[int, int], tuple[int, str]]
"""For each place that a filled cell covers, a number for the cell, and its letters and digits."""


def read(file: Path | bytes, **settings: object) -> list[Table]:
    document = dd_agents.extract(file, ocr_backend="tesseract", **settings)
    return [table for page in document.pages for table in page.tables]


def grid_of(cells: Iterable[tuple[Merge, str]]) -> Grid:
    return {
        (area.row + row, area.column + column): (number, essence)
        for number, (area, text) in enumerate(cells)
        if (essence := "".join(filter(str.isalnum, text)).upper())
        for row in range(area.rows)
        for column in range(area.columns)
    }


def found_cells(table: Table) -> Iterator[tuple[Merge, str]]:
    merged = {(merge.row, merge.column): merge for merge in table.merged}
    for row, texts in enumerate(table.rows):
        for column, text in enumerate(texts):
            yield merged.get((row, column), Merge(row, column, 1, 1)), text or ""


def labelled_cells(region: ElementTree.Element) -> Iterator[tuple[Merge, str]]:
    for cell in region.iter("cell"):
        row, column = int(cell.attrib["start-row"]), int(cell.attrib["start-col"])
        last_row, last_column = int(cell.get("end-row", row)), int(cell.get("end-col", column))
        yield Merge(row, column, last_row - row + 1, last_column - column + 1), cell.findtext("content") or ""


def neighbours(grids: Iterable[Grid]) -> Counter[tuple[int, str, str]]:
    """Each filled cell with the next filled one along its row, and down its column."""
    counts: Counter[tuple[int, str, str]] = Counter()
    for grid in grids:
        for axis in (0, 1):
            latest: dict[int, tuple[int, str]] = {}
            pairs = set()
            for place, cell in sorted(grid.items()):
                if (before := latest.get(place[axis], cell)) != cell:
                    pairs.add((before, cell))
                latest[place[axis]] = cell
            counts.update((axis, before[1], after[1]) for before, after in pairs)
    return counts


def against_truth(folder: Path, truth: Path) -> None:
    scores = []
    for pdf in sorted(folder.glob("*.pdf")):
        readings = [
            neighbours(grid_of(labelled_cells(region)) for region in ElementTree.parse(path).iter("region"))
            for path in sorted(truth.glob(f"{pdf.stem}.*xml"))
        ]
        if readings:
            found = neighbours(grid_of(found_cells(table)) for table in read(pdf, ocr="never"))
            hits = [((found & reading).total(), reading.total()) for reading in readings]
            scores.append(max(((hit / max(found.total(), 1), hit / max(total, 1)) for hit, total in hits), key=sum))
            print(f"{pdf.name}: precision {scores[-1][0]:.3f}, recall {scores[-1][1]:.3f}")
    precision, recall = map(fmean, zip(*scores, strict=True))
    f1 = 2 * precision * recall / (precision + recall or 1)
    print(f"{len(scores)} documents: precision {precision:.3f}, recall {recall:.3f}, F1 {f1:.3f}")


def rasterised(file: str, number: int) -> bytes:
    buffer = io.BytesIO()
    picture = pypdfium2.PdfDocument(file)[number - 1].render(scale=DPI / 72, grayscale=True).to_pil()
    picture.save(buffer, "PNG", dpi=(DPI, DPI))
    return buffer.getvalue()


def by_place(tables: list[Table]) -> dict[tuple[int, int, int], str]:
    return {
        (index, area.row, area.column): text
        for index, table in enumerate(tables)
        for area, text in found_cells(table)
        if text
    }


def against_scans(selections: list[str]) -> None:
    same = total = 0
    for file, _, numbers in (selection.rpartition(":") for selection in selections):
        for number in numbers.split(","):
            native, scanned = by_place(read(Path(file), pages=number)), by_place(read(rasterised(file, int(number))))
            for place in sorted(native.keys() | scanned.keys()):
                total += 1
                if native.get(place) == scanned.get(place):
                    same += 1
                else:
                    print(f"{Path(file).name} page {number} {place}: {native.get(place)!r}, {scanned.get(place)!r}")
    print(f"{same} of {total} filled cells have the same text in the same place")


def cost(folder: Path) -> None:
    files = sorted(folder.rglob("*.pdf"))
    best = {True: float("inf"), False: float("inf")}
    pages = 0
    for tables in (True, False) * ROUNDS:
        start = time.process_time()
        pages = sum(len(dd_agents.extract(file, ocr="never", tables=tables).pages) for file in files)
        best[tables] = min(best[tables], time.process_time() - start)
    each = 1000 * (best[True] - best[False]) / pages
    print(f"{pages} pages: tables add {each:.2f} ms a page, a ratio of {best[True] / best[False]:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=["truth", "scans", "cost"])
    parser.add_argument("inputs", nargs="+")
    arguments = parser.parse_args()
    if arguments.measure == "scans":
        against_scans(arguments.inputs)
    else:
        {"truth": against_truth, "cost": cost}[arguments.measure](*map(Path, arguments.inputs))


if __name__ == "__main__":
    main()
