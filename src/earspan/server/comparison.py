"""One sentence, or the start of one, under several policies."""

import threading
from functools import lru_cache
from typing import NamedTuple

import regex

from earspan.decoding.latency import length_adaptive_average_lagging
from earspan.events import Commit, Draft
from earspan.languages import Language
from earspan.server.schemas import ComparedSystem, ComparedWord, Comparison
from earspan.speech.untranslated import find_copied_ranges
from earspan.text.segmenter import SourceWord, text_of_words, words_of
from earspan.text.translator import Translator

_POLICIES = {"Wait-3": "wait-3", "Wait-5": "wait-5", "Default policy": None}
_BEAMS = {"Whole sentence, greedy": 1, "Whole sentence, beam 4": 4}
_lock = threading.Lock()


class _Output(NamedTuple):
    written: list[str]  # after each source word
    untranslated: list[str]
    draft: str = ""


@lru_cache(maxsize=2)
def _sharing(translator: Translator) -> Translator:
    """As one types, it remembers the work on each shorter start of the sentence."""
    return translator.sharing()


@lru_cache(maxsize=5000)
def _gloss(translator: Translator, word: str) -> str:
    (translation,) = translator.review([word])
    return "" if translation.untranslated else translation.text.strip(" .,。")


def compared(translator: Translator, text: str, *, finished: bool) -> Comparison:
    words, target = words_of(text, translator.source), translator.target
    if not finished and not text[-1:].isspace():
        words = words[:-1]
    with _lock:
        runs = {
            name: _live(_sharing(translator), policy, words, finished)
            for name, policy in _POLICIES.items()
        }
    for name, beam in _BEAMS.items():
        (translation,) = translator.review([text_of_words(words) if finished else ""], beam=beam)
        whole = translation.text
        runs[name] = _Output(
            [whole * (at == len(words)) for at in range(1, len(words) + 1)],
            [whole[copied.start : copied.stop] for copied in find_copied_ranges(translation)],
        )
    systems, unit = [], r"\w" if target.word_characters else r"\w\S*"
    length = len(regex.findall(unit, whole))  # the beam's translation stands in for a reference
    for name, (written, untranslated, draft) in runs.items():
        delays = [read for read, part in enumerate(written, 1) for _ in regex.findall(unit, part)]
        lag = (
            round(length_adaptive_average_lagging(delays, len(words), length), 1)
            if delays and finished
            else None
        )
        pinyin = _pinyin("".join(written), target)
        systems.append(
            ComparedSystem(
                name=name,
                written=written,
                untranslated=untranslated,
                draft=draft,
                pinyin=pinyin,
                lag=lag,
            )
        )
    glossed = [
        ComparedWord(
            text=word.text,
            gloss=_gloss(translator, regex.sub(r"^\p{P}+|\p{P}+$", "", word.text)),
            pinyin=_pinyin(word.text, translator.source),
        )
        for word in words
    ]
    return Comparison(words=glossed, systems=systems)


def _live(
    translator: Translator, policy: str | None, words: list[SourceWord], finished: bool
) -> _Output:
    untranslated: list[str] = []
    stream, written, draft = translator.stream(policy=policy), [], ""
    for read, word in enumerate(words, 1):
        piece = word.space + word.text
        events = (
            stream.feed(piece) + stream.finish()
            if finished and read == len(words)
            else stream.feed(piece + translator.source.space, " ")
        )
        commits = [event for event in events if isinstance(event, Commit)]
        written.append("".join(commit.text for commit in commits))
        untranslated += (commit.text.strip() for commit in commits if commit.untranslated)
        if events:
            draft = events[-1].text if isinstance(events[-1], Draft) else ""
    return _Output(written, untranslated, draft)


def _pinyin(text: str, language: Language) -> str:
    if not language.code.startswith("zh"):
        return ""
    from pypinyin import Style, lazy_pinyin  # slow to import

    return " ".join(lazy_pinyin(text, Style.TONE))
