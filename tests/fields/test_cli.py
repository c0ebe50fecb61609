import json

import openpyxl
import pytest
from fields.models import answers, invoice, record, refuses
from typer.testing import CliRunner

from dd_agents.cli.app import build_app
from dd_agents.errors import StoreError

HOSTILE = "=HYPERLINK(1)\x1b[2J"


def fields(*arguments):
    return CliRunner().invoke(build_app(["fields"]), ["fields", *map(str, arguments)], catch_exceptions=False)


def test_a_run_says_what_it_spent_and_fails_when_a_document_did(task):
    task.put("a.txt", invoice("A-1", "10"))
    task.put("b.txt", invoice("B-2", "20"))
    task.server.faults["B-2"] = refuses
    assert (
        f"Would send 2 pages to openai/eyes at {task.server.url}, on" in fields("run", task.config, "--dry-run").stdout
    )
    result = fields("run", task.config)
    assert result.exit_code == 1
    assert "Tokens: 200 in, 20 out." in result.stdout
    assert "b.txt, page 1: the model refused" in result.stdout
    task.server.faults.clear()
    result = fields("run", task.config, "--json")
    assert (result.exit_code, json.loads(result.stdout)["rows_written"]) == (0, 1)


def test_show_keeps_a_value_as_text_in_a_terminal_and_a_workbook(task):
    with pytest.raises(StoreError, match="no table"):
        fields("show", task.config)
    task.put("a.txt", invoice("A-1", "0010"))
    task.server.faults["A-1"] = lambda request: answers(request, json.dumps({"records": [record(HOSTILE, "0010")]}))
    task.run()
    assert fields("show", task.config).stdout.split()[6:] == [
        "=HYPERLINK(1)\\x1b[2J",
        "0010",
        "a.txt",
        "1",
        "0.9",
        "invoice",
    ]
    assert json.loads(fields("show", task.config, "--json").stdout)["invoice"] == HOSTILE
    fields("show", task.config, "-o", task.folder / "table.xlsx")
    table, evidence = openpyxl.load_workbook(task.folder / "table.xlsx")
    assert (table["A2"].data_type, table["B2"].value) == ("s", "0010")
    assert [cell.value for cell in evidence[3]][3:7] == ["total", "0010", "verified", "Total due: $0010"]
