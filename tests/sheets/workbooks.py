"""Invented workbooks, built in memory."""

import io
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
