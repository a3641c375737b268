"""A wait-2 model says "meets" four words before it reads the verb.

It is a toy, trained here in a minute on `toy_grammar.py`; the sentence shown is not in its data.
Needs the `train` extra.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

from toy_grammar import MEETING, TINY, write_corpus

from earspan import Commit, Translator
from earspan.training.settings import Settings
from earspan.training.trainer import train

with TemporaryDirectory() as folder:
    data, model = write_corpus(Path(folder, "data")), Path(folder, "wait-2")
    train(Settings("wait-k", data, "zh", "en", model, k=2, **TINY))
    stream = Translator("zh", "en", model).stream()  # with the policy that it was trained for
    *words, last = MEETING.split()
    for word in [*words, last]:
        events = stream.feed(word) + stream.finish() if word == last else stream.feed(word + " ")
        print(word, "\t", "".join(event.text for event in events if isinstance(event, Commit)))
