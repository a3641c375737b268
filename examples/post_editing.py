"""An editor rewrites a draft around phrases that it must hold, in whatever order they are given.

It is a toy, trained here in a minute on `toy_german.py`; the sentence shown is not in its data.
Needs the `train` extra.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

from toy_german import GOATS, write_corpus
from toy_grammar import TINY

from earspan import Translator
from earspan.training.settings import Settings
from earspan.training.trainer import train

with TemporaryDirectory() as folder:
    data, model = write_corpus(Path(folder, "data")), Path(folder, "restricted")
    train(Settings("restricted", data, "de", "en", model, **TINY))
    draft = "Wild goats play lots in winter"
    edits = Translator("de", "en", model).edits(GOATS, ["winter", "lot", "goats"], draft)
    print("source: ", GOATS)
    print("draft:  ", edits.draft)
    print("phrases:", " | ".join(edits.phrases))
    for number, text in enumerate(edits.rounds):
        print(f"round {number}:", text)
