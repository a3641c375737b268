"""LeCA, the editor, and the system that joins them."""

import subprocess
import sys
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from support import committed, example, run, word_by_word
from toy_german import GOATS
from toy_grammar import TINY

from earspan import InputError, Translator
from earspan.decoding.greedy import greedy_search
from earspan.decoding.words import spell
from earspan.languages import find_language
from earspan.models import store
from earspan.models.network import Network
from earspan.models.phrases import layout, with_phrases
from earspan.models.protocol import Stretch
from earspan.terms.usage import find_phrase
from earspan.terms.vectors import WordVectors
from earspan.text.editing import patched
from earspan.text.likeness import Placed, placed_phrases
from earspan.training.corpus import load_corpus
from earspan.training.phrases import drawn, split_words, word_spans
from earspan.training.recipes.levenshtein import deletions
from earspan.training.settings import Settings
from earspan.training.start import existing_model
from earspan.training.trainer import train

pytestmark = pytest.mark.xdist_group("German toys")  # so that each is trained once
GERMAN, ENGLISH, JAPANESE = map(find_language, ("de", "en", "ja"))
TOKENS = st.lists(st.integers(4, 150), min_size=1, max_size=4)


@pytest.fixture(scope="module")
def folder(german):
    return german("restricted", steps=300)


@pytest.fixture(scope="module")
def system(folder):
    return Translator("de", "en", folder, threads=1)


@pytest.mark.parametrize("phrase", ["lots", "lot"])
def test_leca_alone_takes_up_a_phrase(system, german_sources, phrase):
    (direction,) = system.directions
    model, sources = direction.model, [one for one in german_sources if one.endswith("viel")]
    phrases = [model.tokenizer.encode_target(phrase)]
    inputs = (with_phrases(model.description, direction.tokens(one), phrases) for one in sources)
    found = greedy_search(model, list(map(direction.request, inputs)))
    assert np.mean([phrases[0][0] in one.tokens for one in found]) > 0.9


def network_of(folder):
    model = existing_model(folder, GERMAN, ENGLISH)
    return Network(model.description, model.tensors)


def encoded(network, tokens):
    places = list(map(torch.tensor, layout(network.description, np.array([tokens]))))
    vectors = network.embed(torch.tensor([tokens]), "encoder")
    return network.encode(vectors, torch.tensor([len(tokens)]), places)


@torch.no_grad()
def test_the_exported_pointer_agrees_with_pytorch(folder):
    model, network, attention = store.load(folder, 1, "float32"), network_of(folder), []
    about, encode = model.description, model.tokenizer.encode
    source = with_phrases(about, [*encode(GOATS), about.end_token], [encode("lot"), encode("Wild")])
    target = [about.start_token, *encode("Wild goats play a")]
    inputs, sights = network.embed(torch.tensor([target]), "decoder"), torch.tensor([[99]])
    (states,) = network.decode(inputs, encoded(network, source), sights, attention=attention)
    gate = (states @ network["phrases.gate.weight"] + network["phrases.gate.bias"]).sigmoid()
    logits = states @ network.table("output").T
    logits[:, [0, about.start_token, about.separator]] = -torch.inf
    pointed = torch.cat(attention, 1)[0].mean(0) * (1 - gate[:, None])
    chances = (logits.softmax(1) * gate[:, None]).index_add(1, torch.tensor(source), pointed)
    named = encode("Wild goats lot in Ziegen")
    found = model.encode([source]).step([target], named=named)
    np.testing.assert_allclose(found.named, chances[:, named].log(), atol=1e-2)


@torch.no_grad()
def test_the_exported_editor_agrees_with_pytorch(folder):
    model, network = store.load(folder / "editor", 1, "float32"), network_of(folder / "editor")
    about = model.description
    source = [*model.tokenizer.encode(GOATS), about.end_token]
    (written,) = model.write([source])
    both = torch.cat(
        [encoded(network, one) for one in (source, [about.separator, about.end_token])], 1
    )
    tokens = torch.tensor([[about.start_token, *written.tokens, about.end_token]])
    whole = torch.tensor([[99]]), torch.tensor([99])
    (states,) = network.decode(network.embed(tokens, "decoder"), both, *whole)
    np.testing.assert_allclose(written.predictions.states, states[1:], atol=1e-3)


