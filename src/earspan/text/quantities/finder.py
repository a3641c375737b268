"""Builds the spans that protect the quantities of a sentence."""

from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from functools import cache

import regex

from earspan.languages import Language
from earspan.text.direction import Direction
from earspan.text.numbers import (
    currency_at,
    find_digits,
    is_rescaled,
    number_pattern,
    widen_to_name,
)
from earspan.text.quantities import digits, units
from earspan.text.quantities.cldr import get_number_format
from earspan.text.quantities.frequencies import find_dosage_numbers
from earspan.text.quantities.number_words import (
    NumberPhrase,
    compile_half_pattern,
    compile_spelling_pattern,
    find_number_phrases,
    is_connector,
    match_fraction,
)
from earspan.text.quantities.spoken_notation import find_digit_sequences, find_powers
from earspan.text.quantities.times import (
    TimeOfDay,
    compile_name_pattern,
    compile_time_pattern,
    find_times,
    format_time,
)
from earspan.text.span import Number, Span, UnitName

_MAX_SMALL_NUMBER = 12  # models translate the words up to here reliably, and often paraphrase them
_MIN_GROUPED = 10_000  # so that a year gets no group separator
_DIGIT = regex.compile(r"\d")
_PERCENT = regex.compile(r"(?i) ?(?:%|per ?cent\b)")
_LIST_CONNECTOR = regex.compile(r",? (?:and |or |to )?| ?[-–] ?")
_MAY_HAVE_UNIT = regex.compile(
    r"(?i)\b(?:inch(?:es)?|foot|feet|yards?|miles?|acres?|gallons?|pounds?|ounces?|pints?|teaspoons?|tablespoons?)\b"
)
_FOREIGN_SCALE = regex.compile(r"(?i)mil+[ihjoó]|bil")
_MINUS = regex.compile(
    r"(?i)(?<=^|\b(?:is|was|to|at|of|about|around|reached|hit) )minus ", regex.REVERSE
)
_NAME_PART = regex.compile(r" \p{Lu}")
_BODY_PART_OR_PRONOUN = regex.compile(r"(?i)two feet|one foot|(?<=no )one")
_DECADE = regex.compile(r"(?i)\w+teen (?:twen|thir|for|fif|six|seven|eigh|nine)ties\b")
_FIFTY_FIFTY = regex.compile(r"(?i)fifty-fifty|(?<=fifty-)fifty")
_RANGE_DASH = regex.compile(r" ?[-–] ?\d")
_PUNCTUATION = regex.compile(r"[.,;!?]")
_CURRENCY_MENTION = regex.compile(r"(?i)\p{Sc}|dollar|euro|pound|yen\b|\b(?:USD|EUR|GBP|CAD|AUD)")
_MAY_HAVE_POWER = regex.compile("power|minus|negative")
_MAY_HAVE_ODDS = regex.compile(" in (?:a|one) (?:hun|thou|[mb]ill)")
_ODDS_TOTALS = {"hundred": 100, "thousand": 1000, "million": 10**6, "billion": 10**9}
_ODDS = (
    r"(?i)(?<![\w-]|(?:ty|no|point|and) )(?P<one>one)(?: chance)? in "
    rf"(?P<total>(?:a|one) (?P<scale>{'|'.join(_ODDS_TOTALS)}))\b(?! thousand| million)"
)
_TIME_UNIT = regex.compile(r"(?i) (?:minute|hour|day|week|month|year)s\b")
_CENTURY = regex.compile(r"(?i)[ -]centur")


