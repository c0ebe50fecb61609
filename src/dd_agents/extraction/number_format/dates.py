"""One section of a number format that shows a date, a time or a duration."""

import re
from collections.abc import Callable
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from dd_agents.extraction.number_format.digits import FormatSymbol, Shown, general

_FIELD = re.compile(r"([ymdhsegb])\1*|\[(?:h+|m+|s+)\]|am/pm|a/p")
_DAY_MS = 86_400_000
_UNIT_MS = {"h": 3_600_000, "n": 60_000, "s": 1000}
_EPOCH_1900 = date(1899, 12, 30).toordinal()
_DAYS_TO_1904 = 1462
_LAST_SERIAL = 2_958_465  # 31 December 9999
_BUDDHIST_ERA = 543

# Months, their short forms and weekdays, for a format that names its language by tag or by Windows identifier.
_ENGLISH = (
    "January February March April May June July August September October November December",
    "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec",
    "Monday Tuesday Wednesday Thursday Friday Saturday Sunday",
)
_NAMES = {
    ("de", "07"): (
        "Januar Februar März April Mai Juni Juli August September Oktober November Dezember",
        "Jan Feb Mrz Apr Mai Jun Jul Aug Sep Okt Nov Dez",
        "Montag Dienstag Mittwoch Donnerstag Freitag Samstag Sonntag",
    ),
    ("es", "0a"): (
        "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
        "ene feb mar abr may jun jul ago sep oct nov dic",
        "lunes martes miércoles jueves viernes sábado domingo",
    ),
    ("fr", "0c"): (
        "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
        "janv. févr. mars avr. mai juin juil. août sept. oct. nov. déc.",
        "lundi mardi mercredi jeudi vendredi samedi dimanche",
    ),
    ("it", "10"): (
        "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre",
        "gen feb mar apr mag giu lug ago set ott nov dic",
        "lunedì martedì mercoledì giovedì venerdì sabato domenica",
    ),
    ("nl", "13"): (
        "januari februari maart april mei juni juli augustus september oktober november december",
        "jan feb mrt apr mei jun jul aug sep okt nov dec",
        "maandag dinsdag woensdag donderdag vrijdag zaterdag zondag",
    ),
    ("pt", "16"): (
        "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro",
        "jan fev mar abr mai jun jul ago set out nov dez",
        "segunda-feira terça-feira quarta-feira quinta-feira sexta-feira sábado domingo",
    ),
}


class _Moment(NamedTuple):
    year: int
    month: int
    day: int
    weekday: int
    elapsed: int  # milliseconds since the epoch


def is_date(tokens: list[FormatSymbol]) -> bool:
    """Whether a section shows a date or a time. Beside digit placeholders, as in `0.0 days`, letters are words."""
    code = "".join(token.text.lower() for token in tokens if not token.literal)
    return bool(re.search("[ymdhs]", code)) and not re.search("[0#?@]|general", re.sub(r"(?<=[s\]])[.,]0+", "", code))


