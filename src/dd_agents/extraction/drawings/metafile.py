"""The text and bitmaps inside a Windows metafile, which is how Office stores a pasted range, chart or page."""

import math
import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from dd_agents.extraction.flow.items import Flow, Paragraph

_EMF_SIGNATURE = b" EMF"
_WMF_PLACEABLE = b"\xd7\xcd\xc6\x9a"
_WMF_HEADERS = (b"\x01\x00\x09\x00", b"\x02\x00\x09\x00")
_GLYPH_INDEXES = 0x10
# Where each record that paints a bitmap keeps the offsets and sizes of its header and its pixels.
_EMF_BITMAPS = {76: 84, 77: 84, 80: 48, 81: 48, 114: 84, 116: 84}
_WMF_BITMAPS = {0x0F43: 28, 0x0B41: 26, 0x0940: 22}
_WMF_CODE_PAGES = {128: "cp932", 129: "cp949", 134: "gbk", 136: "cp950", 161: "cp1253", 162: "cp1254", 177: "cp1255"}
_WMF_CODE_PAGES |= {178: "cp1256", 186: "cp1257", 204: "cp1251", 238: "cp1250"}
_ICON_PIXELS = 64

_Matrix = tuple[float, ...]
_IDENTITY: _Matrix = (1, 0, 0, 1, 0, 0)


class _DrawnText(NamedTuple):
    x: float
    y: float
    text: str
    width: float = 0


