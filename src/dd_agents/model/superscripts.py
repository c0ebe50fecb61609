"""Raised text, written in Unicode's superscript characters so that a note mark cannot pass for a digit of a figure."""

SUPERSCRIPT_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹"

_DIGITS = str.maketrans("0123456789", SUPERSCRIPT_DIGITS)
_DIGITS_AND_SIGNS = _DIGITS | str.maketrans("()+-−", "⁽⁾⁺⁻⁻")


def raised(mark: str) -> str:
    """How to write a whole word that is set above the line: `1,500²`, `⁽¹⁾`, `10⁻³`, `¹a`.

    One without a digit (`th`, `(a)`) stays as it is.
    """
    return mark.translate(_DIGITS_AND_SIGNS) if any(map(str.isdigit, mark)) else mark


def raised_run(text: str) -> str:
    """How to write a run of superscript formatting, which may be any part of a mark, or much more than one.

    Only digits are raised, since a bracket's partner may be in another run. A phrase stays as it is, so that its
    figures can still be found.
    """
    is_phrase = len(text.split()) > 1 and any(map(str.isalpha, text))
    return text if is_phrase else text.translate(_DIGITS)
