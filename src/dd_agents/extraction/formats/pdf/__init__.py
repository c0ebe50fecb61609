"""PDF files: a page's own text where it can be trusted, and OCR for the rest.

reader       the entry points: `read` for a file, and `ocr_page` for each page that `read` says needs it
page         one page without OCR. It runs these four, and says why in that order:
  pdfium/      characters, fonts, drawn objects and pixels, from the PDFium library
  text/        characters into words
  layers/      which words are body text, hidden, struck out or furniture; notes and form fields
  audit/       what is visible that the words do not explain, and what is damaged
scanned/     OCR of what the audit names, merged with the page's own words
compose      words into a `Page`, by way of `layout`
attachments  files inside the PDF
pdftotext    the fallback, for what PDFium cannot open
"""
