"""The answer of the model against words such as the fast reader gives."""

import random

import pytest
from glm.loopback import pieces

from dd_agents.extraction.layout.page import lay_out
from dd_agents.extraction.ocr.glm.loops import LoopWatch
from dd_agents.extraction.ocr.glm.match import page_tokens
from dd_agents.extraction.ocr.glm.merge import CUT_OFF, REPEATED, UNCONFIRMED, check
from dd_agents.extraction.ocr.result import OcrResult, Problem
from dd_agents.extraction.ollama import OllamaError
from dd_agents.model import Merge
from dd_agents.model.words import Word

FIRST = "The Tenant shall pay the Landlord a yearly rent of $1,250,000 in advance."
SECOND = "Neither party may assign this Lease without the written consent of the other."
THIRD = "This Lease is governed by the laws of England and ends on 31 March 2031."
PAGE = "\n".join([FIRST, SECOND, THIRD])


def seen(text, problems=()):
    """A tab moves to the next column, and a word that starts with ? is doubtful."""
    words = []
    for row, line in enumerate(text.split("\n")):
        for column, cell in enumerate(line.split("\t")):
            x = 50 + 170 * column
            for word in cell.split():
                doubtful, word = word.startswith("?"), word.lstrip("?")
                top = 60 + 14 * row
                words.append(Word(word, x, top, x + 5 * len(word), top + 11, confidence=0.9, doubtful=doubtful))
                x += 5 * len(word) + 4
    return OcrResult(
        words=words, width=612, height=792, to_image=(1, 0, 0, 0, 1, 0), method="ocr:tesseract", problems=list(problems)
    )


def texts(result):
    return [word.text for word in result.words]


def doubted(result):
    return [word.text for word in result.words if word.doubtful]


def tables(result):
    return lay_out(result.words, result.rules, result.width, result.height)[1]


def test_words_take_the_fast_readers_boxes_and_lose_their_markdown():
    result = check(
        f"```markdown\n{PAGE}\n```".replace("Tenant", "**Tenant**").replace("$", r"\$"), "finished", seen(PAGE)
    )
    assert result.words == seen(PAGE).words
    assert (result.method, result.problems, result.disputed_numbers) == ("ocr:glm_ocr", [], 0)


@pytest.mark.parametrize(
    ("true", "said"),
    [
        ("$1,250,000", "$1,260,000"),
        ("$1,250,000", "$1.250,000"),
        ("$1,250,000", "£1,250,000"),
        ("$1,250,000", "$125,000"),
        ("$1,250,000", "($1,250,000)"),
        ("31", "7"),
    ],
)
def test_a_disputed_number_is_doubtful_and_counted(true, said):
    result = check(PAGE.replace(f" {true} ", f" {said} "), "finished", seen(PAGE))
    assert (doubted(result), result.disputed_numbers, len(result.words)) == ([said], 1, len(PAGE.split()))


def test_the_model_mends_a_doubtful_word_but_does_not_overrule_a_sure_one():
    fast = seen(PAGE.replace("Landlord", "?Land1ord").replace("written consent", "?writ ?ten consent"))
    result = check(PAGE.replace("Neither", "Either"), "finished", fast)
    assert texts(result) == PAGE.replace("Neither", "Either").split()
    assert (doubted(result), result.disputed_numbers) == (["Either"], 0)


@pytest.mark.parametrize("left_out", [SECOND, FIRST, THIRD, "without ", "$1,250,000 ", " a "])
def test_what_the_model_skipped_comes_from_the_fast_reader(left_out):
    result = check(PAGE.replace(left_out, " "), "finished", seen(PAGE))
    assert (result.words, result.problems) == (seen(PAGE).words, [])


def test_a_word_that_only_the_model_read_is_doubtful_and_in_its_place():
    answer = PAGE.replace("shall pay", "shall not pay").replace("Neither party", "12 Neither party")
    result = check(answer, "finished", seen(PAGE))
    assert [word.text for word in sorted(result.words, key=lambda word: (word.top, word.x0))] == answer.split()
    assert (doubted(result), result.disputed_numbers) == (["not", "12"], 1)


def test_an_invented_paragraph_is_a_gap_and_costs_no_real_word():
    invented = "Buyer waives every claim for fraud against each seller director forever."
    result = check("\n".join([FIRST, invented, THIRD]), "finished", seen(f"{FIRST}\n{SECOND}\n{SECOND[::-1]}\n{THIRD}"))
    assert result.problems == [UNCONFIRMED]
    assert SECOND in " ".join(word.text for word in result.words if not word.doubtful)
    assert doubted(result) == invented.split()


def test_columns_are_matched_though_the_fast_reader_reads_across_them():
    left = ["Rent is payable monthly", "by bank transfer to", "the account named here"]
    right = ["Notice must be written", "and sent by courier", "within 10 working days"]
    fast = seen("\n".join(f"{a}\t\t{b}" for a, b in zip(left, right, strict=True)))
    result = check(f"{' '.join(left)}\n\n{' '.join(right)}".replace("10", "70"), "finished", fast)
    assert [(word.x0, word.top) for word in result.words] == [(word.x0, word.top) for word in fast.words]
    assert doubted(result) == ["70"]


