import json
import shutil
import subprocess
import sys
import time

import numpy as np
import pytest
from commands import EARSPAN, assert_refused, earspan
from safetensors.numpy import load_file
from toy_grammar import MEETING, TINY

from earspan import InputError, ModelError, Translator
from earspan.training.settings import Settings
from earspan.training.trainer import train

pytestmark = pytest.mark.xdist_group("toys")  # so that each is trained once
SMALL = ["--width", 64, "--layers", 1, "--batch-tokens", 200, "--threads", 1]


def command(data, out, *more, recipe="multipath"):
    arguments = ["train", recipe, "--data", data, "--from", "zh", "--to", "en", "--out", out]
    return list(map(str, [*arguments, *SMALL, *more]))


def same_weights(first, second):
    ours, theirs = (load_file(one / "model.safetensors") for one in (first, second))
    return all(np.array_equal(ours[name], theirs[name]) for name in ours)


def run_of(folder):
    return json.loads((folder / "training" / "run.json").read_bytes())


def test_a_killed_run_resumes_to_the_same_weights(toy_data, tmp_path):
    killed, whole = tmp_path / "killed", tmp_path / "whole"
    with subprocess.Popen([*EARSPAN, *command(toy_data, killed, "--steps", 200)]) as process:
        while process.poll() is None and not (killed / "training" / "checkpoint.pt").exists():
            time.sleep(0.01)
        process.kill()
    options = {"width": 64, "layers": 1, "batch_tokens": 200, "threads": 1, "steps": 200}
    for change, cause in (
        ({"seed": 2}, "differs in its seed"),
        ({"steps": 5}, "give more --steps"),
    ):
        with pytest.raises(InputError, match=cause):
            train(Settings("multipath", toy_data, "zh", "en", killed, **options | change))
    code, _, notices = earspan(*command(toy_data, killed, "--steps", 200))
    assert (code, "resuming at step" in notices) == (0, True)
    train(Settings("multipath", toy_data, "zh", "en", whole, **options))
    assert same_weights(killed, whole)
    assert {file.name for file in (killed / "training").glob("[!.]*")} == {"run.json", "curves.png"}


def test_another_seed_gives_another_model(toy):
    assert not same_weights(*(toy("transformer", steps=2, seed=seed) for seed in (1, 2)))


def test_minutes_end_a_run(toy_data, tmp_path):
    options = TINY | {"steps": None, "minutes": 0.03}
    records = train(Settings("transformer", toy_data, "zh", "en", tmp_path, **options))
    assert records[-1].seconds >= 1.8 - 1e-6
    assert run_of(tmp_path)["finished"]


def test_bf16_learns(toy):
    curve = run_of(toy("transformer", steps=24, precision="bf16", batch_tokens=100))["validations"]
    assert curve[-1]["dev_loss"] < curve[0]["dev_loss"] - 0.5


def test_two_processes_share_the_batches(toy_data, tmp_path):
    launch = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--nnodes=1"]
    launch += ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    arguments = command(toy_data, tmp_path, "--steps", 64)
    done = subprocess.run([*launch, "-m", "earspan", *arguments], capture_output=True, timeout=200)
    assert done.returncode == 0, done.stderr.decode()
    first, *_, last = run_of(tmp_path)["validations"]
    options = {"width": 64, "layers": 1, "batch_tokens": 200, "threads": 1, "steps": 16}
    alone = train(Settings("multipath", toy_data, "zh", "en", tmp_path / "alone", **options))
    assert first["tokens"] == alone[-1].tokens  # 8 steps of two have had the same 16 batches
    assert last["dev_loss"] < first["dev_loss"] / 2


def test_no_folder_is_overwritten(toy, toy_data, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    for out, cause in ((tmp_path, "is not empty"), (toy("transformer"), "holds a finished model")):
        with pytest.raises(InputError, match=cause):
            train(Settings("transformer", toy_data, "zh", "en", out, **TINY))
    assert [file.name for file in tmp_path.iterdir()] == ["notes.txt"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"recipe": "wait"}, "unknown recipe"),
        ({"k": 5}, "--k is for wait-k"),
        ({"recipe": "wait-k", "k": 0}, "--k is 0"),
        ({"recipe": "rl"}, "name that with --init"),
        ({"minutes": float("nan")}, "--minutes is nan"),
        ({"width": 100}, "a multiple of 64"),
        ({"init": "x", "layers": 2}, "--init brings its own"),
        ({"source": "de", "phonetic": 0.9}, "Chinese only"),
        ({"recipe": "imitation", "lags": (5, 1)}, "the least and the greatest"),
        ({"device": "cuda:99"}, "CUDA devices"),
    ],
)
def test_a_wrong_option_is_named(toy_data, tmp_path, options, cause):
    usual = {"recipe": "transformer", "source": "zh", "target": "en"}
    with pytest.raises(InputError, match=cause):
        train(Settings(data=toy_data, out=tmp_path, **usual | options))


def test_the_stored_format_is_version_1(toy, tmp_path):
    """Users keep these folders. A change here needs a new version, and a way to read this one."""
    config = json.loads((toy("wait-k", k=2) / "config.json").read_bytes())
    assert config.keys() == {"model_type", "version", "description", "banned_tokens", "gap_token"}
    assert " ".join(config["description"]) == (
        "family width heads head_width encoder_layers decoder_layers norm norm_first norm_epsilon "
        "activation attention_scale embedding_scale output_scale mel_bins max_tokens start_token "
        "end_token alignment_heads tags languages tables causal open_end word_ratio policy group "
        "chunk_layers chunks separator edits name revision precision"
    )
    assert config["version"] == 1
    copy = shutil.copytree(toy("wait-k", k=2), tmp_path / "copy")
    (copy / "config.json").write_text(json.dumps(config | {"version": 2}))
    with pytest.raises(ModelError, match="a newer Earspan"):
        Translator("zh", "en", copy)


def test_a_model_cannot_name_a_file_as_its_policy(toy, tmp_path):
    copy = shutil.copytree(toy("wait-k", k=2), tmp_path / "copy")
    config = copy / "config.json"
    config.write_text(config.read_text().replace('"wait-2"', '"mine.py:Class"'))
    with pytest.raises(ModelError, match="names a file as its policy"):
        Translator("zh", "en", copy).stream()


def test_a_model_becomes_its_pairs_default(toy, tmp_path):
    copy = shutil.copytree(toy("transformer"), tmp_path / "copy")
    env, pair = {"EARSPAN_CONFIG": str(tmp_path / "config")}, ["--from", "zh", "--to", "en"]
    code, _, error = earspan("models", "use", copy, "--from", "de", "--to", "en", env=env)
    assert (code, "does not translate German" in error) == (1, True)
    assert earspan("models", "use", "copy", env=env, cwd=tmp_path)[0] == 0
    assert earspan("translate", "-", *pair, text=MEETING, env=env)[1].startswith("President Bush")
    shutil.rmtree(copy)
    assert_refused(earspan("translate", "-", *pair, text=MEETING, env=env), "models reset")
    assert earspan("models", "reset", *pair, env=env)[0] == 0
    assert "opus-mt-zh-en" in earspan("models", "pairs", env=env)[1]
