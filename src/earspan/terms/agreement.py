"""Makes the words before a term agree with it, where the model has not.

A model that copies a German or French noun from its source often guesses the article. A forced term
may also need "l'" for "le", or "an" for "a".
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from earspan.languages import Language
from earspan.terms.genders import FEMININE, MASCULINE, NEUTER, PLURAL, known_gender


class Rewording(NamedTuple):
    start: int  # in the text; it runs from here to the end of the term
    options: list[str]


# Rows are masculine, feminine, neuter and plural; columns nominative, accusative, dative, genitive.
_NOMINATIVE, _ACCUSATIVE, _DATIVE, _GENITIVE = range(4)
_ARTICLES = [row.split() for row in ("der den dem des", "die die der der", "das das dem des")]
_ARTICLES += [["die", "die", "den", "der"]]
_STRONG = [row.split() for row in ("er en em es", "e e er er", "es es em es", "e e en er")]
_DETERMINER = re.compile(
    r"(?P<article>d(?:e[rnms]|ie|as))|(?P<strong>dies|je[dn]|welch)e[rnms]?"
    r"|(?P<mixed>[kmds]?ein|ihr|unser)(?:e[rnms]?)?"
)
_CONTRACTIONS = {
    "am": "an dem", "ans": "an das", "beim": "bei dem", "im": "in dem", "ins": "in das",
    "vom": "von dem", "zum": "zu dem", "zur": "zu der",
}  # fmt: skip
_GOVERNED = {
    preposition: cases
    for prepositions, cases in (
        ("durch für gegen ohne um", {_ACCUSATIVE}),
        ("aus außer bei gegenüber mit nach seit von zu", {_DATIVE}),
        ("an auf hinter in neben über unter vor zwischen", {_ACCUSATIVE, _DATIVE}),
        ("angesichts aufgrund außerhalb innerhalb trotz wegen", {_GENITIVE}),
    )
    for preposition in prepositions.split()
}
_ADJECTIVE = re.compile(r"([a-zäöüß-]{3,}?)e[rnms]?")
_ADVERB = re.compile(r"sehr|ganz|so|besonders|und|[a-zäöüß]+(?:ig|lich|isch|iv|al)")
_GENITIVE_PHRASE = re.compile(r"\b(?:des|[kmds]?eines|ihres|unseres) (?:[a-zäöüß]+en )*\w+$")
_MARK_BEFORE_WORD = re.compile(r"(?<![^ ])[^\w ](?=\w)")  # such as a quotation mark
_MAX_BETWEEN = 4  # words between a determiner and its noun
_FRENCH_VOWEL = re.compile(r"[aeiouàâéèêîôœ]|h(?:ab|er|eu|ist|om|ô|osp|um|y)", re.IGNORECASE)
_FRENCH_ELISIONS = {
    "le ": "l'", "la ": "l'", "de ": "d'", "que ": "qu'", "se ": "s'", "ne ": "n'", "ce ": "cet ",
    "du ": "de l'", "de la ": "de l'", "au ": "à l'", "à la ": "à l'",
    "je ": "j'", "me ": "m'", "te ": "t'", "ma ": "mon ", "ta ": "ton ", "sa ": "son ",
}  # fmt: skip
_FRENCH_GENDERS = [
    ("le ", "la ", "l'"), ("un ", "une "), ("ce ", "cette ", "cet "), ("du ", "de la ", "de l'"),
    ("au ", "à la ", "à l'"), ("mon ", "ma "), ("ton ", "ta "), ("son ", "sa "),
]  # fmt: skip
# Adjectives that precede their noun: masculine, feminine, and masculine before a vowel.
_FRENCH_ADJECTIVES = [
    ("nouveau", "nouvelle", "nouvel"), ("beau", "belle", "bel"), ("vieux", "vieille", "vieil"),
    ("bon", "bonne"), ("mauvais", "mauvaise"), ("petit", "petite"), ("grand", "grande"),
    ("gros", "grosse"), ("premier", "première"), ("dernier", "dernière"), ("seul", "seule"),
    ("prochain", "prochaine"), ("meilleur", "meilleure"), ("autre", "autre"), ("même", "même"),
    ("propre", "propre"),
]  # fmt: skip
_LAST_WORD = re.compile(r"(?<![\w'’-])(?:(?:de|à) (?=la |l['’]))?\w+(?: |['’])$", re.IGNORECASE)


def reword(
    before: str,
    term: str,
    language: Language,
    gender: Callable[[str], int | None],
    replaced: str = "",
) -> Rewording | None:
    """`term` stands right after `before`, perhaps in the place of the word `replaced`.

    `gender` is asked about German and French nouns.
    """
    if language.code == "de":
        return _german(before, term, gender, known_gender(replaced))
    last = _LAST_WORD.search(before[-12:])
    if not last or not term[0].isalpha() or term[:2].isupper():
        return None
    word = last[0].lower().replace("’", "'")
    options = []
    if language.code == "fr" and term.islower():
        for forms in _FRENCH_ADJECTIVES:
            if word.strip() in forms:
                return _reword_french_adjective(before, forms, term, language, gender)
    if language.code == "fr" and _FRENCH_VOWEL.match(term):
        options = [short for full, short in _FRENCH_ELISIONS.items() if full == word]
    elif language.code == "fr" and term[0].lower() not in "hy":
        options = [full for full, short in _FRENCH_ELISIONS.items() if short == word]
        pair = next((pair for pair in _FRENCH_GENDERS if word in pair), None)
        if pair and term.islower() and (own := gender(term.split(" ")[0])) in (MASCULINE, FEMININE):
            options = list({pair[own or 0]} - {word})
    elif language.code == "en" and word in ("a ", "an ") and not re.match("(?i)[uh]|eu|one", term):
        options = list({"an " if term[0].lower() in "aeio" else "a "} - {word})
    phrases = [_cased_like(last[0], option) + term for option in options]
    return Rewording(len(before) - len(last[0]), phrases) if phrases else None


def _reword_french_adjective(
    before: str,
    forms: tuple[str, ...],
    term: str,
    language: Language,
    get_gender: Callable[[str], int | None],
) -> Rewording | None:
    """`before` ends with one of an adjective's `forms`. Its determiner has to agree too."""
    gender = get_gender(term.split(" ")[0])
    if gender is None or gender == PLURAL:
        return None
    written = re.findall(r"\w+", before)[-1]
    start = len(before) - len(written) - 1
    adjective = forms[gender]
    if gender == MASCULINE and len(forms) > 2 and _FRENCH_VOWEL.match(term):
        adjective = forms[2]
    if determiner := reword(before[:start], f"{adjective} {term}", language, lambda _: gender):
        return determiner
    if adjective == written.lower():
        return None
    return Rewording(start, [f"{_cased_like(written, adjective)} {term}"])


