"""A glossary's source terms, looked up by how they sound."""

import math
import re
from collections.abc import Iterable
from functools import lru_cache

from anyascii import anyascii
from rapidfuzz import fuzz, process

from earspan.languages import Language
from earspan.models.protocol import Tokenizer
from earspan.terms.entry import Entry
from earspan.terms.matching import Index, Matcher

_SPELLINGS = [
    (re.compile(pattern), sound)
    for pattern, sound in (
        (r"elle\b", "eil"),  # it is stressed: "Danielle" is not "Daniel"
        ("ph", "f"),
        ("c(?=[eiy])", "s"),
        ("x", "ks"),
        ("[^a-z0-9]|h", ""),
    )
]
_FAMILIAR_LETTERS = 4  # for each token
_ALIKE = str.maketrans("bdgcqzvwmjeiouy", "ptkkksffnkaaaaa")
_SAME = str.maketrans("cy", "ki", "e")
_RUN = re.compile(r"(\D)\1+")
_MIN_SOUNDS = 3
_ALIKE_ENOUGH, _STARTS_ALIKE = 72, 85  # of 100
_CANDIDATES = 3
_PROMPT_BYTES = 300
_FEW_TERMS = 30


def _respelt(text: str) -> str:
    text = anyascii(text).lower()
    for pattern, sound in _SPELLINGS:
        text = pattern.sub(sound, text)
    return _RUN.sub(r"\1", text)


def sound_of(text: str) -> str:
    """A rough spelling, in which letters that are easily confused are one."""
    return _RUN.sub(r"\1", _respelt(text).translate(_ALIKE))


def sounds_the_same(one: str, other: str) -> bool:
    """As "Sarah" and "Sara" do, but not "Maria" and "Mario"."""
    first, second = (
        [_respelt(word).translate(_SAME) for word in text.split()] for text in (one, other)
    )
    return first == second


def is_familiar_name(term: str, tokenizer: Tokenizer) -> bool:
    """One word in few tokens, which Whisper can spell unaided. Such a name often has a near
    neighbour, as "Australia" has in "Austria"."""
    lone = term.isalpha() and term.istitle()
    return lone and len(term) >= _FAMILIAR_LETTERS * len(tokenizer.encode_target(f" {term}"))


def _fit_prompt(terms: Iterable[str]) -> bool:
    return len(", ".join(terms).encode()) <= _PROMPT_BYTES


class Hints:
    def __init__(self, entries: Iterable[Entry], language: Language) -> None:
        distinct = {entry.source: entry for entry in entries}
        self.language, self.matcher = language, Matcher(Index(distinct.values()), language)
        sounds = {term: sound_of(term) for term in distinct}
        self._terms = [term for term, sound in sounds.items() if len(sound) >= _MIN_SOUNDS]
        self._sounds = [sounds[term] for term in self._terms]
        # Whisper is prompted with all of a short list, and else with the terms last heard.
        self.recent = list(distinct) if _fit_prompt(distinct) else []
        self.rarity = math.log(max(len(distinct) / _FEW_TERMS, 1))  # of any one term, in nats
        self._starts: dict[int, list[str]] = {}
        self.like = lru_cache(maxsize=1000)(self._like)

    def _like(self, text: str) -> list[tuple[str, float]]:
        """The terms that sound most like `text`, and how much, from 0 to 1."""
        found = process.extract(
            sound_of(text),
            self._sounds,
            scorer=fuzz.ratio,
            limit=_CANDIDATES,
            score_cutoff=_ALIKE_ENOUGH,
        )
        return [(self._terms[at], score / 100) for _, score, at in found]

    def may_start(self, text: str) -> bool:
        """Whether a longer term starts with such sounds."""
        size = len(sound := sound_of(text))
        if size <= _MIN_SOUNDS:
            return False
        if size not in self._starts:
            self._starts[size] = list({one[:size] for one in self._sounds if len(one) > size + 1})
        starts = self._starts[size]
        return bool(
            process.extractOne(sound, starts, scorer=fuzz.ratio, score_cutoff=_STARTS_ALIKE)
        )

    def heard(self, term: str) -> None:
        if term not in self.recent:
            self.recent.append(term)
        while not _fit_prompt(self.recent):
            del self.recent[0]
