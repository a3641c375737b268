"""Earspan, through its public API alone."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from contenders import T5, WHISPER, Commits, Interpretation
from contenders.audio import each_second
from earspan import Commit, Interpreter, Translator


def load_translator(threads: int = 1, **options: Any) -> Translator:
    return Translator("en", "de", model=T5, threads=threads, **options)


def load_interpreter(target: str = "de") -> Interpreter:
    return Interpreter("en", [target], model=T5, recognizer=WHISPER, threads=1)


def _commits(events: Iterable[object], fed: float, transcript: bool = False) -> Commits:
    # Delays use what has been fed, not `Commit.read`, so that every contender has the same clock.
    return [(e.text, fed) for e in events if isinstance(e, Commit) and e.transcript == transcript]


def sentences() -> Callable[[str], str]:
    return load_translator().translate


def batch(beam: int = 1, **options: Any) -> Callable[[list[str]], list[str]]:
    return partial(load_translator(**options).translate_all, beam=beam)


def live_text(**settings: Any) -> Callable[[str], Commits]:
    translator = load_translator()

    def translate(sentence: str) -> Commits:
        stream = translator.stream(**settings)
        words = sentence.split()
        commits: Commits = []
        for fed, word in enumerate(words[:-1], 1):
            commits += _commits(stream.feed(word + " "), fed)
        return commits + _commits([*stream.feed(words[-1]), *stream.flush()], len(words))

    return translate


def live_speech() -> Callable[[str], Interpretation]:
    return _speech(Interpreter.stream)


def subtitles() -> Callable[[str], Interpretation]:
    return _speech(Interpreter.offline)


def _speech(start: Callable[[Interpreter], Any]) -> Callable[[str], Interpretation]:
    interpreter = load_interpreter()

    def interpret(path: str) -> Interpretation:
        stream = start(interpreter)
        result = Interpretation(transcript=[], translation=[])

        def record(events: list[Any], fed: float) -> None:
            result["transcript"] += _commits(events, fed, transcript=True)
            result["translation"] += _commits(events, fed)

        fed = 0.0
        for samples, fed in each_second(path):
            record(stream.feed(samples), fed)
        record(stream.finish(), fed)
        return result

    return interpret
