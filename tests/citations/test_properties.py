"""Seeded: any excerpt verifies, any change to a word or digit does not, and every search snippet is a quote."""

import random
import re

from citations.made import aside, document
from hypothesis import given, settings
from hypothesis import strategies as st

from dd_agents.citations.claims import Claim
from dd_agents.citations.document_text import DocumentText
from dd_agents.citations.verify import QuoteChecker, verify_quote
from dd_agents.search.locate import Haystack, literal_pattern, snippet

seeded = settings(max_examples=200, derandomize=True, deadline=None, database=None)

SAMPLE = """the Seller Buyer’s shall may not pay within days of non-exclusive licence, “Fees” (including tax). AT&T m² —
$1,250,000 €4.75 12.3(a) 15% (1,204) -500 [***] ﬁnal Straße Müller договор ΟΔΟΣ 合同 عقد हिंदी and/or 6/21/99"""
VOCABULARY = SAMPLE.split()


def contract(chance):
    """A document with running headers and notes, and its body's words, each with its page."""
    pages, words = [], []
    for number in range(1, chance.randint(2, 4) + 1):
        paragraphs = [chance.choices(VOCABULARY, k=chance.randint(1, 25)) for _ in range(chance.randint(1, 4))]
        words += [(word, number) for paragraph in paragraphs for word in paragraph]
        pages.append(
            [aside("Project Atlas"), *map(" ".join, paragraphs), aside("7 Quux.", "note"), aside(f"p{number}")]
        )
    return document(*pages), words


def excerpts(seed):
    chance = random.Random(seed)
    source, words = contract(chance)
    checker = QuoteChecker(source)
    for _ in range(10):
        start = chance.randrange(len(words))
        chosen = words[start : start + chance.randint(1, 30)]
        if worded := [number for word, number in chosen if re.search(r"\w", word)]:
            yield chance, checker, [word for word, _ in chosen], worded[0], [word for word, _ in words]


def retype(chance, words):
    plainer = str.maketrans({"’": "'", "“": '"', "”": '"', "ﬁ": "fi", "—": "--"})
    changes = [str, str.upper, str.lower, lambda word: word.translate(plainer), lambda word: f"**{word}**"]
    return "".join(chance.choice(changes)(word) + chance.choice([" ", " ", "  ", "\n", "\xa0"]) for word in words)


def test_any_excerpt_verifies_on_its_page_however_it_is_typed():
    for seed in range(50):
        for chance, checker, words, page, _ in excerpts(seed):
            quote = retype(chance, words)
            answer = checker.verify(quote, Claim.of(page))
            assert answer["found"], (seed, quote, answer["reason"])
            assert checker.verify(answer["matched_text"], Claim.of(page))["found"]


def alter(chance, words):
    words, at = list(words), chance.randrange(len(words))
    word = words[at]
    letters = [index for index, character in enumerate(word) if character.isalnum()]
    if not letters:
        return None
    cut = chance.choice(letters)
    other = str((int(word[cut]) + chance.randint(1, 9)) % 10) if word[cut].isdecimal() else "q"
    words[at : at + 1] = chance.choice(
        [
            [word[:cut] + other + word[cut + 1 :]],
            [word[:cut] + word[cut + 1 :]],
            [word[:cut] + word[cut] + word[cut:]],
            [re.sub(r"(?<=\d)[.,](?=\d)|[$€%]|^-|^non-", "", word, count=1)],
            ["not", word],
            [],
        ]
    )
    return words


def test_no_change_to_a_word_or_digit_verifies():
    tried = 0
    for seed in range(120):
        for chance, checker, words, _, whole in excerpts(seed):
            inner = alter(chance, words[1:-1]) if len(words) > 2 else None
            if inner is None or not all(re.search(r"\w", word) for word in (words[0], words[-1])):
                continue
            quote = " ".join([words[0], *inner, words[-1]])
            if quote.replace(" ", "") not in "".join(whole):  # by chance the document may say that too
                tried += 1
                assert not checker.verify(quote)["found"], (seed, quote)
    assert tried > 600


def test_any_excerpt_is_found_in_its_file_with_a_snippet_that_verifies():
    for seed in range(30):
        for _, checker, words, _, _ in excerpts(seed):
            source = checker.source
            haystack = Haystack(source, range(len(source.blocks)))
            hit = literal_pattern(" ".join(words[:5]), False).search(haystack.text)
            assert hit, (seed, words[:5])
            segments = haystack.segments(*hit.span())
            assert source.text(segments).split() == words[:5] or {"—", "-500"} & {*words[:5]}
            text = source.text(snippet(source, segments))
            assert checker.verify(text)["found"] or not re.search(r"\w", text), (seed, text)


@seeded
@given(st.text(max_size=40), st.text(max_size=12))
def test_any_text_is_safe_and_a_whole_text_verifies_against_itself(text, quote):
    source = document(text)
    assert verify_quote(source, text)["found"] == bool(DocumentText(source).skeleton)
    answer = verify_quote(source, quote)
    assert answer["found"] or answer["reason"]