def test_a_phrase_that_is_put_before_a_word_stays_apart_from_it(translator):
    direction, places = translator.directions[0], [Placed("17", 1, 1), Placed("oft", 14, 14)]
    start = patched(direction, " Wilde Ziegen spielen.", places)
    tokens = [token for stretch in start for token in stretch.tokens]
    assert "".join(spell(direction.model.tokenizer, tokens)) == " 17 Wilde Ziegen oft spielen."


def test_the_editor_alone_writes_around_its_phrases(folder):
    editor = Translator("de", "en", folder / "editor", threads=1)
    assert editor.translate(GOATS, require=["lot"]) == "Wild goats play a lot in winter"


@settings(max_examples=40)
@given(TOKENS, TOKENS, st.lists(TOKENS, min_size=1, max_size=4))
def test_the_editor_neither_deletes_nor_splits_a_phrase(system, source, draft, phrases):
    editor = system.directions[0].editor
    start = [part for one in phrases for part in (Stretch(draft, required=False), Stretch(one))]
    for tokens in editor.edit([*source, 2], draft, start, lambda _: True):
        rest = "".join(map(chr, tokens))
        for phrase in phrases:
            _, found, rest = rest.partition("".join(map(chr, phrase)))
            assert found


@settings(max_examples=40)
@given(
    st.lists(
        st.sampled_from(["a lot", "lot", "ducks", "at night", "Zürich", "7 %", "猫"]), max_size=4
    )
)
def test_every_phrase_term_and_number_appears(system, folder, phrases):
    for translator in (system, Translator("de", "en", folder / "editor", threads=1)):
        (result,) = translator.review([f"{GOATS} 17"], {"Ziegen": "ibex"}, require=[phrases])
        expected = [*phrases, "17"]
        if result.untranslated:  # the toy editor alone may ramble
            assert translator is not system
            assert [skipped.term for skipped in result.skipped] == ["Ziegen"]
        else:
            expected.append("ibex")
        assert all(find_phrase(one, result.text, ENGLISH) for one in expected), result


def test_a_batch_a_beam_a_grid_and_a_stream_all_work(system, german_sources):
    texts = german_sources[:12]
    lists = [["horses", "a lot"][: at % 3] for at in range(len(texts))]
    alone = [system.translate(text, require=own) for text, own in zip(texts, lists, strict=True)]
    assert system.translate_all(texts, require=lists) == alone
    for method in ("repair", "grid"):
        output = system.translate(GOATS, require=["lot"], beam=3, method=method)
        assert output == "Wild goats play a lot in winter"
    live = committed(run(system.stream(glossary={"Ziegen": "ibex"}), word_by_word(GOATS)))
    assert live.count("ibex") == 1


@pytest.mark.slow
def test_the_example_shows_the_draft_the_order_and_the_rounds():
    _, draft, phrases, first, *_, last = map(" ".join, example("post_editing"))
    assert (draft, phrases) == (
        "draft: Wild goats play lots in winter",
        "phrases: goats | lot | winter",
    )
    assert first == "round 0: Wild goats play lot in winter"
    assert last.endswith(": Wild goats play a lot in winter")


def test_it_runs_without_pytorch(folder):
    guard = "import sys; sys.modules['torch'] = None; from earspan.cli.main import main; main()"
    command = [sys.executable, "-c", guard, "translate", "-", "--from", "de", "--to", "en"]
    command += ["--model", folder, "--require", "at night"]
    done = subprocess.run(command, input=GOATS.encode(), capture_output=True, timeout=99)
    assert b"at night" in done.stdout, done.stderr


