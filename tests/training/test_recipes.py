"""Each recipe must learn the toy grammar, and its folder must run with its own policy."""

import json
import re
import subprocess
import sys

import pytest
from commands import earspan
from support import commits, committed, example, run, word_by_word
from toy_grammar import MEETING, MISHEARD, REPORT

from earspan import Commit, InputError, ModelError, Translator
from earspan.evaluation import Engine, System, evaluate, load_text
from earspan.policies import Search, Searching, WaitK, find_policy

pytestmark = pytest.mark.xdist_group("toys")  # so that each is trained once
MEETS = "President Bush meets with Putin in Moscow"


def translator_of(model):
    return Translator("zh", "en", model, threads=1)


def scores(toy_data, model, *systems):
    corpus = load_text(toy_data / "dev.zh", "zh", "en")
    return [
        one.scores
        for one in evaluate(corpus, systems, Engine(model, threads=1), offline=False).results
    ]


def written_after(stream, sentence):
    events = run(stream, word_by_word(sentence))
    return {word: commit.read for commit in commits(events) for word in commit.text.split()}


def test_the_transformer_learns_unseen_sentences(toy, dev_pairs):
    sources, references = zip(*dev_pairs, strict=True)
    outputs = translator_of(toy("transformer")).translate_all(sources)
    assert sum(map(str.__eq__, outputs, references, strict=True)) >= 0.9 * len(dev_pairs)


def test_wait_2_says_the_verb_before_it_is_read(toy):
    read = written_after(translator_of(toy("wait-k", k=2)).stream(), MEETING)
    assert " ".join(read) == MEETS
    assert list(read.values()) == [2, 3, 4, 5, 6, 7, 7]


def test_trained_wait_k_beats_test_time_wait_k(toy, toy_data):
    (trained,), (untrained,) = (
        scores(toy_data, model, "wait-2") for model in (toy("wait-k", k=2), toy("transformer"))
    )
    assert trained["BLEU"] > untrained["BLEU"] + 10


def test_catch_up_is_kept_with_the_model(toy):
    translator = translator_of(toy("wait-k", k=3, catch_up=0.25, steps=20))
    assert translator.models[0].policy == "wait-3:catch_up=0.25"
    assert list(written_after(translator.stream(), MEETING).values())[:5] == [3, 4, 5, 5, 6]


def test_multipath_follows_the_lag(toy, toy_data):
    translator = translator_of(toy("multipath"))
    assert [written_after(translator.stream(lag), MEETING)["President"] for lag in (1, 4)] == [1, 4]
    early, late = scores(toy_data, toy("multipath"), System("wait-lag", 2), System("wait-lag", 6))
    assert 35 < early["BLEU"] < late["BLEU"] > 85


def test_imitation_waits_for_what_it_cannot_guess(toy, toy_data):
    model = toy("imitation", lags=(1, 6), steps=300)
    assert translator_of(model).models[0].policy == "imitation"
    own, hasty = scores(toy_data, model, "imitation", "imitation:patience=-20")
    assert own["BLEU"] > max(hasty["BLEU"] + 15, 75)
    assert hasty["LAAL"] + 0.5 < own["LAAL"] < 6


def test_the_agent_learns_to_earn_more(toy, toy_data):
    model = toy("rl", cw=2, steps=16)
    curve = json.loads((model / "training" / "run.json").read_bytes())["validations"]
    assert curve[-1]["train_loss"] < curve[0]["train_loss"] - 0.05
    assert translator_of(model).models[0].policy == "agent"
    (live,) = scores(toy_data, model, "agent")
    assert live["BLEU"] > 50


@pytest.mark.parametrize("policy", ["agent", "imitation"])
def test_a_learned_policy_needs_its_model(toy, policy):
    with pytest.raises(InputError, match="was not trained for this policy"):
        run(translator_of(toy("transformer")).stream(policy=policy), word_by_word(MEETING))


@pytest.mark.parametrize("source_only", [True, False])
def test_adapting_helps_wait_k_and_keeps_whole_sentences(toy, toy_data, source_only):
    adapted = toy("adapt", source_only=source_only, learning_rate=3e-3)
    before, after = (
        scores(toy_data, one, "offline", "wait-2") for one in (toy("transformer"), adapted)
    )
    assert after[0]["BLEU"] > before[0]["BLEU"] - 8
    assert after[1]["BLEU"] > before[1]["BLEU"] + 10


