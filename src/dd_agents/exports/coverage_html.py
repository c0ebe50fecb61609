"""The coverage report as one HTML file, and the template environment that the review page shares."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from dd_agents.exports.captions import printable
from dd_agents.exports.coverage import Coverage
from dd_agents.model import format_pages

TEMPLATES = Path(__file__).parent / "templates"
STYLESHEET = TEMPLATES / "report.css"
_LONGEST_PAGE_LIST = 60  # characters


def environment(*folders: Path) -> Environment:
    """Every value is escaped, and loses the characters that would make a name read as another."""
    templates = Environment(
        loader=FileSystemLoader([*folders, TEMPLATES]),
        autoescape=True,
        finalize=_shown,
        undefined=StrictUndefined,
        auto_reload=False,
    )
    templates.filters.update(
        number="{:,}".format,
        count=lambda number, noun: f"{number:,} {noun}{'' if number == 1 else 's'}",
        sentence=lambda text: text[:1].upper() + text[1:] + "." * (text[-1:] not in ("", ".", "?")),
        moment=lambda stamp: f"{stamp[:10]} {stamp[11:16]} UTC",
        pages=_pages,
    )
    return templates


def to_html(coverage: Coverage) -> str:
    styles = Markup(STYLESHEET.read_text(encoding="utf-8"))
    return (
        environment()
        .get_template("report.html")
        .render(coverage=coverage, styles=styles, link=None, most=None, all=None)
    )


def _shown(value: Any) -> Any:
    return printable(value) if type(value) is str else value


def _pages(numbers: Iterable[int], whole: bool = False) -> str:
    text = format_pages(numbers)
    return text if whole or len(text) <= _LONGEST_PAGE_LIST else text[:_LONGEST_PAGE_LIST].rpartition(",")[0] + ", …"
