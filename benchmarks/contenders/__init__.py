"""The systems under test. Each module is imported only by a worker process of its own.

A contender is a function that loads a system and returns the function to be timed.
"""

from typing import TypedDict

T5 = "google-t5/t5-small"
WHISPER = "openai/whisper-base"
SAMPLE_RATE = 16_000

# Committed pieces of text, each with how much had been fed by then, in source words or seconds.
Commits = list[tuple[str, float]]


class Interpretation(TypedDict):
    transcript: Commits
    translation: Commits
