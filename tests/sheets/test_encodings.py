from pathlib import Path

import pytest

import dd_agents
from dd_agents.decoding import code_pages, decode, decoding_with
from dd_agents.errors import UsageError

LEDGER = "Name,Amount\nMüller Söhne,£4500\nSociété Vauré,£1200\nPlain Trading,7\n"
SENTENCE = "Müller Söhne owes £4500 to Société Vauré."
MAIL = "From: a@example.com\nTo: b@example.com\nSubject: Debt\nContent-Type: text/plain{}\n\n" + SENTENCE
PAGE = "<html><head>{}</head><body><p>" + SENTENCE + "</p></body></html>"
WORKBOOK = (
    '<?xml version="1.0"{}?><Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet" '
    'xmlns:ss="urn:schemas-microsoft-com:office:spreadsheet"><Worksheet ss:Name="A"><Table><Row><Cell>'
    '<Data ss:Type="String">' + SENTENCE + "</Data></Cell></Row></Table></Worksheet></Workbook>"
)
UNDECLARED = {
    "csv": LEDGER,
    "text": SENTENCE,
    "mail": MAIL.format(""),
    "html": PAGE.format(""),
    "xml": WORKBOOK.format(""),
}


def extract(data, **settings):
    return dd_agents.extract(data, ocr="never", **settings)


def flags(document):
    return [flag.code for flag in document.flags]


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        ("The fee is £500 a month.", "cp1252"),
        ("Revenue (£m)", "cp1252"),
        ("Señora Müller’s “São João” – €5", "cp1252"),
        ("id,amount\n" + "1,200\n" * 50_000 + "Søren,£5", "cp1252"),
        ("Müller\x1a", "cp1252"),
        ("Договор поставки между сторонами", "cp1251"),
        ("契約書の変更について①合意する", "cp932"),
        ("双方同意变更合同条款并且支付违约金", "gbk"),
        ("id,amount\n" + "1,200\n" * 50_000 + "Søren,£5", "utf-8"),
        *(("Señora owes €3", name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")),
        ("", "utf-8"),
    ],
    ids=lambda value: value[:12],
)
def test_bytes_decode_as_they_were_saved(content, encoding):
    assert decode(content.encode(encoding)) == content


def test_the_deals_languages_add_their_code_pages():
    content = "Umowa sprzedaży udziałów spółki z siedzibą w Łodzi"
    with decoding_with(code_pages(["eng", "pol"])) as used:
        assert decode(content.encode("cp1250")) == content
    assert used == ["cp1250"]


@pytest.mark.parametrize("declared", ["iso-8859-1", "us-ascii", "utf-8", "no-such-charset", "hex"])
def test_a_declared_encoding_counts_only_as_far_as_it_is_true(declared):
    assert decode("It’s €5 for the café".encode("cp1252"), declared) == "It’s €5 for the café"


@pytest.mark.parametrize(
    ("content", "declared"),
    [
        ("Łódź", "ISO-8859-2"),
        ("株", "Shift_JIS"),
        ("契約", "iso-2022-jp"),
        ("합", "ks_c_5601-1987"),
        ("Счёт", "koi8-r"),
    ],
)
def test_a_declared_encoding_needs_no_evidence(content, declared):
    assert decode(content.encode(declared), declared) == content


@pytest.mark.parametrize("kind", UNDECLARED)
def test_a_guess_is_named_and_flagged_and_a_setting_takes_its_place(kind):
    guessed = extract(UNDECLARED[kind].encode("cp1252"))
    assert "Müller Söhne" in guessed.text
    assert "£4500" in guessed.text
    assert (guessed.chain[-1], flags(guessed)) == ("encoding (cp1252, guessed)", ["encoding_guessed"])

    named = extract(UNDECLARED[kind].encode("cp850"), encoding="IBM850")
    assert (named.text, named.chain[-1], flags(named)) == (guessed.text, "encoding (cp850, as set)", [])

    unicode = extract(UNDECLARED[kind].encode(), encoding="cp850")
    assert (unicode.text, unicode.chain, flags(unicode)) == (guessed.text, guessed.chain[:-1], [])


@pytest.mark.parametrize(
    "content",
    [
        MAIL.format("; charset=macintosh"),
        PAGE.format("<meta charset=macintosh>"),
        WORKBOOK.format(' encoding="macintosh"'),
    ],
)
def test_a_declared_encoding_is_no_guess_and_outranks_the_setting(content):
    document = extract(content.encode("mac-roman"), encoding="cp850")
    assert SENTENCE in document.text
    assert not flags(document)


def test_one_windows_row_in_a_utf8_file_is_flagged_and_costs_one_letter_once_the_encoding_is_named():
    data = LEDGER.encode() + "Café,9\n".encode("cp1252")
    assert flags(extract(data)) == ["encoding_guessed"]
    assert extract(data, encoding="utf8").text == LEDGER.replace(",", "\t") + "Caf\ufffd\t9"


@pytest.mark.parametrize(("name", "encoding"), [("dos", "cp850"), ("mixed", "utf-8"), ("windows", None)])
def test_a_csv_that_is_easily_misread_is_flagged_and_can_be_put_right(name, encoding):
    file = Path(__file__).parent / f"misreads/{name}.csv"
    assert flags(extract(file)) == ["encoding_guessed"]
    assert "Müller Söhne\t£4500" in extract(file, encoding=encoding).text


def test_an_unknown_encoding_is_refused():
    with pytest.raises(UsageError, match="'dos' is not the name of an encoding"):
        extract(b"text", encoding="DOS")


def test_only_quotes_and_readings_that_rest_on_a_guess_depend_on_it(tmp_path):
    (tmp_path / "room").mkdir()
    (tmp_path / "room/old.csv").write_bytes(LEDGER.encode("cp850"))
    (tmp_path / "room/new.csv").write_bytes(LEDGER.encode())

    def ingest(**settings):
        return dd_agents.ingest(tmp_path / "room", tmp_path / "out", ocr="never", workers=1, **settings)

    def warnings(room, file, quote):
        answer = room.verify_citation(source_path=file, exact_quote=quote)
        assert answer["found"]
        return " ".join(answer["warnings"])

    with ingest() as room:
        misread = room.document("old.csv").pages[0].tables[0].rows[1][0]
        assert "encoding was guessed" in warnings(room, "old.csv", misread)
        assert "encoding" not in warnings(room, "old.csv", "Plain Trading") + warnings(room, "new.csv", "Müller Söhne")
    with ingest(encoding="cp850") as room:
        assert room.summary.unchanged == 1
        assert "encoding" not in warnings(room, "old.csv", "Müller Söhne")
    with ingest(encoding="auto") as room:
        assert flags(room.document("old.csv")) == ["encoding_guessed"]
