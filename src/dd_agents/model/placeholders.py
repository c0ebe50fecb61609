"""What a reader writes where the page shows something that is not text, so that the words around it do not close up."""

import re

SIGNATURE = "[signature]"
"""A picture or pen work on a typed page, where that asks for a signature. It is a block on the `form` layer."""

SIGN_HERE = re.compile(r"(?m)(?:^|\t)(?:By:|Signed:|Signat(?:ure|ory)|Unterschrift|Firma:|Initials)[:_ ]*(?:$|\t)")
"""The label that asks for one, alone on its line or in its cell."""

REDACTION_BAR = "[redacted]"
"""A black bar in a line of print. Any words that the file still has beneath it are hidden text."""

REDACTION = re.compile(  # it opens with one small class, which the engine scans for quickly
    r"[\[{(*█■X](?:(?<=[\[{(])(?!(?<=\()\*\*?\)) ?(?:\*[ *]*|… ?\*+ ?…|"
    r"(?i:redacted|omitted|confidential treatment|geschwärzt|(?<=\[)x{3,}|\+{3}|#{3}|†+)[^\[\]]{0,60}|"
    r"(?i:confidential[^\]\n]{0,60}(?:omitted|redacted)) ?)[\]})]"
    r"|(?<=\*)(?<![\w*]\*)\*{2,}(?![\w*])|(?<=█)█*|(?<=■)■+|(?<=X)(?<!\wX)X{4,}(?!\w))"
)
"""That bar, or what a seller types in the place of words that it withholds, such as `[***]`."""

ILLEGIBLE = "[illegible]"
"""Ink in a line or a cell of a scan that gave no word: a blot, a smear, or print that is worn away."""

HANDWRITING = "[handwriting]"
"""Handwriting in a line of a scan, or on a rule left for it, that could not be read. It may be a signature."""
