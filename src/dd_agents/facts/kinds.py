"""What kind of document it is, by its form, its title, or failing those its words."""

import re

from dd_agents.facts.opening import Found, Subject
from dd_agents.facts.record import Kind
from dd_agents.structure.vocabulary import any_of

# The first that fits a title decides, so an "Amendment to the Lease" is no lease.
_TITLE_WORDS: dict[Kind, str] = {
    "side letter": "side letter|nebenabrede|lettre annexe",
    "minutes": "minutes|resolutions?|written consent|\\w*protokoll|niederschrift|\\w*beschluss|procès-verbal|"
    "acta|notulen|протокол",
    "amendment": any_of("amendment") + "|supplemental agreement|variation|modification",
    "constitution": "by-?laws|articles of (?:association|incorporation)|certificate of incorporation|charter|satzung|"
    "gesellschaftsvertrag|statuts|estatutos|statuto|statuten|устав",
    "power of attorney": "power of attorney|\\w*vollmacht|procuration|volmacht|доверенность",
    "contract": "agreement|contract|lease|licen[cs]e|deed|indenture|guarant(?:y|ee)|memorandum of understanding|"
    "terms (?:and|&) conditions|terms of (?:service|use|sale)|statement of work|order form|term sheet|letter of intent|"
    "promissory note|\\w*vertrag|\\w*vereinbarung|\\w*geschäftsbedingungen|contrat|convention|contrato|acuerdo|"
    "contratto|accordo|\\w*overeenkomst|договор|соглашение",
    "financial statements": "financial statements?|annual (?:report|accounts)|quarterly report|form 10-[kq]|"
    "balance sheets?|management accounts|\\w*abschluss|bilanz|geschäftsbericht|"
    "comptes annuels|cuentas anuales|bilancio|jaarrekening",
    "invoice": "invoice|credit note|receipt|rechnung|gutschrift|facture|factura|fattura|factuur|счет-фактура",
    "policy": "policy|code of conduct|handbook|richtlinie",
    "report": "report|memorandum|memo|opinion|certificate|form 8-k|\\w*bericht|gutachten|rapport|informe",
}
TITLE_WORD = re.compile(rf"(?i)(?<![\w-])(?:{'|'.join(_TITLE_WORDS.values())})(?![\w-])")
_PATTERNS = {kind: re.compile(rf"(?i)(?<![\w-])(?:{words})(?![\w-])") for kind, words in _TITLE_WORDS.items()}
_SALUTATION = re.compile(r"(?m)^(?:Dear \w|Ladies and Gentlemen|Gentlemen:|Sehr geehrte|Madame, Monsieur|Geachte)")
_SELF_NAMING = re.compile(r"\b[Tt]his (?:[A-Z]\w+ )?(?:Agreement|Contract|Deed|Lease)\b|\b[Dd]iese[smr] Vertrag")
_INVOICE_NUMBER = re.compile(r"(?i)(?:invoice|rechnungs?|facture|factuur|factura|fattura)[ -]?(?:no\b|n°|nr\b|#|num)")
_FILING = re.compile(r"(?i)form 8-k")
_OFTEN = 3  # times that a document calls itself an agreement
_LETTER_HEAD_CHARS = 2_000
_SEARCHED_CHARS = 30_000


def kind_by_form(subject: Subject) -> Kind | None:
    first = subject.pages[0]
    if first.kind in ("sheet", "slide"):
        return "spreadsheet" if first.kind == "sheet" else "presentation"
    return "mail" if any(block.place == "From" for block in first.blocks[:3]) else None


def kind_by_title(title: str) -> Kind | None:
    return next((kind for kind, pattern in _PATTERNS.items() if pattern.search(title)), None)


def kind_of(subject: Subject, title: Found | None) -> tuple[Kind, int, int] | None:
    """With the offsets of the words that show it."""
    kind = kind_by_title(title.value) if title else None
    if kind == "amendment" and not _PATTERNS["contract"].search(subject.text, 0, _SEARCHED_CHARS):
        kind = None  # it is to a law or a standard
    if not (title and kind):
        return _kind_by_words(subject)
    # A "Memorandum" may be a contract, but a filing only encloses one.
    if kind == "report" and not _FILING.search(title.value):
        shown = _kind_by_words(subject)
        if shown and shown[0] == "contract":
            return shown
    return kind, title.start, title.end


def _kind_by_words(subject: Subject) -> tuple[Kind, int, int] | None:
    text = subject.text
    if len(named := list(_SELF_NAMING.finditer(text, 0, _SEARCHED_CHARS))) >= _OFTEN:
        return "contract", *named[0].span()
    if found := _INVOICE_NUMBER.search(text, 0, _LETTER_HEAD_CHARS):
        return "invoice", *found.span()
    if found := _SALUTATION.search(text, 0, _LETTER_HEAD_CHARS):
        return "letter", *found.span()
    return None
