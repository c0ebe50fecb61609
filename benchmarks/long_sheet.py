"""Ingest one very long ledger, and time each kind of reply from it.

    python benchmarks/long_sheet.py [ROWS] [--xlsx] [--keep FOLDER]

Times are CPU seconds. A reply is timed once, on rows that no earlier one has touched, after a first call has loaded
the code. In a workbook the rows are shared among sheets of a million.
"""

import argparse
import csv
import random
import tempfile
import time
from datetime import date, timedelta
from itertools import islice
from pathlib import Path

import psutil
import xlsxwriter
from processes import DD_AGENTS, ingest, measure

import dd_agents

HEADER = ["Invoice", "Date", "Customer", "Amount", "Currency", "State"]
SHEET_ROWS = 1_000_000


def entry(number):
    chance = random.Random(number)
    day, amount = date(2030, 1, 1) + timedelta(chance.randrange(700)), round(chance.uniform(1, 1e5), 2)
    state = chance.choice(["open", "paid"])
    return [f"INV-{number:08}", str(day), f"Customer {chance.randrange(3000)} Ltd", amount, "GBP", state]


def invent(file, rows):
    entries = map(entry, range(rows))
    if file.suffix == ".csv":
        with file.open("w", newline="") as stream:
            csv.writer(stream).writerow(HEADER)
            csv.writer(stream).writerows(entries)
        return
    with xlsxwriter.Workbook(file, {"constant_memory": True}) as workbook:
        for _ in range(0, rows, SHEET_ROWS):
            sheet = workbook.add_worksheet()
            sheet.write_row(0, 0, HEADER)
            for row, cells in enumerate(islice(entries, SHEET_ROWS), 1):
                sheet.write_row(row, 0, cells)


def replies(room, path, number):
    """Each kind of call about one row, and what its answer must say."""
    invoice, day, customer, *_ = entry(number)
    quote = f"{invoice} {day} {customer}"
    offset = number % SHEET_ROWS * 60
    return {
        "get_page_content": lambda: "INV-" in room.get_page_content(path, offset=offset)["pages"][0]["text"],
        "get_tables": lambda: room.get_tables(path, offset=number)["tables"][0]["rows"],
        "search, one row": lambda: invoice in room.search(invoice)["hits"][0]["text"],
        "search, every row": lambda: room.search("customer paid")["hits"],
        "search_in_file, one row": lambda: room.search_in_file(path, invoice)["total_matches"] == 1,
        "search_in_file, every row": lambda: room.search_in_file(path, "GBP")["matches"],
        "quote": lambda: room.verify_citation(path, quote)["found"],
        "quote, no file named": lambda: room.verify_citation("", quote)["found"],
        "quote, altered": lambda: room.verify_citation(path, quote.replace("Ltd", "plc"))["nearest"],
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", type=int, nargs="?", default=4_000_000)
    parser.add_argument("--xlsx", action="store_true")
    parser.add_argument("--keep", type=Path, help="for the file and the store, which a later run uses again")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        file, out = folder / "room" / ("ledger.xlsx" if options.xlsx else "ledger.csv"), folder / "out"
        if not file.exists():
            file.parent.mkdir(parents=True)
            invent(file, options.rows)
        cost = ingest(file.parent, out, watch_memory=True)
        sizes = f"{file.stat().st_size / 1e6:.0f} MB, store {(out / 'room.sqlite').stat().st_size / 1e6:.0f} MB"
        print(f"{options.rows:,} rows, {sizes}")
        print(f"ingest: {cost.seconds * cost.cores_busy:.0f} s, {cost.own_mb:.0f} MB, worker {cost.child_mb:.0f} MB")
        room = dd_agents.Room.open(out)
        for call in replies(room, file.name, options.rows // 3).values():
            call()
        for name, call in replies(room, file.name, options.rows - 5_000).items():
            start = time.process_time()
            assert call(), name
            print(f"{name}: {time.process_time() - start:.3f} s")
        print(f"after these replies: {psutil.Process().memory_info().rss / 2**20:.0f} MB", flush=True)
        cost = measure(*DD_AGENTS, "export", "markdown", "--out", out, "--output", "-", watch_memory=True)
        print(f"export markdown: {cost.seconds * cost.cores_busy:.0f} s, {cost.own_mb:.0f} MB")


if __name__ == "__main__":
    main()
