"""Feeds an item to a stream as it would come live, and notes when each word appears."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from time import perf_counter
from typing import TYPE_CHECKING

from earspan.evaluation.instances import Instance
from earspan.evaluation.resegment import resegment
from earspan.evaluation.sets import Corpus, Item, Segment
from earspan.evaluation.timeline import Moment, TimedWord, Timeline, joined, word_pattern
from earspan.events import Event
from earspan.languages import Language
from earspan.models.audio import SAMPLE_RATE_HZ
from earspan.models.protocol import Floats
from earspan.text.stream import TextStream

if TYPE_CHECKING:
    from earspan.speech.stream import SpeechStream

CHUNK_SECONDS = 0.1


@dataclass(frozen=True)
class Outcome:
    instances: list[Instance]
    longest_wait: float | None = None


def drive_text(stream: TextStream, pieces: Sequence[str], target: Language) -> Timeline:
    timeline = Timeline(target)
    for fed, piece in enumerate(pieces, 1):
        timeline.add(feed_word(stream, piece, last=fed == len(pieces)), Moment(fed))
    return timeline


def feed_word(stream: TextStream, piece: str, *, last: bool) -> list[Event]:
    if last:  # without its space, so that it is not first read as a word in mid-sentence
        return stream.feed(piece.rstrip()) + stream.finish()
    return stream.feed(piece, tentative="" if piece.endswith(" ") else " ")


def drive_speech(
    stream: SpeechStream, samples: Floats, corpus: Corpus, chunk_seconds: float
) -> tuple[Timeline, Timeline]:
    """The translation and the transcript. A step that starts late delays all that follow."""
    timelines = {language.code: Timeline(language) for language in (corpus.source, corpus.target)}
    size, clock = max(round(chunk_seconds * SAMPLE_RATE_HZ), 1), 0.0
    for start in range(0, len(samples), size):
        fed = min(start + size, len(samples)) / SAMPLE_RATE_HZ
        began = perf_counter()
        events = stream.feed(samples[start : start + size])
        if start + size >= len(samples):
            events += stream.finish()
        clock = max(clock, fed) + perf_counter() - began
        for code, timeline in timelines.items():
            timeline.add([event for event in events if event.language == code], Moment(fed, clock))
    return timelines[corpus.target.code], timelines[corpus.source.code]


def instances_of(
    item: Item, corpus: Corpus, translation: Timeline, transcript: Timeline | None = None
) -> Iterator[Instance]:
    def cut(timeline: Timeline, texts: list[str], language: Language) -> list[Sequence[TimedWord]]:
        references = list(map(word_pattern(language).findall, texts))
        return resegment(timeline.words, [word.text for word in timeline.words], references)

    segments = item.segments
    parts = cut(translation, [segment.reference for segment in segments], corpus.target)
    heard: list[str | None] = [None] * len(segments)
    if transcript and all(segment.source for segment in segments):
        sources = [segment.source for segment in segments]
        heard = [joined(words) for words in cut(transcript, sources, corpus.source)]
    for segment, words, text in zip(segments, parts, heard, strict=True):
        # simulstream dates a word by its last change. SimulEval lets no word change.
        moments = [word.completed if corpus.talks else word.written for word in words]
        yield Instance(
            segment.source,
            segment.reference,
            joined(words),
            segment.end - segment.start,
            [moment.fed - segment.start for moment in moments],
            [moment.elapsed - segment.start for moment in moments] if corpus.speech else (),
            [word.shown - segment.start for word in words],
            [word.span for word in words],
            sum(word.erased for word in words),
            [
                (at, wrong)
                for at, word in enumerate(words)
                for wrong in filter(None, word.withdrawn.split("\n"))
            ],
            text,
            segment.terms,
        )


def offline_instance(
    segment: Segment, prediction: str, target: Language, heard: str | None = None
) -> Instance:
    length = segment.end - segment.start
    delays = [length] * len(word_pattern(target).findall(prediction))
    prediction = " ".join(prediction.split())
    return Instance(
        segment.source,
        segment.reference,
        prediction,
        length,
        delays,
        heard=heard,
        terms=segment.terms,
    )
