"""A report as one HTML file, which loads nothing and runs nothing."""

from pathlib import Path
from typing import BinaryIO

from markupsafe import Markup

from dd_agents.exports.coverage_html import STYLESHEET, environment
from dd_agents.lists.report import Report

TEMPLATES = Path(__file__).with_name("templates")


def write_html(report: Report, out: BinaryIO) -> None:
    styles = Markup("".join(file.read_text(encoding="utf-8") for file in (STYLESHEET, TEMPLATES / "list.css")))
    out.write(environment(TEMPLATES).get_template("list.html").render(report=report, styles=styles).encode())
