"""The English words around a glossary match."""

from bisect import bisect_left

import regex

_TOKEN = regex.compile(
    r"(?i)\w+?(?=n['’]t\b)|n['’]t\b|(?<=\w)['’](?:s|d|m|ll|re|ve)\b|\w+|</?[a-z][^<>]{0,200}>|\S"
)
_IGNORED = regex.compile(r"<.+>|[*_]")  # inline tags and emphasis marks


class TokenizedText:
    def __init__(self, text: str) -> None:
        matches = [match for match in _TOKEN.finditer(text) if not _IGNORED.fullmatch(match[0])]
        self.text = text
        self.starts = [match.start() for match in matches]
        self.tokens = [match[0].replace("’", "'") for match in matches]


class Context:
    """Tokens by their distance from a match, in lower case; "" outside of the text.

    A rule that reads only through this class gives the same result for any longer text, unless
    `reached_end` is set afterwards. That makes decisions on a stream's prefix final.
    """

    def __init__(self, text: TokenizedText, start: int, end: int) -> None:
        self._tokens = text.tokens
        self._first = bisect_left(text.starts, start)
        self._stop = bisect_left(text.starts, end)
        self.surface = text.text[start:end]
        self.words = [token.lower() for token in self._tokens[self._first : self._stop]]
        self.reached_end = False

    def get_previous(self, distance: int = 1) -> str:
        return self._get_typed_previous(distance).lower()

    def get_next(self, distance: int = 1) -> str:
        index = self._stop + distance - 1
        if index >= len(self._tokens):
            self.reached_end = True
            return ""
        return self._tokens[index].lower()

    def is_next_capitalized(self) -> bool:
        return bool(self.get_next()) and self._tokens[self._stop][0].isupper()

    def is_previous_capitalized(self, distance: int) -> bool:
        return self._get_typed_previous(distance)[:1].isupper()

    def _get_typed_previous(self, distance: int) -> str:
        index = self._first - distance
        return self._tokens[index] if index >= 0 else ""
