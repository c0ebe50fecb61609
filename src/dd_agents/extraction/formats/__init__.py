"""The readers. Each takes a `Request` and returns a `Reading`; `chains` says which are tried for which format.

pdf/              PDFs
images            image files, and the pictures inside other files
word/             docx, doc, rtf, odt and epub
slides/           pptx, ppt and odp
sheets/           xlsx, xlsb, xls, ods and CSV
opendocument/     what odt, odp and ods share
html/             web pages, and the HTML of mail
text              plain text; it hands delimited values to sheets/
mail/             eml, mbox, mht, msg and winmail.dat
archives/         zip, 7z, tar, compressed and signed files
single_file_xml/  Office's one-file XML formats, repackaged for the readers above
anydoc            the anydoc library: the converter behind word/ and slides/, and a fallback by itself
markitdown        the markitdown library: the last fallback for PDF, docx, pptx and HTML
unreadable        the gap for each known format that has no reader
"""
