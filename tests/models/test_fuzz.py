"""Damaged and inconsistent checkpoints, under a cap on memory and time."""

import json
import shutil
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from fuzzing import altered, capped, damaged, needs_caps, seeded
from safetensors.numpy import load_file, save_file

from earspan import ModelError, Translator
from earspan.models import hub, store
from earspan.models.conversion.convert import read_weights
from earspan.models.kernels.native import load_kernels

pytestmark = pytest.mark.xdist_group("damaged models")
TEXT = "The 3 houses."
KINDS = ("json", "safetensors", "spm", "model")
UNTRAINED = {"width": 64, "layers": 1, "steps": 1, "batch_tokens": 100, "threads": 1}
T5_SIZES = {"d_model": 8, "d_kv": 6, "num_heads": 2, "d_ff": 20}  # each axis is told by its size


@pytest.fixture(scope="module")
def models(marian, tmp_path_factory):
    """A small one of each family, and of each way to store tensors."""
    import toy_german
    import transformers
    from checkpoints import to_pickle
    from tokenizers import Tokenizer
    from tokenizers.models import WordLevel

    from earspan.languages import LANGUAGES
    from earspan.training.settings import Settings
    from earspan.training.start import existing_model
    from earspan.training.trainer import train

    load_kernels()  # compiling them is not a case's work
    root = tmp_path_factory.mktemp("models")
    for name in ("marian", "zipped", "flat"):
        shutil.copytree(marian, root / name)
    to_pickle(root / "zipped")
    to_pickle(root / "flat", _use_new_zipfile_serialization=False)
    (root / "trained").mkdir()
    existing_model(marian, LANGUAGES["en"], LANGUAGES["de"]).save(root / "trained")
    data = toy_german.write_corpus(tmp_path_factory.mktemp("data"))
    for recipe in ("sat", "latent", "leca", "levenshtein", "imitation"):
        train(Settings(recipe, data, "en", "de", root / recipe, **UNTRAINED))
    t5 = transformers.T5Config(vocab_size=128, num_layers=2, **T5_SIZES)
    transformers.T5ForConditionalGeneration(t5).save_pretrained(root / "t5", max_shard_size="5KB")
    shutil.copy(marian / "source.spm", root / "t5" / "spiece.model")
    sizes = {"layers": 1, "attention_heads": 2, "ffn_dim": 8}
    whisper = transformers.WhisperConfig(
        **{f"{stack}_{key}": sizes[key] for stack in ("encoder", "decoder") for key in sizes},
        **{f"{use}_token_id": 1 for use in ("pad", "bos", "eos", "decoder_start")},
        vocab_size=16,
        d_model=8,
    )
    transformers.WhisperForConditionalGeneration(whisper).save_pretrained(root / "whisper")
    generation = {"alignment_heads": [[0, 1]], "suppress_tokens": [0], "is_multilingual": True}
    (root / "whisper" / "generation_config.json").write_text(json.dumps(generation))
    tags = "endoftext startoftranscript en translate transcribe startofprev nospeech notimestamps"
    tokenizer = Tokenizer(WordLevel({"a": 0}, "a"))
    tokenizer.add_special_tokens([f"<|{tag}|>" for tag in tags.split()])
    tokenizer.save(str(root / "whisper" / "tokenizer.json"))
    return root


def use(folder):
    """All the way through the kernels."""
    model = store.load(folder, 1)
    if model.description.mel_bins:
        rows = model.encode([np.ones(8000, np.float32)])
        rows.step([[model.description.start_token] * 3], top=5, attention=True)
    else:
        translator = Translator("en", "de", folder, threads=1)
        translator.translate(TEXT, require=["Haus"])
        if model.policy_weights:
            translator.stream().feed(TEXT * 2)


def reshaped(path, chance):
    tensors = load_file(path)
    tensor = tensors.pop(name := chance.choice(sorted(tensors)))
    others = [tensor[1:], tensor[..., 1:], tensor[None], tensor[:0], np.zeros((), np.float32)]
    others += [np.sign(tensor) * np.float32(3e38), tensor * 0]  # these fit, but lead to NaN
    if chance.random() < 0.9:
        tensors[name] = np.ascontiguousarray(chance.choice(others))
    save_file(tensors, path)


def with_pickle(path, change):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, change(part) if name.endswith("data.pkl") else part)


