"""The topics' vocabulary and model."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dd_agents.search.parsing import parse
from dd_agents.search.terms import terms_of
from dd_agents.search.topics.features import sentence_spans
from dd_agents.search.topics.model import shipped_model
from dd_agents.search.topics.nature import language_of
from dd_agents.search.topics.reliability import measured
from dd_agents.search.topics.vocabulary import Vocabulary

VOCABULARY = Vocabulary()
CAP = "In no event shall the Supplier's aggregate liability exceed the fees paid under this Agreement."


def test_the_weights_and_the_figures_are_those_of_the_vocabulary():
    assert shipped_model().topics == list(measured()) == [name for name, one in VOCABULARY.topics.items() if one.cuad]


def test_every_topic_has_its_own_names_and_is_looked_for_in_both_languages():
    for topic in VOCABULARY.topics.values():
        assert topic.languages == {"English", "German"}
        assert all(parse(term).wanted for term in topic.terms + topic.german)
        assert {VOCABULARY.named(name).name for name in (topic.name, *topic.names)} == {topic.name}


@pytest.mark.parametrize(
    ("question", "topic"),
    [
        ("NONCOMPETE", "non-compete"),
        ("Gibt es ein Wettbewerbsverbot?", "non-compete"),
        ("Does a merger or acquisition affect this agreement?", "change of control"),
        ("Is liability limited?", "liability cap"),
        ("Are there carve-outs from the limitation of liability?", "uncapped liability"),
        ("Is there an option to extend?", "renewal term"),
        ("What notice stops the automatic extension?", "notice to terminate renewal"),
        ("What was the cost of goods sold if we exclude freight?", None),
        ("Who owns the building?", None),
    ],
)
def test_a_question_leads_to_its_topic_or_to_none(question, topic):
    assert next((one.topic.name for one in VOCABULARY.asked(question)), None) == topic


def test_typography_does_not_change_a_score():
    printed = CAP.replace("'", "’").replace("aggregate", "aggre\xadgate").replace(" ", "\xa0").upper()
    plain, other = shipped_model().score([CAP, printed], ["", ""])
    assert plain[shipped_model().topics.index("liability cap")] > 0
    assert np.array_equal(plain, other)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.text() | st.just(CAP), max_size=4), st.integers(0, 600))
def test_a_sentence_scores_the_same_whatever_stands_around_it(others, before):
    sentences = ["without"] * before + [*others, CAP, "cause", *others]
    scores = shipped_model().score(sentences, [""] * len(sentences))
    assert np.allclose(scores[before + len(others)], shipped_model().score([CAP], [""])[0])


@settings(max_examples=40, derandomize=True)
@given(st.lists(st.text() | st.just(CAP + " ")).map("".join))
def test_sentences_cover_their_text(text):
    assert "".join(text[start:end] for start, end in sentence_spans(text)) == text


@pytest.mark.parametrize(
    ("text", "language"),
    [
        (CAP, "English"),
        ("Die Haftung der Lieferantin ist auf den Kaufpreis begrenzt.", "German"),
        ("El proveedor entregará las mercancías en el almacén del comprador y pagará los gastos de envío.", "other"),
        ("供应商应将货物交付至买方的仓库，并承担全部运输费用。", "other"),
        ("bolts, nuts, pegs, screws, rivets, pins, clips, hooks, rings, rods, bars, keys, caps, plugs, seals.", None),
    ],
)  # fmt: skip
def test_a_passage_shows_its_language_unless_it_is_a_list(text, language):
    assert language_of(text, terms_of(text)) == language


@pytest.mark.parametrize(
    ("sentence", "topic"),
    [
        ("The Supplier appoints the Distributor as its exclusive distributor in Belgium.", "exclusivity"),
        ("The Licensee may not transfer the licence to an acquirer.", "assignment"),
    ],
)
def test_a_short_and_plain_clause_is_found_without_a_heading(sentence, topic):
    model = shipped_model()
    assert model.score([sentence], [""])[0, model.topics.index(topic)] >= 0
