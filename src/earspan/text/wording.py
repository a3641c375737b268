"""The form that a repaired term takes, and the words that lead up to it."""

import re
from dataclasses import replace
from os.path import commonprefix

from earspan.decoding.constraint import Correction
from earspan.decoding.request import Opening, Request
from earspan.decoding.scoring import log_probabilities
from earspan.decoding.words import glued_tokens
from earspan.models.protocol import Floats
from earspan.terms.agreement import case_endings, reword
from earspan.terms.genders import PLURAL
from earspan.terms.inflection import inflections, plural_phrases
from earspan.terms.usage import capitalised
from earspan.terms.verb_edits import guess_form
from earspan.text.direction import Direction
from earspan.text.gender import gender_of
from earspan.text.output import FIRM, Output
from earspan.text.places import Place
from earspan.text.span import Term
from earspan.text.verbs import VerbRepair, get_entry_verb

_WORD = re.compile(r"\w*")
_PLURAL_LOOKING = re.compile(r"[^sui'’]s$")
_MAX_FORMS = 8
# In nats. A form must beat the typed, preferred one by this much.
_OTHER_FORM, _OTHER_ENDING = 1.5, 1.0
_BEFORE_NOUN = -4.0  # a German adjective there needs its ending, however rare that makes it
_ATTRIBUTE = re.compile(r"\w{3,}?(e[rnms]?) [A-ZÄÖÜ]")


def choose_form(output: Output, request: Request, term: Term, place: Place) -> str:
    """Of the entry's forms and their inflections, the one that the model likes best where it wrote
    another word. Only the model knows whether "Befund" or "Dach" takes -e or -er."""
    direction, entry = output.direction, term.match.entry
    if entry.forms == (entry.source,) or place.is_rendered:
        return term.forced
    if term.match.verb_form and (verb := get_entry_verb(output, term)):
        guessed = guess_form(verb, term.match.verb_form, direction.target)
        return guessed if guessed and direction.spells(guessed) else term.forced
    displaced = _WORD.match(output.text, place.offset)
    assert displaced
    costs: dict[str, float] = {}
    for rank, form in enumerate(entry.forms[:_MAX_FORMS]):
        noun = form[0].isupper()
        found = dict.fromkeys(plural_phrases(form, direction.target) if term.plural else [], 0.0)
        if not (found and noun):
            found.setdefault(form, 0.0)
        # Elsewhere the model inflects a word that it copies, unless the source was inflected.
        german = direction.target.code == "de"
        if form.isalpha() and form.islower() and (german or term.match.inflected):
            declined = german and _ATTRIBUTE.match(output.text, place.offset)
            for inflected in _ending_like(displaced[0], form, direction):
                needed = declined and inflected == form + declined[1]
                found.setdefault(inflected, _BEFORE_NOUN if needed else _OTHER_ENDING)
        for text, cost in found.items():
            if term.accepts(text) and direction.spells(text):
                costs.setdefault(text, cost + _OTHER_FORM * bool(rank))
    if len(costs) < 2:
        return next(iter(costs), term.forced)
    # What comes next shows the model that the word has ended.
    after = output.token_at(displaced.end())
    following = output.tokens[after : after + 1] or [direction.model.description.end_token]
    prefix = [*request.prefix, *output.tokens[: place.keep]]
    continuations = [output.putting(form, place.offset)[1] + following for form in costs]
    scores = log_probabilities(direction.model, replace(request, prefix=prefix), continuations)
    return max(zip(scores, costs, strict=True), key=lambda pair: pair[0] - costs[pair[1]])[1]


def _ending_like(model_word: str, word: str, direction: Direction) -> list[str]:
    """For "schnelle" and "flott", "flotte"."""

    def shared(form: str) -> int:
        return len(commonprefix([form[::-1], model_word[::-1]]))  # noqa: RUF071

    forms = inflections(word, direction.target, plural=False, before_noun=False)
    better = [form for form in forms if shared(form) > shared(word)]
    return sorted(better, key=lambda form: (-shared(form), len(form)))[:2]


def is_swap(output: Output, term: Term, form: str, place: Place) -> bool:
    """Whether one German word simply takes the place of another: a noun whose article we can
    decline, or a word that has been given the other's ending. So does a verb in any language."""
    if place.is_rendered:
        return True
    if term.match.verb_form and get_entry_verb(output, term):
        return place.verb_repair is not None
    if output.direction.target.code != "de":
        return False
    alone = place.alone and place.weight >= FIRM
    if form.islower():
        whole = _ATTRIBUTE.match(output.text, place.offset) or (alone and not place.front)
        return bool(whole) and form not in term.match.entry.forms
    nouns = form.istitle() and form.isalpha() and output.text[place.offset :][:1].isupper()
    return nouns and alone and _term_gender(output.direction, term, form) is not None