def date_section(tokens: list[FormatSymbol], locale: str, date1904: bool) -> Callable[[float], Shown]:
    fields = _fields(tokens)
    codes = [field.text for field in fields if not field.literal]
    letters = {code[0] for code in codes if code[:3] != "ddd"}
    locale = locale.lower()
    names = next((names for (tag, lcid), names in _NAMES.items() if locale[:2] == tag or locale[-2:] == lcid), _ENGLISH)
    lists = [line.split() for line in names]
    writers = [field.text if field.literal else _writer(field.text, "a" in letters, *lists) for field in fields]
    units = [_UNIT_MS[unit] for code in codes for unit in _UNIT_MS if code.startswith((unit, "[" + unit))]
    # A time is rounded to the second, or to the digits shown of one. The larger units, and days, are cut off.
    decimals = max((len(code) for code in codes if code[0] == "0"), default=0)
    precision = 10 ** (3 - decimals) if units else 1
    step = precision if decimals else min(units, default=_DAY_MS)
    is_duration, has_date = "[" in letters, bool(letters & set("ymdeb"))
    whole_date = {"m", "d"} <= letters and bool(letters & set("yeb"))

    @lru_cache(maxsize=8192)
    def show(value: float) -> Shown:
        if not abs(value) <= _LAST_SERIAL - (_DAYS_TO_1904 if date1904 else 0) or (value < 0 and has_date):
            return general(value), None  # Excel fills the cell with #
        elapsed = round(abs(value) * _DAY_MS)
        moment = _moment((elapsed + precision // 2) // precision * precision, date1904)
        text = "".join([writer if isinstance(writer, str) else writer(moment) for writer in writers]).strip()
        rounds = elapsed % step or not (is_duration or whole_date or (elapsed < _DAY_MS and not has_date))
        exact = None
        if rounds:
            exact = general(value) if is_duration or value < 0 else _iso(_moment(elapsed, date1904), has_date)
        return ("-" if value < 0 else "") + text, exact

    return show


def _fields(tokens: list[FormatSymbol]) -> list[FormatSymbol]:
    """Field codes in lower case, with `n` for minutes and a run of zeros for the digits of a second."""
    fields: list[FormatSymbol] = []
    for token in tokens:
        code = token.text.lower()
        if token == FormatSymbol("0"):
            zeros = fields.pop().text if fields and fields[-1] in (FormatSymbol("0"), FormatSymbol("00")) else ""
            fields.append(FormatSymbol(zeros + "0"))
        elif not token.literal and _FIELD.fullmatch(code):
            fields.append(FormatSymbol(code.replace("m", "n") if code[0] == "[" else code))
        else:
            fields.append(FormatSymbol(token.text, literal=True))
    indexes = [index for index, field in enumerate(fields) if not field.literal]
    units = ["", *(fields[index].text.strip("[")[0] for index in indexes), ""]
    for position, index in enumerate(indexes):
        if fields[index].text in ("m", "mm") and (units[position] == "h" or units[position + 2] == "s"):
            fields[index] = FormatSymbol("n" * len(fields[index].text))
    return fields


def _writer(
    code: str, twelve_hours: bool, months: list[str], short_months: list[str], weekdays: list[str]
) -> Callable[[_Moment], str]:
    letter, width = code[0], len(code)
    if letter == "[":
        return lambda moment: str(moment.elapsed // _UNIT_MS[code[1]]).zfill(width - 2)
    if letter == "m" and width > 2:
        names = {3: short_months, 5: [name[0] for name in months]}.get(width, months)
        return lambda moment: names[moment.month - 1]
    if letter == "d" and width > 2:
        return lambda moment: weekdays[moment.weekday][: 3 if width == 3 else None]
    if letter in "yeb":
        era = _BUDDHIST_ERA if letter == "b" else 0
        modulus = 100 if width <= 2 and letter != "e" else 100_000
        return lambda moment: f"{(moment.year + era) % modulus:02d}"
    if letter == "a":
        halves = code.upper().split("/")
        return lambda moment: halves[0] if moment.elapsed % _DAY_MS < _DAY_MS // 2 else halves[1]
    if letter == "0":
        return lambda moment: f"{moment.elapsed % 1000:03d}"[:width]
    if letter == "g":  # the name of a Japanese era; its year is given as a Western one
        return lambda moment: ""
    numbers: dict[str, Callable[[_Moment], int]] = {
        "m": lambda moment: moment.month,
        "d": lambda moment: moment.day,
        "h": lambda moment: (
            (moment.elapsed // 3_600_000 - 1) % 12 + 1 if twelve_hours else moment.elapsed // 3_600_000 % 24
        ),
        "n": lambda moment: moment.elapsed // 60_000 % 60,
        "s": lambda moment: moment.elapsed // 1000 % 60,
    }
    number = numbers[letter]
    return lambda moment: str(number(moment)).zfill(min(width, 2))


def _moment(elapsed: int, date1904: bool) -> _Moment:
    serial = elapsed // _DAY_MS + (_DAYS_TO_1904 if date1904 else 0)
    weekday = (serial + 5) % 7
    if serial in (0, 60):  # Excel has a 0 January and a 29 February 1900
        return _Moment(1900, 2 if serial else 1, 29 if serial else 0, weekday, elapsed)
    day = date.fromordinal(_EPOCH_1900 + (serial + 1 if serial < 60 else serial))
    return _Moment(day.year, day.month, day.day, weekday, elapsed)


def _iso(moment: _Moment, has_date: bool) -> str:
    seconds, milliseconds = divmod(moment.elapsed % _DAY_MS, 1000)
    time = f"{seconds // 3600:02d}:{seconds // 60 % 60:02d}:{seconds % 60:02d}"
    if milliseconds:
        time += f".{milliseconds:03d}"
    if not has_date and moment.elapsed < _DAY_MS:
        return time
    day = f"{moment.year:04d}-{moment.month:02d}-{moment.day:02d}"
    return f"{day}T{time}" if seconds or milliseconds else day
