"""The facts and omissions of one reading."""

import re

from dd_agents.facts import kinds
from dd_agents.facts.attachments import find_missing_attachments
from dd_agents.facts.dates import dates_in, find_date, find_period_end
from dd_agents.facts.law import US_STATES, find_law
from dd_agents.facts.likeness import sketch_of
from dd_agents.facts.opening import Found, Subject
from dd_agents.facts.pagination import find_missing_pages
from dd_agents.facts.parties import find_parties
from dd_agents.facts.record import AGREEMENTS, BaseAgreement, Facts, Omission, OmissionCode, Party
from dd_agents.facts.signatures import find_signatures
from dd_agents.facts.titles import find_amended, find_title, own_attachment_name
from dd_agents.facts.withheld import find_placeholders, find_redactions
from dd_agents.model import Page
from dd_agents.structure.outline import Outline

_BASE_DATE_CHARS = 70  # after the name of the amended agreement
_OF_THAT_DATE = re.compile(r"[^.]*\b(?:dated|of|on|effective|vom|du)\b[^.]*")
_VOM = re.compile(" vom ")
_MOST_PLACES = 2_000  # of one omission


def facts_of(pages: list[Page], outline: Outline) -> Facts:
    if not pages:
        return Facts()
    subject = Subject(pages, outline)
    facts = Facts(kind=kinds.kind_by_form(subject))
    if not subject.opening:
        return facts
    if facts.kind == "mail":
        _add_mail_headers(facts, subject)
    else:
        _add_facts(facts, subject)
    facts.omissions = [*_omission(subject, "redacted", None, find_redactions(subject)), *facts.omissions]
    facts.omissions += find_missing_pages(pages)
    return facts


def _add_facts(facts: Facts, subject: Subject) -> None:
    title = find_title(subject)
    facts.title, facts.is_attachment = subject.fact(title), own_attachment_name(subject)
    if facts.kind is None and (shown := kinds.kind_of(subject, title)):
        facts.kind, start, end = shown
        is_by_title = title and (start, end) == (title.start, title.end)
        facts.kind_evidence = subject.evidence(start, end, in_sentence=not is_by_title)
        if facts.kind == "letter":
            facts.title = None  # its first heading is the letterhead
    is_agreement = facts.kind in (*AGREEMENTS, "power of attorney")
    law = find_law(subject) if is_agreement else None
    month_first = law.value in US_STATES if law else None
    facts.governing_law = subject.fact(law, in_sentence=True)
    is_accounts = facts.kind == "financial statements"
    date = find_period_end(subject) if is_accounts else find_date(subject, is_agreement, month_first)
    facts.date = subject.fact(date, in_sentence=True)
    facts.sketch = sketch_of(subject.text)
    if is_agreement or facts.kind in ("minutes", "letter"):
        facts.signed, blank = find_signatures(subject)
        if facts.kind != "letter":
            facts.omissions += _omission(subject, "unsigned", None, blank)
    if is_agreement:
        _add_terms(facts, subject, title, month_first)


def _add_terms(facts: Facts, subject: Subject, title: Found | None, month_first: bool | None) -> None:
    facts.parties = [
        Party(one.name, one.short_name, subject.evidence(one.start, one.end)) for one in find_parties(subject)
    ]
    is_amendment = facts.kind in ("amendment", "side letter")
    if is_amendment and title and (base := find_amended(subject, title)):
        dates = dates_in(subject.text, base.end, base.end + _BASE_DATE_CHARS, month_first)
        # After an English title, a date may as well be the amendment's own.
        is_of_base = _OF_THAT_DATE if base.start != title.start else _VOM
        dates = [one for one in dates if is_of_base.fullmatch(subject.text, base.end, one.start)]
        evidence = subject.evidence(base.start, base.end, in_sentence=True)
        facts.amends = BaseAgreement(base.value, dates[0].value if dates else None, evidence)
        facts.omissions += _omission(subject, "missing_base_agreement", base.value, [(base.start, base.end)])
    for name, mentions in find_missing_attachments(subject, is_amendment).items():
        if name != facts.is_attachment:
            facts.omissions += _omission(subject, "missing_attachment", name, mentions)
    facts.omissions += _omission(subject, "left_blank", None, find_placeholders(subject))


def _add_mail_headers(facts: Facts, subject: Subject) -> None:
    for line, start in subject.opening:
        name, end = subject.pages[0].blocks[line.start[1]].place, start + len(line.text)
        if name == "Subject" and (value := line.text.partition(": ")[2]):
            facts.title = subject.fact(Found(value, start, end))
        elif name == "Date":
            facts.date = subject.fact(next(iter(dates_in(subject.text, start, end)), None), in_sentence=True)


def _omission(subject: Subject, code: OmissionCode, name: str | None, spans: list[tuple[int, int]]) -> list[Omission]:
    if not spans:
        return []
    places = [subject.body.position(start) for start, _ in spans]
    pages = sorted({page for page, _, _ in places})
    return [Omission(code, name, pages, subject.evidence(*spans[0], in_sentence=True), places[:_MOST_PLACES])]
