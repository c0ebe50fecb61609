import json
from pathlib import Path

import openpyxl
import pytest
import rooms

from dd_agents.cli.export import export
from dd_agents.errors import UsageError

FILES = {
    "Finance/debtors.csv": b"Customer,Owed\nAcme,=1+1\n",
    "Legal/all.zip": rooms.archive({"../notes.txt": b"The lease ends in May."}),
    "empty.pdf": b"",
}


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exports")
    rooms.make_room(folder / "room", FILES)
    rooms.ingest(folder / "room", folder / "out").close()
    return folder / "out"


def printed(capsys):
    return [json.loads(line) for line in capsys.readouterr().out.splitlines()]


def test_the_command_writes_a_tree_and_one_line_of_summary(store):
    result = rooms.run("export", "markdown", "--out", store)
    folder = store / "exports" / "markdown"
    assert (result.returncode, result.stdout) == (0, "")
    assert result.stderr == f"Wrote 4 files to {folder} from 4 documents, 1 with gaps.\n"
    assert "**Gap** empty_file" in (folder / "empty.pdf.md").read_text()
    [member] = (folder / "Legal" / "all.zip!").rglob("*.md")
    assert "The lease ends in May." in member.read_text()


def test_units_take_the_rooms_uri_and_quiet_silences_the_summary(store, capsys):
    export("units", store, source_uri="gs://deal", quiet=True)
    out, summary = capsys.readouterr()
    assert json.loads(out.splitlines()[0])["source_uri"] == "gs://deal/Finance/debtors.csv"
    assert summary == ""


def test_a_rows_paths_lead_to_the_whole_document(store, capsys):
    export("rows", store)
    rows = printed(capsys)
    assert [row["status"] for row in rows] == ["complete"] * 3 + ["failed"]
    assert "Acme\t=1+1" in Path(rows[0]["text_path"]).read_text()
    assert "| Acme | =1+1 |" in Path(rows[0]["markdown_path"]).read_text()
    assert json.loads(Path(rows[0]["tables_path"]).read_text())[0]["rows"][1] == ["Acme", "=1+1"]
    assert rows[1]["tables_path"] is None


def test_tables_as_csv_and_xlsx_hold_no_formula(store, tmp_path):
    export("tables", store, tmp_path, "csv")
    export("tables", store, tmp_path, "xlsx")
    assert (tmp_path / "Finance/debtors.csv.p1.t1.csv").read_text("utf-8-sig") == "Customer,Owed\nAcme,'=1+1\n"
    cell = openpyxl.load_workbook(tmp_path / "Finance/debtors.csv.tables.xlsx").active["B2"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")


@pytest.mark.parametrize("kind", ["text", "units"])
def test_the_room_is_never_written_to(store, kind):
    with pytest.raises(UsageError, match="inside the room"):
        export(kind, store, store.parent / "room" / "export")
    assert not (store.parent / "room" / "export").exists()


def test_what_was_turned_off_is_refused_and_absent_from_rows(store, tmp_path, capsys):
    rooms.ingest(store.parent / "room", tmp_path, markdown=False, tables=False).close()
    for kind in ("markdown", "tables"):
        with pytest.raises(UsageError, match=f"--no-{kind}"):
            export(kind, tmp_path)
    export("rows", tmp_path)
    assert [name for name in printed(capsys)[0] if name.endswith("_path")] == ["text_path"]
