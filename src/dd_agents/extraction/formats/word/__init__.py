"""Word processing files. Each format is marked, converted by anydoc and composed, as `flow` describes.

reader   picks the module for the format; odt is in `opendocument`
docx/    Word 2007 and later
doc/     Word 97-2003
rtf/     Rich Text Format
epub     e-books, whose chapters the reader of HTML takes
word95   the fallback for Word 6 and 95, which gives plain text only
"""
