"""Turns a language's events into sound, a few words at a time."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np
import regex

from earspan.decoding.words import LETTER
from earspan.errors import InputError
from earspan.events import Commit, Draft, Event, Repair, SentenceEnd
from earspan.languages import UNSPACED, Language
from earspan.models.protocol import Floats
from earspan.speech.untranslated import LABELS
from earspan.speech.voices.prosody import Prosody

# A number stays whole, as does "12 500".
_WORD = regex.compile(
    rf"[^\p{{L}}\p{{N}}]*(?:[{UNSPACED}]{{1,2}}\p{{P}}*|(?:[^\s{UNSPACED}]|(?<=\d)\s(?=\d{{3}}\b)){{1,60}})"
)
_UNSPEAKABLE = regex.compile(r"[\p{Cc}\[\]]")  # both synthesisers read [[...]] as phonemes
_WORDS_BEFORE, _WORDS_AHEAD = 8, 3
_FIRST_WORDS, _MOST_WORDS = 4, 10  # in a piece; the first is short, so that it is ready soon
_FADE_SECONDS = 0.005
_BYTES_A_SECOND = 15
# New text counts as backlog. But where nobody speaks on meanwhile, a long sentence is no hurry.
_NEW_SHARE, _MAX_NEW_SECONDS = 0.7, 1.6
# The speed for a backlog of so many seconds.
_BACKLOGS, _SPEEDS = (1.2, 2.3, 3.0, 3.8), (1.0, 1.15, 1.5, 2.0)

_I_MEAN = {
    "en": "I mean", "de": "ich meine", "fr": "je veux dire", "es": "quiero decir", "it": "cioè",
    "pt": "quer dizer", "ro": "adică", "nl": "ik bedoel", "pl": "to znaczy", "ru": "то есть",
    "uk": "тобто", "zh": "我是说", "zh-Hant": "我是說", "ja": "いえ", "ko": "아니", "tr": "yani",
}  # fmt: skip


@dataclass(frozen=True)
class Sound:
    """To be played after the one before, at once or with a gap."""

    samples: Floats = field(repr=False)  # mono, from -1 to 1
    rate_hz: int
    text: str  # that it speaks

    @property
    def seconds(self) -> float:
        return len(self.samples) / self.rate_hz


class Synthesiser(Protocol):
    name: str
    rate_hz: int
    least_words: int  # in a piece, but for a sentence's last

    def say(self, before: str, text: str, after: str | None, speed: float) -> Floats:
        """`text` as it sounds between the two others. With no `after`, it ends its sentence."""


class VoiceStream:
    """It does no I/O and reads no clock, and belongs to one thread at a time."""

    def __init__(self, synthesiser: Synthesiser, language: Language) -> None:
        self._synthesiser, self._language = synthesiser, language
        self._prosody = Prosody()
        self._spoken: list[str] = []  # the open sentence's last words
        self._unspoken = self._draft = ""
        self._source_time = 0.0  # of the last commit
        self._in_copied_text = False

    def feed(self, events: Iterable[Event], queued_seconds: float = 0.0) -> list[Sound]:
        """Takes events of all languages: the transcript shows the speaker's pace and loudness.

        `queued_seconds` is the sound that has yet to be played. The more, the faster it speaks.
        """
        return list(self.sounds(events, queued_seconds))

    def flush(self, queued_seconds: float = 0.0) -> list[Sound]:
        """Speaks the words that wait for the next one, as if their sentence had ended."""
        return self.feed([SentenceEnd(language=self._language.code)], queued_seconds)

    def sounds(self, events: Iterable[Event], queued_seconds: float = 0.0) -> Iterator[Sound]:
        """As `feed`, but each is made when it is asked for, so the first can play meanwhile."""
        if not isinstance(queued_seconds, int | float) or not 0 <= queued_seconds < math.inf:
            raise InputError(f"queued_seconds is {queued_seconds!r}; give a number, 0 or more")
        sentences = [(text, None) for text in self._read(events)]
        texts = [*sentences, (self._unspoken, self._draft)]
        new = sum(len(text.encode()) for text, _ in texts) / _BYTES_A_SECOND
        new = _NEW_SHARE * new if self._prosody.follows_speech else min(new / 2, _MAX_NEW_SECONDS)
        backlog, first = queued_seconds + new, not queued_seconds
        for text, draft in texts:
            words = _WORD.findall(text)
            self._unspoken = text
            while count := self._piece(words, draft, first=first):
                piece, words = words[:count], words[count:]
                following = [*words, *_WORD.findall(draft or "")][:_WORDS_AHEAD]
                sound = self._sound(piece, "".join(following), backlog)
                self._unspoken = self._unspoken[len(sound.text) :]
                first = False
                yield sound
            if draft is None:
                self._spoken = []

    def _read(self, events: Iterable[Event]) -> list[str]:
        """What is left to say of each sentence that they close."""
        closed = []
        for event in events:
            if not isinstance(event, Event):
                raise InputError(f"expected events, got {type(event).__name__}; pass a stream's")
            if isinstance(event, Commit):
                self._prosody.hear(event)
            if event.language not in (self._language.code, ""):
                continue
            self._draft = event.text if isinstance(event, Draft) else ""
            if isinstance(event, Commit):
                self._unspoken += self._get_speakable_text(event)
                self._in_copied_text = event.untranslated
                self._source_time = max(self._source_time, event.span[1])
            elif isinstance(event, Repair):
                self._repair(event)
            elif isinstance(event, SentenceEnd):
                closed.append(self._unspoken)
                self._unspoken, self._in_copied_text = "", False
        return closed

    def _get_speakable_text(self, commit: Commit) -> str:
        """The voice would mispronounce copied source text, so it says "not translated" instead."""
        if not commit.untranslated:
            return commit.text
        label = LABELS.get(self._language.code)
        if self._in_copied_text or not label:
            return ""
        follows_word = (self._unspoken or "".join(self._spoken))[-1:].isalnum()
        return f"{',' if follows_word else ''} {label}."

    def _repair(self, repair: Repair) -> None:
        if self._unspoken.endswith(repair.wrong):  # nobody has heard it
            self._unspoken = self._unspoken.removesuffix(repair.wrong) + repair.text
        else:
            mark = _I_MEAN.get(self._language.code, "")
            self._unspoken = f", {mark}," * bool(mark) + "," * (not mark) + repair.text

    def _piece(self, words: list[str], draft: str | None, *, first: bool) -> int:
        """How many words to speak now. The last one waits until another is known or guessed."""
        most = max(_FIRST_WORDS if first else _MOST_WORDS, self._synthesiser.least_words)
        if draft is None:
            return len(words) if len(words) <= most + 1 else most
        # A guess that goes on from a number may still change how that is read.
        guessed = LETTER.search(draft) and not (words and words[-1][-1].isdigit())
        ready = min(len(words) - (not guessed), most)
        return ready if ready >= self._synthesiser.least_words else 0

    def _sound(self, words: list[str], after: str, backlog: float) -> Sound:
        prosody, time, text = self._prosody, self._source_time, "".join(words)
        hurry = float(np.interp(backlog, _BACKLOGS, _SPEEDS))
        speed = max(prosody.pace(time), hurry) if hurry > 1 else prosody.pace(time)
        parts = (_UNSPEAKABLE.sub(" ", part) for part in ("".join(self._spoken), text, after))
        samples = self._synthesiser.say(next(parts), next(parts), next(parts) or None, speed)
        self._spoken = [*self._spoken, *words][-_WORDS_BEFORE:]
        rate_hz = self._synthesiser.rate_hz
        # The loudspeaker may run dry after any piece, so each starts and ends at zero.
        edge = np.arange(len(samples), dtype=np.float32) / (_FADE_SECONDS * rate_hz)
        samples = samples * np.minimum(np.minimum(edge, edge[::-1]), 1) * prosody.gain(time)
        pause = 0 if after else int(prosody.pause(time) / hurry**3 * rate_hz)
        return Sound(np.pad(samples.clip(-1, 1), (0, pause)), rate_hz, text)
