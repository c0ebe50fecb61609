"""A document that was printed again on other paper."""

import pytest
from layout.typeset import SENTENCES, Sheet, document, texts

OPEN, REST = "If the dealer is sold to a rival, the maker may", "cancel every open order."


def reprint(*items):
    """A page of paragraphs, and of (text, x) that stand alone."""
    sheet, y = Sheet(), 60
    for item in items:
        if isinstance(item, tuple):
            sheet.put(item[0], item[1], y + 14)
            y += 42
        else:
            y = sheet.flow([item], y=y, width=330, space=60 if item in SENTENCES else 8)
    return sheet


@pytest.mark.parametrize("number", [("7", 230), ("7", 300), ("-7-", 230), ("Page 7", 480)])
def test_a_lone_number_that_breaks_a_sentence_is_furniture_and_no_label(number):
    (page,) = document(reprint(SENTENCES[0], OPEN, number, REST))
    assert (texts(page, "furniture"), page.label) == ([number[0]], None)


@pytest.mark.parametrize("items", [(OPEN, ("365", 230), REST), (SENTENCES[0], ("7", 230), SENTENCES[1])])
def test_a_lone_figure_that_counts_no_pages_stays_body(items):
    (page,) = document(reprint(*items))
    assert not texts(page, "furniture")


def test_old_numbers_and_the_legends_beside_them_are_furniture_in_narrow_text():
    def end(number):
        return (str(number), 230), (str(number + 1), 80), ("Treatment requested", 72)

    first, second, third, fourth = SENTENCES
    pages = document(reprint(first, *end(1), second, *end(2), third), reprint(fourth, *end(3), first))
    assert [texts(page) for page in pages] == [[first, second, third], [fourth, first]]


def test_clause_numbers_on_lines_of_their_own_stay_body():
    first, second, third, fourth = SENTENCES
    pages = document(reprint(first, ("2", 72), second, ("3", 72), third), reprint(first, ("4", 72), fourth))
    assert not any(texts(page, "furniture") for page in pages)


def test_a_page_is_labelled_only_by_an_old_number_that_ends_all_its_text():
    first, second, third, fourth = SENTENCES
    pages = document(
        reprint(first, ("-1-", 300), second).put("-2-", 300, 760),
        reprint(third).put("-3-", 300, 760),
        reprint(first),
        reprint(("-4-", 300), fourth),
    )
    assert [page.label for page in pages] == [None, "3", None, None]


def test_the_new_pages_own_numbers_are_still_their_labels():
    sheets = [
        reprint(SENTENCES[n], (f"-{n + 7}-", 300), SENTENCES[0]).put(f"Page {n} of 3", 480, 770) for n in (1, 2, 3)
    ]
    assert [page.label for page in document(*sheets)] == ["1", "2", "3"]
