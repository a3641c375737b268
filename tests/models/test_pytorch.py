"""The PyTorch runtime gives what the default one gives. Without a GPU, graphs are emulated."""

import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
import torch
from checkpoints import make_marian
from commands import assert_refused, earspan
from graphs import emulated, traced
from support import SENTENCES, T5, committed, in_steps, run, word_by_word

from earspan import EarspanError, Interpreter, Translator
from earspan.decoding import admission
from earspan.languages import LANGUAGES
from earspan.models import hub, store
from earspan.models.conversion.convert import read_weights
from earspan.models.protocol import Growing, Revised
from earspan.models.pytorch import stage
from earspan.models.pytorch.devices import using
from earspan.models.pytorch.model import TorchModel
from earspan.models.tags import recognition_tag
from earspan.training.start import existing_model

TINY = "openai/whisper-tiny"
PAIR = LANGUAGES["en"], LANGUAGES["de"]
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")


@pytest.fixture(scope="module", params=["torch-cpu", pytest.param("cuda", marks=needs_gpu)])
def device(request):
    with pytest.MonkeyPatch.context() as patch:
        if request.param != "cuda":
            patch.setattr(stage, "recorder_for", lambda device: emulated)
        yield request.param


def both(name, device):
    return [store.load(name, 1, "float32", device=one) for one in (device, "cpu")]


@pytest.fixture(scope="module")
def t5s(device):
    return both(T5, device)


def sources_for(model):
    tag, end = model.description.tags.get("en>de", []), model.description.end_token
    texts = [*SENTENCES[:4], " ".join(SENTENCES)]
    return [[*tag, *model.tokenizer.encode(text), end] for text in texts]


def assert_alike(ours, theirs):
    assert np.array_equal(ours.tokens[:, 0], theirs.tokens[:, 0])
    for one, other in zip(ours[1:], theirs[1:], strict=True):
        assert (one is None) == (other is None)
        if one is not None:
            assert (one.shape, one.dtype) == (other.shape, other.dtype)
            assert np.allclose(one, other, atol=2e-3, rtol=1e-3)


def exercise(model):
    """Predictions of rows that take turns, grow, and are cut back, copied, dropped and joined."""
    sources, start = sources_for(model), model.description.start_token
    target = [start, *model.tokenizer.encode_target("Guten Morgen, wir übersetzen Sätze.") * 12]
    asked = {"top": 3, "named": [start, 5, 9], "attention": True}
    rows, other = model.encode(sources[:3]), model.encode([Revised(sources[4])])
    yield rows.step([target[:5], [*target[:2], 9, 8], target[:1]], **asked)
    yield other.step([target[:62]], scored=[2], **asked)
    rows.lengths[1] = 2
    rows.select([1, 0, 0, 2, 1])
    yield rows.step([target[2:3], target[5:6], [7], target[1:2], [8]], **asked)
    for token in target[62:66]:
        yield other.step([[token]])
    rows.select([0, 1])
    rows.join(other)
    rows.join(model.encode(sources[3:4]))
    yield rows.step(
        [target[3:12], target[6:7], target[66:68], [start]], scored=[2, 1, 2, 1], **asked
    )
    rows.select([3, 2])
    rows.lengths[1] = 1
    yield rows.step([target[1:2]] * 2, **asked)
    rows.select([0])  # the longest source leaves
    yield rows.step([target[2:3]], **asked)


def greedily(model):
    """Predictions of rows that take their best tokens, so that the device runs ahead, but for a
    surprise every few steps."""
    sources, start = sources_for(model), model.description.start_token
    rows, other, tokens = model.encode(sources[:4]), model.encode(sources[:1]), [start] * 4
    orders = {4: [3, 0, 2], 20: [1, 1, 2, 0], 28: [0, 1, 2], 72: [2]}
    for step in range(76):
        yield (found := rows.step([[token] for token in tokens], named=[5] * (step == 16)))
        tokens = found.tokens[:, 0].tolist()
        if order := orders.get(step):
            rows.select(order)
            tokens = [tokens[row] for row in order]
        if step == 8:
            tokens[1] = 7
        if step == 12:
            yield other.step([[start]])
        if step == 24:  # the longest row then leaves, and its slot runs on to the cache's end
            rows.lengths[:3] = [3, 20, 2]


