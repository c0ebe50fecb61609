"""Typeset invented lines, spoil them and pass them through a simulated scanner, for our networks to learn from."""

import random
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

ROWS, FOOT, CAPITAL = 88, 58, 32  # pixels: the height of a drawn line, the row of its baseline, and a capital's height
UNKNOWN = -100  # the label of a step that teaches nothing
OFFICE_FONTS = ("Liberation", "NimbusRoman", "NimbusSans-", "Carlito", "Caladea")  # shaped as most documents' are


class Sort(NamedTuple):
    """A character to set."""

    character: str
    scale: float = 1.0
    lift: float = 0.0  # in capitals


Tokens = Callable[[], tuple[list[Sort], float]]
"""Gives the next word, and the space after it in capitals."""


def fonts_in(folder: Path) -> tuple[list[str], list[float]]:
    """The fonts in a folder, and how often to use each."""
    fonts = sorted(map(str, folder.glob("*.[ot]tf")))
    return fonts, [
        (4 if Path(font).name.startswith(OFFICE_FONTS) else 1) * (0.3 if "Ita" in font or "Obl" in font else 1)
        for font in fonts
    ]


class Shape(NamedTuple):
    ink: np.ndarray
    left: int
    top: int  # from the baseline
    advance: float


@cache
def font_of(path: str, scale: float) -> ImageFont.FreeTypeFont:
    capital = -ImageFont.truetype(path, 200).getbbox("H", anchor="ls")[1]
    return ImageFont.truetype(path, 200 * scale * CAPITAL / capital)


@cache
def shape_of(path: str, character: str, scale: float = 1.0) -> Shape | None:
    """None where the font lacks the character."""
    font = font_of(path, scale)
    left, top, right, bottom = font.getbbox(character, anchor="ls")
    image = Image.new("L", (max(1, right - left), max(1, bottom - top)))
    ImageDraw.Draw(image).text((-left, -top), character, 255, font, anchor="ls")
    shape = Shape(np.asarray(image), left, top, font.getlength(character))
    if character not in " \uffff":
        missing = shape_of(path, "\uffff", scale)
        if not shape.ink.any() or np.array_equal(shape.ink, missing.ink):
            return None
    return shape


class Placed(NamedTuple):
    sort: Sort
    x0: float
    x1: float


def typeset(ink: np.ndarray, font: str, foot: int, tokens: Tokens, kerning: float = 0.0) -> list[Placed]:
    """Fill a line. One letter in ten is drawn nearer to the last by up to `kerning` capitals."""
    placed, x = [], random.uniform(0, 2 * CAPITAL)
    tracking = random.choice([0, 0, 0, random.uniform(-0.05, 0.12)]) * CAPITAL
    while x < ink.shape[1]:
        sorts, space = tokens()
        for sort in sorts:
            if not (shape := shape_of(font, sort.character, sort.scale)):
                continue
            if sort is not sorts[0] and shape.advance > CAPITAL / 2 and random.random() < 0.1:
                x -= random.uniform(0, kerning) * CAPITAL
            paste(ink, shape.ink, round(x) + shape.left, foot + shape.top - round(sort.lift * CAPITAL))
            placed.append(Placed(sort, x, x + shape.advance + tracking))
            x = placed[-1].x1
        placed.append(Placed(Sort(" "), x, x + CAPITAL * space))
        x = placed[-1].x1
    return placed


def paste(ink: np.ndarray, shape: np.ndarray, x: int, y: int) -> None:
    part = ink[max(0, y) : max(0, y + len(shape)), max(0, x) : max(0, x + shape.shape[1])]
    np.maximum(part, shape[max(0, -y) :, max(0, -x) :][: len(part), : part.shape[1]], out=part)


