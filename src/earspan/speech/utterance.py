"""What live and offline recognition share: a window of audio, and Whisper's words for it."""

from abc import ABC, abstractmethod

import numpy as np

from earspan.decoding.prefix import PrefixLoop, Update
from earspan.decoding.recall import Recall
from earspan.decoding.words import Word, tokens_of
from earspan.events import Event
from earspan.languages import LANGUAGES, Language
from earspan.models.protocol import Growing, Model
from earspan.models.tags import recognition_tag
from earspan.policies import Policy
from earspan.speech.activity import FRAME_SECONDS, LEAD_IN_FRAMES, Frame, joined, seconds_of_speech
from earspan.speech.echoes import Echoes
from earspan.speech.fluency import Fluency
from earspan.speech.hints import Hints
from earspan.speech.identification import no_speech_probability
from earspan.speech.transcript import Transcript
from earspan.speech.window import Window

# In seconds.
MIN_SPEECH = 0.12  # less is a click or a cough
LAST_WORD = 0.7  # from where attention finds a word to where it has surely ended
_TRAIL = 0.5  # of a pause that Whisper hears
_LONG_PAUSE = 1.6  # closes the sentence; a shorter one is a hesitation
_LONG_SPEECH = 2.5  # the detector is rarely wrong for this long
_WORD_FRAMES = 10  # over which a word's loudness is taken

_MAX_NO_SPEECH, _MAX_NO_SPEECH_IF_LONG = 0.45, 0.8
_CONTEXT_TOKENS = 48  # of the words before the window, given as the prompt
# Whisper writes Chinese in the script of its prompt.
_SCRIPT_PROMPTS = {"zh": "以下是简体中文的记录。", "zh-Hant": "以下是繁體中文的記錄。"}


class Recognition(ABC):
    """Of one language. A `direct` one writes English, whatever is spoken."""

    def __init__(self, model: Model, spoken: Language, echoes: Echoes, *, direct: bool) -> None:
        self.language = LANGUAGES["en"] if direct else spoken
        self.hints: Hints | None = None
        self.lag = 0.0
        self.updates = 0
        self._model, self._direct = model, direct
        self._tag = recognition_tag(model.description, spoken, translate=direct)
        self._script = model.tokenizer.encode_target(_SCRIPT_PROMPTS.get(self.language.code, ""))
        self._fluency = Fluency(self.language, echoes)
        self._transcript = Transcript(self.language, self._loudness, spoken=not direct)
        self._frames: list[Frame] = []  # the window
        self._seconds_read = 0.0
        self._silence = 0.0  # since the last speech
        self._start_utterance()

    def _start_utterance(self) -> None:
        self._loop = PrefixLoop(Recall(self._model), self.language)
        self._recording, self._gain = Growing(np.zeros(0, np.float32)), 1
        self._context: list[int] = []  # tokens of the words that have left the window
        self._speech = 0.0

    def feed(self, frames: list[Frame]) -> list[Event]:
        events: list[Event] = []
        for frame in frames:
            self._frames.append(frame)
            self._seconds_read = (frame.number + 1) * FRAME_SECONDS
            self._speech += FRAME_SECONDS * frame.speech
            self._silence = 0.0 if frame.speech else self._silence + FRAME_SECONDS
            if not self._speech:
                del self._frames[:-LEAD_IN_FRAMES]
            elif self._silence >= _LONG_PAUSE:
                events += self.flush()
            else:
                events += self._after_frame()
        return events

    @abstractmethod
    def _after_frame(self) -> list[Event]:
        """Inside an utterance."""

    @abstractmethod
    def _complete(self, frames: int) -> list[Event]:
        """Commits all that is left in this many frames of the window."""

    def flush(self) -> list[Event]:
        events: list[Event] = []
        if self._speech >= MIN_SPEECH:
            heard = len(self._frames) - round(max(self._silence - _TRAIL, 0) / FRAME_SECONDS)
            events = self._complete(max(heard, 1)) + self._transcript.close()
        kept = min(round(self._silence / FRAME_SECONDS), LEAD_IN_FRAMES)
        del self._frames[: max(len(self._frames) - kept, 0)]
        self._fluency.close()
        self._start_utterance()
        return events

    def _advance(self, frames: int, policy: Policy, *, final: bool) -> list[Word]:
        """The words that one step commits."""
        self.updates += 1
        loop, window = self._loop, self._window(frames)
        # The detector lets some music and chimes through, for which Whisper would invent a word.
        long = seconds_of_speech(self._frames[:frames]) >= _LONG_SPEECH
        most = _MAX_NO_SPEECH_IF_LONG if long else _MAX_NO_SPEECH
        if loop.committed or no_speech_probability(loop.model, window.recording) <= most:
            return loop.advance(window, policy, final=final).committed
        loop.pending = []
        return []

    def _written(self, words: list[Word]) -> list[Event]:
        kept, draft = self._fluency.sift(words, self._loop.pending)
        return self._transcript.add(Update(kept, draft), self._seconds_read)

    @property
    def _window_start(self) -> float:
        return self._frames[0].number * FRAME_SECONDS

    def _frame_at(self, seconds: float) -> int:
        """In the window."""
        at = int((seconds - self._window_start) / FRAME_SECONDS)
        return min(max(at, 0), len(self._frames) - 1)

    def _window(self, frames: int) -> Window:
        self._recording.samples, gain = joined(self._frames[:frames])
        if gain != self._gain:
            self._gain, self._recording.encoded = gain, None
        context = self._script + self._context
        model = self._loop.model
        return Window(model, self._recording, self._window_start, context, self._tag, self.hints)

    def _drop(self, frames: int, words: int) -> None:
        """From the start of the window. The words become the prompt."""
        committed = self._loop.committed
        self._context = (self._context + tokens_of(committed[:words]))[-_CONTEXT_TOKENS:]
        del self._frames[:frames], committed[:words]
        self._recording.encoded = None

    def _loudness(self, seconds: float) -> float:
        frames = self._frames[self._frame_at(seconds) :][:_WORD_FRAMES]
        power = np.square([frame.samples for frame in frames]).mean()
        return round(float(10 * np.log10(power + 1e-10)), 1)
