"""Finds a quantity at the end of a source prefix that the next words may still change."""

import regex

from earspan.languages import Language
from earspan.text.quantities.calendar_names import is_calendar_abbreviation
from earspan.text.quantities.number_words import is_connector, is_number_word, parse_number

# English words between the parts of one quantity: "7 to 9 pm", "two and a half", "6 square feet".
_CONTINUATIONS = {
    "a", "and", "or", "to", "until", "till", "through", "past", "after", "minute", "minutes",
    "o'clock", "o’clock", "trillion", "square", "sq", "sq.", "cubic", "cu", "fluid", "fl", "fl.",
    "nautical", "degree", "degrees", "-", "–",
}  # fmt: skip
_OPENINGS = {"half", "quarter"}
# Words that continue a quantity only at the end of the prefix: "seven thirty in the" (evening).
_OPEN_ENDING = regex.compile(
    r"(?i) (?:in(?: the| a)?|this|that|tomorrow|yesterday|last|at|per|times(?: an?| per)?"
    r"|to the(?: power(?: of)?)?(?: minus| negative)?)",
    regex.REVERSE,
)
_LAST_LETTERS = regex.compile(r"\p{L}+", regex.REVERSE)


def is_spelled_number(word: str, language: Language) -> bool:
    """Whether an output `word` is a number other than 1, which is also an article."""
    letters = _LAST_LETTERS.match(word)
    if not letters or not is_number_word(letters[0], language):
        return False
    parsed = parse_number(letters[0], language)
    return parsed is not None and parsed[0] != 1


def find_open_quantity(text: str, language: Language) -> int | None:
    """Returns the offset of the first word of that quantity, or None if there is none."""
    is_english = language.code == "en"
    if is_english:
        last_word = text.rpartition(" ")[2]
        if is_calendar_abbreviation(last_word):
            return len(text) - len(last_word)
        if text.lower().endswith(("every other", "every")):
            return text.lower().rindex("every")
        if ending := _OPEN_ENDING.match(text):
            text = text[: ending.start()]
    start = None
    offset = len(text) + 1
    for word in reversed(text.split(" ")):
        offset -= len(word) + 1
        letters = _LAST_LETTERS.match(word)
        if (
            word[-1:].isdecimal()
            or (letters and is_number_word(letters[0], language))
            or (is_english and word.lower() in _OPENINGS)
        ):
            start = offset
        elif not (is_connector(word, language) or (is_english and word.lower() in _CONTINUATIONS)):
            break
    return start
