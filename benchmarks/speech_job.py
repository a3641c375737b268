"""Recognition and translation, English to German: live without sleeping, and of a recording."""

import sys
import tempfile
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

import lineup
from corpora import Recording, load_recordings, write_samples
from launch import Contender, Launcher, Measurement
from report import Row, Table, comparison
from scoring import chrf, joined, word_delays, word_error_rate

WARM_UP_SECONDS = 4


def live_speech(launcher: Launcher, arguments: Namespace) -> Iterator[Table]:
    return _compared("Live speech", lineup.SPEECH, launcher, arguments)


def subtitles(launcher: Launcher, arguments: Namespace) -> Iterator[Table]:
    return _compared("Subtitles", lineup.SUBTITLES, launcher, arguments)


def _compared(
    title: str, contenders: list[Contender], launcher: Launcher, arguments: Namespace
) -> Iterator[Table]:
    for name in arguments.speech_sets:
        recordings = load_recordings(arguments.data, name, arguments.speech_seconds)
        if not recordings:
            print(f"Skipping {name}: no English segment ends early enough", file=sys.stderr)
            continue
        measurements = _measure(launcher, contenders, recordings)
        seconds = sum(recording.seconds for recording in recordings)
        words = sum(len(recording.transcript.split()) for recording in recordings)
        yield comparison(
            f"{title}: {name}",
            f"Recordings: {len(recordings)}, with {seconds:,.0f} s of audio and {words:,} words",
            measurements,
            ("CPU s an audio s", seconds),
            [_score(measurement, recordings) for measurement in measurements],
        )


def _measure(
    launcher: Launcher, contenders: list[Contender], recordings: list[Recording]
) -> list[Measurement]:
    with tempfile.TemporaryDirectory() as folder:
        warm_up = write_samples(recordings[0].audio, WARM_UP_SECONDS, Path(folder, "warm-up"))
        inputs = [
            write_samples(recording.audio, recording.seconds, Path(folder, str(index)))
            for index, recording in enumerate(recordings)
        ]
        return launcher.measure(contenders, inputs, warm_up)


def _score(measurement: Measurement, recordings: list[Recording]) -> Row:
    transcripts = [output["transcript"] for output in measurement.outputs]
    wer = word_error_rate(list(map(joined, transcripts)), [r.transcript for r in recordings])
    if measurement.contender == lineup.OFFLINE_SPEECH:
        return {"WER": wer, "chrF": None, "Word delay s": None}
    # chrF takes each recording as one segment, since live output has its own sentence breaks.
    translations = [joined(output["translation"]) for output in measurement.outputs]
    references = [recording.reference for recording in recordings]
    delays = [
        delay
        for transcript, recording in zip(transcripts, recordings, strict=True)
        for delay in word_delays(transcript, recording.word_ends)
    ]
    return {
        "WER": wer,
        "chrF": chrf(translations, references) if all(references) else None,
        "Word delay s": fmean(delays)
        if delays and measurement.contender in lineup.SPEECH
        else None,
    }
