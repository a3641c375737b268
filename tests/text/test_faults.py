"""Faults of other translators that no test of a feature covers. See docs/faults.md."""

import re

import pytest


def test_a_lone_word_is_translated_once(translator):
    words = ["Hello", "yes", "Water", "ok", "Settings", "Cancel", "dog", "No", "No.", "Why?", "a"]
    for word, output in zip(words, translator.translate_all(words), strict=True):
        found = re.findall(r"\w+", output.lower())
        assert 1 <= len(found) == len(set(found)) <= 2, (word, output)
        assert not re.search(r"\d", output), (word, output)


@pytest.mark.parametrize("term", ["heat pump", "Heat Pump", "HEAT PUMP"])
@pytest.mark.parametrize("text", ["The heat pump runs.", "The Heat Pump runs.", "HEAT PUMP RUNS."])
def test_a_term_holds_whatever_its_capitals(translator, term, text):
    assert translator.translate(text, {term: "Thermoaggregat"}).count("Thermoaggregat") == 1


def test_the_sentence_after_a_no_is_kept(translator):
    assert translator.translate("Yes. No. Maybe.") == "Ja. Nein. Vielleicht."
