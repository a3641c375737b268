"""Joins the lines of a hard-wrapped paragraph, and wraps its translation over as many lines."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple, Self

import regex

from earspan.languages import UNSPACED, Language
from earspan.text.translation import CopiedSentence, Forced, SkippedTerm, Translation

_LINE = re.compile(r"[^\r\n]*(?:\r\n|[\r\n])|[^\r\n]+")
_PREFIX = re.compile(
    r"([ \t]*+(?:>++(?:[ \t]++|(?=[A-Za-z]{2}|\s|$)))*+)"
    r"((?:[-*+•‣◦–]|\(?(?:\d{1,2}(?:\.\d{1,2})*|[a-z]|[ivx]{2,4})[.)])[ \t]+(?:\[[ xX]\] )?)?"
)
_WIDE_CHARACTER = regex.compile(r"[\p{East_Asian_Width=W}\p{East_Asian_Width=F}]")
# No line starts with closing punctuation, or with what Markdown reads as a list item or a heading.
_BREAK_OPPORTUNITY = regex.compile(
    r"(?<=[^\s«])(?= +(?![\s»:;!?%>]|(?:[-+*–#]+|\d{1,2}[.)]) ))"
    rf"|(?<=[{UNSPACED}，。、！？；：」』）])(?=[\p{{L}}\p{{N}}「『（])(?![ーっゃゅょ])"
)


class Line(NamedTuple):
    """The fields concatenate to the line as it was read."""

    indent: str  # whitespace and the ">" of quoted mail
    marker: str  # of a list item
    body: str
    ending: str  # trailing whitespace and the line terminator

    @classmethod
    def parse(cls, text: str) -> Self:
        content = text.rstrip()
        prefix = _PREFIX.match(content)
        assert prefix
        return cls(prefix[1], prefix[2] or "", content[prefix.end() :], text[len(content) :])

    @property
    def width(self) -> int:
        return measure_width(self.indent + self.marker + self.body)


def split_lines(text: str) -> list[str]:
    """Split at LF, CRLF and CR only, and keep the terminators."""
    return _LINE.findall(text)


def measure_width(text: str) -> int:
    """Return the number of terminal columns that `text` takes."""
    wide_count = 0 if text.isascii() else len(_WIDE_CHARACTER.findall(text))
    return len(text.expandtabs()) + wide_count


@dataclass(frozen=True, eq=False)
class Paragraph:
    """Consecutive lines that are translated as one text."""

    lines: Sequence[Line]
    language: Language

    @property
    def source(self) -> str:
        return "".join(part for line in self.lines for part in line)

    @property
    def text(self) -> str:
        """The text to translate: one line, without prefixes or a terminator."""
        return "".join(self._list_pieces())

    def wrap_translation(self, translation: Translation) -> Translation:
        """Give the translation of `text` the source's line count, prefixes and terminators."""
        bodies = self._wrap_text(translation.text.strip())
        lines = (line._replace(body=body) for line, body in zip(self.lines, bodies, strict=True))
        text = "".join(part for line in lines for part in line)
        forced = self._assign_lines(translation.forced)
        skipped = self._assign_lines(translation.skipped)
        return Translation(text, forced, skipped, self._assign_lines(translation.copied))

    def _list_pieces(self) -> list[str]:
        pieces = []
        for line in self.lines[:-1]:
            body = re.sub(" +", " ", line.body)
            if body.endswith("\N{SOFT HYPHEN}"):
                pieces.append(body[:-1])
            elif body.endswith("-") and body[-2:-1].isalnum():
                pieces.append(body)
            else:
                pieces.append(body + self.language.space)
        return [*pieces, self.lines[-1].body]

    def _assign_lines[Item: (Forced, SkippedTerm, CopiedSentence)](
        self, items: tuple[Item, ...]
    ) -> tuple[Item, ...]:
        """Set `line` to the index of the line where an item's source text starts, or else to 0."""
        if not items:
            return ()
        pieces = [piece.lower() for piece in self._list_pieces()]
        text, line_ends = "".join(pieces), list(accumulate(map(len, pieces)))
        search_starts: dict[str, int] = {}
        located = []
        for item in items:
            phrase = (item.text if isinstance(item, CopiedSentence) else item.term).lower()
            pattern = re.compile(r"\b" * phrase[:1].isalnum() + re.escape(phrase))
            match = pattern.search(text, search_starts.get(phrase, 0))
            offset = match.start() if match else max(text.find(phrase), 0)
            search_starts[phrase] = offset + len(phrase)
            located.append(item._replace(line=bisect_right(line_ends, offset)))
        return tuple(located)

    def _wrap_text(self, text: str) -> list[str]:
        """Each line gets the share of `text` that it had of the source."""
        offsets = [match.start() for match in _BREAK_OPPORTUNITY.finditer(text)]
        source_ends = list(accumulate(len(line.body) for line in self.lines))
        bodies, start, first_index = [], 0, 0
        for line_index, source_end in enumerate(source_ends[:-1]):
            if first_index == len(offsets):
                break
            ideal = len(text) * source_end / source_ends[-1]
            index = bisect_right(offsets, ideal)
            if index == len(offsets) or (
                index and ideal - offsets[index - 1] < offsets[index] - ideal
            ):
                index -= 1
            remaining_break_count = len(self.lines) - 1 - line_index
            index = max(min(index, len(offsets) - remaining_break_count), first_index)
            bodies.append(text[start : offsets[index]].strip())
            start, first_index = offsets[index], index + 1
        bodies.append(text[start:].strip())
        return bodies + [""] * (len(self.lines) - len(bodies))