def find_quantities(text: str, direction: Direction) -> list[Span]:
    """`text` has U+0000 in place of each character that another span protects."""
    spans: list[Span] = []
    is_english = direction.source.code == "en"
    if is_english:
        if " to the " in text and _MAY_HAVE_POWER.search(text):
            spans += find_powers(text)
            text = _blank_spans(text, spans)
        spans += filter(None, (_build_time(time, direction) for time in find_times(text)))
        text = _blank_spans(text, spans)
    numbers = list(_find_digit_numbers(text, direction))
    phrases = find_number_phrases(_blank_spans(text, numbers), direction.source)
    if is_english and phrases:
        spans += find_digit_sequences(text) if len(phrases) > 1 else ()
        numbers += _find_odds(_blank_spans(text, spans), direction)
        unclaimed = _blank_spans(text, [*spans, *numbers])
        phrases = [one for one in phrases if "\0" not in unclaimed[one.start : one.end]]
    for phrase in phrases:
        if number := _build_word_number(text, phrase, direction):
            numbers.append(number)
    if is_english and (numbers or phrases):
        numbers += find_dosage_numbers(text, phrases, numbers, direction.target)
        if direction.target.code == "fr":
            numbers = [_show_percent_sign(text, number) for number in numbers]
    spans += (_mark_without_currency(text, number) for number in numbers) if is_english else numbers
    if is_english and _MAY_HAVE_UNIT.search(text):
        spans += _find_unit_names(_blank_spans(text, numbers), direction)
    return sorted(spans, key=lambda span: span.start)


def _find_odds(text: str, direction: Direction) -> Iterator[Number]:
    """Shows "one in a million" in digits, since models omit its first number."""
    if not _MAY_HAVE_ODDS.search(text):
        return
    for match in regex.finditer(_ODDS, text):
        for group, value in (("one", 1), ("total", _ODDS_TOTALS[match["scale"].lower()])):
            number = _build_shown_number(*match.span(group), Decimal(value), direction)
            yield replace(number, spelling=compile_spelling_pattern(value, direction.target))


def _show_percent_sign(text: str, number: Number) -> Number:
    """For the word, French models write "p. 100", and often stop at its period."""
    percent = _PERCENT.match(text, number.end)
    if not percent or "%" in percent[0] or number.suffix_pattern:
        return number
    shown = number.shown or text[number.start : number.end]
    return replace(number, shown=f"{shown}%", shown_end=percent.end())


def _mark_without_currency(text: str, number: Number) -> Number:
    """Uses only the text up to the number's punctuation, which later source words do not change."""
    if number.suffix_pattern or not _PUNCTUATION.match(text, number.end):
        return number
    return replace(number, forbids_currency=not _CURRENCY_MENTION.search(text, 0, number.start))


def _blank_spans(text: str, spans: list[Span] | list[Number]) -> str:
    for span in spans:
        text = text[: span.start] + "\0" * (span.end - span.start) + text[span.end :]
    return text


def _build_time(time: TimeOfDay, direction: Direction) -> Number | None:
    shown = f"{time.hour}:{time.minute:02}{time.seconds}"
    pattern = compile_time_pattern(time.hour, time.minute, time.seconds)
    localized = format_time(time, direction.target)
    if time.name:
        spelling = compile_name_pattern(time, direction.target)
        if spelling is None:
            return None
        return Number(time.start, time.end, shown, pattern, localized=localized, spelling=spelling)
    return Number(
        time.start, time.end, shown, pattern, localized=localized, shown=shown, shown_end=time.end
    )


def _find_digit_numbers(text: str, direction: Direction) -> Iterator[Number]:
    if not _DIGIT.search(text):
        return
    source, target = direction.source, direction.target
    identifier_end = None  # of the last version or section number
    for start, end in find_digits(text, source):
        if is_rescaled(text, end, source, target):
            continue
        typed = text[start:end]
        value = digits.parse_digits(typed, source)
        number = Number(start, end, typed, _compile_digit_pattern(typed, direction))
        if value is None:  # a time keeps the model's notation, and "1.2.3" its own
            is_time = ":" in typed or not typed.isascii()
            yield _add_name(text, replace(number, localized=None if is_time else typed))
            continue
        if source.code == "en" and digits.has_thousands_suffix(text, start, end):
            value = (value * 1000).normalize() * (-1 if typed[0] in "-−" else 1)
            number = _build_shown_number(start, end + 1, value, direction)
            yield _add_suffix(text, number, value, direction)
            continue
        if source.code == "en" and typed.isdecimal() and (fraction := match_fraction(text, end)):
            number = _build_shown_number(start, fraction[0], value + fraction[1], direction)
            yield _add_suffix(text, number, value + fraction[1], direction)
            continue
        if typed[0].isdecimal() and (negative := _build_negative(text, number, value, direction)):
            yield negative
            continue
        measured = _add_suffix(text, number, value, direction)
        is_measurement = (
            measured is not number
            or digits.has_currency_code(text, start)
            or _PERCENT.match(text, end)
        )
        if not is_measurement and regex.fullmatch(r"\d+\.\d+", typed) and source.code == "en":
            in_list = identifier_end and _LIST_CONNECTOR.fullmatch(text, identifier_end, start)
            if in_list or digits.is_identifier(text, start, end, direction.model.tokenizer):
                identifier_end = end
                yield _add_name(text, replace(number, localized=typed))
                continue
            if digits.may_be_time(text, start, end):
                yield number
                continue
        localized = digits.localize_digits(typed, source, target)
        forced = localized + measured.forced.removeprefix(typed)
        yield _add_name(text, replace(measured, forced=forced, localized=localized))


