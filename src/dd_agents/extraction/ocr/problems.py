"""The ways in which a reading falls short, as the gap list words them."""

from collections.abc import Sequence

from dd_agents.extraction.ocr import installed
from dd_agents.extraction.ocr.result import Problem
from dd_agents.extraction.writing_systems import packs_for
from dd_agents.model.words import Word

DOUBTFUL_SHARE = 0.06  # of a page's characters; docs/research/ocr.md has the measurement
_UNEASY = 0.925  # the fast reader's mean confidence where a tenth of the words are wrong
_FEW_WORDS = 30  # the mean of fewer says little
_FEW_CHARACTERS = 12  # one smudged word on a nearly empty page is marked, and is no gap

FAILED = Problem("ocr_failed", "OCR could not read the text on {pages}: extracted text is incomplete")
DOUBTFUL = Problem("ocr_doubtful", "the OCR text of {pages} is too doubtful to rely on")


def doubtful_share(words: Sequence[Word]) -> float:
    """The share of a page's characters that are in doubtful words, or 0 when those are very few."""
    doubtful = sum(len(word.text) for word in words if word.doubtful)
    return doubtful / sum(len(word.text) for word in words) if doubtful > _FEW_CHARACTERS else 0.0


def is_uneasy(confidences: Sequence[float]) -> bool:
    """Whether a page is doubtful as a whole. On evenly coarse print many words are, each too little to be marked."""
    return len(confidences) >= _FEW_WORDS and sum(confidences) < _UNEASY * len(confidences)


def unsupported_script(script: str, languages: Sequence[str]) -> Problem:
    """The problem of text in a script that the languages do not read, with the pack that would."""
    configured = f"which the OCR languages ({', '.join(languages)}) do not read"
    if not (packs := packs_for(script)):
        return Problem("unsupported_script", f"the text on {{pages}} seems to be in a script {configured}")
    remedy = f"Add a language that reads {script} to --languages ({', '.join(packs)}) and run again."
    if packs[0] not in installed.installed_packs():
        programs = [] if installed.tesseract_program() else ["tesseract"]
        remedy += f" To install {packs[0]}: {installed.install_command(programs, packs[:1])}"
    return Problem("unsupported_script", f"there is {script} text on {{pages}}, {configured}", remedy)
