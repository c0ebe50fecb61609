"""Read a PDF with poppler's `pdftotext` program, for files and pages that PDFium cannot open."""

import re
import shutil
import subprocess
import sys
from html import unescape

from dd_agents.config.limits import PROGRAM_TIMEOUT_SECONDS
from dd_agents.errors import MissingToolError, ReadError
from dd_agents.extraction.layout.page import lay_out
from dd_agents.extraction.layout.words import Word
from dd_agents.extraction.reader import Reading, Request
from dd_agents.model import Page

_PAGE = re.compile(r'<page width="([\d.]+)" height="([\d.]+)">(.*?)</page>', re.DOTALL)
_WORD = re.compile(r'<word xMin="(\S+)" yMin="(\S+)" xMax="(\S+)" yMax="(\S+)">(.*?)</word>')
_FEW_WORDS = 60  # a stamp and a legend: there is no audit here to tell what else the page shows


def read(request: Request) -> Reading:
    """No password is passed, since other users of the machine can read a command line."""
    program = shutil.which("pdftotext")
    if program is None:
        install = "brew install poppler" if sys.platform == "darwin" else "sudo apt-get install poppler-utils"
        raise MissingToolError(f"pdftotext is not installed: {install}")
    # The count is known only by reading to the end; this step is too rare for that to matter.
    found = _PAGE.findall(_run([program, "-bbox", "-cropbox", "-enc", "UTF-8", str(request.path.absolute()), "-"]))
    if not found:
        raise ReadError("pdftotext finds no pages")
    reading = Reading(page_count=len(found))
    for number in range(1, len(found) + 1) if request.pages is None else request.pages:
        width, height, markup = found[number - 1] if number <= len(found) else ("0", "0", "")
        words = [Word(unescape(text), *map(float, box)) for *box, text in _WORD.findall(markup)]
        if not words:
            if number <= len(found):
                reading.failed_pages[number] = "pdftotext finds no text"
            continue
        blocks, tables = lay_out(words, [], float(width), float(height), tables=request.settings.tables)
        page = Page(number, "page", "pdftotext", blocks, tables, float(width), float(height))
        reading.pages.append(page)
        if len(words) < _FEW_WORDS:
            reading.needs_ocr.append(number)
    return reading


def _run(command: list[str]) -> str:
    try:
        done = subprocess.run(command, capture_output=True, timeout=PROGRAM_TIMEOUT_SECONDS, check=False)
    except subprocess.TimeoutExpired:
        raise ReadError(f"pdftotext took more than {PROGRAM_TIMEOUT_SECONDS} seconds") from None
    if done.returncode:
        raise ReadError("pdftotext cannot open it")
    return done.stdout.decode("utf-8", "replace")
