"""Restores letters that a model's vocabulary lacks.

T5 has no Ä, Ö, À or œ, and writes its unknown token in their place. Forbidding that token makes it
choose other words, so it is allowed, and the rest of the word tells which letter was meant.
"""

import regex

from earspan.languages import Language
from earspan.models.protocol import UNKNOWN_LETTER, Tokenizer

# The first rule that fits wins; _ is the unknown letter, and one that no rule fits is left out.
_RULES = {
    "de": [
        (r"\b_(?=st(?!het)|l(?!te)|ff|k|d|rt|z|se|\p{Lu})|(?<=\p{Lu})_\b", "Ö"),
        (r"\b_(?=\p{Ll})|(?<=\p{Lu})_", "Ä"),
    ],
    "fr": [
        (r"(?<!\S)_(?!\S)", "À"),
        (r"\b_(?=a\b)", "Ç"),
        (r"\b_(?=tre|tes)", "Ê"),
        (r"\b_(?=l[eo])", "Î"),
        (r"\b_(?=g[eé]|me|ne)", "Â"),
        (r"_(?=u|il|di|nol|so|str|tus)", "œ"),
        (r"(?<=[ao])_(?=ls?\b|li|n\b)|(?<=gu)_(?=s?\b)", "ë"),
        (r"(?<=[aeéiou])_", "ï"),
    ],
    "ro": [(r"\b_(?=[aă]r[aăi]|in|igă|es)", "Ţ"), (r"\b_(?=\p{Ll})", "Ş")],
}
_CAPITALS = regex.compile(r"\b\p{Lu}+(?:['’]\p{Lu}+)?\b")
# Acronyms that a vocabulary knows better as ordinary words.
_PRONOUN_HOMOGRAPHS = {"US", "WHO", "IT"}
_NOUN_HOMOGRAPHS = {"AIDS", "UN"}
_DETERMINER_BEFORE = regex.compile(r"\b(?:THE|AN?|OUR|YOUR|THEIR|ITS|EVERY|FORMER) ", regex.REVERSE)
_NOUN_AFTER_US = regex.compile(
    r"-| (?:PRESIDENT|GOVERNMENT|ARMY|NAVY|MILITARY|TROOPS|SENATE|CONGRESS|ECONOMY|DOLLARS?"
    r"|CITIZENS?|OFFICIALS?|ELECTIONS?|EMBASSY|HISTORY|LAW|TARIFFS|SANCTIONS)\b"
)


def guess_letters(text: str, language: Language) -> str:
    """The text keeps its length."""
    if UNKNOWN_LETTER in text:
        for pattern, letter in _RULES.get(language.code, ()):
            text = regex.sub(pattern.replace("_", UNKNOWN_LETTER), letter, text)
    return text


def restore_letters(text: str, language: Language) -> str:
    if UNKNOWN_LETTER not in text:
        return text
    return regex.sub(
        rf" {UNKNOWN_LETTER}+(?!\S)|{UNKNOWN_LETTER}", "", guess_letters(text, language)
    )


def _is_acronym(word: regex.Match[str]) -> bool:
    """Whether an acronym that is also an English word is meant, as in "THE US" and "THE WHO"."""
    text, stem = word.string, regex.sub(r"['’]S$", "", word[0])
    if stem not in _PRONOUN_HOMOGRAPHS:
        return stem in _NOUN_HOMOGRAPHS
    if _DETERMINER_BEFORE.match(text, 0, word.start()):
        return True
    if stem != "US":
        return False
    # The pronoun neither starts a sentence nor modifies a noun.
    starts_sentence = not any(map(str.isalpha, text[: word.start()]))
    return starts_sentence or stem != word[0] or bool(_NOUN_AFTER_US.match(text, word.end()))


def in_usual_case(text: str, tokenizer: Tokenizer, language: Language) -> str:
    """Models garble a sentence in capitals. Each word gets the case that the vocabulary knows best,
    which leaves acronyms as they are."""
    if not text.isupper() or len(_CAPITALS.findall(text)) < 2:
        return text

    def size(form: str) -> int:
        return sum(piece != "▁" for piece in tokenizer.split(form))

    def usual(word: regex.Match[str]) -> str:
        if language.code == "en" and _is_acronym(word):
            return word[0]
        first, rest = word[0][0], word[0][1:].lower()
        opens = not any(map(str.isalpha, text[: word.start()])) or word[0].partition("'")[0] == "I"
        forms = [first + rest, word[0]] if opens else [first.lower() + rest, word[0], first + rest]
        return min((form for form in forms if len(form) == len(word[0])), key=size)

    changed = _CAPITALS.sub(usual, text)
    return changed if size(changed) <= size(text) else text
