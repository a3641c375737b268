"""Labels from a model that has read the whole sentence: its best tokens, and how likely each is."""

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch

from earspan.decoding.greedy import greedy_search
from earspan.text.direction import Direction
from earspan.text.translator import Translator
from earspan.training.corpus import log
from earspan.training.examples import Example, batches
from earspan.training.recipes.recipe import Job

_CHOICES = 8
_REFERENCE_SHARE = 0.5  # of the label, where there is a human translation
_BLOCK, _FIRST_BLOCK = 1024, 32  # sentences that are sorted into batches at a time
_BATCH_TOKENS = 1024


def taught(
    job: Job, name: str, teacher: Translator, examples: Sequence[Example], seconds: float
) -> list[Example]:
    """As many of the first `examples` as the time allows. One with no target gets the teacher's.

    The result is kept in the run's folder, so that a resumed run has the same.
    """
    team, stored = job.team, f"teacher-{name}"
    lessons = team.from_leader(team.leads and job.folder.load(stored))
    if not lessons:
        deadline, own = time.monotonic() + seconds, team.share(range(len(examples)))
        found: list[tuple[int, Example]] = []
        while len(found) < len(own) and (not found or time.monotonic() < deadline):
            block = own[len(found) :][: min(len(found) or _FIRST_BLOCK, _BLOCK)]
            numbers = {id(examples[at]): at for at in block}
            chosen = [examples[at] for at in block]
            for batch in batches(chosen, _BATCH_TOKENS, np.random.default_rng(0)):
                labelled = _labelled(teacher.directions[0], batch)
                found += zip((numbers[id(one)] for one in batch), labelled, strict=True)
        lessons = _packed([one for part in team.gathered(found) for one in part])
        if team.leads:
            job.folder.write_log([])
            job.folder.save(stored, lessons)
            count = len(lessons["numbers"])
            log.info(f"the teacher has labelled {count:,} {name} lines, as the budget allows")
    parts = (lessons[key].split(lessons["sizes"]) for key in ("labels", "shares"))
    return [
        replace(
            examples[at],
            target=labels[:, 0].tolist(),
            words=None,
            labels=labels.numpy(),
            shares=shares.numpy(),
        )
        for at, labels, shares in zip(lessons["numbers"], *parts, strict=True)
    ]


def _labelled(teacher: Direction, batch: Sequence[Example]) -> list[Example]:
    """The first label of each token is the token itself."""
    model, sources = teacher.model, [one.source for one in batch]
    targets, own = [list(one.target) for one in batch], len(batch[0].target) == 1
    if own:
        found = greedy_search(model, list(map(teacher.request, sources)))
        targets = [[*one.tokens, model.description.end_token] for one in found]
    inputs = [[model.description.start_token, *target[:-1]] for target in targets]
    predictions = model.encode(sources).step(inputs, top=_CHOICES)
    chances, reference = np.exp(predictions.scores), 0 if own else _REFERENCE_SHARE
    chances *= (1 - reference) / chances.sum(axis=1, keepdims=True)
    labels = np.column_stack([np.concatenate(targets), predictions.tokens])
    shares = np.column_stack([np.full(len(chances), reference, np.float32), chances])
    ends = np.cumsum(list(map(len, targets)))[:-1]
    rows = zip(batch, np.split(labels, ends), np.split(shares, ends), strict=True)
    return [replace(one, labels=labels, shares=shares) for one, labels, shares in rows]


def _packed(found: Sequence[tuple[int, Example]]) -> dict[str, Any]:
    labels, shares = ([getattr(one, key) for _, one in found] for key in ("labels", "shares"))
    return {
        "numbers": [at for at, _ in found],
        "sizes": list(map(len, labels)),
        "labels": torch.from_numpy(np.concatenate(labels)),
        "shares": torch.from_numpy(np.concatenate(shares)),
    }
