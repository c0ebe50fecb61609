"""What kind of text a document is: in which languages, and whether it is worded as contracts are."""

from collections import Counter
from collections.abc import Sequence

from dd_agents.search.wordlists import word_list
from dd_agents.store.topics import Language, Nature
from dd_agents.structure.passages import Passage

_FAIR_PART = 0.1  # of a document's prose. A language with less is taken for quotations and addresses.
_SMALL_WORDS = 0.06  # of a passage's words. Prose has about 0.25 of its own language's, and 0.02 of another's.
_FEWEST_WORDS = 15  # in a passage that can show an unknown language
# The share of words that only contracts use much. Contracts have about 0.04, and reports and letters under 0.005.
_CONTRACT_NAMES, _CONTRACT_WORDS = 0.006, 0.015

# Words that neighbouring languages share, such as `in`, `is` and `a`, are left out.
_ENGLISH = frozenset("the and or to that this with by for any shall be not are which from its such must".split())  # noqa: SIM905
_NAMES = frozenset(
    "agreement contract lease party hereby hereunder hereto herein agree landlord tenant "  # noqa: SIM905
    "vertrag vertrage partei parteien vertragspartei vertragsparteien vertragspartner vereinbarung vermieter mieter "
    "auftraggeber auftragnehmer arbeitgeber verkaufer kaufer".split()
)
_DUTIES = frozenset("shall must undertake verpflichtet berechtigt".split())  # noqa: SIM905


def language_of(text: str, terms: list[str]) -> Language | None:
    """None for a heading, a table or a list of names, which do not show theirs."""
    english, german = (sum(map(words.__contains__, terms)) for words in (_ENGLISH, word_list("german")))
    if max(english, german) >= max(1, _SMALL_WORDS * len(terms)):
        return "English" if english >= german else "German"
    if len(terms) < _FEWEST_WORDS or "\t" in text:
        return None
    if 2 * sum(map(str.isascii, terms)) <= len(terms):
        return "other"
    words = text.split()
    is_lower_case = 3 * sum(word.isalpha() and word.islower() for word in words) > 2 * len(words)
    is_list = 5 * (text.count(",") + text.count("\n")) >= len(words) or not (". " in text or text[-1] in ".;:")
    return "other" if is_lower_case and not is_list else None


def nature_of(passages: Sequence[Passage], terms: Sequence[list[str]], languages: Sequence[Language | None]) -> Nature:
    lengths: Counter[Language] = Counter()
    for passage, language in zip(passages, languages, strict=True):
        if language:
            lengths[language] += len(passage.text)
    used = [language for language, length in lengths.most_common() if length >= _FAIR_PART * lengths.total()]
    words = [term for own in terms for term in own]
    return Nature(used, _is_contractual(words), len(words))


def _is_contractual(words: list[str]) -> bool:
    names, duties = (sum(map(some.__contains__, words)) / max(1, len(words)) for some in (_NAMES, _DUTIES))
    return names >= _CONTRACT_NAMES and duties > 0 and names + duties >= _CONTRACT_WORDS
