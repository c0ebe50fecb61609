"""Every number or letter that could open a clause, with how much it looks the part. `numbering` decides among them."""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from dd_agents.structure.lines import LONGEST_TITLE, Line, is_finished, is_title, last_mark
from dd_agents.structure.numerals import AS_DIGITS, SPELLED, Value, values_of
from dd_agents.structure.vocabulary import any_of, words

# Evidence is in points, which `numbering` sets against the cost of a number's being out of turn.
_OPENS_A_LINE = 3.0
_HAS_CAPTION = 1.0
_IS_VOUCHED_FOR = 1.0  # by the table of contents, or by a reference elsewhere
_IN_MID_SENTENCE = -2.0
_READS_ON = -2.5  # "Section 4 applies"
_IS_BARE = -1.5  # "14 CFR", with no point after the number
_IS_BARE_AND_UNTITLED = -2.8  # so that it takes three in a row, since a footnote looks the same
_IN_A_TABLE = -1.5  # where rows are often merely counted
_AFTER_A_SENTENCE = 0.8  # within a paragraph, as where layout could not tell two paragraphs apart
_WITHIN_A_SENTENCE = 0.2
SURE_EVIDENCE = _OPENS_A_LINE + _HAS_CAPTION

_WORD_KINDS = {word: kind for kind in ("group", "article", "section", "clause", "report") for word in words(kind)}
_CLAUSE_WORDS = words("article", "section", "clause", "clauses", "paragraph_of")
_REFERRING_WORDS = _CLAUSE_WORDS | words("attachment", "attachments")
_LETTERS = r"[a-zA-Zа-я]{1,7}"
_MARKER = re.compile(
    rf"""\[?(?:
      (?P<word>{any_of("group", "article", "section", "clause", "report")})\s*
      (?P<named>\d{{1,3}}(?:\.\d{{1,3}})*(?:[A-Za-z](?!\w))?(?!\d)|[IVXLC]{{1,8}}\b|[A-Z]\b|(?i:{"|".join(SPELLED)})\b)[.:]?
    | [‘']?(?P<decimal>\d{{1,3}}(?:\.\d{{1,3}}){{1,6}}(?:[A-Z](?=[\s.]))?)(?![\d%,]|\.\d)[.)]?
    | (?P<slip>[\dlI]{{1,2}}(?:\.\ |\ \.\ ?|[.,])[\dlIO]{{1,2}})\.?(?=\s+["“(]?[A-Z])
    | (?P<comma>\d{{1,2}})(?:,\.?|\.,)(?=\s+[A-Z]{{3}})
    | \(\ ?(?P<bracketed>\d{{1,3}}|{_LETTERS})\ ?\)\.?
    | (?P<plain>\d{{1,3}}[A-Z]?|{_LETTERS})(?P<stop>\.\)|\.-|\)|\.(?!\d))\.?
    | (?P<bare>\d{{1,2}})(?=\s+[^\W\d_a-z])
    )""",
    re.VERBOSE,
)
# Where a number may open a clause within a paragraph: after the end of a sentence, or of an item of a list.
_INNER_START = re.compile(
    r"""[.:;]["”)\]]? (?:and |or )?(?=\(\w{1,5}\) |\d{1,2}\.[\d.]* ?["“]?[A-Z]|(?:Section|SECTION|ARTICLE) [\dIVX])"""
)
_RUN_IN_CAPTION = re.compile(r"""["“]([^"”]{1,80})["”]|([^.:–—]{2,120}?)(?:[.:](?=\s|$|[A-Z(])| [-–—] |—)""")
_IS_REFERENCE = re.compile(rf"[,;%)]|{any_of('hereof')}|(?:and|or|through|to) \(?\w{{1,4}}[.)]")
_SET_TIGHT = re.compile(r"""["“]?[A-Z](?:[a-z]| [a-z]|[A-Z]{2})|[a-z]{3}""")  # "b.As of", "(b)such"
_RESTATES = re.compile(any_of("restated"))
_MENTION = re.compile(r"(?:ection|lause)s? (\d+\.\d+)")
_SEPARATORS = " \t.:–—-"
_LEAD_IN_CHARS = 120  # before a colon, in which the words of an amendment are looked for
_MOST_QUOTED_LINES = 80  # past this, an opening quotation mark was never closed