def damage(ink: np.ndarray, x: float) -> tuple[float, float]:
    """Spoil the print around x as a blot, a smear, a rubbing, a fold or a pen does. Returns the ends of the harm."""
    kind, shade = random.random(), random.randint(150, 255)
    half = CAPITAL * random.uniform(0.22, 0.5)
    if kind < 0.42:  # a blot, round or ragged
        y, tall = FOOT - CAPITAL * random.uniform(0.2, 0.7), CAPITAL * random.uniform(0.24, 0.55)
        angles = np.linspace(0, 2 * np.pi, 16, endpoint=False)
        radii = 1 + random.choice([0, 0, 0.15, 0.3]) * np.random.uniform(-1, 1, len(angles))
        outline = np.stack([x + half * radii * np.cos(angles), y + tall * radii * np.sin(angles)], axis=1)
        cv2.fillPoly(ink, [outline.round().astype(np.int32)], shade, cv2.LINE_AA)
    elif kind < 0.9:
        half = CAPITAL * random.uniform(0.35, 0.8)
        rows = slice(
            FOOT - round(CAPITAL * random.uniform(1.05, 1.3)), FOOT + round(CAPITAL * random.uniform(0.1, 0.4))
        )
        patch = ink[rows, max(0, round(x - half)) : round(x + half)]
        if kind < 0.76:  # a smear
            spread = CAPITAL * random.uniform(0.13, 0.26)
            patch[:] = cv2.GaussianBlur(patch, (0, 0), spread * random.choice([1, 1, 1.5]), sigmaY=spread)
        elif kind < 0.83:  # rubbed away
            grain = cv2.GaussianBlur(np.random.normal(size=patch.shape), (0, 0), random.uniform(1.5, 3))
            patch[grain < np.quantile(grain, random.uniform(0.55, 0.8))] = 0
        else:  # a fold, or a streak of toner
            half = CAPITAL * random.uniform(0.12, 0.3)
            lean = random.randint(-8, 8)
            cv2.line(ink, (round(x) - lean, 0), (round(x) + lean, ROWS), shade, round(2 * half))
    else:  # a scribble
        corners = np.random.uniform((x - half, FOOT - 1.2 * CAPITAL), (x + half, FOOT + 6), (random.randint(4, 8), 2))
        cv2.polylines(ink, [corners.astype(np.int32)], False, shade, random.randint(2, 5), cv2.LINE_AA)
    return x - half, x + half


def strike(ink: np.ndarray, x0: float, x1: float) -> None:
    y, rise = FOOT - CAPITAL * random.uniform(0.3, 0.55), CAPITAL * random.choice([0, 0, random.uniform(-0.1, 0.35)])
    before, after = (CAPITAL * random.choice([0, random.uniform(0, 0.25)]) for _ in range(2))
    ends = (round(x0 - before), round(y + rise)), (round(x1 + after), round(y - rise))
    cv2.line(ink, *ends, 255, random.randint(1, 3), cv2.LINE_AA)


def litter(ink: np.ndarray, font: str, tokens: Tokens) -> None:
    """What lies around print and does it no harm: the next lines, rules and specks."""
    for direction in (-1, 1):
        if random.random() < 0.25:
            typeset(ink, font, FOOT + round(direction * CAPITAL * random.uniform(1.45, 1.8)), tokens)
    for y in (FOOT + CAPITAL * random.uniform(0.12, 0.45), FOOT - CAPITAL * random.uniform(1.15, 1.35)):
        if random.random() < 0.15:
            start = random.randrange(ink.shape[1])
            ink[round(y) : round(y) + random.randint(1, 4), start : start + random.randint(8, 300)] = 255
    for _ in range(random.choice([0, 0, 0, 5, 25])):
        cv2.circle(ink, (random.randrange(ink.shape[1]), random.randrange(ROWS)), 1, random.randint(80, 255), -1)


def scanned(ink: np.ndarray) -> np.ndarray:
    """Pass a line through a scanner, and take the paper away again as `image.light` does."""
    scale = random.choice([random.uniform(10, 17), random.uniform(14, 32)]) / CAPITAL
    small = cv2.resize(ink, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA).astype(np.float32) / 255
    small = cv2.GaussianBlur(small, (0, 0), random.uniform(0.3, 0.55 + 0.6 * scale)) ** random.uniform(0.7, 1.3)
    noise = np.random.standard_normal(small.shape).astype(np.float32)
    if random.random() < 0.45:
        level = random.uniform(0.25, 0.52) * min(1, np.quantile(small.max(axis=0), 0.8) + 0.1)
        small = (small + noise * random.uniform(0.01, 0.06) > level).astype(np.float32)
    else:
        paper, grain = random.uniform(170, 245), random.uniform(1, 9)
        grey = (paper * (1 - small * random.uniform(0.6, 1)) + grain * noise).clip(0, 255).astype(np.uint8)
        grey = cv2.imdecode(cv2.imencode(".jpg", grey, [cv2.IMWRITE_JPEG_QUALITY, random.randint(35, 90)])[1], 0)
        small = np.maximum(0, paper - grain * random.uniform(0.3, 1.5) - grey).astype(np.float32)
    small /= max(1e-3, np.quantile(small.max(axis=0), 0.8) * random.uniform(0.9, 1.1))
    return cv2.resize(small, ink.shape[::-1], interpolation=cv2.INTER_LINEAR)
