"""Writes a language's events as plain text, subtitles or JSON."""

import json
import os
import re
from collections.abc import Iterable, Sequence
from copy import deepcopy
from itertools import accumulate
from pathlib import Path

from earspan.events import Commit, Event, Repair, SentenceEnd
from earspan.files.cues import Cutter, Passage
from earspan.files.subtitles import VTT_HEADER, Subtitle, escaped, written
from earspan.languages import Language

FORMATS = ("srt", "vtt", "txt", "json")
JSON_VERSION = 1
_LAST_WORD_SECONDS = 0.4
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")


class Layout:
    """One file's text, piece by piece."""

    def __init__(self, kind: str, language: Language) -> None:
        self.cutter, self._kind, self._count = Cutter(language), kind, 0
        listing = f'{{"version": {JSON_VERSION}, "language": "{language.code}", "sentences": ['
        self.opening = {"vtt": VTT_HEADER, "json": listing}.get(kind, "")
        self.closing = "\n]}\n" if kind == "json" else ""

    def whole(self, passages: list[Passage]) -> str:
        starts = [*(passage.times[0] for passage in passages[1:]), float("inf")]
        return self.opening + "".join(map(self.add, passages, starts, strict=False)) + self.closing

    def add(self, passage: Passage, following: float | None = None) -> str:
        if not (text := passage.text.strip()):
            return ""
        if self._kind == "txt":
            return text + "\n"
        if self._kind == "json":
            start, end = (round(passage.times[at], 3) for at in (0, -1))
            fields: dict[str, object] = {"start": start, "end": end, "text": text}
            if passage.untranslated:
                fields["untranslated"] = True
            item = json.dumps(fields, ensure_ascii=False)
            self._count += 1
            return "," * (self._count > 1) + "\n" + item
        vtt, blocks = self._kind == "vtt", []
        for start, end, lines in self.cutter.cues(passage, following):
            self._count += 1
            lines = [escaped(line, vtt=vtt) for line in lines]
            name = "" if vtt else str(self._count)
            blocks.append(written(Subtitle(start, end, "", name, lines), vtt=vtt))
        return "".join(blocks)


class Sentences:
    """Collects one language's commits, or with no language those of the speaker's own words."""

    def __init__(self, language: str | None) -> None:
        self._language = language
        self._commits: list[Commit] = []

    def add(self, events: Iterable[Event]) -> list[Passage]:
        """The sentences that they close."""
        closed = []
        for event in events:
            if not (event.language == self._language if self._language else event.transcript):
                continue
            if isinstance(event, Commit):
                self._commits.append(event)
            elif isinstance(event, Repair):
                self._repair(event)
            elif isinstance(event, SentenceEnd):
                closed += self.open
                self._commits = []
        return closed

    def _repair(self, repair: Repair) -> None:
        text, spans = "", list[float]()
        while self._commits and (len(text) < len(repair.wrong) or not spans):
            last = self._commits.pop()
            text, spans = last.text + text, [*spans, *last.span]
        span = min(spans, default=repair.read), max(spans, default=repair.read)
        self._commits.append(Commit(text.removesuffix(repair.wrong) + repair.text, span=span))

    @property
    def open(self) -> list[Passage]:
        if not (commits := self._commits):
            return []
        text = _CONTROL.sub(" ", "".join(commit.text for commit in commits))
        offsets = list(accumulate((len(commit.text) for commit in commits), initial=0))
        # A translation has its own order, but is read from left to right as the speech goes on.
        end = max(commit.span[1] for commit in commits) + _LAST_WORD_SECONDS
        times = [*sorted(commit.span[0] for commit in commits), end]
        return [Passage(text, offsets, times, any(commit.untranslated for commit in commits))]


class Keeper:
    """A file that is complete after every commit, so that a crash loses nothing."""

    def __init__(self, path: Path, layout: Layout, sentences: Sentences) -> None:
        self._layout, self._sentences = layout, sentences
        self._file = path.open("wb", buffering=0)
        self._settled, self._tail = 0, ""
        self._write(layout.opening, layout.closing)

    def add(self, events: Sequence[Event]) -> None:
        if not events:  # as after most pieces of audio
            return
        closed = "".join(map(self._layout.add, self._sentences.add(events)))
        tail = "".join(map(deepcopy(self._layout).add, self._sentences.open)) + self._layout.closing
        if closed or tail != self._tail:
            self._write(closed, tail)

    def _write(self, settled: str, tail: str) -> None:
        self._file.seek(self._settled)
        data = (settled + tail).encode()
        while data:  # a full disk takes a part before it fails
            data = data[self._file.write(data) :]
        self._file.truncate()
        self._settled, self._tail = self._settled + len(settled.encode()), tail
        if settled:
            os.fsync(self._file.fileno())

    def close(self) -> None:
        self._file.close()
