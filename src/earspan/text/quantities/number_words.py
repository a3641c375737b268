"""Parses numbers that are written in words, and matches them in a translation."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache, lru_cache

import regex
from text_to_num import alpha2digit  # type: ignore[import-untyped]

from earspan.languages import Language
from earspan.text.quantities.cldr import spell_number

# The languages that text2num parses, each with the words that may occur inside a number.
_CONNECTORS = {
    "da": {"og", "komma"},
    "de": {"und", "komma"},
    "en": {"and", "point", "oh"},
    "es": {"y", "coma"},
    "fr": {"et", "virgule"},
    "it": {"e", "virgola"},
    "nl": {"en", "komma"},
    "pt": {"e", "vírgula"},
}
_MULTIPLIERS = {"hundred": 100, "thousand": 1000, "million": 10**6, "billion": 10**9}
_MAX_WORD_COUNT = 30  # in one number
_WORD = regex.compile(r"\p{L}+")
_PARSED = regex.compile(r"(\d+(?:[.,]\d+)?)(st|nd|rd|th)?")
_INDEFINITE_ARTICLE = regex.compile(r"(?i)\ba ", regex.REVERSE)
_DEFINITE_DETERMINER = regex.compile(
    r"(?i)(?:\b(?:the|my|your|his|her|its|our|their)|['’]s) ", regex.REVERSE
)
_AND_A_FRACTION = regex.compile(r"(?i)[ -]and[ -](?:(a|one)[ -](half|quarter)|three[ -]quarters)\b")
_THOUSAND = regex.compile(r"(?i) thousand\b")
_RANGE_CONNECTOR = regex.compile(r"(?i) (?:to|or|and) ")
_HALF_TEMPLATES = {"de": "(?:{})(?:und)?einhalb", "fr": r"(?:{}) (?:\p{{L}}+ )?et demie?"}
_COLLECTIVE_NOUNS = {("fr", 1000): ("un millier",), ("fr", 15): ("quinzaine",)}
_MAX_YEAR = 2100


@dataclass(frozen=True)
class NumberPhrase:
    start: int
    end: int
    value: Decimal
    ordinal_suffix: str = ""

    @property
    def is_round(self) -> bool:
        """Whether the number has one significant word, as "fifteen" and "two hundred" do."""
        if self.value != int(self.value) or self.value >= 10_000:
            return False
        return self.value <= 20 or len(str(int(self.value)).rstrip("0")) == 1


def is_number_word(word: str, language: Language) -> bool:
    return _is_number_word(word, language.code)


def is_connector(word: str, language: Language) -> bool:
    return word.lower() in _CONNECTORS.get(language.code, ())


@lru_cache(maxsize=16_384)
def _is_number_word(word: str, code: str) -> bool:
    if code not in _CONNECTORS or (code == "en" and word[-1:] in "sS"):  # "hundreds" has no value
        return False
    return _convert_to_digits(word, code)[:1].isdecimal()


def _convert_to_digits(phrase: str, code: str) -> str:
    phrase, suffix = phrase.lower(), ""
    if phrase.endswith("sixtieth"):  # text2num 3.1 does not know this ordinal
        phrase, suffix = phrase.removesuffix("ieth") + "y", "th"
    converted: str = alpha2digit(phrase, code, 0)
    return converted + suffix


def parse_number(phrase: str, language: Language) -> tuple[Decimal, str] | None:
    """Returns the value and English ordinal suffix, or None if `phrase` is not one number."""
    match = _PARSED.fullmatch(_convert_to_digits(phrase, language.code))
    if not match or regex.match(r"0\d", match[1]):
        return None
    return Decimal(match[1].replace(",", ".")), match[2] or ""


def find_number_phrases(text: str, language: Language) -> list[NumberPhrase]:
    """A final "million" or "billion" is left out of its phrase, as it is after digits."""
    code = language.code
    if not any(_is_number_word(word, code) for word in _WORD.findall(text)):
        return []
    words = list(_WORD.finditer(text))
    phrases = []
    index = 0
    while index < len(words):
        phrase = _parse_longest(text, _collect_run(text, words, index, language), language)
        index += 1
        if phrase:
            phrases.append(phrase)
            while index < len(words) and words[index].start() < phrase.end:
                index += 1
    if code != "en":
        return phrases
    phrases = [_extend_english(text, phrase) for phrase in phrases]
    return list(_resolve_english_pairs(text, phrases))


def _collect_run(
    text: str, words: Sequence[regex.Match[str]], index: int, language: Language
) -> list[regex.Match[str]]:
    """Returns the consecutive words from `index` on that may be part of one number."""
    run: list[regex.Match[str]] = []
    for word in words[index : index + _MAX_WORD_COUNT]:
        if run and text[run[-1].end() : word.start()] not in (" ", "-"):
            break
        if not (is_number_word(word[0], language) or (run and is_connector(word[0], language))):
            break
        if run and word[0].lower() == "and" and run[-1][0].lower() not in _MULTIPLIERS:
            break
        run.append(word)
    return run


def _parse_longest(
    text: str, run: list[regex.Match[str]], language: Language
) -> NumberPhrase | None:
    words = [word[0].lower() for word in run]
    for count in range(len(run), 0, -1):
        if not is_number_word(words[count - 1], language):
            continue
        start, end = run[0].start(), run[count - 1].end()
        # In "two hundred and three hundred", "three" belongs to the second number.
        if count < len(run) and words[count] in _MULTIPLIERS and "and" in words[:count]:
            leaves_scale = _MULTIPLIERS[words[count]] >= 10**6
            if not leaves_scale or words[count] in words[:count]:
                continue
        if _ends_with_scale(words[:count]) or _ends_with_time_unit(text, start, words[:count]):
            continue
        if parsed := parse_number(" ".join(words[:count]), language):
            return NumberPhrase(start, end, *parsed)
    return None


def _ends_with_scale(words: list[str]) -> bool:
    scales = [word for word in words if word in ("million", "billion")]
    return scales == words[-1:]


def _ends_with_time_unit(text: str, start: int, words: list[str]) -> bool:
    """Distinguishes "a thirty-second delay" from "the thirty-second day"."""
    if words[-1] != "second" or len(words) == 1:
        return False
    return bool(_INDEFINITE_ARTICLE.match(text, 0, start)) or not (
        _DEFINITE_DETERMINER.match(text, 0, start) or "-second" in text[start:].lower()
    )


def _extend_english(text: str, phrase: NumberPhrase) -> NumberPhrase:
    """Adds the article of "a hundred", and the fraction of "two and a half"."""
    first_word = _WORD.match(text, phrase.start)
    article = _INDEFINITE_ARTICLE.match(text, 0, phrase.start)
    if article and first_word and first_word[0].lower() in _MULTIPLIERS:
        phrase = replace(phrase, start=article.start())
    if not phrase.ordinal_suffix and (fraction := match_fraction(text, phrase.end)):
        end, value = fraction
        phrase = replace(phrase, end=end, value=phrase.value + value)
        if multiplier := _THOUSAND.match(text, end):
            phrase = replace(phrase, end=multiplier.end(), value=Decimal(int(phrase.value * 1000)))
    return phrase


def match_fraction(text: str, offset: int) -> tuple[int, Decimal] | None:
    """Returns the end and value of a phrase such as " and a half" at `offset`."""
    match = _AND_A_FRACTION.match(text, offset)
    if not match:
        return None
    values = {"half": "0.5", "quarter": "0.25", "": "0.75"}
    return match.end(), Decimal(values[(match[2] or "").lower()])


def _resolve_english_pairs(text: str, phrases: list[NumberPhrase]) -> Iterator[NumberPhrase]:
    """Joins the halves of a year, and gives both limits of a range their common multiplier."""
    consumed_end = 0
    for first, second in zip(phrases, [*phrases[1:], None], strict=False):
        if first.start < consumed_end:  # the "one" of "and one half", or the end of a year
            continue
        if second and not first.ordinal_suffix and not second.ordinal_suffix:
            gap = text[first.end : second.start].lower()
            if _is_year(first, gap, second) and not text.startswith("-", second.end):
                first = NumberPhrase(first.start, second.end, first.value * 100 + second.value)
            elif _RANGE_CONNECTOR.fullmatch(gap):
                last_word = text[second.start : second.end].lower().rpartition(" ")[2]
                multiplier = _MULTIPLIERS.get(last_word, 1)
                # "Two or three hundred" is shown in words, and needs no such change.
                if not second.is_round and first.value < second.value / multiplier < 1000:
                    first = replace(first, value=first.value * multiplier)
        consumed_end = first.end
        yield first


def _is_year(century: NumberPhrase, gap: str, rest: NumberPhrase) -> bool:
    if not 1300 <= century.value * 100 < _MAX_YEAR or (century.value + rest.value) % 1:
        return False
    if gap in (" oh ", " oh-", "-oh-"):
        return 0 < rest.value < 10
    return gap in (" ", "-") and 10 <= rest.value < 100


@lru_cache(maxsize=256)
def compile_spelling_pattern(value: int, language: Language) -> regex.Pattern[str] | None:
    """Matches `value` in words, unless these are only a part of another number."""
    spellings = spell_number(value, language)
    if not spellings:
        return None
    spellings += _COLLECTIVE_NOUNS.get((language.code, value), ())
    alternatives = "|".join(
        _build_spelling_regex(spelling) for spelling in sorted(spellings, key=len, reverse=True)
    )
    if language.word_characters:
        return regex.compile(alternatives)
    if value == 1:  # it starts no larger number, and "un mille" is a mile
        return regex.compile(rf"(?i)\b(?:{alternatives})\b")
    part = _build_number_part_regex(language)
    before = rf"(?<!\p{{L}}|\b{part}[ -])"
    after = rf"(?!(?:und|-)?{part}|[ -]et[ -](?:un|onze)| {part}\b|(?<=hundert|tausend)en?\b)"
    return regex.compile(rf"(?i){before}(?:{alternatives}){after}")


def compile_half_pattern(whole: int, language: Language) -> regex.Pattern[str] | None:
    """Matches `whole` and a half in words; None if that phrase is not known for `language`."""
    template = _HALF_TEMPLATES.get(language.code)
    if template is None:
        return None
    pattern = template.format("|".join(spell_number(whole, language)))
    if whole == 1 and language.code == "de":
        pattern += "|anderthalb"
    return regex.compile(rf"(?i)(?<![\p{{L}}-])(?:{pattern})")


def _build_spelling_regex(spelling: str) -> str:
    pattern = regex.sub(r"[ -]", "[ -]", spelling)
    pattern = regex.sub(r"^ein(?=hundert|tausend)", "(?:ein)?", pattern)
    return regex.sub(r"(?<=cent|vingt)s$", "s?", pattern)


@cache
def _build_number_part_regex(language: Language) -> str:
    values = [*range(2, 20), *range(20, 100, 10), 200, 2000]
    parts = {
        regex.split(r"[ -]", spell_number(value, language)[0])[-1].removeprefix("zwei") or "zwei"
        for value in values
    }
    return f"(?:{'|'.join(sorted(parts))})"
