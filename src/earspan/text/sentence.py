"""A source sentence, or the start of one, as the model sees it."""

from bisect import bisect_right
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

import numpy as np

from earspan.decoding.request import Hypothesis, Request
from earspan.decoding.words import Word, tokens_of
from earspan.models.protocol import Floats
from earspan.text.direction import Direction
from earspan.text.gate import Gate
from earspan.text.ledger import Ledger
from earspan.text.masking import Masked
from earspan.text.numbers import groups_by_spaces
from earspan.text.output import Output
from earspan.text.placeholders import find_open_constant, find_unclosed_placeholder
from earspan.text.places import Place, place_of
from earspan.text.quantities.streaming import find_open_quantity
from earspan.text.segmenter import SourceWord, text_of_words
from earspan.text.span import Span, Term
from earspan.text.verbatim import find_code
from earspan.text.wording import choose_form, is_swap

_WORDS_FOR_SPANS = 4


class Sentence:
    def __init__(
        self, words: Sequence[SourceWord], ledger: Ledger, ahead: int | None = None
    ) -> None:
        """With `ahead`, the sentence may go on, and that many of its last words are tentative:
        the model sees them, but they are not read."""
        self.read = len(words) - (ahead or 0)
        self.words = tuple(word.text for word in words)
        self.text = text = text_of_words(words)
        self.direction, self.ledger = ledger.direction, ledger
        self.source_words, self._ahead = words, ahead
        sizes = (len(word.space + word.text) for word in words[1:])
        self._word_ends = list(accumulate(sizes, initial=len(words[0].text)))
        code, read = find_code(text), self._word_ends[self.read - 1]
        unclosed = None if ahead is None else find_unclosed_placeholder(text[:read])
        if unclosed is not None:
            code.append((unclosed, read))
        matches, self.open_term = ledger.find(text, code, None if ahead is None else read)
        self.masked = Masked(text, code, matches, ledger)
        # After "12", a French speaker may add "500"; without spaces, any span may go on.
        language = self.direction.source
        number = groups_by_spaces(language) and text[read - 1].isdecimal()
        self.open_end = read if number or language.word_characters else read + 1
        if ahead is not None:
            quantity = find_open_quantity(text[:read], language)
            starts = (self.open_term, quantity, unclosed, find_open_constant(text[:read]))
            self.open_term = min((start for start in starts if start is not None), default=None)
        if self.open_term is not None:
            self.open_end = min(self.open_end, self.open_term + 1)

    @cached_property
    def tokens(self) -> list[int]:
        """The model's input."""
        return self.direction.tokens(self.masked.shown, finished=self._ahead is None)

    @property
    def reach(self) -> int:
        model = self.direction.model.description
        if self._ahead is None or model.open_end is None:
            return 0
        # The gate would take a span that the guess stops short of for a miss.
        spare = _WORDS_FOR_SPANS * bool(self.masked.spans)
        return model.guessed_words(len(self.words)) + spare

    @property
    def request(self) -> Request:
        return self.direction.request(self.tokens)

    @property
    def copyable(self) -> list[int]:
        return self.direction.model.tokenizer.encode_target(self.masked.shown)

    def constraint(self, committed: Sequence[Word], *, patient: bool = True) -> Gate:
        """A `patient` gate forces no term that has not yet had its revision."""
        return Gate(self.masked.spans, self, committed, patient=patient)

    def misses(self, committed: Sequence[Word], hypothesis: Hypothesis) -> list[MissedTerm]:
        if all(term.repaired for term in self.masked.terms):
            return []
        output, found = self.constraint(committed).examine(Hypothesis(), hypothesis)
        request = self.direction.request(self.tokens, tokens_of(committed))
        misses = [
            MissedTerm(self, term, place_of(term, output, found), output, request)
            for term in found.missing
            if isinstance(term, Term) and not term.repaired
        ]
        return sorted(misses, key=lambda miss: miss.at)

    def with_direction(self, direction: Direction) -> Sentence:
        """Return the same sentence for a framed variant of its direction."""
        ledger = copy(self.ledger)
        ledger.direction = direction
        return Sentence(self.source_words, ledger, self._ahead)

    def renewed(self) -> Sentence:
        """As the ledger now has it."""
        return Sentence(self.source_words, self.ledger, self._ahead)

    @cached_property
    def _token_origins(self) -> list[int]:
        """Where in `text` each source token ends."""
        pieces = self.direction.model.tokenizer.split(self.masked.shown)
        sizes = [len(piece.lstrip("▁")) for piece in pieces]
        origins = self.masked.origins
        return [
            origins[min(end - bool(size), len(origins) - 1)]
            for size, end in zip(sizes, accumulate(sizes), strict=True)
        ]

    def positions(self, start: int, end: int) -> list[int]:
        """The places in the model's input of the tokens of `text[start:end]`."""
        origins = enumerate(self._token_origins, len(self.direction.tag))
        return [position for position, origin in origins if start <= origin < end]

    @cached_property
    def token_word_indexes(self) -> list[int]:
        """For each source token, the index of its word."""
        return [self.word_at(origin) for origin in self._token_origins]

    @cached_property
    def _word_of_token(self) -> Floats:
        """[input tokens, words and the end token], with a 1 where a token belongs."""
        first, origins = len(self.direction.tag), self._token_origins
        places = np.zeros((len(self.tokens), len(self.words) + 1), np.float32)
        places[range(first, first + len(origins)), self.token_word_indexes] = 1
        places[first + len(origins) :, -1] = 1
        return places

    def word_at(self, offset: int) -> int:
        return bisect_right(self._word_ends, offset)

    def get_word_range(self, span: Span) -> range:
        """Return the indexes of the words that `span` overlaps."""
        return range(self.word_at(span.start), self.word_at(span.end - 1) + 1)

    def pool(self, attention: Floats) -> Floats:
        pooled: Floats = np.einsum("t,tw->w", attention[: len(self.tokens)], self._word_of_token)
        return pooled

    def spread(self, pooled: Floats) -> Floats:
        """Undoes `pool`, evenly within each word."""
        places = self._word_of_token
        spread: Floats = np.einsum("tw,w->t", places, pooled / np.maximum(places.sum(axis=0), 1))
        return spread

    def locate(self, attention: Floats) -> tuple[int, int]:
        # The tag and the end token draw attention whatever is being written.
        first = len(self.direction.tag)
        token = int(attention[first : first + len(self._token_origins)].argmax())
        word = self.word_at(self._token_origins[token])
        return word, word + 1


@dataclass(frozen=True)
class MissedTerm:
    sentence: Sentence
    term: Term
    place: Place
    output: Output
    request: Request

    @property
    def at(self) -> int:
        return self.place.keep

    def revise(self) -> Sentence:
        """The sentence with this term, and those revised before it, in the target language."""
        ledger, term = self.sentence.ledger, self.term
        form = ledger.repairs[term.match] = choose_form(self.output, self.request, term, self.place)
        if is_swap(self.output, term, form, self.place):
            ledger.unwritten.add(term.match)
        return self.sentence.renewed()