def damage(outcomes, root):
    for folder in root.iterdir():
        use(folder)
    files = sorted(file for kind in KINDS for file in root.glob(f"*/*.{kind}"))
    files += [*sorted(root.glob("*/config.json")), *sorted(root.glob("*/*.bin"))] * 3
    for number, chance in enumerate(seeded(150)):
        whole = (file := chance.choice(files)).read_bytes()
        if file.suffix == ".json" and chance.random() < 0.85:
            file.write_text(json.dumps(altered(json.loads(whole), chance)))
        elif file.suffix == ".safetensors" and chance.random() < 0.5:
            reshaped(file, chance)
        elif zipfile.is_zipfile(file) and chance.random() < 0.7:
            with_pickle(file, lambda part: damaged(part, chance))  # noqa: B023
        else:  # the start says what the rest is
            file.write_bytes(damaged(whole[:12_000], chance) + whole[12_000:])
        with outcomes.case((number, file)):
            use(file.parent)
        file.write_bytes(whole)


@needs_caps
def test_a_damaged_checkpoint_is_read_or_refused(models, tmp_path):
    assert min(capped(damage, shutil.copytree(models, tmp_path / "models"))) > 20


def resize(outcomes, folder):
    config = json.loads((folder / "config.json").read_text())
    shapes = {}
    for shard in list(folder.glob("*.safetensors")):
        shapes |= {name: tensor.shape for name, tensor in load_file(shard).items()}
        shard.unlink()
    for chance in seeded(20):
        sizes = {key: chance.choice([1, 2, 3, 5, 15, 17, 33, 65]) for key in T5_SIZES}
        sizes["num_heads"] %= 10
        axes = {T5_SIZES[key]: size for key, size in sizes.items()}
        axes[T5_SIZES["d_kv"] * T5_SIZES["num_heads"]] = sizes["d_kv"] * sizes["num_heads"]
        random = np.random.default_rng(chance.randrange(2**32))
        tensors = {
            name: random.standard_normal([axes.get(size, size) for size in shape], np.float32)
            for name, shape in shapes.items()
        }
        save_file(tensors, folder / "model.safetensors")
        sizes["relative_attention_max_distance"] = chance.choice([17, 31, 128])
        (folder / "config.json").write_text(json.dumps(config | sizes))
        with outcomes.case(sizes):
            model = store.load(folder, 1, chance.choice(["int8", "float32"]))
            sources, targets = (
                [random.integers(128, size=chance.choice([1, 15, 17, 99])).tolist() for _ in "ab"]
                for _ in "ab"
            )
            # Memory beyond an array's end would differ between the two.
            both, first = (
                model.encode(sources[:count]).step(targets[:count], top=200, attention=True).scores
                for count in (2, 1)
            )
            assert np.isfinite(both).all() and (both[: len(first)] == first).all()


@needs_caps
def test_any_sizes_that_fit_each_other_can_be_run(models, tmp_path):
    read, refused = capped(resize, shutil.copytree(models / "t5", tmp_path / "t5"))
    assert read and not refused


def pickles(outcomes, folder):
    doubled = b"q\x00h\x00\x86" * 60  # a tuple of two copies of the last, 60 times over
    for code, cause in (
        (b"Nr\xff\xff\xff\x7f.", "more than a model's tensors"),  # a memo of 2**31 places
        (b"\x8e" + (2**40).to_bytes(8, "little"), "remain"),
        (b"})" + doubled + b"Ns.", "no text"),
        (b"})" + b"\x85" * 300_000 + b"Ns.", "no text"),
        (b"cos\nmkdir\n.", "only tensors are read"),
    ):
        with_pickle(folder / "pytorch_model.bin", lambda _: b"\x80\x02" + code)  # noqa: B023
        with outcomes.refusal(cause):
            use(folder)


@needs_caps
def test_a_small_pickle_cannot_ask_for_endless_work(models, tmp_path):
    assert capped(pickles, shutil.copytree(models / "zipped", tmp_path / "model")) == (0, 5)


