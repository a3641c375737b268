"""A translation as the gate examines it: its text, and what each token attends to."""

from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate
from typing import Protocol

import numpy as np
import regex

from earspan.decoding.request import Hypothesis
from earspan.decoding.words import LETTER, Word, glued_tokens, spell, tokens_of
from earspan.models.protocol import Floats
from earspan.terms.agreement import has_wrong_french_modifier
from earspan.terms.usage import capitalised
from earspan.text.direction import Direction
from earspan.text.gender import gender_of
from earspan.text.letters import guess_letters
from earspan.text.span import IGNORED, Audit, Rendering, Span, Term, audit

_CLOSING = regex.compile(r"[^\p{L}\p{M}\p{N}]*$", regex.REVERSE)
_OPENERS = tuple("-'’([\"„«“/")
FIRM = 0.2  # attention so high that a word must be about a span


class Source(Protocol):
    @property
    def direction(self) -> Direction: ...

    @property
    def text(self) -> str: ...

    @property
    def read(self) -> int: ...

    @property
    def open_end(self) -> int:
        """A span that ends here or later may still change."""

    @property
    def open_term(self) -> int | None:
        """Where a term starts that may still grow."""

    @property
    def tokens(self) -> list[int]: ...

    def positions(self, start: int, end: int) -> list[int]: ...

    def word_at(self, offset: int) -> int: ...

    def pool(self, attention: Floats) -> Floats: ...


