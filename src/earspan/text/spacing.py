"""Joins a language's sentences that come from different streams."""

from collections.abc import Iterable
from dataclasses import replace

from earspan.events import Commit, Draft, Event, SentenceEnd
from earspan.languages import LANGUAGES


class Spacing:
    def __init__(self, earlier: Iterable[Event] = ()) -> None:
        self._started: set[str] = set()
        self._open: dict[str, bool] = {}  # whether each open sentence is of the transcript
        self.mend(earlier)

    def mend(self, events: Iterable[Event]) -> list[Event]:
        """Each sentence but a language's first gets one space before it."""
        mended = []
        for event in events:
            code = event.language
            if isinstance(event, Commit | Draft) and event.text and code not in self._open:
                if isinstance(event, Commit) and event.text.isspace():
                    continue
                space = LANGUAGES[code].space * (code in self._started)
                event = replace(event, text=space + event.text.lstrip())
            if isinstance(event, Commit):
                self._started.add(code)
                self._open[code] = event.transcript
            elif isinstance(event, SentenceEnd):
                self._open.pop(code, None)
            mended.append(event)
        return mended

    def closing(self, languages: Iterable[str] | None = None) -> list[Event]:
        """Ends the sentences that a stream has left open, by default in all languages."""
        events: list[Event] = []
        for code in list(self._open if languages is None else languages):
            own = self._open.pop(code, None)
            end = (
                Draft("", language=code)
                if own is None
                else SentenceEnd(language=code, transcript=own)
            )
            events.append(end)
        return events
