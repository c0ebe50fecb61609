"""What kind of text a document is: in which languages, and whether it reads as a contract."""

import re
from collections import Counter
from collections.abc import Sequence

from dd_agents.search.wordlists import word_list
from dd_agents.store.topics import Language, Nature
from dd_agents.structure.passages import Passage

_FAIR_PART = 0.1  # of a document's prose. A language with less is taken for quotations and addresses.
_SMALL_WORDS = 0.06  # of a passage's words. Prose has about 0.25 of its own language's, and 0.02 of another's.
_FEWEST_WORDS = 15  # in a passage that can show an unknown language
_OPENING_CHARS, _TITLE_CHARS = 1_500, 100
# The share of words that only contracts use much. Contracts have about 0.04, and reports and letters under 0.005.
_TITLED_CONTRACT, _UNTITLED_CONTRACT = 0.006, 0.015

# Words that neighbouring languages share, such as `in`, `is` and `a`, are left out.
_ENGLISH = frozenset("the and or to that this with by for any shall be not are which from its such must".split())  # noqa: SIM905
_NAMES = frozenset(
    "agreement contract lease party hereby hereunder hereto herein agree landlord tenant "  # noqa: SIM905
    "vertrag vertrage partei parteien vertragspartei vertragsparteien vertragspartner vereinbarung vermieter mieter "
    "auftraggeber auftragnehmer arbeitgeber verkaufer kaufer".split()
)
_DUTIES = frozenset("shall must undertake verpflichtet berechtigt".split())  # noqa: SIM905
_TITLE = re.compile(
    r"(?i)\b(?:agreement|contract|deed|(?:sub)?lease|amendment|addendum|guarant(?:y|ee)|indenture|licen[cs]e|nda"
    r"|side letter|term sheet|terms (?:and|&) conditions|terms of \w+|statement of work|order form|letter of intent"
    r"|memorandum of understanding|nachtrag|agb|contrat[ot]?|contratto|convention|avenant|bail|acuerdo|accordo|umowa"
    r"|smlouva|договор|соглашение)\b"
    r"|(?:vertrag|vereinbarung|bedingungen|overeenkomst|avtal|aftale|sözleşmesi)\b|合同|协议|契約|계약"
)


def language_of(text: str, terms: list[str]) -> Language | None:
    """None for a heading, a table or a list of names, which do not show theirs."""
    english, german = (sum(map(words.__contains__, terms)) for words in (_ENGLISH, word_list("german")))
    if max(english, german) >= max(1, _SMALL_WORDS * len(terms)):
        return "English" if english >= german else "German"
    if len(terms) < _FEWEST_WORDS or "\t" in text:
        return None
    is_latin = 2 * sum(map(str.isascii, terms)) > len(terms)
    words = text.split()
    is_prose = 3 * sum(word.isalpha() and word.islower() for word in words) > 2 * len(words)
    return "other" if not is_latin or (is_prose and 5 * (text.count(",") + text.count("\n")) < len(words)) else None


def nature_of(passages: Sequence[Passage], terms: Sequence[list[str]], languages: Sequence[Language | None]) -> Nature:
    lengths: Counter[Language] = Counter()
    for passage, language in zip(passages, languages, strict=True):
        if language:
            lengths[language] += len(passage.text)
    used = [language for language, length in lengths.most_common() if length >= _FAIR_PART * lengths.total()]
    words = [term for own in terms for term in own]
    return Nature(used, _is_contract(passages, words, used), len(words))


def _is_contract(passages: Sequence[Passage], words: list[str], languages: list[Language]) -> bool:
    """By its title and its wording. In a language whose wording we do not know, by its title alone."""
    opening = "\n".join(passage.text for passage in passages[:20])[:_OPENING_CHARS]
    is_titled = any(_TITLE.search(line) for line in opening.split("\n") if len(line) <= _TITLE_CHARS)
    if languages[:1] == ["other"]:
        return is_titled
    names, duties = (sum(map(some.__contains__, words)) / max(1, len(words)) for some in (_NAMES, _DUTIES))
    if is_titled:
        return names + duties >= _TITLED_CONTRACT
    return names >= _TITLED_CONTRACT and duties > 0 and names + duties >= _UNTITLED_CONTRACT
