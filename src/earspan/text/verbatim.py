"""Finds the text that a model must not be trusted with: it sees a stand-in instead."""

import unicodedata
from collections.abc import Iterator
from itertools import count

import regex

from earspan.languages import UNSPACED, Language
from earspan.models.protocol import Tokenizer
from earspan.text.placeholders import find_placeholders

_IN_URL = r"[^\s<>\"“”„«»()。，、！？；：（）「」\p{Extended_Pictographic}]"
_PATH = rf"(?:{_IN_URL}|\({_IN_URL}*\))*(?<![.,;:!?'’*\]…])"
_NAME = rf"[[\w]--[{UNSPACED}]]"
_DOMAINS = "com|org|net|edu|gov|int|info|io|ai|app|dev|eu|uk|de|fr|ro|ch|ca|cn|jp|ru|ly|tv"
_FILE_TYPES = "txt|pdf|html|json|csv|md|py|js|exe|zip|png|jpg|docx|xlsx"
_VERBATIM = regex.compile(
    "|".join(
        [
            rf"(?<![A-Za-z])(?:[A-Za-z][A-Za-z+]{{1,9}}://|www\.|mailto:){_PATH}",
            rf"(?<![{_NAME}.+%-]){_NAME}[{_NAME}.+%'-]*+@[{_NAME}-]++(?:\.[{_NAME}-]++)+",
            rf"(?<![{_NAME}.-])(?:[{_NAME}-]++\.)+(?:{_DOMAINS}|{_FILE_TYPES})(?!{_NAME})(?:/{_PATH})?",
            r"(?<![A-Za-z0-9])[XZxz]\d[A-Za-z0-9]*",  # would be taken for a stand-in
            r"`[^`]{1,80}`",
            rf"(?<![\w/~.])(?:[A-Z]:\\|~?/{_NAME}+/){_PATH}",
            rf"(?<!{_NAME})(?:[@#][A-Za-z]{_NAME}*|[A-Za-z0-9]+(?:_[A-Za-z0-9]+)+)",
        ]
    ),
    regex.VERSION1,
)
# No word is this long: it is a key, a hash or data. Around a URL there may still be words.
_RUN = rf"[^\s{UNSPACED}]"
_LONG_RUN = regex.compile(
    rf"(?<!{_RUN})(?:{_RUN}{{300,}}|(?!{_RUN}*://){_RUN}{{60,}})(?<![^.,;:!?][.,;:!?])"
)
_MAY_BE_VERBATIM = regex.compile(r"[/@#_`{<%\\]|[.:]\S|\S{60}|[XZxz]\d")
_PLAIN_LATIN = regex.compile(r"[\x00-\x7fÀ-ÖØ-öø-ÿ]*")  # none of these is an emoji, or flattened
_EMOJI = regex.compile(r"[\p{Extended_Pictographic}\p{Regional_Indicator}\u20e3]")
_WORD_PART = regex.compile(rf"[[\p{{L}}\p{{N}}]--[{UNSPACED}]]", regex.VERSION1)
_LATIN_WORDS = regex.compile(r"(?<![A-Za-z0-9])[A-Za-z]{2,}+(?:[ -][A-Za-z]++)*(?![A-Za-z0-9])")
_OTHER_LETTER = regex.compile(r"[\p{L}--\p{Latin}]", regex.VERSION1)
_GRAPHEME = regex.compile(r"\X")


def stand_ins() -> Iterator[str]:
    """Short made-up names, which models copy."""
    return (f"{letter}{number}" for number in count(1) for letter in "XZ")


def find_code(text: str) -> list[tuple[int, int]]:
    """Start and end of each URL, address and piece of code."""
    code = find_placeholders(text)
    if _MAY_BE_VERBATIM.search(text):
        code += (match.span() for kind in (_VERBATIM, _LONG_RUN) for match in kind.finditer(text))
    return code


def find_foreign(text: str, sentence: str, language: Language) -> list[tuple[int, int]]:
    """Latin words in a `sentence` of another script, such as English terms in Chinese. Roman
    numerals are none."""
    if language.latin or not _OTHER_LETTER.search(sentence):
        return []
    return [one.span() for one in _LATIN_WORDS.finditer(text) if one[0].strip("IVX")]


def find_verbatim(
    text: str, code: list[tuple[int, int]], terms: list[tuple[int, int]], tokenizer: Tokenizer
) -> list[tuple[int, int]]:
    """Outside the `terms`: the `code`, emoji, and words that the model cannot spell."""
    for start, end in terms:
        text = text[:start] + " " * (end - start) + text[end:]
    found = [*_unspellable(text, tokenizer), *(span for span in code if text[slice(*span)].strip())]
    merged: list[tuple[int, int]] = []
    for start, end in sorted(found):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def _unspellable(text: str, tokenizer: Tokenizer) -> Iterator[tuple[int, int]]:
    if _PLAIN_LATIN.fullmatch(text) and tokenizer.knows(text):
        return
    graphemes = _GRAPHEME.findall(text)
    foreign = {grapheme for grapheme in set(graphemes) if _is_foreign(grapheme, tokenizer)}
    if not foreign:
        return
    word_start, spoilt, at = 0, False, 0
    for grapheme in [*graphemes, " "]:
        if _WORD_PART.match(grapheme) and not _EMOJI.search(grapheme):
            spoilt = spoilt or grapheme in foreign
        else:
            if spoilt:
                yield word_start, at
            if grapheme in foreign:
                yield at, at + len(grapheme)
            word_start, spoilt = at + len(grapheme), False
        at += len(grapheme)


def _is_foreign(grapheme: str, tokenizer: Tokenizer) -> bool:
    # Tokenizers flatten signs such as ² and ½, which changes what they mean.
    flattened = unicodedata.category(grapheme[0]) in ("No", "Nl", "So", "Sm", "Sk", "Lm") and (
        not unicodedata.is_normalized("NFKC", grapheme)
    )
    return flattened or bool(_EMOJI.search(grapheme)) or not tokenizer.knows(grapheme)
