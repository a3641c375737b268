"""Finds the label at the start of a subtitle line: "Nora Field:", "[Nora]" or "(laughs)"."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import regex

from earspan.languages import Language
from earspan.text.boundaries import starts_sentence

_NAME_WORD = r"\p{Lu}[\p{L}\p{M}'’.-]{0,24}"
_NAME = (
    rf"{_NAME_WORD}(?:,? (?:(?:van|von|de[lnr]?|d[aiu]|la|le|bin|al) ){{0,2}}{_NAME_WORD}){{0,3}}"
    r"(?:[ _]?#?\d{1,3})?"
)
_COLON_LABEL = regex.compile(rf"({_NAME})(?: \([^()]{{1,30}}\))? ?:(?: +|$)")
_BRACKET_LABEL = regex.compile(r"(?:\[([^\[\]]{1,40})\]|\(([^()]{1,40})\)):?(?: +|$)")
_NAME_PATTERN = regex.compile(_NAME)
_DASH = regex.compile(r"^(?:[-–—]+|>>) ?")
_MIN_LABELLED_SHARE = 0.2  # of the cues, from which a name that occurs once is a label too
# Capitalised words that introduce a sentence or describe a sound, and so must be translated.
_COMMON_WORDS = """
note warning caution attention important tip hint example question answer remember listen look
first second third next finally danger step part chapter section lesson episode rule reason problem
solution result summary conclusion update news source introduction option number day fact goal
music applause laughter laughs laughing chuckles sighs sighing gasps groans coughs coughing crying
screams screaming shouting whispers whispering cheering cheers singing silence inaudible noise
crosstalk rings ringing playing plays opens closes barking knocking speaking
hinweis achtung beispiel frage antwort schritt teil kapitel musik applaus lachen gelächter
remarque exemple réponse étape partie chapitre musique applaudissements rires
nota ejemplo exemplo pregunta pergunta paso passo parte capítulo música aplausos risas risos
"""
_NON_NAMES = frozenset(_COMMON_WORDS.split())


class Label(NamedTuple):
    text: str  # with its punctuation and trailing space
    speaker: str = ""  # a name, which is not translated
    description: str = ""  # of a sound, which is translated on its own


NO_LABEL = Label("")


def starts_with_name(text: str) -> bool:
    """Whether `text` starts like a label, even one that `LabelFinder` leaves to be translated."""
    match = _COLON_LABEL.match(text)
    return bool(match and match.end() < len(text))


class LabelFinder:
    def __init__(self, cue_texts: Sequence[Sequence[str]], language: Language) -> None:
        """`cue_texts` has the lines of each of a file's cues, without tags."""
        self._language = language
        lines = (_DASH.sub("", line) for lines in cue_texts for line in lines)
        matches = filter(None, map(_COLON_LABEL.match, lines))
        self._counts = Counter(match[1] for match in matches if self._is_name(match[1]))
        self._is_labelled_file = self._counts.total() >= _MIN_LABELLED_SHARE * len(cue_texts)

    def find(self, text: str, *, is_title: bool = False) -> Label:
        """In a title, such as "Bread Dough: the basics", only a recurring name is a label."""
        if match := _COLON_LABEL.match(text):
            name, rest = match[1], text[match.end() :]
            is_certain = self._counts[name] > 1 or (name.isupper() and rest != rest.upper())
            is_likely = self._is_labelled_file or (" " in name and not name.isupper())
            if self._is_name(name) and (is_certain or (is_likely and not is_title)):
                return Label(match[0], speaker=name)
        elif match := _BRACKET_LABEL.match(text):
            content = match[1] or match[2]
            if _NAME_PATTERN.fullmatch(content) and self._is_name(content):
                return Label(match[0], speaker=content)
            return Label(match[0], description=content)
        return NO_LABEL

    def is_label(self, text: str) -> bool:
        """Whether all of `text` is a speaker's label."""
        label = self.find(text)
        return bool(label.speaker) and label.text == text

    def _is_name(self, text: str) -> bool:
        words = text.split()
        if not words[0].endswith(".") and starts_sentence(words[0], self._language):
            return False
        return _NON_NAMES.isdisjoint(word.lower() for word in words)
