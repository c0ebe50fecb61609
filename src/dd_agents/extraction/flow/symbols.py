"""The fields of Word that show a symbol or an equation, and are saved without a result."""

import re

from dd_agents.extraction.symbol_fonts import symbol


def symbol_field(instruction: str) -> str | None:
    """What a SYMBOL or EQ field shows, as neither is saved with a result. None for any other field."""
    if match := re.match(r"(?is)\s*EQ\s(.*)", instruction):
        return _equation(match[1])
    match = re.match(r'\s*SYMBOL\s+([0-9]{1,5})(?:.*\\f\s*"([^"]*)")?', instruction, re.I)
    return match and symbol(match[2] or "", int(match[1]))


def _equation(code: str) -> str:
    """The text of an EQ field.

    Word sets fractions this way, and names with a phonetic guide, which is left out. Other switches stay.
    """
    code = re.sub(r'\\\*\s*(?:"[^"]*"|\w+)', "", code)
    code = re.sub(r"(?i)\\o(?:\\a[a-z])?\(\\s\\up\s*[0-9]+\([^()]*\)[,;]([^()]*)\)", r"\1", code)
    code = re.sub(r"(?i)\\f\s*\(([\w.]+)[,;]([\w.]+)\)", r"\1/\2", code)
    return re.sub(r"(?i)\\f\s*\(([^(),;]*)[,;]([^(),;]*)\)", r"(\1)/(\2)", code).strip()
