"""The clause table as people read it: an overview, each passage in full, and what was left out."""

from collections.abc import Iterator

from dd_agents.exports.coverage import room_name
from dd_agents.lists.clauses import Cell, CellPassage, ClauseTable, Progress
from dd_agents.lists.report import REVIEWER_NOTE, Column, Field, Grid, Quote, Report

_CONTRACT = Column("Contract", 30)
_PASSAGE_COLUMNS = Column("Topic", 18), Column("Finding", 12), Column("Where", 22), Column("Text", 110)
_TOPIC_WIDTH = 44
_GIST_CHARS = 400  # in the overview, so that several contracts fit on a screen


def clause_report(table: ClauseTable, progress: Progress | None = None) -> Report:
    rows = list(table.rows(progress))
    overview = Grid(
        "Overview",
        [_CONTRACT, *(Column(_capitalised(name), _TOPIC_WIDTH) for name in table.topics), REVIEWER_NOTE],
        [[Field(row[0]["source_path"]), *map(_summary, row)] for row in rows],
    )
    passages = Grid(
        "Passages",
        [_CONTRACT, *_PASSAGE_COLUMNS, REVIEWER_NOTE],
        [fields for row in rows for cell in row for fields in _in_full(cell)],
    )
    left_out = Grid("Left out", [Column("Not taken for a contract", 100)], [[Field(path)] for path in table.left_out])
    title = f"Clause table: {' / '.join(filter(None, [room_name(table.store), table.path]))}"
    return Report(title, list(_notes(table)), [overview, passages, *([left_out] if table.left_out else [])])


def _notes(table: ClauseTable) -> Iterator[str]:
    moment = table.store.ingested_at
    yield f"As read on {moment[:10]}." if moment else "The latest ingest has not finished."
    total = len(table.contracts) + len(table.left_out)
    yield f"Documents taken for contracts: {len(table.contracts):,} of {total:,}."
    yield table.reliability
    yield "“Possible” is a weak match."


def _summary(cell: Cell) -> Field:
    if not cell["passages"]:
        return _unknown(cell["reason"]) if cell["reason"] else _not_found(cell)
    best, *others = cell["passages"]
    text = _finding(best) + (f" ({len(others) + 1} passages)" if others else "")
    return Field(text, "marked" if best["strength"] == "strong" else "plain", [Quote(_place(cell, best), _gist(best))])


def _in_full(cell: Cell) -> Iterator[list[Field]]:
    names = [Field(cell["source_path"]), Field(_capitalised(cell["topic"]))]
    if cell["reason"]:
        yield [*names, Field("Unknown", "warning"), Field(), Field(cell["reason"], "faint")]
    elif not cell["passages"]:
        yield [*names, Field("Not found", "faint"), Field(), Field(" ".join(cell["omissions"]), "faint")]
    for passage in cell["passages"]:
        finding = Field(_finding(passage), "marked" if passage["strength"] == "strong" else "plain")
        where = "\n".join([_place(cell, passage), *passage["omissions"]])
        yield [*names, finding, Field(where), Field(passage["text"].replace("\t", " | "))]


def _gist(passage: CellPassage) -> str:
    """A short passage whole, and a long one from its key sentence on."""
    text = passage["text"]
    start = text.find(passage["sentence"]) if len(text) > _GIST_CHARS else 0
    gist = " ".join(text[start:].split())
    return "… " * bool(start) + (gist if len(gist) <= _GIST_CHARS else gist[:_GIST_CHARS].rsplit(" ", 1)[0] + " …")


def _unknown(reason: str) -> Field:
    """The details in brackets would repeat all along the row, and so are left to the passages."""
    return Field(f"Unknown. {reason.partition(' (')[0].rstrip('.')}.", "warning")


def _not_found(cell: Cell) -> Field:
    return Field(". ".join(["Not found", *filter(None, [" ".join(cell["omissions"])])]), "faint")


def _finding(passage: CellPassage) -> str:
    return "Found" if passage["strength"] == "strong" else "Possible"


def _place(cell: Cell, passage: CellPassage) -> str:
    place = passage["label"].removeprefix(cell["source_path"]).removeprefix(", ") or "In the text"
    return place + " (doubtful OCR)" * passage["doubtful"]


def _capitalised(name: str) -> str:
    return name[:1].upper() + name[1:]