def has_wrong_french_modifier(
    before: str, noun: str, get_gender: Callable[[str], int | None]
) -> bool:
    """Whether a masculine default precedes `noun`, as in "mon commande" or "nouveau espace".

    Other determiners are trusted, because some nouns have both genders ("le poste", "la poste").
    """
    last_word = before[-10:].lower().split(" ")[-2:]
    if _FRENCH_VOWEL.match(noun):
        return last_word in (["nouveau", ""], ["beau", ""])
    if last_word not in (["mon", ""], ["ton", ""], ["son", ""]) or noun[0] in "hy":
        return False
    return noun.islower() and get_gender(noun.split(" ")[0]) == FEMININE


def _cased_like(old: str, new: str) -> str:
    return new[0].upper() + new[1:] if old[0].isupper() else new


class _Phrase(NamedTuple):
    """A German noun phrase up to its noun."""

    preposition: str  # that the determiner is contracted with, if any
    determiner: re.Match[str]
    between: list[str]

    def declined(self, gender: int, case: int) -> list[str]:
        kind, strong = self.determiner.lastgroup or "", _STRONG[gender][case]
        bare = kind == "mixed" and strong in ("er", "es") and gender in (MASCULINE, NEUTER)
        bare = bare and case != _GENITIVE
        determiner = self.determiner[kind] + strong * (not bare)
        if kind == "article":
            determiner = _ARTICLES[gender][case]
        short = gender != PLURAL and case <= (_ACCUSATIVE if gender != MASCULINE else _NOMINATIVE)
        ending = strong if bare else "e" if short else "en"
        stems = ((word, _ADJECTIVE.fullmatch(word)) for word in self.between)
        return [determiner, *(stem[1] + ending if stem else word for word, stem in stems)]

    def written(self, gender: int, case: int) -> str:
        determiner, *rest = self.declined(gender, case)
        start = f"{self.preposition} {determiner}".strip()
        contracted = (short for short, full in _CONTRACTIONS.items() if full == start)
        return " ".join([next(contracted, start), *rest])


