"""Where in a translation a missing span belongs, by what its tokens attend to."""

from itertools import dropwhile
from typing import NamedTuple

import regex

from earspan.terms.compounds import is_compound_modifier
from earspan.text.output import FIRM, Output
from earspan.text.span import Audit, Span, Term
from earspan.text.verbs import VerbRepair, find_verb_repair

_NUMBER_START = regex.compile(r"[!-~\p{Latin}]*", regex.REVERSE)
_SPACED = r"\p{Latin}\p{Greek}\p{Cyrillic}\p{Arabic}\p{Hebrew}\p{Hangul}"
_WORD_START = regex.compile(rf"[{_SPACED}\p{{M}}\d]*", regex.REVERSE)
_WORD_BEFORE = regex.compile(r"(\w+)[ -]", regex.REVERSE)
_NEXT_NOUN = regex.compile(r"\w* \p{Lu}")
_LETTERS = regex.compile(r"\p{L}+")
_SHORT_WORD = 4  # letters in an article or a preposition
_MIN_PART = 4  # letters in a part of a compound
_MIN_PIECE = 3  # characters; a shorter token is an ending or a link
_FULL_PIECE = 5  # characters; shorter tokens count for less
_UNLIKE = 0.6  # the weight of a word in lower case, for a term with a capital
_NEARLY = 0.6  # of some attention, as much as matters beside it


class Place(NamedTuple):
    offset: int  # in the text, where the rendering belongs
    keep: int  # tokens of the hypothesis
    lead: str  # what stands between those and the rendering
    weight: float  # of the attention that points here
    front: str = ""  # of a compound there, whose last part the span is
    alone: bool = False  # whether the rest of that one word, and no other, is about the span
    verb_repair: VerbRepair | None = None  # if the span is a verb, and the output has another
    is_rendered: bool = False  # whether the term is there, and only the words before it are wrong


def place_of(span: Span, output: Output, found: Audit) -> Place:
    if isinstance(span, Term) and (repair := find_verb_repair(output, span, found)):
        offset = repair.edit.start
        return Place(offset, *output.cut_at(offset), repair.weight, verb_repair=repair)
    mass = output.free_mass(span, found.rendered)
    if (start := output.disagreements.get(span)) is not None:
        return Place(start, *output.cut_at(start), max(mass), is_rendered=True)
    if not any(mass):
        offset = output.end_of_words()
        return Place(offset, output.token_at(offset), "", 0.0)
    if isinstance(span, Term):
        return _place_term(span, output, found, mass)
    return _place_copy(span, output, found, mass)


def _place_copy(span: Span, output: Output, found: Audit, mass: list[float]) -> Place:
    """At a garbled number that attends to the span, or else at the word that does so most."""
    text, starts = output.text, output.starts
    garbled = [
        (max(mass[token] for token in output.tokens_in(start, end)), start)
        for start, end in found.strays
        if start >= starts[0]
    ]
    weight, offset = max(garbled, default=(0.0, 0))
    in_word = weight >= max(mass) / 2
    if not in_word:
        offset = _letters_of(output, mass.index(max(mass)))
    word = _NUMBER_START.match(text, starts[0], offset)
    keep, _ = output.cut_at(word.start() if word and word[0] else offset)
    # "10-16" keeps its "10-", but "A370" gives up its "A" to "A380".
    lead = text[starts[keep] : offset].lstrip() if in_word else ""
    if not span.forced[0].isdecimal():
        lead = regex.sub(r"\p{L}*[-−]?$", "", lead)
    return Place(offset, keep, lead, max(mass))


def _place_term(term: Term, output: Output, found: Audit, mass: list[float]) -> Place:
    text, noun = output.text, term.forced[0].isupper()

    def word_start(token: int) -> int:
        word = _WORD_START.match(text, output.starts[0], _letters_of(output, token))
        return word.start() if word else _letters_of(output, token)

    def claim(token: int) -> float:
        """Articles and endings look at their noun as hard as the noun itself does."""
        size = min(_size(output, token) + 1, _FULL_PIECE) / _FULL_PIECE
        unlike = noun and text[word_start(token) :][:1].islower()
        return mass[token] * size * (_UNLIKE if unlike else 1)

    peak = max(range(len(mass)), key=claim)
    start = word_start(peak)
    front, alone = _parts(term, output, start)
    if (earlier := phrase_start(term, output, found, start)) < start:
        start, front, alone = earlier, "", False
    if after := _NEXT_NOUN.match(text, _letters_of(output, peak)):
        alone = alone and mass[output.token_at(after.end() - 1)] < _NEARLY * mass[peak]
    return Place(start, *output.cut_at(start), mass[peak], front, alone)


def phrase_start(term: Term, output: Output, found: Audit, start: int) -> int:
    """Back over the words that are about a term of several words, and short ones between."""
    at, several = start, " " in term.match.entry.source and not term.match.verb_form
    while several and (before := _WORD_BEFORE.match(output.text, output.starts[0], at)):
        at, word = before.start(), before.span(1)
        if not found.is_free(*before.span()):
            break
        if len(before[1]) > _SHORT_WORD:
            if output.weigh(term, *word) < FIRM or not all(_about(term, output, *word).values()):
                break
            start = at
    return start


def _parts(term: Term, output: Output, start: int) -> tuple[str, bool]:
    """The front of the word at `start` that is not about the term, and whether the rest is."""
    word = _LETTERS.match(output.text, start)
    if not word or output.text.startswith("-", word.end()):
        return "", False
    about = _about(term, output, *word.span())
    rest = list(dropwhile(lambda token: not about[token], about))
    if not rest or not all(about[token] for token in rest):
        return "", False
    front = output.text[start : output.starts[rest[0]]] if len(rest) < len(about) else ""
    fits = not front or min(len(front), word.end() - start - len(front)) >= _MIN_PART
    if front and output.direction.target.code == "de":
        fits = fits and is_compound_modifier(front)
    return (front, True) if fits else ("", False)


def _about(term: Term, output: Output, start: int, end: int) -> dict[int, bool]:
    """For the longer tokens of the text there, whether each is about the term alone.

    The "Wahl" of "Wahlkampf" looks at "campaign" most, but at "election" nearly as much.
    """
    tokens = (token for token in output.tokens_in(start, end) if _size(output, token) >= _MIN_PIECE)
    return {token: output.rival_share(term, token) < _NEARLY for token in tokens}


def _letters_of(output: Output, token: int) -> int:
    return output.starts[token] + output.text.startswith(" ", output.starts[token])


def _size(output: Output, token: int) -> int:
    return output.starts[token + 1] - _letters_of(output, token)
