"""Whisper's opinion of which language is spoken, and where that changes."""

from collections.abc import Iterable, Sequence

import numpy as np

from earspan.languages import Language
from earspan.models.protocol import Floats, Model, ModelInput
from earspan.models.tags import spoken_tag
from earspan.speech.activity import FRAME_SECONDS, LEAD_IN_FRAMES, Frame, joined, seconds_of_speech

# In seconds.
_PAUSE = 0.4  # after which another language may be spoken
_END = 0.8  # of silence, after which an utterance is judged as it is
_STEP, _ENOUGH = 1.0, 4.0  # of speech, between two looks and at the last
_LONGEST = 8.0
_SURE_OF_SAME, _SURE_OF_OTHER = 0.9, 0.97
_LIKELY_ENOUGH = (0.5, 2.5), (0.9, 0.4)  # for a change, after so much speech and no more to hear
# Odds for the language of the moment, and for one that was spoken or asked for.
_PRESENT, _KNOWN = 12.0, 6.0


def _first_token_odds(whisper: Model, recording: ModelInput, tokens: Sequence[int]) -> Floats:
    start = [[whisper.description.start_token]]
    scores = whisper.encode([recording]).step(start, named=tokens).named
    assert scores is not None
    odds: Floats = np.exp(scores[0] - scores.max())
    return odds


def no_speech_probability(whisper: Model, recording: ModelInput) -> float:
    """Whisper's first token names a language, or says that there is none."""
    tags = whisper.description.tags
    languages = (ids[0] for code, ids in tags.items() if len(code) <= 3)
    named = [*(tags.get("nospeech") or tags["nocaptions"]), *tags["notimestamps"], *languages]
    odds = _first_token_odds(whisper, recording, named)
    return float(odds[0] / odds.sum())


class LanguageTracker:
    """Holds the start of each utterance back until its language is clear."""

    def __init__(
        self, whisper: Model, candidates: Sequence[Language], expected: Iterable[Language]
    ) -> None:
        self._whisper, self._candidates = whisper, candidates
        self._tokens = [spoken_tag(whisper.description, one)[0] for one in candidates]
        self._known = set(expected)
        self._language: Language | None = None
        self._lead_in: list[Frame] = []
        self._held: list[Frame] = []
        self._silence = _PAUSE
        self._looked_at = 0.0

    def feed(self, frames: list[Frame]) -> list[tuple[Language, list[Frame]]]:
        """Runs of frames with their language. After a change, the lead-in comes a second time."""
        runs: list[tuple[Language, list[Frame]]] = []
        for frame in frames:
            if self._held or (frame.speech and self._silence >= _PAUSE):
                self._held.append(frame)
            else:
                self._lead_in = [*self._lead_in[1 - LEAD_IN_FRAMES :], frame]
                if runs:
                    runs[-1][1].append(frame)
                elif self._language:
                    runs.append((self._language, [frame]))
            self._silence = 0.0 if frame.speech else self._silence + FRAME_SECONDS
            if self._held:
                runs += self._look()
        return runs

    def _look(self) -> list[tuple[Language, list[Frame]]]:
        speech = seconds_of_speech(self._held)
        long = speech >= _ENOUGH or len(self._held) * FRAME_SECONDS >= _LONGEST
        if long or self._silence >= _END:
            return self.flush()
        if speech < self._looked_at + _STEP:
            return []
        self._looked_at = speech
        best, probability = self._likeliest()
        sure = _SURE_OF_SAME if best == self._language else _SURE_OF_OTHER
        return self._release(best) if probability >= sure else []

    def flush(self) -> list[tuple[Language, list[Frame]]]:
        if not self._held:
            return []
        best, probability = self._likeliest()
        doubtful = probability < np.interp(seconds_of_speech(self._held), *_LIKELY_ENOUGH)
        return self._release(self._language if doubtful and self._language else best)

    def _likeliest(self) -> tuple[Language, float]:
        samples, _ = joined(self._lead_in + self._held)
        odds = _first_token_odds(self._whisper, samples, self._tokens) * [
            _PRESENT if one == self._language else _KNOWN if one in self._known else 1
            for one in self._candidates
        ]
        return self._candidates[int(odds.argmax())], float(odds.max() / odds.sum())

    def _release(self, language: Language) -> list[tuple[Language, list[Frame]]]:
        frames = self._held if language == self._language else self._lead_in + self._held
        self._language, self._held, self._looked_at = language, [], 0.0
        self._lead_in = frames[-LEAD_IN_FRAMES:]
        self._known.add(language)
        return [(language, frames)]
