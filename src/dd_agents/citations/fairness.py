"""Whether words that are in the document still say what they say there, once they are taken out of their sentence."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from dd_agents.citations.answers import clip, shown
from dd_agents.citations.quote import QuotePiece
from dd_agents.citations.sentences import Prose, Stretch
from dd_agents.citations.wording import VERB, Qualifier, is_known_language, qualifiers

_SENTENCE_SHOWN = 900  # characters
_NEIGHBOURHOOD = 400  # characters that tell the language of a sentence too short to tell it by
_FIGURE_REACH = 40  # characters within which a limit bears on a figure
_LETTER = re.compile(r"[^\W_]")
_LAST_WORDS = re.compile(r"\W*(?:(?:and|or|and/or|und|oder|sowie)\W*)?")
_OWN_SUBJECT = rf"(?=(?:the|each|neither|no|it|der|die|das|[A-Z]\w+) (?:[^\s,;]+ ){{0,4}}?{VERB})"
_NEXT_CLAUSE = re.compile(rf"(?:;|[,;]? (?:and|but|und|aber)) {_OWN_SUBJECT}")
_ONLY = ("only", "solely", "nur", "lediglich", "ausschließlich")


class Findings(NamedTuple):
    faults: list[str]  # each fails the quote
    warnings: list[str]


class Excerpt:
    """A quote's pieces, each with the stretch of the source that it matched."""

    def __init__(self, prose: Prose, pieces: list[QuotePiece], stretches: list[Stretch]) -> None:
        self._prose, self._pieces, self._stretches = prose, pieces, stretches
        self._statements = [prose.statement(stretch) for stretch in stretches]
        self._lead_ins = prose.lead_ins(self._statements[0].start)
        self._proviso = prose.proviso(self._statements[-1])

    @property
    def context(self) -> list[Stretch]:
        """The statements in which the quote stands, with their lead-ins and proviso, in order and each once."""
        merged: list[Stretch] = []
        for one in sorted([*self._lead_ins, *self._statements, *filter(None, [self._proviso])]):
            if merged and not _LETTER.search(self._prose.text, merged[-1].end, one.start):
                merged[-1] = merged[-1]._replace(end=max(one.end, merged[-1].end))
            else:
                merged.append(one)
        return merged

    @property
    def sentence(self) -> str:
        return " … ".join(" ".join(self._prose.text[start:end].split()) for start, end in self.context)

    def judge(self, skipped: Iterable[int] = ()) -> Findings:
        """`skipped` are the pieces before which the break is another's to judge, as one between a table's cells."""
        findings = Findings([], [])
        for number in sorted(set(range(1, len(self._pieces))).difference(skipped)):
            self._judge_ellipsis(number, findings)
        if around := self._qualifiers_before() + self._qualifiers_after():
            findings.warnings.append(f"The quote leaves out {named(around)}, which may change its sense.")
        elif self._is_partial() and not self._is_in_known_language():
            findings.warnings.append("The quote is part of a sentence in a language whose context was not judged.")
        for messages in findings:
            messages[:] = dict.fromkeys(messages)
            if messages:
                messages[-1] += f" The source says: {shown(clip(self.sentence, _SENTENCE_SHOWN))}"
        return findings

    def _judge_ellipsis(self, number: int, findings: Findings) -> None:
        prose, text = self._prose, self._prose.text
        left, right = self._stretches[number - 1 : number + 1]
        if not self._has_words(Stretch(left.end, right.start)):
            return
        first, second = self._statements[number - 1 : number + 1]
        if right.start < first.end:
            dropped, is_within = [Stretch(left.end, right.start)], True
        else:
            lead_ins = [one for one in prose.lead_ins(second.start) if one.end >= left.end]
            leads_in = bool(lead_ins) and lead_ins[0].start < left.end
            rest = Stretch(left.end, lead_ins[0].end if leads_in else first.end)
            opening = Stretch(prose.words_start(second), right.start)
            is_within = leads_in or not any(one.ends_sentence for one in prose.breaks(left.end - 1, right.start))
            if not (leads_in or self._keeps_apart(number, rest, opening, lead_ins, is_within)):
                findings.faults.append("An ellipsis makes one statement out of two. Quote them separately.")
                return
            if not (is_within or prose.stands_alone(second)) or leads_in:
                dropped = [rest, *lead_ins[leads_in:], opening]
            else:
                dropped = [rest, opening]
        found = [one for stretch in dropped for one in qualifiers(text, *stretch)]
        if grave := [one for one in found if _is_grave(one, text, right)]:
            findings.faults.append(f"An ellipsis leaves out {named(grave)}, which changes the sense.")
        elif conditions := [one for one in found if one.effect == "condition"]:
            findings.warnings.append(f"An ellipsis leaves out a condition: {named(conditions)}.")
        elif is_within or any(map(self._has_words, dropped)):
            findings.warnings.append("An ellipsis leaves out part of a sentence.")

    def _keeps_apart(
        self, number: int, rest: Stretch, opening: Stretch, lead_ins: list[Stretch], in_list: bool
    ) -> bool:
        """Whether a reader of the quote sees that one statement ends at the ellipsis and another starts."""
        piece, stretch, statement = self._pieces[number], self._stretches[number], self._statements[number]
        finishes, opens = not self._has_words(rest), not self._has_words(opening)
        if lead_ins and not self._prose.stands_alone(statement):  # an item of another list
            return False
        if in_list and opens and (finishes or stretch.start < opening.start):  # whole items, or one with its letter
            return True
        has_capital = not piece.text.lstrip("\"'“„‘[( \n")[:1].islower()
        if piece.after_stop and (finishes or has_capital):
            return True
        return opens and has_capital and (finishes or not self._has_words(Stretch(stretch.end, statement.end)))

    def _qualifiers_before(self) -> list[Qualifier]:
        prose, text = self._prose, self._prose.text
        quote, statement = self._stretches[0], self._statements[0]
        start = prose.words_start(statement)
        # A negation stays within its own clause, unless it governs both: "Nothing means that ...; the Seller may ...".
        clauses = [one for one in _NEXT_CLAUSE.finditer(text, start, statement.end) if one.end() <= quote.start]
        parted = [one.end() for one in clauses if one[0][0] in ",;" and " that " not in text[start : one.start()]]
        found = [
            one
            for one in qualifiers(text, start, quote.start)
            if (one.effect != "negation" or one.start >= max(parted, default=0))
            and (one.effect not in ("limit", "bound") or _limits_start(one, text, quote, clauses))
        ]
        return [one for lead_in in self._lead_ins for one in self._qualifiers_of(lead_in)] + found

    def _qualifiers_of(self, lead_in: Stretch) -> list[Qualifier]:
        """An item that is a sentence by itself is fairly quoted without "Except as disclosed, the Seller warrants:".

        It is not without "None of the following has occurred:".
        """
        start = self._prose.words_start(lead_in)
        found = [one for one in qualifiers(self._prose.text, start, lead_in.end) if one.effect != "bound"]
        if not self._prose.stands_alone(self._statements[0]):
            return found
        last_clause = self._prose.text.rfind(",", *lead_in)
        return [one for one in found if one.effect == "negation" and (one.start == start or one.start > last_clause)]

    def _qualifiers_after(self) -> list[Qualifier]:
        text, quote, statement = self._prose.text, self._stretches[-1], self._statements[-1]
        following = _NEXT_CLAUSE.search(text, max(quote.start, quote.end - 1), statement.end)
        own_end = following.start() if following else statement.end
        found = [
            one
            for one in qualifiers(text, quote.end, statement.end)
            if one.effect != "bound" and (one.start < own_end or one.effect in ("exception", "condition"))
        ]
        return found + (qualifiers(text, *self._proviso)[:1] if self._proviso else [])

    def _is_partial(self) -> bool:
        before = Stretch(self._prose.words_start(self._statements[0]), self._stretches[0].start)
        after = Stretch(self._stretches[-1].end, self._statements[-1].end)
        is_item = bool(self._lead_ins) and not self._prose.text[before.start : before.start + 1].isupper()
        return is_item or self._has_words(before) or self._has_words(after)

    def _is_in_known_language(self) -> bool:
        if (known := is_known_language(self.sentence)) is not None:
            return known
        start, end = self._stretches[0]
        if self._prose.is_in_table(start):  # labels and names, which no language's common words are among
            return True
        return is_known_language(self._prose.text[max(0, start - _NEIGHBOURHOOD) : end + _NEIGHBOURHOOD]) is not False

    def _has_words(self, stretch: Stretch) -> bool:
        return stretch.start < stretch.end and not _LAST_WORDS.fullmatch(self._prose.text, *stretch)


def named(found: list[Qualifier]) -> str:
    return ", ".join(list(dict.fromkeys(shown(one.text.lower()) for one in found))[:5])


def _is_grave(qualifier: Qualifier, text: str, following: Stretch) -> bool:
    if qualifier.effect == "bound":  # only when its figure is kept
        return not _LETTER.search(text, qualifier.end, following.start)
    return qualifier.effect != "condition"


def _limits_start(limit: Qualifier, text: str, quote: Stretch, clauses: list[re.Match[str]]) -> bool:
    """Whether a limit that stands before the quote bears on it."""
    if any(clause.start() >= limit.end for clause in clauses):
        return False
    between = text[limit.end : quote.start]
    if limit.text.lower() in _ONLY or not _LETTER.search(between):
        return True
    reaches_figure = re.search(r"\d", text[quote.start : min(quote.end, limit.end + _FIGURE_REACH)])
    return limit.effect == "limit" and not re.search(r"\d", between) and bool(reaches_figure)
