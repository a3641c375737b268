"""Earspan's features through its Python API. Each takes a sample's folder, and returns its text."""

from collections.abc import Callable, Iterable
from itertools import chain

from contenders.sample import LIVE_PIECE_SECONDS, Sample
from contenders.with_earspan import load_interpreter, load_translator
from earspan import Commit, Event, Glossary, Voice


def _text(steps: Iterable[list[Event]], language: str = "de") -> str:
    commits = (event for event in chain.from_iterable(steps) if isinstance(event, Commit))
    return "".join(commit.text for commit in commits if commit.language == language)


def _steps(stream: object, pieces: Iterable[object]) -> Iterable[list[Event]]:
    yield from map(stream.feed, pieces)
    yield stream.finish()


def text(glossary: bool = False, require: bool = False, beam: int = 1) -> Callable[[str], str]:
    translator = load_translator()

    def translate(folder: str) -> str:
        sample = Sample(folder)
        terms = Glossary.load(sample.glossary, "en", "de") if glossary else None
        phrases = sample.required() if require else None
        return "\n".join(translator.translate_all(sample.lines(), terms, beam, require=phrases))

    return translate


def live_text(by_word: bool = False) -> Callable[[str], str]:
    translator = load_translator()

    def translate(folder: str) -> str:
        words = Sample(folder).words()
        return _text(_steps(translator.stream(), words if by_word else ["".join(words)]))

    return translate


def speech(piece: float = LIVE_PIECE_SECONDS, offline: bool = False) -> Callable[[str], str]:
    interpreter = load_interpreter()
    start = interpreter.offline if offline else interpreter.stream
    return lambda folder: _text(_steps(start(), Sample(folder).samples(piece)))


def speech_out(piece: float = LIVE_PIECE_SECONDS) -> Callable[[str], str]:
    interpreter, voice = load_interpreter("en"), Voice("en", threads=1)

    def speak(folder: str) -> str:
        speaking, spoken, free_at = voice.stream(), [], 0.0
        steps = _steps(interpreter.stream(), Sample(folder).samples(piece))
        for number, events in enumerate(steps, 1):
            # A voice speeds up with its backlog, which is counted on the talk's clock.
            now = number * piece
            for sound in speaking.feed(events, max(free_at - now, 0)) if events else ():
                free_at = max(free_at, now) + sound.seconds
                spoken.append(sound.text)
        return "".join(spoken)

    return speak
