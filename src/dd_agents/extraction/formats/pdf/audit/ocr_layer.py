"""Judge the invisible text that a scanner's own OCR left behind a picture."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from dd_agents.extraction.formats.pdf.pdfium.textpage import PdfToken
from dd_agents.extraction.writing_systems import count_letters, script_of
from dd_agents.model.geometry import Transform
from dd_agents.model.spacing import UNSPACED_LETTERS

if TYPE_CHECKING:
    from PIL import Image

METHOD = "ocr:embedded"

# Short words that no page of prose goes without, in the languages that deals are most often written in.
_COMMON_WORDS = """
    the of and to in is it its that this with which shall will be by for or as at on if not any all such each other
    have has from are was their they than then these those into within without under between may must time means der
    die das und ist nicht mit von den dem des ein eine für auf sich im zu bei oder wird sind nach durch le la les et
    un une du est dans qui que pour par sur au aux il ne pas ce ou el los las del en con por para una se al lo su di
    che non della per da em com uma os het een van te op voor zijn и в на не по что за от для или при из как это его
"""
_COMMON = frozenset(_COMMON_WORDS.split())
# What a letter is misread as, and the letter.
_CONFUSIONS = (
    ("b", "h"), ("l", "i"), ("1", "i"), ("1", "l"), ("I", "l"), ("0", "o"), ("rn", "m"), ("c", "e"), ("li", "h"),
    ("ii", "u"), ("ll", "n"), ("m", "in"), ("cl", "d"), ("vv", "w"),
)  # fmt: skip
_REAL_WORDS = "etc cl cn dc ct tc ac sc cm bc ll m lm ls arc cc bet bas ill dell 1st 1a 1e a1"
_MISREAD = {word.replace(right, wrong) for word in _COMMON if word.isascii() for wrong, right in _CONFUSIONS}
_MISREAD -= {*_COMMON, *_REAL_WORDS.split()}
_MALFORMED = re.compile(
    r"[^\W\d_][$%^*~{}|\\<>#!?;=+«»■•]+[^\W\d_]"  # a symbol inside a word
    r"|[a-zа-я][0-9]+[a-zа-я]|[a-zа-я]{2}[A-ZА-Я](?![a-zа-я]{2}|$)|[а-я][А-Я]|[A-Z]{2}[a-z]+[A-Z]|[A-Z]{2}[a-z]{3}"
    r"|[A-Za-z][А-я]|[А-я][A-Za-z]"
    r"|[a-z]{4}[A-Z][a-z]{2}"  # words run together
    r"|[^\W\d_]{26}|[~^{}\\■\ufffd]"
    r"|^[b-df-hj-np-tv-xz]{5,}$"
)
_MISREAD_NUMBER = re.compile(r"(?<![A-Za-z0-9])(?=[OolISZB,.]*\d)(?=[\d,.]*[OolI])[\dOolISZB,.]{3,}(?![A-Za-z0-9])")
_MAX_BAD_SHARE = 0.005  # of the words: sound text has the odd code or name that looks malformed
_MIN_COMMON_SHARE = 0.06  # of the words: far less than prose has
_UNSPACED = re.compile(f"[{UNSPACED_LETTERS}]")


def _has_spaces(script: str, text: str) -> bool:
    """Whether a script that is in this text sets its words apart. Korean does, though search takes it by letters."""
    return script == "Hangul" or not any(script_of(letter) == script for letter in _UNSPACED.findall(text))


def is_sound(words: Sequence[str]) -> bool:
    """Whether these words read as correct text.

    Strict, since a layer wrongly doubted costs a moment of OCR, and one wrongly trusted misquotes the page.
    """
    text = " ".join(words)
    letters = count_letters(text)
    if _MISREAD_NUMBER.search(text) or not letters:
        return False
    script = next(iter(letters))  # the commonest
    spaced = _has_spaces(script, text)
    plain = [word.strip(".,;:()\"'“”‘’") for word in words]
    bad = sum(word in _MISREAD or (spaced and bool(_MALFORMED.search(word))) for word in plain)
    if bad > _MAX_BAD_SHARE * len(words):
        return False
    # Letters set apart, or words with no common one among them, are what OCR makes of a script it does not know.
    alphabetic = [word.lower() for word in plain if word.isalpha()]
    if script not in ("Latin", "Cyrillic"):
        return True
    return bool(alphabetic) and sum(word in _COMMON for word in alphabetic) >= _MIN_COMMON_SHARE * len(alphabetic)


_CAPITAL_HEIGHT = 0.7  # of the font size


def checked_figures(layer: Sequence[PdfToken], picture: "Image.Image", into: Transform) -> tuple[set[int], bool]:
    """Hold a layer's figures to the print. `into` leads from their space to the picture's pixels.

    Returns the ids of the words that the print bears out, and whether it bears out all and shows no others.
    """
    from dd_agents.extraction.ocr.proofread import Claim, proofread

    claims = []
    for token in layer:
        x0, top, x1, foot = into.box(
            (token.x0, token.baseline - _CAPITAL_HEIGHT * token.style.size, token.x1, token.baseline)
        )
        claims.append(Claim(token.text, x0, x1, foot, foot - top))
    if not claims:
        return set(), True
    shown, is_whole = proofread(picture, claims)
    return {id(layer[index]) for index, is_shown in shown.items() if is_shown}, is_whole and all(shown.values())