def test_a_word_broken_across_lines_keeps_both_boxes():
    fast = seen(PAGE.replace("written", "writ-\nten"))
    assert check(PAGE, "finished", fast).words == fast.words


def test_struck_out_words_stay_deleted():
    fast = seen(PAGE)
    fast.words[2].layer = "deleted"
    assert [word.text for word in check(PAGE, "finished", fast).words if word.layer == "deleted"] == ["shall"]


def test_chinese_is_matched_by_character():
    result = check("本合同总价为500万元，由买方支付。", "finished", seen("本合同总价为 600万元，由买方支付。"))
    assert ("".join(texts(result)), result.disputed_numbers) == ("本合同总价为500万元，由买方支付。", 1)


@pytest.mark.parametrize(
    "answer",
    [
        f"{FIRST}\n" + f"{SECOND}\n" * 4 + THIRD,
        f"{FIRST}\n" + f"{SECOND}\n" * 30,
        f"{PAGE}\n" * 5,
        f"{FIRST} " + f"{SECOND} " * 6 + "Neither party",
        PAGE + "\nPage one" * 12,
    ],
)
def test_repeats_that_the_page_does_not_show_are_trimmed(answer):
    result = check(answer, "finished", seen(PAGE))
    assert [word for word in result.words if not word.doubtful] == seen(PAGE).words
    assert len(doubted(result)) <= 2
    assert result.problems == [REPEATED]


ROW = "Parking space at 4 Mill Lane, per month 120.00"


@pytest.mark.parametrize(
    "misread", [ROW, ROW.replace("120.00", "720.00"), "?Porkinq ?spocc ?ot ?4 ?Mil ?Lone ?pcr ?mth ?12O"]
)
def test_rows_that_really_repeat_survive(misread):
    answer = "\n".join([FIRST, *[ROW] * 25, THIRD])
    fast = seen("\n".join([FIRST, *[ROW] * 10, misread, *[ROW] * 14, THIRD]))
    result = check(answer, "finished", fast)
    assert (texts(result), result.problems) == (answer.split(), [])
    watch = LoopWatch(page_tokens(fast.words))
    assert not any(watch.is_looping(piece) for piece in pieces(answer))


def test_a_loop_on_real_repeats_keeps_as_many_as_the_page_has():
    page = "\n".join([FIRST, *[ROW] * 6, THIRD])
    result = check("\n".join([FIRST, *[ROW] * 15]), "looped", seen(page))
    assert (texts(result), result.problems) == (page.split(), [REPEATED])


def test_a_row_said_in_place_of_the_rows_below_does_not_replace_them():
    rows = [f"Monthly rent for unit {number} of the estate {number}00.00" for number in range(1, 9)]
    result = check("\n".join(rows[:2] + [rows[1]] * 6), "finished", seen("\n".join(rows)))
    assert (texts(result), result.problems) == (" ".join(rows).split(), [REPEATED])


@pytest.mark.parametrize("loop", [f"{SECOND}\n", "and so on ", "```\n", ".", "<tr><td>Rent</td><td>12</td></tr>"])
def test_a_loop_is_noticed_long_before_the_token_cap(loop):
    watch = LoopWatch(page_tokens(seen(PAGE).words))
    assert not any(watch.is_looping(piece) for piece in pieces(PAGE + "\n"))
    assert any(watch.is_looping(piece) for piece in pieces(loop * 3000)[:600])


def test_a_cut_off_answer_is_a_gap_and_leaves_no_half_number():
    result = check(PAGE[: PAGE.index("2031") + 2], "cut_off", seen(PAGE))
    assert (result.words, result.problems) == (seen(PAGE).words, [CUT_OFF])


@pytest.mark.parametrize("answer", ["", "```markdown\n```", "I am sorry, but I cannot read images like that one."])
def test_an_answer_that_is_not_the_page_is_a_failure(answer):
    with pytest.raises(OllamaError):
        check(answer, "finished", seen(PAGE))


def test_the_fast_readers_doubt_ends_only_when_the_model_confirms_it():
    doubt = Problem("ocr_doubtful", "{pages} is doubtful")
    fast = f"{FIRST}\n{' '.join('?' + word for word in SECOND.split())}\n{THIRD}"
    assert check(PAGE, "finished", seen(fast, [doubt])).problems == []
    assert check(f"{FIRST}\n{THIRD}", "finished", seen(fast, [doubt])).problems == [doubt]


HTML = (
    '<table><tr><td rowspan="2">Site</td><td colspan="2">Rent by year</td></tr><tr><td>2025</td><td>2026</td></tr>'
    "<tr><td>Leeds &amp; York</td><td>1,200</td><td></td></tr><tr><td>Hull</td><td>900</td><td>950</td></tr></table>"
)
GRID = "Site\tRent by year\n\t2025\t2026\nLeeds & York\t1,200\nHull\t900\t950"
ROWS = [["Site", "Rent by year", None], [None, "2025", "2026"], ["Leeds & York", "1,200", None], ["Hull", "900", "950"]]


