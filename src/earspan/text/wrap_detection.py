"""Tells a hard-wrapped sentence from lines that stand alone.

A decision depends on the lines of the sentence and on earlier lines only, so a text of any size is
read in one pass, and a line that ends a sentence is never held back.
"""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from earspan.languages import Language
from earspan.text.boundaries import ends_sentence, starts_sentence
from earspan.text.paragraphs import Line, Paragraph, measure_width

_MIN_LINE_WIDTH, _MIN_WRAP_WIDTH, _MAX_WRAP_WIDTH = 20, 36, 132  # in columns
_MIN_FILL_RATIO = 0.8  # people and some editors break a line before the margin
_WIDTH_TOLERANCE = 6  # columns by which two paragraphs with the same margin may differ
_MAX_PARAGRAPH_LINES = 500
_CONTEXT_LINES = 10
_STANDALONE_LINES = 3  # so many unjoined lines in a row suggest a sentence on each line
# Table rows, headings, rules and code.
_NOT_PROSE = re.compile(
    r"[\t\v\f\x1c-\x1e\x85\u2028\u2029]|[^.!?: ] {3}| \| | = |[{}\\|]$"
    r"|^(?:[|{}]|#+ |//|```|~~~|[-=_*]{3}|</?(?:p|li|div|h\d|t[dhr]|br)\b)"
)
_FIELD_NAME = re.compile(r"[A-Z][\w-]{0,20}: ")  # a mail header or a speaker label
_TRAILING_TAGS = re.compile(r"(?<=[.!?])(?:</?[A-Za-z][^<>]*>)+$")
_FIRST_WORD = re.compile(r"\W*(\w*)")
# Words that almost never end a sentence or a heading.
_CONTINUING_WORDS = {
    "en": "a an the and or but of to in for with from by at as that than into its their our your "
    "my his whose which because if is are was were has have had",
    "de": "der die das den dem des eine einer eines einem einen und oder aber dass von für im am "
    "zum zur vom beim in als bei seine ihre",
    "fr": "le la les un une des du de et ou mais que qui à au aux dans par pour sur en",
    "es": "el la los las un una de del y o pero que a al en con por para",
    "it": "il lo la gli le un una di del della e o ma che a in con per da",
    "pt": "o a os as um uma de do da e ou mas que em no na com por para",
    "nl": "de het een en of maar dat van",
}


def group_lines(lines: Iterable[str], language: Language) -> Iterator[str | Paragraph]:
    """Yield each line unchanged, or as part of a `Paragraph` if it is hard-wrapped or quoted."""
    detector = WrapDetector(language)
    for line in lines:
        yield from detector.feed(line)
    yield from detector.flush()


