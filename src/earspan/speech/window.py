"""The stretch of audio that Whisper is hearing, as a source for the prefix loop."""

from collections.abc import Sequence
from dataclasses import dataclass

from earspan.decoding.request import Hypothesis, Request
from earspan.decoding.words import Word
from earspan.models.audio import POSITION_SAMPLES, SAMPLE_RATE_HZ
from earspan.models.protocol import Floats, Growing, Model
from earspan.speech.hints import Hints, is_familiar_name
from earspan.speech.homophones import Homophones

_MAX_TOKENS_PER_SECOND = 15  # fast speech in a script that takes several tokens a letter
_MAX_HINT_TOKENS = 100  # the prompt shares 448 places with the output
_OVERHANG = 10  # positions after the sound, where words that were only guessed attend
_SPOKEN_REPEATS = 4  # as in "no, no, no, no"


@dataclass(frozen=True)
class Window:
    model: Model
    recording: Growing
    start: float  # seconds into the stream
    context: Sequence[int]  # what was said before
    tag: Sequence[int]
    hints: Hints | None
    copyable = ()
    words = ()
    reach = 0

    @property
    def read(self) -> float:
        return self.start + len(self.recording.samples) / SAMPLE_RATE_HZ

    @property
    def request(self) -> Request:
        # Told of a familiar name, Whisper would write it for its neighbours, and be sure of it.
        terms, tokenizer = self.hints.recent if self.hints else (), self.model.tokenizer
        return self._prompted([term for term in terms if not is_familiar_name(term, tokenizer)])

    def _prompted(self, terms: Sequence[str]) -> Request:
        listed = self.model.tokenizer.encode_target(f" {', '.join(terms)}.") if terms else []
        if prompt := [*listed[-_MAX_HINT_TOKENS:], *self.context]:
            prompt = [*self.model.description.tags["startofprev"], *prompt]
        limit = int(_MAX_TOKENS_PER_SECOND * (self.read - self.start)) + 10
        return Request(self.recording, [*prompt, *self.tag], limit, repeats=_SPOKEN_REPEATS)

    def constraint(self, committed: Sequence[Word]) -> Homophones | None:
        return Homophones(self.model, self.hints, self._prompted, committed) if self.hints else None

    def misses(self, committed: Sequence[Word], hypothesis: Hypothesis) -> tuple[()]:
        return ()

    def pool(self, attention: Floats) -> Floats:
        return attention

    def locate(self, attention: Floats) -> tuple[float, float]:
        # A token attends to where it starts; past the sound lies only silence.
        positions = len(self.recording.samples) // POSITION_SAMPLES + _OVERHANG
        seconds = (
            self.start + int(attention[:positions].argmax()) * POSITION_SAMPLES / SAMPLE_RATE_HZ
        )
        return min(seconds, self.read), min(seconds, self.read)
