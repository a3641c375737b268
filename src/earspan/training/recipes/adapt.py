"""`adapt`: fine-tunes a pretrained model to go on from the start of a sentence as it would from
the whole. Then the default policy gets a judge for the new model."""

import random
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from safetensors.numpy import save
from torch import nn

from earspan.models.description import POLICY_FILE
from earspan.saving import write_whole
from earspan.text.translator import Translator
from earspan.training import regret
from earspan.training.corpus import log
from earspan.training.examples import Example, cut
from earspan.training.folder import Record
from earspan.training.judging import fit_judge
from earspan.training.recipes.recipe import Job
from earspan.training.recipes.supervised import Supervised
from earspan.training.start import existing_model
from earspan.training.teacher import taught

_TEACHING_SHARE = 0.15  # of the time, at most
_WHOLE_SHARE = 0.25  # of the examples, which keep the model's whole translations as they are
_SCORED_WORDS = 7  # at the end of a prefix; earlier ones are easy, and the output layer is costly
_DEV_SENTENCES = 300
_MAX_JUDGED_SENTENCES = 3000
_MIN_JUDGED_WORDS = 5000  # with fewer, the general judge is the better one


class Adapt(Supervised):
    batch_tokens = 1000
    learning_rate = 2e-4
    floor = 0.05  # made to guess what it cannot know, the model learns to invent
    dropout_rate = smoothing = 0
    finishing_share = 0.15

    def __init__(self, job: Job) -> None:
        settings, (source, target) = job.settings, job.settings.languages
        assert settings.init
        super().__init__(job, existing_model(settings.init, source, target))
        teacher = Translator(source.code, target.code, settings.init, job.team.threads)
        seconds = _TEACHING_SHARE * settings.seconds
        self.dev = taught(job, "dev", teacher, self.dev[:_DEV_SENTENCES], seconds / 8)
        lessons = settings.steps and settings.steps * (settings.batch_tokens or self.batch_tokens)
        order = np.random.default_rng(settings.seed).permutation(len(self.examples))
        shuffled = [self.examples[at] for at in order[: lessons and lessons // 16 + 1]]
        self.examples = taught(job, "train", teacher, shuffled, seconds)
        self._open_end, ratio = self.mark_open_ends(), self.reader.word_ratio(self.examples)
        self.network.description = replace(self.network.description, word_ratio=ratio)
        # Most words are not in the data, and must keep their meaning.
        for use in self.network.description.tables:
            self.network.table(use).requires_grad_(False)

    def matrices(self) -> list[nn.Parameter]:
        return []

    def epoch(self, examples: Sequence[Example], random: np.random.Generator) -> Sequence[Example]:
        return [self._cut(example, *random.random(2)) for example in examples]

    def _cut(self, example: Example, kind: float, place: float) -> Example:
        length = len(self.reader.words(example).source_ends)
        if kind < _WHOLE_SHARE or length < 2:
            return example
        read = 1 + int(place * (length - 1))
        written = self.network.description.guessed_words(read)
        return replace(cut(example, read, written, _SCORED_WORDS, self._open_end), either=True)

    def merit(self, record: Record) -> float:
        return -record.dev_loss  # accuracy moves less than its noise

    def finish(self) -> None:
        job, settings = self.job, self.job.settings
        if not job.team.leads:
            return
        deadline = time.monotonic() + self.finishing_share * settings.seconds * 0.9

        def lines() -> Iterator[str]:
            # The held-out ones first: the model is too sure of those it was trained on.
            texts = [line for line, _ in job.corpus.dev] + self._unseen_first()
            for line in texts[:_MAX_JUDGED_SENTENCES][: settings.steps]:
                if time.monotonic() < deadline:
                    yield line

        log.info("fitting the default policy's judge")
        adapted = Translator(settings.source, settings.target, job.folder.path, threads=1)
        chance = random.Random(settings.seed)
        found = [one for line in lines() for one in regret.examples(adapted, line, chance)]
        if len(found) >= _MIN_JUDGED_WORDS:
            write_whole(job.folder.path / POLICY_FILE, save(fit_judge(found, with_states=True)))

    def _unseen_first(self) -> list[str]:
        seen = {example.text for example in self.examples}
        return sorted((line for line, _ in self.job.corpus.train), key=seen.__contains__)
