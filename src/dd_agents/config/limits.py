"""Safety limits that are not settings. Each is far above what a real data room holds."""

MAX_CONTAINER_DEPTH = 12  # files within files
MAX_MEMBERS = 100_000  # files inside one file of the room, at all depths
MAX_UNPACKED_BYTES = 20 * 2**30  # their size together
MAX_COMPRESSION_RATIO = 500  # refused past this only when also larger than RATIO_FREE_BYTES unpacked
RATIO_FREE_BYTES = 256 * 2**20
MAX_XML_BYTES = 2**30  # one part of an Office file, unpacked. Of a worksheet, the rows beyond are a gap.
MAX_SHEET_CELLS = 100_000_000  # of a CSV file, about 1 GB. The rows beyond are a gap.
MAX_CONDITIONAL_CELLS = 8_000_000  # of a sheet whose conditional formats may change what cells show
MAX_IMAGE_PIXELS = 300_000_000  # one frame; an A0 sheet at 400 dpi has 248 million
MAX_OCR_PIXELS = 40_000_000  # a larger page is scaled down to this for OCR
PROGRAM_TIMEOUT_SECONDS = 120  # one call of an outside program
DOWNLOAD_TIMEOUT_SECONDS = 600  # one attempt at a URL
OCR_MODEL_MAX_TOKENS = 8192  # a generative model's answer for one page
OCR_MODEL_TIMEOUT_SECONDS = 180
