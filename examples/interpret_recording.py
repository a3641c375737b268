"""Prints an English recording's German translation, each piece with the second it was ready.

python examples/interpret_recording.py talk.mp3
"""

import sys

from earspan import Commit, Event, Interpreter
from earspan.speech.media import Media


def show(events: list[Event]) -> None:
    for event in events:
        if isinstance(event, Commit) and not event.transcript:
            print(f"{event.read:6.1f} s  {event.text}")


stream = Interpreter("en", ["de"]).stream(lag=2.5)
for samples in Media(sys.argv[1]):
    show(stream.feed(samples))
show(stream.finish())
