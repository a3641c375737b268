"""A folder of wait-k models, which runs as one model."""

import re
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from earspan.errors import ModelError
from earspan.models.protocol import Floats, Model, ModelInput, Rows
from earspan.models.reading import read_json

_WAIT_K = re.compile(r"wait-(\d+)(:.*)?")


def member_folders(name: str | Path) -> list[Path]:
    """Empty unless `name` is a folder of models. Any other parent of models is refused here,
    before all of them are converted."""
    folder = Path(name).expanduser()
    if not str(name) or not folder.is_dir() or (folder / "config.json").exists():
        return []
    members = sorted(config.parent for config in folder.glob("*/config.json"))
    if members and not any(map(_waits, members)):
        names = textwrap.shorten(", ".join(member.name for member in members), 200)
        raise ModelError(f"{name} is not a model, but holds {names}; give one such as {members[0]}")
    return members


def _waits(folder: Path) -> bool:
    description = read_json(folder / "config.json").get("description")
    return isinstance(description, dict) and bool(_WAIT_K.fullmatch(str(description.get("policy"))))


class ModelSet:
    """Streams ask the member for their present lag. All else goes to the one with the largest k."""

    def __init__(self, name: str, models: Mapping[Path, Model]) -> None:
        self.members: dict[int, Model] = {}
        for folder, model in models.items():
            trained_for = _WAIT_K.fullmatch(model.description.policy)
            if not trained_for or int(trained_for[1]) in self.members:
                raise ModelError(
                    f"{name} holds several models, and {folder.name} is no wait-k model with a k "
                    "of its own; give one model's folder, or a folder of wait-k models"
                )
            self.members[int(trained_for[1])] = model
        kinds = {
            (*model.description.tags, *map(Path.read_bytes, folder.glob("spiece.model"))): folder
            for folder, model in models.items()
        }
        if len(kinds) > 1:
            one, other, *_ = kinds.values()
            raise ModelError(
                f"{one} and {other} differ in their languages or vocabularies; "
                "train all of a set's models with the same --init"
            )
        self._widest = widest = self.members[max(self.members)]
        self.description = replace(widest.description, name=name, policy="confidence")
        self.tokenizer, self.policy_weights = widest.tokenizer, widest.policy_weights

    def encode(self, sources: Sequence[ModelInput]) -> Rows:
        return self._widest.encode(sources)

    def embed(self, tokens: Sequence[int]) -> Floats:
        return self._widest.embed(tokens)
