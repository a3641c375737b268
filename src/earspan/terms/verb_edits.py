"""Replaces a translation's verb with a glossary's verb, in the same tense and person."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from earspan.languages import Language
from earspan.terms.conjugation import (
    INFINITIVE,
    PAST_PARTICIPLE,
    ZU_INFINITIVE,
    Slot,
    Verb,
    find_slots,
    parse_verb,
)
from earspan.terms.selection import VerbForm

_AUXILIARIES = {
    "de": "haben sein werden können müssen sollen wollen dürfen mögen lassen",
    "fr": "avoir être",
    "es": "haber ser estar",
    "it": "avere essere",
    "pt": "ter ser estar",
}
_PERSONS = {"ich": 0, "du": 1, "je": 0, "j": 0, "tu": 1}
_THIRD_SINGULAR = 2
_PARTICIPLE_SOURCES = (VerbForm.PASSIVE, VerbForm.PERFECT, VerbForm.PAST)
_WORD = re.compile(r"\w+")
_CLAUSE_BOUNDARY = re.compile(r"[,.:](?!\d)|[;!?\"„“”«»()]| [–-] ")
_GERMAN_COORDINATION = re.compile(r" (?:und|oder) (\w+)")
_GERMAN_SUBORDINATOR = re.compile(
    r"(?i)wenn|weil|dass|ob|obwohl|bevor|nachdem|während|falls|sobald|als|da|bis|damit|wer|was"
)
_GERMAN_PARTICLE = re.compile(
    r" (?:ab|an|auf|aus|bei|dar|durch|ein|fest|fort|frei|he(?:r|rab|raus|runter)|hin|hinzu|hoch"
    r"|los|mit|nach|statt|teil|um|vor|weg|weiter|zu|zurück|zusammen)$"
)
_MIN_VERB_LENGTH = 5  # a shorter word after the subject may be a pronoun, such as "leur"
_FRENCH_SUBJECTS = {
    "je": 0, "tu": 1, "il": 2, "elle": 2, "on": 2, "nous": 3, "vous": 4, "ils": 5, "elles": 5,
}  # fmt: skip
_FRENCH_SUBJECT = re.compile(
    rf"(?i)(?:^\W*|, |\b(?:et|mais|si|que|quand) )({'|'.join(_FRENCH_SUBJECTS)}) "
    r"(?:ne )?(?:l[ea] |les )?$"
)
_FRENCH_PRONOUNS = ("me ", "te ", "se ", "nous ", "vous ", "se ")
_FRENCH_REFLEXIVE = re.compile(r"(?i)\b(?:[mts]e |[mts]['’]|\w+ (?:ne )?[nv]ous )(?:\w+ ){0,2}$")
_FRENCH_PERFECT = re.compile(r"(?i)\b(j['’]ai|as|a|avons|avez|ont) $")
_FRENCH_REFLEXIVE_PERFECTS = {
    "j'ai": "je me suis", "as": "t'es", "a": "s'est", "avons": "nous sommes",
    "avez": "vous êtes", "ont": "se sont",
}  # fmt: skip


class Edit(NamedTuple):
    start: int
    end: int
    text: str
    keeps_rest: bool = True  # False if the text after `end` depends on the replaced verb


def is_main_verb(word: str, language: Language) -> bool:
    return any(find_slots(word, language)) and not _is_auxiliary(word, language)


def _is_auxiliary(word: str, language: Language) -> bool:
    verbs = (parse_verb(name, language) for name in _AUXILIARIES[language.code].split())
    return any(verb and word in verb.forms.values() for verb in verbs)


def guess_form(verb: Verb, source_form: VerbForm, language: Language) -> str | None:
    """Return the form of `verb` that suits the English `source_form`; None for the infinitive."""
    slot = None
    if source_form in _PARTICIPLE_SOURCES:
        slot = PAST_PARTICIPLE
    elif source_form == VerbForm.THIRD_PERSON and not verb.particle:
        slot = Slot("present", _THIRD_SINGULAR)
    return verb.forms[slot] + verb.complement if slot in verb.forms else None


def replace_verb(
    text: str, start: int, end: int, verb: Verb, source_form: VerbForm, language: Language
) -> Edit | None:
    """Return the edit that puts `verb` in the slot of the verb `text[start:end]`.

    A split German verb gets only its finite part here; `add_particle` completes it.
    """
    slots = [slot for _, slot in find_slots(text[start:end].lower(), language)]
    clause_start = max(
        (mark.end() for mark in _CLAUSE_BOUNDARY.finditer(text, 0, start)), default=0
    )
    before = _WORD.findall(text[clause_start:start].lower())
    if language.code == "de":
        is_first_clause = not text[:clause_start].rstrip().endswith(",")
        clause = _GermanClause(text, start, end, before, is_first_clause)
        return _replace_german(clause, slots, verb, source_form, language)
    has_auxiliary = any(_is_auxiliary(word, language) for word in before[-3:])
    participles = [slot for slot in slots if slot.tense == PAST_PARTICIPLE.tense]
    slot = participles[0] if participles and has_auxiliary else _choose_slot(slots, before)
    if slot not in verb.forms:
        return None
    edit = Edit(start, end, verb.forms[slot] + verb.complement)
    if verb.complement and text.startswith((" pas", "-"), end):
        return None
    if language.code == "fr" and verb.is_reflexive and source_form != VerbForm.PASSIVE:
        return _add_french_pronoun(text, edit, slot)
    return edit


def replace_french_predicate(
    text: str, start: int, end: int, verb: Verb, source_form: VerbForm, language: Language
) -> Edit | None:
    """Put the present tense in place of a word after a subject pronoun, such as a misspelt verb."""
    subject = _FRENCH_SUBJECT.search(text, 0, start)
    if language.code != "fr" or not subject or source_form in _PARTICIPLE_SOURCES:
        return None
    word = text[start:end]
    if len(word) < _MIN_VERB_LENGTH or _is_auxiliary(word, language):
        return None
    slot = Slot("present", _FRENCH_SUBJECTS[subject[1].lower()])
    if slot not in verb.forms or verb.complement:
        return None
    edit = Edit(start, end, verb.forms[slot])
    return _add_french_pronoun(text, edit, slot) if verb.is_reflexive else edit


def _choose_slot(slots: Sequence[Slot], before: Sequence[str]) -> Slot:
    """Of the readings in the first tense, return the one that fits the subject pronoun."""
    person = next((_PERSONS[word] for word in reversed(before) if word in _PERSONS), None)
    preferred = Slot(slots[0].tense, _THIRD_SINGULAR if person is None else person)
    return preferred if preferred in slots else slots[0]


def _add_french_pronoun(text: str, edit: Edit, slot: Slot) -> Edit | None:
    if _FRENCH_REFLEXIVE.search(text, 0, edit.start) or text.startswith("-", edit.end):
        return edit
    if perfect := _FRENCH_PERFECT.search(text, 0, edit.start):
        auxiliary = _FRENCH_REFLEXIVE_PERFECTS[perfect[1].lower().replace("’", "'")]
        return Edit(perfect.start(), edit.end, f"{auxiliary} {edit.text}")
    if slot == INFINITIVE or "participle" in slot.tense or not _WORD.search(text, 0, edit.start):
        return None
    pronoun = _FRENCH_PRONOUNS[slot.variant]
    if edit.text[0] in "aeéiou" and pronoun.endswith("e "):
        pronoun = pronoun[0] + "'"
    return edit._replace(text=pronoun + edit.text)


class _GermanClause(NamedTuple):
    text: str
    start: int  # of the verb
    end: int
    before: list[str]  # the clause's words before the verb, in lower case
    is_first: bool  # False after a comma


def _replace_german(
    clause: _GermanClause, slots: list[Slot], verb: Verb, source_form: VerbForm, language: Language
) -> Edit | None:
    text, start, end, before, is_first = clause
    if before[:1] in (["und"], ["aber"], ["oder"], ["denn"]):  # these do not affect word order
        before, is_first = before[1:], True
    rest = text[end : _find_clause_end(text, end, language)]
    after = _WORD.findall(rest)
    is_final = all(_is_auxiliary(word, language) or word == "zu" for word in after)
    has_auxiliary = any(_is_auxiliary(word, language) for word in [*before, *after[:1]])
    if is_final and has_auxiliary and INFINITIVE not in slots:
        slots = [*slots, PAST_PARTICIPLE]  # ablaut may not know this participle
    if before[-1:] == ["zu"] and INFINITIVE in slots:
        return Edit(text.lower().rindex("zu", 0, start), end, verb.forms[ZU_INFINITIVE])
    from_participle = source_form in _PARTICIPLE_SOURCES
    is_participle = from_participle or (is_final and INFINITIVE not in slots)
    allows_participle = has_auxiliary or (is_final and not is_first)
    if PAST_PARTICIPLE in slots and is_participle and allows_participle:
        return Edit(start, end, verb.forms[PAST_PARTICIPLE])
    follows_subject = before in (["wir"], ["sie"])
    if INFINITIVE in slots and (has_auxiliary or (is_final and not follows_subject)):
        return Edit(start, end, verb.infinitive)
    finite_slots = [slot for slot in slots if slot in verb.main_clause_forms]
    slot = _choose_slot(finite_slots or slots, [*before, *after[:1]])
    if source_form == VerbForm.PAST and slot.tense == "present":
        slot = Slot("preterite", slot.variant)
    if slot not in verb.forms:
        return None
    is_subordinate = len(before) > 1 and (not is_first or _GERMAN_SUBORDINATOR.fullmatch(before[0]))
    if not finite_slots or (is_final and is_subordinate):
        return Edit(start, end, verb.forms[slot])
    # The model drops the old verb's particle and adds a reflexive pronoun if it decodes anew.
    has_stale_particle = _GERMAN_PARTICLE.search(rest) and not verb.particle
    keeps_rest = not has_stale_particle and not verb.is_reflexive
    return Edit(start, end, verb.main_clause_forms[slot], keeps_rest)


def add_particle(text: str, finite_end: int, verb: Verb, language: Language) -> Edit:
    """Return the edit that closes the clause of the finite form that ends at `finite_end`."""
    end = _find_clause_end(text, finite_end, language)
    wrong_particle = _GERMAN_PARTICLE.search(text, finite_end, end)
    return Edit(wrong_particle.start() + 1 if wrong_particle else end, end, verb.particle)


def add_final_verb(
    text: str, word_end: int, verb: Verb, source_form: VerbForm, language: Language
) -> Edit | None:
    """Complete a German clause such as "Wir haben die", if an auxiliary ends at `word_end`."""
    if language.code != "de" or not _is_auxiliary(_WORD.findall(text, 0, word_end)[-1], language):
        return None
    end = _find_clause_end(text, word_end, language)
    slot = PAST_PARTICIPLE if source_form in _PARTICIPLE_SOURCES else INFINITIVE
    return Edit(end, end, verb.forms[slot])


def _find_clause_end(text: str, start: int, language: Language) -> int:
    boundary = _CLAUSE_BOUNDARY.search(text, start)
    end = boundary.start() if boundary else len(text)
    for coordination in _GERMAN_COORDINATION.finditer(text, start, end):
        word = coordination[1]
        is_verb = word.islower() and any(
            slot in verb.main_clause_forms for verb, slot in find_slots(word, language)
        )
        if is_verb or word in ("ich", "er", "sie", "Sie", "es", "wir", "dann"):
            return coordination.start()
    return max(len(text[:end].rstrip()), start)
