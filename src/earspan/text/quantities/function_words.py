"""Tests whether a noun phrase follows a number or a unit in English text."""

import regex

_NEXT_WORD = regex.compile(r" (\p{L}+)")
_FUNCTION_WORDS = {
    "a", "about", "after", "an", "and", "another", "are", "as", "at", "because", "before",
    "between", "but", "by", "can", "could", "daily", "each", "every", "for", "from", "had", "has",
    "i", "if", "in", "into", "is", "it", "may", "might", "must", "of", "on", "once", "or", "over",
    "per", "please", "should", "so", "than", "that", "the", "then", "this", "through", "till",
    "to", "twice", "until", "was", "we", "were", "when", "which", "who", "will", "with", "would",
    "you", "he", "she", "they", "two", "three", "four",
}  # fmt: skip


def is_content_word_next(text: str, offset: int) -> bool:
    word = _NEXT_WORD.match(text, offset)
    return word is not None and word[1].lower() not in _FUNCTION_WORDS
