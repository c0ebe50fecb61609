"""The title that a document gives itself, and the agreement that an amendment names."""

import re

from dd_agents.facts.kinds import TITLE_WORD, kind_by_title
from dd_agents.facts.opening import Found, Subject
from dd_agents.structure.attachments import IDENTIFIER
from dd_agents.structure.lines import LONGEST_TITLE, Line, is_title
from dd_agents.structure.vocabulary import any_of

_STAMP = (
    rf"(?:{any_of('attachment')}|EX-)\s*\(?[\dA-Z][\w.()-]*|\d+ \S+\.(?:htm|txt)|"  # as EDGAR heads a file
    r"(?i:(?:execution|executed|conformed|final|redacted) "
    r"(?:copy|version)|(?:strictly |private (?:and|&) )?confidential(?!\w| (?:dis|inf|agr|sett))|draft)"
)
_STAMPS = re.compile(rf"(?:(?:{_STAMP})[\s:.–—-]*)+")
_AFTER_TITLE = re.compile(
    r"(?i)[\s,:–—-]+(?:(?:by and )?(?:between|among)|dated|effective|made|zwischen|vom|this )|"
    r" [-–] (?=.*\b(?:inc|ltd|llc|gmbh)\b)|\s*\([“\"]|\s+\(the\b"
)
_NAME_WORD = r"(?:[A-Z0-9][\w&/’'.-]*,?|and|&|of|to|for|on|the|e-\w+|[–-])"
_AGREEMENT = r"(?i:agreement|contract|lease|licen[cs]e|amendment|addendum|deed|indenture)"
_NAMED = (
    rf"(?P<title>(?:{_NAME_WORD} ){{1,12}}?{_AGREEMENT}(?: No\.? ?\d+)?"
    rf"(?: (?i:to|of|for) (?:{_NAME_WORD} ){{0,10}}?{_AGREEMENT})?)"
)
_SELF_NAMED = re.compile(rf"(?:This|THIS) {_NAMED}(?=,? ?\(|,? (?i:is|dated|made|entered|effective))")
_AMENDED = re.compile(
    rf"\b(?:the|an?|that certain|The) (?:certain )?(?=[A-Z]){_NAMED}|"
    r"\b(?:zum|den|der) (?P<german>\w+(?:vertrag|vereinbarung))|"
    r"\b(?:the|an?) (?P<plain>lease|agreement|contract|licen[cs]e|deed)(?= dated)"
)
_AMENDED_IN_TITLE = re.compile(r"(?i)\b(?:to|of|zum|zur|au|al) (?:the )?(?P<title>.+)")
_ATTACHMENT = re.compile(rf"(?P<word>{any_of('attachment')})\s*{IDENTIFIER}")
_RUNS_ON = re.compile(r"(?i)(?:\b(?:and|to|of|the|for|restated|master|no\.? ?\d+)|[&,/-])$")
_COMPANY = re.compile(r"(?i)\b(?:inc|corp|corporation|ltd|limited|llc|l\.l\.c|plc|gmbh|ag|company|trust|fund)\b\.?$")
_PROSE_CHARS = 200  # a longer line is the text itself
_PROSE_LINES = 3  # after so many, a heading is no longer the title
_COVER_LINES = 40
_TITLE_LINES = 4  # among which the title of a document of no known kind stands


def find_title(subject: Subject) -> Found | None:
    named = next(filter(None, (_SELF_NAMED.search(subject.text, *stretch) for stretch in subject.preamble)), None)
    own = _found(subject, *named.span("title")) if named else None
    printed = _printed_title(subject)
    if printed and own and own.value.casefold() != printed.value.casefold():
        # The preamble gives a title whole that a cover breaks up, or runs together with other words.
        loses_kind = kind_by_title(printed.value) == "amendment" != kind_by_title(own.value)
        is_better = _overlap(own, printed) or _COMPANY.search(printed.value)
        return own if len(own.value.split()) > 1 and not loses_kind and is_better else printed
    return printed or own or _first_heading(subject)


