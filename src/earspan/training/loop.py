"""The one training loop."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field
from statistics import fmean

import numpy as np
import torch

from earspan.errors import InputError
from earspan.training.corpus import log
from earspan.training.examples import Example, batches
from earspan.training.folder import Record
from earspan.training.optimiser import Optimiser
from earspan.training.recipes.recipe import Job, Recipe

_VALIDATIONS = 8  # in a run, at least
_VALIDATION_SECONDS = 600
_CHECKPOINT_SECONDS = 60


@dataclass
class _Position:
    """How far a run is. With the seed, it determines all that follows."""

    step: int = 0
    epoch: int = 0
    batch: int = 0  # within the epoch, over all processes
    tokens: int = 0
    seconds: float = 0
    prepared: float = 0  # of those seconds, before the first step
    spent: float = 0  # the share of the budget
    losses: list[float] = field(default_factory=list)  # since the last validation


class Run:
    def __init__(self, recipe: Recipe, job: Job, began: float) -> None:
        self._recipe, self._settings, self._team = recipe, job.settings, job.team
        self._folder = job.folder
        self._tokens = job.settings.batch_tokens or recipe.batch_tokens
        rate = job.settings.learning_rate or recipe.learning_rate
        self._optimiser = Optimiser(recipe, recipe.matrices(), rate, bf16=job.team.bf16)
        prepared = time.monotonic() - began
        self._at = _Position(seconds=prepared, prepared=prepared)
        self._records: list[Record] = []
        if state := job.team.from_leader(job.team.leads and job.folder.load("checkpoint")):
            recipe.load_state_dict(state["weights"])
            self._optimiser.restore(state["optimiser"])
            self._at = _Position(**state["position"])
            self._records = [Record(**one) for one in state["records"]]
            if self._at.spent < 1 <= self._spent():
                raise InputError(
                    f"this run has had {self._at.step:,} steps in {self._at.seconds / 60:.1f} "
                    "minutes, and the budget counts them; give more --steps or --minutes"
                )
            log.info(f"resuming at step {self._at.step:,}")
        self._began = time.monotonic() - self._at.seconds

    def _spent(self) -> float:
        at, settings = self._at, self._settings
        seconds = settings.seconds * (1 - self._recipe.finishing_share)
        # However long the preparation took, half of the time goes to training.
        allowed = max(seconds - at.prepared, seconds / 2)
        return max(at.step / (settings.steps or math.inf), (at.seconds - at.prepared) / allowed)

    def _batches(self) -> Iterator[list[Example]]:
        at, team = self._at, self._team
        while True:
            random = np.random.default_rng([self._settings.seed, at.epoch])
            epoch = batches(self._recipe.epoch(self._recipe.examples, random), self._tokens, random)
            while at.batch < len(epoch):
                at.batch += team.size
                yield epoch[(at.batch - 1 - team.rank) % len(epoch)]
            at.epoch, at.batch = at.epoch + 1, 0

    def complete(self, progress: Callable[[float], None]) -> list[Record]:
        at, team = self._at, self._team
        averaging = team.averaging(self._recipe, partly_unused=bool(self._settings.only))
        feed = self._batches()
        saved = validated = at.seconds
        while (spent := self._spent()) < 1:
            self._step(averaging, next(feed), spent)
            at.spent = self._spent()
            progress(min(at.spent, 1) * (1 - self._recipe.finishing_share))
            passed = int(at.spent * _VALIDATIONS) > int(spent * _VALIDATIONS)
            if due := passed or at.seconds - validated > _VALIDATION_SECONDS:
                self._validate()
                validated = at.seconds
            if due or at.seconds - saved > _CHECKPOINT_SECONDS:
                self._save()
                saved = at.seconds
        self._recipe.finish()
        if team.leads:
            self._folder.draw_curves(self._records, self._recipe.score_name)
            self._folder.write_log(self._records, finished=True)
        return self._records

    def _step(self, module: torch.nn.Module, batch: list[Example], spent: float) -> None:
        at, team = self._at, self._team
        random = np.random.default_rng([self._settings.seed, at.step, team.rank, 1])
        outcome = module(batch, random)
        (outcome.loss / outcome.size).backward()
        self._optimiser.step(at.step, spent)
        tokens = sum(len(one.target) for one in batch)
        own = outcome.loss.item() / outcome.size, tokens, time.monotonic() - self._began
        losses, counts, clocks = zip(*team.gathered(own), strict=True)
        if not math.isfinite(sum(losses)):
            raise InputError(
                "the loss is no longer a number; start again with less --learning-rate"
            )
        at.step, at.tokens, at.seconds = at.step + 1, at.tokens + sum(counts), clocks[0]
        at.losses.append(fmean(losses))

    def _validate(self) -> None:
        at, recipe, team = self._at, self._recipe, self._team
        random = np.random.default_rng(0)  # the same cuts and lags each time
        sums = np.zeros(3)
        recipe.eval()
        with torch.no_grad():
            for batch in team.share(
                batches(recipe.epoch(recipe.dev, random), self._tokens, random)
            ):
                outcome = recipe(batch, random)
                sums += outcome.loss.item(), outcome.score, outcome.size
        recipe.train()
        loss, score, total = np.sum(team.gathered(sums), axis=0).tolist()
        record = Record(
            at.step, at.seconds, at.tokens, fmean(at.losses), loss / total, score / total
        )
        best = all(recipe.merit(record) >= recipe.merit(one) for one in self._records)
        self._records.append(record)
        at.losses = []
        if not team.leads:
            return
        self._folder.write_log(self._records)
        if best:
            recipe.export().save(self._folder.path)
        if at.seconds > _CHECKPOINT_SECONDS:
            self._folder.draw_curves(self._records, recipe.score_name)
        log.info(
            f"step {at.step:,}, {at.seconds / 60:.1f} min, "
            f"{at.tokens / (at.seconds - at.prepared):,.0f} tokens a second: "
            f"loss {record.train_loss:.3f}, dev loss {record.dev_loss:.3f}, "
            f"{recipe.score_name} {record.score:.4f}{' (kept)' * best}"
        )

    def _save(self) -> None:
        if self._team.leads:
            self._folder.write_log(self._records)
            state = {
                "weights": self._recipe.state_dict(),
                "optimiser": self._optimiser.state(),
                "position": asdict(self._at),
                "records": list(map(asdict, self._records)),
            }
            self._folder.save("checkpoint", state)
