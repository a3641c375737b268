"""Word lookups in LemmInflect (English) and Simplemma (other languages).

Both load their data on first use, so text without a glossary never pays for them.
"""

from collections.abc import Mapping
from functools import lru_cache

_CACHE_SIZE = 20_000


def make_word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


@lru_cache(maxsize=_CACHE_SIZE)
def get_english_lemmas(word: str) -> Mapping[str, tuple[str, ...]]:
    """Return the lemmas of the lower-case `word` by UD tag: NOUN, VERB, ADJ, ADV or AUX."""
    import lemminflect  # type: ignore[import-untyped]

    lemmas: Mapping[str, tuple[str, ...]] = lemminflect.getAllLemmas(word)
    return lemmas


def get_english_verb_lemmas(word: str) -> tuple[str, ...]:
    """Return the verbs of which `word` is a form. Unlisted words get the regular suffix rules."""
    lemmas = get_english_lemmas(word)
    if lemmas or not word.endswith(("ed", "ing")):
        return lemmas.get("VERB", ())
    stem = word.removesuffix("ed") if word.endswith("ed") else word.removesuffix("ing")
    if stem.endswith("i"):
        return (stem[:-1] + "y", stem)
    if stem[-1:] == stem[-2:-1]:
        return (stem, stem[:-1])
    return (stem, stem + "e")


@lru_cache(maxsize=_CACHE_SIZE)
def get_lemma(word: str, language_code: str) -> str | None:
    """Return the lemma of `word`, or None if the dictionary does not list the word."""
    import simplemma

    if not word or not simplemma.is_known(word, language_code, low_memory=True):
        return None
    return simplemma.lemmatize(word, language_code, low_memory=True)
