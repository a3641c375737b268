"""Joins what a new worker writes to what a lost one had written, so that nothing comes twice.

The new one starts in the middle, and may choose other words, so the place is found by alignment.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import cast

import regex
from rapidfuzz.distance import Indel

from earspan.events import Commit, Draft, Event, Repair, SentenceEnd
from earspan.languages import UNSPACED

_ATOM = regex.compile(rf"\s*(?:[{UNSPACED}]|[\w--[{UNSPACED}]]+|\S)|\s+", regex.VERSION1)
_MARK = regex.compile(r"[^\w\s]|\s+[\p{Pe}\p{Pf}!?:;]?")  # belongs to the word before it
_STEM = 4  # letters, by which two forms of a word are taken for the same
_LOOKAHEAD = 2  # words beyond the old text, without which a better place may still come
_SAME_SECONDS = 0.12  # two words that start this close are one sound, heard differently
Atom = Commit | SentenceEnd  # a word, a mark, or an end


class Seam:
    def __init__(self, published: list[Event], again: list[Event]) -> None:
        """Both are the events of the same input: from the lost worker, and from the new one."""
        codes = dict.fromkeys(one.language for one in published)
        self._joins = {code: _Join(_of(code, published)) for code in codes}
        self._early = [one for one in again if one.language not in codes]
        for code, join in self._joins.items():
            self._early += join.mend(_of(code, again), closed=False)

    def mend(self, events: list[Event], *, closed: bool) -> list[Event]:
        """`closed` says that these events leave no sentence open."""
        mended, self._early = self._early, []
        mended += (one for one in events if one.language not in self._joins)
        for code, join in list(self._joins.items()):
            mended += join.mend(_of(code, events), closed=closed)
            if join.done or closed:
                del self._joins[code]
        return mended


class _Join:
    """For one language. It holds the new text back until that has passed the old."""

    def __init__(self, published: list[Event]) -> None:
        self._old = _extended([], published)
        self._new: list[Atom] | None = []  # None once the place is found
        self._between = True  # until the first new word
        self.done = False

    def mend(self, events: list[Event], *, closed: bool) -> list[Event]:
        if self._new is not None:
            place = _place(self._old, _extended(self._new, events), closed=closed)
            if place is None:
                return []
            if not _closed(self._old) and not _is_copied(self._old[-1]):
                # Copied source is not aligned with a translation, even if they share a name.
                while place and _is_copied(self._new[place - 1]):
                    place -= 1
            drafts = [one for one in events[-1:] if isinstance(one, Draft)]
            events, self._new = [*self._new[place:], *drafts], None
        kept = []
        for event in events:
            for one in _atoms(event) if self._between and isinstance(event, Commit) else [event]:
                if self._fits(one):
                    kept.append(one)
                    _extended(self._old, [one])
                    self.done |= isinstance(one, SentenceEnd) and not self._between
        return kept

    def _fits(self, event: Event) -> bool:
        if isinstance(event, Repair):  # of words that may have been published otherwise
            return self.done or _text(self._old).endswith(event.wrong)
        if isinstance(event, Draft) or not self._between:
            return True
        if _is_word(event):
            self._between = False
            return True
        # The old text may have its own marks after its last word.
        if isinstance(event, SentenceEnd):
            return not _closed(self._old)
        return bool(self._old) and _is_word(self._old[-1])


def _place(old: list[Atom], new: list[Atom], *, closed: bool) -> int | None:
    """In `new`, behind the last word that `old` has too. None while that is not clear."""
    said = [one for one in old if isinstance(one, Commit) and _is_word(one)]
    places = [at for at, one in enumerate(new) if _is_word(one)]
    before, after = [_stem(one) for one in said], [_stem(new[at]) for at in places]
    costs = [Indel.distance(before, after[:count]) for count in range(len(after) + 1)]
    # Of equal places, the later one: a word was replaced, and the next one is the same again.
    count = max(at for at, cost in enumerate(costs) if cost == min(costs))
    matched = Indel.opcodes(before, after[:count]).as_matching_blocks()[-2:-1]
    unmatched = len(before) - sum(block.a + block.size for block in matched)
    level = count == len(after) and not unmatched
    if not (closed or level) and len(after) < count + unmatched + _LOOKAHEAD:
        return None
    for at in places[count:][:unmatched]:
        word = cast("Commit", new[at])
        heard = word.transcript and word.loudness is not None  # no other word has a time of its own
        count += heard and word.span[0] < said[-1].span[0] + _SAME_SECONDS
    return places[count - 1] + 1 if count else 0


def _extended(atoms: list[Atom], events: Iterable[Event]) -> list[Atom]:
    for event in events:
        if isinstance(event, Commit):
            atoms += _atoms(event)
        elif isinstance(event, SentenceEnd):
            atoms.append(event)
        elif isinstance(event, Repair):
            text, last = "", Commit("", language=event.language)
            while len(text) < len(event.wrong) and not _closed(atoms):
                last = cast("Commit", atoms.pop())
                text = last.text + text
            atoms += _atoms(replace(last, text=text.removesuffix(event.wrong) + event.text))
    return atoms


def _atoms(commit: Commit) -> Iterator[Commit]:
    return (replace(commit, text=text) for text in _ATOM.findall(commit.text))


def _is_word(event: Event) -> bool:
    return isinstance(event, Commit) and not _MARK.fullmatch(event.text)


def _is_copied(atom: Atom) -> bool:
    return isinstance(atom, Commit) and atom.untranslated


def _stem(atom: Atom) -> str:
    return _text([atom]).strip().casefold()[:_STEM]


def _text(atoms: list[Atom]) -> str:
    return "".join(one.text for one in atoms if isinstance(one, Commit))


def _closed(atoms: list[Atom]) -> bool:
    return not atoms or isinstance(atoms[-1], SentenceEnd)


def _of(language: str, events: list[Event]) -> list[Event]:
    return [one for one in events if one.language == language]
