"""`extraction check`, and the count of letters behind it."""

import json
import random

import pytest
from ocr.scanning import needs
from rooms import LOCAL_OCR, TRAPS, run

from dd_agents.extraction.writing_systems import audit, count_letters, scripts_read_by


def check(*arguments, **options):
    return run("extraction", "check", *LOCAL_OCR, *arguments, **options)


def test_letters_are_counted_by_script_and_nothing_else_is():
    assert count_letters("Größe 12 µm, договор № 5 — 合同です ᚠ") == {
        "Cyrillic": 7, "Latin": 6, "Han": 2, "Hiragana": 2, "Other": 1,
    }  # fmt: skip
    assert count_letters("12.5% \ud800") == {}


def test_counts_add_up_over_any_split():
    chance = random.Random(1)
    for _ in range(50):
        text = "".join(chance.choices("aZéж中한ب 1.", k=40))
        cut = chance.randrange(40)
        first, second = count_letters(text[:cut]), count_letters(text[cut:])
        assert count_letters(text) == {key: first.get(key, 0) + second.get(key, 0) for key in first | second}


@pytest.mark.parametrize(
    ("letters", "languages", "unread"),
    [
        ({"Latin": 900, "Cyrillic": 200}, ["eng"], ["Cyrillic"]),
        ({"Latin": 900, "Cyrillic": 200}, ["deu", "Cyrillic"], []),
        ({"Latin": 900, "Greek": 3}, ["eng"], []),
        ({"Han": 4}, ["eng"], ["Han"]),
        ({"Han": 40, "Hiragana": 50}, ["jpn_vert"], []),
        ({}, ["eng"], []),
    ],
)
def test_the_audit_warns_of_real_text_and_not_of_a_formula(letters, languages, unread):
    assert [found.script for found in audit(letters, languages)] == unread


def test_a_pack_of_the_users_own_reads_no_known_script():
    assert scripts_read_by(["Invoices"]) == set()


def test_present_packs_pass_and_the_limits_are_stated():
    needs("deu")
    done = check("--languages", "deu+eng")
    assert done.returncode == 0
    assert "present  deu" in done.stdout and "read by the fast reader" in done.stdout
    assert "neither guesses" in done.stdout


def test_a_missing_pack_fails_with_its_install_command(tmp_path):
    done = check("--languages", "script/Cyrillic", "--json", env={"PATH": str(tmp_path)})
    report = json.loads(done.stdout)
    parts = {part["name"]: part for part in report["parts"]}
    assert (done.returncode, report["ok"], parts["tesseract"]["present"]) == (1, False, False)
    assert not parts["Cyrillic"]["present"] and "tesseract" in parts["Cyrillic"]["install"]


def test_a_foreign_script_is_caught_in_text_and_in_a_scan(tmp_path):
    note = tmp_path / "note\x1b[2J.txt"
    note.write_text("Договор поставки между сторонами", encoding="utf-8")
    out = check(note, TRAPS / "scan_russian.pdf", "--languages", "eng").stdout
    text, scan = out.split("scan_russian.pdf")
    assert "Cyrillic 29" in text and "WARNING" in text and "rus, ukr" in text and "\x1b" not in out
    assert "ocr_pages(" in scan and "[unsupported_script]" in scan and "WARNING" in scan
