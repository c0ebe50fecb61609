"""Invent lines of print for the figure reader to learn from: typeset, damaged, scanned, and labelled step by step."""

import random
import string

import cv2
import numpy as np
from printing import CAPITAL, FOOT, ROWS, UNKNOWN, Placed, Sort, damage, litter, scanned, strike, typeset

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
FINE = CAPITAL // SIZE  # lines are drawn this many times finer than the network sees them
COLUMNS = FINE * WIDTH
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


def tokens() -> tuple[list[Sort], float]:
    """As in prose, or as in the cells of a table."""
    sorts = list(map(Sort, token()))
    if random.random() < 0.05:
        sorts += [Sort(c, 0.65, 0.45) for c in random.choice(["{}", "({})"]).format(random.choice("123456789ab"))]
    return sorts, random.choice([0.36, 0.4, random.uniform(0.3, 0.9), random.uniform(0.9, 4)])


def label_of(sort: Sort) -> str:
    label = SAME_AS.get(sort.character, sort.character)
    return RAISED if sort.lift else label if label in ALPHABET else LETTER


def line(font: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """An image as the network takes it, and the character and the state at each of its steps."""
    zoom = random.uniform(0.86, 1.12) if random.random() < 0.85 else random.uniform(0.7, 1.35)  # a size is mismeasured
    wide = zoom * random.uniform(0.88, 1.12)
    ink = np.zeros((ROWS, round(COLUMNS / wide)), np.uint8)
    placed = [one for one in typeset(ink, font, FOOT, tokens) if one.sort.character != " "]
    litter(ink, font, tokens)
    xs = (np.arange(WIDTH // STEP) + 0.5) * STEP * FINE / wide
    characters, states = labels(placed, xs), np.zeros(len(xs), np.int8)
    inside = [one for one in placed if one.x1 < ink.shape[1]]
    for _ in range(random.choice([0, 1, 1, 2]) if inside else 0):
        index = random.randrange(len(inside))
        first = inside[index]
        if random.random() < 0.82:
            state, (x0, x1) = "damaged", damage(ink, random.uniform(first.x0, first.x1))
        elif label_of(first.sort).isalnum():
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
    for _, x0, x1 in placed:
        off, half = np.abs(xs - (x0 + x1) / 2), (x1 - x0) / 2
        characters[off < half + step / 2] = 0
        characters[off < half - step / 2] = UNKNOWN
    for sort, x0, x1 in placed:
        middle = np.abs(xs - (x0 + x1) / 2) <= max(step / 2, 0.2 * (x1 - x0))
        characters[middle] = ALPHABET.index(label_of(sort)) if x1 < xs[-1] else UNKNOWN
    return characters
