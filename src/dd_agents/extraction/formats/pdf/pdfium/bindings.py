"""PDFium's C functions, with handles as plain integers, and a way to call one for every word of a page at once."""

import ctypes
import threading
from collections.abc import Iterable
from itertools import repeat
from typing import Any

from pypdfium2 import raw

Handle = int
constants = raw
LOCK = threading.RLock()  # PDFium has no thread safety at all, even between documents


class _Functions:
    """PDFium's functions by name, each made on first use to take and return handles as integers."""

    def __init__(self, checked: bool) -> None:
        self._checked = checked

    def __getattr__(self, name: str) -> Any:
        original = getattr(raw, name)
        # PYFUNCTYPE keeps the GIL, which costs more to release than these calls take.
        prototype = ctypes.CFUNCTYPE if self._checked else ctypes.PYFUNCTYPE
        function: Any = ctypes.cast(original, prototype(_untyped(original.restype)))
        function.argtypes = [_untyped(kind) for kind in original.argtypes] if self._checked else None
        setattr(self, name, function)
        return function


def _untyped(kind: Any) -> Any:
    return ctypes.c_void_p if kind is not None and issubclass(kind, ctypes._Pointer) else kind


pdfium = _Functions(checked=True)
bare = _Functions(checked=False)
"""Over twice as fast, since no argument is converted: a handle must come from `pointers` or `each`."""


pointer = ctypes.c_void_p.from_param


def pointers(handles: Iterable[Handle | None]) -> list[Any]:
    """Handles in the form that a `bare` function takes."""
    return list(map(pointer, handles))


def each(handle: Handle) -> Iterable[Any]:
    """The same handle for every call of a batch."""
    return repeat(pointer(handle))


_CELL = 4  # bytes in a float or an unsigned int; a double takes two cells


class _Scratch:
    """Memory for the results of a batch, with a ready pointer to each cell."""

    def __init__(self) -> None:
        self._memory = ctypes.create_string_buffer(_CELL)
        self._cells: list[Any] = []

    def take(self, count: int) -> tuple[list[Any], memoryview]:
        """Pointers to at least `count` cells, and the memory of the first `count`, zeroed."""
        size = _CELL * count
        if count > len(self._cells):
            self._memory = ctypes.create_string_buffer(2 * size)  # with room to grow
            self._cells = list(map(ctypes.byref, repeat(self._memory), range(0, 2 * size, _CELL)))
        ctypes.memset(self._memory, 0, size)
        return self._cells, memoryview(self._memory).cast("B")[:size]


_scratch = _Scratch()


def batch_structs(function: Any, size: int, *arguments: Any) -> list[list[float]]:
    """Map `function(*arguments, &struct)` over columns of arguments. Its `size` floats come back as columns."""
    count = len(arguments[-1]) * size
    cells, memory = _scratch.take(count)
    # `map` makes the calls with no Python code between them, which is what a batch is for.
    list(map(function, *arguments, cells[:count:size]))
    return _columns(memory, "f", size)


def batch_numbers(function: Any, kind: Any, size: int, *arguments: Any) -> list[list[Any]]:
    """Map `function(*arguments, &first, &second, ...)` over columns of arguments, giving `size` columns.

    `kind` is the type of those numbers as `struct` names it: "I", "f" or "d".
    """
    step = 2 if kind == "d" else 1
    count = len(arguments[-1]) * size * step
    cells, memory = _scratch.take(count)
    list(map(function, *arguments, *[cells[column * step : count : size * step] for column in range(size)]))
    return _columns(memory, kind, size)


def _columns(memory: memoryview, kind: Any, size: int) -> list[list[Any]]:
    values = memory.cast(kind)
    return [values[column::size].tolist() for column in range(size)]


def text_of(function: Any, *arguments: Any, encoding: str = "utf-16-le") -> str:
    """Call a function that fills a buffer and returns the bytes it needs."""
    size = function(*arguments, None, 0)
    buffer = ctypes.create_string_buffer(size)
    function(*arguments, buffer, size)
    return buffer.raw.decode(encoding, "replace").rstrip("\0")


def bytes_of(function: Any, *arguments: Any) -> bytes | None:
    """Call a function that fills a buffer and reports the size through a last pointer."""
    size = ctypes.c_ulong()
    if not function(*arguments, None, 0, ctypes.byref(size)):
        return None
    buffer = ctypes.create_string_buffer(size.value)
    function(*arguments, buffer, size.value, ctypes.byref(size))
    return buffer.raw


def raw_image_data(image: Handle) -> bytes:
    """An image's stream as the file holds it, but decrypted."""
    size = pdfium.FPDFImageObj_GetImageDataRaw(image, None, 0)
    buffer = ctypes.create_string_buffer(size)
    pdfium.FPDFImageObj_GetImageDataRaw(image, buffer, size)
    return buffer.raw
