"""The small description that drives conversion and both runtimes."""

import json
import math
import os
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Literal

import platformdirs

FORMAT_VERSION = 3  # of a converted model's folder; raise it when its files change
POLICY_FILE = "policy.safetensors"  # weights that a model's policy has learned, if any
WEIGHTS_FILE = "packed.safetensors"  # in a converted folder
EDITOR_FOLDER, VECTORS_FILE = "editor", "vectors.vec"  # beside a model from `train restricted`
PLANNER = "planner"  # starts the names of a chunk decoder's tensors
_MAX_GROWTH = 3  # output tokens for each source token
Precision = Literal["int8", "float32"]


def cache_root() -> Path:
    return Path(os.environ.get("EARSPAN_CACHE") or platformdirs.user_cache_dir("earspan"))


@dataclass(frozen=True, kw_only=True)
class Description:
    family: str
    width: int
    heads: int
    head_width: int
    encoder_layers: int
    decoder_layers: int
    norm: Literal["rms", "layer"]
    norm_first: bool
    norm_epsilon: float
    activation: str
    attention_scale: float
    embedding_scale: float = 1.0
    output_scale: float = 1.0
    mel_bins: int = 0  # above 0, the encoder takes audio
    max_tokens: int  # that a decoder row can hold
    start_token: int
    end_token: int
    alignment_heads: list[list[int]]  # [layer, head] pairs whose cross-attention tracks the source
    tags: dict[str, list[int]]  # prompts and control tokens, by name
    languages: list[str] = field(default_factory=list)  # source and target, where it names them
    tables: dict[str, str]  # the embedding table of the encoder, the decoder and the output
    # The next four are for models that were trained on prefixes.
    causal: bool = False  # a source token is encoded without the later ones
    open_end: list[int] | None = None  # what follows an unfinished source, if not the end token
    word_ratio: float = 1.0  # target words for each source word
    policy: str = ""  # the name of the one it was trained for
    # The next three are for models that write several tokens at once.
    group: int = 1  # tokens that a step writes
    chunk_layers: int = 0  # above 0, a decoder of its own plans chunks, and one pass fills them
    chunks: dict[str, int] = field(default_factory=dict)  # sizes by name; the ids start at 1
    # The next two are for models that take required phrases.
    separator: int | None = None  # the token before each phrase in the encoder's input
    edits: bool = False  # the decoder deletes and inserts
    name: str = ""
    revision: str = ""
    precision: Precision = "int8"

    @property
    def parallel(self) -> bool:
        return self.group > 1 or not self.stepwise

    @property
    def stepwise(self) -> bool:
        """Whether the decoder goes from left to right."""
        return not (self.chunk_layers or self.edits)

    @property
    def points(self) -> bool:
        return self.separator is not None and not self.edits

    @property
    def shown_heads(self) -> list[list[int]]:
        """The alignment heads or, where it names none, all heads of the later layers."""
        layers = range(self.decoder_layers // 2, self.decoder_layers)
        return self.alignment_heads or [[at, head] for at in layers for head in range(self.heads)]

    def of_planner(self) -> Description:
        """The chunk decoder as a model of its own. Chunk 0 starts and ends a plan."""
        return replace(
            self,
            encoder_layers=0,
            decoder_layers=self.chunk_layers,
            start_token=0,
            end_token=0,
            tables=dict.fromkeys(("decoder", "output"), "shared"),
            chunk_layers=0,
            chunks={},
        )

    def token_limit(self, source_tokens: int) -> int:
        """Of the output for a source of this length."""
        return _MAX_GROWTH * source_tokens + 10

    def guessed_words(self, read: int) -> int:
        """How far a model that was trained on prefixes goes, after so many source words."""
        return math.ceil(max(self.word_ratio, 1) * read)

    def save(self, folder: Path) -> None:
        (folder / "model.json").write_text(json.dumps(asdict(self)), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> Description:
        return cls(**json.loads((folder / "model.json").read_bytes()))