def _compile_digit_pattern(typed: str, direction: Direction) -> regex.Pattern[str]:
    has_decimal_point = get_number_format(direction.source).decimal_separator == "."
    return number_pattern(typed, "," if has_decimal_point else ".")


def _add_name(text: str, number: Number) -> Number:
    """Makes a missed "380" of "A380" be written with its "A"."""
    start = widen_to_name(text, number.start)
    return replace(number, start=start, forced=text[start : number.start] + number.forced)


def _build_word_number(text: str, phrase: NumberPhrase, direction: Direction) -> Number | None:
    """Returns None for a phrase that is left to the model."""
    source, target = direction.source, direction.target
    start, end, value = phrase.start, phrase.end, phrase.value
    words = text[start:end]
    if is_rescaled(text, end, source, target):
        return None
    if phrase.ordinal_suffix:
        is_fraction = words.lower().endswith(("hundredth", "thousandth", "illionth"))
        if value <= _MAX_SMALL_NUMBER or is_fraction or _CENTURY.match(text, end):
            return None
        number = _build_shown_number(start, end, value, direction)
        return replace(number, shown=f"{number.shown}{phrase.ordinal_suffix}")
    number = _build_shown_number(start, end, value, direction)
    if negative := _build_negative(text, number, value, direction):
        return negative
    if source.code == "en" and target.code == "fr" and _PERCENT.match(text, end):
        return replace(number, spelling=_compile_round_spelling(phrase, target))
    if phrase.is_round:
        return _build_round_number(text, number, value, direction)
    if source.code != "en" and _is_ambiguous(words, source):
        return None
    measured = _add_suffix(text, number, value, direction)
    is_half = value < _MAX_SMALL_NUMBER and words.lower().endswith("half")
    # French splits a half around its noun, so a required unit needs digits.
    if is_half and measured.forced == number.forced:
        spelling = compile_half_pattern(int(value), target)
        # Models translate the words reliably only in a duration such as "two and a half years".
        keeps_words = spelling and value > 2 and _TIME_UNIT.match(text, end)
        return replace(measured, shown=None if keeps_words else measured.shown, spelling=spelling)
    return measured


def _compile_round_spelling(phrase: NumberPhrase, target: Language) -> regex.Pattern[str] | None:
    return compile_spelling_pattern(int(phrase.value), target) if phrase.is_round else None


def _is_ambiguous(words: str, language: Language) -> bool:
    """A conjunction may join two numbers, and text2num would expand a scale word into digits."""
    has_connector = any(is_connector(word, language) for word in words.split())
    return has_connector or bool(_FOREIGN_SCALE.search(words))


