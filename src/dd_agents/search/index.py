"""What the index is given for each passage of a document."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice, pairwise, takewhile

from dd_agents.model import Page
from dd_agents.model.amounts import YEAR
from dd_agents.search.keys import EVERY_PASSAGE, ON_COVER, PROMINENT, english_key, german_key
from dd_agents.search.statements import statement_pages
from dd_agents.search.stems import Compounds, is_german, stemmer_version
from dd_agents.search.terms import INNER_HYPHEN, closed_up, is_broken_off, terms_of
from dd_agents.search.wordlists import data_version, word_list
from dd_agents.store.records import IndexedPassage, Profile, StoredPassage
from dd_agents.structure.passages import Passage

# Bits of a passage's traits. Those of `statements` follow them.
GERMAN, MARGINAL = 1, 2

LENGTH_STEP = 2  # terms. A passage's length is kept in one byte.
_REPEATED = 3  # times
_COVER_TERMS = 250
_GERMAN_DOCUMENT = 0.25  # the share of its terms that stand in German passages
_YEAR = re.compile(rf" ({YEAR})(?= )")
_WORD_REACH = 40  # characters on each side of a hyphen


def index_version() -> str:
    """Of all but our code on which the index depends."""
    return f"{stemmer_version()} {data_version('words', 'statements')}"


def index_passages(
    pages: Sequence[Page], passages: list[Passage], has_cover: bool = True
) -> tuple[list[IndexedPassage], Profile]:
    terms = [terms_of(passage.text) for passage in passages]
    german = _german_passages(passages, terms)
    compounds = Compounds({term for number in german for term in terms[number]}) if german else None
    statements = statement_pages(pages)
    rows, traits = [], bytearray()
    for number, (passage, own) in enumerate(zip(passages, terms, strict=True)):
        headings = terms_of(" ".join(passage.headings))
        keys = _keys(passage.text, own, headings, compounds if number in german else None)
        keys += _cover(passages, terms) if has_cover and not number else []
        stored = StoredPassage(passage.pieces, passage.headings, passage.titles)
        rows.append(IndexedPassage(stored, " ".join(own), " ".join(keys)))
        is_marginal = passage.is_contents or passage.layer in ("furniture", "unprinted")
        statement = 0 if is_marginal else statements.get(passage.pieces[len(passage.pieces) // 2].page, 0)
        traits.append(GERMAN * (number in german) | MARGINAL * is_marginal | statement)
    years = Counter(_YEAR.findall(f" {' '.join([row.words for row in rows])} "))
    lengths = bytes(min(255, len(own) // LENGTH_STEP) for own in terms)
    return rows, Profile(lengths, bytes(traits), int(years.most_common(1)[0][0]) if years else None)


def _german_passages(passages: list[Passage], terms: list[list[str]]) -> set[int]:
    """A heading or a table may be too short to show its language, so in a German document all passages count."""
    found = {number for number, own in enumerate(terms) if is_german(passages[number].text, own)}
    is_mostly_german = sum(len(terms[number]) for number in found) > _GERMAN_DOCUMENT * sum(map(len, terms))
    return set(range(len(terms))) if is_mostly_german else found


def _keys(text: str, terms: list[str], headings: list[str], compounds: Compounds | None) -> list[str]:
    closed = _closed_words(text)
    counts = Counter(terms + closed)
    prominent = [term for term, count in counts.items() if count >= _REPEATED] + headings
    keys = [EVERY_PASSAGE, *_stem_keys(counts, compounds)]
    keys += [PROMINENT + key for key in _stem_keys(prominent, compounds)]
    # Where a word or a phrase was broken off, the text is given once more as it was meant, so that phrases are found.
    return keys + (terms_of(closed_up(text)) if is_broken_off(text) else closed)


def _stem_keys(terms: Iterable[str], compounds: Compounds | None) -> list[str]:
    """Of the words among the terms. Sorted, so that the same text always gives the same index."""
    telling = list(filter(str.isalpha, set(terms) - word_list("fillers")))
    keys = set(map(english_key, telling))
    if compounds:
        keys.update(german_key(part) for term in telling for part in (term, *compounds.parts(term)))
    return sorted(keys)


def _closed_words(text: str) -> list[str]:
    """`noncompete` for `non-compete`, and `termination` for `termi- nation`."""
    sides = pairwise(INNER_HYPHEN.split(text))
    pairs = [_letters(before[: -_WORD_REACH - 1 : -1])[::-1] + _letters(after) for before, after in sides]
    return terms_of(" ".join(pairs)) if pairs else []


def _letters(text: str) -> str:
    """Those with which the text starts."""
    return "".join(takewhile(str.isalpha, text))


def _cover(passages: list[Passage], terms: list[list[str]]) -> list[str]:
    opening = (term for one, own in zip(passages, terms, strict=True) if not one.is_contents for term in own)
    return [ON_COVER + term for term in dict.fromkeys(islice(opening, _COVER_TERMS))]
