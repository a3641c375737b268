"""T5 and Flan-T5."""

import numpy as np

from earspan.languages import LANGUAGES
from earspan.models.conversion.checkpoint import Checkpoint
from earspan.models.conversion.checks import checked
from earspan.models.conversion.weights import (
    Weights,
    attention_names,
    layer_names,
    middle_layer_heads,
    table_names,
)
from earspan.models.description import Description
from earspan.models.protocol import Floats
from earspan.models.tokenizers import load_tokenizer

_FIRST_SENTINEL = 32_099  # <extra_id_0>, which stood for a missing span in pretraining


@checked
def read_t5(checkpoint: Checkpoint) -> Weights:
    config = checkpoint.config
    tokenizer = load_tokenizer(checkpoint.folder)
    feed_forward = config.get("feed_forward_proj", "relu")
    gated = feed_forward.startswith("gated-")
    shared = checkpoint.first_of(
        "shared.weight", "encoder.embed_tokens.weight", "decoder.embed_tokens.weight"
    )
    tied = config.get("scale_decoder_outputs", config.get("tie_word_embeddings", True))
    stored = {
        "encoder": shared,
        "decoder": shared,
        "output": shared if tied else checkpoint.first_of("lm_head.weight", shared),
    }
    layers = {
        "encoder": config["num_layers"],
        "decoder": config.get("num_decoder_layers") or config["num_layers"],
    }
    description = Description(
        family="t5",
        width=config["d_model"],
        heads=config["num_heads"],
        head_width=config["d_kv"],
        encoder_layers=layers["encoder"],
        decoder_layers=layers["decoder"],
        norm="rms",
        norm_first=True,
        norm_epsilon=config.get("layer_norm_epsilon", 1e-6),
        activation="gelu_new" if feed_forward == "gated-gelu" else feed_forward.split("-")[-1],
        attention_scale=1.0,
        output_scale=config["d_model"] ** -0.5 if tied else 1.0,
        max_tokens=1024,
        start_token=config.get("decoder_start_token_id") or 0,
        end_token=config.get("eos_token_id", 1),
        alignment_heads=middle_layer_heads(layers["decoder"], config["num_heads"]),
        tags={
            f"en>{code}": tokenizer.encode(f"translate English to {LANGUAGES[code].name}:")
            for code in ("de", "fr", "ro")
        },
        tables=table_names(**stored),
    )
    tensors: dict[str, str | Floats] = {f"{use}.embedding": name for use, name in stored.items()}
    for stack, feed in (("encoder", "layer.1"), ("decoder", "layer.2")):
        parts = {
            **attention_names("self", "layer.0.SelfAttention"),
            **attention_names("cross", "layer.1.EncDecAttention"),
            "self.norm": "layer.0.layer_norm",
            "cross.norm": "layer.1.layer_norm",
            "feed.norm": f"{feed}.layer_norm",
            "feed.up": f"{feed}.DenseReluDense.{'wi_0' if gated else 'wi'}",
            "feed.gate": f"{feed}.DenseReluDense.wi_1",
            "feed.down": f"{feed}.DenseReluDense.wo",
        }
        tensors |= layer_names(stack, layers[stack], f"{stack}.block", parts)
        tensors[f"{stack}.norm.weight"] = f"{stack}.final_layer_norm.weight"
        buckets = f"{stack}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"
        if checkpoint.shape(buckets)[1:] != (description.heads,):  # each distance copies a row
            raise ValueError(f"{buckets} is not for {description.heads} heads")
        tensors[f"{stack}.distances"] = _bias_by_distance(
            checkpoint[buckets],
            config.get("relative_attention_max_distance", 128),
            both_ways=stack == "encoder",
        )
    textless = [
        token
        for token in range(config["vocab_size"])
        if not (piece := tokenizer.piece(token)) or piece.startswith(b"<extra_id_")
    ]
    gap = max((one for one in textless if one <= _FIRST_SENTINEL), default=description.start_token)
    return Weights(description, checkpoint, tensors, [description.start_token, *textless], gap)


def _bias_by_distance(by_bucket: Floats, reach: int, *, both_ways: bool) -> Floats:
    """Near distances have a bucket each, and far ones share buckets on a log scale."""
    distance = np.arange(-reach, reach + 1)
    buckets = len(by_bucket) // 2 if both_ways else len(by_bucket)
    size = np.abs(distance) if both_ways else np.maximum(-distance, 0)
    exact = buckets // 2
    share = np.log(np.maximum(size, 1) / exact) / np.log(reach / exact)
    far = np.minimum(exact + (share * (buckets - exact) + 1e-6).astype(int), buckets - 1)
    bucket = np.where(size < exact, size, far) + buckets * (both_ways & (distance > 0))
    return np.asarray(by_bucket[bucket])
