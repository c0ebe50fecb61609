"""The words by which contracts name their divisions, in English, German, French, Spanish, Italian, Dutch and Russian.

Each entry lists words in lower case, between spaces. An underscore stands for a space within one.
"""

import re
from functools import cache

_WORDS = {
    "attachment": (
        "exhibit schedule annex annexure appendix attachment addendum rider",
        "anlage anhang",
        "annexe appendice",
        "anexo apéndice",
        "allegato",
        "bijlage aanhangsel",
        "приложение",
    ),
    "attachments": (
        "exhibits schedules annexes annexures appendices attachments",
        "anlagen anhänge",
        "anexos allegati bijlagen",
        "приложения приложении приложению приложением",
    ),
    # These group clauses, and are no part of a clause's number.
    "group": (
        "part chapter title",
        "teil kapitel abschnitt",
        "partie chapitre titre",
        "parte capítulo título",
        "capo titolo",
        "deel hoofdstuk",
        "часть глава раздел",
    ),
    "article": ("article art.", "artikel", "artículo", "articolo", "статья"),
    "section": ("section sec. §", "sección", "sezione"),
    "clause": ("clause paragraph", "ziffer klausel", "cláusula", "clausola", "clausule", "пункт"),
    # A report's divisions, which keep their own word in a label.
    "report": ("item note",),
    # Further forms in which clauses are referred to.
    "clauses": (
        "articles sections clauses paragraphs subsection subsections sub-section subclause subclauses sub-clause "
        "sub-clauses subparagraph sub-paragraph para. §§",
        "ziffern ziff. artikeln artikels",
        "paragraphe paragraphes",
        "artículos cláusulas secciones apartado",
        "articoli clausole paragrafo",
        "artikelen",
        "статьи статье статью статьей статьёй статей ст. пункта пункте пункту пунктом пункты пунктах пунктов п.",
    ),
    "paragraph_of": ("abs. absatz", "alinéa", "comma", "lid"),
    "and": ("and or and/or & ,", "und oder sowie", "et ou", "y o", "e ed", "en", "и или"),
    "to": ("to through thru - –", "bis", "à", "a al", "tot t/m tot_en_met", "по"),
    "of": ("of to in under", "des der zum zur", "du de", "del della", "van bij", "к"),
    "this": (
        "this these",
        "dieses dieser diesem",
        "présent présente ce",
        "presente este esta",
        "questo",
        "deze dit",
        "настоящего настоящему",
    ),
    # After a number, these show that it is a reference.
    "hereof": (
        "hereof herein hereto hereunder above below thereof therein thereto of_this of_the",
        "dieses oben unten",
        "ci-dessus ci-dessous ci-après",
        "настоящего",
    ),
    "contents": (
        "contents table_of_contents index",
        "inhalt inhaltsverzeichnis",
        "sommaire table_des_matières",
        "índice",
        "indice sommario",
        "inhoud inhoudsopgave",
        "содержание оглавление",
    ),
    "contract": (
        "agreement contract deed lease amendment parties between",
        "vertrag vereinbarung zwischen parteien",
        "contrat convention entre",
        "contrato acuerdo",
        "contratto accordo",
        "overeenkomst tussen",
        "договор соглашение",
    ),
    "between": ("between among amongst", "zwischen", "entre", "tra fra", "tussen", "между"),
    "parties": ("parties the_parties", "parteien vertragsparteien", "les_parties", "partes reunidos", "partijen"),
    "recitals": (
        "whereas recitals recital background witnesseth w_i_t_n_e_s_s_e_t_h r_e_c_i_t_a_l_s preliminary_statements",
        "präambel vorbemerkung vorbemerkungen",
        "préambule attendu_que il_a_été_préalablement_exposé",
        "exponen considerando antecedentes",
        "premesso_che premesse",
        "overwegende in_aanmerking_nemende",
        "преамбула принимая_во_внимание",
    ),
    "agreed": (
        "now,_therefore now_therefore now,_wherefore it_is_agreed it_is_hereby_agreed agreed_terms "
        "operative_provisions the_parties_agree the_parties_hereby_agree now_it_is",
        "dies_vorausgeschickt die_parteien_vereinbaren",
        "il_a_été_convenu ceci_exposé",
        "cláusulas estipulaciones acuerdan",
        "tutto_ciò_premesso si_conviene",
        "komen_overeen komen_het_volgende_overeen zijn_overeengekomen",
        "стороны_договорились",
    ),
    "signing": (
        "in_witness as_witness signature_page signature_pages signatures signed_for signed_by signed_on_behalf "
        "executed_as executed_by very_truly_yours yours_sincerely yours_faithfully sincerely agreed_and_accepted "
        "accepted_and_agreed by: /s/ remainder_of_this_page remainder_of_page the_remainder_of_this_page",
        "zu_urkund unterschriften unterschrift ort,_datum",
        "en_foi_de_quoi fait_à",
        "en_prueba_de_conformidad y_en_prueba_de firmas",
        "letto,_confermato_e_sottoscritto firme",
        "aldus_overeengekomen handtekeningen",
        "подписи_сторон",
    ),
    # A lead-in with one of these is followed by the words of another agreement.
    "restated": (
        "to_read shall_read restated replaced substituted substituting inserted inserting by_adding is_added be_added "
        "are_added hereby_added in_lieu_thereof",
        "neu_gefasst ersetzt eingefügt folgende_fassung",
        "remplacé remplacée rédigé_comme_suit",
        "redactado sustituye",
        "sostituito sostituita",
        "vervangen komt_te_luiden",
        "редакции",
    ),
    "means": (
        "means mean shall_mean will_mean shall_be_defined is_defined refers_to shall_refer includes shall_include "
        "has_the_meaning have_the_meaning has_the_same_meaning have_the_respective "
        "have_the_meanings have_the_same_meaning have_the_following_meaning have_the_following_meanings",
        "bedeutet bezeichnet meint hat_die_bedeutung hat_die_in",
        "désigne signifie s'entend s’entend a_le_sens",
        "significa tiene_el_significado",
        "indica ha_il_significato",
        "betekent heeft_de_betekenis",
        "означает",
    ),
    # An entry with one of these only says where its term is defined.
    "meaning": (
        "the_meaning the_meanings the_same_meaning the_respective_meanings is_defined_in as_defined_in",
        "die_bedeutung die_in",
        "le_sens",
        "el_significado",
        "il_significato",
        "de_betekenis",
        "значение",
    ),
    "named": (
        "hereinafter hereafter herein referred_to called known_as collectively individually",
        "nachfolgend nachstehend im_folgenden",
        "ci-après",
        "en_adelante",
        "di_seguito",
        "hierna",
        "далее именуемое именуемый именуемая",
    ),
    "amendment": (
        "amendment addendum side_letter waiver",
        "nachtrag änderungsvereinbarung",
        "avenant",
        "adenda",
        "atto_aggiuntivo",
        "wijzigingsovereenkomst",
        "дополнительное_соглашение",
    ),
    "law": (
        "code act law directive regulation",
        "loi règlement",
        "ley código",
        "legge codice",
        "wet",
        "закона кодекса",
    ),
    "definitions": (
        "definitions definition defined_terms interpretation glossary",
        "definitionen begriffsbestimmungen",
        "définitions",
        "definiciones",
        "definizioni",
        "definities",
        "определения термины",
    ),
}


@cache
def words(*meanings: str) -> frozenset[str]:
    return frozenset(word.replace("_", " ") for meaning in meanings for row in _WORDS[meaning] for word in row.split())


def any_of(*meanings: str) -> str:
    """A pattern for any of these words, in any case, that is not within a longer word."""
    longest_first = sorted(words(*meanings), key=lambda word: (-len(word), word))
    whole = "|".join(re.escape(word) for word in longest_first if word[0].isalpha() and word[-1].isalpha())
    others = [re.escape(word) for word in longest_first if not (word[0].isalpha() and word[-1].isalpha())]
    return "(?i:" + "|".join([*others, rf"(?<![^\W\d])(?:{whole})(?![^\W\d])"]) + ")"
