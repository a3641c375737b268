"""A glossary's work on one sentence. A stream keeps it from step to step."""

from collections.abc import Sequence
from itertools import pairwise
from sys import maxsize

from earspan.terms.inflection import plural_phrases
from earspan.terms.matching import Finder, Match, longest, unsettled_from
from earspan.terms.usage import capitalised, usage
from earspan.text.direction import Direction
from earspan.text.span import Term


class Ledger:
    def __init__(self, direction: Direction, finder: Finder | None = None) -> None:
        self.repairs: dict[Match, str] = {}  # the form chosen for each term that the model missed
        self.unwritten: set[Match] = set()  # those of them that are forced, not put in the source
        self.skipped: dict[Match, str] = {}  # the reason for each match that is not enforced
        self.direction = direction
        self._finders = {0: finder}  # by where in the text each took over

    def change(self, finder: Finder | None, offset: int) -> None:
        self._finders[offset] = finder

    def find(
        self, text: str, code: Sequence[tuple[int, int]], read: int | None
    ) -> tuple[list[Match], int | None]:
        """The terms that are settled, and where the first begins that is not.

        `text` may go on after its first `read` characters, if that is given. A term may hold a
        piece of `code`, but not lie in one.
        """
        if not any(self._finders.values()):
            return [], None
        matches, open_from = self._candidates(text[:read])
        matches = [
            match
            for match in matches
            if all(
                match.start <= start and end <= match.end
                for start, end in code
                if match.overlaps(start, end)
            )
        ]
        if read is None:
            return self._record_skipped(longest(matches)), None
        # The ending of a verb or an adjective depends on the word after it.
        last = (
            one for one in matches if one.end == read and "".join(one.entry.forms[:1]).islower()
        )
        undecided = [*last, *(match for match in matches if match.provisional)]
        limit = unsettled_from(matches, min([open_from, *(one.start for one in undecided)]))
        settled = self._record_skipped(longest(match for match in matches if match.end <= limit))
        if limit >= read and len(text) > read:  # a term is coming in the tentative words
            coming = (one.start for one in self._candidates(text)[0] if one.start >= read)
            return settled, min(coming, default=None)
        return settled, limit if limit < read else None

    def _record_skipped(self, matches: list[Match]) -> list[Match]:
        """Set `skipped` from `matches`, and return the others."""
        self.skipped = {match: match.skip_reason for match in matches if match.skip_reason}
        return [match for match in matches if not match.skip_reason]

    def _candidates(self, text: str) -> tuple[list[Match], int]:
        matches, open_from = [], len(text)
        for start, end in pairwise([*self._finders, maxsize]):
            if finder := self._finders[start]:
                found = finder.find(text)
                matches += [match for match in found.matches if start <= match.start < end]
                if found.open_from < end:
                    open_from = min(open_from, max(found.open_from, start))
        return matches, open_from

    def _is_plural(self, match: Match, text: str) -> bool:
        if not match.inflected or self.direction.source.code == "en":
            return match.inflected
        forms = plural_phrases(match.entry.source, self.direction.source)
        return text[match.start : match.end].casefold() in map(str.casefold, forms)

    def form(self, match: Match, text: str) -> str:
        """What to write for a term, as far as that is known without the model."""
        if match in self.repairs or not match.entry.forms:
            return self.repairs.get(match, "")
        form, found = match.entry.forms[0], text[match.start : match.end]
        if form == match.entry.source:  # left untranslated, and so is its ending
            return form + found[len(form) :] if found.lower().startswith(form.lower()) else form
        forms = plural_phrases(form, self.direction.target) if self._is_plural(match, text) else []
        return forms[0] if len(forms) == 1 and forms[0].startswith(form) else form

    def show(self, match: Match, text: str) -> tuple[Term, str] | None:
        """The term, and what the model sees in its place. None if it needs a stand-in."""
        direction, found = self.direction, text[match.start : match.end]
        form, knows = self.form(match, text), direction.model.tokenizer.knows
        if form and not (knows(found) and direction.spells(form)):  # it has no chance on its own
            self.repairs[match] = form
            if not (knows(form) and direction.spells(form)):
                return None
        term = self._term(match, text, form)
        if not term.repaired or match in self.unwritten or not knows(form):
            return term, found
        # To the model, a plural like "Mediziner" looks singular.
        hidden = term.plural and form in match.entry.forms and form.endswith(("er", "el", "en"))
        form += "s" * (hidden and direction.source.code == "en")
        return term, capitalised(form) if match.start == 0 else form

    def _term(self, match: Match, text: str, form: str) -> Term:
        entry, target = match.entry, self.direction.target
        allowed, banned = (
            tuple(usage(one, target, plural=match.inflected) for one in forms)
            for forms in (entry.forms, entry.banned)
        )
        if form and form not in entry.forms and not any(any(one.find(form)) for one in allowed):
            allowed += (usage(form, target),)
        plural, repaired = self._is_plural(match, text), match in self.repairs
        return Term(match.start, match.end, form, match, allowed, banned, plural, repaired)
