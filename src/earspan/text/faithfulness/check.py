"""The faithfulness check: a pure function of a source, a hypothesis and their alignment.

Each signal is scaled to a severity, with limits that were chosen on development sets.
"""

from earspan.text.faithfulness.assessment import AlignedTranslation, Assessment, Calibration, Fault
from earspan.text.faithfulness.attention_signals import (
    assess_addition,
    assess_invention,
    assess_omission,
)
from earspan.text.faithfulness.negation import has_negation_mismatch
from earspan.text.faithfulness.text_signals import (
    WORD,
    assess_copy,
    assess_language,
    assess_length,
    has_repetition,
    has_stray_characters,
)

_NEGATION_SEVERITY = 1.2
_NEGATION_WEIGHT = 2.0  # of the invention's severity, which is added to that
_STRAY_SEVERITY = 1.3
_REPETITION_SEVERITY = 1.9


def assess_translation(
    aligned: AlignedTranslation, calibration: Calibration, *, is_complete: bool = True
) -> Assessment:
    """Return the most severe fault. Unless the source `is_complete`, its last words may lack a
    translation, and the last target words may be a guess at what follows."""
    invention = assess_invention(aligned, calibration, is_complete)
    assessments = [
        invention,
        assess_addition(aligned, calibration, is_complete),
        assess_omission(aligned, calibration, is_complete),
    ]
    if not calibration.writes_target_language:
        return max(assessments)
    source_text = aligned.source_text
    target_text = "".join(aligned.target_pieces).strip()
    source_words = WORD.findall(" ".join(aligned.source_words))
    target_words = WORD.findall(target_text)
    assessments.append(assess_language(aligned, source_words, target_words))
    assessments.append(assess_copy(aligned, source_words, target_words, is_complete))
    if is_complete and aligned.source.latin and aligned.target.latin:
        assessments.append(assess_length(source_text, target_text))
    if is_complete and has_repetition(source_text, target_words):
        assessments.append(Assessment(_REPETITION_SEVERITY, Fault.REPETITION))
    if has_stray_characters(aligned, target_text):
        assessments.append(Assessment(_STRAY_SEVERITY, Fault.ADDITION))
    # A paraphrase may add or drop a negation, so it fails only if its grounding is weak too.
    if has_negation_mismatch(source_text, target_text, aligned.source, aligned.target):
        severity = _NEGATION_SEVERITY + _NEGATION_WEIGHT * max(invention.severity, 0.0)
        assessments.append(Assessment(severity, Fault.NEGATION))
    return max(assessments)
