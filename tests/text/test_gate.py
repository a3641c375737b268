"""Text that must survive, offline and live."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import SHARED_DATA, committed, needs_shared_data, run, word_by_word

from earspan import Translator
from earspan.languages import LANGUAGES
from earspan.text.direction import Direction
from earspan.text.numbers import number_pattern
from earspan.text.quantities.finder import find_quantities

VERBATIM = [
    "https://example.org/a_b/The-House?x=1&y=%20#top", "www.example.com/house",
    "ann.lee+news@mail.org",
    "😀", "👨\u200d👩\u200d👧", "🇩🇪", "❤️", "1️⃣", "北京", "Dvořák", "Ελλάδα",
    "`git status`", "می‌خواهم", "{user_name}", "</s>",
    "<extra_id_0>", "km²", "½", "@handle", "C:\\Users\\house", "X1", "z" * 70,
]  # fmt: skip
NUMBERS = ["244890", "7", "3.14159", "1,250,000", "10:45", "2019", "0042", "98765432101234"]
MODES = ["whole", "beam", None, "wait-1", "attention"]


def translate(translator, text, mode):
    if mode in ("whole", "beam"):
        return translator.translate(text, beam=1 if mode == "whole" else 3)
    return committed(run(translator.stream(policy=mode), word_by_word(text)))


def assert_survives(translator, parts, mode):
    output = translate(translator, " ".join(parts) + ".", mode)
    for part in set(parts) & set(VERBATIM):
        assert output.count(part) == parts.count(part), output
    for part in VERBATIM:
        output = output.replace(part, "#")
    for part in set(parts) & set(NUMBERS):
        assert len(number_pattern(part).findall(output)) >= parts.count(part), output


WORDS = ["we sent", "the house", "to", "and then", "was paid by", "people", "because of", "it is"]
PARTS = st.lists(st.sampled_from(WORDS * 3 + VERBATIM + NUMBERS * 2), min_size=1, max_size=8)


@settings(max_examples=60)
@given(PARTS, st.sampled_from(MODES))
def test_any_mix_survives(translator, parts, mode):
    assert_survives(translator, parts, mode)


@settings(max_examples=40)
@given(PARTS, st.sampled_from(MODES))
def test_the_guarantee_holds_for_a_model_that_knows_nothing(marian, parts, mode):
    assert_survives(Translator("en", "de", marian, threads=1), parts, mode)


@pytest.mark.parametrize("mode", MODES)
def test_the_text_around_a_span_is_still_translated(translator, mode):
    text = "🎉 We love 😀 this garden and write to ann@mail.org about the water👍!"
    output = translate(translator, text, mode)
    assert re.fullmatch(r"🎉 Wir .*😀.*Garten.*ann@mail\.org.*Wasser.*👍!", output), output


def test_a_later_word_that_looks_like_a_stand_in_confuses_nothing(translator):
    parts = ["www.example.com/house", "shows the new house and the old", "X1", "today"]
    assert_survives(translator, parts, "wait-1")


@pytest.mark.parametrize("text", ["😀", "https://example.org/x", "12:30 - 14:00", "---", "北京"])
def test_text_with_nothing_to_translate_is_copied(translator, text):
    assert translate(translator, text, "whole") == translate(translator, text, None) == text


@pytest.mark.parametrize(
    ("number", "right", "wrong"),
    [
        ("244890", ["244.890", "244 890"], ["24,490", "2448,90", "1244890", "244890,5"]),
        ("1.5", ["1,5"], ["15", "1 5", "11,5"]),
        ("1,250.75", ["1.250,75", "1250,75"], ["125075", "1,250,75"]),
        ("1.000", ["1,000"], ["1000", "1 000"]),
        (".5", [".5", "0,5"], ["5", "1,5"]),
        ("-3", ["-3", "minus 3"], ["3"]),
        ("10:30", ["10.30", "10h30", "10 h 30"], ["1030", "22:30"]),
        ("٢٠", ["20", "٢٠"], ["2"]),
    ],
)
def test_separators_may_change_but_not_the_value(number, right, wrong):
    assert all(number_pattern(number).search(f"a {text}.") for text in right)
    assert not any(number_pattern(number).search(f"a {text}.") for text in wrong)


@pytest.mark.parametrize(
    ("target", "text", "expected"),
    [
        ("de", "Take .5 mg each day.", r"\D*0?[.,]5 mg\D*"),
        ("de", "The total is 1,234,567.89 dollars.", r"\D*1.234.567.89\D*"),
        ("fr", "It costs $1,250.75 or €999.", r".*(\$|dollar).*(€|euro).*"),
        (
            "de",
            "The doctors live in Austria and Egypt.",
            "Die Ärzte leben in Österreich und Ägypten.",
        ),
        ("fr", "To date, nothing has happened.", "À ce jour.*"),
        ("de", "I love it and so does my family 😍.", r"[^.]* 😍\."),
    ],
)
def test_known_slips_of_the_model_are_mended(t5, target, text, expected):
    assert re.fullmatch(expected, Translator("en", target, threads=1).translate(text))


def test_numbers_that_a_right_translation_rescales_are_left_to_the_model(t5):
    def numbers(text, source, target):
        direction = Direction(t5, LANGUAGES[source], LANGUAGES[target], tag=())
        return [span.forced for span in find_quantities(text, direction)]

    assert numbers("2020年6月有3万人", "zh", "en") == ["2020"]
    assert numbers("5 million in 2020", "en", "ja") == ["2020"]
    assert numbers("5 million in 2020", "en", "de") == ["5 Millionen", "2020"]
    assert numbers("12 500 euros", "fr", "en") == ["12,500"]


@needs_shared_data
def test_numbers_in_real_news(translator):
    lines = (SHARED_DATA / "text" / "newstest2013.en-de.en").read_text(encoding="utf-8").split("\n")
    lines = [line for line in lines if not re.search(r"\d ?[ap]\.?m\b", line)]  # hours change
    lines = [line for line in lines if len(re.findall(r"\d+", line)) > 3][:40]
    for line, output in zip(lines, translator.translate_all(lines), strict=True):
        digits = re.sub(r"\D", "", output)
        assert all(group in digits for group in re.findall(r"\d+", line)), output
