"""Finds the edit that gives a translation the verb of a glossary entry."""

import re
from typing import NamedTuple

from earspan.terms.conjugation import Verb, parse_verb
from earspan.terms.verb_edits import (
    Edit,
    add_final_verb,
    add_particle,
    is_main_verb,
    replace_french_predicate,
    replace_verb,
)
from earspan.text.output import Output
from earspan.text.span import Audit, Term

_WORD = re.compile(r"[^\W\d_]+")
_MIN_ATTENTION = 0.1  # of a verb on the source term, to count as its translation


class VerbRepair(NamedTuple):
    edit: Edit
    weight: float  # the attention of the edited verb on the source term


def get_entry_verb(output: Output, term: Term) -> Verb | None:
    """Return the preferred form's conjugation, if the source uses `term` as a verb."""
    if not term.match.verb_form:
        return None
    return parse_verb(term.match.entry.forms[0], output.direction.target)


def find_verb_repair(output: Output, term: Term, found: Audit) -> VerbRepair | None:
    """Return None if no uncommitted verb of `output` translates `term`."""
    verb, source_form = get_entry_verb(output, term), term.match.verb_form
    if not verb or not source_form:
        return None
    text, language = output.text, output.direction.target
    candidates = []
    for word in _WORD.finditer(text):
        is_noun = word[0][0].isupper() and output.cased("a", word.start()) == "a"
        weight = output.weigh(term, *word.span())
        if weight >= _MIN_ATTENTION and not is_noun and found.is_free(*word.span()):
            candidates.append((weight, word.start(), word.end()))
    candidates.sort(reverse=True)
    for weight, start, end in candidates:
        word_text = text[start:end].lower()
        if verb.particle and word_text in verb.main_clause_forms.values():
            edit = add_particle(text, end, verb, language)
            if edit.start >= output.starts[0] and (edit.start > end or start < output.starts[0]):
                return _make_repair(output, edit, weight)
        if start >= output.starts[0] and is_main_verb(word_text, language):
            replacement = replace_verb(text, start, end, verb, source_form, language)
            return _make_repair(output, replacement, weight)
    for weight, start, end in candidates:
        fallback = add_final_verb(text, end, verb, source_form, language)
        fallback = fallback or replace_french_predicate(
            text, start, end, verb, source_form, language
        )
        if fallback:
            return _make_repair(output, fallback, weight)
    return None


def _make_repair(output: Output, edit: Edit | None, weight: float) -> VerbRepair | None:
    if not edit or edit.start < output.starts[0] or not output.direction.spells(edit.text):
        return None
    return VerbRepair(edit, weight)