def _build_round_number(
    text: str, number: Number, value: Decimal, direction: Direction
) -> Number | None:
    """The model sees the words of a round number, and may write either words or digits."""
    if direction.source.code != "en" or not value:
        return None
    if value <= _MAX_SMALL_NUMBER and not _has_suffix(text, number.end, direction.source):
        return None
    spelling = compile_spelling_pattern(int(value), direction.target)
    if spelling is None or _BODY_PART_OR_PRONOUN.match(text, number.start):
        return None
    if _DECADE.match(text, number.start):
        return None
    if _FIFTY_FIFTY.match(text, number.start):
        return number
    number = replace(number, shown=None, spelling=spelling)
    measured = _add_suffix(text, number, value, direction)
    if measured is not number:
        return measured
    words = text[number.start : number.end]
    is_name = words[0].isupper() and (number.start > 0 or _NAME_PART.match(text, number.end))
    is_vague = words.lower() in ("hundred", "thousand")  # as in "a few hundred"
    return None if is_name or is_vague else number


def _has_suffix(text: str, offset: int, language: Language) -> bool:
    scale = units.match_scale(text, offset, language, is_currency=False)
    return bool(scale or units.match_unit(text, offset, language))


def _build_negative(
    text: str, number: Number, value: Decimal, direction: Direction
) -> Number | None:
    """Shows "minus twenty" as -20, since models translate it as "less than twenty"."""
    minus = _MINUS.match(text, 0, number.start) if direction.source.code == "en" else None
    if not minus or not value:
        return None
    negative = _build_shown_number(minus.start(), number.end, -value, direction)
    return _add_suffix(text, negative, value, direction)


def _build_shown_number(start: int, end: int, value: Decimal, direction: Direction) -> Number:
    """Builds a number that the model sees in digits, whatever `text[start:end]` is."""
    source = direction.source
    number_format = get_number_format(source)
    separators = {
        ord(","): number_format.group_separator,
        ord("."): number_format.decimal_separator,
    }
    shown = format(value, ",f" if abs(value) >= _MIN_GROUPED else "f").translate(separators)
    localized = digits.localize_digits(shown, source, direction.target)
    pattern = _compile_digit_pattern(shown, direction)
    return Number(start, end, localized, pattern, localized=localized, shown=shown, shown_end=end)


def _add_suffix(text: str, number: Number, value: Decimal, direction: Direction) -> Number:
    """Adds the currency, scale and unit. Returns `number` itself if it has none of them."""
    source, target = direction.source, direction.target
    sign_index = currency_at(text, number.start, number.end)
    currency = "" if sign_index is None else text[sign_index]
    scale, end = units.match_scale(text, number.end, source, is_currency=bool(currency)) or (
        None,
        number.end,
    )
    unit = units.CURRENCIES.get(currency)
    if not currency:
        unit, end = units.match_unit(text, end, source) or (None, end)
    if not (currency or scale or unit):
        return number
    suffix = units.format_suffix(value, scale, unit, target)
    is_forced = scale or currency or (unit and (unit.required or unit.id in units.CURRENCIES))
    return replace(
        number,
        end=end,
        forced=f"{number.forced} {suffix}".rstrip() if is_forced else number.forced,
        currency=currency,
        starts_range=bool(_RANGE_DASH.match(text, end)),
        suffix=suffix,
        suffix_pattern=units.compile_suffix_pattern(scale, unit, target),
    )


def _find_unit_names(text: str, direction: Direction) -> Iterator[UnitName]:
    """Finds the required units that follow no protected number: "a mile", "a few acres"."""
    target = direction.target
    for word in _MAY_HAVE_UNIT.finditer(text):
        square = regex.match(r"(?ir)\b(?:square|cubic) ", text[: word.start()])
        start = square.start() if square else word.start()
        if found := units.match_unit(text, start, direction.source):
            unit, end = found
            is_plural = word[0].lower().endswith(("s", "feet"))
            forced = units.format_unit(Decimal(2 if is_plural else 1), unit, target)
            yield UnitName(start, end, forced, *_compile_unit_patterns(unit, direction.target))


@cache
def _compile_unit_patterns(
    unit: units.Unit, target: Language
) -> tuple[regex.Pattern[str], regex.Pattern[str]]:
    others = [other for other in units.UNITS if other != unit and other.id not in units.CURRENCIES]
    return (
        regex.compile(rf"(?i)\b(?=\p{{L}}){units.build_unit_regex([unit], target)}"),
        regex.compile(rf"(?i)\b(?=\p{{L}}{{2}}){units.build_unit_regex(others, target)}\b"),
    )
