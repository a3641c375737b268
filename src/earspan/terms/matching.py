"""Finds a glossary's terms in a source text, or in the start of one."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple, Protocol

from earspan.languages import Language
from earspan.terms.context import Context, TokenizedText
from earspan.terms.entry import WORD, Entry, folded, words_of
from earspan.terms.inflection import bases
from earspan.terms.lexicon import get_english_verb_lemmas
from earspan.terms.part_of_speech import has_verb_form
from earspan.terms.selection import VerbForm, select_forms


class Match(NamedTuple):
    start: int
    end: int
    entry: Entry
    inflected: bool = False  # which in English means plural
    verb_form: VerbForm | None = None  # of the source, if the entry's forms are verbs
    skip_reason: str = ""  # why the entry does not fit this use; its forms are then removed
    provisional: bool = False  # whether more text could change the entry's forms

    def overlaps(self, start: int, end: int) -> bool:
        return self.start < end and start < self.end


class Candidates(NamedTuple):
    matches: list[Match]  # which may overlap
    open_from: int  # where the first term starts that more text could complete; else the length


class Finder(Protocol):
    def find(self, text: str) -> Candidates: ...


class Index:
    """Entries by their folded words, and every way in which a longer one starts."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        self.entries = list(entries)
        self.terms: dict[str, tuple[Entry, ...]] = {}
        self.starts: set[str] = set()
        for entry in self.entries:
            key = ""
            for word in words_of(entry.source):
                self.starts.add(key)
                key += " " + folded(word)
            self.terms[key] = (*self.terms.get(key, ()), entry)


class _Path(NamedTuple):
    """A run of words that is the start of a term."""

    first: int  # index of its first word
    key: str
    inflected: bool
    conjugated: bool  # whether the first word is read as an English verb form


class Matcher:
    def __init__(self, index: Index, language: Language, target: Language | None = None) -> None:
        """With a `target` and an English source, each match gets the forms that fit its use."""
        self._index = index
        self._language = language
        self._target = target if language.code == "en" else None

    def find(self, text: str) -> Candidates:
        found = list(WORD.finditer(text))
        words = [word[0] for word in found]
        matches, open_from = [], len(text)
        paths: list[_Path] = []
        for at, word in enumerate(words):
            paths = self._extend_paths(paths, at, word)
            seen = set()
            for path in paths:
                if path.first in seen or _negated(text, found[at].end()):
                    continue
                if entry := self._find_entry(path, words[path.first : at + 1]):
                    seen.add(path.first)
                    start, end = found[path.first].start(), found[at].end()
                    matches.append((Match(start, end, entry, path.inflected), path.conjugated))
            paths = [path for path in paths if path.key in self._index.starts]
        if paths:
            open_from = found[paths[0].first].start()
        if not matches or not self._target:
            return Candidates([match for match, _ in matches], open_from)
        tokens = TokenizedText(text)
        return Candidates([_fit_match(*pair, tokens, self._target) for pair in matches], open_from)

    def _extend_paths(self, paths: list[_Path], index: int, word: str) -> list[_Path]:
        terms, starts = self._index.terms, self._index.starts
        extended = []
        for path in [*paths, _Path(index, "", inflected=False, conjugated=False)]:
            for rank, reading in enumerate(_readings(word, self._language)):
                if (key := path.key + reading) in terms or key in starts:
                    inflected = path.inflected or bool(rank)
                    extended.append(_Path(path.first, key, inflected, path.conjugated))
        if self._target:
            for lemma in get_english_verb_lemmas(word.lower()):
                if (key := " " + lemma) in terms or key in starts:
                    extended.append(_Path(index, key, inflected=False, conjugated=True))
        return extended

    def _find_entry(self, path: _Path, words: Sequence[str]) -> Entry | None:
        entries = self._index.terms.get(path.key, ())
        if path.conjugated and self._target:
            entries = tuple(entry for entry in entries if has_verb_form(entry, self._target))
        return _choose(entries, words) if entries else None


def _fit_match(match: Match, conjugated: bool, tokens: TokenizedText, target: Language) -> Match:
    context = Context(tokens, match.start, match.end)
    selection = select_forms(match.entry, context, target, conjugated=conjugated)
    return match._replace(
        entry=selection.entry,
        inflected=match.inflected and not selection.verb_form,
        verb_form=selection.verb_form,
        skip_reason=selection.skip_reason,
        provisional=context.reached_end,
    )


@lru_cache(maxsize=20_000)
def _readings(word: str, language: Language) -> list[str]:
    plain = folded(word)
    acronym = [plain[:-1]] if word.endswith("s") and word[:-1].isupper() and word[2:] else []
    return [" " + one for one in dict.fromkeys([plain, *acronym, *bases(plain, language)])]


def _negated(text: str, end: int) -> bool:
    """The "can" of "can't" is no word."""
    return text[end : end + 2].lower() in ("'t", "’t")


def _choose(entries: Sequence[Entry], words: Sequence[str]) -> Entry | None:
    """Of "turkey" and "Turkey", the one with the text's capitals. An acronym needs its own."""
    best, fewest = None, len(words) + 1
    for entry in entries:
        typed = words_of(entry.source)
        pairs = list(zip(typed, words, strict=True))
        if all(word.startswith((own, own.upper())) for own, word in _acronyms(entry.source, pairs)):
            differences = sum(own[:2] != word[:2] for own, word in pairs)
            if differences < fewest:
                best, fewest = entry, differences
    return best


def _acronyms(term: str, pairs: list[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    # "COVID-19" and "HEAT PUMP" cannot be taken for other words, as "WHO" and "US dollar" can.
    if any(map(str.isdigit, term)) or (term.isupper() and len(pairs) > 1 and len(term) > 7):
        return
    for own, word in pairs:
        capitals = sum(map(str.isupper, own))
        if 2 * capitals > len(own) and (capitals > 1 or len(pairs) == 1):
            yield own, word


def longest(matches: Iterable[Match]) -> list[Match]:
    """In the order of the text. Of those that overlap, the longest stays, or else the first."""
    kept: list[Match] = []
    for match in sorted(matches, key=lambda one: (one.start - one.end, one.start)):
        if not any(other.overlaps(match.start, match.end) for other in kept):
            kept.append(match)
    return sorted(kept)


def unsettled_from(matches: Iterable[Match], open_from: int) -> int:
    """A term that is still arriving can unseat those it overlaps, and so free others."""
    for match in sorted(matches, key=lambda one: -one.end):
        if match.end > open_from:
            open_from = min(open_from, match.start)
    return open_from