@pytest.mark.parametrize(
    ("model", "file", "change", "cause"),
    [
        ("marian", "config", {"decoder_layers": 10**9}, "decoder_layers .* not 1 to 128"),
        ("marian", "config", {"decoder_layers": 4}, "lacks the tensor model.decoder.layers.3"),
        ("marian", "config", {"d_model": 64}, "x 32, where its settings call for .* x 64"),
        ("marian", "config", {"encoder_attention_heads": 2}, "differ in their number of heads"),
        ("marian", "config", {"eos_token_id": -1}, "end token is -1"),
        ("marian", "config", {"activation_function": "mish"}, "activation 'mish'"),
        ("marian", "config", {"model_type": []}, "names no model_type"),
        ("marian", "vocab", {"word": 5000}, "tokenizer is 5000"),
        ("t5", "config", {"d_kv": 8}, "SelfAttention.q.weight has the shape 12 x 8"),
        ("t5", "config", {"num_heads": 4, "d_kv": 3}, "is not for 4 heads"),
        ("t5", "config", {"vocab_size": 200}, "suppressed token is 128"),
        ("t5", "config", {"layer_norm_epsilon": "small"}, "norm_epsilon"),
        ("whisper", "config", {"num_mel_bins": 128}, "conv1.weight"),
        ("whisper", "config", {"max_target_positions": 500}, "embed_positions"),
        ("whisper", "generation_config", {"alignment_heads": [[0, -1]]}, "alignment head is -1"),
        ("whisper", "generation_config", {"suppress_tokens": [16]}, "suppressed token is 16"),
        ("trained", "config", {"gap_token": 5000}, "control token is 5000"),
        ("trained", "description", {"alignment_heads": [[3, 0]]}, "alignment head's layer is 3"),
        ("trained", "description", {"tags": {"en>de": [5000]}}, "tag's token is 5000"),
        ("trained", "description", {"separator": 1}, "lacks the tensor phrases.segments"),
        ("trained", "description", {"edits": True}, "contradict"),
    ],
)
def test_what_does_not_fit_is_named(models, tmp_path, model, file, change, cause):
    folder = shutil.copytree(models / model, tmp_path / model)
    path = folder / f"{file.replace('description', 'config')}.json"
    content = json.loads(path.read_text())
    (content[file] if file == "description" else content).update(change)
    path.write_text(json.dumps(content))
    with pytest.raises(ModelError, match=cause):
        read_weights(folder, model)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda tensor: tensor * np.nan, "not finite"),
        (lambda tensor: tensor.astype(np.int8), "only floats"),
    ],
)
def test_weights_must_be_finite_floats(marian, tmp_path, change, cause):
    path = shutil.copytree(marian, tmp_path / "model") / "model.safetensors"
    tensors, name = load_file(path), "model.encoder.layers.0.fc1.weight"
    save_file(tensors | {name: change(tensors[name])}, path)
    with pytest.raises(ModelError, match=f"{name} holds .*{cause}"):
        store.load(path.parent)


def test_tensors_cannot_multiply_by_sharing_their_numbers(models, tmp_path):
    import torch

    folder = shutil.copytree(models / "zipped", tmp_path / "model")
    shared = dict.fromkeys(map(str, range(100)), torch.ones(100_000))
    torch.save(shared, folder / "pytorch_model.bin")
    with pytest.raises(ModelError, match="ten times its size"):
        store.load(folder)


@pytest.mark.parametrize(
    ("policy", "weight"), [("imitation", "read"), ("agent", "choice.weight"), (None, "signals")]
)
def test_a_policys_weights_must_fit(marian, tmp_path, policy, weight):
    folder = shutil.copytree(marian, tmp_path / "model")
    save_file({weight: np.ones((2, 3), np.float32)}, folder / "policy.safetensors")
    stream = Translator("en", "de", folder, threads=1).stream(policy=policy)
    with pytest.raises(ModelError, match=r"cannot read .*policy\.safetensors"):
        for word in ["house "] * 9:
            stream.feed(word)


def test_a_tables_name_cannot_lead_out_of_the_cache(models, tmp_path):
    from earspan.languages import LANGUAGES
    from earspan.training.start import existing_model

    model = existing_model(models / "trained", LANGUAGES["en"], LANGUAGES["de"])
    tables = dict.fromkeys(model.description.tables, "../out")
    tensors = model.tensors | {"../out.embedding": model.tensors["encoder.embedding"]}
    description = replace(model.description, tables=tables)
    replace(model, description=description, tensors=tensors).save(tmp_path)
    with pytest.raises(ModelError, match="wrong names"):
        store.load(tmp_path)


def test_a_shard_index_names_only_shards_and_all_must_be_there(models, tmp_path):
    folder = shutil.copytree(models / "t5", tmp_path / "t5")
    index = folder / "model.safetensors.index.json"
    whole, shards = json.loads(index.read_text()), sorted(folder.glob("*.safetensors"))
    assert hub.shards_in(index) == [shard.name for shard in shards]
    refused = 0
    for chance in seeded(200):
        index.write_text(json.dumps(altered(whole, chance)))
        try:
            assert set(hub.shards_in(index)) <= {shard.name for shard in shards}
        except ModelError:
            refused += 1
    assert refused > 50
    shards[1].unlink()
    with pytest.raises(ModelError, match="it lacks"):
        read_weights(folder, "t5")


def test_the_parent_of_a_model_is_told_from_a_model(models):
    with pytest.raises(ModelError, match=r"not a model, but holds flat, .* such as .*flat$"):
        store.load(models)
