"""Write the example room again. Its companies and figures are invented."""

import io
from pathlib import Path

import docx
import openpyxl
import pypdfium2
from openpyxl.comments import Comment
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import PageBreak, Paragraph, SimpleDocTemplate, Table

ROOM = Path(__file__).parent / "room"
BODY = ParagraphStyle("body", fontName="Times-Roman", fontSize=12, leading=16, spaceAfter=10)
HEADING = ParagraphStyle("heading", fontName="Times-Bold", fontSize=15, leading=19, spaceBefore=12, spaceAfter=10)

SUPPLY = [
    "# Supply Agreement",
    "This Agreement is made on 3 March 2025 between Brackwater Pumps GmbH (the Supplier) and Orlenmoor Utilities plc "
    "(the Customer).",
    "# 1. Supply",
    "1.1 The Supplier grants the Customer a non-exclusive right to buy the Products at the prices in this table.",
    [["Product", "2025", "2026"], ["Pump P40", "1,204", "1,260"], ["Pump P90", "3,480", "3,615"]],
    "1.2 The Customer shall buy Products worth at least EUR 1,500,000 in each calendar year.",
    "1.3 The Customer earns a rebate of [***]% on the Products that are listed in Schedule 2.",
    None,
    "# 2. Change of control",
    "2.1 If control of the Supplier changes, the Customer may terminate this Agreement on 30 days' written notice.",
    "# 3. Liability",
    "3.1 The Supplier's total liability shall not exceed EUR 2,000,000, except for death or personal injury.",
    "# 4. Governing law",
    "4.1 This Agreement is governed by the laws of England and Wales.",
    "IN WITNESS WHEREOF the parties have signed this Agreement.",
    "Brackwater Pumps GmbH<br/>By: /s/ Managing Director",
    "Orlenmoor Utilities plc<br/>By: /s/ Director",
]
AMENDMENT = [
    "# Amendment No. 1 to the Distribution Agreement",
    "This Amendment is made on 12 May 2026 between Brackwater Pumps GmbH (the Supplier) and Tessaly Trading B.V. "
    "(the Distributor). It amends the Distribution Agreement dated 1 February 2022.",
    "1. The Supplier appoints the Distributor as its exclusive distributor in the Netherlands and Belgium.",
    "2. The term is extended until 31 December 2030, and then renews automatically for one year at a time.",
    "IN WITNESS WHEREOF the parties have signed this Amendment.",
    "Brackwater Pumps GmbH<br/>By: ____________________",
    "Tessaly Trading B.V.<br/>By: ____________________",
]
LEASE = [
    "# Warehouse Lease",
    "Hallstrand Estates GmbH (the Landlord) lets the warehouse to Brackwater Pumps GmbH (the Tenant) for ten years.",
    "The annual rent is EUR 360,000, payable quarterly in advance.",
]
SIDE_LETTER = [
    "# Side Letter to the Warehouse Lease",
    "The Tenant shall not assign the lease or undergo a change of control without the consent of the Landlord.",
    "From 1 January 2027 the annual rent rises to EUR 412,000.",
    "This letter prevails over the lease where the two differ.",
]


def text_pdf(items, **options):
    def flow(item):
        if item is None:
            return PageBreak()
        if isinstance(item, list):
            style = [("GRID", (0, 0), (-1, -1), 0.5, "black"), ("ALIGN", (1, 0), (-1, -1), "RIGHT")]
            return Table(item, colWidths=120, style=style, spaceAfter=12)
        return Paragraph(item[2:], HEADING) if item.startswith("# ") else Paragraph(item, BODY)

    buffer = io.BytesIO()
    SimpleDocTemplate(buffer, pagesize=A4, invariant=True, **options).build([flow(item) for item in items])
    return buffer.getvalue()


def stamped_scan(items):
    """A picture of the page, slightly askew, under a Bates number that is real text."""
    picture = pypdfium2.PdfDocument(text_pdf(items))[0].render(scale=200 / 72, grayscale=True).to_pil()
    buffer = io.BytesIO()
    canvas = Canvas(buffer, pagesize=A4, invariant=True)
    canvas.drawImage(ImageReader(picture.rotate(0.7, resample=3, fillcolor=255)), 0, 0, *A4)
    canvas.setFont("Helvetica", 9)
    canvas.drawString(400, 24, "CONFIDENTIAL   BRACK-000412")
    canvas.save()
    return buffer.getvalue()


def place(name):
    path = ROOM / name
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def main():
    place("Contracts/Supply Agreement.pdf").write_bytes(text_pdf(SUPPLY))
    place("Contracts/Distribution Amendment.pdf").write_bytes(text_pdf(AMENDMENT))
    place("Finance/Tax Audit Report.pdf").write_bytes(
        text_pdf(["# Tax Audit Report", "The audit assessed additional tax of EUR 218,400."], encrypt="example")
    )

    lease = pypdfium2.PdfDocument(text_pdf(LEASE))
    lease.import_pages(pypdfium2.PdfDocument(stamped_scan(SIDE_LETTER)))
    lease.save(place("Property/Warehouse Lease.pdf"))

    licence = docx.Document()
    licence.core_properties.author = "Legal"
    licence.add_heading("Software Licence", 1)
    licence.add_paragraph("The licence is perpetual and covers all sites of the Licensee.", "List Number")
    clause = licence.add_paragraph("The Licensee may not transfer the licence to an acquirer.", "List Number")
    licence.add_comment(clause.runs, "The licensor refused to waive this in March.", author="Legal", initials="L")
    licence.save(place("Contracts/Software Licence.docx"))

    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "Revenue"
    for row in [["Customer", "Revenue", "Share"], ["Orlenmoor Utilities", 1840250, 0.615], ["Others", 1152030, 0.385]]:
        sheet.append(row)
    for _, revenue, share in sheet.iter_rows(min_row=2):
        revenue.number_format, share.number_format = '"EUR" #,##0', "0.0%"
    sheet["B2"].comment = Comment("Includes a one-off order.", "Finance")
    disputes = book.create_sheet("Disputes")
    disputes.append(["Warranty claim by Orlenmoor Utilities", 640000])
    disputes.sheet_state = "hidden"
    book.save(place("Finance/Revenue by Customer.xlsx"))


if __name__ == "__main__":
    main()
