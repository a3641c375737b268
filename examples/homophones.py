"""有 ("there are") is misheard as 又 ("again"). That derails a plain model, and not a phonetic one.

Both are toys, trained here in a minute each on `toy_grammar.py`; neither sentence shown is in their
data, and neither model is trained with noise. Needs the `train` extra.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

from toy_grammar import MISHEARD, REPORT, TINY, write_corpus

from earspan import Translator
from earspan.training.settings import Settings
from earspan.training.trainer import train

with TemporaryDirectory() as folder:
    data = write_corpus(Path(folder, "data"))
    for name, sound in (("plain", 0), ("phonetic", 0.95)):
        model = Path(folder, name)
        train(Settings("transformer", data, "zh", "en", model, phonetic=sound, **TINY))
        translator = Translator("zh", "en", model)
        for sentence in (REPORT, MISHEARD):
            print(f"{name:<9} {sentence}   {translator.translate(sentence)}")
