"""The verdicts on a memo's quotations for people to read: as lines of text, and as one HTML file."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from dd_agents.citations.answers import VERDICTS, Verdict, Verification, clip, severity, shown

TITLES: dict[Verdict, str] = {"failed": "Failed", "adapted": "Adapted", "check": "Check", "verified": "Verified"}
_OTHER_PLACES = 5
_OMITTED_CHARS = 300


def tally(answers: Sequence[Verification]) -> str:
    """`2 failed, 1 to check, 14 verified`"""
    counts = Counter(answer["verdict"] for answer in answers)
    return ", ".join(f"{counts[one]:,} {'to check' if one == 'check' else one}" for one in VERDICTS if counts[one])


def remarks(answer: Verification) -> list[str]:
    """All that a reader should know beside the verdict and the label."""
    lines = [*filter(None, [answer["reason"]]), *answer["warnings"]]
    if not any("The source says" in line for line in lines):
        lines += [f"Left out: {shown(clip(text, _OMITTED_CHARS))}" for text in answer["omitted"]]
    for figure in answer["figures"]:
        names = (("row", figure["row"]), ("column", figure["column"]), ("unit", figure["unit"]))
        if place := ", ".join(f"{what} {shown(name)}" for what, name in names if name):
            lines.append(f"{figure['value']}: {place}")
    others = [place["label"] for place in answer["occurrences"] if place["source_path"] != answer["source_path"]]
    if others:
        more = f"; and {len(others) - _OTHER_PLACES:,} more" * (len(others) > _OTHER_PLACES)
        lines.append(f"Also in: {'; '.join(others[:_OTHER_PLACES])}{more}")
    return lines


def headline(answer: Verification) -> str:
    return ": ".join(filter(None, [TITLES[answer["verdict"]], answer["label"]]))


def to_html(name: str, room: str, answers: Sequence[Verification], notes: Sequence[str]) -> str:
    from markupsafe import Markup

    from dd_agents.exports.coverage_html import STYLESHEET, environment

    numbered = sorted(enumerate(answers, 1), key=lambda pair: severity(pair[1]))
    groups = {verdict: [pair for pair in numbered if pair[1]["verdict"] == verdict] for verdict in VERDICTS}
    template = environment(Path(__file__).parent / "templates").get_template("quotations.html")
    styles = Markup(STYLESHEET.read_text(encoding="utf-8"))
    return template.render(
        name=name,
        room=room,
        groups=groups,
        tally=tally(answers),
        notes=notes,
        remarks=remarks,
        TITLES=TITLES,
        styles=styles,
    )