def _overlap(one: Found, other: Found) -> bool:
    shorter, longer = sorted((one.value.casefold(), other.value.casefold()), key=len)
    return shorter in longer and (len(one.value) > len(other.value) or len(other.value) > 2 * len(one.value))


def _printed_title(subject: Subject) -> Found | None:
    """The first short line that names a kind of document."""
    lines, prose = subject.opening[:_COVER_LINES], 0
    for index, (line, offset) in enumerate(lines):
        stamps = _STAMPS.match(line.text)
        start = stamps.end() if stamps else 0
        word = TITLE_WORD.search(line.text, start, start + LONGEST_TITLE)
        after = _AFTER_TITLE.search(line.text, word.end()) if word else None
        text = line.text[start : after.start() if after else None].partition("\t")[0].rstrip(" .:")
        if (
            word
            and is_title(text[:1].upper() + text[1:] if text[1:2] == "-" else text)
            and not text.lower().startswith("this ")
            and word.end() <= start + len(text)
        ):
            first = offset + start
            if index and not start and _leads_into(lines[index - 1][0], text):
                first = lines[index - 1][1] + len(
                    stamp[0] if (stamp := _STAMPS.match(lines[index - 1][0].text)) else ""
                )
            end = offset + start + len(text)
            for following, following_offset in lines[index + 1 : index + 3]:
                runs_on = _RUNS_ON.search(subject.text, first, end) or following.text.upper().startswith("TO")
                if after or not (runs_on and is_title(following.text) and following_offset == end + 1):
                    break
                end = following_offset + len(following.text)
            return _found(subject, first, end)
        prose += len(line.text) > _PROSE_CHARS
        if prose > _PROSE_LINES:
            break
    return None


def _leads_into(above: Line, title: str) -> bool:
    """Whether the line above is the start of the same title."""
    if not is_title(above.text) or _STAMPS.fullmatch(above.text) or _COMPANY.search(above.text):
        return False
    is_bare = len(title.split()) == 1 and kind_by_title(title) != "invoice"  # as "AGREEMENT" is
    return bool(_RUNS_ON.search(above.text)) or (is_bare and above.text.isupper() == title.isupper())


def _first_heading(subject: Subject) -> Found | None:
    for line, offset in subject.opening[:_TITLE_LINES]:
        if line.kind == "heading" and line.start[0] == 1 and not _STAMPS.fullmatch(line.text):
            division = subject.outline.at(line.start)
            return None if division and division.clause else _found(subject, offset, offset + len(line.text))
    return None


def _found(subject: Subject, start: int, end: int) -> Found:
    return Found(" ".join(subject.text[start:end].split()), start, end)


def find_amended(subject: Subject, title: Found) -> Found | None:
    """The agreement that an amendment or a side letter is to."""
    end = subject.opening[-1][1] + len(subject.opening[-1][0].text)
    in_title = _AMENDED_IN_TITLE.search(title.value)
    if in_title and kind_by_title(in_title["title"]) == "amendment" and len(in_title["title"].split()) == 1:
        in_title = None  # a "Deed of Variation"
    if in_title and subject.text.startswith(" vom ", title.end):
        return Found(in_title["title"], title.start, title.end)
    for named in _AMENDED.finditer(subject.text, title.end, end):
        found = _found(subject, *named.span(named.lastgroup or 0))
        is_same = in_title is None or found.value.casefold() in in_title["title"].casefold()
        if is_same and not re.search(any_of("amendment"), found.value):
            return found
    return Found(in_title["title"], title.start, title.end) if in_title else None


def own_attachment_name(subject: Subject) -> str | None:
    """`Schedule B`, for a file that starts so."""
    names = (_ATTACHMENT.match(line.text) for line, _ in subject.opening[:_TITLE_LINES] if is_title(line.text))
    return next((f"{name['word'].capitalize()} {name['identifier']}" for name in names if name), None)
