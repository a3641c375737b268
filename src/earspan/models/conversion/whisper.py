"""Whisper."""

import numpy as np

from earspan.models.audio import FFT_SAMPLES, SAMPLE_RATE_HZ
from earspan.models.conversion.checkpoint import Checkpoint
from earspan.models.conversion.checks import checked
from earspan.models.conversion.weights import Weights, bart_layout, bart_names
from earspan.models.description import Description
from earspan.models.protocol import Floats
from earspan.models.tokenizers import load_tokenizer

_FIRST_MULTILINGUAL_SIZE = 51_865
_GENERATION = ("is_multilingual", "alignment_heads", "suppress_tokens")


@checked
def read_whisper(checkpoint: Checkpoint) -> Weights:
    generation = checkpoint.read_json("generation_config.json")
    config = checkpoint.config | {key: generation[key] for key in _GENERATION if key in generation}
    heads = config["decoder_attention_heads"]
    load_tokenizer(checkpoint.folder)
    tags = {
        token["content"][2:-2]: [token["id"]]
        for token in checkpoint.read_json("tokenizer.json")["added_tokens"]
        if token["content"][2:-2].isalpha()
    }
    (start,), (end,) = tags["startoftranscript"], tags["endoftext"]
    multilingual = config.get("is_multilingual", config["vocab_size"] >= _FIRST_MULTILINGUAL_SIZE)
    description = Description(
        family="whisper",
        **bart_layout(config),
        norm_first=True,
        mel_bins=config["num_mel_bins"],
        max_tokens=config["max_target_positions"],
        start_token=start,
        end_token=end,
        alignment_heads=[
            pair  # distilled models often keep their teacher's list
            for pair in config.get("alignment_heads") or []
            if pair[0] < config["decoder_layers"] and pair[1] < heads
        ],
        tags=tags,
        languages=[] if multilingual else ["en", "en"],
        tables={"decoder": "decoder", "output": "decoder"},
    )
    embedding = checkpoint.first_of("model.decoder.embed_tokens.weight", "proj_out.weight")
    tensors = bart_names(description)
    tensors["decoder.embedding"] = tensors["output.embedding"] = embedding
    tensors["encoder.mel"] = _mel_filters(description.mel_bins)
    for kind in ("weight", "bias"):
        tensors |= {f"encoder.conv{n}.{kind}": f"model.encoder.conv{n}.{kind}" for n in (1, 2)}
        for stack in ("encoder", "decoder"):
            tensors[f"{stack}.norm.{kind}"] = f"model.{stack}.layer_norm.{kind}"
            tensors[f"{stack}.positions"] = f"model.{stack}.embed_positions.weight"
    # The publisher's list holds the symbols of captions such as "[Music]"; the rest is control.
    banned = [*(config.get("suppress_tokens") or []), *range(max(end, 0) + 1, config["vocab_size"])]
    return Weights(description, checkpoint, tensors, banned)


def _mel_filters(bins: int) -> Floats:
    """Slaney's triangles [frequencies, bins], on a scale linear to 1 kHz (15 mel), then log."""
    log_step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(SAMPLE_RATE_HZ / 2000) / log_step, bins + 2)
    edges_hz = np.where(mels < 15, mels * 1000 / 15, 1000 * np.exp((mels - 15) * log_step))
    frequencies = np.fft.rfftfreq(FFT_SAMPLES, 1 / SAMPLE_RATE_HZ)
    triangles = [np.interp(frequencies, edges_hz[n : n + 3], [0, 1, 0]) for n in range(bins)]
    return np.asarray(np.stack(triangles, axis=1) * 2 / (edges_hz[2:] - edges_hz[:-2]), np.float32)