@pytest.mark.slow
def test_the_example_anticipates():
    assert example("anticipate")[3] == ["莫斯科", "meets"]


@pytest.mark.slow
def test_in_the_example_a_homophone_derails_only_the_plain_model():
    plain, misled, *phonetic = (" ".join(line[8:]) for line in example("homophones"))
    assert [plain, *phonetic] == ["So far, nine people have been found dead"] * 3
    assert misled != plain


def test_noise_in_training_makes_a_plain_model_robust(toy):
    robust = translator_of(toy("transformer", homophones=0.5))
    assert robust.translate(MISHEARD) == robust.translate(REPORT)


@pytest.fixture
def wait_k_set(toy, tmp_path):
    for k in (2, 5):
        (tmp_path / f"wait-{k}").symlink_to(toy("wait-k", k=k))
    return tmp_path


def test_a_set_asks_the_model_for_the_present_lag(toy, wait_k_set, dev_pairs):
    together = translator_of(wait_k_set)
    for k in (2, 5):
        alone = translator_of(toy("wait-k", k=k))
        for source, _ in dev_pairs[:10]:
            ours, theirs = (
                written_after(one.stream(policy=f"wait-{k}"), source) for one in (together, alone)
            )
            assert list(ours.items())[: 7 - k] == list(theirs.items())[: 7 - k]


def test_confidence_over_a_set_is_its_default_and_waits_in_doubt(toy, toy_data, wait_k_set):
    assert translator_of(wait_k_set).models[0].policy == "confidence"
    sure, fixed = scores(toy_data, wait_k_set, "confidence-0.95:low=0.8", "wait-2")
    assert sure["BLEU"] > fixed["BLEU"] + 10


def test_a_set_takes_only_wait_k_models(toy, wait_k_set):
    (wait_k_set / "plain").symlink_to(toy("transformer"))
    with pytest.raises(ModelError, match="plain is no wait-k model"):
        translator_of(wait_k_set)


@pytest.mark.parametrize(
    "policy", [None, "steady", "agreement", Searching(WaitK(2), Search(beam=3))]
)
def test_terms_and_numbers_survive_a_trained_model(toy, policy):
    stream = translator_of(toy("wait-k", k=2)).stream(2, policy, {"莫斯科": "Moskva"})
    events = run(stream, word_by_word("布什 总统 在 莫斯科 与 普京 会晤 17"))
    assert committed(events).count("Moskva") == committed(events).count("17") == 1
    assert all(event.text for event in events if isinstance(event, Commit))


@pytest.mark.parametrize(
    ("recipe", "options"),
    [("imitation", {"lags": (1, 6), "steps": 300}), ("rl", {"cw": 2, "steps": 16})],
)
def test_a_learned_policy_keeps_nothing_between_streams(toy, recipe, options):
    translator = translator_of(toy(recipe, **options))
    sharing, policy = translator.sharing(), find_policy(translator.models[0].policy)
    for sentence in (MEETING, MEETING.replace("会晤", "争论"), REPORT):
        pieces = word_by_word(sentence)
        assert run(sharing.stream(policy=policy), pieces) == run(translator.stream(), pieces)


def test_a_trained_model_runs_without_pytorch(toy):
    guard = "import sys; sys.modules['torch'] = None; from earspan.cli.main import main; main()"
    command = [sys.executable, "-c", guard, "live", "-", "--from", "zh", "--to", "en"]
    done = subprocess.run(
        [*command, "--model", toy("imitation", lags=(1, 6), steps=300)],
        input=MEETING.encode(),
        capture_output=True,
        timeout=100,
    )
    assert done.stdout.decode().strip() == MEETS, done.stderr


def test_eval_takes_the_models_own_policy(toy, toy_data, tmp_path):
    arguments = ["--from", "zh", "--to", "en", "--model", toy("wait-k", k=2), "--threads", 1]
    code, table, _ = earspan("eval", toy_data / "dev.zh", *arguments, "-o", tmp_path / "out")
    assert code == 0
    assert set(re.findall(r"^\| ([a-z]\S+)", table, re.MULTILINE)) == {"offline", "wait-2"}
