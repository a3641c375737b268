"""The model that a run starts from: a new one with its own vocabulary, or an existing one."""

import io
import math
import string
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import regex
from sentencepiece import SentencePieceProcessor, SentencePieceTrainer

from earspan.errors import InputError, LanguageError
from earspan.languages import UNSPACED, Language
from earspan.models import catalogue, hub, store
from earspan.models.conversion.convert import read_weights
from earspan.models.conversion.trained import FAMILY, Trained
from earspan.models.conversion.weights import middle_layer_heads, sinusoids
from earspan.models.description import Description
from earspan.models.protocol import Floats, Tokenizer
from earspan.models.tags import translation_tag
from earspan.models.tokenizers import TOKENIZER_FILES, load_tokenizer
from earspan.training.corpus import Pair
from earspan.training.settings import HEAD_WIDTH, Settings

_UNKNOWN, _START, _END, _READ = range(4)
_POSITIONS = 1024
_VOCABULARY_PAIRS = 1_000_000  # at most, evenly spread
_UNSPACED_LETTER = regex.compile(rf"[{UNSPACED}]")


def tokenizer_of(model: Trained) -> Tokenizer:
    with TemporaryDirectory() as folder:
        for name, content in model.files.items():
            Path(folder, name).write_bytes(content)
        return load_tokenizer(Path(folder))


def with_named_start(settings: Settings) -> Settings:
    """Names the model to start from in full, so that a resumed run can tell if it is another."""
    if not settings.init and settings.recipe != "adapt":
        return settings
    first, *second = catalogue.route(*settings.languages, settings.init or None)
    if second:
        raise LanguageError("these languages have no model of their own; name one with --init")
    return replace(settings, init=store.locate(first.model)[0])


def existing_model(name: str | Path, source: Language, target: Language) -> Trained:
    """Any model that translates this pair. The copy serves that pair alone."""
    label, folder = store.locate(name)
    folder = folder or hub.download(label)
    weights = read_weights(folder, label)
    tag = translation_tag(replace(weights.description, name=label), source, target)
    tables = [f"{table}.embedding" for table in weights.description.tables.values()]
    tensors = {
        name: np.ascontiguousarray(weights[name])
        for name in weights.tensors
        if name in weights
        and (name in tables or not name.endswith(".embedding"))
        and not regex.match(r"encoder\.\d+\.cross", name)  # T5 numbers its blocks alike
    }
    if weights.description.chunk_layers:
        raise InputError(
            f"{label} fills chunks, and cannot be trained further; "
            "give --init the model that it started from"
        )
    tags = {f"{source.code}>{target.code}": tag}
    description = replace(weights.description, family=FAMILY, tags=tags, languages=[])
    files = {one: (folder / one).read_bytes() for one in TOKENIZER_FILES if (folder / one).exists()}
    return Trained(description, tensors, weights.banned_tokens, weights.gap_token, files)


def new_model(settings: Settings, pairs: Sequence[Pair]) -> Trained:
    source, target = settings.languages
    vocabulary = _train_vocabulary(pairs, settings.vocabulary)
    width, layers = settings.width or 256, settings.layers or 3
    description = Description(
        family=FAMILY,
        width=width,
        heads=width // HEAD_WIDTH,
        head_width=HEAD_WIDTH,
        encoder_layers=layers,
        decoder_layers=layers,
        norm="layer",
        norm_first=True,
        norm_epsilon=1e-5,
        activation="relu",
        attention_scale=HEAD_WIDTH**-0.5,
        embedding_scale=width**0.5,
        max_tokens=_POSITIONS,
        start_token=_START,
        end_token=_END,
        alignment_heads=middle_layer_heads(layers, width // HEAD_WIDTH),
        tags={f"{source.code}>{target.code}": []},
        tables=dict.fromkeys(("encoder", "decoder", "output"), "shared"),
    )
    size = SentencePieceProcessor(model_proto=vocabulary).get_piece_size()
    tensors = _random_tensors(description, size, np.random.default_rng(settings.seed))
    banned = [_UNKNOWN, _START, _READ]
    return Trained(description, tensors, banned, _READ, {"spiece.model": vocabulary})


def _train_vocabulary(pairs: Sequence[Pair], size: int | None) -> bytes:
    """One for both languages. In a script without spaces, each letter is a piece, so that a longer
    source never changes the pieces that were read."""
    lines = [line for pair in pairs[:: len(pairs) // _VOCABULARY_PAIRS + 1] for line in pair]
    letters = Counter(letter for line in lines for letter in _UNSPACED_LETTER.findall(line))
    lines = [_UNSPACED_LETTER.sub(" ", line) for line in lines] if letters else lines
    lines.append(" ".join(string.printable.strip()))  # the gate must be able to force these
    others = len(set("".join(lines))) + _READ + 2
    words = sum(len(line.split()) for line in lines)
    pieces = max(min(round(7 * math.sqrt(words)), 32_000), 2 * others) + len(letters)
    if size and size < others + len(letters):
        raise InputError(f"the text has {others + len(letters):,} letters; raise --vocabulary")
    model = io.BytesIO()
    SentencePieceTrainer.train(
        sentence_iterator=iter(lines),
        model_writer=model,
        model_type="bpe",
        vocab_size=size or pieces,
        hard_vocab_limit=False,
        character_coverage=1.0,
        normalization_rule_name="identity",  # the default would rewrite Chinese punctuation
        control_symbols=["<read>"],
        user_defined_symbols=[letter for letter, _ in letters.most_common()],
        num_threads=1,
        minloglevel=2,
    )
    return model.getvalue()


def _random_tensors(
    model: Description, size: int, random: np.random.Generator
) -> dict[str, Floats]:
    width, inner = model.width, 2 * model.width
    tensors: dict[str, Floats] = {}

    def matrix(name: str, outputs: int, inputs: int, gain: float = 1) -> None:
        tensors[name] = random.normal(0, gain * inputs**-0.5, (outputs, inputs)).astype(np.float32)

    def norm(name: str) -> None:
        tensors[f"{name}.weight"] = np.ones(width, np.float32)
        tensors[f"{name}.bias"] = np.zeros(width, np.float32)

    matrix("shared.embedding", size, width, 0.5)
    for stack, blocks in (("encoder", ["self"]), ("decoder", ["self", "cross"])):
        tensors[f"{stack}.positions"] = sinusoids(_POSITIONS, width)
        norm(f"{stack}.norm")
        for layer in (f"{stack}.{number}" for number in range(model.encoder_layers)):
            for block in [*blocks, "feed"]:
                norm(f"{layer}.{block}.norm")
            for block in blocks:
                for part in ("query", "key", "value", "out"):
                    matrix(f"{layer}.{block}.{part}.weight", width, width, 0.6)
            matrix(f"{layer}.feed.up.weight", inner, width, 0.6)
            matrix(f"{layer}.feed.down.weight", width, inner, 0.6)
    return tensors
