"""Carries a sentence that a pivot's first model left untranslated past the second model."""

from dataclasses import replace

from earspan.terms.entry import Entry
from earspan.terms.matching import Match
from earspan.text.pivot import Tickets
from earspan.text.translation import Translation

_FINAL_MARKS = ".!?…"  # stay outside the placeholder, so that they still end the sentence


def mask_copies(intermediate: Translation, tickets: Tickets) -> str:
    """Return the `intermediate` text with a term placeholder for each copied sentence."""
    text = intermediate.text
    for sentence in intermediate.untranslated:
        body = sentence.rstrip(_FINAL_MARKS)
        match = tickets.issue(Match(0, len(body), Entry(body, (body,))))
        text = text.replace(sentence, match.entry.forms[0] + sentence.removeprefix(body))
    return text


def merge_reports(intermediate: Translation, final: Translation) -> Translation:
    """Return `final` with the copies and skipped terms of the first model too."""
    bodies = {sentence.rstrip(_FINAL_MARKS) for sentence in intermediate.untranslated}
    return replace(
        final,
        forced=tuple(forced for forced in final.forced if forced.term not in bodies),
        skipped=intermediate.skipped + final.skipped,
        copied=tuple(sorted(intermediate.copied + final.copied, key=lambda copy: copy.line)),
    )
