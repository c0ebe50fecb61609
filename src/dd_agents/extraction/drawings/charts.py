"""A chart as its titles and a table of the values that were saved with it."""

import contextlib
from typing import NamedTuple

from dd_agents.extraction.drawings.shape_text import shape_text
from dd_agents.extraction.flow.items import Aside, AsideMarks, Paragraph, grid_of, paragraphs_in
from dd_agents.extraction.number_format.codes import compile_format
from dd_agents.extraction.packages.zip_package import Element, local_name

_Points = dict[int, str]


class _Series(NamedTuple):
    name: str
    categories: _Points
    values: _Points


def chart(root: Element, in_workbook: bool, marks: AsideMarks) -> Aside:
    """The content of a chart part, of the classic kind or of the newer one that waterfalls and funnels use."""
    aside = Aside(place="chart")
    date1904 = any(each.get("val", "1") in ("1", "true") for each in root.iter("{*}date1904"))
    aside.flow += [Paragraph(_label(title, marks)) for title in root.iter("{*}title", "{*}dispUnitsLbl")]
    aside.flow += [Paragraph(f"Axis in {unit.get('val')}") for unit in root.iter("{*}builtInUnit")]
    found = [each for series in root.iter("{*}ser") for each in _classic_series(series, date1904, marks)]
    found += [_newer_series(series, root) for series in root.iter("{*}series")]
    by_categories: dict[tuple[tuple[int, str], ...], list[_Series]] = {}
    for series in found:
        by_categories.setdefault(tuple(series.categories.items()), []).append(series)
    for group in by_categories.values():
        indexes = sorted(set(group[0].categories).union(*(series.values for series in group)))
        rows = [[group[0].categories.get(i, ""), *(series.values.get(i, "") for series in group)] for i in indexes]
        aside.flow.append(grid_of([["", *(series.name for series in group)], *rows]))
    for label in root.iter("{*}dLbl"):
        if label.find(".//{*}fld") is None:  # typed over, and not a value that the table has
            aside.flow.append(Paragraph(_label(label, marks)))
    # Excel saves no values with the newer kind. They are in the workbook's cells, unless a bracket names another file.
    in_cells = in_workbook and not any("[" in (source.text or "") for source in root.iter("{*}f"))
    if found and not in_cells and not any(series.values for series in found) and root.find(".//{*}ptCount") is None:
        aside.unread = "a chart that was saved without its values"
    return aside


def _classic_series(series: Element, date1904: bool, marks: AsideMarks) -> list[_Series]:
    parts = {local_name(each): each for each in series}
    name = _label(parts["tx"], marks) if "tx" in parts else ""
    if local_name(next(series.iterancestors())).startswith("filtered"):
        name += " (not plotted)"
    categories = _points(parts.get("cat", parts.get("xVal")), date1904)
    found = [_Series(name, categories, _points(parts.get("val", parts.get("yVal")), date1904))]
    for title, source in (("size", parts.get("bubbleSize")), ("label", series.find(".//{*}datalabelsRange"))):
        if source is not None:
            found.append(_Series(f"{name} ({title})", categories, _points(source, date1904)))
    return found


def _newer_series(series: Element, root: Element) -> _Series:
    ids = [each.get("val") for each in series.iter("{*}dataId")]
    data = next((each for each in root.iter("{*}data") if each.get("id") in ids), None)
    names, numbers = (None, None) if data is None else (data.find("{*}strDim"), data.find("{*}numDim"))
    return _Series(series.findtext("{*}tx//{*}v") or "", _points(names, False), _points(numbers, False))


def _points(source: Element | None, date1904: bool) -> _Points:
    """The saved values of a series, by index. Categories on several levels are joined, the outer first."""
    points: _Points = {}
    if source is None:
        return points
    is_number = local_name(source) == "numDim" or any(local_name(each).startswith("num") for each in source)
    format = source.findtext(".//{*}formatCode")
    for point in source.iter("{*}pt"):
        text = "".join(map(str, point.itertext())).strip()
        with contextlib.suppress(ValueError, OverflowError):
            index = int(point.get("idx", ""))
            points[index] = f"{text} {points.get(index, '')}".rstrip()
            if is_number:
                code = point.get("formatCode") or format or next(point.iterancestors()).get("formatCode")
                points[index] = compile_format(code, date1904).number(float(text))[0].strip() or text
    return points


def _label(element: Element, marks: AsideMarks) -> str:
    texts = (shape_text(rich, marks) for rich in element.iterfind(".//{*}rich"))
    lines = [line.text for flow in texts for line in paragraphs_in(flow)]
    return " ".join(lines or [value.text or "" for value in element.iter("{*}v")])
