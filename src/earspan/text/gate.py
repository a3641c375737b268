"""The commit gate: no output passes a protected span of the source without its rendering."""

from bisect import bisect_right
from collections.abc import Collection, Iterator, Sequence
from itertools import accumulate

import numpy as np

from earspan.decoding.constraint import Correction
from earspan.decoding.request import Hypothesis, Opening
from earspan.decoding.words import Word, space_token, text_of, word_opening
from earspan.models.protocol import Floats
from earspan.text import wording
from earspan.text.letters import guess_letters
from earspan.text.output import Output, Source
from earspan.text.places import Place, phrase_start, place_of
from earspan.text.quantities.corrections import correct_units
from earspan.text.quantities.streaming import is_spelled_number
from earspan.text.span import Audit, Number, Span, Term, audit, find_bare_number

_UNSETTLED_WORDS = 2  # "two hundred" may still become "two hundred and six"


class Gate:
    """A `Constraint` on what follows the `committed` words. It works on the model's text, in which
    stand-ins take the place of verbatim spans."""

    def __init__(
        self, spans: Sequence[Span], source: Source, committed: Sequence[Word], *, patient: bool
    ) -> None:
        self._patient = patient
        self._spans, self._source, self._committed = spans, source, committed
        self._direction = source.direction
        self._tokenizer = source.direction.model.tokenizer
        self.supplied: list[Term] = []  # that had to be forced
        self.names: Collection[str] = ()  # stand-ins for required words
        self._corrections = 3 * len(spans)
        self._refusals = 4 * len(spans)

    def examine(self, settled: Hypothesis, hypothesis: Hypothesis) -> tuple[Output, Audit]:
        output = Output(self._source, self._committed, settled, hypothesis)
        return output, output.audit(self._spans, self.names)

    def correct(self, settled: Hypothesis, hypothesis: Hypothesis) -> Correction | None:
        if not self._spans:
            return None
        return self.correct_examined(*self.examine(settled, hypothesis))

    def correct_examined(
        self, output: Output, found: Audit, latest: int | None = None
    ) -> Correction | None:
        """None also if the first correction would keep `latest` or more tokens."""
        options: list[tuple[Correction, Span | None]] = []
        if self._corrections > 0:
            # At equal positions, the first option wins: a unit must stay next to its number.
            options += ((correction, None) for correction in correct_units(output, found))
            options += self._supply(output, found)
            options += ((correction, None) for correction in self._make_agree(output, found))
        if self._refusals > 0:
            options += ((correction, None) for correction in self._refuse(output, found))
        options = [option for option in options if latest is None or option[0].keep < latest]
        if not options:
            return None
        first, span = min(options, key=lambda option: option[0].keep)
        self._corrections -= bool(first.forced)
        self._refusals -= not first.forced
        if isinstance(span, Term):
            self.supplied.append(span)
        return first

    def _supply(self, output: Output, found: Audit) -> Iterator[tuple[Correction, Span | None]]:
        missing = [
            span
            for span in found.missing
            if not (self._patient and isinstance(span, Term) and not span.repaired)
            and not find_bare_number(span, output.text, found)
        ]
        if not missing:
            return
        tacked_on = any(start < output.starts[0] < end for start, end in found.strays)
        if tacked_on and self._refusals > 0:
            yield Correction(0, (), word_opening(self._tokenizer, punctuation=False)), None
            return
        # Of two equal numbers, the missing one is the one that unclaimed words attend to more.
        places = [
            max(
                ((place_of(twin, output, found), twin) for twin in self._twins(span)),
                key=lambda pair: pair[0].weight,
            )
            for span in missing
        ]
        place, span = min(places, key=lambda pair: (pair[0].keep, len(pair[0].lead)))
        if isinstance(span, Term):
            yield wording.insertion(output, span, place, self._attention_on(span)), span
            return
        place = _move_out_of_quantity(place, output, found)
        tokens = self._tokenizer.encode_target(place.lead + span.forced)
        opening = Opening(self._keeps_digits, space_token(self._tokenizer))
        if isinstance(span, Number) and span.forced[-1].isalpha():
            opening = word_opening(self._tokenizer)
        yield Correction(place.keep, [tokens], opening, self._attention_on(span)), span

    def _twins(self, span: Span) -> list[Span]:
        if not isinstance(span, Number):
            return [span]
        return [
            one for one in self._spans if isinstance(one, Number) and one.pattern == span.pattern
        ]

    def _keeps_digits(self, token: int) -> bool:
        return not self._tokenizer.piece(token)[:1].isdigit()

    def _attention_on(self, span: Span) -> Floats:
        attention = np.zeros(len(self._source.tokens), np.float32)
        attention[self._source.positions(span.start, span.end)] = 1
        return attention

    def _make_agree(self, output: Output, found: Audit) -> Iterator[Correction]:
        for start, end, span in found.rendered:
            if isinstance(span, Term) and span.repaired and start > output.starts[0]:
                attention = self._attention_on(span)
                # The model may translate the phrase, and then copy the term as well.
                if (earlier := phrase_start(span, output, found, start)) < start:
                    place = Place(earlier, *output.cut_at(earlier), weight=0)
                    yield wording.insertion(output, span, place, attention)
                elif correction := wording.agreement(output, span, start, end, attention):
                    yield correction

    def _refuse(self, output: Output, found: Audit) -> Iterator[Correction]:
        """A second copy of a term, or a deprecated form: the model must take another word."""
        for offset in output.surplus(self._spans, found):
            keep, _ = output.cut_at(offset)
            refused = output.tokens[keep]
            opening = Opening(refused.__ne__, self._direction.model.description.end_token)
            yield Correction(keep, (), opening)

    def committable(self, guess: Sequence[Word], wanted: int) -> int:
        source, committed = self._source, text_of(self._committed)
        ends = list(accumulate((len(word.text) for word in guess), initial=len(committed)))
        text = guess_letters(committed + text_of(guess), self._direction.target)
        found = audit(text, self._spans)

        def words_before(offset: int) -> int:
            return bisect_right(ends, offset) - 1

        wanted = min(wanted, self._before_open_term(guess))
        for start, _ in found.strays:
            at = words_before(start)
            guessed = at >= 0 and guess[at].focus[1] > source.read - _UNSETTLED_WORDS
            if guessed or (at >= 0 and found.missing):
                wanted = min(wanted, at)
        terms = (span for span in self._spans if isinstance(span, Term))
        uses = [(*place, term) for term in terms for place in term.find(text)]
        for start, end, span in sorted([*found.rendered, *uses], key=lambda one: -one[0]):
            still_open = span.end >= source.open_end and not isinstance(span, Term)
            if start >= ends[0] and (still_open or ends[wanted] < end):
                wanted = min(wanted, words_before(start))
        return wanted

    def _before_open_term(self, guess: Sequence[Word]) -> int:
        """Words that attend to a term which may still grow must wait, and so must their article."""
        if self._source.open_term is None:
            return len(guess)
        first = self._source.word_at(self._source.open_term)
        target = self._direction.target
        # Attention is often one word off, so a number in words waits whatever it attends to.
        is_held = (word.focus[1] > first or is_spelled_number(word.text, target) for word in guess)
        held = next((index for index, holds in enumerate(is_held) if holds), None)
        if held is None:
            return len(guess)
        return max(held - 1 - (held > 1 and len(guess[held - 2].text.strip()) <= 4), 0)


def _move_out_of_quantity(place: Place, output: Output, found: Audit) -> Place:
    """An insertion between a rendered number and the end of its unit would remove the unit."""
    for start, end, span in found.rendered:
        if isinstance(span, Number) and start < output.starts[place.keep] < end:
            return Place(end, output.token_at(end - 1) + 1, "", place.weight)
    return place
