"""The rows of a long sheet in a tenth of the memory, for a reader that goes through them more or less in order."""

import marshal
from collections.abc import Iterator, Mapping, MutableMapping

_Rows = dict[int, dict[int, str]]
_ROWS_A_PACK = 256
_OPEN_PACKS = 4


class PackedRows(MutableMapping[int, dict[int, str]]):
    """A row may be changed in place, but only until other rows are asked for."""

    def __init__(self, rows: Mapping[int, dict[int, str]]) -> None:
        self._packed: dict[int, bytes] = {}
        self._open: dict[int, _Rows] = {}
        self.update(rows)

    def _pack_of(self, number: int) -> _Rows:
        key = number // _ROWS_A_PACK
        if key not in self._open:
            if len(self._open) == _OPEN_PACKS:
                oldest = next(iter(self._open))
                self._packed[oldest] = marshal.dumps(self._open.pop(oldest))
            self._open[key] = marshal.loads(self._packed.pop(key)) if key in self._packed else {}
        return self._open[key]

    def __getitem__(self, number: int) -> dict[int, str]:
        return self._pack_of(number)[number]

    def __setitem__(self, number: int, cells: dict[int, str]) -> None:
        self._pack_of(number)[number] = cells

    def __delitem__(self, number: int) -> None:
        del self._pack_of(number)[number]

    def __iter__(self) -> Iterator[int]:
        for key in sorted([*self._packed, *self._open]):
            yield from list(self._pack_of(key * _ROWS_A_PACK))

    def __len__(self) -> int:
        return sum(1 for _ in self)
