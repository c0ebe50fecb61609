"""The words by which a sentence negates, limits or conditions what it says, in English and German."""

import re
from functools import cache
from typing import Literal, NamedTuple

from dd_agents.model.amounts import CURRENCY

Effect = Literal["idle", "negation", "exception", "limit", "bound", "condition"]
"""A `bound`, such as `within` or `about`, limits only the figure that follows it. What is `idle` has no effect."""

_NUMBER = (
    rf"(?:{CURRENCY} ?)?\d|(?:one|two|three|four|five|six|seven|eight|nine|ten|twelve|fifteen|twenty|thirty|forty"
    r"|fifty|sixty|ninety|ein\w{0,2}|zwei|drei|vier|fünf|sechs|zehn|zwölf)\b"
)
# Where two phrases start at one word, the earlier entry wins. A space stands for any white space.
_PHRASES: dict[Effect, str] = {
    "idle": (
        r"not limited to|not only|whether or not|or not(?=[,.)])|if any(?=[,)])"
        r"|without (?:limitation|limiting|prejudice|(?:undue )?delay)|no(?=\.? ?\d|\.\s(?-i:[A-Z]+-?\d))|no matter"
        r"|nicht nur|(?:aber )?nicht (?:beschränkt auf|abschließend)|ohne (?:weiteres|schuldhaftes zögern)"
    ),
    "bound": (
        rf"(?:not? (?:later|earlier) than|within|about|around|under|over|below|above|before|after|some|circa|ca\."
        rf"|innerhalb(?: von)?|binnen|bis|ab|etwa|rund|unter|über|knapp|spätestens|frühestens)(?= (?:{_NUMBER}))"
        r"|not? (?:later|earlier) than"
    ),
    "limit": (
        r"only|solely|up to|at (?:most|least)|(?:not? )?(?:more|less|fewer|greater|higher|lower) than"
        r"|(?:not (?:to )?)?exceed(?:s|ing)?|in excess of|(?:limited|restricted|capped) (?:to|at)|maximum|minimum"
        r"|max\.|min\.|approx(?:imately|\.)|nearly|almost|(?:lesser|lower|greater|higher) of|or (?:less|more|fewer)"
        r"|(?:per ?cent|half|third|quarter) of|nur|lediglich|ausschließlich|bis zu[mr]?|höchstens|mindestens|maximal"
        r"|wenigstens|längstens|(?:mehr|weniger) als|begrenzt|beschränkt|gedeckelt|ungefähr|höchstbetrag\w*|hälfte"
    ),
    "exception": (
        r"unless|except(?:ing)?|save (?:for|as|that|where|in|to|with)|other than|excluding|exclusive of|but for"
        r"|with the exception|apart from|außer|ausser|ausgenommen|es sei denn|mit ausnahme|abgesehen|sauf|salvo"
    ),
    "negation": (
        r"not|no|never|neither|nor|none|nothing|nobody|cannot|without|\w+n['’]t|prohibit(?:s|ed)?|forbid(?:s|den)?"
        r"|refrains?|(?:barred|precluded|prevented|restricted|exempt|released|relieved|excused) from|unable"
        r"|(?:is|are|be|hereby|expressly) (?:excluded|waived|disclaimed|void)|excludes|(?:fail|cease|refuse)[sd]? to"
        r"|failed to|waives?|disclaims?|den(?:y|ies|ied)|nicht|nichts|nie|niemals|niemand|weder|kein\w*|ohne"
        r"|untersagt|verboten|ausgeschlossen|unzulässig|unwirksam|unterlassen|unterlässt|verzichte[nt]|entfällt"
        r"|(?-i:ne|pas|sans|sin|non(?! ?[-‐‑]))|aucune?|не|без"
    ),
    "condition": (
        r"if|provided(?=,| that| however| further| always)|(?<=[,;]\s)provided|subject (?:always )?to"
        r"|until|when(?:ever)?"
        r"|(?:so|as) long as|to the extent|insofar as|in (?:the )?(?:event|case)|on (?:the )?condition|in each case"
        r"|condition(?:al|ed) (?:up)?on|contingent|(?-i:Where|Upon|Should)|(?<=,\s)where|knowledge|is aware"
        r"|efforts|endeavou?rs|with (?:\S+ ){0,4}?(?:consent|approval)|wenn|falls|sofern|soweit|solange|sobald"
        r"|vorbehaltlich|vorausgesetzt|unter de[rm] (?:\S+ )?(?:bedingung|voraussetzung|vorbehalt)|im falle?"
        r"|für den fall|(?<=,\s)so|nach (?:\S+ )?(?:kenntnis|wissen)|mit (?:\S+ ){0,3}?zustimmung"
    ),
}
_SIGNS = r"(?P<signs>[<>≤≥](?= ?\S{0,4}\d)|% of\b)|(?P<characters>[不未無无非])"
_SIGN_EFFECTS: dict[str, Effect] = {"signs": "limit", "characters": "negation"}
_LONGEST_PHRASE = 40  # characters

