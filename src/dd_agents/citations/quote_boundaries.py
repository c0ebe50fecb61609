"""Where a quote may not start or end, because the cut would change a word or an amount."""

from collections.abc import Container

import regex

from dd_agents.citations.words import SPACED_LETTER
from dd_agents.model.amounts import GROUP_MARKS, YEAR
from dd_agents.model.folding import OPTIONAL_SPACE, SOFT_HYPHEN, plain_marks
from dd_agents.model.superscripts import SUPERSCRIPT_DIGITS

REACH = 60  # characters looked at on each side of a cut

_CURRENCY = r"(?:(?:[A-Z]{0,3}\p{Sc}|[A-Z]{3}) ?)?"
_SCALE = (
    r"(?i:thousands?|[mb]illions?|trillion|tausend|[mb]illionen|milliarden?|milliards?|millones|milioni|miljoen"
    r"|tsd|mio|mill?|mln|mrd|mn|bn|lakhs?|crores?|млн|млрд|тыс)\b"
)
_MONEY = r"(?:EUR|USD|GBP|CHF|SEK|NOK|DKK|Euro|\p{Sc})"
_SCALED_MONEY = rf"(?:[TkKM]|Mio\.? ?){_MONEY}"  # TEUR is thousands of euros
_NUMBER_WORD = (
    r"(?i:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(?:thir|four|fif|six|seven|eigh|nine)teen"
    r"|(?:twen|thir|for|fif|six|seven|eigh|nine)ty)"
)
_POWER_WORD = r"(?i:hundred|thousand|[mb]illion)"
_NUMERALS = "[〇零一二三四五六七八九十百千万萬亿億兆壹贰叁肆伍陆柒捌玖拾佰仟]"

# Stretches of text that no cut may fall within.
_BONDS = [
    regex.compile(pattern, regex.V1)
    for pattern in (
        rf"{SPACED_LETTER}-?{SPACED_LETTER}",
        r"\p{L}-[ \n]+(?!(?:and|or|to|und|oder)\b)\p{Ll}|\d-\n\d",  # a hyphen at a line end
        rf"(?i:\bnon ?-\s*){SPACED_LETTER}|(?i:\band/or\b)",
        rf"{SPACED_LETTER}(?<!\b(?i:l|d|qu))'(?![sS]\b){SPACED_LETTER}",
        rf"(?<={SPACED_LETTER})'[sS]\b",  # `Seller` may be taken from `Seller's`
        r"\d[.,:/·٫٬]\d|(?<![\p{L}.])\.\d",
        r"(?<![\d.,])\d{1,3}(?: \d{3})+(?!\d)|\b\d\d? \d/\d\d?\b(?!/)",
        rf"(?:(?<![\w)\]%-])-|(?<=\t)- |(?<!\S)--|[−<>≤≥±] ?|[~▲△]){_CURRENCY}\.?\d",
        rf"\b(?:{_NUMBER_WORD}|{_POWER_WORD}) {_POWER_WORD}\b|\b{_POWER_WORD} (?:and )?{_NUMBER_WORD}\b",
        r"(?<=[.,]\d{1,2})\d-(?!\S)",  # a ledger's trailing minus
        rf"\d ?[%‰¼½¾⅓⅔⅛⅜⅝⅞]|\d[ \n]{_SCALE}|[\d{_NUMERALS}]{_NUMERALS}",
        rf"\d (?:mm?|MM|k|{_SCALED_MONEY}|(?i:per ?cent|prozent|basis points|bps))(?![\p{{L}}²³])"
        rf"|\b{_SCALED_MONEY} ?\d",
        rf"(?<={_MONEY} ?[\d.,]*)\d [KMB]\b",
        # The scale of a range stands after its second figure.
        rf"(?<={_MONEY} ?[\d.,]*)\d (?=(?:to|and|or|bis|und|-) {_CURRENCY}[\d.,]+ ?(?:{_SCALE}|[mk]\b))",
        r"\b[A-Z]{1,3}\p{Sc}|\b(?:U\.?S\.?|HK|NZ|CAD?|AUD?) \$|(?<![^\W\d])(?:[kcm]?m|ft|yd)[²³]",
    )
]
_POWER = regex.compile(rf"\d([{SUPERSCRIPT_DIGITS}]+)")
_BRACKETED_AMOUNT = regex.compile(
    rf"(?!(?<=(?:^|[\n.,;:\d]|\band|\bor) ?)\(\d\d?\) \p{{L}}|\({YEAR}\))"  # not an item's number or a year
    rf"\( ?{_CURRENCY}\.?\d[\d{GROUP_MARKS} ]*(?:%|\p{{Sc}}|[kKmM]|[A-Z]{{3}}|{_SCALE})? ?\)"
)
_SPELLED_OUT = regex.compile(rf"\b(?:{_NUMBER_WORD}|{_POWER_WORD}|(?i:half)|\d\d/100)\b(?:[ -][\p{{L}}.]+){{0,3}} ?$")


def cuts(before: str, after: str, footnotes: Container[str]) -> bool:
    """Whether the point between these texts lies inside a word, a number or an amount."""
    before, after = _visible(before[-REACH:]), _visible(after[:REACH])
    text, cut = before + after, len(before)
    if any(_holds(match, cut) for bond in _BONDS for match in bond.finditer(text, max(0, cut - 24), overlapped=True)):
        return True
    if any(_holds(power, cut) and power[1] not in footnotes for power in _POWER.finditer(text)):
        return True
    # Brackets make an amount negative, unless they restate words: `One Thousand Dollars ($1,000)`.
    return any(
        _holds(amount, cut) and not _SPELLED_OUT.search(text[: amount.start()])
        for amount in _BRACKETED_AMOUNT.finditer(text)
    )


def _visible(text: str) -> str:
    return plain_marks(text).replace(SOFT_HYPHEN + "\n", "-\n").replace(SOFT_HYPHEN, "").replace(OPTIONAL_SPACE, "")


def _holds(match: regex.Match[str], cut: int) -> bool:
    return match.start() < cut < match.end()
