import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import earspan
from earspan import Commit, SentenceEnd
from earspan.text.faithfulness.assessment import Calibration

T5 = "google-t5/t5-small"
WHISPER = "openai/whisper-base"
DEMO = Path(earspan.__file__).parent / "cli" / "demo.ogg"
DEMO_TEXT = DEMO.with_suffix(".txt").read_text(encoding="utf-8").strip()
SENTENCES = [
    "The committee will publish its final report on the new railway next spring.",
    "Thank you.",
    "Although it was raining, the children of Mrs. Featherstonehaugh played in the garden.",
    "Why did nobody tell the mayor?",
    "We measured the speed of every model on the same computer.",
]
EXAMPLE_POLICY = f"{Path(__file__).parents[1] / 'examples' / 'my_policy.py'}:Confident"
SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"
needs_shared_data = pytest.mark.skipif(not SHARED_DATA.exists(), reason="no ../shared/data")


def committed(events, language=None):
    return "".join(
        event.text
        for event in events
        if isinstance(event, Commit) and language in (None, event.language)
    )


def commits(events):
    return [event for event in events if isinstance(event, Commit)]


def sentence_ends(events, language):
    return sum(isinstance(event, SentenceEnd) and event.language == language for event in events)


def run(stream, pieces):
    return [event for piece in pieces for event in stream.feed(piece)] + stream.finish()


def disable_faithfulness_check(translator):
    """Return a copy of `translator` whose calibration lets every translation pass."""
    unchecked = translator.sharing()
    unchecked.directions = [replace(translator.directions[0], calibration=Calibration())]
    return unchecked


def word_by_word(text):
    return [word + " " for word in text.split(" ")]


def in_steps(samples, seconds=1.0):
    size = int(16_000 * seconds)
    return [samples[start : start + size] for start in range(0, len(samples), size)]


def example(name):
    file = Path(__file__).parents[1] / "examples" / f"{name}.py"
    done = subprocess.run(
        [sys.executable, "-Xutf8", file], capture_output=True, timeout=300, check=True
    )
    return [line.split() for line in done.stdout.decode().splitlines()]
