"""Cuts endless text into words and sentences. Where the pieces fed are cut makes no difference."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from itertools import groupby, takewhile
from typing import cast

import regex

from earspan.errors import InputError
from earspan.languages import UNSPACED, Language
from earspan.terms.matching import Finder
from earspan.text.boundaries import CLOSERS, ends_sentence
from earspan.text.placeholders import find_unclosed_placeholder
from earspan.text.unpunctuated import ends_by_length

_LAYOUT = r"\t\n-\r\x1c-\x1e\x85\u2028\u2029"  # copied through, and closes the sentence
_SPACE = rf"{_LAYOUT}\p{{Zs}}"
_CODE = rf"`[^`{_LAYOUT}]{{1,80}}`"  # one word, though it has spaces
_OPEN_CODE = regex.compile(rf"`[^`{_LAYOUT}]{{0,80}}\Z")
_WHITESPACE = regex.compile(rf"[{_SPACE}]*")
_HAS_LAYOUT = regex.compile(rf"[{_LAYOUT}]")
_LINE_BREAK = regex.compile(r"[\n\r]")
_CELL_TEXT = regex.compile(rf"(?:{_CODE}|\\\||[^|])+")
_UNSPACED_LETTER = regex.compile(rf"[{UNSPACED}]")
_MAX_WORD = 10_000
_MAX_SENTENCE = 1000  # characters
_MAX_SEGMENTED_WORD = 8
_MAX_TENTATIVE = 200  # characters of it that are looked at
_MAX_HELD = 1000  # characters, after which not even a chain of terms holds a sentence open
_FIGURE = regex.compile(r"[\d`@_{\p{So}]")
# Models drop parts of very long sentences, and lose count among many numbers and signs. So we cut
# at ever weaker places from these sizes on: characters, and words with a figure in them.
_CLAUSE_ENDS = (
    (250, 8, (";", ":", "；", "：")),
    (330, 10, (",", "，", "、", "،")),
    (480, 14, ("",)),
)


@dataclass(frozen=True)
class SourceWord:
    text: str
    space: str  # before it: " ", or "" at the start of a line and in a script without spaces


@dataclass(frozen=True)
class Break:
    """Closes the open sentence, if there is one."""

    layout: str = ""  # line breaks, tabs and indentation, to be copied


class Segmenter:
    def __init__(self, language: Language, terms: Finder | None = None) -> None:
        self.terms = terms  # no sentence ends inside one of them
        self._language = language
        self._pattern = _word_pattern(language.word_characters)
        self._unread = ""  # a word that may go on
        self._spaces = ""
        self._sentence: list[str] = []
        self._size = 0
        self._figures = 0
        self._undecided = False
        self._held = False  # it would have ended, but for a term that may go on
        self._line_start = True
        self._in_table = False  # the line began with "|", which is layout from then on
        self._glued = False  # the last word was cut for its length

    def feed(self, text: str) -> list[SourceWord | Break]:
        check_text(text)
        return list(self._read(self._unread + text, final=False))

    def flush(self) -> list[SourceWord | Break]:
        return [*self._read(self._unread, final=True), self._close()]

    def ahead(self, tentative: str) -> list[SourceWord]:
        """The words that the open sentence would gain if `tentative` were fed."""
        trial = copy(self)
        trial._sentence = list(self._sentence)
        # A recogniser closes every guess with a stop, which says nothing about the sentence.
        text = self._unread + tentative[:_MAX_TENTATIVE].rstrip(" .…。")
        items = takewhile(lambda item: isinstance(item, SourceWord), trial._read(text, final=True))
        return cast("list[SourceWord]", list(items))

    def unfinished_word(self) -> SourceWord | None:
        """The word being read, if it is sure to belong to the open sentence."""
        sure = not self._undecided and not ends_by_length(
            self._sentence, self._unread, self._language
        )
        return self._spaced(self._unread) if self._unread and sure else None

    def cut(self, count: int) -> bool:
        """Ends a sentence after that many of the open one's words, unless a term runs on there."""
        first, rest = self._sentence[:count], self._sentence[count:]
        if self._in_term(self._language.space.join(rest), first):
            return False
        self._sentence, self._size = rest, self._size * len(rest) // len(self._sentence)
        self._figures = min(self._figures, len(rest))
        return True

    def _read(self, text: str, *, final: bool) -> Iterator[SourceWord | Break]:
        at = 0
        while at < len(text):
            if spaces := text[at].isspace() and _match(_WHITESPACE, text, at):
                at += len(spaces)
                self._spaces, self._glued = self._spaces + spaces, False
                if self._line_start or (spaces != " " and _HAS_LAYOUT.search(spaces)):
                    self._in_table = self._in_table and not _LINE_BREAK.search(spaces)
                    yield self._close(self._spaces)
                    self._spaces, self._line_start = "", True
                continue
            if text[at] == "|" and (self._line_start or self._in_table):
                at += 1
                yield self._close(self._spaces + "|")
                self._spaces = ""
                self._line_start = self._in_table = True
                continue
            if self._language.word_characters and self._spaces and self._is_segmented(text[at]):
                self._pattern = _word_pattern(_MAX_SEGMENTED_WORD)
            word = _match(self._pattern, text, at)
            in_code = "`" in word and _OPEN_CODE.match(text, at + word.rindex("`"))
            if not final and (at + len(word) == len(text) or (in_code and word.count("`") % 2)):
                break
            if self._in_table:
                word = _match(_CELL_TEXT, word, 0)
            at += len(word)
            yield from self._add(word)
        self._unread = text[at:]

    def _is_segmented(self, letter: str) -> bool:
        around = (self._sentence or [""])[-1][-1:] + letter
        short = self._language.word_characters <= 2  # Thai puts its spaces between phrases
        return short and len(_UNSPACED_LETTER.findall(around)) == 2

    def _add(self, text: str) -> Iterator[SourceWord | Break]:
        ended = (
            self._held
            or (self._undecided and ends_sentence(self._sentence, text, self._language))
            or ends_by_length(self._sentence, text, self._language)
        )
        if ended and not self._in_term(text):
            yield self._close()
        yield self._spaced(text)
        self._sentence.append(text)
        self._size += len(text) + (self._language.word_characters and len(text)) + 1
        self._figures += not text.isalpha() and bool(_FIGURE.search(text))
        self._spaces, self._line_start, self._glued = "", False, len(text) >= _MAX_WORD
        ends = ends_sentence(self._sentence, None, self._language)
        closes = ends or self._ends_long_clause(text)
        if (closes or ends is None) and self._size < _MAX_HELD and self._in_placeholder():
            ends = closes = False
        self._held = closes and self._size < _MAX_HELD and self._in_term("")
        self._undecided = ends is None or self._held
        if closes and not self._held:
            yield self._close()

    def _ends_long_clause(self, word: str) -> bool:
        for size, figures, marks in _CLAUSE_ENDS:
            if self._size < size and self._figures < figures:
                break
            if word.endswith(marks):
                return True
        return False

    def _in_placeholder(self) -> bool:
        return find_unclosed_placeholder(self._language.space.join(self._sentence)) is not None

    def _in_term(self, following: str, words: Sequence[str] = ()) -> bool:
        """Whether a term may run from `words`, or else the sentence, into what follows."""
        if not self.terms:
            return False
        text = self._language.space.join(words or self._sentence)
        matches, open_from = self.terms.find(text + self._language.space + following)
        return open_from < len(text) or any(one.start < len(text) < one.end for one in matches)

    def _spaced(self, text: str) -> SourceWord:
        apart = self._spaces if self._sentence else not (self._line_start or self._glued)
        return SourceWord(text, " " if apart else "")

    def _close(self, layout: str = "") -> Break:
        self._sentence, self._size, self._figures, self._undecided = [], 0, 0, False
        self._held = False
        return Break(layout)


