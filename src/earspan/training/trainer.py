"""A run from start to end: its data, its folder, and each of its stages."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path

import torch

from earspan.models.description import VECTORS_FILE
from earspan.text.translator import Translator
from earspan.training.corpus import Pair, find_file, load_corpus, log
from earspan.training.distillation import distilled
from earspan.training.folder import Record, RunFolder
from earspan.training.loop import Run
from earspan.training.recipes import RECIPES
from earspan.training.recipes.recipe import Job
from earspan.training.settings import Settings
from earspan.training.stages import stages_of
from earspan.training.start import with_named_start
from earspan.training.syntax.treebank import digest_of
from earspan.training.team import join_team
from earspan.training.vectors import train_vectors


def train(settings: Settings, progress: Callable[[float], None] = lambda _: None) -> list[Record]:
    """Trains into `settings.out`, or resumes there. `progress` gets the share that is done."""
    began = time.monotonic()
    settings = with_named_start(settings)
    source, target = settings.languages
    data = Path(settings.data).expanduser()
    alone = settings.recipe == "adapt" and not find_file(data, "train", target)
    corpus = load_corpus(data, source, None if alone or settings.source_only else target)
    stages, records, done = stages_of(settings), [], 0.0
    restricted, identity = len(stages) > 1, {"data": corpus.digest}
    if settings.trees:
        identity["trees"] = digest_of(Path(settings.trees).expanduser())
    vectors = Path(settings.out).expanduser() / VECTORS_FILE  # the last part of `restricted`
    with join_team(settings) as team:
        for stage, share in stages:
            out = Path(stage.out).expanduser()
            folder = RunFolder(out, stage.identity | identity)
            resumed = folder.finished_records() if restricted and not vectors.exists() else None
            resumed = team.from_leader(resumed)
            records += resumed or _train_stage(
                Job(stage, corpus, team, folder), began, partial(_report, progress, done, share)
            )
            began, done = time.monotonic(), done + share
        if team.leads:
            if restricted:
                log.info("training word vectors")
                train_vectors([corpus.words(line) for _, line in corpus.train], vectors)
            ready = f"the model is ready; use it with --model {settings.out}"
            log.info(
                f"{settings.out} has learned its {settings.only} alone, and cannot translate"
                if settings.only
                else ready
            )
    return records


def _report(progress: Callable[[float], None], done: float, share: float, part: float) -> None:
    progress(done + share * part)


def _train_stage(job: Job, began: float, progress: Callable[[float], None]) -> list[Record]:
    settings, corpus, team = job.settings, job.corpus, job.team
    with ExitStack() as stack:
        team.led(lambda: stack.enter_context(job.folder.claimed()))
        if team.leads:
            log.info(
                f"training {settings.init or 'a new model'} on {len(corpus.train):,} lines, "
                f"and validating on {len(corpus.dev):,} {corpus.dev_origin}"
            )
        torch.manual_seed(settings.seed)
        job = _distilled(job) if settings.teacher else job
        return Run(RECIPES[settings.recipe](job).to(team.device), job, began).complete(progress)


def _distilled(job: Job) -> Job:
    settings, corpus = job.settings, job.corpus

    def translated() -> list[Pair]:
        teacher = Translator(settings.source, settings.target, settings.teacher, job.team.threads)
        return distilled(corpus.train, teacher, settings.teacher_beam)

    return replace(job, corpus=replace(corpus, train=job.once("distilled", translated)))
