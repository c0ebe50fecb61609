"""The Delta Lake table, which is also the memory of what has been read, and the archive beside it."""

import re
import uuid
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from msgspec import Struct

from dd_agents.errors import StoreError, UsageError
from dd_agents.exports.target import make_private_folder
from dd_agents.fields.columns import PROVENANCE, Row
from dd_agents.fields.config import Target
from dd_agents.fields.extra import needs_extra
from dd_agents.sources.choose import local_path

with needs_extra():
    from arro3.core import Array, DataType, Field, Schema, Table
    from deltalake import CommitProperties, DeltaTable, QueryBuilder, Transaction, write_deltalake

    # Its public wrapper needs pyarrow, which is larger than deltalake itself.
    from deltalake._internal import DeltaFileSystemHandler
    from deltalake.exceptions import CommitFailedError, DeltaError, TableNotFoundError

# Every commit raises this marker, so of two runs that began from the same table only the first can commit.
_COMMITS = "dd-agents.fields.commits"
# Markers outlive an overwrite. One that says "no rows" counts only while it bears the number of this one.
_ERA = "dd-agents.fields.era"
_TYPES = {
    "text": DataType.string(),
    "integer": DataType.int32(),
    "number": DataType.float64(),
    "time": DataType.timestamp("us", tz="UTC"),
}
_CHUNK_BYTES = 8 * 2**20
_UNFIT_FOR_TABLE = re.compile(r"[\[\]|]")  # deltalake makes a host name of the path, and panics at the first commit
_SECRET_OPTION = re.compile(r"(?i)key|secret|token|sas|password")


class Landed(Struct, frozen=True):
    """A document that has rows in the table."""

    source_sha256: str
    source_root: str
    source_file: str
    fields_sha256: str
    uri: str  # without a page


class Place:
    """A folder or storage URL that files can be written to."""

    def __init__(self, location: str, options: dict[str, Any]) -> None:
        self.location = location
        self.folder = local_path(location)
        self.uri = self.folder.resolve().as_uri() if self.folder else location.rstrip("/")
        self.options = {
            key: str(value).lower() if isinstance(value, bool) else str(value) for key, value in options.items()
        }

    @contextmanager
    def errors(self, doing: str) -> Iterator[None]:
        try:
            yield
        except CommitFailedError:
            raise StoreError(f"another run wrote to {self.location} meanwhile. Answers are kept: run again.") from None
        except BaseException as error:
            # A failed query is a bare Exception, and a panic of the Rust code is not even that.
            is_bare = type(error).__name__ in ("Exception", "PanicException")
            if not is_bare and not isinstance(error, DeltaError | OSError | ValueError):
                raise
            # A signed URL in the message would hold a credential.
            cause = getattr(error, "strerror", None) or re.sub(r"\x1b\[[\d;]*m|\?\S+", "", str(error)).strip()
            for key, value in self.options.items():
                cause = cause.replace(value, "[secret]") if value and _SECRET_OPTION.search(key) else cause
            raise StoreError(f"cannot {doing} {self.location}: {' '.join(cause.split())[:400]}") from None

    def check_writable(self) -> None:
        with self.errors("write to"):
            if self.folder:
                make_private_folder(self.folder)
            name = f"_probe-{uuid.uuid4().hex}"
            self._write(name, [b""]).delete_file(name)

    def copy_in(self, file: Path, name: str) -> None:
        """It appears whole or not at all."""
        with self.errors("write to"), file.open("rb") as stream:
            self._write(name, iter(lambda: stream.read(_CHUNK_BYTES), b""))

    def _write(self, name: str, chunks: Iterable[bytes]) -> DeltaFileSystemHandler:
        files = DeltaFileSystemHandler(self.uri, self.options)
        stream: Any = files.open_output_stream(name)
        for chunk in chunks:
            stream.write(chunk)
        stream.close()
        return files


