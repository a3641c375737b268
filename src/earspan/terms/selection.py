"""Selects the forms of a glossary entry that fit its use in an English sentence."""

from enum import StrEnum, auto
from typing import NamedTuple

from earspan.languages import Language
from earspan.terms import modifiers, syntax
from earspan.terms.conjugation import CONJUGATED_LANGUAGES, parse_verb
from earspan.terms.context import Context
from earspan.terms.entry import Entry
from earspan.terms.idioms import find_idiom
from earspan.terms.lexicon import get_english_lemmas, get_english_verb_lemmas
from earspan.terms.part_of_speech import ADJECTIVE, NOUN, VERB, get_parts_of_speech, has_only_nouns


class VerbForm(StrEnum):
    BASE = auto()
    THIRD_PERSON = auto()
    GERUND = auto()
    PAST = auto()
    PERFECT = auto()  # a participle after "have"
    PASSIVE = auto()  # a participle after "be"


class Selection(NamedTuple):
    entry: Entry
    verb_form: VerbForm | None = None
    skip_reason: str = ""


def select_forms(
    entry: Entry, context: Context, target: Language, *, conjugated: bool
) -> Selection:
    """Return `entry` without the forms that clearly do not fit `context`.

    `conjugated` says that the match is an -ed, -ing or irregular form of the entry's source.
    """
    parts = get_parts_of_speech(entry, target)
    if not any(parts) or not context.words:
        return Selection(entry)
    if syntax.is_name(context):
        return _skip_entry(entry, "part of a name") if conjugated else Selection(entry)
    if idiom := find_idiom(context):
        excluded, reason = {NOUN, VERB, ADJECTIVE}, f'part of the idiom "{idiom}"'
    elif conjugated and not _is_conjugated_verb(context):
        return _skip_entry(entry, "not used as a verb")
    elif conjugated:
        excluded, reason = set(parts) - {VERB}, ""
    elif NOUN in parts and (reason := _find_modifier_use(entry, context, target)):
        excluded = {NOUN, VERB}
    else:
        excluded, reason = _find_excluded_parts(context, set(parts))
    kept = [index for index, part in enumerate(parts) if part not in excluded]
    if not kept:
        return _skip_entry(entry, reason)
    forms = tuple(_normalize_form(entry.forms[index], parts[index], target) for index in kept)
    is_verb = parts[kept[0]] == VERB
    return Selection(
        Entry(entry.source, forms, entry.banned), _get_verb_form(context) if is_verb else None
    )


def _normalize_form(form: str, part: str, target: Language) -> str:
    """A title-case glossary has "Speichern" for the verb "speichern"."""
    lowered = form[0].lower() + form[1:]
    is_capitalized_verb = part == VERB and not parse_verb(form, target)
    return lowered if is_capitalized_verb and parse_verb(lowered, target) else form


def _skip_entry(entry: Entry, reason: str) -> Selection:
    return Selection(Entry(entry.source, ()), skip_reason=reason)


def _find_modifier_use(entry: Entry, context: Context, target: Language) -> str:
    """Return the skip reason if the match is a unit or an adjective, else ""."""
    if len(context.words) != 1:
        return ""
    has_unit_names = target.code in CONJUGATED_LANGUAGES
    if has_unit_names and modifiers.is_unit_misread(context, entry.source, entry.forms):
        return "used as a unit"
    if modifiers.is_used_as_adjective(context) and has_only_nouns(entry, target):
        return "used as an adjective"
    return ""


def _find_excluded_parts(context: Context, parts: set[str]) -> tuple[set[str], str]:
    """Only rules that can exclude one of `parts` run, because each may delay a stream."""
    if VERB in parts and syntax.is_used_as_noun(context):
        return {VERB}, "used as a noun"
    may_be_verb = len(context.words) == 1 or syntax.is_phrasal_verb(context.words)
    if parts & {NOUN, ADJECTIVE} and may_be_verb and syntax.is_used_as_verb(context):
        return {NOUN, ADJECTIVE}, "used as a verb"
    return set(), ""


def _is_conjugated_verb(context: Context) -> bool:
    """A form that is also a noun ("training", "left") needs evidence that it is a verb."""
    if syntax.is_used_as_noun(context):
        return False
    if "NOUN" in get_english_lemmas(context.words[0]) or context.words[0].endswith("ing"):
        return syntax.is_used_as_verb(context) or syntax.is_passive(context)
    return True


def _get_verb_form(context: Context) -> VerbForm:
    word = context.words[0]
    lemmas = get_english_verb_lemmas(word)
    is_inflected = bool(lemmas) and word not in lemmas
    if is_inflected and word.endswith("ing"):
        return VerbForm.GERUND
    if word.endswith("s") and (is_inflected or not lemmas):
        return VerbForm.THIRD_PERSON
    if syntax.is_passive(context):
        return VerbForm.PASSIVE
    if syntax.is_perfect(context):
        return VerbForm.PERFECT
    return VerbForm.PAST if is_inflected else VerbForm.BASE