def insertion(output: Output, term: Term, place: Place, attention: Floats) -> Correction:
    if place.verb_repair:
        return _correct_verb(output, place.verb_repair, attention)
    form = output.cased(term.forced, place.offset)
    joined = place.front + term.forced.lower()
    if place.front and place.alone and term.forced.istitle() and term.accepts(joined):
        form = joined
    before = output.text[: place.offset]
    replaced = _WORD.findall(output.text, place.offset)[0]
    reworded = _reworded(output, term, before, form, replaced * place.alone)
    start, options = reworded or (place.offset, [form])
    opening = output.direction.opening_after(form)
    after = output.token_at(place.offset + len(replaced))
    following = output.tokens[after : after + 1]
    swap = is_swap(output, term, term.forced, place)
    if following and swap:  # the rest was right as it was
        opening = Opening(following[0].__eq__, following[0], may_end=False).both(opening)
    elif place.weight >= FIRM:  # the model would often write its own word after the term
        displaced = output.tokens[place.keep]
        opening = opening.both(Opening(displaced.__ne__, opening.fallback))
    correction = _correction(output, term, start, options, attention, opening)
    if not swap or reworded:  # a new gender reaches later pronouns too
        return correction
    return replace(correction, rejoin=after - correction.keep)


def _correct_verb(output: Output, repair: VerbRepair, attention: Floats) -> Correction:
    start, end, form, keeps_rest = repair.edit
    if output.text[start:end][:1].isupper():
        form = capitalised(form)
    elided = reword(output.text[:start], form, output.direction.target, lambda _: None)
    if elided and elided.start >= output.starts[0] and output.direction.target.code == "fr":
        start, form = elided.start, elided.options[0]
    keep, tokens = output.putting(form, start)
    opening = output.direction.opening_after(form)
    after = output.token_at(end)
    following = output.tokens[after : after + 1]
    if following and keeps_rest:
        opening = Opening(following[0].__eq__, following[0], may_end=False).both(opening)
    if output.direction.target.code == "de" and end >= output.end_of_words():
        # More source may lengthen the clause, so a stream's policy should hold its last word.
        attention = attention / attention.sum() / 2 + output.get_attention_on_last_word()
    return Correction(keep, [tokens], opening, attention, after - keep if keeps_rest else None)


def agreement(
    output: Output, term: Term, start: int, end: int, attention: Floats
) -> Correction | None:
    """For a term that the model has copied to `output.text[start:end]`."""
    copy = output.text[start:end]
    if (opener := output.cased(copy, start)) != copy:
        keep, tokens = output.putting(opener, start)
        return Correction(keep, [tokens], Opening(lambda _: True, tokens[-1]), attention)
    # A compound agrees by its last part.
    if term.match.verb_form or re.match(r"[\w-]", output.text[end:]):
        return None
    written = [*copy.split(" ")[:-1], term.forced.split(" ")[-1]]
    phrase = " ".join(written)
    reworded = _reworded(output, term, output.text[:start], phrase)
    bare = output.direction.target.code == "de" and copy == term.forced
    if not reworded and bare and term.match.entry.source.islower() and term.forced.istitle():
        reworded = (
            None if "" in case_endings(output.text[:end], plural=term.plural) else (start, [phrase])
        )
    opening = output.direction.opening_after(phrase)
    return reworded and _correction(output, term, *reworded, attention, opening)


def _reworded(
    output: Output, term: Term, before: str, form: str, replaced: str = ""
) -> tuple[int, list[str]] | None:
    direction = output.direction

    def gender(noun: str) -> int | None:
        if term.match.verb_form:
            return None
        return _term_gender(direction, term, noun if " " in term.forced else term.forced)

    found = reword(before, form, direction.target, gender, replaced)
    if not found or found.start < output.starts[0]:
        return None
    options = [one for one in found.options if term.accepts(one) and direction.spells(one)]
    return (found.start, options) if options else None


def _term_gender(direction: Direction, term: Term, noun: str) -> int | None:
    if term.plural:
        return PLURAL
    typed_plural = direction.source.code == "en" and _PLURAL_LOOKING.search(term.match.entry.source)
    return None if typed_plural else gender_of(direction, noun)


def _correction(
    output: Output,
    term: Term,
    start: int,
    options: list[str],
    attention: Floats,
    opening: Opening,
) -> Correction:
    """The model chooses one of the `options`, and may add an ending."""
    language, tokenizer = output.direction.target, output.direction.model.tokenizer
    keep, forced = 0, []
    for option in options:
        keep, tokens = output.putting(option, start)
        last = option.split(" ")[-1]
        if last[0].isupper() and language.code == "de":  # the number is settled, but not the case
            endings = case_endings(output.text[:start] + option, plural=term.plural)
        else:
            forms = inflections(last, language, plural=False, before_noun=False)
            endings = [form[len(last) :] for form in forms if form.startswith(last)]
        endings = [ending for ending in endings if term.accepts(option + ending)] or [""]
        forced += [tokens + glued_tokens(tokenizer, ending) for ending in endings]
    return Correction(keep, forced, opening, attention)
