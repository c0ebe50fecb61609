"""Which writing systems a text holds, and which Tesseract packs read them."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache
from string import ascii_letters
from typing import NamedTuple

from dd_agents.model.folding import NOT_ASCII

# By Unicode script, the packs that a deal is likeliest to need first.
_PACKS = {
    "Latin": "eng deu fra spa ita por nld pol Latin afr aze bos bre cat ceb ces cos cym dan deu_latf enm epo est eus"
    " fao fil fin frk frm fry gla gle glg hat hrv hun ind isl ita_old jav kmr lat lav lit ltz mlt mri msa nor oci que"
    " ron slk slv spa_old sqi srp_latn sun swa swe tgl ton tur uzb vie yor Fraktur Vietnamese",
    "Cyrillic": "rus ukr bul srp bel kaz mkd Cyrillic aze_cyrl kir mon tat tgk uzb_cyrl",
    "Greek": "ell grc Greek",
    "Arabic": "ara fas urd Arabic pus snd uig",
    "Hebrew": "heb yid Hebrew",
    "Han": "chi_sim chi_tra jpn HanS HanT Japanese",
    "Hiragana": "jpn Japanese",
    "Katakana": "jpn Japanese",
    "Hangul": "kor Hangul",
    "Thai": "tha Thai",
    "Devanagari": "hin mar nep san Devanagari",
    "Bengali": "ben asm Bengali",
    "Gujarati": "guj Gujarati",
    "Gurmukhi": "pan Gurmukhi",
    "Kannada": "kan Kannada",
    "Malayalam": "mal Malayalam",
    "Oriya": "ori Oriya",
    "Tamil": "tam Tamil",
    "Telugu": "tel Telugu",
    "Sinhala": "sin Sinhala",
    "Armenian": "hye Armenian",
    "Georgian": "kat kat_old Georgian",
    "Ethiopic": "amh tir Ethiopic",
    "Khmer": "khm Khmer",
    "Lao": "lao Lao",
    "Myanmar": "mya Myanmar",
    "Tibetan": "bod dzo Tibetan",
    "Thaana": "div Thaana",
    "Syriac": "syr Syriac",
    "Cherokee": "chr Cherokee",
    "Canadian_Aboriginal": "iku Canadian_Aboriginal",
}
SCRIPTS = tuple(_PACKS)
_ASCII_LETTERS = ascii_letters.encode()
# Fewer letters than this, as a small share of a text, are symbols in a formula or one name.
_FEW_LETTERS = 20
_SMALL_SHARE = 0.1


class UnreadScript(NamedTuple):
    """A script that is present, and that none of the configured languages reads."""

    script: str
    letters: int
    packs: tuple[str, ...]  # some that do read it

    def __str__(self) -> str:
        found = f"{self.letters:,} {self.script} letters, and no configured language reads {self.script}"
        return f"{found}; packs that do: {', '.join(self.packs)}" if self.packs else found


def count_letters(text: str) -> dict[str, int]:
    """Letters by Unicode script, the commonest first."""
    plain = text.encode("ascii", "ignore")
    counts = Counter(Latin=len(plain) - len(plain.translate(None, _ASCII_LETTERS)))
    if len(plain) < len(text):
        for character, count in Counter("".join(NOT_ASCII.findall(text))).items():
            if script := script_of(character):
                counts[script] += count
    return {script: count for script, count in counts.most_common() if count}


@cache
def script_of(character: str) -> str | None:
    """The script of a letter: "Other" for one that no pack reads, None for what is no script's letter."""
    if not character.isalpha():
        return None
    if character.isascii():
        return "Latin"
    import regex

    known = "|".join(rf"(?P<{script}>\p{{Script={script}}})" for script in _PACKS)
    match = regex.match(rf"{known}|(?P<Other>[^\p{{Script=Common}}\p{{Script=Inherited}}])", character)
    return match.lastgroup if match else None


def packs_for(script: str, most: int | None = 8) -> tuple[str, ...]:
    """The packs that read a script, the likeliest first."""
    return tuple(_PACKS.get(script, "").split()[:most])


def scripts_read_by(languages: Iterable[str]) -> set[str]:
    """The scripts that these packs read. A script pack, named with a capital, also reads Latin."""
    names = {language.removesuffix("_vert") for language in languages}
    scripts = {script for script, packs in _PACKS.items() if names.intersection(packs.split())}
    if any(name[:1].isupper() and name != "Cyrillic" and name in " ".join(_PACKS.values()).split() for name in names):
        scripts.add("Latin")
    return scripts


def audit(letters: Mapping[str, int], languages: Iterable[str]) -> list[UnreadScript]:
    """The scripts among `letters` (from `count_letters`, or a sum of such counts) that OCR would misread."""
    read = scripts_read_by(languages)
    enough = min(_FEW_LETTERS, _SMALL_SHARE * sum(letters.values()))
    return [
        UnreadScript(script, count, packs_for(script))
        for script, count in sorted(letters.items(), key=lambda item: -item[1])
        if script not in read and count and count >= enough
    ]
