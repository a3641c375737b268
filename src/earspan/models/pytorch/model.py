"""A checkpoint, opened on a PyTorch device."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import load_file

from earspan.errors import ModelError
from earspan.models import audio
from earspan.models.conversion.convert import read_weights
from earspan.models.description import POLICY_FILE, Precision
from earspan.models.encoders import token_ids
from earspan.models.protocol import Floats, Growing, Model, ModelInput, Rows
from earspan.models.pytorch.devices import has_bfloat16, using
from earspan.models.pytorch.fused import FusedNetwork
from earspan.models.pytorch.rows import TorchRows
from earspan.models.pytorch.stage import Stage
from earspan.models.tokenizers import load_tokenizer


class TorchModel:
    def __init__(
        self, folder: Path, device: torch.device, *, name: str, revision: str, precision: Precision
    ) -> None:
        weights = read_weights(folder, name)
        self.description = replace(
            weights.description, name=name, revision=revision, precision=precision
        )
        if self.description.parallel or self.description.points:
            raise ModelError(
                f"{name} writes in parallel, edits or points at phrases, which only the default "
                "runtime does; use the device cpu"
            )
        self.tokenizer = load_tokenizer(folder)
        learned = folder / POLICY_FILE
        self.policy_weights: dict[str, Floats] = load_file(learned) if learned.exists() else {}
        self.members: dict[int, Model] = {}
        self._output = weights["output.embedding"]  # policies ask for it on the host
        with using(device):
            lowered = precision != "float32" and has_bfloat16(device)
            dtype = torch.bfloat16 if lowered else torch.float32
            self._network, self._stage = FusedNetwork(weights, device, dtype), Stage(device, dtype)

    def embed(self, tokens: Sequence[int]) -> Floats:
        return self._output[np.asarray(tokens, np.int64)]

    def encode(self, sources: Sequence[ModelInput]) -> Rows:
        """A source that grows is encoded anew, which costs a GPU little."""
        if self.description.mel_bins:
            recordings = (one.samples if isinstance(one, Growing) else one for one in sources)
            spectra = [
                audio.encoder_input([np.asarray(one, np.float32)], 0)[0][0] for one in recordings
            ]
            rows = TorchRows(self._network, self._stage, [len(one) // 2 for one in spectra])
            rows.listen(spectra)
            return rows
        ids = token_ids(sources)
        rows = TorchRows(self._network, self._stage, list(map(len, ids)))
        rows.read(ids)
        return rows
