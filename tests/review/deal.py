"""A small room with one of everything that a reviewer meets, before and after the seller changed it."""

import io
import shutil
from email.message import EmailMessage

import openpyxl
from openpyxl.comments import Comment
from reportlab.pdfgen.canvas import Canvas
from rooms import archive, ingest, make_room, pdf

SUPPLY = "Contracts/Supply.docx"
REPEATED = "Notice must be given in writing."
CONTROL = "If there is a change of control of the Supplier, the Customer may terminate this Agreement at once."
DEEP = "/".join(["Gesellschaft", "Organe", "Beirat", "Sitzungen", "2031", "Quartal 1", "Protokolle"])
LONG_LINES = [
    "The Supplier shall keep the goods insured against every usual risk",
    "until they have been delivered to the warehouse of the Customer.",
]
_W = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
_SCHEMAS = "http://schemas.openxmlformats.org/package/2006"
_BY = 'w:author="Seller" w:date="2031-05-04T10:00:00Z"'


def run(text):
    return f'<w:r><w:t xml:space="preserve">{text}</w:t></w:r>'


def word(paragraphs):
    body = "".join(f"<w:p>{text if text.startswith('<') else run(text)}</w:p>" for text in paragraphs)
    main = "application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"
    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument"
    return archive(
        {
            "[Content_Types].xml": f'<Types xmlns="{_SCHEMAS}/content-types">'
            f'<Override PartName="/word/document.xml" ContentType="{main}"/></Types>',
            "_rels/.rels": f'<Relationships xmlns="{_SCHEMAS}/relationships">'
            f'<Relationship Id="r" Type="{kind}" Target="word/document.xml"/></Relationships>',
            "word/document.xml": f'<w:document xmlns:w="{_W}"><w:body>{body}</w:body></w:document>',
        }
    )


def supply_agreement():
    redline = (
        run("3.1 The price is due within ")
        + f'<w:del w:id="1" {_BY}><w:r><w:delText>thirty</w:delText></w:r></w:del>'
        + f'<w:ins w:id="2" {_BY}>{run("ninety")}</w:ins>'
        + run(" days of delivery.")
    )
    return word(
        [
            "SUPPLY AGREEMENT",
            'This Supply Agreement is made on 4 May 2031 between Fenwold AG (the "Supplier") and Harlow Foods Ltd '
            '(the "Customer").',
            "1. Definitions",
            '1.1 "Goods" means the frozen peas that are listed in Schedule B.',
            "1.2 The parties agree that headings are for convenience only.",
            "2. Supply",
            f"2.1 The Supplier shall deliver the Goods, subject to clauses 3.1 and 4.2. {REPEATED}",
            "2.2 The Customer shall not assign this Agreement without the prior written consent of the Supplier.",
            "3. Payment",
            redline,
            *(f"3.{number} The Customer shall pay instalment {number} when it falls due." for number in range(2, 50)),
            "4. Termination",
            f"4.1 {CONTROL}",
            f"4.2 Either party may end this Agreement for a material breach. {REPEATED}",
            "5. Governing law",
            "5.1 This Agreement is governed by the laws of England and Wales.",
        ]
    )


def amendment():
    return word(
        [
            "AMENDMENT NO. 1 TO SUPPLY AGREEMENT",
            'This Amendment is made on 9 June 2032 between Fenwold AG (the "Supplier") and Harlow Foods Ltd (the '
            '"Customer"), and amends the Supply Agreement dated 4 May 2031 between the parties.',
            "1. The parties agree that the price shall rise by two per cent.",
        ]
    )


def saved(book):
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


def ledger(amount):
    book = openpyxl.Workbook()
    book.active.append(["Debtor", "Town", "Due", "Status", *(f"Month number {n}" for n in range(1, 13))])
    for row in range(2, 3001):
        book.active.append([f"Debtor {row}", "Leeds", amount if row == 2502 else row, "open"])
    book.active["D5"].comment = Comment("Disputed since March.", "Finance")
    return saved(book)


def branches():
    book = openpyxl.Workbook()
    for number in range(1, 71):
        book.create_sheet(f"Branch {number}").append([f"Turnover of branch {number}"])
    return saved(book)


def accounts():
    """Pages that are numbered F-1 and on, with a ruled table at the foot of the first."""
    buffer = io.BytesIO()
    canvas = Canvas(buffer, pagesize=(420, 1400), invariant=True)
    for number, subject in enumerate(["Balance sheet", "Cash flows", "Notes on leases", "Notes on taxes"], 1):
        canvas.setFont("Helvetica", 11)
        for row, line in enumerate([subject, "", *LONG_LINES]):
            canvas.drawString(30, 1250 - 13 * row, line)
        if number == 1:
            canvas.grid([30, 200, 380], [300, 280, 260, 240])
            for row, cells in enumerate([("Item", "Amount"), ("Stock", "1,200"), ("Goodwill", "3,400")]):
                for left, text in zip((35, 205), cells, strict=True):
                    canvas.drawString(left, 286 - 20 * row, text)
        canvas.drawString(200, 20, f"F-{number}")
        canvas.showPage()
    canvas.save()
    return buffer.getvalue()


def mail():
    message = EmailMessage()
    message["From"], message["Subject"] = "sales@fenwold.example", "Prices"
    message.set_content("The new prices are attached.")
    message.add_attachment("Peas cost two pounds.", filename="prices.txt")
    return message.as_bytes()


def files(is_later):
    days, slips = (60, "Staff/Wages") if is_later else (30, "Payroll")
    handbook = (f"Rule {n} of the handbook says what staff must do at work, and what not." for n in range(1200))
    lease = (f"The tenant shall attend to duty number {n} of the lease within {days} days." for n in range(12))
    return {
        SUPPLY: supply_agreement(),
        "Contracts/A first amendment.docx": amendment(),
        f"Property/Lease{' v2' * is_later}.pdf": pdf(*lease),
        "Staff/Handbook.docx": word([*handbook, f"Leave is {days} days a year."]),
        "Finance/ledger.xlsx": ledger(days * 1111),
        "Finance/branches.xlsx": branches(),
        "Finance/accounts.pdf": accounts(),
        "Mail/prices.eml": mail(),
        **{f"{slips}/{n}.txt": f"Wage slip {n}. {REPEATED}" for n in range(1, 41)},
        **{f"{DEEP}/Protokoll der Sitzung vom {day}. März.txt": f"Sitzung {day}" for day in (3, 17)},
        **{f"Broken/{n}.pdf": b"" for n in range(1, 16)},
        "Old/broken.rar": b"Rar!\x1a\x07\x00" + bytes(50),
        **({f"New/{n}.txt": f"Answer {n}" for n in (1, 2, 10, 100)} if is_later else {}),
        **({"New/film.txt": "Too large. " * 50_000} if is_later else {"Old/Side letter.txt": "The rent is waived."}),
    }


def ingest_twice(base):
    earlier, later = files(False), files(True)
    ingest(make_room(base / "Birch", earlier), base / "out", max_file_mb=0.4)
    for name in ("Payroll", "Property"):
        shutil.rmtree(base / "Birch" / name)
    (base / "Birch/Old/Side letter.txt").unlink()
    changed = {
        name: later[name] for name in later.keys() - earlier.keys() | {"Staff/Handbook.docx", "Finance/ledger.xlsx"}
    }
    return ingest(make_room(base / "Birch", changed), base / "out")
