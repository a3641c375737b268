"""What the model is shown of a sentence, and how its output is turned back into the user's text."""

from collections.abc import Iterator, Sequence

import regex

from earspan.decoding.words import LETTER
from earspan.terms.matching import Match
from earspan.terms.usage import capitalised
from earspan.text.ledger import Ledger
from earspan.text.letters import in_usual_case, restore_letters
from earspan.text.placeholders import TAG
from earspan.text.punctuation import find_replaced_dashes, simplify_punctuation
from earspan.text.quantities.finder import find_quantities
from earspan.text.quantities.paraphrases import find_paraphrases
from earspan.text.rendering import render_spans
from earspan.text.span import Foreign, Number, Span, StandIn, Term
from earspan.text.task_prompts import defuse_task_prompts
from earspan.text.verbatim import find_foreign, find_verbatim, stand_ins

_LIST_MARK = regex.compile(r"(?:[-–—*+•#>|=]+ |\d{1,3}(?:\.\d{1,2})*[.)] )*")
_EMOJI_MARKS = dict.fromkeys([0xFE0E, 0xFE0F, 0x20E3])  # marks, but no part of a word
_ALPHABETIC = regex.compile(r"\p{L}")
_Places = list[tuple[int, int]]


class Masked:
    """Marks and emoji at either end are set aside, spans inside get stand-ins, and a term that the
    model has missed is written in the target language."""

    def __init__(self, text: str, code: _Places, matches: list[Match], ledger: Ledger) -> None:
        self._text, self._matches, self._ledger = text, matches, ledger
        self.spans: list[Span] = []
        self.shown = ""
        self.origins: list[int] = []  # in `text`, of each character shown, but for spaces
        direction = ledger.direction
        claimed = [(match.start, match.end) for match in matches if match.entry.forms]
        simplified = simplify_punctuation(text, direction.model.tokenizer)
        verbatim = find_verbatim(simplified, code, claimed, direction.model.tokenizer)
        start, end = _core(text, verbatim)
        if claimed:
            start, end = min(start, claimed[0][0]), max(end, claimed[-1][1])
        self._head, self._tail = text[:start], text[end:]
        usual = in_usual_case(simplified, direction.model.tokenizer, direction.source)
        if direction.tag:
            usual = defuse_task_prompts(usual)
        plain = list("\0" * start + usual[start:end])
        substitutions: list[tuple[int, int, str]] = []
        for span, shown in self._replacements([one for one in verbatim if start <= one[0] < end]):
            self.spans.append(span)
            if span.forced:
                substitutions.append((span.start, span.end, shown))
                plain[span.start : span.end] = "\0" * (span.end - span.start)
        core = "".join(plain)
        self.translatable = bool(_ALPHABETIC.search(core))
        self.spans += (
            Foreign(left, right, text[left:right])
            for left, right in find_foreign(core, text, direction.source)
        )
        number_ends: dict[int, int] = {}  # by start offset
        for span in find_quantities(core, direction):
            self.spans.append(span)
            if isinstance(span, Number) and span.shown:
                substitutions.append((span.start, span.shown_end, span.shown))
                number_ends[span.start] = min(span.shown_end, span.end)
        if direction.source.code == "en":
            substitutions += find_paraphrases(core)
        dashes = find_replaced_dashes(text, simplified)
        substitutions += (
            (index, index + 1, " - ") for index in dashes if core[index : index + 1] == "-"
        )
        for left, right, shown in sorted(substitutions):
            self._show(usual[start:left], range(start, left))
            size = right - left
            origins = [left + index * size // len(shown) for index in range(len(shown))]
            if left in number_ends:  # so that a stream cuts no sentence inside "twenty third"
                origins = [number_ends[left] - 1] * len(shown)
            self._show(shown, origins)
            start = right
        self._show(usual[start:end], range(start, end))

    def _replacements(self, verbatim: _Places) -> Iterator[tuple[Span, str]]:
        """Each span in the order of the text, and what the model sees of it."""
        text, ledger, names = self._text, self._ledger, stand_ins()
        places: list[tuple[int, int, Match | None]] = [(*place, None) for place in verbatim]
        places += [(match.start, match.end, match) for match in self._matches]
        for start, end, match in sorted(places, key=lambda place: place[:2]):
            left, right = (bool(LETTER.match(char)) for char in (text[:start][-1:], text[end:][:1]))
            span: Span
            if not match:
                span = _build_stand_in(text, start, end, next(names))
                shown = span.forced
            elif seen := ledger.show(match, text):
                span, shown = seen
            else:
                glued = bool(ledger.direction.target.word_characters)
                span = StandIn(start, end, next(names), self._form(match), glued, glued)
                shown = span.forced
            apart = shown != text[start:end]
            yield span, " " * (left and apart) + shown + " " * (right and apart)

    def _form(self, match: Match) -> str:
        form = self._ledger.form(match, self._text)
        opens = not LETTER.search(self._text, 0, match.start) and self._text[match.start].isupper()
        return capitalised(form) if opens else form

    def _show(self, text: str, origins: Sequence[int]) -> None:
        self.shown += text
        self.origins += [at for at, char in zip(origins, text, strict=True) if not char.isspace()]

    @property
    def terms(self) -> list[Term]:
        return [span for span in self.spans if isinstance(span, Term) and span.forced]

    def render(self, output: str, *, final: bool) -> str:
        """The translation for the model's `output` so far. A longer output only adds to it."""
        target = self._ledger.direction.target
        output = restore_letters(output, target).lstrip()
        if not LETTER.search(output):  # rather the sentence as it came than none at all
            return self._with_terms() if final else ""
        text = self._head + render_spans(output, self.spans, target, final=final).rstrip()
        if final and self._tail:  # the tail holds the sentence's own full stop, if it has one
            own_stop = self._text.removesuffix(self._tail).endswith(".")
            return (text if own_stop else text.removesuffix(".")) + self._tail
        return text

    def _with_terms(self) -> str:
        text, space = self._text, self._ledger.direction.target.space
        for match in reversed(self._matches):
            if match.entry.forms:
                gap = space * bool(LETTER.match(text, match.end))
                text = text[: match.start] + self._form(match) + gap + text[match.end :]
        return text


def _build_stand_in(text: str, start: int, end: int, name: str) -> StandIn:
    original, before = text[start:end], text[start - 1 : start]
    is_tag = bool(TAG.search(original))
    joins_left = not before.isspace() if is_tag else bool(LETTER.match(before))
    joins_right = bool(LETTER.match(text, end))
    if original == "&amp;" and before == " " and text.index("&") == start:
        name = "&"  # the model must read it as a conjunction, not as a noun
    is_ordered = is_tag and "</" in text  # without an end tag, "<file>" is a placeholder
    return StandIn(start, end, name, original, joins_left, joins_right, is_tag, is_ordered)


def _blank_markup(tag: regex.Match[str]) -> str:
    """Keeps a tag that stands as a word of its own, as in "<user> has joined"."""
    is_markup = tag[0].startswith("</") or regex.match(r"[\w<\"]", tag.string[tag.end() :])
    return "\0" * len(tag[0]) if is_markup else tag[0]


def _core(text: str, verbatim: _Places) -> tuple[int, int]:
    """What is left of `text` without list marks, and without signs that the model cannot spell."""
    mark = _LIST_MARK.match(text)
    start, end = mark.end() if mark else 0, len(text)
    end -= text[start:] == "No."  # T5 takes it for "number", and makes one up
    if "<" in text:  # a tag at either end is set aside like a sign
        text = TAG.sub(_blank_markup, text)
    for _, right in verbatim:
        if not LETTER.search(text[start:right].translate(_EMOJI_MARKS)):
            start = max(start, len(text) - len(text[right:].lstrip()))
    for left, _ in reversed(verbatim):
        if left >= start and not LETTER.search(text[left:end].translate(_EMOJI_MARKS)):
            end = max(start, len(text[:left].rstrip()))
    return start, end