class FieldsTable:
    """The table as it stood when it was opened, and after this object's own commits."""

    def __init__(self, target: Target) -> None:
        self.place = Place(target.location, target.storage_options)
        path = unquote(urlsplit(self.place.uri).path)
        if unfit := _UNFIT_FOR_TABLE.search(path):
            raise UsageError(f"deltalake cannot write below a name with {unfit[0]!r} ({path}): set another warehouse")
        self._table = self._open()
        if self._table is not None and not PROVENANCE.keys() <= set(self.columns):
            raise UsageError(f"{target.location} holds a table that dd-agents did not write: name another table")

    def _open(self) -> DeltaTable | None:
        if self.place.folder and not (self.place.folder / "_delta_log").is_dir():
            return None
        with self.place.errors("read"):
            try:
                return DeltaTable(self.place.uri, storage_options=self.place.options)
            except TableNotFoundError:
                return None

    @property
    def columns(self) -> list[str]:
        """Empty until the first commit."""
        return [] if self._table is None else [field.name for field in self._table.schema().fields]

    def landed(self) -> list[Landed]:
        named = "source_sha256, source_root, source_file, fields_sha256"
        uri = "regexp_replace(source_uri, '#page=[0-9]+$', '') AS uri"
        return [Landed(**row) for row in self._select(f"SELECT DISTINCT {named}, {uri} FROM t")]

    def gave_no_rows(self, sha256: str, fields_sha256: str) -> bool:
        marker = self._marker(_empty_marker(sha256, fields_sha256))
        return bool(marker) and marker == self._marker(_ERA)

    def rows(self, hashes: Collection[str] | None = None) -> list[Row]:
        where = "" if hashes is None else f"WHERE {_is_among(hashes)}"
        return self._select(f"SELECT * FROM t {where} ORDER BY source_root, source_file, record_number")

    def commit(
        self,
        names: Sequence[str],
        rows: Sequence[Row],
        replaced: Collection[str] | None,
        empty: Iterable[tuple[str, str]] = (),
    ) -> None:
        """In one commit: add rows, delete those of the `replaced` hashes (None: all), and note what gave no rows."""
        wanted = [*names, *PROVENANCE]
        with self.place.errors("write to"):
            if replaced is not None and self.columns and self.columns[: len(wanted)] != wanted:
                self._rearrange(wanted)
            era = max(self._marker(_ERA) + (replaced is None), 1)
            markers = [Transaction(_ERA, era), *(Transaction(_empty_marker(*key), era) for key in empty)]
            # Rows that are carried over may have columns that are no longer declared, or are now in another case.
            spelt = {name.lower(): name for name in wanted}
            rows = [{spelt.get(name.lower(), name): value for name, value in row.items()} for row in rows]
            others = dict.fromkeys(n for row in rows for n, v in row.items() if v is not None and n not in wanted)
            data = self._arrow([*wanted, *others], rows)
            if replaced is None:
                self._write(data, markers, mode="overwrite", schema_mode="overwrite")
            elif replaced:
                # A write under a predicate must satisfy it too.
                predicate = _is_among({*replaced, *(row["source_sha256"] for row in rows)})
                self._write(data, markers, mode="overwrite", schema_mode="merge", predicate=predicate)
            else:
                self._write(data, markers, mode="append", schema_mode="merge")

    def _rearrange(self, wanted: list[str]) -> None:
        """Merging a new field would put it after the provenance. No row or value changes."""
        present = {name.lower(): _quoted(name) for name in self.columns}
        chosen = [f"{present.pop(name.lower(), 'CAST(NULL AS STRING)')} AS {_quoted(name)}" for name in wanted]
        data = self._query(f"SELECT {', '.join([*chosen, *present.values()])} FROM t")
        self._write(data, [], mode="overwrite", schema_mode="overwrite")

    def _write(self, data: Table, markers: list[Transaction], **how: Any) -> None:
        counted = Transaction(_COMMITS, self._marker(_COMMITS) + 1)
        if self._table is None:
            how = {"mode": "error", "storage_options": self.place.options}
        properties = CommitProperties(app_transactions=[counted, *markers])
        write_deltalake(
            self.place.uri if self._table is None else self._table, data, commit_properties=properties, **how
        )
        if self._table is None:
            self._table = DeltaTable(self.place.uri, version=0, storage_options=self.place.options)

    def _marker(self, name: str) -> int:
        with self.place.errors("read"):
            return 0 if self._table is None else self._table.transaction_version(name) or 0

    def _query(self, sql: str) -> Table:
        assert self._table is not None
        return QueryBuilder().register("t", self._table).execute(sql).read_all()

    def _select(self, sql: str) -> list[Row]:
        if self._table is None:
            return []
        with self.place.errors("read"):
            found = self._query(sql)
        columns = [found[name].to_pylist() for name in found.column_names]
        return [dict(zip(found.column_names, values, strict=True)) for values in zip(*columns, strict=True)]

    @staticmethod
    def _arrow(names: list[str], rows: Sequence[Row]) -> Table:
        arrays = []
        for name in names:
            kind = PROVENANCE.get(name, "text")
            values = [row.get(name) for row in rows]
            if kind == "time":
                arrays.append(Array([_microseconds(value) for value in values], DataType.int64()).cast(_TYPES[kind]))
            else:
                arrays.append(Array([str(v) if kind == "text" and v is not None else v for v in values], _TYPES[kind]))
        schema = Schema([Field(name, array.type, nullable=True) for name, array in zip(names, arrays, strict=True)])
        return Table.from_arrays(arrays, schema=schema)


def _microseconds(moment: datetime | None) -> int | None:
    return None if moment is None else round(moment.timestamp() * 1e6)


def _empty_marker(sha256: str, fields_sha256: str) -> str:
    return f"dd-agents.fields.no-rows.{sha256}.{fields_sha256[:16]}"


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _is_among(hashes: Collection[str]) -> str:
    # Some of these are read from the table, which others can write to.
    listed = ", ".join("'" + sha256.replace("'", "''") + "'" for sha256 in sorted(hashes) or [""])
    return f"source_sha256 IN ({listed})"