class Marker(Struct, gc=False):
    line: int
    offset: int
    end: int
    label: str  # as it is cited: "8.2", "b", "IV"
    values: tuple[Value, ...]
    form: str  # its punctuation, or the kind of word before it: "()", ".", "article", or ""
    word: str | None  # as printed
    caption: str | None
    evidence: float
    left: float | None
    level: int
    is_fragment: bool  # its words go on with the sentence that leads into its list
    is_run_in: bool = False  # it stands within a sentence
    after_colon: bool = False
    is_restated: bool = False  # the words before it announce those of another agreement


def find_markers(lines: Sequence[Line], skipped: set[int], promised: set[tuple[str, str]]) -> list[Marker]:
    """`promised` is what a table of contents lists."""
    markers: list[Marker] = []
    for index, line in enumerate(lines):
        if index not in skipped:
            markers += _in_line(lines, index, line)
    doubted = [one for one in markers if one.caption and one.evidence < SURE_EVIDENCE and one.values[0].series in "1I"]
    mentioned = {number for line in lines for number in _MENTION.findall(line.text)} if doubted else set()
    for marker in doubted:
        first_word = re.split(r"\W", marker.caption or "", maxsplit=1)[0].lower()
        if (marker.label, first_word) in promised or (marker.label in mentioned and not marker.word):
            marker.evidence += _IS_VOUCHED_FOR
    return markers


def quoted_lines(lines: Sequence[Line]) -> set[int]:
    """The lines of the passages that an amendment quotes: from a quotation mark after a colon, to its closing mark."""
    quoted: set[int] = set()
    for first in range(1, len(lines)):
        if lines[first].text[0] in '"“' and lines[first - 1].text[-1] == ":" and first not in quoted:
            depth = 0
            for index in range(first, min(first + _MOST_QUOTED_LINES, len(lines))):
                text = lines[index].text
                reopens = depth > 0 and text[0] == "“" and text.count("“") > text.count("”")  # as each paragraph may
                depth += text.count("“") - text.count("”") - reopens
                depth += text.count('"') % 2 * (-1 if depth else 1)
                if depth <= 0:
                    quoted.update(range(first, index + 1) if index > first else ())
                    break
    return quoted


def _in_line(lines: Sequence[Line], index: int, line: Line) -> Iterator[Marker]:
    text, offset = line.text, 0
    before = lines[index - 1] if index else None
    if (match := _MARKER.match(text)) and (marker := _marker(lines, index, match)):
        marker.evidence += _OPENS_A_LINE + _context_evidence(marker, line, before)
        _note_lead_in(marker, before.text if before else "")
        if marker.evidence > 0:
            yield marker
            offset = match.end()
            # "8.2 (a) The Seller", "(a)(i)"
            while (match := _MARKER.match(text, offset + (text[offset : offset + 1] in " \t"))) and match["bracketed"]:
                if inner := _marker(lines, index, match):
                    inner.evidence += _OPENS_A_LINE
                    yield inner
                offset = match.end()
    if line.kind == "table":
        return
    for start in _INNER_START.finditer(text, max(0, offset - 1)):
        if (match := _MARKER.match(text, start.end())) and (marker := _marker(lines, index, match)):
            starts_sentence = start[0][0] != ";" and not text[match.end() :].lstrip()[:1].islower()
            marker.is_run_in = not starts_sentence
            marker.evidence += _AFTER_A_SENTENCE if starts_sentence else _WITHIN_A_SENTENCE
            _note_lead_in(marker, text[max(0, start.start() - _LEAD_IN_CHARS) : start.start() + 1])
            if marker.evidence > 0:
                yield marker


