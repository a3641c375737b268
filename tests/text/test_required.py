"""Required phrases, by repair and by constrained beam search."""

import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import SENTENCES

from earspan import InputError, Translator
from earspan.terms.placement import likeness, place, unit

PHRASES = [
    "im Frühling",
    "Frühling",
    "der Ausschuss",
    "Schlussbericht",
    "Ωmega",
    "20 Uhr",
    "und",
    "a, b",
]
TEXTS = [*SENTENCES[:2], "See www.example.org at 20:15.", "😀", "It rains. We stay at home."]
METHODS = st.sampled_from([("repair", 1), ("repair", 1), ("repair", 2), ("dba", 4), ("grid", 1)])


def assert_consistent(translator, text, phrases, method):
    output = translator.translate(text, require=phrases, beam=method[1], method=method[0])
    assert all(phrase.lower() in output.lower() for phrase in phrases), output
    assert not re.search(r"[XZ]\d", output) and ("www" not in text or "www.example.org" in output)


@settings(max_examples=25)
@given(st.sampled_from(TEXTS), st.lists(st.sampled_from(PHRASES), max_size=4), METHODS)
def test_every_phrase_appears(translator, text, phrases, method):
    assert_consistent(translator, text, phrases, method)


@pytest.mark.parametrize(("method", "beam"), [("repair", 1), ("dba", 4)])
@pytest.mark.parametrize("text", ["We meet in room 1.", "Chapter 1", "He has 1 dog."])
def test_a_phrase_that_the_model_cannot_spell_costs_no_number(translator, text, method, beam):
    output = translator.translate(text, require=["Ωmega"], method=method, beam=beam)
    assert output.count("1") == output.count("Ωmega") == 1, output


@settings(max_examples=15)
@given(st.sampled_from(TEXTS), st.lists(st.sampled_from(PHRASES), max_size=4), METHODS)
def test_even_with_a_model_that_knows_nothing(marian, text, phrases, method):
    assert_consistent(Translator("en", "de", marian, threads=1), text, phrases, method)


@pytest.mark.parametrize(("method", "beam"), [("repair", 1), ("dba", 10), ("grid", 2)])
def test_phrases_take_the_place_of_their_likes(translator, method, beam):
    phrases = ["neue Bahnstrecke", "Schlussbericht", "Das Komitee"]
    output = translator.translate(SENTENCES[0], require=phrases, beam=beam, method=method)
    assert sorted(phrases, key=output.index) == phrases[::-1]
    assert "Ausschuss" not in output and "Abschlussbericht" not in output


def test_a_draft_that_has_them_stays_and_only_one_sentence_changes(translator):
    text = "The car is red. We stay at home.\nThe dog sleeps."
    plain = translator.translate(text)
    assert translator.translate(text, require=["Auto", "der Hund"]) == plain
    (changed,) = translator.review([text], require=[["zuhause"]])
    assert changed.text == plain.replace("zu Hause", "zuhause")
    assert changed.forced == (("", "zuhause", 0),)


def test_the_article_agrees_and_a_stray_phrase_costs_no_content(translator):
    assert translator.translate("The car is red.", require=["Wagen"]) == "Der Wagen ist rot."
    assert "Haus ist groß" in translator.translate("The house is big.", require=["Banane"])


def test_with_a_glossary_and_in_a_batch(translator):
    texts, lists = ["The car is very old.", "We sold 3 houses."], [["äußerst"], ["veräußert"]]
    outputs = translator.translate_all(texts, {"car": "Wagen"}, require=lists)
    assert outputs == [
        translator.translate(*one) for one in zip(texts, [{"car": "Wagen"}] * 2, lists, strict=True)
    ]
    assert "Wagen ist äußerst" in outputs[0] and "3" in outputs[1] and "veräußert" in outputs[1]


def test_in_a_clash_the_higher_cosine_wins():
    draft = np.eye(3, dtype=np.float32)
    phrases = unit(np.array([[[0.54, 0.51, 0]], [[0, 0, 1]], [[1, 0, 0]]], np.float32))
    scores = [likeness(draft, phrase) for phrase in phrases]
    assert place(scores, [1, 1, 1], lambda *_: True) == {0: 1, 1: 2, 2: 0}


@pytest.mark.parametrize(("like", "other"), [("Hund", "Katze"), ("Katze", "Hund")])
def test_the_users_vectors_decide_the_place(t5, tmp_path, like, other):
    (tmp_path / "de.vec").write_text(f"3 2\n{like} 1 0 \n{other} 0 1 \nzorblax 0.9 0.1 \n")
    translator = Translator("en", "de", threads=1, vectors=tmp_path / "de.vec")
    output = translator.translate("I see the dog and the cat.", require=["Zorblax"])
    assert output.index("Zorblax") < output.index("und") if like == "Hund" else "Hund und" in output


def test_mistakes(translator, tmp_path):
    (tmp_path / "de.bin").write_bytes(bytes(range(256)) * 9)
    for call in (
        lambda: translator.translate("", require=["Haus"]),
        lambda: translator.translate("A house.", require=[""]),
        lambda: translator.translate("A house.", require=map(str, range(201))),
        lambda: translator.translate("A house.", method="fast"),
        lambda: translator.translate_all(["A.", "B."], require=[["a"]]),
        lambda: translator.translate_all(["A.", "B."], require=["a", "b"]),
        lambda: Translator("en", "de", threads=1, vectors=tmp_path / "de.bin"),
    ):
        with pytest.raises(InputError):
            call()
