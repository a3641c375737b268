"""Cuts timed sentences into subtitle cues, within the limits that broadcasters set."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import regex

from earspan.languages import UNSPACED, Language

MAX_LINES = 2
# In seconds.
MIN_SECONDS, MAX_SECONDS, GAP_SECONDS = 5 / 6, 7.0, 2 / 24
_OVERSTAY = 0.5  # by which a cue may delay the next one, to be read
_LINGER = 2.0  # that it may stay for that in a pause
_MS = 0.001
_BREAK = regex.compile(
    r"(?<=\S)(?= +[^\s»:;!?%])"
    rf"|(?<=[{UNSPACED}，。、！？；：」』）])(?=[\p{{L}}\p{{N}}「『（])(?![ーっゃゅょ])"
)
_AFTER_MARK, _AFTER_SHORT_WORD = -14, 5  # what a break costs, in characters off the ideal place


class Limits(NamedTuple):
    width: int  # characters in a line
    pace: int  # characters a second


_LIMITS = {"en": (42, 20), "zh": (16, 9), "yu": (16, 9), "ko": (16, 12), "ja": (13, 4)}


def limits_of(language: Language) -> Limits:
    return Limits(*_LIMITS.get(language.code[:2], (42, 17)))


@dataclass(frozen=True)
class Passage:
    """A sentence, and the times at which some of its characters are spoken."""

    text: str
    offsets: Sequence[int]
    times: Sequence[float]
    untranslated: bool = False  # some of `text` is copied source

    def time_at(self, offset: int) -> float:
        return float(np.interp(offset, self.offsets, self.times))


class Cue(NamedTuple):
    start: float
    end: float
    lines: list[str]


def break_near(text: str, ideal: float, least: int = 1, most: float = math.inf) -> int | None:
    """The best place between two words, from `least` to `most`."""

    def cost(at: int) -> float:
        if not text[at - 1].isalnum():
            return abs(at - ideal) + _AFTER_MARK * min(len(text) / 80, 1)
        return abs(at - ideal) + _AFTER_SHORT_WORD * (" " in text[max(at - 4, 0) : at])

    places = (found.start() for found in _BREAK.finditer(text))
    return min((at for at in places if least <= at <= most), key=cost, default=None)


def wrapped(text: str, width: int) -> list[str]:
    """In few and even lines. A word that is longer than a line stays whole."""
    lines, text = [], text.strip()
    while len(text) > width:
        count, head = math.ceil((len(text) + 1) / (width + 1)), text[: 3 * width]
        ideal = len(text) / count
        at = (
            break_near(head, ideal, len(text) - (count - 1) * (width + 1), width)
            or break_near(head, width, most=width)
            or break_near(text, 0)
            or len(text)
        )
        lines.append(text[:at])
        text = text[at:].lstrip()
    return lines + [text] * bool(text)


class Cutter:
    """One language's cues, in order and never overlapping."""

    def __init__(self, language: Language) -> None:
        self.hurried = 0  # cues that go by faster than the limit, because the speech does
        self._limits = limits_of(language)
        self._free_from = 0.0

    def cues(self, passage: Passage, following: float | None) -> Iterator[Cue]:
        """`following` is when the next sentence starts, if that is known."""
        for first, last in self._pieces(passage, 0, len(passage.text)):
            text = passage.text[first:last].strip()
            start = round(max(passage.time_at(first), self._free_from), 3)
            spoken, needed = passage.time_at(last), len(text) / self._limits.pace
            wanted = latest = spoken + _OVERSTAY
            if last < len(passage.text):
                wanted = spoken - GAP_SECONDS
            elif following is not None:
                wanted = min(wanted, following - GAP_SECONDS)
                latest = min(max(following + _OVERSTAY - GAP_SECONDS, latest), spoken + _LINGER)
            end = min(max(wanted, start + needed + _MS), latest)
            end = round(min(max(end, start + MIN_SECONDS + _MS), start + MAX_SECONDS - _MS), 3)
            self.hurried += end - start < needed
            self._free_from = end + GAP_SECONDS + _MS
            yield Cue(start, end, wrapped(text, self._limits.width))

    def _pieces(self, passage: Passage, first: int, last: int) -> Iterator[tuple[int, int]]:
        text, width = passage.text[first:last], self._limits.width
        seconds = passage.time_at(last) - passage.time_at(first)
        lines = len(wrapped(text, width))
        count = math.ceil(max(lines / MAX_LINES, seconds / MAX_SECONDS))
        at = break_near(text, len(text) * (count // 2) / count) if count > 1 else None
        if at:
            yield from self._pieces(passage, first, first + at)
            yield from self._pieces(passage, first + at, last)
        elif lines:
            yield first, last
