"""A SynST model words one sentence in two ways, as the chunks that it is given say.

It is a toy, trained here in a minute on `toy_german.py`; the sentence shown is not in its data.
Needs the `train` extra.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

from toy_german import CATS, write_corpus
from toy_grammar import TINY

from earspan import Translator
from earspan.training.settings import Settings
from earspan.training.trainer import train

with TemporaryDirectory() as folder:
    data, model = write_corpus(Path(folder, "data")), Path(folder, "synst")
    train(Settings("synst", data, "de", "en", model, trees=data / "trees.ptb", k=3, **TINY))
    translator = Translator("de", "en", model)
    print(CATS)
    for use in (None, "NP1 VP2", "NP1 VP3"):
        found = translator.chunks(CATS, use)
        print(f"{use or 'predicted':10}  {found.text:17} {found}")
