"""Rewrites the numbers of a translation in the target language's notation."""

import regex

from earspan.languages import Language
from earspan.text.numbers import currency_at
from earspan.text.quantities.cldr import get_number_format
from earspan.text.span import Audit, Number, find_bare_number

_LEADING_CURRENCY = regex.compile(r"(?<![^\s(])\p{Sc} ?", regex.REVERSE)
_TRAILING_CURRENCY = regex.compile(r" ?\p{Sc}(?! ?\w*\d|\w)")
_SIGN = regex.compile(r"\D*(?<![.,])")


def localize_numbers(text: str, found: Audit, target: Language) -> str:
    """`found` is the audit of `text`."""
    occurrences = [(start, end, span) for start, end, span in found.rendered]
    bare_numbers = {find_bare_number(span, text, found): span for span in found.missing}
    occurrences += ((*bounds, span) for bounds, span in bare_numbers.items() if bounds)
    for start, end, span in sorted(occurrences, key=lambda occurrence: -occurrence[0]):
        if isinstance(span, Number):
            text = _localize_number(text, start, end, span, target)
    return text


def _localize_number(text: str, start: int, end: int, number: Number, target: Language) -> str:
    match = number.pattern.match(text, start, end)
    if not match:  # it is written in words
        return text
    localized = match[0] if number.localized is None else number.localized
    if localized[0] in "-−" and (sign := _SIGN.match(match[0])):  # keeps "minus 3"
        localized = sign[0] + localized[1:]
    if number.forbids_currency and (invented := _TRAILING_CURRENCY.match(text, end)):
        text = text[:end] + text[invented.end() :]
    if number.currency:
        amount_end = _find_amount_end(text, match.end(), number)
        leading = _LEADING_CURRENCY.match(text, 0, start)
        sign_index = currency_at(text, start, amount_end)
        is_movable = not number.starts_range and not text[amount_end : amount_end + 1].isalnum()
        is_leading = leading is not None and leading.start() == sign_index
        if is_leading and is_movable and get_number_format(target).currency_follows:
            amount = localized + text[match.end() : amount_end]
            return f"{text[:sign_index]}{amount} {number.currency}{text[max(end, amount_end) :]}"
        if sign_index is not None:  # models write the sign that is most frequent in their data
            text = text[:sign_index] + number.currency + text[sign_index + 1 :]
    return text[:start] + localized + text[match.end() :]


def _find_amount_end(text: str, offset: int, number: Number) -> int:
    """Returns the end of the scale word after the digits that end at `offset`, or `offset`."""
    suffix = number.suffix_pattern.match(text, offset) if number.suffix_pattern else None
    return suffix.end("scale") if suffix and suffix.groupdict().get("scale") else offset
