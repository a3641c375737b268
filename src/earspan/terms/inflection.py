"""Regular inflection, as tables of endings.

"y>ies" says that a word in -y has a form in -ies; ">s,es" that any word may take -s or -es.
"""

import re
from collections.abc import Iterator
from functools import cache

from earspan.languages import Language

_Rules = list[tuple[str, str]]
_NORDIC = ">er,r,ar,or,e"
# The rule with the longest ending that fits gives a word's plurals, the likeliest first.
_PLURALS = {
    "en": ">s s>ses x>xes z>zes ch>ches,chs sh>shes o>os,oes y>ies ay>ays ey>eys oy>oys uy>uys"
    " lf>lves eaf>eaves ife>ives sis>ses xis>xes dex>dices tex>tices rix>rices dix>dices"
    " ium>ia,iums erion>eria enon>ena ulus>uli eus>ei ngus>ngi man>men,mans child>children"
    " foot>feet tooth>teeth mouse>mice",
    "de": ">e,en,s,er e>en er>er el>el,eln en>en lein>lein ung>ungen eit>eiten schaft>schaften"
    " ion>ionen tät>täten ik>iken ur>uren nz>nzen ei>eien in>innen,ine nis>nisse ium>ien,iums"
    " um>ume,en us>en,usse a>as,en o>os i>is y>ys",
    "fr": ">s s>s x>x z>z al>aux ail>ails,aux au>aux eu>eux ou>ous,oux",
    "es": ">es a>as e>es o>os z>ces ón>ones és>eses",
    "pt": ">s r>res z>zes m>ns al>ais el>eis ol>óis il>is ão>ões,ãos,ães",
    "it": "o>i a>e,i e>i io>i ca>che ga>ghe co>ci,chi go>ghi",
    "ro": ">i,e,uri ă>e,i e>i ie>ii u>i,e",
    "nl": ">en,s e>en,es er>ers el>els heid>heden a>a's o>o's",
    "sv": _NORDIC + " a>or",
    "da": _NORDIC,
    "no": _NORDIC,
    "pl": ">y,i,e a>y,i,e o>a e>a",
    "cs": ">y,i,e a>y o>a",
    "ru": ">ы,и а>ы,и я>и о>а е>я ь>и й>и",
    "uk": ">и,і а>и,і я>і о>а ь>і",
    "tr": ">ler,lar",
    "ko": ">들",
}
_NORDIC_CASES = ">en,et,n,t,s,ens,ets,ene,erne,erna,arna,na a>orna"
_RUSSIAN_CASES = (
    ">а,у,ом,е,ов,ам,ами,ах а>е,у,ой,ам,ами,ах я>е,ю,ей,й,ям,ями,ях о>у,ом,е,ам,ами,ах"
    " е>ю,ем,и,й,ям,ями,ях ь>я,ю,ем,ью,е,ей,ям,ями,ях ый>ого,ому,ым,ом,ая,ое,ые,ых,ыми"
    " ой>ого,ому,ым,ом,ые,ых,ыми ий>ого,ому,им,ом,ие,их,ими ая>ой,ую,ые,ых,ым,ыми"
)
# Case and gender.
_DECLENSIONS = {
    "de": ">n,ns,es,em,ens,ern",
    "fr": ">e,es eux>euse,euses if>ive,ives el>elle,elles en>enne,ennes er>ère,ères",
    "es": "o>a,as",
    "pt": "o>a,as",
    "it": "o>a,e",
    "ro": ">ul,ului,ii,ilor,ele,elor,urile,urilor,l,le,lui,lor,a,ă ă>a,ei,ii,ele,elor,ile,ilor"
    " ie>ia,iei,iile,iilor",
    "nl": ">e",
    "sv": _NORDIC_CASES,
    "da": _NORDIC_CASES,
    "no": _NORDIC_CASES,
    "pl": ">a,u,owi,em,ie,ów,om,ami,ach a>ę,ą,ie,om,ami,ach,ej,ych o>u,em,ie,om,ami,ach"
    " y>ego,emu,ym,a,e,ych,ymi",
    "cs": ">a,u,em,ě,ů,ům,ech a>u,ou,ě,e,ám,ách,ami o>u,em,ě,ům,ech ý>ého,ému,ém,ým,á,é,ých",
    "ru": _RUSSIAN_CASES,
    "uk": ">а,у,ом,ові,ів,ам,ами,ах а>у,ою,ам,ами,ах я>ю,ею,єю,ї,ям,ями,ях о>у,ом,і,ам,ами,ах",
    "tr": ">i,ı,u,ü,e,a,de,da,den,dan,in,ın,un,ün,yi,yı,ye,ya,nin,nın,si,sı,leri,ları",
    "ko": ">은,는,이,가,을,를,의,에,에서,에게,로,으로,와,과,도,만,들은,들이,들을,들의",
}
# These count in a translation only: in a source, "training" is not the term "train". They change
# the end of a word, so they are never applied to a name or a German noun.
_CONJUGATIONS = {
    "en": ">ed,ing e>ed,ing y>ied",
    "de": "en>e,t,st,et,est,te,ten,ete,eten rn>re,rt,rst,rte,rten ln>le,lt,lst,lte,lten",
    "fr": "er>e,es,ent,ez,ons,ait,aient,ant,é,ée,és,ées",
    "es": "ar>o,a,as,an,amos,ó,ado,ando er>o,e,es,en,emos,ió,ido ir>o,e,es,en,imos,ió,ido",
}
_PHRASE_ADJECTIVE = "e>en,em,er,es er>e,en,em,es es>e,en,em,er"  # as in "letztes Jahr"
_NOT_PLURALS = {"en": {"news", "goods", "means", "besides", "lens", "does", "arms", "customs"}}
_MIN_BASE = 3
_LAST_BACK_VOWEL = re.compile(r"(?<![eaou])(au|[aou])(?=[^aeiouyäöü]+(?:e[lnr])?$)")
_UMLAUTS = {"a": "ä", "o": "ö", "u": "ü", "au": "äu"}
_NO_UMLAUTS = str.maketrans("äöü", "aou")
_LINK = re.compile(r"\w{1,2}$|\w['’]|(?:des|aux|del\w*|por|para|pour|sur|par|con|per)$")


