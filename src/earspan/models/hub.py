"""Downloads from the Hugging Face hub: the only code in the models package that uses a network."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import huggingface_hub
from huggingface_hub import constants
from huggingface_hub.errors import LocalEntryNotFoundError, RemoteEntryNotFoundError
from huggingface_hub.utils.tqdm import tqdm

from earspan.errors import ModelError, first_line
from earspan.models.description import POLICY_FILE
from earspan.models.reading import read_json, reading
from earspan.models.tokenizers import TOKENIZER_FILES

_SETTINGS = ("config.json", "generation_config.json", "tokenizer_config.json", *TOKENIZER_FILES)
_MAX_SHARDS = 1000
MAX_TIMEOUT_SECONDS = 600


class _Unseen(tqdm):
    """The small files need no progress bar."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options | {"disable": True})  # type: ignore[no-untyped-call]


def limit_timeouts() -> None:
    """Cap the hub client's timeouts, which it reads from the environment. A value that is meant as
    "no timeout", such as 1500000000 seconds, overflows the timeout argument of `epoll`."""
    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, MAX_TIMEOUT_SECONDS)
    constants.HF_HUB_DOWNLOAD_TIMEOUT = min(constants.HF_HUB_DOWNLOAD_TIMEOUT, MAX_TIMEOUT_SECONDS)


@contextmanager
def _downloading(name: str) -> Iterator[None]:
    limit_timeouts()
    # Its hints and retry notices would bury the one line that says what went wrong.
    logger = logging.getLogger("huggingface_hub")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        yield
    except ModelError:
        raise
    except Exception as error:  # the client passes on the errors of several HTTP libraries
        raise ModelError(f"cannot download {name}: {_explain(error)}") from error
    finally:
        logger.setLevel(level)


def download(name: str) -> Path:
    """The folder of the model's newest revision, named after it, in the hub's own cache."""
    with _downloading(name):
        settings = [*_SETTINGS, POLICY_FILE, "*.index.json"]
        folder = Path(
            huggingface_hub.snapshot_download(name, allow_patterns=settings, tqdm_class=_Unseen)
        )
        try:
            _download_weights(name, folder, "model.safetensors")
        except RemoteEntryNotFoundError:
            _download_weights(name, folder, "pytorch_model.bin")
        except LocalEntryNotFoundError:
            # The hub is unreachable, so only weights that are already on disk can be used.
            if not any(folder.glob("pytorch_model*.bin")):
                raise
            _download_weights(name, folder, "pytorch_model.bin")
    return folder


def downloaded(name: str) -> Path | None:
    """What `download` last gave, without asking the hub. None unless it is surely whole."""
    config = huggingface_hub.try_to_load_from_cache(name, "config.json")
    if not isinstance(config, str):
        return None
    folder = Path(config).parent
    needed = (TOKENIZER_FILES, ("model.safetensors", "pytorch_model.bin"))
    whole = all(any((folder / file).exists() for file in choices) for choices in needed)
    return folder if whole else None


def download_file(name: str, file: str) -> Path:
    """Only a first use asks the hub."""
    if isinstance(cached := huggingface_hub.try_to_load_from_cache(name, file), str):
        return Path(cached)
    with _downloading(Path(file).name.partition(".")[0]):
        return Path(huggingface_hub.hf_hub_download(name, file))


def _download_weights(name: str, folder: Path, weights: str) -> None:
    """File by file on this thread, where Ctrl-C stops it at once."""
    index = folder / f"{weights}.index.json"
    for file in shards_in(index) if index.exists() else [weights]:
        huggingface_hub.hf_hub_download(name, file, revision=folder.name)


def shards_in(index: Path) -> list[str]:
    """Only such files as a checkpoint is then read from."""
    stem, ending, *_ = index.name.split(".")
    with reading(index):
        files = sorted(set(read_json(index)["weight_map"].values()))
        fitting = (re.fullmatch(rf"{stem}[\w.-]{{0,100}}\.{ending}", file) for file in files)
        if not 0 < len(files) <= _MAX_SHARDS or not all(fitting):
            raise ValueError(f"it must list 1 to {_MAX_SHARDS:,} files named {stem}*.{ending}")
    return files


def _explain(error: BaseException) -> str:
    if constants.HF_HUB_OFFLINE:
        return (
            "offline mode is on, and the model is not in the cache; "
            "unset HF_HUB_OFFLINE and TRANSFORMERS_OFFLINE, or give a model folder"
        )
    for cause in (error, error.__cause__):
        status = getattr(getattr(cause, "response", None), "status_code", None)
        if status in (401, 403, 404):
            return (
                f"the hub has no such model or refuses it (HTTP {status}); "
                "check the name, or give a model folder"
            )
    if isinstance(error, LocalEntryNotFoundError) and error.__cause__:
        error = error.__cause__  # the network error; the wrapper's message is generic
    return f"{first_line(error)}; check the connection and free disk space, or give a model folder"
