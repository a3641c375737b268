"""Shows events: as captions on a terminal, as plain lines in a pipe, or as JSON lines."""

import json
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from rich.console import Console
from rich.live import Live
from rich.table import Table
from rich.text import Text

from earspan.cli.options import Format
from earspan.events import Commit, Draft, Event, Repair, SentenceEnd, fields_of

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")  # would let the text steer the terminal
_UNTRANSLATED_STYLE = "yellow"


class Display:
    """Prints each sentence once it is complete, behind its language if there are several."""

    def __init__(self, languages: Sequence[str], *, more: bool) -> None:
        """With `more`, other languages may turn up."""
        self.keepers: list[Callable[[Sequence[Event]], None]] = []
        self._labelled = more or len(set(languages)) > 1
        self._sentences = defaultdict(str, dict.fromkeys(languages, ""))
        self._drafts: dict[str, str] = defaultdict(str)
        self._withdrawn: dict[str, list[tuple[int, str]]] = defaultdict(list)
        self._copied_ranges: dict[str, list[range]] = defaultdict(list)  # in `_sentences`
        # Each language's copied source text, until its sentence ends.
        self._copied_text: dict[str, str] = defaultdict(str)

    def publish(self, events: Sequence[Event]) -> None:
        """What is on the screen has been kept already."""
        for keep in self.keepers:
            keep(events)
        self.show(events)
        self._report_untranslated(events)

    def _report_untranslated(self, events: Sequence[Event]) -> None:
        for event in events:
            if isinstance(event, Commit) and event.untranslated:
                self._copied_text[event.language] += event.text
            elif isinstance(event, SentenceEnd) and event.language in self._copied_text:
                text = printable(self._copied_text.pop(event.language)).strip()
                self.notice(f"no faithful translation into {event.language}; copied: {text}")

    def show(self, events: Sequence[Event]) -> None:
        for event in events:
            code = event.language
            self._drafts[code] = event.text if isinstance(event, Draft) else ""
            if isinstance(event, Commit):
                if event.untranslated:
                    self._add_copied_range(event)
                self._sentences[code] += event.text
            elif isinstance(event, Repair):
                kept = self._sentences[code].removesuffix(event.wrong)
                self._sentences[code] = kept + event.text
                earlier = [(at, wrong) for at, wrong in self._withdrawn[code] if at <= len(kept)]
                self._withdrawn[code] = [*earlier, (len(kept), event.wrong)]
            elif isinstance(event, SentenceEnd):
                self._close(code)
                self._sentences[code], self._withdrawn[code] = "", []
                self._copied_ranges[code] = []

    def _add_copied_range(self, commit: Commit) -> None:
        ranges, length = self._copied_ranges[commit.language], len(self._sentences[commit.language])
        stop = length + len(commit.text)
        if ranges and ranges[-1].stop == length:
            ranges[-1] = range(ranges[-1].start, stop)
        else:
            ranges.append(range(stop - len(commit.text.lstrip()), stop))

    def _close(self, code: str) -> None:
        sentence = printable(self._sentences[code]).strip()
        print(f"{code}: {sentence}" if self._labelled else sentence, flush=True)

    def echo(self, typed: str) -> None:
        """Shows the line being typed, where there is a screen to do it on."""

    def notice(self, message: str) -> None:
        print(f"earspan: {message}", file=sys.stderr)


class JsonLines(Display):
    def show(self, events: Sequence[Event]) -> None:
        for event in events:
            line = json.dumps(fields_of(event), ensure_ascii=False)
            # Some readers split lines at these too.
            print(re.sub("[\x85\u2028\u2029]", lambda c: f"\\u{ord(c[0]):04x}", line), flush=True)


class Captions(Display):
    """Finished sentences scroll up; each language's open one stays below, with a dim draft."""

    def __init__(self, languages: Sequence[str], live: Live) -> None:
        super().__init__(languages, more=True)
        self._named = list(languages)
        self._live = live
        self._typed = ""
        self._refresh()

    def _report_untranslated(self, events: Sequence[Event]) -> None:
        """The caption itself has the mark."""

    def show(self, events: Sequence[Event]) -> None:
        super().show(events)
        if events:
            self._refresh()

    def echo(self, typed: str) -> None:
        self._typed = typed
        self._refresh()

    def _close(self, code: str) -> None:
        self._live.console.print(self._table([(code, self._caption(code))]))

    def _caption(self, code: str) -> Text:
        """What a repair withdrew stays in view, struck out. Copied source text gets a label."""
        sentence = Text(printable(self._sentences[code]))
        insertions = [(index, wrong, "red strike") for index, wrong in self._withdrawn[code]]
        for copied in self._copied_ranges[code]:
            sentence.stylize(_UNTRANSLATED_STYLE, copied.start, copied.stop)
            insertions.append((copied.start, "[untranslated] ", f"bold {_UNTRANSLATED_STYLE}"))
        caption, start = Text(), 0
        for index, text, style in sorted(insertions, key=lambda insertion: insertion[0]):
            caption.append(sentence[start:index]).append(printable(text), style)
            start = index
        caption.append(sentence[start:]).append(printable(self._drafts[code]), "dim")
        caption.rstrip()
        return caption[len(caption) - len(caption.plain.lstrip()) :]

    def _refresh(self) -> None:
        rows = [(">", Text(printable(self._typed)))] if self._typed else []
        rows += [
            (code, self._caption(code))
            for code in self._sentences
            if code in self._named or self._sentences[code] or self._drafts[code]
        ]
        self._live.update(self._table(rows), refresh=True)

    def _table(self, rows: list[tuple[str, Text]]) -> Table:
        table = Table.grid(padding=(0, 2))
        table.add_column(style="bold cyan", min_width=max(map(len, self._sentences)), no_wrap=True)
        table.add_column(overflow="fold")
        for row in rows:
            table.add_row(*row)
        return table


def printable(text: str) -> str:
    return _CONTROL.sub(" ", text)


@contextmanager
def open_display(
    output_format: Format, languages: Sequence[str], *, more: bool = False
) -> Iterator[Display]:
    if output_format is Format.JSONL:
        yield JsonLines(languages, more=more)
    elif not sys.stdout.isatty():
        yield Display(languages, more=more)
    else:
        with Live(console=Console(), auto_refresh=False, transient=True) as live:
            yield Captions(languages, live)
