"""Marian, the family of the OPUS-MT models."""

from earspan.models.conversion.checkpoint import Checkpoint
from earspan.models.conversion.checks import checked
from earspan.models.conversion.weights import (
    Weights,
    bart_layout,
    bart_names,
    middle_layer_heads,
    sinusoids,
    table_names,
)
from earspan.models.description import Description

_POSITIONS = 1024


@checked
def read_marian(checkpoint: Checkpoint) -> Weights:
    config = checkpoint.config
    width, heads = config["d_model"], config["decoder_attention_heads"]
    names = ["model.encoder.embed_tokens.weight", "model.decoder.embed_tokens.weight"]
    if config.get("share_encoder_decoder_embeddings", True):
        names = [checkpoint.first_of("model.shared.weight", *names, "lm_head.weight")] * 2
    tied = config.get("tie_word_embeddings", True)
    output = checkpoint.first_of(names[1], "lm_head.weight") if tied else "lm_head.weight"
    stored = {"encoder": names[0], "decoder": output if tied else names[1], "output": output}
    labels = checkpoint.read_json("tokenizer_config.json")
    description = Description(
        family="marian",
        **bart_layout(config),
        norm_first=False,
        embedding_scale=width**0.5 if config.get("scale_embedding") else 1.0,
        max_tokens=_POSITIONS,
        start_token=config["decoder_start_token_id"],
        end_token=config["eos_token_id"],
        alignment_heads=middle_layer_heads(config["decoder_layers"], heads),
        tags={
            piece[2:-2]: [token]
            for piece, token in checkpoint.read_json("vocab.json").items()
            if piece.startswith(">>") and piece.endswith("<<")
        },
        languages=[labels.get("source_lang") or "", labels.get("target_lang") or ""],
        tables=table_names(**stored),
    )
    tensors = bart_names(description)
    tensors |= {f"{use}.embedding": name for use, name in stored.items()}
    tensors["encoder.positions"] = tensors["decoder.positions"] = sinusoids(_POSITIONS, width)
    tensors["output.bias"] = "final_logits_bias"
    vocabulary = checkpoint.read_json("target_vocab.json") or checkpoint.read_json("vocab.json")
    banned = [description.start_token, vocabulary["<unk>"]]
    return Weights(
        description, checkpoint, tensors, banned, checkpoint.read_json("vocab.json")["<unk>"]
    )
