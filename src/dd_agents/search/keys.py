"""What the index knows of a passage beside its words. A key starts with a sign that no folded text has."""

from functools import lru_cache

from dd_agents.search.stems import english_stem, german_stem

EVERY_PASSAGE = "∀"
PROMINENT = "↑"  # before another key: the word is in a heading, or is repeated
ON_COVER = "¶"  # before a term with which the document opens. Its first passage has these.


@lru_cache(maxsize=2**16)
def english_key(term: str) -> str:
    return "§" + english_stem(term)


def german_key(term: str) -> str:
    return "¤" + german_stem(term)
