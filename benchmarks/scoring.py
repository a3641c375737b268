"""Quality and delay, computed in the parent so that no worker's memory includes a scorer."""

import json
import re
from collections.abc import Callable
from difflib import SequenceMatcher
from functools import cache

import jiwer
import sacrebleu

from contenders import WHISPER, Commits
from earspan import Commit, SentenceEnd
from earspan.decoding.latency import length_adaptive_average_lagging
from earspan.evaluation.timeline import Moment, Timeline
from earspan.languages import find_language
from earspan.models.hub import download_file


def joined(commits: Commits) -> str:
    return "".join(text for text, _ in commits).strip()


def bleu(outputs: list[str], references: list[str]) -> float:
    return sacrebleu.corpus_bleu(outputs, [references]).score


def chrf(outputs: list[str], references: list[str]) -> float:
    return sacrebleu.corpus_chrf(outputs, [references]).score


def word_error_rate(outputs: list[str], references: list[str]) -> float:
    normalise = _english_normaliser()
    return 100 * jiwer.wer(list(map(normalise, references)), list(map(normalise, outputs)))


@cache
def _english_normaliser() -> Callable[[str], str]:
    from transformers.models.whisper.english_normalizer import EnglishTextNormalizer

    spellings = download_file(WHISPER, "normalizer.json").read_text(encoding="utf-8")
    return EnglishTextNormalizer(json.loads(spellings))


def timed_words(commits: Commits) -> list[tuple[str, float]]:
    """Each word, and when its last letter or digit came: late punctuation does not delay it."""
    timeline = Timeline(find_language("en"))
    for text, fed in commits:
        timeline.add([Commit(text)], Moment(fed))
    timeline.add([SentenceEnd()], Moment(0))
    return [(word.text, word.written.fed) for word in timeline.words]


def laal(commits: Commits, source: str, reference: str) -> float:
    length = len(source.split())
    delays = [fed for _, fed in timed_words(commits)] or [length]
    return length_adaptive_average_lagging(delays, length, len(reference.split()))


def word_delays(commits: Commits, word_ends: list[tuple[str, float]]) -> list[float]:
    """Seconds from the end of each correctly recognised word to its commit, before compute time."""

    def bare(words: list[tuple[str, float]]) -> list[str]:
        return [re.sub(r"\W", "", word).lower() for word, _ in words]

    heard = timed_words(commits)
    matcher = SequenceMatcher(None, bare(heard), bare(word_ends), autojunk=False)
    return [
        heard[block.a + offset][1] - word_ends[block.b + offset][1]
        for block in matcher.get_matching_blocks()
        for offset in range(block.size)
    ]
