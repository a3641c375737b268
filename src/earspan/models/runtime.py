"""The model protocol on the CPU."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from earspan.models.decoder import Decoder
from earspan.models.description import POLICY_FILE
from earspan.models.encoders import SpeechEncoder, TextEncoder
from earspan.models.parts import Parts
from earspan.models.protocol import Floats, Model, ModelInput, Rows
from earspan.models.rows import CpuRows
from earspan.models.tokenizers import load_tokenizer


class CpuModel:
    def __init__(self, folder: Path, threads: int) -> None:
        self.parts = parts = Parts(folder, threads)
        self.description, self.tokenizer = parts.description, load_tokenizer(folder)
        self.encoder = SpeechEncoder(parts) if self.description.mel_bins else TextEncoder(parts)
        self.decoder = Decoder(parts)
        learned = folder / POLICY_FILE
        self.policy_weights: dict[str, Floats] = load_file(learned) if learned.exists() else {}
        self.members: dict[int, Model] = {}

    def embed(self, tokens: Sequence[int]) -> Floats:
        return self.parts.tables["output"][np.asarray(tokens, np.int64)]

    def encode(self, sources: Sequence[ModelInput]) -> Rows:
        return CpuRows(self.decoder, self.encoder.encode(sources))
