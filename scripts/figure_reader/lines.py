"""Invent lines of print for the figure reader to learn from: typeset, damaged, scanned, and labelled step by step."""

import random
import string
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from dd_agents.extraction.ocr.engines.figures import (
    ALPHABET,
    BASELINE,
    FRACTIONS,
    HEIGHT,
    LETTER,
    RAISED,
    SIZE,
    STATES,
    STEP,
    is_bare,
)

WIDTH = 256  # of a line, in the network's pixels
UNKNOWN = -100  # the label of a step that teaches nothing
FINE = 2  # lines are drawn this many times finer than the network sees them
ROWS, COLUMNS, FOOT, CAPITAL = FINE * (HEIGHT + 16), FINE * WIDTH, FINE * (BASELINE + 8), FINE * SIZE
SAME_AS = {"–": "-", "—": "-", "−": "-", "’": "'", "‘": "'", "“": "'", "”": "'", '"': "'"}
COMMON_LETTERS = "eeeetttaaaooiiinnssrrhlldcumfpgwybvkxjqz"
OTHER_LETTERS = "äöüéèàçßÄÖÜбвгдежзиклмптфцчшыэюяБГДЗЧ&@#?![]"


def digits(count: int) -> str:
    return "".join(random.choices("00112345567889", k=count))


def amount() -> str:
    group, point = random.choice([",."] * 6 + [".,", ".,", " ,", "'."])
    text = group.join([digits(random.randint(1, 3)), *(digits(3) for _ in range(random.choice([0, 0, 1, 1, 2])))])
    if random.random() < 0.5:
        text += point + digits(random.choice([1, 1, 2, 2, 3]))
    if random.random() < 0.08:  # so that the number of digits after a separator says nothing of which it is
        text = text.replace(*random.choice([",.", ".,"]), 1)
    forms = ["{}"] * 9 + ["${}", "${}", "$ {}", "({})", "({})", "$({})", "{}%", "{}%", "({})%", "{} %", "-{}", "–{}"]
    return random.choice([*forms, "€{}", "£{}", "¥{}", "{} €", "+{}", "{}*", "{}m", "{}x", "US${}"]).format(text)


def word() -> str:
    letters = COMMON_LETTERS if random.random() < 0.8 else string.ascii_letters + OTHER_LETTERS
    text = "".join(random.choices(letters, k=random.randint(1, 7)))
    return random.choice([text, text, text, text.capitalize(), text.upper()])


def token() -> str:
    kind = random.random()
    short = digits(random.randint(1, 2))
    if kind < 0.56:
        text = amount()
    elif kind < 0.78:
        text = word()
    elif kind < 0.84:
        text = random.choice(["", short, short]) + random.choice(FRACTIONS + "½½¼¾") + random.choice(["", "%"])
    elif kind < 0.9:
        text = random.choice("≤≥±≤≥±<>=+§") + random.choice(["", " "]) + short
    else:
        letter, year = random.choice(string.ascii_letters), digits(4)
        forms = [
            year,
            f"{short}/{digits(2)}/{year}",
            f"{short}.{digits(1)}({letter})",
            f"({letter})",
            f"{short}-{year}",
        ]
        forms += [f"{short}:{digits(2)}", f"{letter}{short}", f"{short}{letter}", f"{short}th", f"“{word()}”", "—", "$"]
        text = random.choice([*forms, f"{digits(1)}/{digits(1)}", f"{word()}’s", f"{word()}-{short}"])
    return text + (random.choice([*",,,...;:", " ,", " .", "$"]) if random.random() < 0.15 else "")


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
    label: str
    x0: float
    x1: float


