# The example room. Its companies and figures are invented.
data_room:
  path: room
extraction:
  ocr_backend: tesseract
