"""Parts of the source that the translation must render, and which text renders which."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import regex

from earspan.terms.matching import Match
from earspan.terms.usage import Usage
from earspan.text.numbers import NUMBER

IGNORED = 0.05  # attention so low that a word cannot be about a span


@dataclass(frozen=True, eq=False)
class Span(ABC):
    start: int
    end: int
    forced: str  # what the model is made to write if it misses the span

    @abstractmethod
    def find(self, text: str) -> Iterator[tuple[int, int]]:
        """Where `text` has something that counts as its rendering."""


@dataclass(frozen=True, eq=False)
class Number(Span):
    """A number or a time of day, with its scale word and unit."""

    pattern: regex.Pattern[str]  # matches its digits in the output
    currency: str = ""  # the sign beside it
    starts_range: bool = False  # the sign then stays before it, as in "$5-10"
    forbids_currency: bool = False  # the source has none, so a sign beside it is invented
    localized: str | None = None  # replaces the match of `pattern`; None keeps the model's notation
    spelling: regex.Pattern[str] | None = None  # matches it in words, if those are accepted
    suffix: str = ""  # the scale word and unit in the target language
    suffix_pattern: regex.Pattern[str] | None = None  # must match directly after the number
    shown: str | None = None  # replaces the source from `start` to `shown_end` in the model's input
    shown_end: int = 0

    def find(self, text: str) -> Iterator[tuple[int, int]]:
        for start, end in self.find_value(text):
            if self.suffix_pattern is None:
                yield start, end
            elif suffix := self.suffix_pattern.match(text, end):
                yield start, suffix.end()

    def find_value(self, text: str) -> list[tuple[int, int]]:
        """Finds the number alone, whatever follows it."""
        patterns = [self.pattern, self.spelling] if self.spelling else [self.pattern]
        return sorted(match.span() for pattern in patterns for match in pattern.finditer(text))


@dataclass(frozen=True, eq=False)
class UnitName(Span):
    """A unit without a number. It may be paraphrased, but not replaced by another unit."""

    pattern: regex.Pattern[str]
    conflict_pattern: regex.Pattern[str]  # matches the other units

    def find(self, text: str) -> Iterator[tuple[int, int]]:
        return (match.span() for match in self.pattern.finditer(text))


@dataclass(frozen=True, eq=False)
class StandIn(Span):
    """The model sees and copies `forced`, a made-up name, which `original` then replaces."""

    original: str
    glued_left: bool
    glued_right: bool
    is_tag: bool = False
    is_ordered: bool = False  # such stand-ins keep the order of the source, so tags stay nested

    def find(self, text: str) -> Iterator[tuple[int, int]]:
        found = regex.finditer(rf"(?i)(?<![A-Za-z0-9]){self.forced}(?!\d)", text)
        return (match.span() for match in found)


@dataclass(frozen=True, eq=False)
class Foreign(Span):
    """Words of another script, which the model sees as they are."""

    def find(self, text: str) -> Iterator[tuple[int, int]]:
        found = regex.finditer(rf"(?i)(?<![A-Za-z]){regex.escape(self.forced)}", text)
        return (match.span() for match in found)


@dataclass(frozen=True, eq=False)
class Term(Span):
    """With no `allowed` form, it only keeps the `banned` ones out."""

    match: Match
    allowed: tuple[Usage, ...]
    banned: tuple[Usage, ...]
    plural: bool
    repaired: bool  # the model missed it once

    def find(self, text: str) -> Iterator[tuple[int, int]]:
        banned = list(self.find_banned(text))
        for start, end in sorted({found for form in self.allowed for found in form.find(text)}):
            if not any(left <= start and end <= right for left, right in banned):
                yield start, end

    def accepts(self, text: str) -> bool:
        return any(self.find(text))

    def find_banned(self, text: str) -> Iterator[tuple[int, int]]:
        """A banned "Pumpe" may be part of an allowed "Wärmepumpe", and the other way round."""
        for start, end in (found for form in self.banned for found in form.find(text)):
            allowed = (found for form in self.allowed for found in form.find(text))
            if not any(left <= start and end <= right for left, right in allowed):
                yield start, end


class Rendering(NamedTuple):
    start: int
    end: int
    span: Span


@dataclass(frozen=True)
class Audit:
    rendered: list[Rendering]
    missing: list[Span]
    strays: list[tuple[int, int]]  # numbers that render no span
    missing_units: list[Span] = field(default_factory=list)  # no error unless another unit is there

    def is_free(self, start: int, end: int) -> bool:
        return not any(one.start < end and start < one.end for one in self.rendered)


Weigh = Callable[[Span, int, int], float]


def audit(text: str, spans: Sequence[Span], weigh: Weigh | None = None, settled: int = 0) -> Audit:
    """Gives each span a piece of `text` of its own.

    `weigh` says how much a piece attends to a span. It tells which of two equal terms is rendered.
    """
    found = Audit([], [], [])
    # Stand-ins and terms first, so that their digits are not taken for numbers; "1 000" before "1".
    for kind in (StandIn, Term, Foreign, Number, UnitName):
        own = [span for span in spans if isinstance(span, kind)]
        if not own:
            continue
        unclaimed = _blanked(text, found.rendered) if kind is Number else text
        options = [Rendering(*place, span) for span in own for place in span.find(unclaimed)]

        def rank(option: Rendering) -> tuple[float, ...]:
            start, end, span = option
            if not isinstance(span, Term):
                return (-len(span.forced),)
            weight = weigh(span, start, end) if weigh else 1
            return weight < IGNORED, -len(span.forced), start >= settled, -weight, start - end

        open_spans = dict.fromkeys(span for span in own if span.forced)
        for option in sorted(options, key=rank):
            if option.span in open_spans and found.is_free(option.start, option.end):
                found.rendered.append(option)
                del open_spans[option.span]
        (found.missing_units if kind is UnitName else found.missing).extend(open_spans)
    found.missing.sort(key=lambda span: span.start)
    found.strays.extend(match.span() for match in NUMBER.finditer(_blanked(text, found.rendered)))
    return found


def find_bare_number(span: Span, text: str, found: Audit) -> tuple[int, int] | None:
    """Finds the value of a missing `span` that lacks only its scale word or unit."""
    if not isinstance(span, Number) or span.suffix_pattern is None:
        return None
    return next(iter(span.find_value(_blanked(text, found.rendered))), None)


def _blanked(text: str, renderings: list[Rendering]) -> str:
    for start, end, _ in renderings:
        text = text[:start] + "\0" * (end - start) + text[end:]
    return text
