"""Which readers are tried for each format, and in what order."""

from importlib import import_module
from typing import Any, NamedTuple

from dd_agents.config.settings import Settings


class Step(NamedTuple):
    name: str
    function: str  # "module:name" in this package, imported only when the step is reached
    libraries: tuple[str, ...] = ()  # whose versions decide the result
    program: str | None = None
    loses: str = ""  # what it cannot see that the chain's first step can. Whatever it reads gets a gap that says so.
    remedy: str | None = None  # for that gap, where there is a better one than to read the file by eye


_PDF_LAYERS = "strike-outs, hidden text, comments and form fields, or take them for ordinary text"
_SHEET_EXTRAS = "text boxes, charts, alt text, tick boxes, tracked changes, and the data behind pivot tables and links"

PDFIUM = Step("pdfium", "formats.pdf.reader:read", ("pypdfium2",))
PDFTOTEXT = Step("pdftotext", "formats.pdf.pdftotext:read", program="pdftotext", loses=_PDF_LAYERS)
MARKITDOWN = Step("markitdown", "formats.markitdown:read", ("markitdown",))
WORD = Step("anydoc", "formats.word.reader:read", ("firecrawl-anydoc",))
SLIDES = Step("anydoc", "formats.slides.reader:read", ("firecrawl-anydoc",))
ANYDOC = Step("anydoc", "formats.anydoc:read", ("firecrawl-anydoc",))
ANYDOC_SLIDES = ANYDOC._replace(loses="slide numbers, tables, pictures, comments and which slides are hidden")
ANYDOC_SHEETS = ANYDOC._replace(
    loses=f"hidden sheets, rows and columns, cell addresses, exact values, comments, links, pictures, {_SHEET_EXTRAS}"
)
WORD_95 = Step(
    "word95",
    "formats.word.word95:read",
    ("olefile",),
    loses="automatic numbers, tables and pictures, or take deleted and hidden text for ordinary text",
    remedy="Open it in Word and save it as .docx, or ask the seller for such a copy.",
)
OPENPYXL = Step("openpyxl", "formats.sheets.xlsx_fallback:read", ("openpyxl",), loses=_SHEET_EXTRAS)
HTML = Step("lxml", "formats.html.reader:read", ("lxml", "tinycss2", "cssselect2"))
IMAGE = Step("image", "formats.images:read", ("pillow",))
TEXT = Step("text", "formats.text:read", ("chardet",))
ARCHIVE = Step("archive", "formats.archives.reader:read", ("py7zr",))
MAIL = Step("mail", "formats.mail.reader:read", ("olefile",))

CHAINS: dict[str, tuple[Step, ...]] = {
    "pdf": (PDFIUM, PDFTOTEXT, MARKITDOWN._replace(loses=_PDF_LAYERS)),
    "image": (IMAGE,),
    "docx": (WORD, MARKITDOWN),
    "pptx": (SLIDES, MARKITDOWN),
    "doc": (WORD, WORD_95),
    **dict.fromkeys(("rtf", "odt"), (WORD,)),
    "epub": (HTML._replace(function="formats.word.epub:read"),),
    "ppt": (Step("ppt", "formats.slides.ppt:read", ("olefile",)), ANYDOC_SLIDES),
    "odp": (SLIDES,),
    "xlsx": (Step("xlsx", "formats.sheets.xlsx:read"), OPENPYXL, ANYDOC_SHEETS),
    "xls": (Step("xlrd", "formats.sheets.xls:read", ("xlrd",)), ANYDOC_SHEETS),
    "xlsb": (Step("xlsb", "formats.sheets.xlsb:read"), ANYDOC_SHEETS),
    "ods": (Step("ods", "formats.sheets.ods:read"), ANYDOC_SHEETS),
    "html": (HTML, MARKITDOWN),
    "text": (TEXT,),
    **dict.fromkeys(("zip", "7z", "tar", "compressed", "pkcs7"), (ARCHIVE,)),
    **dict.fromkeys(("eml", "mbox", "msg", "mhtml", "tnef"), (MAIL,)),
}

# Formats that are read page by page, and what reads one of their pages by OCR.
PAGE_OCR = {"pdf": "formats.pdf.reader:ocr_page", "image": "formats.images:ocr_page"}

# `office_backend: markitdown` puts it first for these. It does not really read the other Office formats.
SWAPPABLE = frozenset({"docx", "pptx"})

# Formats that only wrap another. The step writes the inner file, which is then identified and read.
WRAPPERS = {
    "encrypted_office": Step("decrypt", "packages.decrypt:unlock"),
    **dict.fromkeys(
        ("flat_opc", "word_2003_xml", "excel_2003_xml", "flat_odf"),
        Step("repackage", "formats.single_file_xml.repackage:repackage"),
    ),
}

# Files embedded in these are members, whichever step read the text.
OFFICE = frozenset(format for format, steps in CHAINS.items() if "anydoc" in {step.name for step in steps})


def chain_for(format: str, settings: Settings) -> tuple[Step, ...]:
    steps = CHAINS.get(format, ())
    return steps[::-1] if format in SWAPPABLE and settings.office_backend == "markitdown" else steps


def load(function: str) -> Any:
    module, name = function.split(":")
    return getattr(import_module(f"{__package__}.{module}"), name)
