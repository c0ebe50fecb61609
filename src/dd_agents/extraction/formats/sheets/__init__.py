"""Workbooks and delimited text. Each reader fills a `Sheet` for each tab, and `sheet.to_reading` makes pages of them.

    xlsx            with xlsx_cells (streams the cells and strings) and xlsx_caches (pivot, linked and former values)
    xlsx_fallback   the same format by openpyxl, for when that fails
    xlsb            Excel's binary workbooks
    xls             Excel 97-2003 by xlrd, with biff for the records that xlrd passes over
    ods             OpenDocument
    delimited       CSV and its kin

They share:

    sheet           the `Sheet`, and how it becomes a page with tables, flags and gaps
    display         a stored value or a print header as Excel shows it
    side_parts      the comments, drawings and controls of xlsx and xlsb
    drawings        puts pictures, charts and shapes on a sheet
"""
