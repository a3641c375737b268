"""The PyTorch Transformer against the CPU runtime, and its loss against autograd's."""

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from support import T5, run, word_by_word
from toy_grammar import MEETING

from earspan import Translator
from earspan.languages import find_language
from earspan.models import store
from earspan.models.network import Network
from earspan.models.protocol import Revised
from earspan.models.stack import Stack
from earspan.training.corpus import load_corpus
from earspan.training.loss import Targets, output_loss
from earspan.training.muon import Muon
from earspan.training.recipes import RECIPES
from earspan.training.recipes.recipe import Job
from earspan.training.settings import Settings
from earspan.training.start import existing_model
from earspan.training.team import Team

pytestmark = pytest.mark.xdist_group("toys")  # so that each is trained once
TOKENS = st.lists(st.integers(4, 150), min_size=1, max_size=12)


def network_of(name, source="zh", target="en"):
    model = existing_model(name, find_language(source), find_language(target))
    return Network(model.description, model.tensors)


@torch.no_grad()
def states(network, source, target, sights=None):
    vectors = network.table("encoder")[torch.tensor([source])]
    encoded = network.encode(vectors, torch.tensor([len(source)]))
    sights = torch.tensor([sights or [len(source)] * len(target)])
    return network.decode(network.embed(torch.tensor([target]), "decoder"), encoded, sights)[
        0
    ].numpy()


def assert_agrees(name, text, *pair):
    model, network = store.load(name, 1, "float32"), network_of(name, *pair)
    source = [*model.tokenizer.encode(text), model.description.end_token]
    target = [model.description.start_token, *model.tokenizer.encode_target("President meets")]
    found = model.encode([source]).step([target])
    expected = states(network, source, target)
    np.testing.assert_allclose(found.states, expected, atol=2e-4 * np.abs(expected).max())


@pytest.mark.parametrize(
    ("recipe", "options"),
    [
        ("transformer", {}),
        ("transformer", {"phonetic": 0.95}),
        ("wait-k", {"k": 2}),
        ("multipath", {}),
        ("imitation", {"lags": (1, 6), "steps": 300}),
        ("rl", {"cw": 2, "steps": 16}),
        ("adapt", {"source_only": True, "learning_rate": 3e-3}),
    ],
)
def test_an_exported_model_agrees_with_pytorch(toy, recipe, options):
    assert_agrees(toy(recipe, **options), MEETING)


def test_published_models_load_into_pytorch_and_back(marian, tmp_path):
    for number, name in enumerate((T5, marian)):
        (copy := tmp_path / str(number)).mkdir()
        existing_model(name, find_language("en"), find_language("de")).save(copy)
        assert_agrees(copy, "The president meets us.", "en", "de")
        ours, theirs = (
            store.load(one, 1, "float32").encode([[5, 9, 1]]).step([[0, 7]], top=5)
            for one in (copy, name)
        )
        np.testing.assert_array_equal(ours.tokens, theirs.tokens)
        np.testing.assert_allclose(ours.scores, theirs.scores, atol=1e-5)


@settings(max_examples=20)
@given(TOKENS, TOKENS, TOKENS)
def test_unread_source_changes_no_logit(toy, read, unread, target):
    network = network_of(toy("multipath"))
    sights = [min(at + 1, len(read)) for at in range(len(target))]
    alone, followed = (states(network, one, target, sights) for one in (read, read + unread))
    np.testing.assert_allclose(alone, followed, atol=1e-4)


@settings(max_examples=30)
@given(TOKENS, st.lists(TOKENS, min_size=1, max_size=3))
def test_a_causal_encoder_extends_its_work(toy, start, endings):
    model, growing = store.load(toy("multipath"), 1, "float32"), Revised(start)
    model.encode([growing])
    for ending in endings:
        growing.tokens = start + ending
        extended, fresh = (model.encode([one]).step([[1, 9]]) for one in (growing, start + ending))
        np.testing.assert_allclose(extended.states, fresh.states, atol=1e-4)