class Output:
    """Only the hypothesis can change. Token numbers count from its start."""

    def __init__(
        self, source: Source, committed: Sequence[Word], settled: Hypothesis, hypothesis: Hypothesis
    ) -> None:
        self.direction, self.tokens = source.direction, hypothesis.tokens
        self._source, self._committed = source, committed
        self._steps = settled.steps + hypothesis.steps
        before = tokens_of(committed) + settled.tokens
        pieces = spell(source.direction.model.tokenizer, before + hypothesis.tokens)
        self.text = guess_letters("".join(pieces), source.direction.target)
        self._all_starts = list(accumulate(map(len, pieces), initial=0))
        self._first = len(before)
        self.starts = self._all_starts[len(before) :]  # where each token begins in the text
        self._masses: dict[tuple[int, int], Floats] = {}
        # Set by `audit`: the offset of each term that is missed only by the word before it.
        self.disagreements: dict[Span, int] = {}

    def token_at(self, offset: int) -> int:
        return max(bisect_right(self.starts, offset) - 1, 0)

    def tokens_in(self, start: int, end: int) -> range:
        return range(self.token_at(start), self.token_at(end - 1) + 1)

    def _words_of(self, span: Span) -> slice:
        return slice(self._source.word_at(span.start), self._source.word_at(span.end - 1) + 1)

    def _mass(self, span: Span) -> Floats:
        """Each token's attention on the span, from the start of the sentence."""
        key = span.start, span.end
        if key not in self._masses:
            source = self._source
            words = self._words_of(span)
            old = (step for word in self._committed for step in word.steps[: len(word.tokens)])
            masses = [step.attention[:-1][words].sum() for step in old]
            positions = source.positions(*key)
            masses += [step.attention[positions].sum() for step in self._steps]
            self._masses[key] = np.array(masses, np.float32)
        return self._masses[key]

    def weigh(self, span: Span, start: int, end: int) -> float:
        first, last = (bisect_right(self._all_starts, at) - 1 for at in (start, end - 1))
        return float(self._mass(span)[first : last + 1].max())

    def get_attention_on_last_word(self) -> Floats:
        source = self._source
        attention = np.zeros(len(source.tokens), np.float32)
        attention[source.positions(0, len(source.text))[-1:]] = 1
        return attention

    def rival_share(self, span: Span, token: int) -> float:
        """The token's attention on its favourite other word, against that on the span."""
        words = self._source.pool(self._steps[token - len(self.tokens)].attention)[:-1]
        own = self._words_of(span)
        mine, words[own] = words[own].sum(), 0
        return float(words.max()) / max(float(mine), 1e-9)

    def free_mass(self, span: Span, taken: Iterable[tuple[int, int, Span]]) -> list[float]:
        """Of the hypothesis's tokens that render no span."""
        mass: list[float] = self._mass(span)[self._first :].tolist()
        for start, end, _ in taken:
            if end > self.starts[0]:
                for token in self.tokens_in(start, end):
                    mass[token] = 0
        return mass

    def audit(self, spans: Sequence[Span], names: Collection[str]) -> Audit:
        """The digits in `names`, which stand in for required words, are no numbers."""
        text = self.text
        for name in names:
            text = regex.sub(rf"{name}(?!\d)", "\0" * len(name), text)
        found = audit(text, spans, self.weigh, self.starts[0])
        # With "car" as "Wagen", the "Wagen" that translates "wagon" does not excuse "Auto".
        for one in list(found.rendered):
            ignored = (
                isinstance(one.span, Term)
                and self.weigh(self._around(one.span), *one[:2]) < IGNORED
            )
            if ignored and max(self.free_mass(one.span, found.rendered), default=0) >= FIRM:
                found.rendered.remove(one)
                found.missing.append(one.span)
            elif self._disagrees(one):
                self.disagreements[one.span] = one.start
                found.rendered.remove(one)
                found.missing.append(one.span)
        return found

    def _disagrees(self, rendering: Rendering) -> bool:
        """Whether the model wrote a French term by itself, but as in "mon commande"."""
        start, end, term = rendering
        if not isinstance(term, Term) or term.repaired or self.direction.target.code != "fr":
            return False
        if term.match.verb_form or self.text[start:end] != term.forced:
            return False
        before = self.text[self.starts[0] : start]
        return has_wrong_french_modifier(before, term.forced, partial(gender_of, self.direction))

    def _around(self, span: Span) -> Span:
        """With the word on either side, since attention is often a word out."""
        text = self._source.text
        start, end = text.rfind(" ", 0, max(span.start - 1, 0)), text.find(" ", span.end + 1)
        if self.direction.source.word_characters:
            start, end = max(start, span.start - 3), min(span.end + 2, len(text))
        return replace(span, start=start + 1, end=end if end >= 0 else len(text))

    def surplus(self, spans: Sequence[Span], found: Audit) -> Iterator[int]:
        """Where the hypothesis has a term once too often, or in a deprecated form."""
        for term in spans:
            if isinstance(term, Term) and term not in found.missing:
                least = IGNORED if term.repaired else FIRM
                copies = [(*place, least) for place in term.find(self.text)]
                copies += [(*place, IGNORED) for place in term.find_banned(self.text)]
                for start, end, weight in copies:
                    free = start >= self.starts[0] and found.is_free(start, end)
                    if free and self.weigh(term, start, end) >= weight:
                        yield start

    def cut_at(self, offset: int) -> tuple[int, str]:
        """The tokens that stay if the text changes from `offset` on, and the text between."""
        text, starts = self.text, self.starts
        keep = self.token_at(max(offset - text[:offset].endswith(" "), starts[0]))
        keep -= keep > 0 and text[starts[keep - 1] : starts[keep]] == " "
        return keep, text[starts[keep] : offset]

    def end_of_words(self) -> int:
        closing = _CLOSING.match(self.text)
        return self.starts[self.token_at(closing.start() if closing else len(self.text))]

    def cased(self, text: str, offset: int) -> str:
        """With a capital, if it would open the sentence there."""
        opens = not LETTER.search(self.text, 0, offset)
        return capitalised(text) if opens and self.direction.spells(capitalised(text)) else text

    def putting(self, text: str, offset: int) -> tuple[int, list[int]]:
        """The tokens that stay, and those that then put `text` at `offset`."""
        tokenizer, language = self.direction.model.tokenizer, self.direction.target
        keep, lead = self.cut_at(offset)
        last = self.text[:offset][-1:]
        joins = last in _OPENERS or bool(language.word_characters and not last.isascii())
        if joins and not lead.startswith(" "):
            return keep, glued_tokens(tokenizer, lead + text)
        return keep, tokenizer.encode_target(f"{lead}{' ' * (not joins)}{text}".strip())