def _marker(lines: Sequence[Line], index: int, match: re.Match[str]) -> Marker | None:
    """With the evidence of the words after it."""
    line, word = lines[index], match["word"]
    after = line.text[match.end() : match.end() + 2 * LONGEST_TITLE]
    rest = after.lstrip(_SEPARATORS)
    if word:
        label, form = match["named"], _WORD_KINDS[word.lower()]
    elif match["slip"]:
        label, form = re.sub(r"[ .,]+", ".", match["slip"]).translate(AS_DIGITS), "."
    else:
        label = match["decimal"] or match["bracketed"] or match["plain"] or match["comma"] or match["bare"]
        form = "()" if match["bracketed"] else ")" if match["stop"] in (")", ".)") else "" if match["bare"] else "."
    values = values_of(label)
    is_item = not word and (form not in (".", "") or not label[0].isdigit())
    if not values or _IS_REFERENCE.match(rest) or (word and ((word.islower() and word != "§") or after[:1] == "(")):
        return None
    if is_item and after[:1] not in ("", " ", "\t", "(") and not _SET_TIGHT.match(after):
        return None  # "U.S.", "a.m.", "(s)he"
    caption = _caption(rest, line) if rest else _caption_below(lines, index)
    evidence = _HAS_CAPTION if caption else 0.0
    if not is_item and (rest[:1].isdigit() or (rest[:1].islower() and (word or not after[:1].isspace()))):
        evidence += _READS_ON
    if match["bare"] or match["slip"] or match["comma"]:
        evidence += _IS_BARE if caption or match["slip"] else _IS_BARE_AND_UNTITLED
    if word and not (caption or (after[:1] in _SEPARATORS and match[0][-1] in ".:")):
        evidence += _IS_BARE
    if word and values[-1].series == "I":  # "Article I" is no letter
        values = values[-1:] if form != "group" else values
    is_first = not match.start()
    left, level = (line.left, line.level if line.kind == "list_item" else 0) if is_first else (None, 0)
    return Marker(
        index,
        match.start(),
        match.end(),
        label,
        values,
        form,
        word,
        caption,
        evidence,
        left,
        level,
        rest[:1].islower(),
    )


def _context_evidence(marker: Marker, line: Line, before: Line | None) -> float:
    if line.kind == "table":
        has_words = any(map(str.isalpha, line.text[len(marker.label) + 2 :][:LONGEST_TITLE]))
        return _IN_A_TABLE * (1 if has_words else 3)
    if (
        marker.is_fragment
        and marker.form == "."
        and not marker.level
        and last_mark(before.text if before else ".") == "."
    ):
        return _READS_ON  # "2.5 million shares": no sentence leads into it
    if before is None or line.after_unread or marker.level or is_finished(before):
        if before and before.text[-1].isalpha() and before.text.rpartition(" ")[2].lower() in _CLAUSE_WORDS:
            return 0.0 if marker.caption or before.kind == "heading" or marker.level else -SURE_EVIDENCE
        return 0.0
    if before.text.rpartition(" ")[2].lower() in _REFERRING_WORDS:  # "Section / 2.02(d)"
        return -SURE_EVIDENCE
    return _IN_MID_SENTENCE / 2 if before.text[-1] == "," or line.kind == "heading" else _IN_MID_SENTENCE


def _note_lead_in(marker: Marker, lead_in: str) -> None:
    marker.after_colon = last_mark(lead_in) == ":"
    marker.is_restated = marker.after_colon and bool(_RESTATES.search(lead_in[-_LEAD_IN_CHARS:]))


def _caption(rest: str, line: Line) -> str | None:
    """The title that follows a number, alone or run in with the text, or else the term that the clause defines."""
    if line.kind == "table":
        rest = rest.partition("\t")[0]
    if rest[:1] == "(" and _MARKER.match(rest):
        return None
    if run_in := _RUN_IN_CAPTION.match(rest):
        if run_in[1]:
            return run_in[1].strip(" ,.")
        if is_title(run_in[2]):
            return run_in[2].strip()
    if line.kind == "heading" or is_title(rest):
        return rest[:LONGEST_TITLE].rstrip(" .:")
    capitals = re.match(r"(?:[A-Z][A-Z&/,;'’-]+ ){1,12}(?=[A-Z][a-z]|\d+\.\d|\()", rest)  # "TERM This Agreement"
    return capitals[0].strip() if capitals and len(capitals[0]) > len("IBM ") else None


def _caption_below(lines: Sequence[Line], index: int) -> str | None:
    below = lines[index + 1] if index + 1 < len(lines) else None
    return _caption(below.text[: 2 * LONGEST_TITLE], below) if below and not _MARKER.match(below.text) else None
