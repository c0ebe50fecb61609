"""Take the line-reading network, its alphabet and its word list out of a Tesseract pack."""

import struct
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

_NETWORK, _WORDS, _CHARACTERS, _RECODER = 17, 19, 21, 22  # entries in a pack's table of contents
_SHAPE = "Input Convolve Tanh Maxpool XYTranspose SummLSTM LSTM RTLReversed LSTM LSTM Softmax"
_HAS_LEARNING_RATES = 64
_INT8, _DOUBLE = 1, 128  # bits of a matrix's mode
_LARGEST_INT8 = 127
_TINY = 1e-9  # keeps a row of zeros from dividing by zero
_GATES = 4  # matrices in an LSTM


class UnsupportedPackError(Exception):
    """Only Tesseract itself can run this pack."""


@dataclass
class Matrix:
    """A row for each output: int8 weights with the bias last, and the scale that makes them real."""

    values: NDArray[np.int8]
    scales: NDArray[np.float32]

    @property
    def real(self) -> NDArray[np.float32]:
        return self.values.astype(np.float32) * self.scales[:, None]


@dataclass
class Network:
    """The weights of a pack's line reader."""

    height: int  # of the line images it reads
    convolution: Matrix
    lstms: list[list[Matrix]]  # down the columns, forward, backward, forward; gates: cell, input, forget, output
    output: Matrix
    alphabet: list[str]  # by output; the CTC blank is ""


@dataclass
class _Stream:
    """A place in a pack's bytes, and the layers and matrices that were read up to it."""

    data: bytes
    position: int
    kinds: list[str] = field(default_factory=list)
    matrices: list[Matrix] = field(default_factory=list)
    height: int = 0

    def take(self, layout: str) -> tuple[Any, ...]:
        values = struct.unpack_from("<" + layout, self.data, self.position)
        self.position += struct.calcsize("<" + layout)
        return values

    def array(self, kind: str, count: int) -> NDArray[Any]:
        values = np.frombuffer(self.data, kind, count, self.position)
        self.position += values.nbytes
        return values

    def string(self) -> str:
        return self.array("u1", *self.take("I")).tobytes().decode()

    def matrix(self) -> None:
        mode, rows, columns = self.take("Bii")
        if not mode & _DOUBLE:
            raise UnsupportedPackError("its weights are in an early format")
        if mode & _INT8:
            values = self.array("i1", 1 + rows * columns)[1:].reshape(rows, columns)
            scales = self.array("<f8", *self.take("I"))
        else:
            real = self.array("<f8", 1 + rows * columns)[1:].reshape(rows, columns)
            scales = np.maximum(np.abs(real).max(axis=1), _TINY) / _LARGEST_INT8
            values = np.rint(real / scales[:, None]).astype(np.int8)
        self.matrices.append(Matrix(values, scales.astype(np.float32)))

    def layer(self) -> None:
        self.take("b")
        kind = self.string()
        training, _, flags, *_ = self.take("bbiiii")
        self.string()
        if training == 1:
            raise UnsupportedPackError("it is a training checkpoint")
        if kind != "Series":
            self.kinds.append(kind)
        if kind == "Input":
            self.height = self.take("5i")[1]
        elif kind in ("Convolve", "Maxpool"):
            if self.take("ii") != ((1, 1) if kind == "Convolve" else (3, 3)):
                raise UnsupportedPackError(f"its {kind} layer has an unusual size")
        elif kind in ("Tanh", "Softmax"):
            self.matrix()
        elif kind in ("LSTM", "SummLSTM"):
            self.take("i")
            for _ in range(_GATES):
                self.matrix()
        elif kind in ("Series", "XYTranspose", "RTLReversed"):
            for _ in range(*self.take("I")):
                self.layer()
            if flags & _HAS_LEARNING_RATES:
                self.array("<f4", *self.take("I"))
        else:
            raise UnsupportedPackError(f"it has a {kind} layer")


def read_network(path: Path) -> Network:
    """The network of a pack. Raises UnsupportedPackError unless it has the one shape that `graphs` rebuilds."""
    data = path.read_bytes()
    try:
        offsets = struct.unpack_from(f"<{_RECODER + 1}q", data, 4)
        if struct.unpack_from("<i", data)[0] <= _RECODER or min(offsets[_NETWORK], *offsets[_CHARACTERS:]) < 0:
            raise UnsupportedPackError("it has no LSTM network")
        stream = _Stream(data, offsets[_NETWORK])
        stream.layer()
        if " ".join(stream.kinds) != _SHAPE or stream.height % 3:
            raise UnsupportedPackError("its network has an unusual shape")
        convolution, *gates, output = stream.matrices
        alphabet = _alphabet(data, offsets[_CHARACTERS], offsets[_RECODER], len(output.scales))
    except (struct.error, ValueError, IndexError) as error:
        raise UnsupportedPackError("it is damaged") from error
    lstms = [gates[first : first + _GATES] for first in range(0, len(gates), _GATES)]
    return Network(stream.height, convolution, lstms, output, alphabet)


def read_word_graph(path: Path) -> tuple[NDArray[np.uint64], list[str], int]:
    """The edges of the pack's word list, none if it has no list; the letters that they name; the bits of a letter.

    Only for a pack whose network could be read. The edges stay on disk, as a script pack has 80 MB of them.
    """
    data = np.memmap(path, np.uint8, "r")
    offsets = struct.unpack_from(f"<{_RECODER + 1}q", data.data, 4)
    letters = _characters(data[offsets[_CHARACTERS] : offsets[_RECODER]].tobytes())
    if offsets[_WORDS] < 0:
        return np.zeros(0, np.uint64), letters, 0
    header = struct.Struct("<hii")
    _, size, count = header.unpack_from(data.data, offsets[_WORDS])
    start = offsets[_WORDS] + header.size
    return np.asarray(data[start : start + 8 * count]).view("<u8"), letters, size.bit_length()


def _characters(table: bytes) -> list[str]:
    # After a count come the space and two markers of Tesseract's own, which share the blank's code.
    characters = [" ", "", "", *(line.split(" ")[0] for line in table.decode().split("\n")[4:])]
    # The Greek pack often writes the micro sign for mu, which would hide the word from a search.
    return ["μ" if character == "\u00b5" and "λ" in characters else character for character in characters]


def _alphabet(data: bytes, characters_at: int, recoder_at: int, outputs: int) -> list[str]:
    """The character that each output of the network stands for."""
    characters = _characters(data[characters_at:recoder_at])
    stream = _Stream(data, recoder_at)
    alphabet: dict[int, str] = {}
    spelt: list[tuple[str, tuple[int, ...]]] = []
    for index in range(*stream.take("I")):
        codes = stream.take(f"{stream.take('bi')[1]}i")
        if len(codes) == 1:
            alphabet.setdefault(codes[0], characters[index])
        else:
            spelt.append((characters[index], codes))
    # A letter with a combining accent has a code for each. Han and Hangul codes mean nothing one by one.
    for character, codes in spelt:
        if len(character) != len(codes):
            raise UnsupportedPackError("it spells a character with several codes")
        alphabet = dict(zip(codes, character, strict=True)) | alphabet
    return [alphabet.get(code, "") for code in range(outputs)]
