import numpy as np
import pytest
from support import SENTENCES, T5

from earspan.models import store
from earspan.models.protocol import Growing

OUTPUT = "Der Ausschuss wird seinen Abschlussbericht im nächsten Frühjahr veröffentlichen."


@pytest.fixture(scope="module")
def sources(t5):
    return [[*t5.description.tags["en>de"], *t5.tokenizer.encode(text), 1] for text in SENTENCES]


@pytest.fixture(scope="module")
def target(t5):
    return [0, *t5.tokenizer.encode_target(OUTPUT)]


def alone(model, source, target):
    rows = model.encode([source])
    return np.concatenate([rows.step([[token]]).states for token in target])


def test_a_row_is_the_same_to_the_bit_in_a_batch_and_in_a_draft(t5, sources, target):
    states = t5.encode(sources[:3]).step([target, target[:2], target * 3]).states
    assert np.array_equal(states[: len(target)], alone(t5, sources[0], target))
    assert np.array_equal(states[len(target) :][:2], alone(t5, sources[1], target[:2]))


def test_rows_are_cut_back_reordered_and_joined(t5, sources, target):
    rows = t5.encode(sources[:2])
    rows.step([target[:5], [*target[:2], 99, 98]])
    rows.lengths[1] = 2
    rows.select([1, 0, 0])
    other = t5.encode(sources[2:3])
    other.step([target[:1]])
    rows.join(other)
    rows.select([3, 0, 2])
    states = rows.step([target[1:2], target[2:3], target[5:6]]).states
    for state, source, length in zip(states, (2, 1, 0), (2, 3, 6), strict=True):
        assert np.array_equal(state, alone(t5, sources[source], target[:length])[-1])


def test_named_scores_agree_with_the_candidates(t5, sources, target):
    top = t5.encode(sources[:1]).step([target[:1]], top=5, attention=True)
    named = t5.encode(sources[:1]).step([target[:1]], named=top.tokens[0]).named
    assert np.allclose(named, top.scores, atol=1e-3)
    assert top.attention.sum() == pytest.approx(1, abs=1e-4)


def test_int8_with_the_cheap_output_layer_follows_float32(t5, sources, target):
    exact = store.load(T5, threads=1, precision="float32")
    ours, theirs = (model.encode(sources).step([target] * 5) for model in (t5, exact))
    sure = theirs.scores[:, 0] > np.log(0.6)
    assert sure.sum() > 20
    assert np.array_equal(ours.tokens[sure], theirs.tokens[sure])


def test_stored_silence_and_kept_keys_stand_in_for_the_whole_window(whisper, talk):
    tags = whisper.description.tags
    prompt = [tags[name][0] for name in ("startoftranscript", "en", "transcribe", "notimestamps")]
    tokens = [*prompt, *whisper.tokenizer.encode_target(" Good morning and welcome to this short")]
    growing = Growing(talk[:32_000])
    whisper.encode([growing])
    growing.samples = talk[:56_000]
    full, short, grown = (
        whisper.encode([source]).step([tokens], scored=[5]).tokens.tolist()
        for source in (np.pad(talk[:56_000], (0, 424_000)), talk[:56_000], growing)
    )
    assert full == short == grown
