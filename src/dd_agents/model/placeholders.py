"""What a reader writes where the page shows something that is not text, so that the words around it do not close up."""

REDACTION_BAR = "[redacted]"
"""A black bar in a line of print. Any words that the file still has beneath it are hidden text."""
