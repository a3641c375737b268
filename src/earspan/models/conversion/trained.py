"""The folders that `earspan train` writes. Their tensors already have the names of `Weights`."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from safetensors.numpy import save

from earspan.errors import ModelError
from earspan.models.conversion.checkpoint import Checkpoint
from earspan.models.conversion.checks import checked
from earspan.models.conversion.weights import Weights
from earspan.models.description import Description
from earspan.models.protocol import Floats
from earspan.saving import write_whole

FAMILY = "earspan"
FORMAT_VERSION = 1  # of config.json and the tensors' names; users keep these folders


@dataclass(frozen=True)
class Trained:
    description: Description
    tensors: dict[str, Floats]
    banned_tokens: list[int]
    gap_token: int
    files: dict[str, bytes]  # the tokenizer's, and any policy's

    def save(self, folder: Path) -> None:
        config = {
            "model_type": FAMILY,
            "version": FORMAT_VERSION,
            "description": asdict(self.description),
            "banned_tokens": self.banned_tokens,
            "gap_token": self.gap_token,
        }
        files = self.files | {"model.safetensors": save(self.tensors)}
        # The config comes last: a folder is not a model without it.
        for name, content in (files | {"config.json": json.dumps(config).encode()}).items():
            write_whole(folder / name, content)


@checked
def read_trained(checkpoint: Checkpoint) -> Weights:
    config = checkpoint.config
    if config["version"] > FORMAT_VERSION:
        raise ModelError(f"{checkpoint.folder} was trained by a newer Earspan; upgrade this one")
    description = Description(**config["description"])
    tensors: dict[str, str | Floats] = {name: name for name in checkpoint}
    tensors["output.embedding"] = f"{description.tables['output']}.embedding"
    banned = list(config["banned_tokens"])
    return Weights(description, checkpoint, tensors, banned, config["gap_token"])
