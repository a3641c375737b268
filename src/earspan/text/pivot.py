"""Carries a glossary's terms through the language that two models meet in.

The first model copies a numbered ticket in each term's place, and the second renders the ticket.
"""

import re

from earspan.terms.entry import Entry
from earspan.terms.matching import Candidates, Finder, Match

_TICKET = re.compile("\ue000(\\d{1,9})\ue001")  # private-use characters, which no model spells


class Tickets:
    """The second model's `Finder`."""

    def __init__(self) -> None:
        self._numbers: dict[tuple[Entry, bool], int] = {}
        self._terms: list[tuple[Entry, bool]] = []

    def issue(self, match: Match) -> Match:
        term = match.entry, match.inflected
        if self._numbers.setdefault(term, len(self._terms)) == len(self._terms):
            self._terms.append(term)
        ticket = f"\ue000{self._numbers[term]}\ue001"
        return Match(match.start, match.end, Entry(match.entry.source, (ticket,)))

    def find(self, text: str) -> Candidates:
        found = (one for one in _TICKET.finditer(text) if int(one[1]) < len(self._terms))
        return Candidates(
            [Match(*one.span(), *self._terms[int(one[1])]) for one in found], len(text)
        )


class Ticketing:
    """The first model's `Finder`."""

    def __init__(self, finder: Finder, tickets: Tickets) -> None:
        self._finder, self._tickets = finder, tickets

    def find(self, text: str) -> Candidates:
        matches, open_from = self._finder.find(text)
        issued = [self._tickets.issue(match) for match in matches if match.entry.forms]
        return Candidates(issued, open_from)
