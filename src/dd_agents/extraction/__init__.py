"""From a file's bytes to its pages: identify, run the reader chain, audit, OCR, lay out."""
