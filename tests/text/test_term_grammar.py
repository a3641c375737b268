"""Terms fit the grammar of their sentence, offline and live."""

import re

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from support import committed, run, word_by_word

from earspan import Translator

MODES = ["offline", "live"]


@pytest.fixture(scope="module")
def translators(translator):
    return {"de": translator, "fr": Translator("en", "fr", threads=1)}


def translate_text(translator, text, terms, mode):
    if mode == "offline":
        return translator.translate(text, terms)
    return committed(run(translator.stream(lag=4, glossary=terms), word_by_word(text)))


@pytest.mark.parametrize("mode", MODES)
def test_noun_entry_is_not_forced_on_a_verb_or_an_idiom(translator, mode):
    text = "They order wine in order to test the order."
    output = translate_text(translator, text, {"order": "Auftrag"}, mode)
    assert re.fullmatch(r"Sie bestellen Wein,? um den Auftrag zu \w+\.", output), output


def test_review_reports_skipped_terms(translator):
    terms = {"order": "Auftrag", "charge": "abbuchen"}
    (result,) = translator.review(["They order wine.\nThe charge is high."], terms)
    assert result.skipped == (("order", "used as a verb", 0), ("charge", "used as a noun", 1))
    assert not result.forced and not re.search("Auftrag|buch", result.text)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    ("code", "text", "terms", "expected"),
    [
        ("de", "The fee was charged today.", {"charge": "abbuchen"}, r".* wurde .*abgebucht\."),
        ("de", "The mayor approves the plan.", {"approve": "freigeben"}, r".* gibt .* frei\."),
        ("de", "He bought a farm.", {"buy": "erwerben"}, r"Er (erwarb .*|hat .* erworben\.)"),
        ("de", "It is hard to check it.", {"check": "nachmessen"}, r".* nachzumessen\."),
        ("de", "We have saved the data.", {"save": "sichern"}, r"Wir haben die Daten gesichert\."),
        ("fr", "He logged out.", {"log out": "se déconnecter"}, r"Il s'est déconnecté\."),
        ("fr", "We will buy a farm.", {"buy": "acquérir"}, r"Nous (acquerrons|allons acquérir) .*"),
        ("fr", "And you say so.", {"say": "énoncer"}, r"Et vous .*énoncez.*"),
        ("fr", "Here is my order.", {"order": "commande"}, r".* ma commande\."),
        ("fr", "This is his last book.", {"book": "brochure"}, r".* sa dernière brochure\."),
    ],
)
def test_term_is_inflected_to_fit(translators, code, text, terms, expected, mode):
    output = translate_text(translators[code], text, terms, mode)
    assert re.fullmatch(expected, output), output


NOUNS = ["counterfactual", "paradigm", "sensitivity", "perturbation", "watermark", "infrastructure"]
FRAMES = [
    "We discuss the {} in this talk.",
    "My work has found that adding {} examples can help.",
    "Is a new {} valuable?",
]


@settings(max_examples=12)
@given(st.sampled_from(FRAMES), st.sampled_from(NOUNS), st.sampled_from(MODES))
@example(FRAMES[1], "counterfactual", "live")
def test_term_is_never_joined_to_a_word_fragment(translator, frame, noun, mode):
    """No other noun precedes the term in the source, so it has to start its word."""
    output = translate_text(translator, frame.format(noun), {noun: "Kontrafaktum"}, mode)
    assert re.findall(r"(\w*)(?i:kontrafakt)", output) == [""], output
