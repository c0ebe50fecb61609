"""Scan pages of financial statements, spoil some of their amounts, and count those that are wrong with no mark.

    python benchmarks/amounts.py FOLDER [--pages 24] [--seed 1] [--spoil 0.08]

Every other page is left clean. The harm is drawn in other ways than in the lines that the figure reader learnt from.
"""

import argparse
import re
import time
from collections import Counter
from pathlib import Path

from ocr import OFFICE, pages, scan  # first, since it limits NumPy to one thread

# isort: split
import numpy as np
import pypdfium2
from PIL import Image, ImageDraw, ImageFilter

from dd_agents.config.deal import make_settings
from dd_agents.extraction.ocr import cascade
from dd_agents.model import Box, enclose
from dd_agents.model.geometry import Transform, box_of, holds_centre
from dd_agents.model.words import Word

AMOUNT = re.compile(r"(?<![\d,.])\d{1,3}(?:(?:,\d{3})+(?:\.\d+)?|\.\d+)(?![,.]?\d)")
DRAWN_DPI = 300


def amounts_on(page: pypdfium2.PdfPage) -> list[tuple[str, Box]]:
    """Each amount with its box, in the pixels of the drawn page."""
    text = page.get_textpage()
    letters, scale = text.get_text_range(), DRAWN_DPI / 72
    if len(letters) != text.count_chars() or page.get_rotation() or any(page.get_bbox()[:2]):
        return []
    to_pixels = Transform(scale, 0, 0, 0, -scale, scale * page.get_height())
    return [
        (match[0], to_pixels.box(enclose(map(text.get_charbox, range(*match.span())))))
        for match in AMOUNT.finditer(letters)
    ]


def spoil(image: Image.Image, box: Box, chance: np.random.Generator) -> None:
    """Hide about one digit under spatter, a drag of wet ink, a punched hole or a marker pen."""
    x0, top, x1, bottom = box
    size = bottom - top
    x, y = chance.uniform(x0 + size / 4, x1 - size / 4), (top + bottom) / 2
    pen, kind = ImageDraw.Draw(image), chance.integers(4)
    if kind == 0:
        for dx, dy in chance.normal(0, size / 6, (7, 2)):
            pen.circle((x + dx, y + dy), size / 7, fill=30)
    elif kind == 1:
        patch = [round(edge) for edge in (x - size / 2, top - 2, x + size / 2, bottom + 2)]
        image.paste(image.crop(patch).filter(ImageFilter.BoxBlur((size / 3, size / 10))), patch)
    elif kind == 2:
        pen.circle((x, y), size / 2, fill=255, outline=90, width=2)
    else:
        pen.line((x - size / 4, bottom, x + size / 4, top), fill=20, width=round(size / 3))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--pages", type=int, default=24)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--spoil", type=float, default=0.08, help="the share of amounts, on every other page")
    arguments = parser.parse_args()
    settings, chance = make_settings(languages="eng", ocr_backend="tesseract"), np.random.default_rng(arguments.seed)
    tally, seconds, count, gaps = {"clean": Counter(), "spoilt": Counter()}, 0.0, 0, Counter()
    for count, (page, _) in enumerate(pages(arguments.folder, arguments.pages, True, chance), 1):
        scanner, image = OFFICE[count // 2 % len(OFFICE)], page.render(DRAWN_DPI / 72).to_pil().convert("L")
        amounts = [(*one, count % 2 and chance.random() < arguments.spoil) for one in amounts_on(page)]
        for box in (box for _, box, is_spoilt in amounts if is_spoilt):
            spoil(image, box, chance)
        image = scan(image, scanner, chance, skew=0)
        start = time.process_time()
        result = cascade.read_image(image, (scanner.dpi, scanner.dpi), settings)
        seconds += time.process_time() - start
        if result.problems:  # the whole page is marked
            gaps[result.problems[0].code] += 1
            continue
        back = Transform(*result.to_image).then(Transform(a=DRAWN_DPI / scanner.dpi, e=DRAWN_DPI / scanner.dpi))
        placed = [(word, back.box(box_of(word))) for word in result.words]
        for text, box, is_spoilt in amounts:
            row = [(word, at) for word, at in placed if holds_centre((box[0], at[1], box[2], at[3]), Word("", *box))]
            words = [word for word, at in row if at[0] < box[2] and box[0] < at[2]]
            is_right = any(text in AMOUNT.findall(word.text) for word in words)
            is_marked = any(word.doubtful for word in words)
            tally["spoilt" if is_spoilt else "clean"][is_right, is_marked] += 1
    print("amounts  right  right, marked  wrong, marked  wrong, not marked")
    for name, own in tally.items():
        print(f"{name:7} {own[True, False]:6} {own[True, True]:14} {own[False, True]:14} {own[False, False]:18}")
    print(f"{count} pages, {seconds / max(1, count):.2f} CPU s a page; left out for a gap: {dict(gaps)}")


if __name__ == "__main__":
    main()
