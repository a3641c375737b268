"""The models that the user has made a pair's default."""

import json
import os
from pathlib import Path

import platformdirs

from earspan.errors import ModelError
from earspan.saving import write_whole

FORMAT_VERSION = 1


def _file() -> Path:
    root = os.environ.get("EARSPAN_CONFIG") or platformdirs.user_config_dir("earspan")
    return Path(root, "models.json")


def load() -> dict[str, str]:
    """A hub name or an absolute path for each pair, such as `en>de`."""
    file = _file()
    if not file.exists():
        return {}
    try:
        stored = json.loads(file.read_bytes())
        if stored["version"] > FORMAT_VERSION:
            raise ModelError(f"{file} was written by a newer Earspan; upgrade this one")
        return {pair: str(name) for pair, name in stored["defaults"].items()}
    except ValueError, KeyError, TypeError, AttributeError:
        raise ModelError(f"{file} is damaged; delete it, and choose your models again") from None


def choose(pair: str, name: str | None) -> None:
    """With no `name`, the pair goes back to the catalogue's model."""
    from filelock import FileLock

    file = _file()
    file.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(file.with_suffix(".lock")):
        defaults = {key: value for key, value in (load() | {pair: name}).items() if value}
        stored = {"version": FORMAT_VERSION, "defaults": defaults}
        write_whole(file, json.dumps(stored, indent=1).encode())
