"""Prefix-to-prefix recipes: each target word sees only the source that a policy would have read."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from safetensors.numpy import save

from earspan.errors import InputError
from earspan.models.conversion.trained import Trained
from earspan.models.description import POLICY_FILE
from earspan.policies import WaitK
from earspan.training.examples import Example, cut
from earspan.training.recipes.recipe import Job
from earspan.training.recipes.supervised import Supervised

_WHOLE_SHARE = 0.2  # of wait-k's examples, which teach the words after the source has ended
_BEFORE_READING = 0.35  # of the words, whose ending is trained before the next read and not after
# READ is never wrong between the lags, so alone it would take all probability from the words.
_WORDS_ALONE = 0.35  # of the sentences, in which READ is not allowed


class _Live(Supervised):
    def exported_for(self, policy: str) -> Trained:
        model, catch_up = super().export(), self.job.settings.catch_up
        policy += f":catch_up={catch_up:.6f}".rstrip("0") if catch_up else ""
        return replace(model, description=replace(model.description, policy=policy))


class Waiting(_Live):
    """`wait-k` (Ma et al. 2019). Each prefix is encoded anew, so a pass takes one from a sentence:
    the source up to some word, and the target as far as is then due."""

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self._open_end = self.mark_open_ends()
        self._policy = WaitK(job.settings.size, job.settings.catch_up)

    def epoch(self, examples: Sequence[Example], random: np.random.Generator) -> Sequence[Example]:
        return [self._cut(one, *random.random(2)) for one in super().epoch(examples, random)]

    def _cut(self, example: Example, kind: float, place: float) -> Example:
        words, due = self.reader.words(example), self._policy.due
        first, length = due(1), len(words.source_ends)
        if kind < _WHOLE_SHARE or length <= first:
            return example
        read = first + int(place * (length - first))
        written = bisect_right(range(1, len(words.target_ends) + 1), read, key=due)
        return cut(example, read, written, written, self._open_end)

    def export(self) -> Trained:
        return self.exported_for(f"wait-{self._policy.k}")


class _Causal(_Live):
    """With a causal encoder, one pass trains all of a sentence's prefixes."""

    causal = True

    def slots(self, example: Example) -> list[int]:
        """For each target token, the words that were begun before it."""
        words = self.reader.words(example)
        return [0, *(words.target_word(at) + 1 for at in range(len(example.target) - 1))]

    def after_reading(self, example: Example, reads: Sequence[int]) -> Example:
        """`reads` has the source words for each slot. The last word brings the end token.

        What a token sees must not depend on whether it begins a word. Live, the model has to end a
        word before it reads on, and would take the lack of news as a sign that the word goes on.
        """
        ends = [*self.reader.words(example).source_ends[:-1], len(example.source)]
        seen = [*(ends[min(read, len(ends)) - 1] for read in reads), len(example.source)]
        return replace(example, sights=[seen[slot] for slot in self.slots(example)])


class Multipath(_Causal):
    """`multipath` (Elbayad et al. 2020). We draw k for each sentence, not for each batch."""

    def scheduled(self, example: Example, random: np.random.Generator) -> Example:
        words = self.reader.words(example)
        policy = WaitK(int(random.integers(len(words.source_ends))) + 1, self.job.settings.catch_up)
        unread = random.random(len(words.target_ends)) < _BEFORE_READING
        reads = [policy.due(t + (not old)) for t, old in enumerate(unread.tolist(), 1)]
        return self.after_reading(example, [policy.due(1), *reads])

    def export(self) -> Trained:
        return self.exported_for("wait-lag")


class Imitation(_Causal):
    """`imitation` (Zheng et al. 2019): READ is one more output, taught along the two paths that
    hug the least and the greatest lag.

    READ never enters the decoder, so a stream's prefix stays plain text. Each word is then trained
    in one of the states that the path passes on its way to that word, drawn at random.
    """

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        if "output.bias" in self.start.tensors:
            raise InputError("imitation cannot start from a Marian model; use adapt or rl with it")
        self._read = self.start.banned_tokens[-1]

    def scheduled(self, example: Example, random: np.random.Generator) -> Example:
        words, (least, most) = self.reader.words(example), self.job.settings.lags
        length, count = len(words.source_ends), len(words.target_ends)
        early, before = random.random() < 0.5, 1
        reads, allowed = [], []
        for index, draw in enumerate(random.random(count + 1)):
            even = index * length / max(count, 1)
            writes = math.floor(even + least) + 1 if early else math.ceil(even + most)
            writes = max(min(writes, length), 1)
            read = before + int(draw * (writes - before + 1))
            reads.append(read)
            lag, spent = read - even, read == length
            allowed.append((spent or lag > least, not spent and lag < most))
            before = writes
        if random.random() < _WORDS_ALONE:
            allowed = [(True, False)] * len(allowed)
        shares = np.array([*allowed, (True, False)], np.float32)[self.slots(example)]
        shares /= shares.sum(axis=1, keepdims=True)
        labels = np.array([(token, self._read) for token in example.target])
        return replace(
            self.after_reading(example, reads), labels=labels, shares=shares, either=True
        )

    def export(self) -> Trained:
        model = self.exported_for("imitation")
        table = model.tensors[f"{model.description.tables['output']}.embedding"]
        learned = {"read": table[self._read], "lags": np.array(self.job.settings.lags, np.float32)}
        return replace(model, files=model.files | {POLICY_FILE: save(learned)})
