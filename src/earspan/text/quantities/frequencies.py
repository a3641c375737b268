"""Protects the small numbers of a sentence such as "Take one tablet three times a day".

Models merge the amount with the frequency. Both are checked, and the frequency is shown in digits.
"""

from collections.abc import Iterator, Sequence
from functools import cache

import regex

from earspan.languages import Language
from earspan.text.numbers import number_pattern
from earspan.text.quantities.function_words import is_content_word_next
from earspan.text.quantities.number_words import NumberPhrase, compile_spelling_pattern
from earspan.text.span import Number

_MAY_HAVE_FREQUENCY = regex.compile(r"(?i)\b(?:twice|times|every)\b")
_PERIOD = r"(?:(?:a|an|per|each|every) (?:hour|day|night|week|month|year)|daily|weekly|monthly)\b"


@cache
def _compile_frequency_pattern() -> regex.Pattern[str]:
    """The end of the text counts as a period, since a stream may not have read that yet."""
    counts = r"(?:(?P<count>\w+) (?:to|or) )?(?P<count>\w+)"
    return regex.compile(
        rf"(?i)\b(?:(?:(?P<twice>twice)|{counts} times)(?: {_PERIOD}|(?: an?| per| each)?$)"
        rf"|every {counts} (?:hours|days|weeks)\b)"
    )


def find_dosage_numbers(
    text: str, phrases: Sequence[NumberPhrase], protected: Sequence[Number], target: Language
) -> list[Number]:
    """Returns spans for the `phrases` that none of the `protected` numbers includes."""
    if not _MAY_HAVE_FREQUENCY.search(text):
        return []
    frequencies = list(_compile_frequency_pattern().finditer(text))
    if not frequencies:
        return []
    count_starts = {start for match in frequencies for start in match.starts("count")}
    numbers: list[Number] = []
    for phrase in phrases:
        is_protected = any(one.start < phrase.end and phrase.start < one.end for one in protected)
        if not is_protected and not phrase.ordinal_suffix and 1 <= phrase.value <= 12:
            value = int(phrase.value)
            if phrase.start in count_starts:
                numbers += _build_number(phrase.start, phrase.end, value, str(value), target)
            elif _is_amount(text, phrase):
                numbers += _build_number(phrase.start, phrase.end, value, None, target)
    for match in frequencies:
        if match["twice"]:
            numbers += _build_number(*match.span("twice"), 2, "2 times", target)
    return numbers if len(numbers) + len(protected) > 1 else []


def _is_amount(text: str, phrase: NumberPhrase) -> bool:
    """False for a pronoun, as in "no one knows", and for "one day"."""
    if phrase.value == 1 and (
        regex.match(r"(?ir)\b(?:no|the|this|that|any|each|every|which) ", text[: phrase.start])
        or regex.match(r" (?:day|time)\b", text[phrase.end :])
    ):
        return False
    is_range_start = regex.match(r" (?:or|to) (?:two|three|four|five|six)\b", text[phrase.end :])
    return bool(is_range_start) or is_content_word_next(text, phrase.end)


def _build_number(
    start: int, end: int, value: int, shown: str | None, target: Language
) -> Iterator[Number]:
    """Words are accepted too, since a stream may commit them before it reads the frequency."""
    if spelling := compile_spelling_pattern(value, target):
        digits = str(value)
        pattern = number_pattern(digits)
        yield Number(start, end, digits, pattern, spelling=spelling, shown=shown, shown_end=end)
