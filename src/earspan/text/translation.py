"""The result of translating a whole text."""

from dataclasses import dataclass
from typing import NamedTuple


class Forced(NamedTuple):
    term: str  # empty for a required phrase
    rendering: str
    line: int = 0  # index of the source line


class SkippedTerm(NamedTuple):
    """A glossary match that was not enforced."""

    term: str
    reason: str  # such as "used as a verb"
    line: int = 0  # index of the source line


class CopiedSentence(NamedTuple):
    """A source sentence that is copied to the output, because no faithful translation was found."""

    text: str
    line: int = 0  # index of the source line
    language: str = ""  # the detected language code, if it is not the source language


@dataclass(frozen=True)
class Translation:
    text: str
    forced: tuple[Forced, ...] = ()  # what the model did not write by itself
    skipped: tuple[SkippedTerm, ...] = ()
    copied: tuple[CopiedSentence, ...] = ()

    @property
    def untranslated(self) -> tuple[str, ...]:
        """The source sentences that were copied."""
        return tuple(sentence.text for sentence in self.copied)
