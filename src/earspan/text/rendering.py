"""Turns the model's text into the user's: stand-ins give way to what they stand for."""

from collections.abc import Sequence

import regex

from earspan.languages import Language
from earspan.text.quantities.localization import localize_numbers
from earspan.text.span import Span, StandIn, audit, find_bare_number


def render_spans(text: str, spans: Sequence[Span], target: Language, *, final: bool) -> str:
    """A longer `text` only ever adds to the result."""
    if not spans:
        return text
    found = audit(text, spans)
    absent = [span for span in found.missing if not find_bare_number(span, text, found)]
    text = localize_numbers(text, found, target)
    if final:  # for a model whose vocabulary cannot spell the span at all
        text += "".join(f" {span.forced}" for span in absent)
    stand_ins = {span.forced: span for span in spans if isinstance(span, StandIn)}
    if not stand_ins:
        return text
    unused = set(stand_ins)
    tags = (span for span in stand_ins.values() if span.is_ordered)
    rendered, at = "", 0
    names = regex.compile(
        r"( ?)(?<![A-Za-z0-9])(\L<names>)(?!\d)", regex.IGNORECASE, names=list(stand_ins)
    )
    for match in names.finditer(text):
        rendered += text[at : match.start()]
        stand_in, at = stand_ins[match[2].upper()], match.end()
        if stand_in.forced in unused:  # a second copy is dropped
            unused.remove(stand_in.forced)
            if stand_in.is_ordered:
                stand_in = next(tags)
            rendered += match[1] * (not stand_in.glued_left) + stand_in.original
            separators = (" ", "-") if stand_in.is_tag else (" ",)
            at += stand_in.glued_right and text.startswith(separators, at)
    return rendered + text[at:]
