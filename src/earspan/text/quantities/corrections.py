"""Corrections for a hypothesis that has the right number with a wrong unit or scale word."""

from collections.abc import Iterator

from earspan.decoding.constraint import Correction
from earspan.decoding.words import glued_tokens, word_opening
from earspan.text.output import FIRM, Output
from earspan.text.span import Audit, Number, UnitName, find_bare_number


def correct_units(output: Output, found: Audit) -> Iterator[Correction]:
    text, first_editable = output.text, output.starts[0]
    for span in found.missing:
        bare_number = find_bare_number(span, text, found)
        if isinstance(span, Number) and bare_number and bare_number[1] >= first_editable:
            end = bare_number[1]
            separator = "-" if text.startswith("-", end) else output.direction.target.space
            yield _build_correction(output, end, separator + span.suffix)
    for span in found.missing_units:
        assert isinstance(span, UnitName)
        for match in span.conflict_pattern.finditer(text, first_editable):
            if found.is_free(*match.span()) and output.weigh(span, *match.span()) >= FIRM:
                yield _build_correction(output, match.start(), span.forced)


def _build_correction(output: Output, offset: int, replacement: str) -> Correction:
    """Forces `replacement` at `offset`; the model then writes the rest of the sentence again."""
    tokenizer = output.direction.model.tokenizer
    keep, lead = output.cut_at(offset)
    forced = lead + replacement
    if forced.startswith(" ") or keep == output.starts[0] == 0:
        tokens = tokenizer.encode_target(forced.lstrip())
    else:
        tokens = glued_tokens(tokenizer, forced)
    return Correction(keep, [tokens], word_opening(tokenizer))
