"""Each script is read by the right engine, or reported."""

import io
import subprocess
from collections import Counter

import pytest
from ocr.scanning import CLAUSES, GREEK, RUSSIAN, codes, lines_of, needs, read, scan, unicode_font

from dd_agents.extraction.ocr import installed
from dd_agents.extraction.ocr.engines.ctc import Character
from dd_agents.extraction.ocr.engines.lexicon import Lexicon

GERMAN = [
    "Die Kündigungsfrist beträgt 17 Monate für Müller & Söhne.",
    "Die Bürgschaft ist auf 3.791.750,00 Euro beschränkt.",
]
FRENCH = [
    "Le contrat est résilié de plein droit après le délai prévu.",
    "La société reçoit une créance à échéance fixe.",
]


def missed(lines, text):
    return (Counter(" ".join(lines).split()) - Counter(text.split())).total()


@pytest.mark.parametrize(
    ("pack", "lines"), [("eng", CLAUSES), ("deu", GERMAN), ("fra", FRENCH), ("rus", RUSSIAN), ("ell", GREEK)]
)
def test_the_fast_reader_is_level_with_tesseract(pack, lines):
    needs(pack)
    image, data = scan(lines, font=unicode_font()), io.BytesIO()
    image.save(data, "PPM")
    theirs = subprocess.run(["tesseract", "-", "-", "-l", pack], input=data.getvalue(), capture_output=True, check=True)
    result = read(image, pack)
    assert missed(lines, " ".join(lines_of(result))) <= min(1, missed(lines, theirs.stdout.decode()))
    assert "pytesseract" not in result.steps and not result.problems


@pytest.mark.parametrize(("languages", "other"), [("eng,deu", GERMAN), ("deu,eng", GERMAN), ("eng,rus", RUSSIAN[:2])])
def test_two_languages_on_a_page_are_each_read_by_their_own_pack(languages, other):
    needs(*languages.split(","))
    lines = CLAUSES * 2 + other
    assert lines_of(read(scan(lines, font=unicode_font()), languages)) == lines


@pytest.mark.parametrize("angle", [0, 180])
def test_russian_read_as_english_is_a_gap_and_not_junk(angle):
    result = read(scan(RUSSIAN, font=unicode_font()).rotate(angle))
    [problem] = result.problems
    assert (problem.code, result.words) == ("unsupported_script", [])
    assert "Cyrillic" in problem.reason and "{pages}" in problem.reason and "rus, ukr" in problem.remedy


def test_one_foreign_line_is_reported_and_the_rest_is_kept():
    result = read(scan([*CLAUSES, *CLAUSES, RUSSIAN[1]], font=unicode_font()))
    assert (codes(result), lines_of(result)) == (["unsupported_script"], CLAUSES * 2)


@pytest.mark.parametrize(("lines", "named"), [(RUSSIAN, "Cyrillic text"), (GREEK, "Greek text")])
def test_a_script_is_named_with_only_the_english_pack_installed(lines, named, tmp_path, monkeypatch):
    (tmp_path / "eng.traineddata").symlink_to(installed.installed_packs()["eng"])
    monkeypatch.setenv("TESSDATA_PREFIX", str(tmp_path))
    [problem] = read(scan(lines, font=unicode_font())).problems
    assert problem.code == "unsupported_script" and named in problem.reason


def test_an_installed_pack_names_its_script():
    needs("ell")
    [problem] = read(scan(GREEK, font=unicode_font())).problems
    assert "Greek" in problem.reason and "ell" in problem.remedy and "To install" not in problem.remedy


def test_english_read_as_russian_is_a_gap():
    needs("rus")
    [problem] = read(scan(), "rus").problems
    assert "Latin" in problem.reason


def test_a_right_to_left_script_goes_to_the_program():
    needs("heb")
    line = "ההסכם נחתם בין הצדדים ביום ראשון בחודש"
    result = read(scan([line[::-1]] * 3, font=unicode_font()), "heb")
    assert result.steps == ["tesseract", "pytesseract"]
    assert [word.text for word in result.words] == line.split() * 3


def spelt(text, **rivals):
    return [Character(c, x, *((0.6, rivals[c], 0.3) if c in rivals else (0.99,))) for x, c in enumerate(text)]


@pytest.mark.parametrize(
    ("word", "settled"),
    [
        (spelt("inctuding", t="l"), "including"),
        (spelt("liabilitty", y="x"), "liabilitty"),
        (spelt("from", r="l"), "from"),
        (spelt("c0ntrol", **{"0": "o"}), "c0ntrol"),
    ],
)
def test_the_word_list_settles_only_an_unlisted_word_without_digits(word, settled):
    assert "".join(c.text for c in Lexicon(installed.installed_packs()["eng"]).settled(word)) == settled
