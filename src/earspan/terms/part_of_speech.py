"""The part of speech of a glossary entry's forms: as declared, or inferred from their spelling."""

import re
from functools import lru_cache

from earspan.languages import Language
from earspan.terms.conjugation import CONJUGATED_LANGUAGES, parse_verb
from earspan.terms.entry import Entry, folded
from earspan.terms.lexicon import get_english_lemmas, get_lemma

NOUN, VERB, ADJECTIVE = "noun", "verb", "adjective"
ANY = "any"  # declared for names: nothing is inferred, and the form is enforced in every use
_LABELS = {
    ANY: r"proper.*|propn|name|eigenname|nom propre",
    NOUN: r"n|nn|n[mf]|noun.*|subst.*|nomen|nom|sustantivo|sostantivo",
    VERB: r"v|vb|v[ti]|(phrasal )?verb([eo]|s| .*)?",
    ADJECTIVE: r"adj.*|aggettivo",
}
# Romance adjectives that have no feminine form of their own.
_ADJECTIVE_ENDING = re.compile(
    r"(?:ique|ble|vel|aire|ile?|ide|ième|ale?|[ae]nte|leve|verde|ple|rouge|jaune|calme)$"
)
_PARTICLE = re.compile(r"[ -](?:in|out|up|down|off|on|over|back)$")


@lru_cache(maxsize=256)
def parse_part_of_speech(label: str) -> str:
    """Return the constant for a termbase's `label`, such as "Noun" or "v."; else ""."""
    label = folded(label).strip("() .")
    return next((part for part, pattern in _LABELS.items() if re.fullmatch(pattern, label)), "")


@lru_cache(maxsize=4096)
def get_parts_of_speech(entry: Entry, target: Language) -> tuple[str, ...]:
    """Return NOUN, VERB, ADJECTIVE or "" for each form of an entry whose source is English."""
    declared = entry.parts_of_speech or ("",) * len(entry.forms)
    parts = []
    for form, part in zip(entry.forms, declared, strict=True):
        if form == entry.source or part == ANY:
            parts.append("")
        else:
            parts.append(part or infer_part_of_speech(entry.source, form, target))
    return tuple(parts)


def has_verb_form(entry: Entry, target: Language) -> bool:
    return VERB in get_parts_of_speech(entry, target)


@lru_cache(maxsize=4096)
def has_only_nouns(entry: Entry, target: Language) -> bool:
    """Whether no form that counts as NOUN could be an adjective, as "léger" is."""
    declared = entry.parts_of_speech or ("",) * len(entry.forms)
    rows = zip(entry.forms, declared, get_parts_of_speech(entry, target), strict=True)
    inferred = [form for form, label, part in rows if part == NOUN and not label]
    return not any(_may_be_adjective(entry.source, form, target) for form in inferred)


def _may_be_adjective(source: str, form: str, target: Language) -> bool:
    word = form.split(" ")[0].lower()
    if target.code == "de":  # in a title-case glossary, the capital shows nothing
        return source[0].isupper() and get_lemma(word + "es", "de") == word
    if _ADJECTIVE_ENDING.search(word):
        return True
    if word.endswith("ant"):
        return False
    if target.code == "fr":
        feminines = [word + "e", word + word[-1] + "e", word[:-2] + "ère", word[:-1] + "se"]
        feminines += [word[:-1] + "ve", word + "he"]
    else:
        feminines = [word.removesuffix("o") + "a"]
    return any(get_lemma(feminine, target.code) in (word, feminine) for feminine in feminines)


def infer_part_of_speech(source: str, form: str, target: Language) -> str:
    """Return "" unless the spelling of `form` and the English `source` agree on one."""
    if target.code not in CONJUGATED_LANGUAGES:
        return ""
    head = source.lower().replace("-", " ").split(" ")[0]
    lemmas = get_english_lemmas(head)
    may_be_verb = head in lemmas.get("VERB", ()) if lemmas else _has_past_tense(head)
    if target.code == "de":
        part = _infer_german(source, form, target, may_be_verb)
    else:
        part = _infer_romance(form, target, may_be_verb)
    if part in (VERB, ""):
        return part
    if part == NOUN and (not lemmas or "NOUN" in lemmas or _PARTICLE.search(source)):
        return NOUN
    return ADJECTIVE if source.lower() in lemmas.get("ADJ", ()) and may_be_verb else ""


def _has_past_tense(word: str) -> bool:
    """For words that LemmInflect does not list: "unsubscribe" is a verb, but "seven" is not."""
    return any(get_lemma(word + ending, "en") for ending in ("d", "ed", word[-1:] + "ed"))


def _infer_german(source: str, form: str, target: Language, may_be_verb: bool) -> str:
    if parse_verb(form, target):
        return VERB if may_be_verb else ""
    if form.islower():
        return ADJECTIVE
    # In a title-case glossary, "Save" and "Speichern" are a verb; "Race" and "Rennen" are not.
    is_title_case = source[0].isupper() and form[0].isupper()
    if is_title_case and may_be_verb and parse_verb(form[0].lower() + form[1:], target):
        return ""
    return NOUN


def _infer_romance(form: str, target: Language, may_be_verb: bool) -> str:
    form = form[0].lower() + form[1:]
    if verb := parse_verb(form, target):
        has_plural = get_lemma(verb.infinitive + "s", target.code) and target.code == "fr"
        is_also_noun = has_plural and form == verb.infinitive  # as "déjeuner" is
        return VERB if may_be_verb and not is_also_noun else ""
    words = re.split(r"[ '’-]", form)
    lemma = get_lemma(words[0], target.code) or words[0]
    is_pronoun = words[0] in ("se", "s", "vous", "nous") and len(words) > 1
    is_conjugated = lemma != words[0] and parse_verb(lemma, target) and len(words) == 1
    if target.code == "fr" and form.endswith("ant") and get_lemma(form + "s", "fr"):
        is_conjugated = False  # a participle with a plural, such as "voyant"
    return "" if is_pronoun or is_conjugated else NOUN
