"""What a reader writes where the page shows something that is not text, so that the words around it do not close up."""

import re

REDACTION_BAR = "[redacted]"
"""A black bar in a line of print. Any words that the file still has beneath it are hidden text."""

REDACTION = re.compile(
    r"(?i)\[ ?(?:redacted|geschwärzt|(?:\* ?)+|confidential[^\]\n]{0,60}(?:omitted|requested|redacted)) ?\]"
    r"|█+|(?<!\S)\*{3,}(?![\w*])"
)
"""That bar, or what a seller types in the place of words that it withholds, such as `[***]`."""
