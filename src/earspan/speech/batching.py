"""Translates a recording's sentences whole, and many at a time."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np
import regex

from earspan.events import Commit, Event, SentenceEnd
from earspan.speech.untranslated import find_copied_ranges
from earspan.terms.glossary import Glossary
from earspan.text.translator import Translator

_SENTENCES = 64
_WORD = regex.compile(r"\s*\S+")


class BatchFollower:
    def __init__(self, translator: Translator, beam: int) -> None:
        self._glossary: Glossary | None = None
        self._translator, self._beam = translator, beam
        self._sentences: list[list[Commit]] = [[]]

    def use(self, glossary: Glossary | None, *, repair: bool) -> None:
        self._glossary = glossary

    def keep_up(self, transcript: Sequence[Event], now: float, lag: float) -> list[Event]:
        for event in transcript:
            if isinstance(event, Commit):
                self._sentences[-1].append(event)
            elif isinstance(event, SentenceEnd):
                self._sentences.append([])
        return self.drain(now) if len(self._sentences) > _SENTENCES else []

    def drain(self, now: float) -> list[Event]:
        *whole, rest = self._sentences
        self._sentences, target = [rest], self._translator.target
        sources = ["".join(commit.text for commit in commits).strip() for commits in whole]
        translations = self._translator.review(sources, self._glossary, self._beam)
        events: list[Event] = []
        for commits, translation in zip(whole, translations, strict=True):
            words = _WORD.findall(target.space + translation.text)
            copied_ranges = find_copied_ranges(translation)
            end = -len(target.space)  # of the word, in `translation.text`
            for word, span in zip(words, _spread(words, commits), strict=True):
                end += len(word)
                start = end - len(word.lstrip())
                is_copied = any(start < one.stop and one.start < end for one in copied_ranges)
                events.append(
                    Commit(word, language=target.code, read=now, span=span, untranslated=is_copied)
                )
            events.append(SentenceEnd(language=target.code))
        return events


def _spread(words: Sequence[str], source: Sequence[Commit]) -> list[tuple[float, float]]:
    """Each word gets the time at which the same share of the source's letters had been spoken."""
    ours = np.array(list(accumulate(map(len, words), initial=0)))
    theirs = np.array(list(accumulate((len(commit.text) for commit in source), initial=0)))
    times = [*(commit.span[0] for commit in source), source[-1].span[1]]
    edges = np.interp(ours / max(ours[-1], 1), theirs / theirs[-1], times).round(3).tolist()
    return list(pairwise(edges))
