import random

from citations.made import aside, document

from dd_agents.structure.passages import LONGEST_PASSAGE, passages_of
from dd_agents.structure.tree import outline_of


def cut(made):
    return passages_of(made, outline_of(made))


def test_each_section_is_a_passage_with_its_items_and_the_title_above_it():
    made = document(
        [
            "1. Term",
            "1.1 Start. The term starts today.",
            "1.2 End. Either party may end it if:",
            "(a) the other is insolvent; or",
            "(b) there is a change of",
        ],
        ["control of the other.", aside("Push back.", "comment"), "2. Law. English law governs it."],
    )
    first, second, third, comment = cut(made.pages)
    assert (first.text, first.titles) == ("1. Term\n1.1 Start. The term starts today.", 1)
    assert second.text.endswith("insolvent; or\n(b) there is a change of\ncontrol of the other.")
    assert (second.headings, second.start, second.end) == (["Term", "End"], (1, 2, 0), (2, 0, 21))
    assert (third.headings, comment.layer) == (["Law"], "comment")


def test_a_sentence_stays_whole_though_its_end_looks_like_a_heading():
    made = document(["1. Notice. Tell us of any change of"], ["control at once", "2. Law. English law governs it."])
    made.pages[1].blocks[0].kind = "heading"
    assert cut(made.pages)[0].text.endswith("change of\ncontrol at once")


def test_a_long_clause_is_cut_before_an_item_and_a_long_paragraph_after_a_sentence():
    sentence = "The Supplier shall keep proper records of it. "
    items = [f"({letter}) {sentence * 12}".strip() for letter in "abcde"]
    passages = cut(document(["1. Records. It is agreed that:", *items, f"2. Audit. {sentence * 60}"]).pages)
    assert [one.text[:4] for one in passages] == ["1. R", "(d) ", "2. A", "The "]
    assert all(one.text.endswith("of it.") for one in passages)


def test_all_text_is_in_exactly_one_passage_and_none_is_too_long():
    chance = random.Random(2)
    bits = ["word", "Word.", "one,", "two;", "\n", "\t", "1,000", "合同", "x" * 300, "1.1", "(a)", "2. Title.", " " * 9]
    for _ in range(60):
        texts = [" ".join(chance.choices(bits, k=chance.choice([0, 1, 5, 40, 400]))) for _ in range(12)]
        blocks = [chance.choice([text, text, aside(text, "note"), aside(text, "deleted")]) for text in texts]
        made = document(blocks[:5], blocks[5:]).pages
        passages = cut(made)
        for one in passages:
            assert 0 < len(one.text) <= LONGEST_PASSAGE
            assert one.text == "\n".join(made[p - 1].blocks[b].text[start:end] for p, b, start, end in one.pieces)
        pieces = sorted(piece for one in passages for piece in one.pieces)
        kept = "".join(made[page - 1].blocks[block].text[start:end] for page, block, start, end in pieces)
        assert "".join(kept.split()) == "".join("".join(page.text for page in made).split())
