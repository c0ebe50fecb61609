"""Time large sheets through the whole of `dd-agents ingest`, beside anydoc, each as a process of its own.

    python benchmarks/sheets.py [FOLDER]

Reads the xlsx files in FOLDER, or without it invented sheets of 500,000 cells. The best of three runs counts.
"""

import random
import resource
import subprocess
import sys
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path

import xlsxwriter

ROWS, COLUMNS, RUNS = 50_000, 10, 3
ANYDOC = "import anydoc, sys; anydoc.to_markdown(sys.argv[1])"


def invent(folder: Path) -> None:
    chance = random.Random(1)
    with xlsxwriter.Workbook(folder / "numbers.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        for row in range(ROWS):
            sheet.write_row(row, 0, [round(chance.uniform(0, 1e6), 2) for _ in range(COLUMNS)])
    with xlsxwriter.Workbook(folder / "ledger.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        for column, code in enumerate(["dd/mm/yyyy", "000000", "[$£-809]#,##0.00", "#,##0;(#,##0)", "0.0%"]):
            sheet.set_column(column, column, 14, workbook.add_format({"num_format": code}))
        for row in range(ROWS):
            amount = round(chance.uniform(-1e4, 1e5), 2)
            figures = [date(2030, 1, 1) + timedelta(chance.randrange(700)), chance.randrange(900), amount, -amount]
            words = [f"INV-{row:07d}", f"Customer {chance.randrange(3000)} Ltd", chance.choice(["open", "paid"]), "GBP"]
            sheet.write_row(row, 0, [*figures, chance.random(), *words, row])


def measure(command: list[str | Path]) -> tuple[float, float] | None:
    """Wall and CPU seconds, or None if the command fails."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    if subprocess.run(command, capture_output=True).returncode:
        return None
    wall, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    return wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def compare(file: Path, scratch: Path) -> str:
    ingest = [
        Path(sys.executable).with_name("dd-agents"),
        "ingest",
        file,
        "--ocr",
        "never",
        "--ocr-backend",
        "tesseract",
    ]
    ours, theirs = [], []
    for _ in range(RUNS):
        ours.append(measure([*ingest, "--out", tempfile.mkdtemp(dir=scratch)]))
        theirs.append(measure([sys.executable, "-c", ANYDOC, file]))
    if None in ours or None in theirs:
        return f"{file.name}: {'dd-agents' if None in ours else 'anydoc'} failed"
    (wall, cpu), (their_wall, their_cpu) = (map(min, zip(*runs, strict=True)) for runs in (ours, theirs))
    return (
        f"{file.name}: ours {wall:.2f} s ({cpu:.2f} CPU), anydoc {their_wall:.2f} s ({their_cpu:.2f} CPU): "
        f"{their_wall / wall:.2f}x ({their_cpu / cpu:.2f}x by CPU)"
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        folder = Path(sys.argv[1]) if sys.argv[1:] else scratch
        if folder == scratch:
            invent(scratch)
        for file in sorted(folder.rglob("*.xlsx")):
            print(compare(file, scratch), flush=True)


if __name__ == "__main__":
    main()
