"""A processor for simulstream 1.0: `type: earspan.evaluation.adapters.simulstream.Processor`."""

from collections.abc import Sequence
from functools import cache
from types import SimpleNamespace

import regex
from simulstream.server.speech_processors import SpeechProcessor
from simulstream.server.speech_processors.incremental_output import IncrementalOutput

from earspan.events import Commit, Event
from earspan.languages import find_language
from earspan.models.protocol import Floats
from earspan.speech.interpreter import Interpreter
from earspan.speech.stream import SpeechStream
from earspan.terms.glossary import Glossary

_SPACE = "▁"  # as simulstream's `spm` detokenizer expects it
_interpreter = cache(Interpreter)
_glossary = cache(Glossary.load)


class Processor(SpeechProcessor):  # type: ignore[misc]
    """Its settings are `source_lang`, `target_lang`, `lag`, `policy`, `glossary`, `model`,
    `recognizer` and `threads`. It writes commits only, so it never deletes."""

    def __init__(self, config: SimpleNamespace) -> None:
        super().__init__(config)
        self.clear()

    @classmethod
    def load_model(cls, config: SimpleNamespace) -> None:
        processor = cls(config)
        processor._open()

    def clear(self) -> None:
        self._source = getattr(self.config, "source_lang", "en")
        self._target = getattr(self.config, "target_lang", self._source)
        self._stream: SpeechStream | None = None

    def set_source_language(self, language: str) -> None:
        self._source = language

    def set_target_language(self, language: str) -> None:
        self._target = language
        if self._stream:
            self._stream.targets = [language]

    def _open(self) -> SpeechStream:
        if not self._stream:
            given = vars(self.config)
            engine = (given.get(name) for name in ("model", "recognizer", "threads"))
            settings = {name: given[name] for name in ("lag", "policy") if name in given}
            if file := given.get("glossary"):
                settings["glossary"] = _glossary(file, self._source, self._target)
            self._stream = _interpreter(self._source, self._target, *engine).stream(**settings)
        return self._stream

    def process_chunk(self, waveform: Floats) -> IncrementalOutput:
        return self._output(self._open().feed(waveform))

    def end_of_stream(self) -> IncrementalOutput:
        return self._output(self._open().finish())

    def tokens_to_string(self, tokens: list[str]) -> str:
        return "".join(tokens).replace(_SPACE, " ")

    def _output(self, events: Sequence[Event]) -> IncrementalOutput:
        code = find_language(self._target).code
        commits = (one for one in events if isinstance(one, Commit) and one.language == code)
        text = regex.sub(r"\s+", _SPACE, "".join(commit.text for commit in commits))
        tokens = regex.findall(rf"{_SPACE}?[^{_SPACE}]+", text)
        return IncrementalOutput(tokens, self.tokens_to_string(tokens), [], "")
