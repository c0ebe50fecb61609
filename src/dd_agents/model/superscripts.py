"""Raised text, written in Unicode's superscript characters so that a note mark cannot pass for a digit of a figure."""

SUPERSCRIPT_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹"

_TO_SUPERSCRIPT = str.maketrans("0123456789()+-−", SUPERSCRIPT_DIGITS + "⁽⁾⁺⁻⁻")


def raised(text: str) -> str:
    """How to write text that is set above the line: `1,500²`, `⁽¹⁾`, `10⁻³`, `¹a`.

    Text without a digit (`th`, `(a)`) stays as it is, and so does a phrase, whose figures should still be found.
    """
    if not any(map(str.isdigit, text)):
        return text
    is_phrase = len(text.split()) > 1 and any(map(str.isalpha, text))
    return text if is_phrase else text.translate(_TO_SUPERSCRIPT)
