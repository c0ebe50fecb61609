"""How amounts and years are written. The constants are parts from which to build patterns."""

import re

CURRENCY_SIGNS = "$€£¥₹₩₽₪₺₫₱₦₴₸₡₲₵₭₮₼₾฿＄￡￥￦"
"""Plain characters, for `str.strip` or the inside of a character class."""

# Codes that are also words or common initials, such as TRY and PHP, are left out.
_CURRENCY_CODES = "USD|EUR|GBP|CHF|JPY|CNY|RMB|CAD|AUD|NZD|HKD|SGD|INR|KRW|SEK|NOK|DKK|PLN|CZK|HUF|BRL|MXN|ZAR|AED"

CURRENCY = rf"(?:[A-Z]{{0,3}}[{CURRENCY_SIGNS}]|{_CURRENCY_CODES})"
"""A pattern for `$`, `HK$` or `EUR`."""

GROUP_MARKS = ",.'"
"""What stands between thousands, when a space does not."""

YEAR = r"(?:19|20)[0-9]{2}"
"""A pattern for four digits that are more likely a year than an amount."""

_OPENING = r"[(\[<>≤≥~±+\-–−△▲#† ]*"
_SIGN = r"[(+\-–− ]*"
_DIGITS = rf"[.,]?[0-9][0-9{GROUP_MARKS}’ ]*"
_CLOSING = rf"[%)\]*†‡¢{CURRENCY_SIGNS}x ]*"
_UNIT = r"(?:[a-zKMB]|pts?|bps?|mn?|bn)?\)?"
_FIGURE = f"{_OPENING}{CURRENCY}?{_SIGN}{_DIGITS}{_CLOSING}{_UNIT}"
_NIL = rf"{CURRENCY}? ?[-–—−‒]{{1,3}} ?%?|(?i:n/?[am]|n\.[am]\.|nil)|[†‡#*]+|\.{{2,3}}|…"
_WITHHELD = rf"{CURRENCY}? ?\[[ *•●]{{1,9}}\] ?%?"

AMOUNT = re.compile(f"{_FIGURE}|{_NIL}|{_WITHHELD}")
"""With `fullmatch`, what a column of figures holds: `$(1,250.5)`, `12%`, or a stand-in: `—`, `n/a` or `[***]`."""


def thousands(number: int) -> list[str]:
    """The groups in which a whole number is written: `["1", "250", "000"]`."""
    return f"{number:,}".split(",")
