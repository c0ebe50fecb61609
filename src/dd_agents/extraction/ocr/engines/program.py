"""The `tesseract` program, through pytesseract."""

import os
from collections.abc import Sequence
from itertools import groupby
from statistics import median
from typing import Any

from PIL import Image

from dd_agents.config.limits import PROGRAM_TIMEOUT_SECONDS
from dd_agents.extraction.ocr.engines.word_breaks import DOUBTFUL
from dd_agents.extraction.ocr.image.pixels import Pixels
from dd_agents.extraction.ocr.installed import installed_packs
from dd_agents.model.words import Word

_DIRECTION_MARKS = dict.fromkeys(map(ord, "\u200e\u200f"))
_SURE_OF_SCRIPT = 5.0  # its wrong guesses on receipts and Korean tables scored up to 3.1
_UNITS_AN_INCH = 15  # of ordinary print, which gives the resolution of an image that has been scaled
_LOWEST_DPI = 70  # Tesseract believes no lower one
_LONGEST_MESSAGE = 200  # characters of its error output, which go into the page's steps
_ASCENT, _DESCENT = 1.15, 0.3  # a line's box, in heights of its tallest letter above the baseline


class ProgramError(Exception):
    """Tesseract crashed or ran out of time."""


def _call(function: str, grey: Pixels, unit: float, **options: Any) -> Any:
    """Run one of pytesseract's functions on an image. Raises ProgramError."""
    import pytesseract

    # Pages are read in parallel, by a process for each core. Tesseract's own threads would only compete with those.
    os.environ["OMP_THREAD_LIMIT"] = "1"
    image = Image.fromarray(grey)
    image.format = "PPM"  # it is handed over in a temporary file, and compressing that is wasted time
    try:
        return getattr(pytesseract, function)(
            image,
            config=f"--dpi {max(_LOWEST_DPI, round(_UNITS_AN_INCH * unit))}",
            output_type=pytesseract.Output.DICT,
            timeout=PROGRAM_TIMEOUT_SECONDS,
            **options,
        )
    except (RuntimeError, OSError) as error:
        raise ProgramError(str(getattr(error, "message", error))[:_LONGEST_MESSAGE] or "it crashed") from error


def read_words(grey: Pixels, unit: float, languages: Sequence[str]) -> list[Word]:
    """Words in reading order, measured in pixels."""
    packs = installed_packs()
    names = [f"script/{name}" if packs[name].parent.name == "script" else name for name in languages]
    table = _call("image_to_data", grey, unit, lang="+".join(names))
    records = [dict(zip(table, values, strict=True)) for values in zip(*table.values(), strict=False)]
    words = []
    for _, members in groupby(records, lambda r: (r["block_num"], r["par_num"], r["line_num"])):
        line = [(text, r) for r in members if (text := str(r["text"]).translate(_DIRECTION_MARKS).strip())]
        if not line:
            continue
        foot = median(r["top"] + r["height"] for _, r in line)
        size = foot - min(r["top"] for _, r in line)
        for text, record in line:
            confidence = max(0.0, float(record["conf"]) / 100)
            box = (record["left"], foot - _ASCENT * size, record["left"] + record["width"], foot + _DESCENT * size)
            words.append(Word(text, *box, confidence=confidence, doubtful=confidence < DOUBTFUL))
    return words


def detect_script(grey: Pixels, unit: float) -> str | None:
    """The page's script as the `osd` pack sees it, when that is installed and sure."""
    if "osd" not in installed_packs():
        return None
    try:
        found = _call("image_to_osd", grey, unit)
    except ProgramError:  # which is also how it says that a page has too little text
        return None
    script = {"Korean": "Hangul", "Japanese": "Hiragana", "Fraktur": "Latin"}.get(found["script"], found["script"])
    return str(script) if found["script_conf"] >= _SURE_OF_SCRIPT else None
