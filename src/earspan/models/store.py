"""The cache of converted models. A model appears in it whole or not at all."""

import hashlib
import logging
import os
import re
import shutil
import threading
import weakref
from collections.abc import Hashable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import get_args

from earspan.errors import InputError, ModelError, first_line
from earspan.models.checksums import verify_checksums, write_checksums
from earspan.models.description import FORMAT_VERSION, Description, Precision, cache_root
from earspan.models.protocol import Model
from earspan.models.reading import reading
from earspan.models.sets import ModelSet, member_folders

log = logging.getLogger("earspan")
_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")
_DEVICE = re.compile(r"cpu|torch-cpu|cuda(:[0-9]{1,3})?")
_MOST_THREADS = 12  # by default; the threads of a batch share the interpreter's lock
_loaded: weakref.WeakValueDictionary[Hashable, Model] = weakref.WeakValueDictionary()
_loading = threading.Lock()
if hasattr(os, "register_at_fork"):
    # A child process must not inherit the lock while another thread holds it.
    os.register_at_fork(
        before=_loading.acquire, after_in_parent=_loading.release, after_in_child=_loading.release
    )


def cache_folder() -> Path:
    return cache_root() / f"models-v{FORMAT_VERSION}"


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def thread_count(threads: int | None, most: int = _MOST_THREADS) -> int:
    """By default, one for each core that this process may use, up to `most`."""
    if threads is None:
        return min(most, usable_cores())
    if not isinstance(threads, int) or threads < 1:
        raise InputError(f"threads is {threads!r}; give a whole number, 1 or more")
    return threads


def load(
    name: str | Path,
    threads: int | None = None,
    precision: Precision = "int8",
    *,
    device: str = "cpu",
) -> Model:
    """The model with this hub name or folder. Callers who ask for the same one share it.

    On any `device` but `cpu`, PyTorch runs the checkpoint itself, with bf16 in place of int8.
    """
    threads = thread_count(threads)
    if not isinstance(device, str) or not _DEVICE.fullmatch(device):
        raise InputError(f"the device is {device!r}; give cpu, cuda or cuda:N")
    if folders := member_folders(name):
        members = {folder: load(folder, threads, precision, device=device) for folder in folders}
        return ModelSet(str(name), members)
    if device == "cpu":
        return _load_converted(name, threads, precision)
    return _load_checkpoint(name, threads, precision, device)


def _load_converted(name: str | Path, threads: int, precision: Precision) -> Model:
    from earspan.models.kernels.native import load_kernels
    from earspan.models.opening import open_model

    if model := _loaded.get((_find_conversion(name, precision), threads)):
        return model
    folder = fetch(name, precision)
    with _loading:
        load_kernels()  # first, since its failure is not the model's
        try:
            model = _loaded.get((folder, threads)) or open_model(folder, threads)
        except Exception as error:  # its files are read by several libraries
            raise ModelError(
                f"the cached copy of {name} is damaged ({first_line(error)}); "
                f"run `earspan models remove {name}` and try again"
            ) from error
        _loaded[folder, threads] = model
    return model


def _load_checkpoint(name: str | Path, threads: int, precision: Precision, device: str) -> Model:
    from earspan.models import hub

    try:
        from earspan.models.pytorch.devices import open_device
        from earspan.models.pytorch.model import TorchModel
    except (ImportError, OSError) as error:  # the second, if it lacks one of CUDA's libraries
        raise InputError(
            f"the device {device} needs PyTorch ({first_line(error)}); "
            "in a clone of Earspan, run pip install '.[gpu]'"
        ) from error
    found = open_device(device, threads)
    _check(precision)
    name, own = locate(name)
    source = own or hub.downloaded(name) or hub.download(name)
    revision = _fingerprint(own) if own else source.name
    key = name, revision, precision, found
    with _loading, _reading(source):
        model = _loaded[key] = _loaded.get(key) or TorchModel(
            source, found, name=name, revision=revision, precision=precision
        )
    return model


def fetch(name: str | Path, precision: Precision = "int8", *, update: bool = False) -> Path:
    """The converted model's folder, with verified checksums. A corrupt one is converted again.

    The hub is asked only with `update`, or if a conversion needs a checkpoint that is not on disk.
    """
    cached = _find_conversion(name, precision)
    name, source = locate(name)
    is_valid = cached is not None and verify_checksums(cached)
    if cached and is_valid and not update:
        return cached
    if cached and not is_valid:
        log.warning(f"the cached copy of {name} has wrong or no checksums; converting it again")
    if source:
        revision = _fingerprint(source)
    else:
        from earspan.models import hub

        source = hub.downloaded(name) if cached and not update else None
        if not (source and cached and source.name == cached.name):
            source = hub.download(name)
        revision = source.name
    directory = _home(name) / precision / revision
    if not (is_valid and directory == cached):
        with _reading(source):
            _convert(name, source, directory, precision)
    return directory


