# A deal config: dd-agents ingest configs/deal.yaml
# Relative paths start at this file's folder. Only data_room is needed; the other values shown are the defaults.
# Sections that dd-agents does not know, such as buyer or target, are ignored.

data_room:
  path: ../examples/room      # a folder, a file, or a storage URL such as s3://bucket/falcon
  include: []                 # read only these, such as ["Legal", "*.pdf"]
  exclude: []                 # and never these, such as ["Archive/2019"]

output:
  path: ./dd-out              # keep it outside the room, on a local disk

extraction:
  ocr_languages: auto         # any that is installed; or only these Tesseract packs: [deu, eng]
  ocr: auto                   # auto: the pages that need it; always; never
  ocr_backend: auto           # auto, glm_ocr, tesseract or pytesseract
  max_ocr_pages: null         # for each document; the rest become a gap
  office_backend: anydoc      # or markitdown, which then reads docx and pptx first
  passwords_file: null        # a text file with one password a line
  text: true                  # false also turns OCR off
  tables: true
  markdown: true
  max_pages: 50000            # a longer file fails with a gap
  max_file_mb: 8192           # and so does a larger one
  workers: null               # one for each core
  task_timeout_seconds: 600   # for a file, 100 pages of a PDF, or one scanned page
  worker_memory_mb: 4096

# Optional: when a search names one of these, it also looks for what the documents call it.
# glossary:
#   - names: [Project Kite]
#     look_for: [Harbour Works]

# Optional: price each run, and stop before the first document that the budget cannot cover.
# usage:
#   per_document: 0.003
#   per_text_page: 0.0005
#   per_ocr_page: 0.008
#   budget: 50

# Optional: clause topics of your own, each with the searches that find it.
# topics:
#   - name: data protection
#     terms: ['"personal data"', 'process* w/5 data']
