"""Measures what is typical of a model on a pair, once, and keeps the result in the cache."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from statistics import median

from earspan.decoding.request import Hypothesis
from earspan.errors import InputError
from earspan.languages import Language
from earspan.models.description import cache_root
from earspan.saving import replacing
from earspan.text.batches import Settings, run_jobs
from earspan.text.direction import Direction
from earspan.text.faithfulness.alignment import align_hypothesis
from earspan.text.faithfulness.assessment import SUSPECT, Calibration
from earspan.text.faithfulness.check import assess_translation
from earspan.text.faithfulness.frames import list_frame_sources
from earspan.text.faithfulness.language_id import compute_confidence
from earspan.text.job import Job, Task
from earspan.text.segmenter import words_of

_CACHE_VERSION = 4  # raise it when the probes, the frames or the measurements change
_TERRITORY_CODES = ("DE", "FR", "GB", "ZA", "NZ", "EG", "GR", "CH", "NL", "US")
_LANGUAGE_CODES = ("es", "it", "ru", "ar", "sv", "tr")
_MIN_LANGUAGE_CONFIDENCE = 0.5


def calibrate_direction(direction: Direction) -> Direction:
    """Return `direction` with its calibration and frames."""
    model = direction.model.description
    pair = (direction.source.code, direction.target.code)
    key = (_CACHE_VERSION, model.name, model.revision, model.precision, pair)
    digest = hashlib.sha256(ascii(key).encode()).hexdigest()[:24]
    path = cache_root() / "calibration" / f"{digest}.json"
    with suppress(OSError, ValueError, TypeError):  # not cached yet, or damaged
        values, frames = json.loads(path.read_bytes())
        return replace(direction, calibration=Calibration(**values), frames=frames)
    calibration = _measure_calibration(direction)
    frames = _translate_frames(direction)
    with suppress(OSError, InputError):  # the next start measures again
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as file:
            json.dump([asdict(calibration), frames], file)
    return replace(direction, calibration=calibration, frames=frames)


def _build_probes(language: Language) -> list[str]:
    """Return lists of countries, months, days and languages, which CLDR has in any language."""
    from babel import Locale, localedata
    from babel.lists import format_list

    identifier = language.code.replace("-", "_")
    locale = Locale.parse(identifier if localedata.exists(identifier) else "en")
    groups = [
        [locale.territories.get(code, code) for code in _TERRITORY_CODES],
        [locale.languages.get(code, code) for code in _LANGUAGE_CODES],
        list(locale.months["format"]["wide"].values())[:8],
        list(locale.days["format"]["wide"].values()),
    ]
    halves = [half for names in groups for half in (names[::2], names[1::2])]
    return [format_list(names, locale=locale) + "." for names in halves]


def _translate_texts(direction: Direction, texts: Sequence[str]) -> list[tuple[Job, Hypothesis]]:
    tasks = [Task(tuple(words_of(text, direction.source)), None) for text in texts]
    return run_jobs([(direction, task) for task in tasks], Settings())


def _measure_calibration(direction: Direction) -> Calibration:
    results = _translate_texts(direction, _build_probes(direction.source))
    probes = [
        align_hypothesis(job.sentence, hypothesis)
        for job, hypothesis in results
        if hypothesis.tokens
    ]
    if not probes:  # its vocabulary cannot spell them
        return Calibration()
    confidences = (
        compute_confidence(
            "".join(probe.target_pieces), direction.target.code, direction.source.code
        )
        for probe in probes
    )
    coverages = (value for probe in probes for value in probe.coverage.tolist())
    # Rounded, so that CPUs with other instructions arrive at the same limits.
    calibration = Calibration(
        grounding=round(median(probe.grounding for probe in probes), 2),
        coverage=round(median(coverages), 2),
        log_probability=round(median(probe.mean_log_probability for probe in probes), 2),
        writes_target_language=median(confidences) >= _MIN_LANGUAGE_CONFIDENCE,
    )
    if median(assess_translation(probe, calibration).severity for probe in probes) >= SUSPECT:
        # The model cannot translate the probes, so its attention on them is not typical of it.
        return replace(calibration, grounding=0.0, coverage=0.0)
    return calibration


def _translate_frames(direction: Direction) -> list[tuple[str, str]]:
    """Return the frames that the model can translate, each with its translation."""
    model = direction.model.description
    if model.parallel or model.points:  # their decoders take no prompt
        return []
    sources = list_frame_sources(direction.source)
    targets = [
        job.result(hypothesis).text for job, hypothesis in _translate_texts(direction, sources)
    ]
    return [
        (source, target)
        for source, target in zip(sources, targets, strict=True)
        if target.endswith(source[-1]) and direction.spells(target)
    ]
