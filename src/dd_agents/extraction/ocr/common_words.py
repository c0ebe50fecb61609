"""Tell a text's languages by their commonest words, which OCR reads well even with another language's pack."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple


class Language(NamedTuple):
    pack: str  # Tesseract's name for it
    name: str
    letters: str  # frequent ones that English, or Russian for Cyrillic, does not have
    words: str  # without those letters, and none that is usual in English


# Where two fit equally, the earlier is taken.
LANGUAGES = (
    Language("deu", "German", "äöüß", "der das und ist nicht von den dem des ein eine einer einem eines auf sich im zu "
             "zum zur bei oder wird werden sind nach durch aus dass auch vom muss kann sowie wenn diese dieser"),
    Language("fra", "French", "éèàêç", "le la les de et un une du des est dans qui que pour sur au aux il ne pas ce "
             "cette ou sont avec ses leur sera tout entre en"),
    Language("spa", "Spanish", "áíóñ", "el la los las de del en con por para una un se al lo su sus que es y este esta "
             "como entre sobre sin cualquier dicho"),
    Language("ita", "Italian", "àèòù", "il la le lo di che della delle dei del degli dal dalla nel nella con una un "
             "sono alla al gli ai si essere ogni anche questo"),
    Language("por", "Portuguese", "ãçõáê", "de da dos das em com uma um os ao aos que para por pelo pela na nas nos ou "
             "se seu sua este esta ser como qualquer"),
    Language("nld", "Dutch", "", "de het een van en te op voor zijn dat niet aan wordt worden bij deze zal naar uit "
             "ook heeft tot als"),
    Language("pol", "Polish", "ąęłśżć", "w z na nie jest do od przez oraz lub dla po ze jako przy za ich jego tym tego "
             "jak czy ale aby tylko dnia"),
    Language("swe", "Swedish", "åäö", "och att det som en ett av till inte ska skall har den eller enligt vid kan "
             "detta denna om med"),
    Language("dan", "Danish", "æøå", "og af det som en et til ikke skal har den eller ved kan dette denne om med er "
             "fra efter hvis blive bliver"),
    Language("nor", "Norwegian", "æøå", "og av det som en et til ikke skal har den eller ved kan dette denne om med er "
             "fra etter hvis bli blir"),
    Language("fin", "Finnish", "äö", "ja ei tai ovat jos kun sen joka jotka mukaan kanssa ole voi kuin olla "
             "mutta vain ennen ilman jonka"),
    Language("ces", "Czech", "čěřšžý", "se na je ve ze nebo pro od po za jsou jako podle jeho tato tento bude pokud "
             "nelze byl jsem pouze"),
    Language("slk", "Slovak", "čľšžý", "sa na je vo zo alebo od po za ako jeho tento bude ak nie aj pri iba bol"),
    Language("hun", "Hungarian", "áőöüű", "az egy hogy nem vagy meg van ha csak kell szerint volt ez amely minden "
             "lehet alatt nincs"),
    Language("ron", "Romanian", "ăî", "de la cu pe din este pentru sau nu se un va ale prin sunt fi unei acest "
             "poate lui"),
    Language("tur", "Turkish", "çğışü", "ve bir bu ile veya olarak olan daha gibi ise kadar sonra olup ancak "
             "halinde yok yerine"),
    Language("hrv", "Croatian", "čćšž", "je se na za od su da ili koji koja koje nije kao sa iz ako biti prema samo"),
    Language("rus", "Russian", "", "и в на не по что за от для или при из как это его с к если также быть"),
    Language("ukr", "Ukrainian", "іїє", "та в на не що за для або при як це його з до у якщо також бути який цього"),
    Language("bul", "Bulgarian", "", "и в на не за от да или се са е ако като че само това ще към може при с"),
    Language("srp", "Serbian", "јљњћђ", "и у на не за од су да или се са из ако као бити према само што"),
)  # fmt: skip

_SPEAKERS: dict[str, list[Language]] = defaultdict(list)
for _language in LANGUAGES:
    for _word in _language.words.split():
        _SPEAKERS[_word].append(_language)

_PUNCTUATION = ".,;:()\"'“”„«»"
_FEWEST_WORDS = 3  # different ones; English has "de" and "la" in names, and "et" in "et al."
_OWN_SHARE = 0.25  # of the first language's count, that another needs in words which the first does not have


class Sighting(NamedTuple):
    language: Language
    words: int  # how many different ones of its common words the text has
    share: float  # of all the text's words, that are its common ones
    is_tied: bool  # a related language has as many


def languages_in(words: Iterable[str]) -> list[Sighting]:
    """The languages other than English that these words are in, the main one first."""
    counts = Counter(word.strip(_PUNCTUATION) for word in words if any(map(str.isalpha, word)))
    # A word with a capital may be a name or a state: "Los Angeles, LA". Those of a sentence are enough.
    waiting = {word: count for word, count in counts.items() if word in _SPEAKERS}
    found: list[Sighting] = []
    while waiting:
        # Related languages share words, so each word counts for one language only.
        spoken = {one: [word for word in waiting if one in _SPEAKERS[word]] for one in LANGUAGES}
        language = max(spoken, key=lambda one: len(spoken[one]))
        if len(spoken[language]) < max(_FEWEST_WORDS, _OWN_SHARE * found[0].words if found else 0):
            break
        share = sum(waiting.pop(word) for word in spoken[language]) / counts.total()
        is_tied = sum(len(own) == len(spoken[language]) for own in spoken.values()) > 1
        found.append(Sighting(language, len(spoken[language]), share, is_tied))
    return found
