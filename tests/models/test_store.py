import errno
import json
import os
import pickle
import shutil
import socket
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from checkpoints import make_marian, to_pickle
from support import T5

from earspan import ModelError
from earspan.models import store
from earspan.models.conversion import convert
from earspan.models.conversion.checkpoint import Checkpoint
from earspan.models.kernels import native


@pytest.fixture
def folder(marian, tmp_path):
    return shutil.copytree(marian, tmp_path / "my model")


def test_a_cached_model_needs_no_network_and_is_shared(t5, monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("went online"))
    assert store.load(T5, threads=1) is t5
    assert store.load(T5, threads=2).description.name == T5


def test_a_changed_folder_is_converted_again(folder):
    first = store.fetch(folder)
    assert store.fetch(folder) == first
    make_marian(folder, d_model=16)
    assert store.load(folder).description.width == 16
    assert not first.exists()


@pytest.mark.parametrize(
    ("failure", "raised", "message"),
    [
        (KeyboardInterrupt(), KeyboardInterrupt, None),
        (OSError(errno.ENOSPC, "No space left on device"), ModelError, "No space left.*free some"),
        (MemoryError(), ModelError, "free some memory"),
    ],
)
def test_a_broken_off_conversion_leaves_nothing(folder, monkeypatch, failure, raised, message):
    def fail(*_):
        raise failure

    with monkeypatch.context() as patch, pytest.raises(raised, match=message):
        patch.setattr(convert, "pack_head", fail)
        store.fetch(folder)
    assert str(folder) not in [model.name for model, _ in store.cached_models()]
    assert store.load(folder).description.family == "marian"


def test_what_a_killed_conversion_left_is_replaced(folder):
    converted = store.fetch(folder)
    (converted / "packed.safetensors").unlink()
    converted.rename(converted.with_name("next.partial"))
    assert store.load(folder).description.family == "marian"


def test_conversions_at_the_same_time_share_one_result(folder):
    with ThreadPoolExecutor(3) as pool:
        assert len(set(pool.map(store.fetch, [folder] * 3))) == 1


def zero_second_half(file):
    content = file.read_bytes()
    file.write_bytes(content[: len(content) // 2].ljust(len(content), b"\0"))


def change_width(file):
    file.write_text(json.dumps(json.loads(file.read_text()) | {"width": 4096}))


@pytest.mark.parametrize(
    ("pattern", "corrupt"),
    [
        ("model.json", change_width),
        ("model.json", zero_second_half),
        ("packed.safetensors", zero_second_half),
        ("*.npy", zero_second_half),
        ("vocab.json", os.remove),
        ("checksums.json", zero_second_half),
        ("checksums.json", os.remove),
    ],
)
def test_a_corrupt_cache_is_detected_and_converted_again(folder, caplog, pattern, corrupt):
    converted = store.fetch(folder)
    expected = {file.name: file.read_bytes() for file in converted.iterdir()}
    corrupt(min(converted.glob(pattern)))
    assert all(size > 0 for _, size in store.cached_models())
    assert store.load(folder).description.family == "marian"
    assert {file.name: file.read_bytes() for file in converted.iterdir()} == expected
    assert "converting it again" in caplog.text


def test_remove_spares_the_source(folder):
    converted = store.fetch(folder)
    store.remove(folder)
    assert not converted.exists()
    assert store.load(folder).description.family == "marian"


def test_compiling_is_announced_and_its_failure_is_not_the_models(
    folder, tmp_path, monkeypatch, caplog
):
    store.fetch(folder)
    monkeypatch.setattr(native, "cache_root", lambda: tmp_path)
    monkeypatch.setattr(native, "load_kernels", native.load_kernels.__wrapped__)
    monkeypatch.setitem(sys.modules, "earspan.models.kernels.compiling", None)
    with pytest.raises(ModelError, match=r"^cannot compile the kernels.*numba"):
        store.load(folder)
    assert "compiling the kernels" in caplog.text


@pytest.mark.parametrize(("cores", "usual", "few"), [(3, 3, 3), (8, 8, 4), (64, 12, 4)])
def test_the_default_threads_are_the_cores_that_the_process_may_use(monkeypatch, cores, usual, few):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(cores), raising=False)
    assert (store.thread_count(None), store.thread_count(None, most=4)) == (usual, few)
    assert store.thread_count(20) == 20


@pytest.mark.parametrize("name", ["model.safetensors", "config.json", "source.spm", "vocab.json"])
@pytest.mark.parametrize("damage", [os.remove, lambda path: os.truncate(path, 100)])
def test_a_damaged_checkpoint_is_refused_in_one_line(folder, name, damage):
    damage(folder / name)
    with pytest.raises(ModelError, match=r"^[^\n]*my model[^\n]*$"):
        store.load(folder)


def test_a_pickle_never_runs_code(folder, tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    (folder / "model.safetensors").unlink()
    for save in (torch.save, lambda trap, path: path.write_bytes(pickle.dumps(trap))):
        save({"weight": Trap()}, folder / "pytorch_model.bin")
        with pytest.raises(ModelError, match="only tensors are read"):
            store.load(folder)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_half_precision_checkpoints_are_read(folder, marian, dtype):
    from safetensors.torch import save_file

    name = "model.encoder.layers.0.fc1.weight"
    expected = Checkpoint(marian)[name]
    to_pickle(folder, dtype)
    assert np.allclose(Checkpoint(folder)[name], expected, rtol=0.01, atol=1e-4)
    save_file({name: torch.tensor(expected).to(dtype)}, folder / "model.safetensors")
    assert np.allclose(Checkpoint(folder)[name], expected, rtol=0.01, atol=1e-4)