def test_a_stream_encodes_each_word_once(toy, monkeypatch):
    translator, widths, original = Translator("zh", "en", toy("multipath"), 1), [], Stack.run

    def counting(stack, inputs, *rest):
        widths.append(len(inputs) * (stack is translator.directions[0].model.encoder.stack))
        return original(stack, inputs, *rest)

    monkeypatch.setattr(Stack, "run", counting)
    run(translator.stream(2), word_by_word(MEETING))
    assert sum(widths) == len(translator.directions[0].tokens(MEETING))


@pytest.mark.parametrize("recipe", ["multipath", "imitation"])
def test_what_a_token_sees_does_not_tell_whether_its_word_goes_on(toy_data, recipe):
    settings = Settings(recipe, toy_data, "zh", "en", "unused", width=64, layers=1)
    corpus = load_corpus(toy_data, *settings.languages)
    made = RECIPES[recipe](Job(settings, corpus, Team(torch.device("cpu"), False, 1), None))
    for seed in range(10):
        ended, longer = (
            made.scheduled(made.reader.example(MEETING, text), np.random.default_rng(seed))
            for text in ("President Bush meets Putin", "President Bush's meets Putin")
        )
        after = len(made.reader.tokenizer.encode("President Bush"))
        assert ended.sights[: after + 1] == longer.sights[: after + 1]
        assert list(longer.sights) == sorted(longer.sights)


def test_wait_k_is_trained_on_no_more_source_than_is_due(toy_data):
    settings = Settings("wait-k", toy_data, "zh", "en", "unused", k=2, width=64, layers=1)
    corpus = load_corpus(toy_data, *settings.languages)
    made = RECIPES["wait-k"](Job(settings, corpus, Team(torch.device("cpu"), False, 1), None))
    whole = made.reader.example(MEETING, "President Bush meets with Putin in Moscow")
    cuts = made.epoch([whole] * 200, np.random.default_rng(0))
    ends = made.reader.words(whole)
    # Each has the two tokens of the mark, and the token that follows its last word.
    assert {(len(one.source) - 2, len(one.target) - 1) for one in cuts if one is not whole} == {
        (ends.source_ends[written], ends.target_ends[written - 1]) for written in range(1, 6)
    }


@pytest.mark.parametrize(("floor", "smoothing"), [(0, 0.1), (0.05, 0), ("learned", 0)])
def test_the_loss_has_autograds_value_and_gradient(floor, smoothing):
    torch.manual_seed(0)
    inputs = [torch.randn(7, 5, requires_grad=True), torch.randn(11, 5, requires_grad=True)]
    bias, labels = torch.randn(11), torch.randint(11, (7, 3))
    shares, either = torch.rand(7, 3).softmax(1), torch.arange(7) % 2 == 0
    if floor == "learned":
        inputs.append(floor := torch.rand(7, requires_grad=True))
    logs = (inputs[0] @ inputs[1].T + bias).log_softmax(1)
    chosen = logs.gather(1, labels)
    any_one = (floor + (shares * chosen.exp()).sum(1)).log()
    plain = -any_one[either].sum() - (shares * chosen)[~either].sum()
    smoothed = (1 - smoothing) * plain - smoothing * logs.mean(1).sum()
    loss, _ = output_loss(*inputs[:2], bias, Targets(labels, shares, either, floor, smoothing))
    torch.testing.assert_close(loss, plain)
    torch.testing.assert_close(*(torch.autograd.grad(one / 7, inputs) for one in (loss, smoothed)))


@pytest.mark.parametrize("shape", [(8, 24), (24, 8)])
@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.bfloat16, 1e-6), (torch.float32, 0.01)])
def test_muon_moves_as_pytorchs_does(shape, dtype, tolerance):
    torch.manual_seed(0)
    start, *gradients = torch.randn(4, *shape)
    ours, theirs = (torch.nn.Parameter(start.clone()) for _ in range(2))
    optimisers = (
        Muon([ours], dtype),
        torch.optim.Muon([theirs], momentum=0.9, adjust_lr_fn="match_rms_adamw"),
    )
    for gradient in gradients:
        ours.grad, theirs.grad = gradient.clone(), gradient.clone()
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = 0.1
            optimiser.step()
    assert (ours - theirs).abs().max() < tolerance < (ours - start).abs().mean()
