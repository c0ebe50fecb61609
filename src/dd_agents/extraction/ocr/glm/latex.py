"""Turn the LaTeX in which the model writes quantities and signs back into what the page prints.

It is not a typesetter. A command that it does not know stays as it is, so that the fast reader contradicts it.
"""

import re
import unicodedata
from contextlib import suppress

from dd_agents.model.superscripts import raised

_DISPLAYED = re.compile(r"(?<!\\)\$\$(?=[^$]*[\\^_=])([^$]+)\$\$|\\\((?=[^()\n]*[\\^_=].*\\\))(.+?)\\\)")
# Dollar signs are mostly money, so only what no two amounts could enclose is taken for mathematics.
_INLINE = re.compile(
    r"""(?<!\\)\$(?:
        (?=[ ]?[\\^_{])((?:\\.|[^$\\\n])+)\$                 # it opens with a command or a script
      | (?=[^$\n]*(?:\\[a-zA-Z%]|[\^_][ ]?[{\d]))            # or it holds one, with no word outside braces
        ((?:\\[a-zA-Z]++|\\.|\{[^{}$\n]*\}|(?![a-zA-Z]{3})[^$\\\n])++)\$(?![ ]?\(?\d)
      | ([ ]?[a-zA-Z][ ]?|[\d.,]*\d)\$(?![\w(]|[ ]\d)        # or it is one letter, or one number
    )""",
    re.VERBOSE,
)
_SIGNS = {
    "geq": "≥", "ge": "≥", "geqslant": "≥", "leq": "≤", "le": "≤", "leqslant": "≤", "neq": "≠", "ne": "≠", "pm": "±",
    "times": "×", "div": "÷", "cdot": "·", "approx": "≈", "sim": "~", "circ": "°", "degree": "°", "S": "§", "P": "¶",
    "lt": "<", "gt": ">", "prime": "′", "ast": "*", "bullet": "•", "dagger": "†", "ddagger": "‡", "infty": "∞",
    "ldots": "…", "dots": "…", "cdots": "…", "rightarrow": "→", "to": "→", "sum": "∑", "sqrt": "√", "pounds": "£",
    "euro": "€", "yen": "¥", "copyright": "©", "circledR": "®", "textregistered": "®", "texttrademark": "™",
    "square": "☐", "Box": "☐", "boxtimes": "☒", "checkmark": "✓", "quad": " ", "qquad": " ", "lambda": "λ",
}  # fmt: skip
_STYLE = re.compile(r"math\w+|text(?:rm|bf|it|sf|tt)?|operatorname|(?:under|over)line|boldsymbol|left|right|rm|bf")
_FRACTION = re.compile(r"(\d?) ?\\[dt]?frac ?\{([^{}]*)\} ?\{([^{}]*)\}")
_SCRIPT = re.compile(r" ?([\^_]) ?(?:\{([^{}]*)\}|(\w|°))")
_SPACED_DIGITS = re.compile(r"(?<=\d) ([.,]) (?=\d)|(?<=\b\d) (?=\d\b)")  # a formula comes as "1 2 . 5"
_ESCAPED = {"$": "\\$", "%": "%", "&": "&", "#": "#", ",": " ", ";": " ", ":": " ", " ": " ", "!": "", "\\": " "}


def without_latex(text: str) -> str:
    """Text whose mathematics is written as plain characters. A dollar sign inside it stays escaped."""
    for pattern in (_DISPLAYED, _INLINE):
        text = pattern.sub(lambda match: _plain(match[match.lastindex or 0]), text)
    return re.sub(r" (?=\0)", "", text).replace("\0", "")


def _plain(formula: str) -> str:
    """What is only raised belongs to the word before it, and so starts with a NUL, at which the space goes."""
    is_mark = formula.lstrip(" {}").startswith("^")
    formula = _SPACED_DIGITS.sub(lambda match: match[1] or "", formula)
    formula = re.sub(r"\\([a-zA-Z]+)( ?(?=\{))?|\\(.)", _command, formula)
    formula = _FRACTION.sub(_fraction, _SCRIPT.sub(_script, formula))
    return "\0" * is_mark + " ".join(re.sub(r"[{}]", "", formula).split())


def _command(match: re.Match[str]) -> str:
    name, _, sign = match.groups()
    if sign:
        return _ESCAPED.get(sign, sign)
    if name in _SIGNS or _STYLE.fullmatch(name):
        return _SIGNS.get(name, "")
    with suppress(KeyError):
        return unicodedata.lookup(f"GREEK {'CAPITAL' if name.istitle() else 'SMALL'} LETTER {name.removeprefix('var')}")
    return match[0]


def _script(match: re.Match[str]) -> str:
    text = (match[2] or match[3] or "").replace(" ", "")
    return raised(text) if match[1] == "^" else text


def _fraction(match: re.Match[str]) -> str:
    """`1½` where Unicode has the sign, and never `11/2`."""
    whole, above, below = (part.strip() for part in match.groups())
    signs = (chr(code) for code in (*range(0xBC, 0xBF), *range(0x2150, 0x215F)))
    if sign := next((one for one in signs if unicodedata.normalize("NFKC", one) == f"{above}⁄{below}"), None):
        return f"{whole}{sign}"
    above, below = (f"({part})" if re.search(r"[-+]", part) else part for part in (above, below))
    return f"{whole} {above}/{below}"
