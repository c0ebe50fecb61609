import io
import subprocess
from contextlib import contextmanager
from typing import NamedTuple

import openpyxl
import pypdfium2
import pytest
from playwright.sync_api import sync_playwright
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas
from review import browsing, deal
from review.pages import HOSTILE, LINES, SIZE, contract
from rooms import COMMAND, archive, ingest, make_room, pdf


class Server(NamedTuple):
    link: str
    origin: str
    token: str
    pid: int


def scan_of(data):
    picture = pypdfium2.PdfDocument(data)[0].render(scale=4, grayscale=True).to_pil()
    buffer = io.BytesIO()
    canvas = Canvas(buffer, pagesize=SIZE, invariant=True)
    canvas.drawImage(ImageReader(picture), 0, 0, *SIZE)
    canvas.save()
    return buffer.getvalue()


def ledger():
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Debtors", None, "Due"])
    book.active.merge_cells("A1:B1")
    for number in range(2, 4001):
        book.active.append([f"Customer {number}", "Warranty claim" if number == 3900 else "Trade", number])
    book.save(buffer)
    return buffer.getvalue()


@pytest.fixture(scope="session")
def room(tmp_path_factory):
    base = tmp_path_factory.mktemp("review")
    files = {
        "Contracts/native.pdf": contract(),
        **{f"Contracts/turned {angle}.pdf": contract(angle) for angle in (90, 180, 270)},
        "Contracts/scan.pdf": scan_of(contract()),
        "Contracts/bundle.zip": archive({"inner/member.pdf": contract(title="In a bundle")}),
        "Finance/locked.pdf": pdf("Salaries", encrypt="secret"),
        "Finance/ledger.xlsx": ledger(),
        "Finance/long.pdf": pdf(
            *(f"Sheet {n} of the annex." + " An earn-out applies." * (n == 70) for n in range(1, 81))
        ),
        f"Odd/{HOSTILE}\u202e\r.txt": f"{LINES[2]} {HOSTILE}",
        "Odd/zero.pdf": b"",
        **{f"Payslips/{number}.txt": f"Payslip {number}" for number in range(1, 451)},
    }
    return ingest(make_room(base / "Atlas", files), base / "out")


@pytest.fixture(scope="session")
def serve():
    @contextmanager
    def serve(out, *options, env=None):
        command = [*COMMAND, "review", "--out", str(out), *options]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=env) as process:
            try:
                link = process.stdout.readline().strip()
                yield Server(link, *link.split("/#token="), process.pid)
            finally:
                process.terminate()

    return serve


@pytest.fixture(scope="session")
def server(room, serve):
    with serve(room.store.folder, "--port", "0") as running:
        yield running


@pytest.fixture(scope="session")
def deal_room(tmp_path_factory):
    """A room that was ingested twice, with the seller's changes in between."""
    return deal.ingest_twice(tmp_path_factory.mktemp("deal"))


@pytest.fixture(scope="session")
def deal_server(deal_room, serve):
    with serve(deal_room.store.folder, "--port", "0") as running:
        yield running


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright, browsing.launch(playwright) as running:
        yield running


@pytest.fixture(scope="module")
def context(browser, server):
    with browsing.signed_in(browser, server) as context:
        yield context


@pytest.fixture(scope="module")
def deal_context(browser, deal_server):
    with browsing.signed_in(browser, deal_server) as context:
        yield context


@pytest.fixture
def page(context, server):
    with browsing.watched_tab(context, server) as page:
        yield page


@pytest.fixture
def tab(deal_context, deal_server):
    """As `page`, on the room that has changed."""
    with browsing.watched_tab(deal_context, deal_server) as page:
        yield page
