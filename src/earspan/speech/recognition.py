"""Live recognition: the prefix loop over a short, sliding window of audio."""

from itertools import pairwise

import numpy as np

from earspan.decoding.prefix import PrefixLoop
from earspan.events import Event
from earspan.policies import Agreement, Hearing, Policy
from earspan.policies.hearing import Interpreting
from earspan.speech.activity import FRAME_SECONDS, Frame
from earspan.speech.utterance import LAST_WORD, MIN_SPEECH, Recognition

_STEP_SHARE = 0.4  # of the lag, between two updates
# In seconds.
_MIN_STEP, _MAX_STEP = 0.4, 2.0
_STALL = 3.0  # of speech after the last word that Whisper wrote
_FULL_WINDOW = 14.0  # then the window slides
_CONTEXT = 5.0  # of committed audio that stays in the window
_MAX_UNHEARD = 12.0  # of new audio in one update
_MAX_WINDOW = 28.0
# A translation cannot be cut at any word, so its window ends at a pause: the fuller, the shorter.
_DIRECT_WINDOWS, _DIRECT_PAUSES = (3.0, 8.0, 16.0, 24.0), (1.6, 0.7, 0.45, 0.1)


class LiveRecognition(Recognition):
    def _start_utterance(self) -> None:
        super()._start_utterance()
        self._alive = 0.0  # when Whisper last wrote a word, or was woken
        self._unheard = 0.0  # since the last update

    @property
    def _policy(self) -> Policy:
        if not self._model.description.alignment_heads:
            return Agreement()
        return Interpreting(self.lag) if self._direct else Hearing()

    def feed(self, frames: list[Frame]) -> list[Event]:
        events = super().feed(frames)
        step = min(max(_STEP_SHARE * self.lag, _MIN_STEP), _MAX_STEP)
        # Frames do not divide a second, so a step may be up to one frame short.
        if self._unheard >= step - FRAME_SECONDS and self._speech >= MIN_SPEECH:
            events += self._update()
        return events

    def _after_frame(self) -> list[Event]:
        self._unheard += FRAME_SECONDS
        window = len(self._frames) * FRAME_SECONDS
        if window >= _MAX_WINDOW or (
            self._direct and self._silence >= np.interp(window, _DIRECT_WINDOWS, _DIRECT_PAUSES)
        ):
            return self.flush()
        return self._update() if self._unheard >= _MAX_UNHEARD else []

    def _complete(self, frames: int) -> list[Event]:
        return self._written(self._advance(frames, self._policy, final=True))

    def _update(self) -> list[Event]:
        self._unheard = 0.0
        events = self._written(self._advance(len(self._frames), self._policy, final=False))
        if self._direct:
            return events
        if last := (self._loop.committed + self._loop.pending)[-1:]:
            self._alive = max(self._alive, last[0].focus[1])
        if self._seconds_read - self._silence - max(self._alive, self._window_start) > _STALL:
            # Whisper sometimes stops writing though the speech goes on. A fresh start wakes it.
            if not self._slide(0):
                self._drop_committed()
            self._context, self._recording.encoded, self._alive = [], None, self._seconds_read
        elif len(self._frames) * FRAME_SECONDS > _FULL_WINDOW:
            self._slide(_CONTEXT)
        return events

    def _slide(self, context: float) -> bool:
        """Drops the oldest committed words with their audio, which keeps every update cheap."""
        words = self._loop.committed
        cuts = [
            (count, before.focus[1], after.focus[0])
            for count, (before, after) in enumerate(pairwise(words), 1)
            if self._window_start < before.focus[1] < after.focus[0] <= words[-1].focus[1] - context
        ]
        if not cuts:
            return False
        count, earliest, latest = cuts[-1]
        first, last = map(self._frame_at, (max(earliest, latest - 0.3), latest))
        loudness = [np.square(frame.samples).sum() for frame in self._frames[first : last + 1]]
        self._drop(first + int(np.argmin(loudness)), count)
        return True

    def _drop_committed(self) -> None:
        """Beside a loud word, Whisper takes a much quieter speaker for background."""
        if self._loop.committed:
            self._drop(self._frame_at(self._loop.committed[-1].focus[1] + LAST_WORD), 0)
            self._loop = PrefixLoop(self._loop.model, self.language)
