"""Translates complete sentences, longest first, in batches on each thread."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate
from math import ceil
from typing import Literal, cast, get_args

from earspan.decoding.beam import MAX_BEAM, beam_search
from earspan.decoding.constraint import enforce
from earspan.decoding.greedy import greedy_search
from earspan.decoding.request import Hypothesis
from earspan.errors import InputError
from earspan.models.cores import side_by_side
from earspan.models.protocol import ParallelModel
from earspan.terms.vectors import WordVectors
from earspan.text.direction import Direction
from earspan.text.faithfulness.candidate import Candidate, build_candidate
from earspan.text.faithfulness.retranslation import translate_faithfully
from earspan.text.job import Job, Task
from earspan.text.ledger import Ledger
from earspan.text.sentence import Sentence
from earspan.text.translation import Translation

Method = Literal["repair", "grid", "dba"]
type _Request = tuple[Direction, Task]  # the direction may be a framed one
# What a thread takes on at once. All the steps of its hypotheses are kept until it is done.
_LOT_CHARACTERS = 50_000
_PARALLEL_LOT_CHARACTERS = 4_000  # a model that writes in parallel encodes its whole lot at once
_LEAST_HALVED = 0.2  # of a full round


@dataclass(frozen=True)
class Settings:
    beam: int = 1
    method: Method = "repair"
    vectors: WordVectors | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.beam, int) or not 1 <= self.beam <= MAX_BEAM:
            raise InputError(f"the beam is {self.beam!r}; give a whole number from 1 to {MAX_BEAM}")
        if self.method not in get_args(Method):
            raise InputError(f"the method is {self.method!r}; give repair, grid or dba")


def translate_tasks(
    direction: Direction, tasks: Iterable[Task], settings: Settings
) -> dict[Task, Translation]:
    model = direction.model.description
    if model.parallel and (settings.beam > 1 or settings.method != "repair"):
        raise InputError(
            f"{model.name} writes its words in parallel, and has no beam "
            "search; leave out the beam and the method"
        )
    search = partial(_search_candidates, settings=settings)
    return translate_faithfully(direction, list(dict.fromkeys(tasks)), search)


def _search_candidates(requests: Sequence[_Request], settings: Settings) -> list[Candidate]:
    """Translate and assess each sentence once. The directions must share a model."""
    if not requests:
        return []
    direction = requests[0][0]
    longest_first = sorted(dict.fromkeys(requests), key=_length, reverse=True)
    size = _PARALLEL_LOT_CHARACTERS if direction.model.description.parallel else _LOT_CHARACTERS
    lots = list(_lots(longest_first, size, direction.threads))
    results = side_by_side(partial(_translate_lot, settings), lots, direction.threads)
    candidates = {request: candidate for lot in results for request, candidate in lot.items()}
    return [candidates[request] for request in requests]


def _lots(tasks: list[_Request], most: int, threads: int) -> Iterator[list[_Request]]:
    """Rounds that are each dealt out among the threads. The last ones halve, so that the threads
    finish together even if one is slower."""
    starts, first = list(accumulate(map(_length, tasks), initial=0)), 0
    while left := starts[-1] - starts[first]:
        share = left / (most * threads)
        rounds = max(ceil(share), 2 if threads > 1 and share > _LEAST_HALVED else 1)
        last = bisect_left(starts, starts[first] + ceil(left / rounds))
        own, first = tasks[first:last], last
        yield from (own[thread::threads] for thread in range(min(threads, len(own))))


def _translate_lot(settings: Settings, requests: list[_Request]) -> dict[_Request, Candidate]:
    results = zip(requests, run_jobs(requests, settings), strict=True)
    return {request: build_candidate(*result) for request, result in results}


def run_jobs(requests: Sequence[_Request], settings: Settings) -> list[tuple[Job, Hypothesis]]:
    """Return each request's job, after any revision of its terms, and what the model wrote."""
    direction = requests[0][0]
    model = direction.model.description
    # A parallel model copies a term from the source poorly, and LeCA is told it in a better way.
    patient = settings.method == "repair" and not model.parallel and not model.points
    jobs = [
        Job(task, Sentence(task.words, Ledger(framed, task.finder)), patient=patient)
        for framed, task in requests
    ]
    hypotheses = [Hypothesis() for _ in jobs]
    indexes = [index for index, job in enumerate(jobs) if job.sentence.masked.translatable]
    while indexes:
        searched = _search(direction, [jobs[index] for index in indexes], settings)
        revised_indexes = []
        for index, hypothesis in zip(indexes, searched, strict=True):
            hypotheses[index] = hypothesis
            if revised := jobs[index].revised(hypothesis):
                jobs[index] = revised
                revised_indexes.append(index)
        indexes = revised_indexes
    return list(zip(jobs, hypotheses, strict=True))


def _length(request: _Request) -> int:
    return sum(len(word.text) + 1 for word in request[1].words)


def _search(direction: Direction, jobs: list[Job], settings: Settings) -> list[Hypothesis]:
    model, requests = direction.model, [job.request for job in jobs]
    found: Sequence[Hypothesis | None] = [job.found for job in jobs]
    if model.description.parallel:
        written = cast("ParallelModel", model).write([request.source for request in requests])
        found = list(map(Hypothesis.of, written))
    elif settings.method != "repair":
        phrases = [job.constraint_tokens() for job in jobs]
        found = beam_search(model, requests, settings.beam, phrases, grid=settings.method == "grid")
    elif settings.beam > 1:
        found = beam_search(model, requests, settings.beam)
    if direction.editor and settings.method == "repair":
        drafts = found if settings.beam > 1 else greedy_search(model, requests)
        found = [
            draft and job.edited(draft, settings.vectors)
            for job, draft in zip(jobs, drafts, strict=True)
        ]
    constraints = [job.constraint(settings.vectors) for job in jobs]
    old_paths = [job.old_path for job in jobs] if settings.beam == 1 else []
    return enforce(model, requests, constraints, found, old_paths)
