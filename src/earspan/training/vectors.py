"""fastText vectors (Bojanowski et al. 2017) of a corpus's target words."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from earspan.saving import replacing

_WIDTH = 100
_WORDS_TO_READ, _MAX_EPOCHS = 4_000_000, 30


def train_vectors(lines: Sequence[Sequence[str]], path: Path) -> None:
    import fasttext  # only one recipe needs it

    with TemporaryDirectory() as folder:
        corpus = Path(folder, "words.txt")
        corpus.write_text("".join(" ".join(line) + "\n" for line in lines), encoding="utf-8")
        found = fasttext.train_unsupervised(
            str(corpus),
            dim=_WIDTH,
            minCount=1,
            bucket=200_000,
            t=1e-3,  # words that are commoner than this are thinned out
            epoch=min(_WORDS_TO_READ // sum(map(len, lines)) + 1, _MAX_EPOCHS),
            thread=1,  # so that a run repeats
            verbose=0,
        )
    with replacing(path) as file:
        print(len(found.words), _WIDTH, file=file)
        for word in found.words:
            print(word, *(f"{value:.4f}" for value in found[word].tolist()), file=file)