@cache
def _rules(*tables: str) -> _Rules:
    groups = (group.split(">") for table in tables for group in table.split())
    return [(base, ending) for base, endings in groups for ending in endings.split(",")]


def _applied(word: str, rules: _Rules) -> Iterator[str]:
    return (word.removesuffix(base) + ending for base, ending in rules if word.endswith(base))


def has_tables(language: Language) -> bool:
    return language.code in _PLURALS


@cache
def _by_last_letter(code: str) -> dict[str, _Rules]:
    rules: dict[str, _Rules] = {}
    phrase = _PHRASE_ADJECTIVE * (code == "de")
    for base, ending in _rules(_PLURALS.get(code, ""), _DECLENSIONS.get(code, ""), phrase):
        rules.setdefault(ending[-1], []).append((ending, base))
    return rules


def bases(word: str, language: Language) -> list[str]:
    """The words of which the lower-case `word` may be an inflection."""
    code = language.code
    if word in _NOT_PLURALS.get(code, ()):
        return []
    found = list(_applied(word, _by_last_letter(code).get(word[-1:], [])))
    if code == "de" and not word.isascii():
        found += [
            one.translate(_NO_UMLAUTS) for one in (word, *found) if one.endswith("n") or one != word
        ]
    shortest = 1 if code == "ko" else _MIN_BASE
    return [base for base in dict.fromkeys(found) if len(base) >= shortest and base != word]


def plurals(word: str, language: Language) -> list[str]:
    """Those that the word's ending allows. German has several, and only use tells them apart."""
    if len(word) > 1 and word.isupper():
        return [word + "s"] if language.code in ("en", "de") else [word]
    rules = [rule for rule in _rules(_PLURALS.get(language.code, "")) if word.endswith(rule[0])]
    longest = max((len(base) for base, _ in rules), default=0)
    found = list(_applied(word, [rule for rule in rules if len(rule[0]) == longest]))
    if language.code == "de" and not longest and (mutated := _with_umlaut(word)) != word:
        found += [mutated + "e", mutated + "er"]
    return found or [word]


def _with_umlaut(word: str) -> str:
    return _LAST_BACK_VOWEL.sub(lambda vowel: _UMLAUTS[vowel[0]], word)


def inflections(word: str, language: Language, *, plural: bool, before_noun: bool) -> list[str]:
    """The forms that count as `word` in a translation, itself first.

    An ending may always be added. The word's own letters change only in a verb, in a declined
    word of a phrase, or where the source had a plural.
    """
    code = language.code
    rules = _rules(_PLURALS.get(code, ""), _DECLENSIONS.get(code, ""))
    if code in ("en", "de") and not plural:
        rules = [(base, ending) for base, ending in rules if ending.startswith(base)]
    if word.islower():
        phrase = _PHRASE_ADJECTIVE * (code == "de" and before_noun)
        rules = rules + _rules(phrase or _CONJUGATIONS.get(code, ""))
    forms = [word, *_applied(word, rules)]
    if code == "de" and plural and (mutated := _with_umlaut(word)) != word:
        forms += [mutated + ending for ending in ("", "n", "e", "en", "er", "ern")]
    return list(dict.fromkeys(forms))


def plural_phrases(term: str, language: Language) -> list[str]:
    """As in "heat pumps", "Grippen von 1918", "essais cliniques" and "pompes à chaleur"."""
    words = term.split(" ")
    if language.code in ("fr", "es", "pt", "it", "ro") and len(words) > 1:
        count = next((at for at in range(1, len(words)) if _LINK.match(words[at])), len(words))
        agreeing = [plurals(word, language)[0] if word.isalpha() else word for word in words]
        return [" ".join(agreeing[:count] + words[count:])]
    nouns = [at for at, word in enumerate(words) if word[0].isupper() and language.code == "de"]
    head = nouns[0] if nouns else len(words) - 1
    if not words[head][-1].isalpha():
        return [term]
    return [
        " ".join([*words[:head], form, *words[head + 1 :]])
        for form in plurals(words[head], language)
    ]
