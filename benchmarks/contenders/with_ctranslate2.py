"""CTranslate2 in int8, offline and under local agreement."""

from collections.abc import Callable, Iterable
from itertools import takewhile
from typing import Any

import ctranslate2

from contenders import Commits
from contenders.batch_size import BatchSize
from contenders.peer_models import T5_CTRANSLATE2
from contenders.t5_tokens import T5Tokens, output_limit


class Model:
    def __init__(self, beam: int = 1, inter_threads: int = 1, intra_threads: int = 1) -> None:
        self.tokens, self._beam = T5Tokens(), beam
        self._translator = ctranslate2.Translator(
            str(T5_CTRANSLATE2),
            compute_type="int8",
            inter_threads=inter_threads,
            intra_threads=intra_threads,
        )

    def _results(self, sources: list[list[str]], **options: Any) -> list[Any]:
        # Its default length penalty of 1 ranks by mean log-probability, as Earspan does.
        limit = max(map(output_limit, sources))
        return self._translator.translate_batch(
            sources, beam_size=self._beam, max_decoding_length=limit, **options
        )

    def generate(self, text: str, **options: Any) -> list[str]:
        return self._results([self.tokens.encode(text)], **options)[0].hypotheses[0]

    def translate_batches(self, batches: Iterable[list[list[str]]]) -> list[str]:
        pending = [one for batch in batches for one in self._results(batch, asynchronous=True)]
        return [self.tokens.decode(one.result().hypotheses[0]).strip() for one in pending]

    def translate_all(self, texts: list[str], size: BatchSize) -> list[str]:
        """Sorts and cuts as `max_batch_size` would. That has one length limit for the whole file,
        so a short line that loops would run on for as long as the longest may."""
        sources = [self.tokens.encode(text) for text in texts]
        order = sorted(range(len(texts)), key=lambda at: len(sources[at]), reverse=True)
        batches, rest = [], [sources[at] for at in order]
        while rest:
            rows = size.rows(len(rest[0]))
            batches.append(rest[:rows])
            del rest[:rows]
        return [
            text for _, text in sorted(zip(order, self.translate_batches(batches), strict=True))
        ]


class Agreement:
    """LA-2 on one sentence: commit the whole words on which the last two hypotheses agree.

    CTranslate2 steps through a forced prefix token by token. Asking for alternatives (`one_pass`)
    makes it read the prefix at once, but with T5 it then often continues differently, even in
    float32, and runs on past a prefix that is already complete.
    """

    def __init__(self, model: Model, one_pass: bool = False) -> None:
        self._model = model
        self._one_pass = one_pass
        self._committed: list[str] = []
        self._pending: list[list[str]] = []

    def update(self, source: str, final: bool) -> str:
        """Translate the source so far and return the newly committed text."""
        prefix = [self._committed] if self._committed else None
        hypothesis = self._model.generate(
            source, target_prefix=prefix, return_alternatives=self._one_pass and bool(prefix)
        )
        words = _words(hypothesis[len(self._committed) :])
        agreed = len(words) if final else _common_length(words, self._pending)
        self._pending = words[agreed:]
        tokens = [token for word in words[:agreed] for token in word]
        # A new sentence must not run into the last one, even if it opens with a bare piece.
        space = "" if self._committed or not tokens or tokens[0].startswith("▁") else " "
        self._committed += tokens
        return space + self._model.tokens.decode(tokens)


def _words(tokens: list[str]) -> list[list[str]]:
    """Group tokens into words. The first may be punctuation that joins a committed word."""
    words: list[list[str]] = []
    for token in tokens:
        if token.startswith("▁") or not words:
            words.append([])
        words[-1].append(token)
    return words


def _common_length(one: list[list[str]], other: list[list[str]]) -> int:
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))))


def sentences() -> Callable[[str], str]:
    model = Model()
    return lambda sentence: model.tokens.decode(model.generate(sentence)).strip()


def batch(size: int, tokens: bool = False, **settings: int) -> Callable[[list[str]], list[str]]:
    model = Model(**settings)
    return lambda lines: model.translate_all(lines, BatchSize(size, tokens))


def given_batches(**settings: int) -> Callable[[list[list[str]]], list[str]]:
    model = Model(**settings)
    return lambda batches: model.translate_batches(
        list(map(model.tokens.encode, lines)) for lines in batches
    )


def live_text(one_pass: bool = False) -> Callable[[str], Commits]:
    model = Model()

    def translate(sentence: str) -> Commits:
        agreement = Agreement(model, one_pass)
        words = sentence.split()
        return [
            (agreement.update(" ".join(words[:fed]), final=fed == len(words)), fed)
            for fed in range(1, len(words) + 1)
        ]

    return translate
