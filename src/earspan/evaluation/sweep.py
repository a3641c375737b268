"""Runs several systems over a test set."""

import platform
import signal
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.metadata import version
from multiprocessing import get_context
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from earspan.errors import InputError
from earspan.evaluation import driving
from earspan.evaluation.instances import Instance
from earspan.evaluation.report import Report
from earspan.evaluation.scores import Result
from earspan.evaluation.sets import Corpus, Item, Segment
from earspan.evaluation.systems import BASELINE_BEAM, OFFLINE, System, distinct_names
from earspan.events import Commit
from earspan.models import store
from earspan.models.audio import SAMPLE_RATE_HZ
from earspan.models.protocol import Floats
from earspan.policies import find_policy
from earspan.terms.glossary import Glossary
from earspan.text.translator import Translator

if TYPE_CHECKING:
    from earspan.speech.interpreter import Interpreter

_MARGIN_SECONDS = 0.2  # around a segment that is heard offline; its times are seldom exact
_OVERRUN_SECONDS = 1.0
_ITEMS_A_JOB = 4


@dataclass(frozen=True)
class Engine:
    model: str | Path | None = None
    recognizer: str | Path | None = None
    threads: int | None = None
    chunk_seconds: float = driving.CHUNK_SECONDS  # of audio in each `feed`
    device: str = "cpu"


def evaluate(
    corpus: Corpus,
    systems: Sequence[System | str],
    engine: Engine | None = None,
    *,
    workers: int = 1,
    offline: bool = True,
    progress: Callable[[int], None] = lambda done: None,
) -> Report:
    """Scores `systems`, after the `offline` one that they are compared with.

    Several `workers` are processes with a thread each. They share out a text's lines; speech is
    timed, so it always runs alone, as does a GPU. `progress` gets a 1 for each item that a system
    has done.
    """
    engine = engine or Engine()
    named = [*[OFFLINE] * offline, *systems]
    chosen = [one if isinstance(one, System) else System(one) for one in named]
    if not 0.01 <= engine.chunk_seconds <= 30:
        raise InputError(f"the chunk is {engine.chunk_seconds} s; give from 0.01 to 30")
    runner = _Runner(corpus, chosen, engine)
    setting = runner.setting()  # which also fetches the models once, before any worker starts
    outcomes: list[list[driving.Outcome]] = []
    alone = corpus.speech or engine.device != "cpu"
    for of_item in _outcomes(runner, corpus, 1 if alone else workers):
        outcomes.append([])
        for outcome in of_item:
            outcomes[-1].append(outcome)
            progress(1)
    results = [
        Result(
            name,
            [instance for outcome in column for instance in outcome.instances],
            corpus.target,
            setting=f"{setting}|policy:{system.signature}",
            curve=system.curve,
            talks=corpus.talks,
            longest_wait=max((one.longest_wait or 0 for one in column), default=0) or None,
        )
        for system, name, column in zip(
            chosen, distinct_names(chosen), zip(*outcomes, strict=True), strict=True
        )
    ]
    return Report(corpus.name, results, speech=corpus.speech)


