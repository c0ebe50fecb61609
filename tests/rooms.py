"""Small rooms, and the product as a user calls it."""

import io
import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pypdfium2
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

import dd_agents
from dd_agents.extraction.failures import DEFECT_REASON

PROJECT = Path(__file__).parent.parent
TRAPS = PROJECT / "tests/fixtures/traps"
COMMAND = [sys.executable, "-m", "dd_agents"]
LOCAL_OCR = ["--ocr-backend", "tesseract"]


class Scan(str):
    """A page's text, to be put in as a picture."""


def pdf(*pages, **options):
    buffer = io.BytesIO()
    canvas = Canvas(buffer, pagesize=(420, 200), invariant=True, **options)
    for text in pages:
        if isinstance(text, Scan):
            picture = pypdfium2.PdfDocument(pdf(str(text)))[0].render(scale=3, grayscale=True).to_pil()
            canvas.drawImage(ImageReader(picture), 0, 0, 420, 200)
        else:
            for row, line in enumerate(text.split("\n")):
                canvas.drawString(30, 120 - 16 * row, line)
        canvas.showPage()
    canvas.save()
    return buffer.getvalue()


def archive(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as packed:
        for name, data in files.items():
            packed.writestr(zipfile.ZipInfo(name), data)
    return buffer.getvalue()


def make_room(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
    return folder


def ingest(source, out=None, **settings):
    return dd_agents.ingest(source, out, **{"ocr_backend": "tesseract", "workers": 1, **settings})


def extract(file, **settings):
    return dd_agents.extract(file, **{"ocr_backend": "tesseract", **settings})


def run(*arguments, env=None, **options):
    environment = os.environ | (env or {})
    command = [*COMMAND, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, env=environment, timeout=300, **options)
    assert DEFECT_REASON not in done.stderr
    return done


def records(out):
    """What a store holds, less the times of reading."""
    with dd_agents.Room.open(out) as room:
        return {d.path: json.loads(json.dumps(d.to_dict())) | {"extracted_at": None} for d in room.documents()}


def codes(document):
    return [gap.code for gap in document.gaps]
