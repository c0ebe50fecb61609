"""Ingest one very long ledger, and time each kind of reply from it.

    python benchmarks/long_sheet.py [ROWS] [--xlsx] [--keep FOLDER]

Times are CPU seconds. A reply is timed once, on rows that no earlier one has touched, after a first call has loaded
the code. In a workbook the rows are shared among sheets of a million, and have two more cells: an amount that
its format rounds, and a text that no other row has.
"""

import argparse
import csv
import io
import random
import re
import tempfile
import time
import zipfile
from datetime import date, timedelta
from itertools import chain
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
    return [f"INV-{number:08}", day, f"Customer {chance.randrange(3000)} Ltd", amount, "GBP", state]


def invent_csv(file, rows):
    with file.open("w", newline="") as stream:
        csv.writer(stream).writerow(HEADER)
        csv.writer(stream).writerows(map(entry, range(rows)))


def invent_workbook(file, rows):
    """As Excel saves it, which XlsxWriter can do only by holding every cell. So it gives just the other parts."""
    starts, empty, strings = range(0, rows, SHEET_ROWS), io.BytesIO(), {}
    with xlsxwriter.Workbook(empty) as workbook:
        looks = [workbook.add_format({"num_format": code}) for code in ("yyyy-mm-dd", "#,##0.00")]
        for sheet in [workbook.add_worksheet() for _ in starts]:
            sheet.write(0, 0, "", looks[0])
            sheet.write(0, 1, "shared", looks[1])

    def cell(address, value):
        if isinstance(value, str):
            return f'<c r="{address}" t="s"><v>{strings.setdefault(value, len(strings))}</v></c>'
        style, number = (1, (value - date(1899, 12, 30)).days) if isinstance(value, date) else (2, value)
        return f'<c r="{address}" s="{style}"><v>{number}</v></c>'

    def sheet_rows(start):
        entries = map(entry, range(start, min(start + SHEET_ROWS, rows)))
        longer = ([*one, one[3] * 0.19, f"Delivery of order {one[0][:3:-1]} to site"] for one in entries)
        for row, values in enumerate(chain([[*HEADER, "VAT", "Memo"]], longer), 1):
            cells = (cell(f"{letter}{row}", value) for letter, value in zip("ABCDEFGH", values, strict=True))
            yield f'<row r="{row}" spans="1:8">{"".join(cells)}</row>'

    def write(name, container, items):
        head, _, tail = re.split(rf"(?s)(?<=>)(<{container}[ >].*</{container}>)", parts.pop(name).decode())
        with io.TextIOWrapper(package.open(name, "w"), "utf-8") as stream:
            stream.writelines(chain([head], items, [tail]))

    with zipfile.ZipFile(empty) as source:
        parts = {name: source.read(name) for name in source.namelist()}
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as package:
        for number, start in enumerate(starts, 1):
            write(f"xl/worksheets/sheet{number}.xml", "row", sheet_rows(start))
        write("xl/sharedStrings.xml", "si", (f"<si><t>{text}</t></si>" for text in strings))
        for name, data in parts.items():
            package.writestr(name, data)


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
        "quote, absent": lambda: not room.verify_citation(path, f"The lease of site {number} has ended")["found"],
        "quote, absent but of common words": lambda: not room.verify_citation(path, f"{customer} GBP paid")["found"],
        "quote, pieces of two rows": lambda: not room.verify_citation(path, f"GBP paid INV … {day} plc")["found"],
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
            (invent_workbook if options.xlsx else invent_csv)(file, options.rows)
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
