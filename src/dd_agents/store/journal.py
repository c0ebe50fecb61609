"""Answers that are paid for and not yet in the table, so that a killed run does not pay again."""

import json
import sqlite3
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from dd_agents.store.schema import store_errors

_SCHEMA = """
CREATE TABLE IF NOT EXISTS answers (
    sha256 TEXT NOT NULL, request TEXT NOT NULL, answer TEXT, failures INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (sha256, request))
"""


class Journal:
    """Safe to share between threads. `request` tells a document's requests apart, and changes with what is asked."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self._lock = threading.Lock()
        with store_errors(file):
            file.touch(0o600)
            self._connection = sqlite3.connect(file, isolation_level=None, check_same_thread=False)
        self._execute("PRAGMA secure_delete = ON")
        self._execute(_SCHEMA)

    def answers(self, sha256: str) -> dict[str, str]:
        return dict(self._execute("SELECT request, answer FROM answers WHERE sha256 = ? AND answer NOT NULL", sha256))

    def failures(self, sha256: str) -> dict[str, int]:
        return dict(self._execute("SELECT request, failures FROM answers WHERE sha256 = ?", sha256))

    def keep(self, sha256: str, request: str, answer: str) -> None:
        self._execute("INSERT OR REPLACE INTO answers VALUES (?, ?, ?, 0)", sha256, request, answer)

    def count_failure(self, sha256: str, request: str) -> None:
        self._execute("INSERT OR IGNORE INTO answers VALUES (?, ?, NULL, 0)", sha256, request)
        self._execute("UPDATE answers SET failures = failures + 1 WHERE sha256 = ? AND request = ?", sha256, request)

    def drop(self, hashes: Iterable[str]) -> None:
        self._execute("DELETE FROM answers WHERE sha256 IN (SELECT value FROM json_each(?))", json.dumps([*hashes]))

    def close(self) -> None:
        self._connection.close()

    def _execute(self, statement: str, *values: str) -> list[Any]:
        with self._lock, store_errors(self._file):
            return self._connection.execute(statement, values).fetchall()
