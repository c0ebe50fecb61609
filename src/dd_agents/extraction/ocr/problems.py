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


def unsupported_script(script: str, named: Sequence[str]) -> Problem:
    """The problem of text in a script that OCR cannot read, with the pack that would. `named` may be empty."""
    unread = f"which the OCR languages ({', '.join(named)}) do not read" if named else "which no installed pack reads"
    if not (packs := packs_for(script)):
        return Problem("unsupported_script", f"the text on {{pages}} seems to be in a script {unread}")
    return Problem(
        "unsupported_script", f"there is {script} text on {{pages}}, {unread}", _remedy(script, packs, named)
    )


def unsupported_language(language: str, pack: str, named: Sequence[str]) -> Problem:
    """The problem of text whose script was read, and whose own letters were not."""
    reason = f"there is {language} text on {{pages}}, and OCR had no pack for it, so letters and accents may be wrong"
    return Problem("unsupported_language", reason, _remedy(language, [pack], named))


def _remedy(text: str, packs: Sequence[str], named: Sequence[str]) -> str:
    if named:
        remedy = f"Add a language that reads {text} to --languages ({', '.join(packs)}) and run again."
    else:
        remedy = f"Install a pack that reads {text} ({', '.join(packs)}) and run again."
    if packs[0] not in installed.installed_packs():
        programs = [] if installed.tesseract_program() else ["tesseract"]
        remedy += f" To install {packs[0]}: {installed.install_command(programs, packs[:1])}"
    return remedy
