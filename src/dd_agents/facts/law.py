"""The law that governs an agreement."""

import re

from dd_agents.facts.opening import Found, Subject

_STATE_NAMES = (
    "Alabama, Alaska, Arizona, Arkansas, California, Colorado, Connecticut, Delaware, District of Columbia, "
    "Florida, Georgia, Hawaii, Idaho, Illinois, Indiana, Iowa, Kansas, Kentucky, Louisiana, Maine, Maryland, "
    "Massachusetts, Michigan, Minnesota, Mississippi, Missouri, Montana, Nebraska, Nevada, New Hampshire, "
    "New Jersey, New Mexico, New York, North Carolina, North Dakota, Ohio, Oklahoma, Oregon, Pennsylvania, "
    "Rhode Island, South Carolina, South Dakota, Tennessee, Texas, Utah, Vermont, Virginia, Washington, "
    "West Virginia, Wisconsin, Wyoming"
)
US_STATES = frozenset(_STATE_NAMES.split(", "))
# Each place, and the other words by which its law is named. A place that is not here is given as it is written.
_PLACES = {
    **dict.fromkeys(US_STATES, ""),
    "England and Wales": "England & Wales",
    "England": "English|englischem|englisches",
    "Scotland": "Scottish|Scots",
    "Ireland": "Irish",
    "Germany": "German|Deutschland|deutsche[mns]?",
    "Austria": "Austrian|Österreich|österreichische[mns]?",
    "Switzerland": "Swiss|Schweiz|Schweizer|schweizerische[mns]?|suisse",
    "France": "French|français|française",
    "Netherlands": "Dutch|Nederlands",
    "Belgium": "Belgian|belge|Belgisch",
    "Luxembourg": "luxembourgeois",
    "Spain": "Spanish|español|española",
    "Italy": "Italian|italiana|italiano",
    "Sweden": "Swedish",
    "Denmark": "Danish",
    "Norway": "Norwegian",
    "Finland": "Finnish",
    "Poland": "Polish",
    "Russia": "Russian Federation|Russian|Российской Федерации",
    "Israel": "Israeli",
    "Japan": "Japanese",
    "People's Republic of China": "People’s Republic of China|Peoples Republic of China|PRC|Chinese",
    "Hong Kong": "",
    "Singapore": "",
    "India": "Indian",
    "Ontario": "",
    "British Columbia": "",
}
_NAMES = {name.lower(): place for place, others in _PLACES.items() for name in (place, *others.split("|")) if name}
_ANY_PLACE = "|".join(sorted(_NAMES, key=len, reverse=True))
_LAW_WORD = re.compile(  # with a plain letter first in each choice, the engine skips the others quickly
    r"(?:laws?|Laws?|LAWS?|Recht|recht|droit|Droit|ley|Ley|legislación|legge|Legge|diritto|прав[оуа]м?|"
    r"законодательством)\b"
)
_GOVERNS = re.compile(
    r"(?i)govern|construed|interpreted|(?:agreement|contract)[^.]{0,60}subject to|choice of law|applicable law[.:]|"
    r"(?:shall|will) appl|\bapplies\b|unterlieg|untersteh|\bgilt\b|anwendung|anwendbar|régi|soumis|"
    r"\brige|regirá|regolat|disciplinat|van toepassing|beheerst|регулируется"
)
_ITS_SUBJECT = re.compile(
    r"(?i)agreement|contract|amendment|addendum|deed|lease|terms|letter|hereof|hereunder|power of|vertrag"
)
_INCORPORATED = re.compile(
    r"(?i)(?:organi[sz]ed|incorporated|existing|formed|established|standing|registered) (?:\w+ ){0,3}(?:the )?$"
)
_OF = (
    r"(?i:(?: \([^()]{0,120}\))?,? (?:and [\w ]{3,40}? |in (?:force|effect) |applicable |then in effect )?"
    r"(?:of|in|der|de la|de)?,? ?"
    r"(?:the )?(?:United States(?: of America)?,? (?:and |of )*(?:of )?(?:the )?)?"
    r"(?:(?:state|commonwealth|province|kingdom|federal republic|republic|bundesrepublik|republik|canton) "
    r"(?:of )?(?:the )?)?)"
)
_KNOWN_AFTER = re.compile(rf"{_OF}(?i:(?P<place>{_ANY_PLACE}))\b")
_OTHER_AFTER = re.compile(
    rf"(?= (?i:of)){_OF}(?P<place>(?!(?i:the|state|such|this|any|that)\b)[A-Z][A-Za-z]+(?: (?:of )?[A-Z][a-z]+){{0,3}})"
)
_KNOWN_BEFORE = re.compile(rf"(?i)\b(?P<place>{_ANY_PLACE})(?: (?:state|substantive|internal|domestic))* $")
_REACH = 260  # characters on either side of the word "law"


def find_law(subject: Subject) -> Found | None:
    """The first that the main terms choose for the agreement itself. An attached form may choose another."""
    text = subject.text
    candidates: list[tuple[tuple[bool, bool], Found]] = []
    for word in _LAW_WORD.finditer(text):
        place = _KNOWN_AFTER.match(text, word.end()) or _OTHER_AFTER.match(text, word.end())
        place = _KNOWN_BEFORE.search(text, max(0, word.start() - 50), word.start()) or place
        if not place or _INCORPORATED.search(text, max(0, word.start() - 50), word.start()):
            continue
        start, end = subject.body.sentence(word.start(), word.end(), _REACH)
        written = " ".join(place["place"].split())
        is_defined_term = place.re is _OTHER_AFTER and re.search(rf'["“]{re.escape(written)}\W?["”]', text)
        if _GOVERNS.search(text, start, end) and not is_defined_term:
            name = (
                _NAMES.get(written.lower())
                or _by_ending(written)
                or (written.title() if written.isupper() else written)
            )
            rank = subject.is_attached(word.start()), not _ITS_SUBJECT.search(text, start, end)
            candidates.append((rank, Found(name, min(word.start(), place.start()), max(word.end(), place.end()))))
    return min(candidates, key=lambda candidate: candidate[0])[1] if candidates else None


def _by_ending(written: str) -> str | None:
    return next((place for name, place in _NAMES.items() if "[" in name and re.fullmatch(name, written.lower())), None)
