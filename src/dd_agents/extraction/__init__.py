"""From a file's bytes to its pages. A module imports only those that are listed after it.

pipeline      the one loop that runs a chain of readers, and OCR on the pages that need it
assemble      joins what the tasks read, each a `part`, into a document; `render` draws a page for people
chains        the table of readers for each format
formats/      one reader for each format
identify      what a file is, by its bytes; `scans` turns an OCR result into a page
ocr/          the first stage: from pixels to words
drawings/     pictures, charts and shapes in Office files
flow/         from a word processor's paragraphs to blocks
packages/     zip and OLE packages, decryption and embedded files
layout/       from positioned words to blocks and tables; `number_format/` shows a cell's value
reader        what a reader is given and returns; `failures` says whose fault an exception is
runs          what raised, struck or unseen text means, in any format; `symbol_fonts` has the characters of those fonts
"""

import os

# ONNX Runtime reports to Microsoft unless this is set before it loads, and OCR and markitdown both load it.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
