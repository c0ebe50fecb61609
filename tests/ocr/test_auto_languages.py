"""With no language named, each page finds its own."""

from pathlib import Path

import pypdfium2
import pytest
import rooms
from ocr.scanning import CLAUSES, GREEK, RUSSIAN, codes, lines_of, needs, read, scan, unicode_font
from ocr.test_languages import FRENCH, GERMAN
from PIL import Image

from dd_agents.extraction.ocr import installed
from dd_agents.extraction.ocr.common_words import LANGUAGES, languages_in
from dd_agents.extraction.ocr.engines import readers
from dd_agents.extraction.writing_systems import scripts_read_by

FIXTURES = Path(__file__).parents[1] / "fixtures"
NOTICE = "Der Vertrag wird nicht von den Parteien gekündigt."
SPANISH = [
    "El vendedor entregará los bienes en un plazo de treinta días.",
    "La compañía no podrá ceder el contrato sin autorización.",
]
LITHUANIAN = [
    "Pardavėjas įsipareigoja perduoti prekes pirkėjui kartu su dėže,",
    "o pirkėjas privalo sumokėti visą kainą per mėnesį.",
]
DUTCH = ["De verkoper zal de goederen binnen dertig dagen leveren.", "Het contract wordt niet aan een derde verkocht."]


def page(lines):
    return scan(lines, font=unicode_font())


@pytest.fixture
def only_english(tmp_path, monkeypatch):
    (tmp_path / "eng.traineddata").symlink_to(installed.installed_packs()["eng"])
    monkeypatch.setenv("TESSDATA_PREFIX", str(tmp_path))


@pytest.mark.parametrize(
    ("pack", "lines"),
    [("deu", [*GERMAN, NOTICE]), ("fra", FRENCH), ("rus", RUSSIAN), ("rus", CLAUSES * 2 + RUSSIAN[:2])],
)
def test_an_installed_pack_is_used(pack, lines):
    needs(pack)
    result = read(page(lines), "auto")
    assert (lines_of(result), result.problems, result.method) == (lines, [], "ocr:tesseract")
    assert f"languages eng+{pack}" in result.steps


def test_a_page_of_another_script_may_be_upside_down():
    needs("ell")
    result = read(page(GREEK).rotate(180), "auto")
    assert lines_of(result) == lines_of(read(page(GREEK), "eng,ell")) and not result.problems


def test_a_scanned_german_notice_keeps_its_umlauts():
    needs("deu")
    image = pypdfium2.PdfDocument(FIXTURES / "scans" / "other_language.pdf")[0].render(scale=200 / 72).to_pil()
    assert "Die Kündigung muss" in " ".join(lines_of(read(image, "auto")))


def test_an_english_page_loads_no_other_pack(monkeypatch):
    loaded, load = [], readers.fast_reader
    monkeypatch.setattr(readers, "fast_reader", lambda pack: loaded.append(pack.stem) or load(pack))
    assert read(scan(), "auto") == read(scan(), "eng")
    assert set(loaded) == {"eng"}


def test_names_on_an_english_page_keep_their_accents_with_no_pack(only_english):
    lines = [*CLAUSES, "The seller is Müller GmbH of Düsseldorf, and Jörg Lefèvre signs.", "Hauptstraße 4"]
    result = read(page(lines), "auto")
    assert (lines_of(result), result.problems) == (lines, [])


def test_two_lines_with_few_common_words_keep_their_umlauts():
    assert lines_of(read(page(GERMAN), "auto")) == GERMAN


def test_chinese_is_read_by_the_bundled_model(only_english):
    result = read(Image.open(FIXTURES / "scans" / "chinese.png"), "auto")
    assert "未经买方书面同意" in "".join(word.text for word in result.words)
    assert (result.method, result.problems) == ("ocr:pp_ocr", [])


@pytest.mark.parametrize("backend", ["tesseract", "pytesseract"])
def test_a_script_that_only_the_program_reads_is_found(backend):
    needs("heb")
    line = "ההסכם נחתם בין הצדדים ביום ראשון בחודש"
    result = read(page([line[::-1]] * 3), "auto", backend=backend)
    assert ([word.text for word in result.words], result.method) == (line.split() * 3, "ocr:pytesseract")


@pytest.mark.parametrize(
    ("lines", "code", "named", "pack"),
    [
        (SPANISH, "unsupported_language", "Spanish", "spa"),
        (LITHUANIAN, "unsupported_language", "accented", "Latin"),
        (RUSSIAN, "unsupported_script", "Cyrillic", "rus"),
    ],
)
def test_a_pack_that_is_plainly_needed_and_missing_is_a_gap(only_english, lines, code, named, pack):
    problem = read(page(lines), "auto").problems[0]
    assert problem.code == code and named in problem.reason
    assert f"To install {pack}" in problem.remedy and "--languages" not in problem.remedy


def test_a_language_without_accents_needs_no_pack(only_english):
    result = read(page(DUTCH), "auto")
    assert (lines_of(result), result.problems) == (DUTCH, [])


def test_named_languages_restrict_the_choice_and_say_what_they_miss():
    result = read(page([*GERMAN, NOTICE]), "eng")
    assert "Kündigungsfrist" not in " ".join(lines_of(result))
    assert codes(result)[0] == "unsupported_language" and "--languages (deu)" in result.problems[0].remedy


@pytest.mark.parametrize(
    ("text", "packs"),
    [
        ("The Supplier shall not assign any of the rights to an affiliate in Los Angeles or El Paso", []),
        ("Il contratto non può essere ceduto senza il consenso della parte che ha la proprietà del bene", ["ita"]),
        ("Der Vertrag ist nicht von der Haftung und le contrat est conclu pour une durée", ["deu", "fra"]),
    ],
)
def test_common_words_tell_the_languages(text, packs):
    assert [seen.language.pack for seen in languages_in(text.split())] == packs


def test_every_language_has_a_known_pack_and_words_without_its_own_letters():
    for language in LANGUAGES:
        assert scripts_read_by([language.pack]) and set(language.letters).isdisjoint(language.words)


def test_blurred_english_is_not_taken_for_another_script():
    image = page(CLAUSES * 2)
    blurred = image.reduce(6).resize(image.size, Image.Resampling.BILINEAR)
    assert codes(read(blurred, "auto")) in (["ocr_doubtful"], ["ocr_failed"])


def test_a_run_names_its_engines_and_warns_when_it_has_only_the_slow_one(tmp_path, monkeypatch):
    (tmp_path / "room").mkdir()
    page(GERMAN[:1]).save(tmp_path / "room/notice.png", dpi=(200, 200))
    monkeypatch.setattr(installed, "tesseract_program", lambda: None)
    monkeypatch.setenv("PATH", "")
    done = rooms.run("ingest", tmp_path / "room", "--out", tmp_path / "out", *rooms.LOCAL_OCR)
    assert "OCR engines: pp_ocr (1 page)." in done.stdout and "Tesseract is not installed" in done.stderr
