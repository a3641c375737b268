"""Tells the first part of a German compound from a fragment of a word."""

from functools import lru_cache

from earspan.terms.lexicon import get_lemma

_LINKING_ELEMENTS = ("", "s", "es", "n", "en")
_MIN_NOUN_LENGTH = 4
_MIN_PREFIX_LENGTH = 3


@lru_cache(maxsize=4096)
def is_compound_modifier(text: str) -> bool:
    """Whether `text` is one or more whole German nouns, as "Fußball" and "Sicherheits" are."""
    for start in (0, *range(_MIN_PREFIX_LENGTH, len(text) - _MIN_NOUN_LENGTH + 1)):
        for linking_element in _LINKING_ELEMENTS:
            noun = text[start:].removesuffix(linking_element).capitalize()
            if linking_element == "n" and not noun.endswith("e"):
                continue
            if _is_noun(noun) and (start == 0 or is_compound_modifier(text[:start])):
                return True
    return False


def _is_noun(word: str) -> bool:
    lemma = get_lemma(word, "de") if len(word) >= _MIN_NOUN_LENGTH else None
    # The dictionary also lists bare stems, such as "Sens" for "Sense".
    return lemma is not None and lemma[0].isupper() and not lemma[:-1].startswith(word)