def _find_conversion(name: str | Path, precision: Precision) -> Path | None:
    """Return the model's current directory in the cache, unverified, or None if it has none."""
    _check(precision)
    name, source = locate(name)
    revisions = _revisions(_home(name) / precision)
    if source:
        fingerprint = _fingerprint(source)
        revisions = [directory for directory in revisions if directory.name == fingerprint]
    return revisions[0] if revisions else None


def cached_models() -> list[tuple[Description, int]]:
    """Each converted model with its size in bytes."""
    models = []
    for home in sorted(cache_folder().glob("*/*/")):
        for directory in _revisions(home):
            with suppress(OSError, ValueError, TypeError):  # its model.json is corrupt
                size = sum(file.stat().st_size for file in directory.iterdir())
                models.append((Description.load(directory), size))
    return models


def remove(name: str | Path) -> None:
    """Deletes the converted copies, never the user's folder or the hub client's download."""
    for label in (str(name), str(Path(name).expanduser().resolve())):
        if _home(label).exists():
            shutil.rmtree(_home(label))
            return
    raise ModelError(f"{name} is not in the cache; `earspan models list` shows what is")


def locate(name: str | Path) -> tuple[str, Path | None]:
    """The model's full name, and its folder unless it is on the hub."""
    path = Path(name).expanduser()
    if str(name) and path.is_dir():
        return str(path.resolve()), path.resolve()
    if isinstance(name, str) and _HUB_NAME.fullmatch(name) and not path.exists():
        return name, None
    raise ModelError(f"{name} is not a folder or a hub name; give one such as google-t5/t5-small")


def part_of(name: str | Path, part: str) -> Path | None:
    """A file or folder that a model's own folder holds."""
    folder = locate(name)[1]
    return folder / part if folder and (folder / part).exists() else None


def _check(precision: Precision) -> None:
    if precision not in get_args(Precision):
        raise InputError(f"precision is {precision!r}; give int8 or float32")


@contextmanager
def _reading(source: Path) -> Iterator[None]:
    try:
        with reading(source):
            yield
    except MemoryError as error:
        raise ModelError(
            f"cannot load {source} (MemoryError); free some memory, or choose a smaller model"
        ) from error


def _digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:12]


def _home(name: str) -> Path:
    return cache_folder() / f"{re.sub(r'[^A-Za-z0-9-]', '_', Path(name).name)}-{_digest(name)}"


def _fingerprint(folder: Path) -> str:
    files = [(file.name, file.stat()) for file in sorted(folder.iterdir()) if file.is_file()]
    return _digest(repr([(name, stat.st_size, stat.st_mtime_ns) for name, stat in files]))


def _revisions(home: Path) -> list[Path]:
    """Finished conversions, newest first."""
    folders = [folder for folder in home.glob("*/") if folder.suffix != ".partial"]
    return sorted(folders, key=lambda folder: folder.stat().st_mtime, reverse=True)


def _convert(name: str, source: Path, folder: Path, precision: Precision) -> None:
    from filelock import FileLock
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import track

    from earspan.models.conversion.convert import STAGES, convert

    partial = folder.with_name("next.partial")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_name("lock")):
            if verify_checksums(folder):  # another process converted it while this one waited
                return
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir()
            try:
                stages = convert(
                    source, partial, name=name, revision=folder.name, precision=precision
                )
                console = Console(stderr=True, markup=False)
                for _ in track(
                    stages, f"Preparing {escape(Path(name).name)}", STAGES, console=console
                ):
                    pass
                write_checksums(partial)
                if folder.exists():
                    shutil.rmtree(folder)
                outdated = _revisions(folder.parent)
                partial.rename(folder)
            finally:
                shutil.rmtree(partial, ignore_errors=True)
            for revision in outdated:
                shutil.rmtree(revision, ignore_errors=True)
    except OSError as error:
        raise ModelError(
            f"cannot prepare {name} in {cache_folder()}: {first_line(error)}; "
            "free some space, or set EARSPAN_CACHE to another folder"
        ) from error