def _german(
    before: str, term: str, gender_of: Callable[[str], int | None], old_gender: int | None
) -> Rewording | None:
    own = term.split(" ")
    head = next((at for at, word in enumerate(own) if word[0].isupper()), None)
    if head is None or not before.endswith(" "):
        return None
    # The term's own adjectives are declined too.
    words = _MARK_BEFORE_WORD.sub(" ", before).split(" ")[:-1] + own[:head]
    parsed = _parse(words, own=head)
    if not parsed:
        return None
    first, phrase = parsed
    previous = phrase.preposition or (words[first - 1].lower() if first else "")
    if phrase.determiner.lastgroup == "article" and previous.endswith(","):
        return None  # it may be a relative pronoun
    after_noun = first and words[first - 1][:1].isupper()
    possible = _GOVERNED.get(previous, set(range(_GENITIVE + bool(after_noun))))
    cases = _cases(phrase, possible, old_gender)
    if not previous and _NOMINATIVE in cases:  # a sentence seldom opens with its object
        cases = [_NOMINATIVE]
    gender = gender_of(own[head]) if cases else None
    if gender is None or (gender == PLURAL and phrase.determiner["mixed"] == "ein"):
        return None
    if any(phrase.declined(gender, case) == _as_read(phrase) for case in cases):
        return None
    options = dict.fromkeys(_cased_like(words[first], phrase.written(gender, one)) for one in cases)
    start = len(" ".join([*words[:first], ""])) if first else 0
    return Rewording(start, [" ".join([option, *own[head:]]) for option in options])


def _parse(words: list[str], own: int) -> tuple[int, _Phrase] | None:
    for first in range(len(words) - 1, max(len(words) - 2 - _MAX_BETWEEN, -1), -1):
        word = words[first].lower()
        preposition, _, article = _CONTRACTIONS.get(word, word).rpartition(" ")
        between = words[first + 1 :]
        if determiner := _DETERMINER.fullmatch(article):
            complete = not between or _ADJECTIVE.fullmatch(between[-1])
            inside = first >= len(words) - own  # the term brings its own article
            return (
                (first, _Phrase(preposition, determiner, between))
                if complete and not inside
                else None
            )
        if word in _GOVERNED or not (
            _ADJECTIVE.fullmatch(words[first]) or _ADVERB.fullmatch(words[first])
        ):
            return None
    return None


def _as_read(phrase: _Phrase) -> list[str]:
    return [phrase.determiner[0], *phrase.between]


def _cases(phrase: _Phrase, possible: set[int], old_gender: int | None) -> list[int]:
    """Those in which the model may have meant the phrase, by the best evidence that fits any."""
    read, known = _as_read(phrase), [] if old_gender is None else [old_gender]
    for genders, size in ((known, len(read)), (range(4), len(read)), (range(4), 1)):
        if cases := [
            case
            for case in sorted(possible)
            if any(phrase.declined(gender, case)[:size] == read[:size] for gender in genders)
        ]:
            return cases
    return []


def case_endings(phrase: str, *, plural: bool) -> list[str]:
    """Those that the German noun at the end of `phrase` may take, where "" is none."""
    if plural:
        return ["", "n"] if not phrase.endswith(("n", "s")) else [""]
    genitive = _GENITIVE_PHRASE.search(phrase) and not phrase.endswith(("us", "es", "ns"))
    return [""] if not genitive else ["es"] if phrase[-1] in "sßzx" else ["s", "es", "en", "n"]
