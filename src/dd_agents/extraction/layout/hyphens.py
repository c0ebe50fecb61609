"""Whether a hyphen at a line end belongs to the word."""

import re
from collections.abc import Sequence
from functools import cached_property

from dd_agents.model.words import Word

_LAST_PART = re.compile(r"[^\W\d_]+$")
_FIRST_PART = re.compile(r"[^\W\d_]+")
_WHOLE_WORD = re.compile(r"\w{3,}(?:al|ive|ly|ed|ing|tion|ment|ness)")
_SUFFIX_START = re.compile(r"i[szt]|a[lrt]|ness|ment|ful|less")
_SHORTEST_AFTER_CO = 6  # letters, as in "co-branded"; single words are seldom broken so early
_LONGEST_SYLLABLE = 3  # letters: so short a part may look like a word by chance


def _word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# Syllables that cannot stand alone, so that a hyphen before one only breaks a word.
_ENDINGS = _word_set(
    "able ably al ally ance ances ant ary ate ated ation ations ed ence ences ent er ers es est ful ible ies ing ings"
    " ion ions ity ities ive ize ized less ly ment ments ness ous ship sion sions teen tion tions ty ture ward wards"
)
# Words that are seldom the first syllables of another, and often open a compound.
_OPENERS = _word_set(
    "non self ex quasi semi cross half well third first second fourth fifth one two three four five six seven eight"
    " nine twelve twenty thirty forty fifty sixty seventy eighty ninety long short full high low large small then all"
    " best year month day world tax risk cost cash stock share fair arm arms royalty fully wholly jointly publicly"
    " privately closely above below after mid near next same u e x so know price market company product"
    " customer performance equity interest fixed single double open closed paid follow built end real"
)
# Words that often close a compound, and seldom end a single word.
_CLOSERS = _word_set(
    "based related owned free party parties term year years month day days specific exclusive making looking"
    " bearing current effective existing compete level scale quality class known called driven oriented friendly"
    " adjusted backed linked rate income owner lived date up"
)
# Terms of contracts whose parts give no sign that they are a compound.
_COMPOUNDS = _word_set(
    "post-closing pre-closing post-completion pre-completion post-termination pre-money post-money pre-tax post-tax"
    " pre-emption pre-emptive anti-dilution anti-bribery anti-corruption anti-assignment co-investment co-sale co-owner"
    " drag-along tag-along earn-out carve-out set-off spin-off write-off write-down sub-processor attorney-client"
    " by-laws going-concern pro-rata break-even"
)


class Hyphenation:
    """Judges the hyphens at a page's line ends, by the form of the parts and by how the page writes them elsewhere."""

    def __init__(self, words: Sequence[Word]) -> None:
        self._words = words

    @cached_property
    def _page_text(self) -> str:
        return " ".join([word.text for word in self._words]).lower()

    def is_only_a_break(self, before: str, after: str) -> bool:
        """Whether the hyphen only broke a word, and is to be dropped.

        `before` is the last word of a line, without its hyphen, and `after` is the first of the next.
        """
        left, right = _LAST_PART.search(before), _FIRST_PART.match(after)
        if not left or not right or (right[0][0].isupper() and not (left[0].isupper() and right[0].isupper())):
            return False
        if left[0].isupper() and len(left[0]) > 1 and right[0].islower():
            return False
        head, tail = left[0].lower(), right[0].lower()
        if f"{head}-{tail}" in self._page_text:
            return False
        if head + tail in self._page_text or tail in _ENDINGS:
            return True
        if head in _OPENERS or tail in _CLOSERS or f"{head}-{tail}" in _COMPOUNDS:
            return False
        if head == "co" and len(tail) >= _SHORTEST_AFTER_CO and tail[0] not in "aeiouh":  # not "co-operate"
            return False
        if any(sign in before + after for sign in "@/_"):
            return False
        if len(tail) > _LONGEST_SYLLABLE and _WHOLE_WORD.fullmatch(head) and not _SUFFIX_START.match(tail):
            return False
        if "-" in before + after.rstrip("-") and (self._stands_alone(head) or self._stands_alone(tail, times=2)):
            return False
        return not (
            len(head) > _LONGEST_SYLLABLE
            and len(tail) > _LONGEST_SYLLABLE
            and self._stands_alone(head)
            and self._stands_alone(tail, times=2)
        )

    def _stands_alone(self, part: str, times: int = 1) -> bool:
        """Whether the page has the part as a word. A tail must be there twice, as it is once after its own hyphen."""
        return self._page_text.count(f" {part} ") >= times