def words_of(line: str, language: Language) -> list[SourceWord]:
    """As a stream would count them."""
    segmenter = Segmenter(language)
    items = segmenter.feed(line) + segmenter.flush()
    return [item for item in items if isinstance(item, SourceWord)]


def sentences_of(text: str, language: Language) -> list[str]:
    segmenter = Segmenter(language)
    runs = groupby(segmenter.feed(text) + segmenter.flush(), key=type)
    return [
        text_of_words(cast("list[SourceWord]", list(run)))
        for kind, run in runs
        if kind is SourceWord
    ]


def text_of_words(words: Sequence[SourceWord]) -> str:
    return "".join(word.space + word.text for word in words).removeprefix(
        words[0].space if words else ""
    )


def check_text(text: object) -> None:
    if not isinstance(text, str):
        raise InputError(f"expected text, got {type(text).__name__}; pass a str")
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise InputError(
            f"character {error.start} of the text is half of a surrogate pair; pass valid Unicode"
        ) from error


def check_sentence(text: str) -> str:
    """For calls that take their text as one sentence."""
    check_text(text)
    if len(text) > _MAX_SENTENCE:
        raise InputError(f"the text has over {_MAX_SENTENCE:,} characters; give one sentence")
    return text.strip()


def _match(pattern: regex.Pattern[str], text: str, at: int) -> str:
    match = pattern.match(text, at)
    return match[0] if match else ""


def _word_pattern(characters: int) -> regex.Pattern[str]:
    if not characters:
        return regex.compile(rf"(?:{_CODE}|[^{_SPACE}]){{1,{_MAX_WORD}}}")
    marks = "。！？｡，、；："
    letters = rf"(?:[{UNSPACED}]\p{{M}}{{0,4}}){{1,{characters}}}"
    other = rf"[^{_SPACE}{UNSPACED}{marks}]{{1,{_MAX_WORD}}}"
    after = rf"(?:[{marks}.!?…]{{1,9}}[{CLOSERS.replace('“', '').replace('‘', '')}]{{0,9}})"
    return regex.compile(rf"(?:{letters}|{other}){after}?|{after}")