def test_a_run_goes_on_after_its_first_part(german_data, tmp_path):
    def stop(share):
        if share > 0.7:
            raise KeyboardInterrupt

    settings = Settings("restricted", german_data, "de", "en", tmp_path, **TINY | {"steps": 8})
    with pytest.raises(KeyboardInterrupt):
        train(settings, stop)
    first = (tmp_path / "model.safetensors").stat().st_mtime_ns
    assert [record.step for record in train(settings)] == [*range(1, 9)] * 2
    assert (tmp_path / "model.safetensors").stat().st_mtime_ns == first
    assert "goats" in WordVectors(tmp_path / "vectors.vec")
    with pytest.raises(InputError, match="holds a finished model"):
        train(settings)


@pytest.mark.slow
def test_an_editor_learns_without_a_model_to_draft(german):
    editor = Translator("de", "en", german("levenshtein", init=None, **TINY), threads=1)
    assert editor.translate(GOATS, require=["lots"]) == "Wild goats play lots in winter"


def sorted_phrases(*arguments):
    return [one.phrase for one in placed_phrases(*arguments)]


def vectors_of(tmp_path, **words):
    lines = (f"{word} {' '.join(map(str, vector))}" for word, vector in words.items())
    (tmp_path / "words.vec").write_text("\n".join(lines), encoding="utf-8")
    return WordVectors(tmp_path / "words.vec")


def test_in_a_clash_the_loser_takes_its_next_best_place(system, tmp_path):
    vectors = vectors_of(
        tmp_path,
        流速=[1, 0, 0, 0],
        体積=[0, 1, 0, 0],
        検出=[0, 0, 1, 0],
        流量=[0.54, 0.51, 0, 0.67],
    )
    direction = replace(system.directions[0], target=JAPANESE)
    for draft, order in (
        ("流速と体積を検出する", "流速 流量 検出"),
        ("体積と流速を検出する", "流量 流速 検出"),
    ):
        assert sorted_phrases(["検出", "流量", "流速"], draft, direction, vectors) == order.split()


def test_a_phrase_of_several_words_is_compared_with_as_many(system, tmp_path):
    near = {"warmth": [0.9, 0.1, 0], "motor": [0, 0.9, 0.1], "blower": [0.1, 0, 1]}
    vectors = vectors_of(tmp_path, heat=[1, 0, 0], pump=[0, 1, 0], fan=[0, 0, 1], **near)
    draft = "heat blower warmth motor"
    assert sorted_phrases(["heat pump", "fan"], draft, system.directions[0], vectors) == [
        "fan",
        "heat pump",
    ]


def test_japanese_is_learned_without_its_spaces(tmp_path):
    (tmp_path / "train.ja").write_text("彼 は New York に い た 。\n" * 30, encoding="utf-8")
    (tmp_path / "train.en").write_text("he was in new york .\n" * 30)
    into, out_of = (
        load_corpus(tmp_path, ENGLISH, JAPANESE),
        load_corpus(tmp_path, JAPANESE, ENGLISH),
    )
    assert into.train[0][1] == out_of.train[0][0] == "彼はNew Yorkにいた。"
    assert into.words(into.train[0][1]) == ["彼", "は", "New", "York", "に", "い", "た", "。"]
    assert split_words("流速をセンサーで検出。") == ["流速", "を", "センサー", "で", "検出", "。"]


def test_phrases_are_whole_words_and_neighbours_join(system):
    tokenizer, line = system.directions[0].model.tokenizer, "Wild ibexes play in winter."
    pieces = spell(tokenizer, tokenizer.encode_target(line))
    spans = word_spans(split_words(line), pieces, {"in"})
    phrases = drawn(spans, np.random.default_rng(0), count=4)
    assert ["".join(pieces[slice(*span)]) for span in phrases] == [" Wild ibexes play", " winter"]


@given(*[st.lists(st.integers(0, 3), max_size=7)] * 2)
def test_the_oracle_keeps_a_longest_shared_sequence(tokens, wanted):
    def fits(kept):
        rest = iter(wanted)
        return all(token in rest for token in kept)

    kept = [one for one, gone in zip(tokens, deletions(tokens, wanted), strict=True) if not gone]
    assert fits(kept)
    assert not any(map(fits, combinations(tokens, len(kept) + 1)))
