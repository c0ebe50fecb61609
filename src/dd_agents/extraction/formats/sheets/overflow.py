"""What a long workbook has too much of to hold while it is read: rows, shared strings and finished pieces."""

import marshal
import weakref
from array import array
from collections.abc import Iterable, Iterator, Mapping, MutableMapping
from itertools import accumulate
from tempfile import SpooledTemporaryFile
from typing import Any, TypeVar

K = TypeVar("K")

_MOST_HELD_BYTES = 16 * 2**20
_ROWS_A_PACK = 256
_OPEN_PACKS = 4
_MOST_LOOSE_STRINGS, _MOST_LOOSE_CHARS = 500_000, 30_000_000  # about 60 MB


class Overflow:
    """Numbered strings of bytes. Past a few megabytes they go to a temporary file, which ends with the process."""

    def __init__(self) -> None:
        self._file = SpooledTemporaryFile(_MOST_HELD_BYTES)  # noqa: SIM115
        self._starts = array("Q", [0])
        weakref.finalize(self, self._file.close)

    def add(self, items: list[bytes]) -> int:
        """Gives the number of the first."""
        first, end = len(self), self._starts.pop()
        self._file.seek(end)
        self._file.write(b"".join(items))
        self._starts.extend(accumulate(map(len, items), initial=end))
        return first

    def __getitem__(self, number: int) -> bytes:
        start = self._starts[number]
        self._file.seek(start)
        return self._file.read(self._starts[number + 1] - start)

    def __len__(self) -> int:
        return len(self._starts) - 1


class PackedRows(MutableMapping[int, dict[K, str]]):
    """The rows of a long sheet, for a reader that goes through them more or less in order.

    Only a row that `setdefault` gave may be changed in place, and only until other rows are asked for.
    """

    def __init__(self, rows: Mapping[int, dict[K, str]]) -> None:
        self._overflow = Overflow()
        self._packed: dict[int, int] = {}  # each pack's number in the overflow
        self._open: dict[int, dict[int, dict[K, str]]] = {}
        self._changed: set[int] = set()
        self.update(rows)

    def _pack(self, key: int) -> dict[int, dict[K, str]]:
        if key not in self._open:
            if len(self._open) == _OPEN_PACKS:
                self._close(next(iter(self._open)))
            self._open[key] = marshal.loads(self._overflow[self._packed[key]]) if key in self._packed else {}
        return self._open[key]

    def _close(self, key: int) -> None:
        rows = self._open.pop(key)
        if key in self._changed:
            self._changed.remove(key)
            self._packed[key] = self._overflow.add([marshal.dumps(rows)])

    def _pack_to_change(self, number: int) -> dict[int, dict[K, str]]:
        key = number // _ROWS_A_PACK
        self._changed.add(key)
        return self._pack(key)

    def setdefault(self, number: int, cells: Any = None) -> Any:
        return self._pack_to_change(number).setdefault(number, cells)

    def __getitem__(self, number: int) -> dict[K, str]:
        return self._pack(number // _ROWS_A_PACK)[number]

    def __setitem__(self, number: int, cells: dict[K, str]) -> None:
        self._pack_to_change(number)[number] = cells

    def __delitem__(self, number: int) -> None:
        del self._pack_to_change(number)[number]

    def __iter__(self) -> Iterator[int]:
        for key in sorted({*self._packed, *self._open}):
            yield from list(self._pack(key))

    def __len__(self) -> int:
        return sum(1 for _ in self)


class _ManyStrings:
    """The first stay at hand. Excel lists strings as it meets them, so most that recur are among those."""

    def __init__(self, first: list[str], rest: Iterable[list[str]]) -> None:
        self._first, self._rest = first, Overflow()
        for batch in rest:
            self._rest.add([text.encode(errors="surrogatepass") for text in batch])

    def __getitem__(self, index: int) -> str:
        beyond = index - len(self._first)
        return self._first[index] if beyond < 0 else self._rest[beyond].decode(errors="surrogatepass")

    def __len__(self) -> int:
        return len(self._first) + len(self._rest)


SharedStrings = list[str] | _ManyStrings


def keep_strings(batches: Iterator[list[str]]) -> SharedStrings:
    """A workbook's table of strings: a plain list, unless it is very long."""
    strings: list[str] = []
    chars = 0
    for batch in batches:
        strings += batch
        chars += sum(map(len, batch))
        if len(strings) > _MOST_LOOSE_STRINGS or chars > _MOST_LOOSE_CHARS:
            return _ManyStrings(strings, batches)
    return strings
