"""The glossary's guarantee, offline and live."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import SHARED_DATA, commits, committed, needs_shared_data, run, word_by_word

from earspan import Draft, Glossary, InputError, LanguageError, Translator
from earspan.models import catalogue
from earspan.terms.matching import longest

MODES = ["whole", "beam", None, "wait-1", "attention"]


def translate(translator, text, glossary, mode="whole"):
    if mode in ("whole", "beam"):
        return translator.translate(text, glossary, beam=1 if mode == "whole" else 3)
    return committed(run(translator.stream(policy=mode, glossary=glossary), word_by_word(text)))


# No rendering is a word that a model would write by itself, or part of another.
RENDERINGS = [
    "Zorblax",
    "Quirlwumpe",
    "Ötztalix",
    "grüner Knurx",
    "熱泵",
    "Dvořák",
    "XR-7b",
    "c++lib",
]
RENDERINGS += ["می\u200cخواهم"]
SOURCES = ["heat", "pump", "heat pump", "pump house", "old pump house", "water", "Ångström", "B2"]
FILLERS = ["we need", "the", "and", "a new", "is near", "for 20", "with", "😀", "people like"]
GLOSSARIES = st.dictionaries(st.sampled_from(SOURCES), st.sampled_from(RENDERINGS), min_size=1)
TEXTS = st.lists(st.sampled_from(SOURCES + FILLERS), min_size=1, max_size=8).map(" ".join)


def assert_each_once(translator, text, terms, mode):
    glossary = Glossary(terms)
    matches = longest(glossary.matcher(translator.source, translator.target).find(text).matches)
    output = translate(translator, text + ".", glossary, mode)
    for rendering in RENDERINGS:
        wanted = sum(match.entry.forms == (rendering,) for match in matches)
        pattern = re.escape(rendering).replace("grüner", "grüne[rnms]?")
        assert len(re.findall(pattern, output, re.IGNORECASE)) == wanted, (text, output)


@settings(max_examples=60)
@given(TEXTS, GLOSSARIES, st.sampled_from(MODES))
def test_each_occurrence_is_rendered_once(translator, text, terms, mode):
    assert_each_once(translator, text, terms, mode)


@settings(max_examples=40)
@given(TEXTS, GLOSSARIES, st.sampled_from(MODES))
def test_even_by_a_model_that_knows_nothing(marian, text, terms, mode):
    assert_each_once(Translator("en", "de", marian, threads=1), text, terms, mode)


@pytest.mark.parametrize("mode", ["whole", None])
@pytest.mark.parametrize(
    ("text", "terms", "expected"),
    [
        ("We talked about the bridge today.", {"bridge": "Übergang"}, ".* über den Übergang.*"),
        ("This result is important.", {"result": "Befund"}, "Dieser Befund ist .*"),
        ("The screens are broken.", {"screen": "Anzeige"}, "Die Anzeigen sind .*"),
        ("The football match is over.", {"match": "Partie"}, "Die Fußball-?[Pp]artie ist .*"),
        ("Fast cars are dear.", {"fast": "flott"}, "Flotte .*"),
        ("We like the cloud a lot.", {"cloud": None}, r"Wir .* cloud\b.*"),
        ("The car is here.", {"car": ["Fahrzeug", "Auto"]}, "Das Auto ist .*"),
        ("The wagon stood beside the car.", {"car": "Wagen"}, "Der Wagen .* Wagen."),
        ("See www.house.com for the house.", {"house": "Hütte"}, r".*www\.house\.com.* Hütte\b.*"),
        ("We had the 1918 flu.", {"1918 flu": "Spanische Grippe"}, r"\D*Spanischen? Grippe\D*"),
        ("I use Yahoo! Mail daily.", {"Yahoo! Mail": "Y-Post"}, r"Ich [^!]*Y-Post[^!]*"),
        (
            "The Bureau of Labor Statistics said so.",
            {"Bureau of Labor Statistics": "BLS"},
            r"\w+ BLS .*",
        ),
        ("Wash your hands now.", {"wash your hands": "Wasch deine Hände"}, "Wasch deine Hände.*"),
        ("Heat pump", {"heat pump": "Thermoaggregat"}, "Thermoaggregat"),
    ],
)
def test_the_term_stands_in_its_place_and_agrees(translator, text, terms, expected, mode):
    assert re.fullmatch(expected, output := translate(translator, text, terms, mode)), output


@pytest.mark.parametrize(
    ("target", "text", "terms", "start"),
    [
        (
            "fr",
            "The screens of the house are new.",
            {"house": "habitation", "screen": "moniteur"},
            "Les moniteurs de l'habitation sont",
        ),
        ("fr", "The bag is here.", {"bag": "sacoche"}, "La sacoche"),
        ("ro", "The car is red.", {"car": "autoturism"}, "Autoturismul"),
    ],
)
def test_other_languages_agree(t5, target, text, terms, start):
    assert Translator("en", target, threads=1).translate(text, terms).startswith(start)


def test_a_sentence_that_obeys_is_left_alone_and_the_others_are_listed(translator):
    texts = ["The house is old.", "Nothing here.\nThe car is old."]
    first, second = translator.review(texts, {"house": "Haus", "car": "Wagen", "tree": "Eiche"})
    assert (first.text, first.forced) == (translator.translate(texts[0]), ())
    assert second.forced == (("car", "Wagen", 1),) and "Eiche" not in second.text


def test_a_batch_gives_what_single_calls_give(translator):
    texts = ["The car is red.", "We sold 12 cars and the big house.", "The house is near the car."]
    glossaries = [{"car": "Wagen"}, {"car": "Vehikel", "house": "Hütte"}, None]
    singly = list(map(translator.translate, texts, glossaries, strict=True))
    assert translator.translate_all(texts, glossaries) == singly


@pytest.mark.parametrize("mode", ["whole", None])
@pytest.mark.parametrize("allowed", ["", "car,Wagen,\n"])
def test_a_deprecated_term_is_never_the_rendering(translator, tmp_path, allowed, mode):
    (tmp_path / "a.csv").write_text(f"en,de,status\ncar,Auto,deprecated\n{allowed}")
    glossary = Glossary.load(tmp_path / "a.csv", "en", "de")
    output = translate(translator, "My car is very old.", glossary, mode)
    assert "Auto" not in output and "sehr alt" in output and ("Wagen" in output or not allowed)


@pytest.mark.parametrize(("rest", "rendering"), [("pump here.", "Aggregat"), ("here.", "Glut")])
def test_a_stream_waits_while_a_longer_term_may_come(translator, rest, rendering):
    stream = translator.stream(policy="wait-1", glossary={"heat": "Glut", "heat pump": "Aggregat"})
    early = [event for word in word_by_word("We need the heat") for event in stream.feed(word)]
    assert not re.search("Glut|Wärme|Hitze", committed(early))
    assert re.findall("Glut|Aggregat", committed(early + run(stream, word_by_word(rest)))) == [
        rendering
    ]


def test_the_term_is_committed_on_time_and_no_draft_shows_the_other_word(translator):
    text = "The car that my brother bought from our neighbour last year is very old."
    events = run(translator.stream(glossary={"car": "Wagen"}), word_by_word(text))
    assert next(commit.read for commit in commits(events) if "Wagen" in commit.text) <= 7
    assert not any("Auto" in event.text for event in events if isinstance(event, Draft))


def test_a_new_glossary_holds_from_the_next_word(translator):
    stream = translator.stream(glossary={"car": "Wagen"})
    events = stream.feed("The car is near the ")
    stream.glossary = {"house": "Hütte"}
    text = committed(events + run(stream, ["house. ", "The car is old."]))
    assert re.fullmatch(r".*Wagen.*Hütte\. Das Auto.*", text)


@pytest.mark.parametrize("mode", ["whole", None])
def test_terms_cross_a_pair_that_goes_through_english(t5, marian, monkeypatch, mode):
    from checkpoints import make_marian

    first = make_marian(marian.with_name("ja-en"), languages=("ja", "en"))
    monkeypatch.setitem(catalogue.MODELS, "ja>en", first)
    translator, terms = (
        Translator("ja", "de", threads=1),
        {"熱ポンプ": "Wärmepumpe", "弁": "Ventil"},
    )
    output = translate(translator, "the熱ポンプand弁", terms, mode)
    assert (output.lower().count("wärmepumpe"), output.lower().count("ventil")) == (1, 1)
    assert "\ue000" not in output


def test_the_wrong_glossary_is_refused(translator, tmp_path):
    (tmp_path / "fr.csv").write_text("car,voiture\n")
    with pytest.raises(LanguageError, match="English to French"):
        translator.translate("A car.", Glossary.load(tmp_path / "fr.csv", "en", "fr"))
    with pytest.raises(InputError, match=r"Glossary\.load"):
        translator.translate("A car.", "fr.csv")


@needs_shared_data
def test_real_news(translator):
    lines = (SHARED_DATA / "terms" / "iate.414.en-de.jsonl").read_bytes().splitlines()[::10]
    rows = list(map(json.loads, lines))
    terms = [{term["source"]: term["target"] for term in row["terms"]} for row in rows]
    outputs = translator.translate_all([row["source"] for row in rows], terms)
    for own, output in zip(terms, outputs, strict=True):
        assert all(target.lower()[:-2] in output.lower() for target in own.values()), output
