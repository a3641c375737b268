"""A checkpoint's tensors under the names that all families share.

{stack}.{layer}.{self|cross}.{query|key|value|out|norm}.{weight|bias}
{stack}.{layer}.feed.{up|gate|down|norm}.{weight|bias}
{stack}.norm.{weight|bias}      after the last layer
{stack}.positions               [positions, width], added to the input
{stack}.distances               [2 x reach + 1, heads], attention bias by key minus query
{stack}.embedding, output.embedding, output.bias
encoder.mel, encoder.conv{1|2}.{weight|bias}
planner.decoder..., planner.shared.embedding    a chunk decoder
phrases.segments, phrases.gate.{weight|bias}, phrases.{delete|insert}    LeCA, and an editor
slots.embedding                 [(chunks + 1) x the largest size, width], each place of each chunk
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from earspan.models.conversion.checkpoint import Checkpoint
from earspan.models.description import Description
from earspan.models.protocol import Floats


@dataclass(frozen=True)
class Weights:
    description: Description
    checkpoint: Checkpoint
    tensors: dict[str, str | Floats]  # a name in the checkpoint, or a computed array
    banned_tokens: list[int]  # never proposed by the output layer
    gap_token: int = 0  # a source token that no text has, and can stand for what is not yet said

    def __contains__(self, name: str) -> bool:
        tensor = self.tensors.get(name)
        return tensor in self.checkpoint if isinstance(tensor, str) else tensor is not None

    def __getitem__(self, name: str) -> Floats:
        tensor = self.tensors[name]
        array = self.checkpoint[tensor] if isinstance(tensor, str) else tensor
        return array.astype(np.float32, copy=False)

    def shape(self, name: str) -> tuple[int, ...]:
        tensor = self.tensors[name]
        return self.checkpoint.shape(tensor) if isinstance(tensor, str) else tensor.shape


def layer_names(stack: str, layers: int, prefix: str, parts: dict[str, str]) -> dict[str, str]:
    """Maps our `parts` to a family's, whose layers are numbered after `prefix`."""
    return {
        f"{stack}.{layer}.{ours}.{kind}": f"{prefix}.{layer}.{theirs}.{kind}"
        for layer in range(layers)
        for ours, theirs in parts.items()
        for kind in ("weight", "bias")
    }


def attention_names(block: str, prefix: str, suffix: str = "", out: str = "o") -> dict[str, str]:
    parts = {"query": "q", "key": "k", "value": "v", "out": out}
    return {f"{block}.{ours}": f"{prefix}.{theirs}{suffix}" for ours, theirs in parts.items()}


def bart_layout(config: dict[str, Any]) -> dict[str, Any]:
    """The fields of a `Description` that Marian and Whisper configure alike."""
    width, heads = config["d_model"], config["decoder_attention_heads"]
    if config.get("encoder_attention_heads", heads) != heads:  # no shape would show it
        raise ValueError("its encoder and decoder differ in their number of heads")
    return {
        "width": width,
        "heads": heads,
        "head_width": width // heads,
        "encoder_layers": config["encoder_layers"],
        "decoder_layers": config["decoder_layers"],
        "norm": "layer",
        "norm_epsilon": 1e-5,
        "activation": config.get("activation_function", "gelu"),
        "attention_scale": (width // heads) ** -0.5,
    }


def bart_names(description: Description) -> dict[str, str | Floats]:
    """The layer names that Marian and Whisper share."""
    parts = {
        **attention_names("self", "self_attn", "_proj", "out"),
        **attention_names("cross", "encoder_attn", "_proj", "out"),
        "self.norm": "self_attn_layer_norm",
        "cross.norm": "encoder_attn_layer_norm",
        "feed.norm": "final_layer_norm",
        "feed.up": "fc1",
        "feed.down": "fc2",
    }
    return {
        **layer_names("encoder", description.encoder_layers, "model.encoder.layers", parts),
        **layer_names("decoder", description.decoder_layers, "model.decoder.layers", parts),
    }


def table_names(**stored: str) -> dict[str, str]:
    """Names each embedding table after its first use, so that tied uses share one file."""
    first_use = {name: use for use, name in reversed(stored.items())}
    return {use: first_use[name] for use, name in stored.items()}


def sinusoids(positions: int, width: int) -> Floats:
    angles = np.outer(np.arange(positions), 10_000 ** (-np.arange(0, width, 2) / width))
    return np.hstack([np.sin(angles), np.cos(angles)]).astype(np.float32)


def middle_layer_heads(layers: int, heads: int) -> list[list[int]]:
    """AlignAtt's choice for a model that names no alignment heads: layer 4 of 6."""
    return [[layers // 2, head] for head in range(heads)]