@pytest.mark.parametrize("grid", [GRID, GRID.replace("900", ""), GRID.replace("\t2025\t2026\n", ""), "\n\n\n\n"])
def test_an_html_table_becomes_a_table_whatever_the_fast_reader_saw_of_it(grid):
    result = check(f"{FIRST}\n{HTML}\n{THIRD}", "finished", seen(f"{FIRST}\n\n{grid}\n\n{THIRD}"))
    (table,) = tables(result)
    assert table.rows == ROWS
    assert set(table.merged) == {Merge(0, 0, 2, 1), Merge(0, 1, 1, 2)}


def test_cells_of_several_lines_and_words_given_out_of_order_are_matched():
    rows = [["Site name", "Rent per year", "Rent per month"], ["Leeds", "$1,200", "$100"], ["Hull", "$900", "$75"]]
    fast = seen("Site\tRent per\tRent per\nname\tyear\tmonth\nLeeds\t$ 1,200\t$ 100\nHull\t$ 900\t$ 75")
    random.Random(1).shuffle(fast.words)
    answer = "".join(f"<tr><td>{'</td><td>'.join(row)}</td></tr>" for row in rows)
    result = check(f"<table>{answer}</table>", "finished", fast)
    assert ([table.rows for table in tables(result)], doubted(result)) == ([rows], [])


def test_a_markdown_table_becomes_a_table():
    answer = "| Site | Rent |\n|---|---:|\n| Leeds | 1,200 |\n| Hull | 900 |"
    (table,) = tables(check(answer, "finished", seen("Site\tRent\nLeeds\t1,200\nHull\t900")))
    assert table.rows == [["Site", "Rent"], ["Leeds", "1,200"], ["Hull", "900"]]


@pytest.mark.parametrize("seed", range(40))
def test_no_altered_number_passes_as_sure_and_every_box_is_on_the_page(seed):
    rng = random.Random(seed)
    vocabulary = PAGE.split()
    lines = [[rng.choice([*vocabulary, *map(str, range(100, 110))]) for _ in range(10)] for _ in range(15)]
    page = "\n".join(map(" ".join, lines))
    for line in rng.sample(lines, 6):
        at = rng.randrange(10)
        line[at : at + rng.randrange(3)] = rng.choice([[], ["777"], ["88.5", "extra"]])
    del lines[rng.randrange(15)]
    result = check("\n".join(map(" ".join, lines)), "finished", seen(page))
    true = {(word.x0, word.top): word.text.strip(".").lower() for word in seen(page).words}
    for word in result.words:
        assert 0 <= word.x0 < word.x1 <= 612 and 0 <= word.top < word.bottom <= 792
        assert word.doubtful or word.text not in ("777", "88.5", "extra")
        assert (
            word.doubtful or true.get((word.x0, word.top), word.text).strip(".").lower() == word.text.strip(".").lower()
        )


def test_an_answer_that_breaks_off_is_a_gap_only_if_the_rest_is_doubtful():
    answer = f"{FIRST}\n{SECOND}\n" + "." * 40
    assert check(answer, "broke_off", seen(PAGE)).problems == []
    assert check(answer, "broke_off", seen(PAGE.replace("2031", "?2031"))).problems == [CUT_OFF]


@pytest.mark.parametrize(
    ("written", "printed"),
    [
        (r"not less than $70\mathrm{mm}$ wide", "not less than 70mm wide"),
        (r"a score $ \geq 80 $ under $ \§4.1 $ or $\S 5$", "a score ≥ 80 under §4.1 or § 5"),
        (r"at $0.2\mathrm{N} / \mathrm{mm}^{2}$ and $\pm 3^{\circ}\mathrm{C}$", "at 0.2N / mm² and ± 3°C"),
        (r"a rate of $1\frac{1}{4}\%$ or $2\frac{3}{16}\%$", "a rate of 1¼% or 2 3/16%"),
        (r"Revenue 1,500 $^{(2)}$ and $\$1{,}500$", "Revenue 1,500⁽²⁾ and $1,500"),
        (r"pay $5 and $10\%$ of $7, for $n$ days", "pay $5 and 10% of $7, for n days"),
        ("so\n$$\n\\theta = \\frac {w _ {k} + 0 . 5}{E t ^ {4}}\n$$", "so θ = (wk + 0.5)/E t⁴"),
        ("Cash $ 1,200 $ (300) $ — $ 45", None),
        ("from $5,000-$7,000 to US$ 9 or 5$ and 6$", None),
        ("rated $$ by the guide and $$$ by us", None),
    ],
)
def test_latex_is_read_as_the_page_prints_it_and_money_is_left_alone(written, printed):
    printed = printed or written
    result = check(written, "finished", seen(printed))
    assert (" ".join(texts(result)), doubted(result)) == (printed, [])
