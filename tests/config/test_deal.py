import json
from decimal import Decimal

import pytest
from rooms import PROJECT

from dd_agents import UsageError
from dd_agents.config.deal import load_deal, make_settings, parse_languages
from dd_agents.config.settings import Settings
from dd_agents.config.text_file import read_passwords


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        (tmp_path / "deal.yaml").write_bytes(text.encode(encoding))
        return load_deal(tmp_path / "deal.yaml")

    return load


def test_paths_start_at_the_config_and_foreign_sections_are_ignored(load, tmp_path):
    config = load(
        "buyer: {name: X}\ndata_room: {path: 2024-06-30, exclude: '*.tmp', include: }\noutput: {path: out}\n"
        "extraction: {passwords_file: pw.txt, max_ocr_pages: 10, tables: no, ocr: Never}\nusage: {per_document: 0.003}"
    )
    assert (config.data_room.path, config.data_room.exclude) == (str(tmp_path / "2024-06-30"), ("*.tmp",))
    assert (config.output.path, config.extraction.passwords_file) == (str(tmp_path / "out"), str(tmp_path / "pw.txt"))
    assert (config.extraction.max_ocr_pages, config.extraction.tables) == (10, False)
    assert config.extraction.ocr == "never"
    assert config.usage.per_document == Decimal("0.003")


@pytest.mark.parametrize("line", ["\tpath: a\xa0b", "\xa0\xa0path:\xa0a\xa0b"])
def test_tabs_and_no_break_spaces_may_set_a_config_out(load, tmp_path, line):
    assert load(f"data_room:\n{line}\n").data_room.path == str(tmp_path / "a\xa0b")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_config_and_passwords_read_the_same_however_they_were_saved(load, tmp_path, encoding):
    assert load("data_room:\r\n  path: Verträge\r\n", encoding).data_room.path == str(tmp_path / "Verträge")
    for password in ("Grüße€1", "£500k", "§$%&/()=?!*#é", "ab"):
        (tmp_path / "pw").write_bytes(password.encode(encoding))
        assert read_passwords(str(tmp_path / "pw"))[0] == password


def test_json_with_tabs_is_a_config(load):
    assert load(json.dumps({"data_room": {"path": "s3://b/k"}}, indent="\t")).data_room.path == "s3://b/k"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("extraction: {ocr_langauges: [deu]}", "did you mean ocr_languages"),
        ("extration: {ocr: never}", "did you mean extraction"),
        ("extraction: {ocr_backend: tessaract}", "choose from auto, glm_ocr, tesseract, pytesseract"),
        ("extraction: {workers: 0}", "extraction.workers"),
        ("extraction: never", "keys and values"),
        ("extraction: {ocr: never}\nextraction: {tables: false}", "appears twice"),
        ("extraction: {ocr: [", "not valid YAML"),
        ("usage: {budget: 5}", "needs at least one rate"),
        ("usage: {per_document: -1}", "zero or more"),
    ],
)
def test_a_mistake_gets_a_message_that_names_it(load, text, message):
    with pytest.raises(UsageError, match=message):
        load("data_room: {path: room}\n" + text)


@pytest.mark.parametrize("written", ["deu,eng", "deu+eng", " DEU, eng ", ["deu", "eng", "deu"], ["deu+eng"]])
def test_languages_as_people_write_them(written):
    assert parse_languages(written) == ("deu", "eng")


def test_script_packs_have_one_name_and_no_name_is_a_path():
    assert parse_languages("script/Cyrillic,Cyrillic,chi-sim") == ("Cyrillic", "chi_sim")
    with pytest.raises(UsageError):
        parse_languages("../eng")


def test_a_misspelt_argument_is_refused():
    with pytest.raises(UsageError, match="did you mean max_ocr_pages"):
        make_settings(max_ocr_page=1)


def test_the_commented_config_shows_the_defaults():
    assert load_deal(PROJECT / "configs/deal.yaml").extraction == Settings()
