"""What the faithfulness check takes and returns."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from earspan.languages import Language
from earspan.models.protocol import Floats

SUSPECT = 1.0  # from this severity on, other translations are tried
FAILED = 2.0  # from this one on, the translation must not be shown


class Fault(StrEnum):
    INVENTION = "invention"  # the output as a whole ignores the source
    ADDITION = "addition"  # a run of target words does
    OMISSION = "omission"
    REPETITION = "repetition"
    NEGATION = "negation"
    WRONG_LANGUAGE = "wrong language"
    COPY = "copy"  # words are left in the source language


class Assessment(NamedTuple):
    severity: float
    fault: Fault  # the most severe one, even if `severity` is below `SUSPECT`

    @property
    def is_suspect(self) -> bool:
        return self.severity >= SUSPECT

    @property
    def has_failed(self) -> bool:
        return self.severity >= FAILED


@dataclass(frozen=True)
class Calibration:
    """What is typical of one model on one pair. The defaults let every translation pass."""

    grounding: float = 0.0  # a target token's attention on the source's words
    coverage: float = 0.0  # the most attention that a source word gets from any token
    log_probability: float = 0.0  # of a target token
    writes_target_language: bool = False


@dataclass(frozen=True)
class AlignedTranslation:
    source: Language
    target: Language
    source_text: str  # as the model sees it
    # Empty for a word that the model does not see, or that a constraint takes care of.
    source_words: Sequence[str]
    target_pieces: Sequence[str]  # each token's text
    attention: Floats  # [target tokens, source words]
    mean_log_probability: float  # of the target tokens

    @property
    def grounding(self) -> float:
        return float(self.attention.sum()) / max(len(self.attention), 1)

    @property
    def coverage(self) -> Floats:
        """[source words]"""
        coverage: Floats = self.attention.max(axis=0, initial=0)
        return coverage


class Run(NamedTuple):
    """Consecutive words that lack attention."""

    deficit: float
    start: int
    end: int
