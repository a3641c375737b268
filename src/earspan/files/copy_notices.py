"""Logs the source sentences that were copied to an output instead of being translated."""

import logging

from earspan.languages import LANGUAGES, Language
from earspan.text.translation import CopiedSentence

log = logging.getLogger("earspan")
MAX_NOTICES = 20  # for each output
_MAX_QUOTED_CHARACTERS = 60


def describe_copy(sentence: CopiedSentence, source: Language | None) -> str:
    quotation = sentence.text.strip()
    if len(quotation) > _MAX_QUOTED_CHARACTERS:
        quotation = quotation[:_MAX_QUOTED_CHARACTERS] + "…"
    if sentence.language and source:
        detected = LANGUAGES.get(sentence.language)
        detected_name = detected.name if detected else sentence.language
        return f"left untranslated: {quotation!r} seems to be {detected_name}, not {source.name}"
    return f"left untranslated: no faithful translation was found for {quotation!r}"


class CopyNotices:
    """Logs the first `MAX_NOTICES` sentences of one output, and counts the rest."""

    def __init__(self, file_name: str, source: Language | None, target: Language) -> None:
        self._file_name, self._source, self._target = file_name, source, target
        self._count = 0

    def add(self, location: str, sentence: CopiedSentence) -> None:
        """`location` is a line number, cue number or time, such as "line 3"."""
        self._count += 1
        if self._count <= MAX_NOTICES:
            description = describe_copy(sentence, self._source)
            log.warning(f"{self._file_name}, {location} ({self._target.code}): {description}")

    def log_total(self) -> None:
        if self._count > MAX_NOTICES:
            log.warning(
                f"{self._file_name} ({self._target.code}): {self._count:,} sentences were left "
                f"untranslated; the first {MAX_NOTICES} are listed above"
            )