class WrapDetector:
    """The incremental form of `group_lines`."""

    def __init__(self, language: Language) -> None:
        self._language = language
        self._continuing_words = frozenset(_CONTINUING_WORDS.get(language.code, "").split())
        self._pending: list[Line] = []  # each but the last may continue on the next
        self._recent_widths: deque[int] = deque(maxlen=_CONTEXT_LINES)  # since a blank line
        self._standalone_count = 0  # consecutive unjoined lines since a blank line
        self._known_width = 0  # of the last paragraph that was joined

    def feed(self, text: str) -> list[str | Paragraph]:
        """Take one line with its terminator, and return the lines that are now decided."""
        line, decided = Line.parse(text), []
        if self._pending and not self._can_continue(line):
            decided += self.flush()
        self._pending.append(line)
        if not self._is_open(line) or len(self._pending) == _MAX_PARAGRAPH_LINES:
            decided += self.flush()
        return decided

    def flush(self) -> list[str | Paragraph]:
        """Decide the pending lines as if the text ended here."""
        decided: list[str | Paragraph] = []
        pending, self._pending = self._pending, []
        for lines in self._split_at_short_lines(pending):
            if len(lines) > 1 and self._is_wrapped(lines):
                decided.append(Paragraph(lines, self._language))
                self._known_width, self._standalone_count = _measure_margin(lines), 0
                self._recent_widths.append(self._known_width)
            else:
                decided += map(self._accept_standalone, lines)
        return decided

    def _accept_standalone(self, line: Line) -> str | Paragraph:
        if not line.body:
            self._recent_widths.clear()
            self._standalone_count = 0
        else:
            self._recent_widths.append(_measure_margin([line]))
            self._standalone_count += 1
        if line.body and ">" in line.indent:
            return Paragraph([line], self._language)
        return "".join(line)

    def _is_open(self, line: Line) -> bool:
        """Whether a sentence may continue after `line`, the last pending line."""
        if not _MIN_LINE_WIDTH <= line.width <= _MAX_WRAP_WIDTH or not _is_prose(line):
            return False
        if len(self._pending) == 1 and line.body.islower() and not line.marker:
            is_punctuated = any(mark in line.body for mark in ",.;?!")
            if not is_punctuated and not self._known_width:
                return False
        return not self._ends_sentence(line, "Name")

    def _ends_sentence(self, line: Line, following_word: str) -> bool:
        words = _TRAILING_TAGS.sub("", line.body).split()[-2:]
        return not words or bool(ends_sentence(words, following_word, self._language))

    def _can_continue(self, line: Line) -> bool:
        previous = self._pending[-1]
        if line.marker or not _is_prose(line) or line.width > _MAX_WRAP_WIDTH:
            return False
        if line.indent.count(">") != previous.indent.count(">"):
            return False
        if len(self._pending) > 1 and line.indent != previous.indent:
            return False
        if _FIELD_NAME.match(previous.body) and _FIELD_NAME.match(line.body):
            return False
        word = _get_first_word(line)
        if word[:1].islower() or self._ends_with_continuing_word(previous):
            return True
        if previous.body.endswith(":") or _FIELD_NAME.match(line.body):
            return False
        return not starts_sentence(word, self._language) or _is_inside_quotation(previous, line)

    def _ends_with_continuing_word(self, line: Line) -> bool:
        return line.body.rpartition(" ")[2] in self._continuing_words

    def _split_at_short_lines(self, lines: list[Line]) -> Iterator[list[Line]]:
        """A line is short if the first word of the next line would have fitted well within it."""
        if not lines:
            return
        margin = max(_measure_margin(lines), *self._recent_widths, _MIN_WRAP_WIDTH)
        start = 0
        for index, (line, following) in enumerate(pairwise(lines), 1):
            needed_width = self._measure_needed_width(line, following)
            if needed_width < max(margin * _MIN_FILL_RATIO, _MIN_WRAP_WIDTH):
                yield lines[start:index]
                start = index
        yield lines[start:]

    def _measure_needed_width(self, line: Line, following: Line) -> int:
        """Return the width of `line` with the first word of `following` appended."""
        word = following.body.split()[0] if self._language.space else following.body[:2]
        return line.width + len(self._language.space) + measure_width(word)

    def _is_wrapped(self, lines: Sequence[Line]) -> bool:
        first, last, pairs = lines[0], lines[-1], list(pairwise(lines))
        margin = max([_measure_margin(lines), *self._recent_widths])
        if margin > _MAX_WRAP_WIDTH:
            return False
        needed_width = min(self._measure_needed_width(*pair) for pair in pairs)
        is_filled = needed_width > margin  # exactly as a program wraps
        continuing_count = sum(map(self._ends_with_continuing_word, lines[:-1]))
        mid_sentence_count = sum(self._is_mid_sentence(*pair) for pair in pairs)
        is_mid_sentence = 2 * mid_sentence_count >= len(pairs)
        is_complete = last.body.endswith(":") or self._ends_sentence(last, "The")
        starts_lowercase = _get_first_word(first).islower()

        if first.marker and len(lines[1].indent) > len(first.indent):  # a hanging indent
            return is_mid_sentence or is_filled
        if self._standalone_count >= _STANDALONE_LINES:
            is_certain = len(pairs) > 1 and is_filled and mid_sentence_count == len(pairs)
            return is_certain and is_complete and not starts_lowercase
        known_width = self._known_width
        has_known_width = known_width and margin - _WIDTH_TOLERANCE <= known_width < needed_width
        if not is_complete:
            has_evidence = continuing_count or (is_filled and (len(pairs) > 1 or has_known_width))
            return bool(has_evidence and is_mid_sentence and not starts_lowercase)
        if has_known_width and is_filled:
            return True
        if starts_lowercase or not _has_case(first):
            is_long = is_filled and len(pairs) > 1
            return is_long or (continuing_count > 0 and is_filled)
        return is_mid_sentence or (is_filled and mid_sentence_count > 0)

    def _is_mid_sentence(self, line: Line, following: Line) -> bool:
        """Whether the words around a line break show that the sentence continues."""
        if line.body.endswith("."):  # an abbreviation: only a title cannot end a sentence
            return not self._ends_sentence(line, "The")
        if _get_first_word(following).islower() or self._ends_with_continuing_word(line):
            return True
        return line.body.endswith(",") and _get_first_word(following) == "I"


def _is_prose(line: Line) -> bool:
    return bool(line.body) and not _NOT_PROSE.search(line.body)


def _has_case(line: Line) -> bool:
    is_mixed_case = line.body not in (line.body.lower(), line.body.upper())
    return is_mixed_case or _get_first_word(line).isdigit()


def _is_inside_quotation(line: Line, following: Line) -> bool:
    return line.body.endswith(",") and following.body.startswith(('"', "“", "„", "«"))


def _get_first_word(line: Line) -> str:
    match = _FIRST_WORD.match(line.body)
    return match[1] if match else ""


def _measure_margin(lines: Sequence[Line]) -> int:
    """Return the greatest width. A single long word, such as a URL, may pass the margin."""
    widths = (line.width for line in lines if " " in line.body or not line.body.isascii())
    return max(widths, default=0)
