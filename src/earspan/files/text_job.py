"""Translates a text file's lines in blocks. A hard-wrapped paragraph never spans two blocks."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from earspan.files.job import Job
from earspan.files.tasks import Progress
from earspan.files.text import POLL_SECONDS
from earspan.languages import Language
from earspan.text.paragraphs import Paragraph, split_lines
from earspan.text.translation import Translation
from earspan.text.wrap_detection import WrapDetector

# How long a pipe may stall in mid-sentence. A program that waits for each line's translation
# would otherwise wait forever.
CONTINUATION_TIMEOUT_SECONDS = 3.0


class TranslatedText(NamedTuple):
    """One or more whole lines. `line` indexes in `translation` count from the first of them."""

    line_number: int
    source: str | Paragraph
    translation: Translation

    def list_line_pairs(self) -> list[tuple[str, str]]:
        """Return each line's source and translation; for a wrapped line, its paragraph's."""
        targets = split_lines(self.translation.text)
        if isinstance(self.source, Paragraph):
            bodies = (
                target.removeprefix(line.indent + line.marker).strip()
                for line, target in zip(self.source.lines, targets, strict=False)
            )
            return [(self.source.text, " ".join(bodies).strip())] * len(self.source.lines)
        pairs = zip(split_lines(self.source), targets, strict=False)
        return [(source.strip(), target.strip()) for source, target in pairs]


def join_wrapped_lines(
    lines: Iterable[str | None], language: Language, *, is_interactive: bool = True
) -> Iterator[str | Paragraph | None]:
    """None, which means that a pipe is idle, is passed through.

    The continuation timeout applies only if `is_interactive`: someone may wait for each line.
    """
    detector, idle_seconds = WrapDetector(language), 0.0
    for line in lines:
        if line is not None:
            idle_seconds = 0.0
            yield from detector.feed(line)
            continue
        idle_seconds += POLL_SECONDS
        if is_interactive and idle_seconds >= CONTINUATION_TIMEOUT_SECONDS:
            yield from detector.flush()
        yield None
    yield from detector.flush()


def translate_sources(
    job: Job,
    target: Language,
    sources: Iterable[str | Paragraph | None],
    phrases: Iterable[list[str]],
    size_bytes: int,
    progress: Progress,
) -> Iterator[list[TranslatedText]]:
    """Yield the results block by block. The parameters are those of `Job.translate`."""
    submitted: deque[str | Paragraph] = deque()

    def submit_texts() -> Iterator[str | None]:
        for source in sources:
            if source is not None:
                submitted.append(source)
            yield source.text if isinstance(source, Paragraph) else source

    line_number = 1
    for block in job.translate(target, submit_texts(), phrases, size_bytes, progress):
        results = []
        for text, translation in block:
            source = submitted.popleft()
            if isinstance(source, Paragraph):
                text, translation = source.source, source.wrap_translation(translation)
            results.append(TranslatedText(line_number, source, translation))
            line_number += len(split_lines(text))
        yield results