@dataclass
class Metafile:
    runs: list[_DrawnText] = field(default_factory=list)
    bitmaps: list[bytes] = field(default_factory=list)
    has_glyphs: bool = False  # text that is stored as the font's glyph numbers, which do not say what it reads

    def lines(self) -> Flow:
        """The text, line by line.

        Runs on one baseline make a line, in the order in which the lines were first drawn.
        """
        widths = sorted(run.width / len(run.text) for run in self.runs)
        slack = widths[len(widths) // 2] * 0.7 if widths else 0  # cells in different fonts are not quite level
        baselines: dict[float, float] = {}
        baseline = -math.inf
        for y in sorted({run.y for run in self.runs}):
            baselines[y] = baseline = baseline if y - baseline <= slack else y
        rows: dict[float, list[_DrawnText]] = {}
        for run in dict.fromkeys(self.runs):
            rows.setdefault(baselines.get(run.y, 0), []).append(run)
        flow: Flow = []
        for runs in rows.values():
            text, end = "", None
            for run in sorted(runs, key=lambda run: run.x):
                touches = end is not None and run.width and abs(run.x - end) < 0.25 * run.width / len(run.text)
                text += run.text if touches else " " + run.text
                end = run.x + run.width
            flow.append(Paragraph(text))
        return flow

    def add_bitmap(self, dib: bytes) -> None:
        if len(dib) > 40 and max(map(abs, struct.unpack_from("<ii", dib, 4))) > _ICON_PIXELS:
            self.bitmaps.append(bitmap_file(dib))


def is_metafile(data: bytes) -> bool:
    return data[40:44] == _EMF_SIGNATURE or data.startswith((_WMF_PLACEABLE, *_WMF_HEADERS))


def read_metafile(data: bytes) -> Metafile:
    """The text and bitmaps that a metafile draws. Raises struct.error for a damaged one."""
    return _read_emf(data) if data[40:44] == _EMF_SIGNATURE else _read_wmf(data)


def bitmap_file(dib: bytes) -> bytes:
    """A device-independent bitmap as a BMP file."""
    header, _, _, _, bits, compression, _, _, _, colours = struct.unpack_from("<IiiHHIIiiI", dib)
    if compression in (4, 5):  # a JPEG or PNG within
        return dib[header:]
    palette = 4 * (colours or (1 << bits if bits <= 8 else 0)) + (12 if compression == 3 and header == 40 else 0)
    return b"BM" + struct.pack("<IHHI", 14 + len(dib), 0, 0, 14 + header + palette) + dib


def _read_emf(data: bytes) -> Metafile:
    found, plus = Metafile(), Metafile()
    space, pen = _IDENTITY, (0, 0)
    saved: list[_Matrix] = []
    position = 0
    while position + 8 <= len(data):
        kind, size = struct.unpack_from("<II", data, position)
        if size < 8:
            break
        record = data[position : position + size]
        position += size
        if kind in (83, 84):  # ExtTextOut, in bytes and in UTF-16
            x, y, count, start, options = struct.unpack_from("<iiIII", record, 36)
            if options & _GLYPH_INDEXES:
                found.has_glyphs |= count > 1
            elif count:
                raw = record[start : start + count * (kind - 82)]
                (advances,) = struct.unpack_from("<I", record, 72)
                has_advances = advances and advances + 4 * count <= size
                width = sum(struct.unpack_from(f"<{count}i", record, advances)) if has_advances else 0
                if text := raw.decode("utf-16-le" if kind == 84 else "cp1252", "replace"):
                    x, y = (x, y) if x or y else pen
                    a, b, c, d, e, f = space
                    found.runs.append(_DrawnText(a * x + c * y + e, b * x + d * y + f, text, width * abs(a)))
        elif kind == 27:  # MoveTo
            pen = struct.unpack_from("<ii", record, 8)
        elif kind == 33:  # SaveDC
            saved.append(space)
        elif kind == 34 and saved:  # RestoreDC
            space = saved.pop()
        elif kind in (35, 36):  # set and modify the world transform
            mode = 4 if kind == 35 else struct.unpack_from("<I", record, 32)[0]
            change = struct.unpack_from("<6f", record, 8)
            space = {1: _IDENTITY, 2: _then(change, space), 3: _then(space, change)}.get(mode, change)
        elif kind in _EMF_BITMAPS:
            header, header_size, pixels, pixels_size = struct.unpack_from("<IIII", record, _EMF_BITMAPS[kind])
            found.add_bitmap(record[header : header + header_size] + record[pixels : pixels + pixels_size])
        elif kind == 70 and record[12:16] == b"EMF+":
            _read_emf_plus(record[16:], plus)
    # A file may draw everything twice, once for each kind of reader.
    if plus.runs and (found.has_glyphs or not found.runs):
        found.runs, found.has_glyphs = plus.runs, False
    found.has_glyphs |= plus.has_glyphs and not found.runs
    found.bitmaps = found.bitmaps or plus.bitmaps
    return found


def _then(first: _Matrix, second: _Matrix) -> _Matrix:
    a, b, c, d, e, f = first
    g, h, i, j, k, m = second
    return a * g + b * i, a * h + b * j, c * g + d * i, c * h + d * j, e * g + f * i + k, e * h + f * j + m


def _read_emf_plus(data: bytes, found: Metafile) -> None:
    position = 0
    while position + 12 <= len(data):
        kind, flags, size = struct.unpack_from("<HHI", data, position)
        body = data[position + 12 : position + size]
        position += max(size, 12)
        if kind == 0x401C:  # DrawString
            count, x, y = struct.unpack_from("<Iff", body, 8)
            if text := body[28 : 28 + 2 * count].decode("utf-16-le", "replace"):
                found.runs.append(_DrawnText(x, y, text))
        elif kind == 0x4036:  # DrawDriverString
            options, _, count = struct.unpack_from("<III", body, 4)
            if options & 1 and count:
                x, y = struct.unpack_from("<ff", body, 16 + 2 * count)
                found.runs.append(_DrawnText(x, y, body[16 : 16 + 2 * count].decode("utf-16-le", "replace")))
            else:
                found.has_glyphs = True
        elif kind == 0x4008 and flags >> 8 == 5 and body[28:].startswith((b"\x89PNG", b"\xff\xd8")):
            found.bitmaps.append(body[28:])


def _read_wmf(data: bytes) -> Metafile:
    found = Metafile()
    encoding, pen = "cp1252", (0, 0)
    for kind, record in _wmf_records(data):
        raw, width = b"", 0
        if kind == 0x02FB and len(record) > 19:  # a font, and with it a code page
            encoding = _WMF_CODE_PAGES.get(record[19], "cp1252")
        elif kind == 0x0214:  # MoveTo
            pen = struct.unpack_from("<hh", record, 6)
        elif kind == 0x0521:  # TextOut
            (count,) = struct.unpack_from("<H", record, 6)
            raw, (y, x) = record[8 : 8 + count], struct.unpack_from("<hh", record, 8 + count + count % 2)
        elif kind == 0x0A32:  # ExtTextOut
            y, x, count, options = struct.unpack_from("<hhHH", record, 6)
            start = 22 if options & 6 else 14
            raw, advances = record[start : start + count], record[start + count + count % 2 :]
            width = sum(struct.unpack_from(f"<{count}h", advances)) if len(advances) >= 2 * count else 0
        elif kind in _WMF_BITMAPS:
            found.add_bitmap(record[_WMF_BITMAPS[kind] :])
        if raw:
            y, x = (y, x) if x or y else pen
            found.runs.append(_DrawnText(x, y, raw.decode(encoding, "replace"), width))
    return found


def _wmf_records(data: bytes) -> Iterator[tuple[int, bytes]]:
    position = 40 if data.startswith(_WMF_PLACEABLE) else 18
    while position + 6 <= len(data):
        words, kind = struct.unpack_from("<IH", data, position)
        if words < 3 or not kind:
            return
        yield kind, data[position : position + 2 * words]
        position += 2 * words
