"""Read a PDF with poppler's `pdftotext` program, for files and pages that PDFium cannot open."""

import re
import shutil
import subprocess
from html import unescape

from dd_agents.config.limits import PROGRAM_TIMEOUT_SECONDS
from dd_agents.errors import MissingToolError, ReadError
from dd_agents.extraction.layout.page import lay_out
from dd_agents.extraction.ocr.installed import install_command
from dd_agents.extraction.reader import Reading, Request
from dd_agents.extraction.scans import wanted_pages
from dd_agents.model import Page
from dd_agents.model.words import Word

_PAGE = re.compile(r'<page width="([\d.]+)" height="([\d.]+)">(.*?)</page>', re.DOTALL)
_WORD = re.compile(r'<word xMin="(\S+)" yMin="(\S+)" xMax="(\S+)" yMax="(\S+)">(.*?)</word>')
_PICTURE = re.compile(r"^ *(\d+) +\d+ +\w+ +(\d+) +(\d+) ", re.MULTILINE)
_PICTURE_PIXELS = 100_000  # more than a logo: there is no audit here to tell what a picture shows


def read(request: Request) -> Reading:
    """No password is passed, since other users of the machine can read a command line."""
    if not (shutil.which("pdftotext") and shutil.which("pdfimages")):
        raise MissingToolError(f"pdftotext is not installed: {install_command(['pdftotext'])}")
    path = str(request.path.absolute())
    # The count is known only by reading to the end; this step is too rare for that to matter.
    found = _PAGE.findall(_run(["pdftotext", "-bbox", "-cropbox", "-enc", "UTF-8", path, "-"]))
    if not found:
        raise ReadError("pdftotext finds no pages")
    reading = Reading(page_count=len(found))
    pictures = _PICTURE.findall(_run(["pdfimages", "-list", path]))
    pictured = {int(page) for page, width, height in pictures if int(width) * int(height) >= _PICTURE_PIXELS}
    for number in wanted_pages(request, len(found)):
        width, height, markup = found[number - 1]
        words = [_word(*match) for match in _WORD.findall(markup)]
        if not words:
            reading.failed_pages[number] = "pdftotext finds no text"
            continue
        blocks, tables = lay_out(words, [], float(width), float(height), tables=request.settings.tables)
        page = Page(number, "page", "pdftotext", blocks, tables, float(width), float(height))
        reading.pages.append(page)
        if number in pictured:
            reading.needs_ocr.append(number)
    return reading


def _word(x0: str, top: str, x1: str, bottom: str, text: str) -> Word:
    return Word(unescape(text), float(x0), float(top), float(x1), float(bottom))


def _run(command: list[str]) -> str:
    try:
        done = subprocess.run(command, capture_output=True, timeout=PROGRAM_TIMEOUT_SECONDS, check=False)
    except subprocess.TimeoutExpired:
        raise ReadError(f"pdftotext took more than {PROGRAM_TIMEOUT_SECONDS} seconds") from None
    if done.returncode:
        raise ReadError("pdftotext cannot open it")
    return done.stdout.decode("utf-8", "replace")