def _outcomes(runner: _Runner, corpus: Corpus, workers: int) -> Iterator[Iterable[driving.Outcome]]:
    workers = min(workers, len(corpus.items) // _ITEMS_A_JOB)
    if workers <= 1:
        yield from map(runner.run, corpus.items)
        return
    arguments = (corpus, runner.systems, replace(runner.engine, threads=1))
    pool = ProcessPoolExecutor(workers, get_context("spawn"), _start_worker, arguments)
    try:
        yield from pool.map(_work, range(len(corpus.items)), chunksize=_ITEMS_A_JOB)
    finally:
        pool.shutdown(cancel_futures=True)


_worker: list[_Runner] = []


def _start_worker(corpus: Corpus, systems: list[System], engine: Engine) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent reports Ctrl-C
    _worker.append(_Runner(corpus, systems, engine))


def _work(index: int) -> list[driving.Outcome]:
    """An item goes by its index, since it may hold a large glossary."""
    (runner,) = _worker
    return list(runner.run(runner.corpus.items[index]))


class _Runner:
    def __init__(self, corpus: Corpus, systems: list[System], engine: Engine) -> None:
        self.systems, self.engine = systems, engine
        self.corpus = corpus
        self._pair = corpus.source.code, corpus.target.code
        self._policies = [
            None if one.policy == OFFLINE else find_policy(one.policy) for one in systems
        ]
        if corpus.speech and any(one.terms not in ("", "glossary") for one in systems):
            raise InputError("required phrases are for text; evaluate speech with a glossary")

    def _settings(self, item: Item) -> Iterator[tuple[System, dict[str, Any]]]:
        """Each system, and the arguments of its stream."""
        for system, policy in zip(self.systems, self._policies, strict=True):
            glossary = item.glossary if system.terms == "glossary" else None
            settings = {"policy": policy, "glossary": glossary, "repair": system.repair}
            yield system, settings | ({"lag": system.lag} if system.lag else {})

    @cached_property
    def _translator(self) -> Translator:
        engine = self.engine
        return Translator(*self._pair, engine.model, engine.threads, device=engine.device)

    @cached_property
    def _interpreter(self) -> Interpreter:
        from earspan.speech.interpreter import Interpreter

        engine = self.engine
        return Interpreter(
            *self._pair, engine.model, engine.recognizer, engine.threads, device=engine.device
        )

    def setting(self) -> str:
        corpus = self.corpus
        models = (self._interpreter if corpus.speech else self._translator).models
        names = "+".join(f"{one.name}@{one.revision[:10]}/{one.precision}" for one in models)
        parts = [f"data:{corpus.name}@{corpus.digest}", f"pair:{'-'.join(self._pair)}"]
        parts += [f"models:{names}", f"earspan:{version('earspan')}", f"hw:{platform.machine()}"]
        if self.engine.device != "cpu":
            parts += [f"device:{self.engine.device}"]
        if corpus.speech:
            parts += [f"chunk_ms:{1000 * self.engine.chunk_seconds:g}"]
            parts += [f"threads:{store.thread_count(self.engine.threads)}"]
        return "|".join(parts)

    def run(self, item: Item) -> Iterator[driving.Outcome]:
        return self._speech(item) if item.audio else self._text(item)

    def _text(self, item: Item) -> Iterator[driving.Outcome]:
        corpus, translator = self.corpus, self._translator.sharing()
        for system, settings in self._settings(item):
            if system.policy == OFFLINE:
                yield self._translate_whole(item, system.terms, settings["glossary"])
                continue
            timeline = driving.drive_text(translator.stream(**settings), item.pieces, corpus.target)
            instances = list(driving.instances_of(item, corpus, timeline))
            yield driving.Outcome(instances, timeline.longest_wait)

    def _translate_whole(
        self, item: Item, terms: str, glossary: Glossary | None
    ) -> driving.Outcome:
        sources = [segment.source for segment in item.segments]
        options: dict[str, Any] = {}
        if terms not in ("", "glossary"):
            options["require"] = [[term.forms[0] for term in one.terms] for one in item.segments]
        if terms in ("grid", "dba"):
            options |= {"method": terms, "beam": BASELINE_BEAM}
        whole = self._translator.translate_all(sources, glossary, **options)
        pairs = zip(item.segments, whole, strict=True)
        return driving.Outcome(
            [driving.offline_instance(*pair, self.corpus.target) for pair in pairs]
        )

    def _speech(self, item: Item) -> Iterator[driving.Outcome]:
        from earspan.speech.media import Media

        corpus, samples = self.corpus, np.concatenate(list(Media(str(item.audio))))
        seconds, end = len(samples) / SAMPLE_RATE_HZ, item.segments[-1].end
        if end > seconds + _OVERRUN_SECONDS:
            raise InputError(
                f"{item.audio} lasts {seconds:.1f} s, but its manifest goes to {end:g}; "
                "give times in seconds"
            )
        for system, settings in self._settings(item):
            if system.policy == OFFLINE:
                glossary = settings["glossary"]
                yield driving.Outcome(
                    [self._hear_whole(samples, one, glossary) for one in item.segments]
                )
                continue
            stream = self._interpreter.stream(**settings)
            timelines = driving.drive_speech(stream, samples, corpus, self.engine.chunk_seconds)
            yield driving.Outcome(list(driving.instances_of(item, corpus, *timelines)))

    def _hear_whole(self, samples: Floats, segment: Segment, glossary: Glossary | None) -> Instance:
        times = max(segment.start - _MARGIN_SECONDS, 0), segment.end + _MARGIN_SECONDS
        start, end = (round(time * SAMPLE_RATE_HZ) for time in times)
        stream = self._interpreter.stream(policy="sentences", glossary=glossary)
        events = stream.feed(samples[start:end]) + stream.finish()
        commits = [event for event in events if isinstance(event, Commit)]
        heard, written = (
            "".join(commit.text for commit in commits if commit.language == code)
            for code in self._pair
        )
        target = self.corpus.target
        return driving.offline_instance(segment, written, target, heard if segment.source else None)
