"""Read the words and ruling lines of an image. Nothing here knows a file format or lays out a page.

    backends      the way in: picks the cascade or GLM-OCR for an image
    cascade       the order of the steps: read fast, and slowly only where the fast reading is doubtful
      languages   which packs read the page: English first, and others as it shows them; with `common_words`
      image/      1. level the page, and take it apart into rules and lines of ink
      engines/    2. read each line: Tesseract's network rebuilt for ONNX Runtime, PP-OCR, or the tesseract program
      checks/     3. find the way up, read doubtful words again, check them against the ink, and drop what is no text
      problems    4. say how the reading falls short
    glm/          ask GLM-OCR through Ollama, and check its answer against the cascade's
    proofread     check another program's figures against the print, without reading the page
    result        what every backend returns
    installed     which programs, packs and models this machine has
    diagnostics   what `extraction check` reports

Lengths are seldom in pixels, so that a rule holds at any resolution. A *unit* is the height of the page's small
letters, and a *size* is the height of one line's capitals. The *shade* of ink runs from 0 for paper to 255.
"""
