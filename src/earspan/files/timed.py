"""Translates files that have times: subtitles and recordings."""

import logging
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path
from typing import IO, TYPE_CHECKING, NamedTuple

import numpy as np

from earspan.errors import InputError
from earspan.files.copy_notices import CopyNotices
from earspan.files.cues import Passage
from earspan.files.dialogue import translated
from earspan.files.job import Job
from earspan.files.subtitles import (
    TAG,
    VOICE,
    VTT_HEADER,
    Subtitle,
    Subtitles,
    escaped,
    format_time,
    written,
)
from earspan.files.tasks import Progress, Sound
from earspan.files.transcripts import Layout
from earspan.languages import Language
from earspan.models.audio import SAMPLE_RATE_HZ
from earspan.models.protocol import Floats
from earspan.text.translation import CopiedSentence, Translation

if TYPE_CHECKING:
    from earspan.speech.media import Media

log = logging.getLogger("earspan")
_SHARED_TAGS = ("<i>", "</i>", "<b>", "</b>", "<u>", "</u>")
PART_SECONDS = 600  # of a recording, at most, which are recognised and kept as one
_TENTH = SAMPLE_RATE_HZ // 10
_PAUSE_TENTHS = 8


class Output(NamedTuple):
    file: IO[str]
    kind: str  # srt, vtt, txt or json


def translate_subtitles(
    subtitles: Subtitles,
    pair: tuple[Language, Language],
    job: Job,
    output: Output,
    progress: Progress,
) -> None:
    def translate(texts: list[str]) -> list[Translation]:
        size = sum(len(text.encode()) for text in texts)
        blocks = job.translate(target, texts, (), size, progress)
        return [translation for block in blocks for _, translation in block]

    (source, target), vtt = pair, output.kind == "vtt"
    result = translated(subtitles, source, target, translate)
    notices = CopyNotices(subtitles.file_name, source, target)
    for number, cue in enumerate(result.cues, 1):
        for sentence in cue.copied:
            notices.add(f"cue {cue.name or number} at {format_time(cue.start)}", sentence)
    notices.log_total()
    if output.kind in ("txt", "json"):
        texts = (result.plain(TAG.sub("", target.space.join(cue.lines))) for cue in result.cues)
        pairs = zip(texts, result.cues, strict=True)
        passages = [
            Passage(text, [0, len(text)], [cue.start, cue.end], cue.untranslated)
            for text, cue in pairs
        ]
        output.file.write(Layout(output.kind, target).whole(passages))
    elif vtt == result.vtt:
        output.file.write(result.header + "".join(written(cue, vtt=vtt) for cue in result.cues))
    else:
        cues = (_converted(cue, number, result) for number, cue in enumerate(result.cues, 1))
        output.file.write(VTT_HEADER * vtt + "".join(written(cue, vtt=vtt) for cue in cues))


def _converted(cue: Subtitle, number: int, subtitles: Subtitles) -> Subtitle:
    """For the other format, with the styles that both have, and with speakers by name."""

    def line_of(line: str) -> str:
        line = VOICE.sub(r"\1: ", line)
        texts = (escaped(subtitles.plain(one), vtt=not subtitles.vtt) for one in TAG.split(line))
        tags = (tag * (tag in _SHARED_TAGS) for tag in map(str.lower, TAG.findall(line)))
        return "".join(text + tag for text, tag in zip_longest(texts, tags, fillvalue=""))

    return replace(cue, settings="", name=str(number), lines=[*map(line_of, cue.lines)], notes=[])


def translate_recording(
    media: Media, job: Job, outputs: Mapping[Language, Output], progress: Progress
) -> InputError | None:
    """A recording that is damaged is translated as far as it goes. Then the error is returned."""
    passages: dict[Language, list[Passage]] = {language: [] for language in outputs}
    damage, begun, ended = None, 0, 0  # in samples, of the last part that was handed out

    def parts() -> Iterator[Sound]:
        nonlocal begun, ended
        for samples in _parts(readable()):
            begun, ended = ended, ended + len(samples)
            yield Sound(tuple(outputs), samples, begun / SAMPLE_RATE_HZ)

    def readable() -> Iterator[Floats]:
        nonlocal damage
        size = 0
        try:
            for piece in media:
                size += len(piece)
                yield piece
        except InputError as error:
            if not size:
                raise
            damage = error

    def reached(samples: float) -> None:
        progress(min(samples / SAMPLE_RATE_HZ / media.seconds, 1) if media.seconds else 0)

    for part, found in job.results(parts(), lambda share: reached(begun + share * (ended - begun))):
        for language in outputs:
            passages[language] += (Passage(*fields) for fields in found[language.code])
        reached(part.start * SAMPLE_RATE_HZ + len(part.samples))
    if not any(passages.values()):
        log.warning(f"no speech was found in {Path(media.source).name}")
    for language, output in outputs.items():
        notices = CopyNotices(media.source, None, language)
        for passage in passages[language]:
            if passage.untranslated:
                notices.add(f"at {format_time(passage.times[0])}", CopiedSentence(passage.text))
        notices.log_total()
        layout = Layout(output.kind, language)
        output.file.write(layout.whole(passages[language]))
        if layout.cutter.hurried:
            log.info(
                f"the speech is too fast for the usual reading speed in {layout.cutter.hurried} of "
                f"the {language.name} cues"
            )
    return damage


def _parts(pieces: Iterator[Floats]) -> Iterator[Floats]:
    """Each ends in the quietest pause of its last fifth."""
    held, size, most = [np.zeros(0, np.float32)], 0, PART_SECONDS * SAMPLE_RATE_HZ
    for piece in pieces:
        held.append(piece)
        if (size := size + len(piece)) > most:
            samples, first = np.concatenate(held), most * 4 // 5
            tenths = np.square(samples[first:most]).reshape(-1, _TENTH).sum(axis=1)
            quietest = int(np.convolve(tenths, np.ones(_PAUSE_TENTHS), "valid").argmin())
            end = first + (quietest + _PAUSE_TENTHS // 2) * _TENTH
            held, size = [samples[end:].copy()], size - end
            yield samples[:end]
    yield np.concatenate(held)