def assert_same_rows(ours, theirs, exercise=exercise):
    for found, expected in zip(exercise(ours), exercise(theirs), strict=True):
        assert_alike(found, expected)
    assert ours.description == theirs.description
    assert np.allclose(ours.embed([3, 4]), theirs.embed([3, 4]))


def test_t5_rows(t5s):
    assert_same_rows(*t5s)


@pytest.mark.parametrize("separate", [False, True])
def test_marian_rows(tmp_path, device, separate):
    assert_same_rows(*both(make_marian(tmp_path, separate=separate), device))


def test_running_ahead_changes_no_result(tmp_path, device, monkeypatch):
    begun, run = [], stage.Stage.run
    monkeypatch.setattr(stage.Stage, "run", lambda *given: begun.append(1) or run(*given))
    assert_same_rows(*both(make_marian(tmp_path), device), greedily)
    assert len(begun) < 25


def test_a_causal_encoder(marian, tmp_path, device):
    model = existing_model(marian, *PAIR)
    replace(model, description=replace(model.description, causal=True)).save(tmp_path)
    assert_same_rows(*both(tmp_path, device))


def test_graphs_are_made_anew_when_memory_grows_or_they_are_too_many(tmp_path, device, monkeypatch):
    monkeypatch.setattr(stage, "_LEAST_NUMBERS", 1)
    monkeypatch.setattr(stage, "_MAX_GRAPHS", 3)
    assert_same_rows(*both(make_marian(tmp_path), device))


def test_whisper_rows(device, talk):
    models = both(TINY, device)
    description, tokenizer = models[0].description, models[0].tokenizer
    tokens = [*recognition_tag(description, PAIR[0]), *tokenizer.encode_target(" Good morning")]
    asked = {"named": description.tags["de"], "attention": True}
    # The default runtime only estimates the silence after these.
    ours, theirs = (
        one.encode([Growing(talk[:56_000]), talk[:32_000]]).step(
            [tokens] * 2, scored=[3, 3], **asked
        )
        for one in models
    )
    assert np.array_equal(ours.tokens, theirs.tokens)
    assert np.array_equal(ours.attention > 0, theirs.attention > 0)
    assert np.abs(ours.attention - theirs.attention).max() < 0.1


def test_translations_and_streams_are_the_same(t5s, device):
    def results(device):
        translator = Translator("en", "de", threads=1, precision="float32", device=device)
        return (
            translator.translate_all(SENTENCES[1::2], {"mayor": "Ortsvorsteher"}),
            translator.translate(SENTENCES[3], beam=3, require=["Chef"], method="dba"),
            committed(run(translator.stream(), word_by_word(SENTENCES[3]))),
        )

    assert results(device) == results("cpu")


def test_a_batch_refills_on_one_thread(marian, device, monkeypatch):
    monkeypatch.setattr(admission, "_MOST_ROWS", 5)
    lines = [" ".join(line.split()[:count]) for line in SENTENCES[2:] for count in (1, 2, 4, 6)]
    ours, theirs = (
        Translator("en", "de", marian, threads, precision="float32", device=one)
        for threads, one in ((2, device), (1, "cpu"))
    )
    assert ours.directions[0].threads == 1
    for beam in (1, 2):
        assert ours.translate_all(lines, beam=beam) == theirs.translate_all(lines, beam=beam)


def test_live_speech_in_bf16(device, talk):
    interpreter = Interpreter("en", "de", recognizer=TINY, threads=1, device=device)
    events = run(interpreter.stream(), in_steps(talk[:64_000], seconds=2))
    assert committed(events, "en").startswith("Good morning")
    assert committed(events, "de").startswith("Guten Morgen")


def test_threads_share_a_model(tmp_path, device):
    ours, theirs = both(make_marian(tmp_path), device)
    expected = list(exercise(theirs))
    with ThreadPoolExecutor(4) as pool:
        for found in pool.map(lambda _: list(exercise(ours)), range(8)):
            for pair in zip(found, expected, strict=True):
                assert_alike(*pair)


