"""Each parallel recipe must learn the toy grammar, and its folder must serve like any model."""

import random
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
import toy_german
from commands import earspan
from hypothesis import given, settings
from hypothesis import strategies as st
from support import T5, committed, example, run, word_by_word
from toy_german import CATS
from toy_grammar import TINY

from earspan import InputError, Translator
from earspan.models import store
from earspan.models.conversion.convert import read_weights
from earspan.models.network import Network
from earspan.models.protocol import Predictions, Written
from earspan.models.replay import Alignment, Replay
from earspan.models.rows import CpuRows
from earspan.training.settings import Settings
from earspan.training.trainer import train

pytestmark = pytest.mark.xdist_group("German toys")  # so that each is trained once
RECIPES = [("synst", {"k": 3}), ("sat", {"k": 2}), ("latent", {"k": 4})]
GOATS = "Wilde Ziegen spielen im Winter oft"


def translator_of(model, **options):
    return Translator("de", "en", model, threads=1, **options)


def share_right(translator, german_sources):
    known = {pair[:2] for pair in toy_german.sentences()}
    return np.mean(
        [
            pair in known
            for pair in zip(german_sources, translator.translate_all(german_sources), strict=True)
        ]
    )


@pytest.mark.parametrize(
    ("recipe", "options"),
    [*RECIPES, ("synst", {"random_k": True}), ("synst", {"unlabelled": True, "chunk_layers": 3})],
)
def test_it_learns_unseen_sentences_and_a_batch_changes_nothing(
    german, german_sources, recipe, options
):
    translator = translator_of(german(recipe, **options))
    assert share_right(translator, german_sources) >= 0.8
    assert translator.translate_all(german_sources) == list(
        map(translator.translate, german_sources)
    )


@torch.no_grad()
def states(weights, source, inputs, *, whole=False):
    """In PyTorch. `source` is a list of tokens, or their states."""
    network = Network(weights.description, {name: weights[name] for name in weights.tensors})
    if isinstance(source, list):
        vectors = network.embed(torch.tensor([source]), "encoder")
        source = network.encode(vectors, torch.tensor([len(source)]))
    vectors, sights = network.embed(torch.tensor([inputs]), "decoder"), torch.tensor([[999]])
    lengths = torch.tensor([len(inputs)]) if whole else None
    return source, network.decode(vectors, source, sights, lengths)[0].numpy()


@pytest.mark.parametrize(("recipe", "options"), RECIPES)
def test_an_exported_model_agrees_with_pytorch(german, recipe, options):
    folder, k = german(recipe, **options), options["k"]
    model, weights = store.load(folder, 1, "float32"), read_weights(folder, "toy")
    source = [*model.tokenizer.encode(GOATS), model.description.end_token]
    (written,) = model.write([source])
    assert len(written.tokens) == 6
    if recipe == "sat":
        _, expected = states(weights, source, [model.description.start_token] * k + written.tokens)
    else:
        sizes = model.description.chunks
        ids = {name: at for at, name in enumerate(sizes, 1)}
        plan = [ids[name] for name, _ in written.plan]
        slots = [ids[name] * k + at for name, _ in written.plan for at in range(sizes[name])]
        encoded, expected = states(weights, source, slots, whole=True)
        own = {one.removeprefix("planner."): one for one in weights.tensors if "planner." in one}
        planner = replace(weights, description=weights.description.of_planner(), tensors=own)
        logits = states(planner, encoded, [0, *plan])[1] @ planner["shared.embedding"].T
        assert logits.argmax(axis=1).tolist() == [*plan, 0]
    np.testing.assert_allclose(written.predictions.states[:6], expected[:6], atol=1e-3)


def test_sat_with_groups_of_one_is_the_plain_transformer(german):
    plain = german("transformer", steps=3)
    grouped = german("sat", k=1, init=None, **TINY | {"steps": 3})
    assert len({(one / "model.safetensors").read_bytes() for one in (plain, grouped)}) == 1


def test_the_latent_codes_do_not_collapse(german, german_sources):
    plans = map(translator_of(german("latent", k=4)).chunks, german_sources)
    assert len({chunk.name for plan in plans for chunk in plan.chunks}) > 4


