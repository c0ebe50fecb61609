"""Office's single-file XML formats. Each is written again as the usual zip package, which the usual reader then reads.

repackage    the step itself, with Flat OPC and flat OpenDocument
word_2003    Word 2003 XML as docx
excel_2003   Excel 2003 XML as xlsx, with excel_2003_styles
"""
