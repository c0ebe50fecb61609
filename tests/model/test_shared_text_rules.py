import re
import sys

import pytest
import regex

from dd_agents.model import Block, Page
from dd_agents.model.amounts import AMOUNT, thousands
from dd_agents.model.folding import bare_letters, fold_name, fold_typography, plain_marks
from dd_agents.model.spacing import SET_WITHOUT_SPACES, UNSPACED_LETTERS
from dd_agents.model.superscripts import raised, raised_run


@pytest.mark.parametrize(
    ("text", "written"),
    [("12", "¹²"), ("(1)", "⁽¹⁾"), ("-3", "⁻³"), ("1a", "¹a")],
)
def test_a_raised_mark_cannot_pass_for_a_digit(text, written):
    assert raised(text) == written


@pytest.mark.parametrize("text", ["th", "(a)", "-", ""])
def test_raised_words_stay_as_they_are(text):
    assert raised(text) == text


def test_a_mark_reads_the_same_however_it_is_cut_into_runs():
    mark = "(12a)"
    assert {raised_run(mark[:cut]) + raised_run(mark[cut:]) for cut in range(len(mark))} == {"(¹²a)"}
    assert (raised_run("1, 2"), raised_run("see note 4")) == ("¹, ²", "see note 4")


def test_unspaced_letters_are_those_of_unicodes_scripts():
    letters = "".join(filter(str.isalpha, map(chr, range(sys.maxunicode))))
    scripts = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
    ours, unicodes = set(re.findall(f"[{UNSPACED_LETTERS}]", letters)), set(regex.findall(scripts, letters))
    assert unicodes - ours <= {"\U00016fe3"}  # of ancient texts only
    assert ours - unicodes == set("〆〱〲〳〴〵〼ーｰﾞﾟ")  # shared by several of the scripts


def test_a_number_is_one_word_in_every_script():
    assert not re.search(r"\d", "".join(re.findall(f"[{UNSPACED_LETTERS}]", "".join(map(chr, range(0x10000))))))


def test_only_chinese_and_japanese_are_set_without_spaces():
    assert re.fullmatch(f"[{SET_WITHOUT_SPACES}]+", "「契約」は、第１条（Ａ）のﾃﾞｰﾀ。𠮷")
    assert not re.search(f"[{SET_WITHOUT_SPACES}]", "계약 สัญญา contract 1.")


@pytest.mark.parametrize(
    "text", ["1,250", "$(1,250.50)", "HK$ 3m", "SEK 1 250", "1.250,00 ₽", "−4.5%", "2.5x", "—", "n/a", "$[***]"]
)
def test_amounts(text):
    assert AMOUNT.fullmatch(text)


@pytest.mark.parametrize("text", ["", "Total", "ISO 9001", "12 months", "$", "2031-05-04"])
def test_what_is_no_amount(text):
    assert not AMOUNT.fullmatch(text)


def test_thousands():
    assert thousands(1_250_000) == ["1", "250", "000"]
    assert thousands(7) == ["7"]


def test_each_folding_keeps_what_its_question_needs():
    text = "“Café”—ﬁve m² −1"
    assert plain_marks(text) == '"Café"--five m² −1'
    assert fold_typography(text) == '"café"-five m2 -1'
    assert bare_letters("Müller-2") == "Muller2"
    assert fold_name("CAFE\u0301.pdf") == fold_name("café.PDF") != fold_name("cafe.pdf")


@pytest.mark.parametrize(("layer", "met"), [("body", "hidden"), ("comment", "hidden"), ("deleted", "deleted")])
def test_a_hidden_page_hides_all_but_deleted_text(layer, met):
    block = Block("text", layer=layer)
    assert Page(1, hidden=True).layer_of(block) == met
    assert Page(1).layer_of(block) == layer
