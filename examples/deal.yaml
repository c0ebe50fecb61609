# The example room. Its companies and figures are invented.
data_room:
  path: room
extraction:
  ocr_languages: [eng]
  ocr_backend: tesseract