@pytest.fixture
def graphs(monkeypatch):
    """The kernels of each graph that is recorded. A replay gives zeros."""
    recorded = []

    def record(work):
        calls, result = traced(work)
        recorded.append(calls)
        return lambda: None if result is None else torch.zeros(result.shape)

    monkeypatch.setattr(stage, "recorder_for", lambda device: record)
    return recorded


def opened(name, device):
    folder = store.locate(name)[1] or hub.download(name)
    return TorchModel(folder, torch.device(device), name="", revision="", precision="float32")


@pytest.mark.parametrize("speech", [False, True])
def test_graphs_need_no_values_and_nothing_from_the_host(marian, graphs, speech):
    """The meta device has shapes alone."""
    model = opened(TINY if speech else marian, "meta")
    rows = model.encode([np.zeros(16_000, np.float32) if speech else [5] * 35])
    rows.step([[0] * 20], scored=[1], named=[3])
    used = {tensor.device.type for calls in graphs for call in calls for tensor in call.tensors}
    assert used == {"meta"}


def test_a_sentence_of_t5_small_takes_two_graphs_of_few_kernels(graphs, monkeypatch):
    # CUDA has one kernel for this norm, where the CPU has several.
    monkeypatch.setattr(torch.nn.functional, "rms_norm", lambda x, *_: x.clone())
    rows = opened(T5, "cpu").encode([[5] * 35])
    for _ in range(33):
        rows.step([[0]], top=2, attention=True)
    assert len(graphs) == 2
    assert len(graphs[1]) <= 110


@pytest.mark.parametrize("kind", [{"group": 2}, {"edits": True}, {"separator": 3}])
def test_other_kinds_of_model_are_refused(marian, monkeypatch, kind):
    weights = read_weights(marian, "")
    other = replace(weights, description=replace(weights.description, **kind))
    monkeypatch.setattr("earspan.models.pytorch.model.read_weights", lambda *_: other)
    with pytest.raises(EarspanError, match="use the device cpu"):
        opened(marian, "cpu")


def test_a_damaged_checkpoint_is_named(marian, tmp_path):
    folder = shutil.copytree(marian, tmp_path / "model")
    (folder / "model.safetensors").write_bytes(b"cut off")
    with pytest.raises(EarspanError, match="replace it with a complete copy"):
        store.load(folder, 1, device="torch-cpu")


def test_only_a_first_use_asks_the_hub(t5s, device, monkeypatch):
    monkeypatch.delattr(hub, "download")
    assert store.load(T5, 1, "float32", device=device) is t5s[0]


@pytest.mark.parametrize(
    ("name", "built", "gpus", "advice"),
    [
        ("gpu", True, 1, "give cpu, cuda"),
        ("cuda:-1", True, 1, "give cpu, cuda"),
        ("cuda", False, 0, "install a CUDA build"),
        ("cuda", True, 0, "nvidia-smi"),
        ("cuda:2", True, 2, "cuda:0 to cuda:1"),
    ],
)
def test_a_missing_device_names_the_fix(monkeypatch, name, built, gpus, advice):
    monkeypatch.setattr(torch.backends.cuda, "is_built", lambda: built)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: gpus > 0)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: gpus)
    with pytest.raises(EarspanError, match=advice):
        Translator("en", "de", device=name)


def test_missing_pytorch_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.delitem(sys.modules, "earspan.models.pytorch.devices")
    with pytest.raises(EarspanError, match=r"\[gpu\]"):
        Translator("en", "de", device="cuda")


@pytest.mark.parametrize(
    ("failure", "advice"),
    [(torch.OutOfMemoryError, "smaller model"), (torch.AcceleratorError, "its driver")],
)
def test_a_failing_device_names_the_fix(failure, advice):
    with pytest.raises(EarspanError, match=advice), using(torch.device("cpu")):
        raise failure("CUDA error")


@pytest.mark.parametrize(
    "command", ["demo", "live - --from en --to de", "eval a.en --from en --to de"]
)
def test_commands_pass_the_device_on(command, tmp_path):
    for name in ("a.en", "a.de"):
        (tmp_path / name).write_text("Hello.")
    assert_refused(earspan(*command.split(), "--device", "gpu", cwd=tmp_path), "give cpu, cuda")
