"""The exhibits and schedules that an agreement names and does not hold."""

import re
from collections.abc import Iterator

from dd_agents.facts.opening import Subject, is_legend
from dd_agents.structure.attachments import IDENTIFIER
from dd_agents.structure.lookup import Lookup
from dd_agents.structure.outline import Division, part_key
from dd_agents.structure.references import find_references
from dd_agents.structure.vocabulary import any_of

_NAME = re.compile(rf"(?P<word>{any_of('attachment')})[\s-]*{IDENTIFIER}")
# Forms of the securities and tax authorities, and drug schedules, which no agreement attaches.
_PUBLIC_FORM = re.compile(r"Schedule (?:1[34][A-G]|TO|K-1)\b|Exhibit (?:\d\d\.\d+|99)$")
_ATTACHED_HERE = re.compile(r"(?i)attached|hereto|beigefügt|to this ")
_NOT_THERE = re.compile(
    r"(?i)\W*(?:omitted|to (?:come|follow|be (?:attached|provided|agreed|added|inserted|completed|supplied|delivered))|"
    r"see attached|attached|tbd|folgt|wird nachgereicht|not (?:attached|included|filed))\b"
)
_NONE_INTENDED = re.compile(r"(?i)\W*(?:intentionally|reserved|not used|none|n/a|deleted|entfällt)")
_IS_THIS_FILE = re.compile(r"(?i)which this [\w ]{3,40} is (?:attached|annexed) as $")
_WITHHELD = re.compile(r"(?i)(?:[\W_]|redacted)+")
_SIGNATURES_CHARS = 3_000
_NEAR = 60  # characters after a mention
_LONGEST_NOTICE = 120  # characters of an attachment that only says that it is not there
_LEAST_CONTENT = 2  # lines after a heading that the outline did not take for one


def find_missing_attachments(subject: Subject, is_amendment: bool) -> dict[str, list[tuple[int, int]]]:
    """Each by its name, with the offsets of its mentions in the main terms."""
    body, lookup = subject.body, Lookup(subject.outline)
    missing: dict[tuple[str, ...], tuple[str, list[tuple[int, int]]]] = {}
    for name, start, end in _mentions(subject, lookup):
        if is_amendment and not _ATTACHED_HERE.search(subject.text, max(0, start - _NEAR), end + _NEAR):
            continue  # it is one of the amended agreement's
        if not (_PUBLIC_FORM.match(name) and part_key(name) not in missing and _is_foreign(subject, name, start)):
            missing.setdefault(part_key(name), (name, []))[1].append((start, end))
    headed = _headed_loosely(subject) if missing else set()
    absent = {}
    for key, (name, mentions) in missing.items():
        part = lookup.part(name)
        has_children = any(part_key(one.part)[: len(key)] == key != part_key(one.part) for one in lookup.parts)
        is_withdrawn = any(_NONE_INTENDED.match(body.text, end) for _, end in mentions)
        if not (has_children or is_withdrawn) and (
            _is_empty(subject, part) if part else key not in headed and not _is_section_of(name, lookup)
        ):
            absent[name] = mentions
    return absent


def _mentions(subject: Subject, lookup: Lookup) -> Iterator[tuple[str, int, int]]:
    body = subject.body
    references = find_references(body, lookup, only_attachments=True)
    # The first mention says whose it is, and later ones need not say so again.
    is_of_another = {reference.name: reference.is_external for reference in reversed(references)}
    for reference in references:
        start = body.offset(reference.start)
        # After the signatures there may be a list of the attachments, but also other papers with their own.
        is_listed = start == body.line_starts[body.line_at(start)] and start < subject.terms_end + _SIGNATURES_CHARS
        is_own = (start < subject.terms_end or is_listed) and not subject.is_attached(start)
        is_this_file = _IS_THIS_FILE.search(subject.text, max(0, start - 2 * _NEAR), start)
        if is_own and not (reference.is_external or is_this_file or (is_of_another[reference.name] and not is_listed)):
            yield reference.name, start, body.offset(reference.end)
    for first, last in subject.outline.contents:
        for listed in _NAME.finditer(subject.text, body.offset(first), body.offset(last)):
            if not subject.is_attached(listed.start()):
                yield f"{listed['word'].capitalize()} {listed['identifier']}", *listed.span()


def _is_foreign(subject: Subject, name: str, start: int) -> bool:
    """`Exhibit 10.1` may be the file's own number in a filing, or the exhibit to its Section 10.1."""
    line = subject.body.lines[subject.body.line_at(start)].text
    return (
        name.startswith("Schedule")
        or line.upper().startswith(name.upper())
        or is_legend(line)
        or start < _LONGEST_NOTICE
    )


def _is_section_of(name: str, lookup: Lookup) -> bool:
    """`Schedule 2(a)` and `Exhibit A-1` may be places within an attachment that is there."""
    whole = re.sub(r"(?:\(\w+\))+$|(?<= [A-Z])[.-]\w+$", "", name)
    if whole != name and lookup.part(whole):
        return True
    # A drafter's "Exhibit A" for the only Schedule A
    word, _, identifier = name.partition(" ")
    attached = [(one.part or "").partition(" ") for one in lookup.parts if one.is_attachment]
    return any(one[2] == identifier for one in attached) and all(one[0] != word for one in attached)


def _is_empty(subject: Subject, part: Division) -> bool:
    body = subject.body
    first, stop = body.line_at(body.offset(part.start)), body.offset(part.end)
    lines = [
        line.text for line, start in zip(body.lines[first:], body.line_starts[first:], strict=False) if start < stop
    ]
    title = None if (part.heading or "").endswith(".") else part.heading  # a short sentence is no mere title
    rest = " ".join(line for line in lines[1:] if line != title and not is_legend(line))
    if _NOT_THERE.match(part.heading or "") and not rest:
        return True
    if rest:
        return len(rest) <= _LONGEST_NOTICE and bool(_NOT_THERE.match(rest) or _WITHHELD.fullmatch(rest))
    # Under its heading there may be a drawing, or words that say that none is meant.
    return len(lines[0]) <= _LONGEST_NOTICE and not _NONE_INTENDED.match(part.heading or "")


def _headed_loosely(subject: Subject) -> set[tuple[str, ...]]:
    """The attachments that seem to be there after all, by a running head or a heading that the outline passed over."""
    body = subject.body
    texts = [block.text for page in subject.pages[1:] for block in page.blocks if block.layer == "furniture"]
    for index, line in enumerate(body.lines):
        following = body.lines[index + 1 : index + 1 + _LEAST_CONTENT]
        is_late = body.line_starts[index] > subject.terms_end or (line.opens_page and 2 * index > len(body.lines))
        if not (is_late and _NAME.match(line.text)):
            continue
        if len(following) == _LEAST_CONTENT and not any(
            _NAME.match(one.text) for one in [*following, body.lines[index - 1]][: None if not line.opens_page else -1]
        ):
            texts.append(line.text)
    names = filter(None, map(_NAME.match, texts))
    return {part_key(f"{name['word']} {name['identifier']}") for name in names}
