"""Invented workbooks, built in memory."""

import io
import struct
import zipfile

import xlsxwriter
from PIL import Image

from dd_agents.extraction.reader import Request


def png(colour="navy"):
    buffer = io.BytesIO()
    Image.new("RGB", (40, 20), colour).save(buffer, "PNG")
    return buffer.getvalue()


def build(fill, **options):
    """The bytes of a workbook whose first sheet `fill(workbook, sheet)` writes."""
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True, **options}) as workbook:
        fill(workbook, workbook.add_worksheet("Debtors"))
    return buffer.getvalue()


def debtors(workbook, sheet):
    """One of everything. debtors.xls and debtors.ods, beside this file, are this workbook as LibreOffice saves it."""

    def style(code):
        return workbook.add_format({"num_format": code})

    sheet.merge_range("B2:D2", "Aged debtors", workbook.add_format({"bold": True}))
    sheet.write_row("B4", ["Customer", "Owed", "Margin", "Due"])
    sheet.write("B5", "Müller & Söhne")
    sheet.write("C5", 1234567.891, style("[$£-809]#,##0"))
    sheet.write("D5", 0.065, style("0.0%"))
    sheet.write("E5", 47562, style("dd/mm/yyyy"))
    sheet.write("B6", "Written off")
    sheet.write_formula("C6", "=2*350", None, 700)
    sheet.write("D6", True)
    sheet.write("B7", "Side letter")
    sheet.write("C7", 90000, style(";;;"))
    sheet.set_row(5, options={"hidden": True})
    sheet.set_column("D:D", None, None, {"hidden": True})
    sheet.write_comment("C5", "Disputed", {"author": "Finance"})
    sheet.insert_textbox("G2", "Excludes the Leeds site")
    sheet.insert_image("G12", "stamp.png", {"image_data": io.BytesIO(png())})
    sheet.set_header('&L&"Arial,Bold"&12Draft && unaudited&RPage &P')
    claims = workbook.add_worksheet("Claims")
    claims.write("A1", "Unbooked claim")
    claims.hide()


def formatted(workbook, sheet):
    """Cells that say something else than they store. The files named formatted are this as LibreOffice saves it."""

    def style(**properties):
        return workbook.add_format(properties)

    def rule(cells, formula, **properties):
        sheet.conditional_format(cells, {"type": "formula", "criteria": formula, "format": style(**properties)})

    white, euros = style(font_color="white"), style(num_format='"EUR "#,##0')
    inputs = workbook.add_worksheet("Inputs")
    inputs.write_row("A1", ["Currency", "USD"])
    workbook.define_name("Currency", "=Inputs!$B$1")
    workbook.define_name("Walk_away_price", "=41000000")
    sheet.print_area("A1:C20")
    sheet.set_column("A:C", 30)
    sheet.write_rich_string("A1", "Net debt 1,771,600", style(font_script=1), "1")
    sheet.write("B1", 2, style(font_script=1))
    sheet.write("C1", 1500, style(font_script=1))
    sheet.write_rich_string("A2", "Leverage ", style(font_name="Symbol"), "£", " 3.5")
    sheet.write("B2", "ü", style(font_name="Wingdings"))
    sheet.write("C2", "O", style(font_name="Wingdings 2"))
    sheet.write_rich_string("A3", "Fee is ", style(font_strikeout=True), "not ", "due", white, " unless waived")
    sheet.write_row("B3", ["Lost contract", 800], style(font_strikeout=True))
    sheet.write("A4", "Heading", style(font_color="white", bg_color="navy"))
    sheet.write("B4", "Side letter", white)
    sheet.write("C4", 950, style(font_color="navy", bg_color="navy"))
    sheet.write("A5", "Result")
    sheet.write("B5", -1475950, style(num_format="#,##0;[Red]#,##0"))
    sheet.write("C5", -70, style(num_format="0;[White]-0"))
    sheet.write("A6", "Price")
    sheet.write_row("B6", [5200, 6100], euros)
    rule("B6", '=Currency="usd"', num_format='"USD "#,##0')
    rule("C6", '=AND($A$6="Price",LEN(A6)>9)', num_format='"GBP "#,##0')
    sheet.write_column("A7", ["Leeds", "Leeds", "York"])
    rule("A7:A9", "=A7=A6", font_color="white")
    sheet.write_column("B7", [10, 200, 30], white)
    sheet.conditional_format("B7:B9", {"type": "cell", "criteria": "<", "value": 100, "format": style(bg_color="red")})
    sheet.write_column("C7", ["open", "closed", "open"])
    rule("C7:C9", '=$C7="closed"', font_strikeout=True)
    sheet.write_url("A10", "https://files.example/side-letter-7", string="Terms")
    sheet.write_formula("B10", '=HYPERLINK("https://files.example/lease","Lease")', None, "Lease")
    sheet.write_url("C10", "internal:Inputs!A1", string="Inputs")
    sheet.insert_image("E2", "a.png", {"image_data": io.BytesIO(png()), "description": "Map of the Leeds site"})


def record(kind, layout="", *values, texts=(), tail=b""):
    """One of an xlsb file."""
    body = struct.pack("<" + layout, *values)
    body += b"".join(struct.pack("<I", len(text)) + text.encode("utf-16-le") for text in texts)
    body += tail
    return b"".join(bytes([n] if n < 128 else [n & 127 | 128, n >> 7]) for n in (kind, len(body))) + body


def edit(data, changes):
    """The package with parts changed: each by a function of its text, to new text, or to None to drop it."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(buffer, "w") as target:
        parts = {name: source.read(name) for name in source.namelist()}
        for name, change in changes.items():
            parts[name] = change(parts[name].decode()) if callable(change) else change
        for name, content in parts.items():
            if content is not None:
                target.writestr(name, content)
    return buffer.getvalue()


def read(module, data, folder):
    (folder / "file").write_bytes(data)
    return module.read(Request(path=folder / "file", format=module.__name__.rpartition(".")[2]))


def on_layer(page, layer):
    return [(block.place, block.text) for block in page.blocks if block.layer == layer and block.kind != "table"]
