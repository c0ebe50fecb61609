"""Workbooks and delimited text. Each reader fills a `Sheet` for each tab, and `pages` makes pages of them.

    xlsx            with xlsx_cells (streams the cells and strings), xlsx_values (puts them into the sheet),
                    xlsx_styles, and xlsx_caches (pivot, linked and former values)
    xlsx_fallback   the same format by openpyxl, for when that fails
    xlsb            Excel's binary workbooks, with xlsb_records, xlsb_cells and xlsb_styles
    xls             Excel 97-2003 by xlrd, with biff and biff_rules for the records that xlrd passes over
    ods             OpenDocument, with ods_cells, ods_styles and ods_numbers
    delimited       CSV and its kin

They share:

    sheet           the `Sheet`, and addresses
    pages           how it becomes a page with tables, flags and gaps
    row_stream      the same for a long CSV file, a stretch at a time
    overflow        keeps the rows and strings of a long workbook out of memory while it is read
    display         a stored value in its style, or a print header, as Excel shows it
    colours         palettes and themes
    conditional     shows again those cells that a conditional format changes, by `formulas`
    book            defined names, and the stored cells that conditions refer to
    side_parts      the comments, drawings and controls of xlsx and xlsb
    drawings        puts pictures, charts and shapes on a sheet
"""
