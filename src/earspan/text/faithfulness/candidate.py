"""One translation of a complete sentence, with the check's verdict on it."""

from dataclasses import dataclass, replace

from earspan.decoding.request import Hypothesis
from earspan.text.faithfulness.alignment import align_hypothesis
from earspan.text.faithfulness.assessment import (
    FAILED,
    AlignedTranslation,
    Assessment,
    Calibration,
    Fault,
    Run,
)
from earspan.text.faithfulness.attention_signals import assess_invention, find_omission
from earspan.text.faithfulness.check import assess_translation
from earspan.text.faithfulness.source_language import is_other_language
from earspan.text.job import Job
from earspan.text.placeholders import has_branching_message
from earspan.text.sentence import Sentence
from earspan.text.translation import Translation

_MIN_FRAMED_CONFIDENCE = -0.7  # nats a token, against the calibrated value
_MAX_FRAMED_INVENTION = 1.3  # severity


@dataclass(frozen=True)
class Candidate:
    translation: Translation
    assessment: Assessment
    omission: Run | None = None  # only if it is suspect
    must_copy: bool = False


def build_candidate(job: Job, hypothesis: Hypothesis) -> Candidate:
    sentence = job.sentence
    translation = job.result(hypothesis)
    if must_copy(sentence):
        return Candidate(translation, Assessment(0.0, Fault.COPY), must_copy=True)
    if not sentence.masked.translatable:
        return Candidate(translation, Assessment(0.0, Fault.COPY))
    calibration = sentence.direction.calibration
    aligned = align_hypothesis(sentence, hypothesis)
    if job.task.phrases:  # the user has asked for these words, whether or not the source has them
        aligned = replace(aligned, source_text=" ".join([aligned.source_text, *job.task.phrases]))
    assessment = assess_translation(aligned, calibration)
    if sentence.direction.prompt and _is_guess(aligned, calibration):
        assessment = max(assessment, Assessment(FAILED, Fault.INVENTION))
    omission = find_omission(aligned, calibration) if assessment.is_suspect else None
    return Candidate(translation, assessment, omission)


def _is_guess(aligned: AlignedTranslation, calibration: Calibration) -> bool:
    """A frame draws attention to the source even where the model can only guess, so a framed
    translation must meet stricter limits."""
    confidence = aligned.mean_log_probability - calibration.log_probability
    invention = assess_invention(aligned, calibration, is_complete=True)
    return confidence < _MIN_FRAMED_CONFIDENCE or invention.severity > _MAX_FRAMED_INVENTION


def must_copy(sentence: Sentence) -> bool:
    """Return whether the complete `sentence` has no faithful translation, whatever the model
    writes: it has prose inside a placeholder, or is in another language."""
    return has_branching_message(sentence.text) or is_other_language(sentence)
