"""Parses English times of day, and formats them for a target language."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache

import regex

from earspan.languages import LANGUAGES, Language
from earspan.text.quantities.cldr import spell_number
from earspan.text.quantities.number_words import parse_number

_ENGLISH = LANGUAGES["en"]
# For a full hour, and with minutes. CLDR has only "HH:mm", which is not how prose writes a time.
_FORMATS = {
    "de": ("{hour} Uhr", "{hour}:{minute:02} Uhr"),
    "fr": ("{hour} h", "{hour} h {minute:02}"),
}
_NAMES = {
    ("noon", "de"): r"\bmittag\w*",
    ("noon", "fr"): r"(?<![\w-])midi\b",
    ("midnight", "de"): r"\bmittern[aä]cht\w*|\b24(?:[.:]00)? Uhr",
    ("midnight", "fr"): r"\bminuit\b",
}
_HOUR_UNIT = r"(?:Uhr|heures?|h)(?!\p{L})"
_ONES = "one|two|three|four|five|six|seven|eight|nine"
_HOUR_WORD = f"(?:{_ONES}|ten|eleven|twelve)"
_TEENS = "ten|eleven|twelve|(?:thir|four|fif|six|seven|eigh|nine)teen"
_MINUTE_WORD = rf"(?:{_TEENS}|(?:twenty|thirty|forty|fifty)(?:[ -](?:{_ONES}))?)"
_CLOCK_READING = rf"""
    (?:(?:(?P<half>half)[ -]past|(?:a\ )?(?P<quarter>quarter)[ -](?P<relation>past|after|to)
        |(?P<offset>{_MINUTE_WORD}|{_ONES}|[1-5]?\d)(?P<minutes>\ minutes?)?\ (?P<relation>past|to)
    )[ -])?
    (?:(?P<hour>[01]?\d|2[0-3])(?:[:.](?P<minute>[0-5]\d)(?P<second>:[0-5]\d)?)?(?![.,:]?\d)
        |(?P<hour>{_HOUR_WORD})(?:[ -](?:oh[ -](?P<minute>{_ONES})|(?P<minute>{_MINUTE_WORD})))?\b
        |(?P<named>noon|midnight)\b)
    (?P<oclock>\ o['’]clock)?+
    (?:\ ?(?P<period>[ap])(?:\.\ ?m\b(?:\.(?!$))?|m\b)|\ (?P<named>noon|midnight)\b)?+
"""
_MAY_HAVE_TIME = regex.compile(
    rf"(?i)\b(?:past|noon|midnight|quarter|evening|afternoon|tonight|{_HOUR_WORD})\b"
    r"|\d ?[ap]\.? ?m\b|\d minutes? to"
)
_PREPOSITION = regex.compile(
    r"(?i)\b(?:at|by|until|till|before|after|since|it['’]s|it is|it was) (?:about |around )?",
    regex.REVERSE,
)
_PHRASE_END = regex.compile(
    r"(?i)$|[.,;!?)]| (?:in|on|at|this|that|today|tonight|tomorrow|yesterday|every|sharp|and"
    r"|or|but|so|when|with|for|to|next|last|now|already|please|if|because"
    r"|the|an?|i|we|you|he|she|it|they|there|my|our|his|her|their|everyone)\b"
)
_DAY_PART = regex.compile(
    r"(?i) (?:(?P<redundant>in the )|(?:this|that|tomorrow|yesterday|last|at) |to(?=night))"
    r"(?P<name>morning|afternoon|evening|night)\b"
)
_RANGE_CONNECTOR = regex.compile(r"(?i) ?[-–] ?| (?:to|until|till|through|and|or) ")
_RANGE_PREPOSITION = regex.compile(r"(?i)\b(?:from|between|at|open) ", regex.REVERSE)
_DATE_PREFIX = regex.compile(
    r"(?i)(?:\d[/-]|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.? )", regex.REVERSE
)


@dataclass(frozen=True)
class TimeOfDay:
    start: int
    end: int
    hour: int
    minute: int
    seconds: str = ""  # with the colon
    name: str = ""  # "noon" or "midnight", if the source has only that word
    has_period: bool = False  # if false, `hour` may mean the morning or the afternoon


@cache
def _compile_time_pattern() -> regex.Pattern[str]:
    return regex.compile(rf"(?ix)(?<![\w$€£]|\d[.,:]){_CLOCK_READING}")


def find_times(text: str) -> Iterator[TimeOfDay]:
    """Finds the times whose digits change on a 24-hour clock, or that are written in words."""
    if not _MAY_HAVE_TIME.search(text):
        return
    pattern = _compile_time_pattern()
    previous: regex.Match[str] | None = None  # a number that may be the start of a range
    offset = 0
    while match := pattern.search(text, offset):
        time = _parse_time(match)
        if time is None and match["relation"]:  # such as "9 to 11 am", which is a range
            offset = match.start("relation")
            previous = pattern.fullmatch(text, match.start(), offset - 1)
            continue
        offset = match.end()
        if time and previous and (range_start := _parse_range_start(previous, time)):
            yield range_start
        if time:
            yield time
        previous = None if time else match


def _parse_time(match: regex.Match[str]) -> TimeOfDay | None:
    period, named = (match["period"] or "").lower(), (match["named"] or "").lower()
    is_relative = bool(match["half"] or match["relation"])
    if not (period or named) and not is_relative and not _is_spoken_time(match):
        return None
    if match["offset"] and not _is_minute_offset(match):
        return None
    if named and not (is_relative or match["hour"] == "12" or match["hour"] == "twelve"):
        is_name = match[0][0].isupper() and match.start() > 0  # as in "High Noon"
        if is_name or match[0].lower() != named:
            return None
        return TimeOfDay(
            *match.span(), 12 if named == "noon" else 0, 0, name=named, has_period=True
        )
    ends_phrase = period or _PHRASE_END.match(match.string, match.end())
    if match["quarter"] and match["relation"].lower() != "past" and not ends_phrase:
        preposition = _PREPOSITION.match(match.string, 0, match.start())
        if not preposition or preposition[0].lower().startswith("by"):
            return None  # as in "rose by a quarter to 5 million"
    hour, minute = _parse_integer(match["hour"]), _parse_integer(match["minute"])
    if named:
        hour = 12 if named == "noon" else 0
    elif period and hour <= 12:
        hour = hour % 12 + (12 if period == "p" else 0)
    has_period = bool(period or named)
    offset = 30 if match["half"] else 15 if match["quarter"] else _parse_integer(match["offset"])
    if (match["relation"] or "").lower() == "to":
        offset = -offset
    hour, minute = divmod((hour * 60 + minute + offset) % (24 * 60), 60)
    end = match.end()
    if not has_period and hour <= 12 and (day_part := _DAY_PART.match(match.string, end)):
        hour = _convert_to_24_hours(hour, day_part["name"].lower())
        has_period = True
        if day_part["redundant"] and hour >= 12:
            end = day_part.end()
    if hour == 0 and not has_period:
        hour = 12
    return TimeOfDay(match.start(), end, hour, minute, match["second"] or "", has_period=has_period)


def _convert_to_24_hours(hour: int, day_part: str) -> int:
    is_after_midnight = day_part == "night" and hour % 12 < 5
    return hour % 12 + (0 if day_part == "morning" or is_after_midnight else 12)


def _is_spoken_time(match: regex.Match[str]) -> bool:
    """Whether `match` is a time such as "at seven forty-five"."""
    if (
        match["oclock"] and (match["hour"] or "").lower() == "one"
    ):  # models inflect it as an article
        return True
    day_part = _DAY_PART.match(match.string, match.end())
    if day_part and day_part["name"].lower() != "morning" and match["hour"]:
        preposition = regex.match(
            r"(?ir)\b(at|until|till|before|after|to) ", match.string[: match.start()]
        )
        # "Up to five tonight" is a count.
        if preposition and (day_part["redundant"] or preposition[1].lower() != "to"):
            return True
    if not match["minute"] or match["hour"].isdecimal():
        return False
    return bool(_PREPOSITION.match(match.string, 0, match.start()))


def _is_minute_offset(match: regex.Match[str]) -> bool:
    """Distinguishes "at ten to six" from the range "ten to twelve people"."""
    if match["minute"]:
        return False
    if match["relation"].lower() == "past":
        return True
    if not match["period"] and not _PHRASE_END.match(match.string, match.end()):
        return False
    if match["minutes"]:
        return True
    in_words = not match["offset"].isdecimal() and _parse_integer(match["offset"]) % 5 == 0
    return in_words and bool(_PREPOSITION.match(match.string, 0, match.start()))


def _parse_range_start(match: regex.Match[str], end_time: TimeOfDay) -> TimeOfDay | None:
    """The "7" of "7 to 9 pm" is the last 7 o'clock before `end_time`."""
    text = match.string
    connector = _RANGE_CONNECTOR.fullmatch(text, match.end(), end_time.start)
    if not connector or not end_time.has_period or not match["hour"] or match["relation"]:
        return None
    if _DATE_PREFIX.match(text, 0, match.start()):
        return None
    is_list = connector[0].strip().lower() in ("and", "or")
    if is_list and not _RANGE_PREPOSITION.match(text, 0, match.start()):
        return None
    hour, minute = _parse_integer(match["hour"]), _parse_integer(match["minute"])
    if not 1 <= hour <= 12:
        return None
    end_minutes = end_time.hour * 60 + end_time.minute
    duration = (end_minutes - hour * 60 - minute) % (12 * 60) or 12 * 60
    start_hour = (end_minutes - duration) // 60 % 24
    return TimeOfDay(*match.span(), start_hour, minute, has_period=True)


def _parse_integer(text: str | None) -> int:
    if not text or text.isdecimal():
        return int(text or 0)
    parsed = parse_number(text, _ENGLISH)
    return int(parsed[0]) if parsed else 0


def compile_name_pattern(time: TimeOfDay, language: Language) -> regex.Pattern[str] | None:
    """Matches the word for noon or midnight; None if that is not known for `language`."""
    pattern = _NAMES.get((time.name, language.code))
    return regex.compile(pattern, regex.IGNORECASE) if pattern else None


def format_time(time: TimeOfDay, language: Language) -> str | None:
    """Returns None if the model's own notation is to be kept."""
    if language.code not in _FORMATS or time.seconds:
        return None
    if language.code == "de" and time.minute == 30 and not time.has_period and time.hour <= 12:
        return f"halb {spell_number(time.hour % 12 + 1, language)[0]}"
    return _FORMATS[language.code][time.minute > 0].format(hour=time.hour, minute=time.minute)


@lru_cache(maxsize=256)
def compile_time_pattern(hour: int, minute: int, seconds: str) -> regex.Pattern[str]:
    """Matches the time in the notations that models write, such as "20.30 Uhr" and "20h30"."""
    minutes = f"0?{minute}" if minute < 10 else str(minute)
    notations = [
        rf"[:.]{minute:02}{seconds}(?![.,:]?\d)(?: ?{_HOUR_UNIT})?",
        rf" ?(?:{_HOUR_UNIT} ?|[点時时시] ?){minutes}(?!\d)",
    ]
    if minute == 0 and not seconds:
        notations.append(rf" ?(?:{_HOUR_UNIT}|[点時时시])(?! ?\d\d\b(?![.,:]\d))")
    return regex.compile(rf"(?<!\d[.,:]?)0?{hour}(?:{'|'.join(notations)})")
