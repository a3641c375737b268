"""Conjugates a target verb with ablaut, and finds the inflectional slot of a word."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from earspan.languages import Language
from earspan.terms.lexicon import get_lemma

_INFINITIVE_ENDINGS = {
    "de": ("en", "rn", "ln", "sein", "tun"),
    "fr": ("er", "ir", "re"),
    "es": ("ar", "er", "ir"),
    "it": ("are", "ere", "ire"),
    "pt": ("ar", "er", "ir"),
}
CONJUGATED_LANGUAGES = _INFINITIVE_ENDINGS.keys()
_REFLEXIVE = re.compile(r"sich |se |s['’]")
_FINITE_TENSES = (
    "present", "preterite", "imperfect", "future", "conditional", "subjunctive_present",
    "past_historic", "konjunktiv1", "konjunktiv2", "imperative",
)  # fmt: skip
_PARTICIPLE_ENDINGS = {
    "de": ("e", "en", "em", "er", "es"),
    "fr": ("e", "s", "es"),
    "es": ("a", "os", "as"),
    "it": ("a", "i", "e"),
    "pt": ("a", "os", "as"),
}
_MAX_ENDING_LENGTH = 7


class Slot(NamedTuple):
    tense: str  # an attribute of ablaut's table
    variant: int = 0  # the index of the person, or of a participle's ending


INFINITIVE = Slot("infinitive")
ZU_INFINITIVE = Slot("zu_infinitive")
PAST_PARTICIPLE = Slot("past_participle")


@dataclass(frozen=True, eq=False)
class Verb:
    infinitive: str  # without a reflexive pronoun or a `complement`
    forms: dict[Slot, str]  # as at the end of a German clause: "abbucht"
    main_clause_forms: dict[Slot, str]  # German finite forms without the `particle`: "bucht"
    particle: str  # German: "ab" or "zur Verfügung"
    complement: str  # Romance: " à jour"
    is_reflexive: bool


@lru_cache(maxsize=4096)
def parse_verb(term: str, language: Language) -> Verb | None:
    """Return the conjugation of `term` if it is an infinitive, alone or in a phrase."""
    reflexive = _REFLEXIVE.match(term)
    infinitive, complement = term[reflexive.end() if reflexive else 0 :], ""
    if language.code != "de":
        infinitive, space, rest = infinitive.partition(" ")
        complement = space + rest
    head = infinitive.rpartition(" ")[2]
    is_word = head.isalpha() and head.islower()
    if not is_word or not head.endswith(_INFINITIVE_ENDINGS.get(language.code, ())):
        return None
    verb = _conjugate(infinitive, language.code, complement, is_reflexive=bool(reflexive))
    return verb if verb and (reflexive or _is_verb(head, language.code)) else None


def _conjugate(
    infinitive: str, language_code: str, complement: str = "", *, is_reflexive: bool = False
) -> Verb | None:
    import ablaut  # type: ignore[import-untyped]

    try:
        table = ablaut.conjugate(infinitive, language_code)
    except ValueError:
        return None
    forms, main_clause_forms = {INFINITIVE: infinitive}, {}
    particle = table.present[0].partition(" ")[2] if language_code == "de" else ""
    prefix = infinitive[: len(particle) + (" " in infinitive)]
    # ablaut splits these verbs, although they stay whole in their usual sense.
    is_inseparable = particle == "über" or infinitive == "unterschreiben"
    for tense in _FINITE_TENSES:
        for person, form in enumerate(getattr(table, tense, None) or ()):
            if form:
                finite = form.partition(" ")[0]
                main_clause_forms[Slot(tense, person)] = prefix * is_inseparable + finite
                forms[Slot(tense, person)] = prefix + finite
    for tense in ("zu_infinitive", "present_participle", "gerund", "past_participle"):
        if form := getattr(table, tense, None):
            forms[Slot(tense)] = form
    if is_inseparable:
        forms[PAST_PARTICIPLE] = forms[PAST_PARTICIPLE].replace(f"{particle}ge", particle, 1)
        forms[ZU_INFINITIVE], particle = f"zu {infinitive}", ""
    particle = re.sub(r"^wieder(?=\w)", "wieder ", particle)  # "stellt ... wieder her"
    if participle := forms.get(PAST_PARTICIPLE):
        stem = participle if language_code in ("de", "fr") else participle[:-1]
        for index, ending in enumerate(_PARTICIPLE_ENDINGS[language_code], 1):
            form = stem if ending == "s" and stem.endswith("s") else stem + ending
            forms[Slot(PAST_PARTICIPLE.tense, index)] = form
    return Verb(infinitive, forms, main_clause_forms, particle, complement, is_reflexive)


@lru_cache(maxsize=4096)
def _is_verb(word: str, language_code: str) -> bool:
    """ablaut also conjugates "offen" and "panier", so the dictionary has to confirm the forms."""
    verb = _conjugate(word, language_code)
    if not verb:
        return False
    slots = (PAST_PARTICIPLE, Slot("preterite", 2), Slot("imperfect", 2), Slot("future", 2))
    forms = [verb.forms[slot] for slot in slots if slot in verb.forms]
    if any(get_lemma(form, language_code) == word for form in forms if form != word):
        return True
    # Technical verbs are often unlisted, or listed without their forms.
    if language_code == "de":
        return not get_lemma(word, "de") or bool(verb.particle and get_lemma(forms[0], "de"))
    is_regular = word.endswith(_INFINITIVE_ENDINGS[language_code][0]) and not word.endswith("ier")
    return is_regular and not any(get_lemma(word + plural, language_code) for plural in ("s", "es"))


def find_slots(word: str, language: Language) -> Iterator[tuple[Verb, Slot]]:
    """Yield each reading of the lower-case `word` as a verb form, the most common tenses first."""
    lemma = get_lemma(word, language.code) or word
    infinitives = [lemma, get_lemma(lemma, language.code) or lemma, word]
    # The dictionary has one lemma for each word: a noun for "compte", an adjective for "erledigt".
    if language.code == "de":
        stem = re.sub(r"e?t$", "en", word)
        guesses = (stem, stem.replace("ge", "", 1))
        infinitives += [guess for guess in guesses if get_lemma(guess, "de")]
    else:
        for length in range(len(word), max(len(word) - _MAX_ENDING_LENGTH, 2), -1):
            infinitive = word[:length] + _INFINITIVE_ENDINGS[language.code][0]
            if get_lemma(infinitive, language.code):
                infinitives.append(infinitive)
    for infinitive in dict.fromkeys(infinitives):
        if verb := parse_verb(infinitive, language):
            for slot, form in verb.forms.items():
                if form.removeprefix("zu ") == word:
                    yield verb, slot
