"""Read one image."""

import os

from PIL import Image

from dd_agents.config.settings import Settings
from dd_agents.extraction.layout.words import Word
from dd_agents.extraction.ocr import engines
from dd_agents.extraction.ocr.result import OcrResult


def read_image(image: Image.Image, dpi: tuple[float, float] | None, settings: Settings) -> OcrResult:
    import tesserocr

    os.environ["OMP_THREAD_LIMIT"] = "1"
    engines.require_packs(settings.ocr_languages)
    sx, sy = (72 / d for d in dpi or (200, 200))
    words = []
    with tesserocr.PyTessBaseAPI(path=str(engines.pack_folder()), lang="+".join(settings.ocr_languages)) as api:
        api.SetImage(image.convert("L"))
        api.Recognize()
        for word in tesserocr.iterate_level(api.GetIterator(), tesserocr.RIL.WORD):
            if not word.Empty(tesserocr.RIL.WORD) and (text := word.GetUTF8Text(tesserocr.RIL.WORD).strip()):
                x0, _, x1, _ = word.BoundingBox(tesserocr.RIL.WORD)
                _, top, _, bottom = word.BoundingBox(tesserocr.RIL.TEXTLINE)
                confidence = word.Confidence(tesserocr.RIL.WORD) / 100
                words.append(Word(text, x0 * sx, top * sy, x1 * sx, bottom * sy, confidence=confidence))
    return OcrResult(
        words=words,
        width=image.width * sx,
        height=image.height * sy,
        to_image=(1 / sx, 0, 0, 0, 1 / sy, 0),
        method="ocr:tesseract",
        steps=["tesseract"],
    )
