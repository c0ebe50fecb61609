"""Invent lines of prose for the prose reader to learn from, each with its characters and where they stand."""

import random
import string
from typing import NamedTuple

import cv2
import figure_lines
import numpy as np
from printing import CAPITAL, FOOT, ROWS, UNKNOWN, Placed, Sort, Tokens, damage, litter, scanned, strike, typeset

from dd_agents.extraction.ocr.engines.prose import ALPHABET, BASELINE, HEIGHT, OTHER, SIZE, STEP

WIDTH = 256  # of a line, in the network's pixels
LIGATURES = {"ﬁ": "fi", "ﬂ": "fl"}
ACCENTED = {
    "a": "äàáâãåąă",
    "c": "çčć",
    "e": "éèêëęě",
    "i": "íìîïı",
    "l": "łľ",
    "n": "ñńň",
    "o": "öóòôõøő",
    "r": "ř",
    "s": "šśşß",
    "u": "üúùûůű",
    "y": "ý",
    "z": "žżź",
    "A": "ÄÀÁÅ",
    "E": "ÉÈÊ",
    "I": "ÍİÎ",
    "O": "ÖÓØ",
    "S": "ŠŚ",
    "U": "ÜÚ",
}
FOREIGN = "бвгдежзийклмнптфцчшщъыьэюяБГДЖЗИЛПФЦЧШЯαβγδεζηθλμξπστφψωΓΔΘΛΣΩ"  # none looks like a Latin letter
SIGNS = "&@#?![]{}*_=+<>|\\~^•·–—‘„«»®™©°§¶†"


class Line(NamedTuple):
    image: np.ndarray  # as the network takes it
    text: np.ndarray  # as places in the alphabet
    middles: np.ndarray  # for each step: the character whose middle it is, or UNKNOWN


def invented_word() -> str:
    """So that the network reads what is printed, and not what is usual."""
    kind = random.random()
    if kind < 0.25:
        return figure_lines.token()
    if kind < 0.3:
        return "".join(random.choices(FOREIGN + "aeopcx", k=random.randint(1, 6)))
    letters = random.choice([figure_lines.COMMON_LETTERS, string.ascii_lowercase, "iiillttffrrnnmmIJj1"])
    text = "".join(random.choices(letters, k=random.randint(1, 8)))
    text = random.choice([text, text, text.capitalize(), text.upper()])
    forms = ["{}"] * 8 + ["{},", "{}.", "{};", "{}:", "({}", "{})", "“{}", "{}”", '"{}', '{}"', "{}'s", "{}’s", "{}-"]
    sign = random.choice(SIGNS).replace("{", "{{").replace("}", "}}")
    forms += ["{}.”", '{},"', "{}),", "{}/", "{}’", "'{}'", "{}" + sign, sign + "{}", sign]
    return random.choice(forms).format(text)


def prose(words: list[str]) -> Tokens:
    """The words of a line: a run of real ones, with invented ones among them."""
    place = random.randrange(len(words))
    invented, accents = random.choice([0.05, 0.15, 0.9]), random.choice([0, 0, 0, 0.01, 0.25])
    is_upper, has_ligatures, is_curly = random.random() < 0.08, random.random() < 0.3, random.random() < 0.5
    usual_space = random.choice([0.37, 0.39, random.uniform(0.27, 0.45), random.uniform(0.4, 0.95)])

    def tokens() -> tuple[list[Sort], float]:
        nonlocal place
        place += 1
        text = invented_word() if random.random() < invented else words[place % len(words)]
        text = text.upper() if is_upper else text
        text = "".join(random.choice(ACCENTED.get(c, c)) if random.random() < accents else c for c in text)
        if is_curly:
            text = text[0].replace('"', "“") + text[1:].replace('"', "”").replace("'", "’")
        for ligature, letters in LIGATURES.items() if has_ligatures else ():
            text = text.replace(letters, ligature)
        sorts, oddity = list(map(Sort, text)), random.random()
        if oddity < 0.01:  # small capitals
            sorts = [Sort(c.upper()[0], 0.78 if c.islower() else 1) for c in text]
        elif oddity < 0.025:
            sorts += [Sort(c, 0.65, 0.45) for c in random.choice([*"123456789ab*", "(1)", "th", "TM"])]
        return sorts, usual_space if random.random() < 0.93 else random.uniform(0.4, 1.2)

    return tokens


def labels_of(sort: Sort) -> str:
    if sort.scale != 1:
        return OTHER
    return LIGATURES.get(sort.character) or (sort.character if sort.character in ALPHABET else OTHER)


def spoil(ink: np.ndarray, placed: list[Placed]) -> None:
    """Blot or strike out a few characters, which the network must then not claim to know."""
    first = random.randrange(len(placed))
    if random.random() < 0.6:
        x0, x1 = damage(ink, (placed[first].x0 + placed[first].x1) / 2)
    else:
        x0, x1 = placed[first].x0, placed[min(len(placed) - 1, first + random.randint(0, 6))].x1
        strike(ink, x0, x1)
    for index, (sort, left, right) in enumerate(placed):
        if sort.character != " " and x0 < (left + right) / 2 < x1:
            placed[index] = Placed(Sort(OTHER), left, right)


def line(font: str, words: list[str]) -> Line:
    zoom = random.uniform(0.88, 1.1) if random.random() < 0.85 else random.uniform(0.72, 1.25)  # a size is mismeasured
    zoom *= SIZE / CAPITAL
    wide = zoom * random.uniform(0.9, 1.12)
    ink = np.zeros((ROWS, round(WIDTH / wide)), np.uint8)
    tokens = prose(words)
    placed = typeset(ink, font, FOOT, tokens, kerning=0.1)
    placed = [one for one in placed if one.x1 < ink.shape[1] - CAPITAL / 4]
    while placed and placed[-1].sort.character == " ":
        placed.pop()
    if not placed:
        return line(font, words)
    ink[:, round(placed[-1].x1 + 1) :] = 0
    if random.random() < 0.1:
        spoil(ink, placed)
    if random.random() < 0.4:
        litter(ink, font, tokens)
    seen = scanned(ink)
    if random.random() < 0.08:  # an underline was lifted off, and took a part of the descenders with it
        top = FOOT + random.randint(2, 7)
        seen[top : top + random.randint(3, 9)] = 0
    seen[: FOOT - round(CAPITAL * random.uniform(1.1, 1.4))] = 0  # a strip ends just beyond the ink of its line
    seen[FOOT + round(CAPITAL * random.uniform(0.33, 0.6)) :] = 0
    seen = cv2.GaussianBlur(np.minimum(seen, 1), (0, 0), random.uniform(0.3, 1.4))
    shift = 2 * (BASELINE + random.gauss(0, 0.6) - zoom * FOOT)
    matrix = np.array([[2 * wide, 0, wide - 0.5], [random.gauss(0, 0.002), 2 * zoom, shift + zoom - 0.5]])
    image = cv2.warpAffine(seen, matrix, (2 * WIDTH, 2 * HEIGHT))
    image = cv2.resize(image, (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA)
    text, middles = [], np.full(WIDTH // STEP, UNKNOWN, np.int8)
    for sort, x0, x1 in placed:
        labels = labels_of(sort)
        if labels == " " and (not text or text[-1] == ALPHABET.index(" ")):  # the font lacks the whole word
            continue
        for index, label in enumerate(labels):
            text.append(ALPHABET.index(label))
            middles[int((x0 + (x1 - x0) * (index + 0.5) / len(labels)) * wide / STEP)] = text[-1]
    return Line((255 * image.clip(0, 1)).astype(np.uint8), np.array(text, np.int8), middles)