def typeset(ink: np.ndarray, font: str, foot: int) -> list[Placed]:
    """Fill a line with tokens, as prose or as the cells of a table."""
    placed, x = [], random.uniform(0, 2 * CAPITAL)
    tracking = random.choice([0, 0, 0, random.uniform(-0.05, 0.12)]) * CAPITAL
    while x < ink.shape[1]:
        characters = [(character, 1.0) for character in token()]
        if random.random() < 0.05:
            characters += [(c, 0.65) for c in random.choice(["{}", "({})"]).format(random.choice("123456789ab"))]
        for character, scale in characters:
            if not (shape := shape_of(font, character, scale)):
                continue
            lift = 0 if scale == 1 else round(0.45 * CAPITAL)
            paste(ink, shape.ink, round(x) + shape.left, foot + shape.top - lift)
            label = SAME_AS.get(character, character)
            label = RAISED if lift else label if label in ALPHABET else LETTER
            placed.append(Placed(label, x, x + shape.advance + tracking))
            x = placed[-1].x1
        x += CAPITAL * random.choice([0.36, 0.4, random.uniform(0.3, 0.9), random.uniform(0.9, 4)])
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


def litter(ink: np.ndarray, font: str) -> None:
    """What lies around print and does it no harm: the next lines, rules and specks."""
    for direction in (-1, 1):
        if random.random() < 0.25:
            typeset(ink, font, FOOT + round(direction * CAPITAL * random.uniform(1.45, 1.8)))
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


def line(font: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """An image as the network takes it, and the character and the state at each of its steps."""
    zoom = random.uniform(0.86, 1.12) if random.random() < 0.85 else random.uniform(0.7, 1.35)  # a size is mismeasured
    wide = zoom * random.uniform(0.88, 1.12)
    ink = np.zeros((ROWS, round(COLUMNS / wide)), np.uint8)
    placed = typeset(ink, font, FOOT)
    litter(ink, font)
    xs = (np.arange(WIDTH // STEP) + 0.5) * STEP * FINE / wide
    characters, states = labels(placed, xs), np.zeros(len(xs), np.int8)
    inside = [one for one in placed if one.label != " " and one.x1 < ink.shape[1]]
    for _ in range(random.choice([0, 1, 1, 2]) if inside else 0):
        index = random.randrange(len(inside))
        first = inside[index]
        if random.random() < 0.82:
            state, (x0, x1) = "damaged", damage(ink, random.uniform(first.x0, first.x1))
        elif first.label.isalnum():
            state, x0, x1 = "struck", first.x0, inside[min(len(inside) - 1, index + random.choice([0, 0, 1, 2]))].x1
            strike(ink, x0, x1)
        else:
            continue
        near = (xs > x0 - 0.15 * CAPITAL) & (xs < x1 + 0.15 * CAPITAL)
        states[near & (states == 0)] = UNKNOWN
        states[np.abs(xs - (x0 + x1) / 2) < 0.4 * (x1 - x0)] = STATES.index(state)
        if state == "damaged":
            characters[near] = UNKNOWN
    shift = FINE * (BASELINE + random.gauss(0, 0.85)) - zoom * FOOT
    matrix = np.array([[wide, 0, (wide - 1) / 2], [random.gauss(0, 0.002), zoom, shift]])
    image = cv2.resize(
        cv2.warpAffine(scanned(ink), matrix, (COLUMNS, FINE * HEIGHT)), (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA
    )
    states[(states > 0) & is_bare(image)] = UNKNOWN
    return (255 * image.clip(0, 1)).astype(np.uint8), characters, states


def labels(placed: list[Placed], xs: np.ndarray) -> np.ndarray:
    """A character holds the steps at its middle, and an edge those at its ends. The steps between may go either way."""
    step = xs[1] - xs[0]
    characters = np.full(len(xs), ALPHABET.index(" "), np.int8)
    for label, x0, x1 in placed:
        if label == " ":
            continue
        off, half = np.abs(xs - (x0 + x1) / 2), (x1 - x0) / 2
        characters[off < half + step / 2] = 0
        characters[off < half - step / 2] = UNKNOWN
    for label, x0, x1 in placed:
        if label != " ":
            middle = np.abs(xs - (x0 + x1) / 2) <= max(step / 2, 0.2 * (x1 - x0))
            characters[middle] = ALPHABET.index(label) if x1 < xs[-1] else UNKNOWN
    return characters