@pytest.mark.slow
def test_the_example_follows_the_given_chunks():
    assert [" ".join(line) for line in example("chunks")[2:]] == [
        "NP1 VP2 Cats sleep lots [NP1 Cats] [VP2 sleep lots]",
        "NP1 VP3 Cats sleep a lot [NP1 Cats] [VP3 sleep a lot]",
    ]


def test_chunks_are_shown_and_taken_without_pytorch(german):
    guard = "import sys; sys.modules['torch'] = None; from earspan.cli.main import main; main()"
    command = [sys.executable, "-c", guard, "chunks", GOATS, "--from", "de", "--to", "en"]
    done = subprocess.run(
        [*command, "--model", german("synst", k=3)], capture_output=True, timeout=99
    )
    assert done.stdout.decode().splitlines() == [
        "Wild goats play often in winter",
        "[NP2 Wild goats] [VP2 play often] [PP2 in winter]",
    ], done.stderr
    assert (
        translator_of(german("synst", k=3)).chunks(CATS, ["np1", "vp3"]).text == "Cats sleep a lot"
    )


@pytest.mark.parametrize(
    ("text", "use", "message"),
    [
        (CATS, "NP1 VP9", "no chunk 'VP9'"),
        (CATS, "", "hold 0 tokens"),
        (CATS, "NP3 " * 200, "hold 600 tokens"),
        (CATS * 100, None, "give one sentence"),
        (None, None, "text"),
    ],
    ids=range(5),
)
def test_bad_chunks_are_refused(german, text, use, message):
    with pytest.raises(InputError, match=message):
        translator_of(german("synst", k=3)).chunks(text, use)


def test_what_a_model_cannot_do_is_refused(german, german_data, tmp_path):
    planning = german("synst", k=3)
    with pytest.raises(InputError, match="plans no chunks"):
        translator_of(german("sat", k=2)).chunks(CATS)
    with pytest.raises(InputError, match="has no beam"):
        translator_of(planning).translate(CATS, beam=4)
    with pytest.raises(InputError, match="writes token by token"):
        translator_of(planning, drafter=planning)
    with pytest.raises(InputError, match="cannot be trained further"):
        train(Settings("sat", german_data, "de", "en", tmp_path, init=planning))


@pytest.mark.parametrize(("recipe", "options"), RECIPES)
def test_the_gate_guards_a_parallel_model(german, recipe, options):
    translator, text, terms = (
        translator_of(german(recipe, **options)),
        f"{GOATS} 17",
        {"Ziegen": "ibex"},
    )
    live = committed(run(translator.stream(2, glossary=terms), word_by_word(text)))
    for output in (translator.translate(text, terms), live):
        assert output.count("ibex") == output.count("17") == 1, output
    required = translator.translate(GOATS, require=["very much"])
    assert "very much" in required
    assert "goats" in required


def test_a_refused_piece_takes_the_rest_of_its_word_along(german):
    model = store.load(german("synst", k=3), 1)
    (written,) = model.write([[*model.tokenizer.encode(GOATS), model.description.end_token]])
    tokens = model.tokenizer.encode_target("Wild 3099 play")
    rows = np.r_[[0] * len(tokens), -1]
    found = Predictions(*(None if one is None else one[rows] for one in written.predictions))
    found.tokens[:-1, 0] = tokens
    replay = Replay([Written(tokens, found, [])], model.tokenizer)
    forced = [model.description.start_token, *model.tokenizer.encode_target("Wild 390")]
    candidates = replay.step([forced], scored=[1], top=8).tokens[0].tolist()
    assert next(one for one in candidates if not model.tokenizer.piece(one).isdigit()) == tokens[-1]
    assert replay.step([tokens[-1:]]).tokens[0, 0] == model.description.end_token


def test_a_run_is_not_resumed_with_other_trees(german_data, tmp_path):
    def stop(share):
        if share > 0.3:
            raise KeyboardInterrupt

    trees = shutil.copy(german_data / "trees.ptb", tmp_path)
    settings = Settings(
        "synst", german_data, "de", "en", tmp_path / "out", trees=trees, **TINY | {"steps": 8}
    )
    with pytest.raises(KeyboardInterrupt):
        train(settings, stop)
    Path(trees).write_text(Path(trees).read_text().replace("ADVP", "ZZP"))
    with pytest.raises(InputError, match="differs in its trees"):
        train(settings)