VERB = (
    r"(?:shall|will|may|must|can|is|are|was|were|has|have|does|do|agrees?|means|ist|sind|hat|haben|wird|werden|kann"
    r"|können|darf|dürfen|muss|müssen|soll)\b"
)
"""A pattern for the verbs that show a clause to have a subject of its own."""

_WORD = re.compile(r"[^\W\d_]+")
# Common words that one of these languages has and its neighbours lack.
_KNOWN = frozenset(
    "the and shall with this that any be by from are not its which or will may has have such each our "  # noqa: SIM905
    "und ist nicht das dem für von mit wird werden zu zum zur auf im ein eine einer sind oder bei nach sich hat".split()
)
_OTHER = frozenset(
    "le la les du et est une dans pour par que qui au aux ne pas el los las del y con una por para se il di che "  # noqa: SIM905
    "della è non não os ao em het een van en niet zijn voor op och att är inte og ikke til af på się nie jest w z "
    "na je ve bir ja ei és az".split()
)
_FEWEST_TELLING_WORDS = 12  # so many words of English or German hold one of the common ones


class Qualifier(NamedTuple):
    effect: Effect
    start: int
    end: int
    text: str


def qualifiers(text: str, start: int = 0, end: int | None = None) -> list[Qualifier]:
    """Those that lie in `text[start:end]`, wholly or in part. The text around it decides what they are."""
    end = len(text) if end is None else end
    if not _WORD.search(text, start, end) and not re.search("[<>≤≥%]", text[start:end]):
        return []
    found = _pattern().finditer(text, max(0, start - _LONGEST_PHRASE), end + _LONGEST_PHRASE)
    return [
        Qualifier(_effect(one), *one.span(), " ".join(one[0].split()))
        for one in found
        if one.start() < end and start < one.end() and one.lastgroup != "idle"
    ]


def is_known_language(text: str) -> bool | None:
    """Whether the text is English or German. None when it is too short to tell."""
    words = _WORD.findall(text.lower())
    known = sum(word in _KNOWN for word in words)
    other = sum(word in _OTHER or word[0] > "ɏ" for word in words)  # the Latin letters end there
    if known == other == 0 and len(words) < _FEWEST_TELLING_WORDS:
        return None
    return known >= max(other, 1)


@cache
def _pattern() -> re.Pattern[str]:
    groups = "|".join(f"(?P<{effect}>{phrases})" for effect, phrases in _PHRASES.items())
    spaced = groups.replace(" ?", r"\s?").replace(" ", r"\s+")
    return re.compile(rf"\b(?=\w)(?:{spaced})(?!\w)|{_SIGNS}", re.IGNORECASE)


def _effect(found: re.Match[str]) -> Effect:
    return _SIGN_EFFECTS.get(found.lastgroup or "") or next(effect for effect in _PHRASES if found[effect])
