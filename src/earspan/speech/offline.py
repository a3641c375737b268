"""Recognition of a recording: each stretch between two good pauses is heard once, and whole."""

from dataclasses import replace
from itertools import groupby

from earspan.decoding.words import LETTER, Word
from earspan.events import Event
from earspan.policies import Agreement
from earspan.speech.activity import FRAME_SECONDS, seconds_of_speech
from earspan.speech.utterance import LAST_WORD, MIN_SPEECH, Recognition

# In seconds. A long stretch costs more for each of them, and a short one lacks context.
_SHORTEST, _LONGEST = 6.0, 20.0
_SKIPPED = 1.5  # of speech after the last word, which shows that Whisper has stopped early


class OfflineRecognition(Recognition):
    def _start_utterance(self) -> None:
        super()._start_utterance()
        self._stop: list[Word] = []  # that closed the last stretch; the next one may disagree

    def _after_frame(self) -> list[Event]:
        return self._hear(self._best_cut()) if len(self._frames) * FRAME_SECONDS >= _LONGEST else []

    def _best_cut(self) -> int:
        """The middle of the longest pause, or else the quietest frame."""
        frames, first = self._frames, round(_SHORTEST / FRAME_SECONDS)
        places = range(first, len(frames) - 1)
        runs = groupby(places, key=lambda at: frames[at].speech)
        if pause := max((list(run) for speech, run in runs if not speech), key=len, default=None):
            return pause[len(pause) // 2]
        return min(places, key=lambda at: float(abs(frames[at].samples).sum()))

    def _complete(self, frames: int) -> list[Event]:
        events, after = [], len(self._frames) - frames
        while seconds_of_speech(self._frames[: (left := len(self._frames) - after)]) >= MIN_SPEECH:
            events += self._hear(left)
        return events + self._written(self._stop)

    def _hear(self, frames: int) -> list[Event]:
        words = self._advance(frames, Agreement(), final=True)
        if not words and self._context:  # a prompt can make Whisper think that all is said
            self._context = []
            words = self._advance(frames, Agreement(), final=True)
        closing = [word for word in words[-1:] if not LETTER.search(word.text)]
        words = words[: len(words) - len(closing)]
        if words and not self._direct:
            end = self._frame_at(max(word.focus[1] for word in words) + LAST_WORD)
            if end and seconds_of_speech(self._frames[end:frames]) >= _SKIPPED:
                frames = end
        events = self._written(self._joined(words))
        self._stop = closing if words else self._stop
        self._drop(frames, len(self._loop.committed))
        return events

    def _joined(self, words: list[Word]) -> list[Word]:
        """Whisper closes every stretch with a stop. A small letter after it overrules that."""
        if not words or not self._stop:
            return words
        first, marks = words[0], self._stop[0].text
        marks = marks.rstrip(".…") if first.text.lstrip()[:1].islower() else marks
        return [replace(first, text=marks + first.text), *words[1:]]
