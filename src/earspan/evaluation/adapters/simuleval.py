"""Agents for SimulEval 1.1: `--agent-class earspan.evaluation.adapters.simuleval.TextAgent`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from typing import Any

import numpy as np
import regex
from simuleval.agents import SpeechToTextAgent, TextToTextAgent
from simuleval.agents.actions import Action, ReadAction, WriteAction

from earspan.decoding.words import LETTER
from earspan.evaluation.driving import feed_word
from earspan.events import Commit, Event
from earspan.languages import Language, find_language
from earspan.policies import find_policy
from earspan.speech.interpreter import Interpreter
from earspan.speech.media import Resampler, mono_frame
from earspan.terms.glossary import Glossary
from earspan.text.translator import Translator

_LATE_MARKS = regex.compile(r"([^\s\p{L}\p{M}\p{N}]+)\s+")


class _Writer:
    """SimulEval cannot add to a word, so punctuation that comes late opens the next one.

    "Haus ,das" has the same words and delays as "Haus, das", and the same chrF.
    """

    def __init__(self, language: Language) -> None:
        self._language = language
        self._held = ""
        self._started = False

    def write(self, events: Sequence[Event], *, finished: bool) -> Action:
        commits = (event for event in events if isinstance(event, Commit))
        text = self._held + "".join(
            one.text for one in commits if one.language == self._language.code
        )
        if not finished and not LETTER.search(text):
            self._held = text
            return ReadAction()
        if self._started and (late := _LATE_MARKS.match(text)):
            text = late[1] + text[late.end() :]
        self._held, self._started = "", True
        return WriteAction(text, finished=finished)


def _add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--earspan-from", default="en", metavar="LANG")
    parser.add_argument("--earspan-to", required=True, metavar="LANG")
    parser.add_argument("--earspan-lag", type=float, metavar="N")
    parser.add_argument("--earspan-policy", metavar="NAME")
    parser.add_argument("--earspan-glossary", metavar="FILE")
    parser.add_argument("--earspan-model", metavar="NAME")
    parser.add_argument("--earspan-recognizer", metavar="NAME")
    parser.add_argument("--earspan-threads", type=int, metavar="N")


def _stream_settings(args: Namespace) -> dict[str, Any]:
    lag = {} if args.earspan_lag is None else {"lag": args.earspan_lag}
    file = args.earspan_glossary
    glossary = Glossary.load(file, args.earspan_from, args.earspan_to) if file else None
    policy = args.earspan_policy and find_policy(args.earspan_policy)
    return {"policy": policy, "glossary": glossary, **lag}


class TextAgent(TextToTextAgent):  # type: ignore[misc]
    add_args = staticmethod(_add_arguments)

    def __init__(self, args: Namespace) -> None:
        self._settings = _stream_settings(args)
        self._translator = Translator(
            args.earspan_from, args.earspan_to, args.earspan_model, args.earspan_threads
        )
        super().__init__(args)

    def reset(self) -> None:
        super().reset()
        self._stream = self._translator.stream(**self._settings)
        self._writer = _Writer(self._translator.target)

    def policy(self) -> Action:
        piece, last = (
            "".join(word + " " for word in self.states.source),
            self.states.source_finished,
        )
        self.states.source = []
        return self._writer.write(feed_word(self._stream, piece, last=last), finished=last)


class SpeechAgent(SpeechToTextAgent):  # type: ignore[misc]
    add_args = staticmethod(_add_arguments)

    def __init__(self, args: Namespace) -> None:
        self._settings, self._target = _stream_settings(args), find_language(args.earspan_to)
        self._interpreter = Interpreter(
            args.earspan_from,
            [args.earspan_to],
            args.earspan_model,
            args.earspan_recognizer,
            args.earspan_threads,
        )
        super().__init__(args)

    def reset(self) -> None:
        super().reset()
        self._stream = self._interpreter.stream(**self._settings)
        self._writer = _Writer(self._target)
        self._resampler = Resampler()

    def policy(self) -> Action:
        states = self.states
        samples, states.source = np.array(states.source, np.float32), []
        mono = samples.mean(axis=1) if samples.ndim > 1 else samples
        frames = [mono_frame(mono, states.source_sample_rate)] if len(mono) else []
        pieces = [
            piece
            for frame in frames + [None] * states.source_finished
            for piece in self._resampler.feed(frame)
        ]
        events = self._stream.feed(np.concatenate([mono[:0], *pieces]))
        if states.source_finished:
            events += self._stream.finish()
        return self._writer.write(events, finished=states.source_finished)