def test_separate_parts_work_together(german):
    planner, filler = (
        translator_of(german("synst", k=3, only=one)) for one in ("chunks", "tokens")
    )
    plan = [chunk.name for chunk in planner.chunks(GOATS).chunks]
    assert filler.chunks(GOATS, plan).text == "Wild goats play often in winter"


def test_a_student_learns_its_teachers_words_with_a_parser_of_its_own(
    german, german_data, german_sources, tmp_path
):
    shutil.copytree(german_data, tmp_path / "data")
    english = tmp_path / "data" / "train.en"
    english.write_text(english.read_text().replace("often", "never"))
    trees = random.Random(0).sample((german_data / "trees.ptb").read_text().splitlines(), 200)
    (tmp_path / "train.ptb").write_text("\n".join(trees))
    code, _, notices = earspan(
        *("train", "synst", "--data", tmp_path / "data", "--from", "de", "--to", "en", "-k", 3),
        *(
            "--init",
            german("transformer"),
            "--teacher",
            german("transformer"),
            "--treebank",
            tmp_path / "train.ptb",
        ),
        *("--steps", 200, "--batch-tokens", 400, "--threads", 1, "--out", tmp_path / "out"),
    )
    assert code == 0, notices
    assert "the parser has an F1 of" in notices
    assert share_right(translator_of(tmp_path / "out"), german_sources) >= 0.8


def test_trees_of_other_text_are_refused(german_data, tmp_path):
    (tmp_path / "other.ptb").write_text("(S (NP Dogs) (VP bark))")
    with pytest.raises(InputError, match="target lines have no tree, such as"):
        train(
            Settings(
                "synst", german_data, "de", "en", tmp_path / "out", trees=tmp_path / "other.ptb"
            )
        )


@pytest.fixture
def steps(monkeypatch):
    """The models whose decoders were stepped."""
    stepped, original = [], CpuRows.step

    def counting(rows, *arguments, **options):
        stepped.append(rows._decoder.parts.description.name)
        return original(rows, *arguments, **options)

    monkeypatch.setattr(CpuRows, "step", counting)
    return stepped


@pytest.mark.parametrize(
    ("recipe", "options"), [*RECIPES, ("transformer", {"vocabulary": 200, "seed": 2})]
)
def test_a_drafter_saves_passes(german, german_sources, steps, recipe, options):
    slow, passes, outputs = german("transformer"), [], []
    for drafter in (None, german(recipe, **options)):
        outputs.append(list(map(translator_of(slow, drafter=drafter).translate, german_sources)))
        passes.append(steps.count(str(slow)))
        steps.clear()
    assert outputs[0] == outputs[1]
    assert passes[1] < passes[0] / 2


@settings(max_examples=40)
@given(st.lists(st.sampled_from([*GOATS.split(), "17", "€", "x.org", ",", "猫"]), max_size=12))
def test_a_drafter_changes_no_output(german, words):
    slow, text = german("transformer"), " ".join(words)
    drafters = [None, german("synst", k=3), german("sat", k=2), german("transformer", steps=3)]
    outputs = {
        translator_of(slow, drafter=one).translate(text, {"oft": "much"}) for one in drafters
    }
    assert len(outputs) == 1


def test_a_drafter_with_another_vocabulary(marian, tmp_path):
    (tmp_path / "in").write_text("The house is small, and the garden has 12 old trees.\n")
    command = "translate", tmp_path / "in", "--from", "en", "--to", "de", "--model", T5
    alone, helped = earspan(*command), earspan(*command, "--drafter", marian)
    assert alone[:2] == helped[:2]
    assert "Haus" in helped[1]


def test_a_prefix_finds_its_place_in_a_text():
    alignment = Alignment([1, 2, 3, 4, 5], [[], [20], [], [], []], [False] * 5)
    assert [alignment.place(prefix) for prefix in ([1, 2], [1, 20], [1, 9, 9], [1, 3, 4])] == [
        2,
        2,
        1,
        4,
    ]
