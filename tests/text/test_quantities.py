"""Numbers, units and times of day keep their value, offline and live."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from masked_text import mask_text
from quantity_cases import (
    DEV_TEMPLATES,
    Case,
    Quantity,
    find_changed,
    generate_cases,
    spell_cardinal,
)
from quantity_table import translate_live

from earspan import Translator
from earspan.languages import LANGUAGES
from earspan.text.quantities.streaming import find_open_quantity


@pytest.fixture(scope="module")
def translators(translator):
    return {"de": translator, "fr": Translator("en", "fr", threads=1)}


@pytest.mark.parametrize(
    ("target", "text", "expected"),
    [
        ("de", "The choir has fifty-eight members.", r"\b58 "),
        ("de", "It is their sixty-seventh concert.", r"\b67\. "),
        ("de", "The mast is 9 feet high.", r"9 Fuß"),
        ("de", "They own forty acres.", r"(40|vierzig) Acres"),
        ("de", "The shop is a few yards from here.", r"Yards"),
        ("de", "Take 2,250 mg with water.", r"2\.250 mg"),
        ("de", "The rod is 1.750 inches thick.", r"1,750 Zoll"),
        ("de", "The price is $4,599.95.", r"4\.599,95 (\$|Dollar)"),
        ("fr", "The price is £42,092.05.", r"42 092,05 (£|livres)"),
        ("de", "The bar closes at 12:15 am.", r"um 0:15 Uhr"),
        ("de", "We start at half past four.", r"halb fünf"),
        ("de", "At quarter to one the bell rang.", r"12:45 Uhr"),
        ("de", "It was her sixtieth race.", r"\b60\. "),
        ("fr", "They lost a mile of cable worth £21.7 billion.", r"21,7 milliards (£|de livres)"),
        ("fr", "It costs one and a half thousand.", r"1500\.$"),
        ("fr", "The film runs from 8 to 10 pm.", r"20 h .*22 h"),
        ("fr", "It fell to minus twenty degrees.", r"(-|moins )20"),
        ("de", "Install Python 3.14 as in section 4.2.", r"Python 3\.14 .* 4\.2"),
    ],
)
def test_quantity_keeps_its_value(translators, target, text, expected):
    assert re.search(expected, translators[target].translate(text))
    assert re.search(expected, translate_live(translators[target], text, lag=4))


@pytest.mark.parametrize("target", ["de", "fr"])
def test_generated_quantities_keep_their_value(translators, target):
    cases = generate_cases(DEV_TEMPLATES, len(DEV_TEMPLATES), seed=7)
    offline = translators[target].translate_all([case.sentence for case in cases])
    for case, translation in zip(cases, offline, strict=True):
        assert not find_changed(case, translation, target), translation
        translation = translate_live(translators[target], case.sentence, lag=4)
        assert not find_changed(case, translation, target), translation


@pytest.mark.parametrize(
    ("quantity", "translation"),
    [
        (Quantity("forty-seven", (47,)), "siebenundzwanzig Leute"),
        (Quantity("6 feet", (6,), "fuß"), "6 Meter hoch"),
        (Quantity("4,125", (4125,)), "4,125 mg"),
        (Quantity("3 billion", (3 * 10**9,)), "3 Billionen"),
        (Quantity("8 pm", times=((20, 0),)), "um 8 Uhr"),
        (Quantity("half past two", times=((2, 30),)), "um halb zwei"),
        (Quantity("version 2.5", literal="2.5"), "Version 2,5"),
    ],
)
def test_checker_detects_a_changed_value(quantity, translation):
    assert find_changed(Case("", {"quantity": quantity}), translation, "de") == ["quantity"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Send forty-seven thousand copies.", r"47\.000"),
        ("Come at 8 pm to the hall.", r"20 Uhr"),
        ("It is 6 square feet in size.", r"6 Quadratfuß"),
    ],
)
def test_incomplete_quantity_is_not_committed_at_the_lowest_lag(translator, text, expected):
    translation = translate_live(translator, text, lag=1)
    assert re.search(expected, translation)
    assert not re.search(r"\d|vierzig|acht|sechs", re.sub(expected, "", translation))


@pytest.mark.parametrize(
    ("prefix", "expected"),
    [
        ("we sold forty", "forty"),
        ("open from 7 to", "7 to"),
        ("for two and a", "two and a"),
        ("at half past", "half past"),
        ("we sold forty,", None),
        ("it is 6 feet", None),
        ("we went to a", None),
    ],
)
def test_open_quantity(prefix, expected):
    start = find_open_quantity(prefix, LANGUAGES["en"])
    assert (None if start is None else prefix[start:]) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("born in nineteen oh five", "born in 1905"),
        ("about a hundred and fifty", "about 150"),
        ("for twenty-one million", "for 21 million"),
        ("from twenty to thirty thousand", "from 20,000 to 30,000"),
        ("between two hundred and ten and three hundred", "between 210 and three hundred"),
        ("a thirty-second pause on the thirty-first", "a thirty-second pause on the 31st"),
        ("at ten past two or at quarter to one", "at 2:10 or at 12:45"),
        ("from 11 to 1 pm", "from 11:00 to 13:00"),
        ("on May 5 - 7 pm", "on May 5 - 19:00"),
    ],
)
def test_model_input_has_digits(t5, text, expected):
    assert mask_text(t5, text).shown == expected


@pytest.mark.parametrize(
    "text",
    [
        "no one knows which one is the first one",
        "the two met hundreds of people",
        "it takes five to ten minutes",
        "she stands on her own two feet",
    ],
)
def test_idiom_gets_no_forced_number(t5, text):
    masked = mask_text(t5, text)
    assert masked.shown == text
    assert not any(span.forced[0].isdecimal() for span in masked.spans)


@settings(max_examples=60)
@given(st.integers(21, 999_999).filter(lambda value: value % 10), st.sampled_from([" ", " and "]))
def test_any_cardinal_is_parsed(t5, value, connector):
    shown = mask_text(t5, f"We have {spell_cardinal(value, connector)} boxes.").shown
    assert shown.replace(",", "") == f"We have {value} boxes."


@pytest.mark.parametrize(
    ("source", "target", "text", "output", "expected"),
    [
        ("de", "en", "Es sind 1.299,5 Punkte", "It is 1.299,5 points", "It is 1,299.5 points"),
        ("en", "ro", "It is 1,250 kg", "Este 1,250 kg", "Este 1.250 kg"),
        ("en", "de", "Call 555.123.4567", "Ruf 555,123,4567", "Ruf 555.123.4567"),
        ("en", "de", "Due 03/04/2027", "Bis 03.04.2027", "Bis 03/04/2027"),
        ("en", "de", "In 2019", "Im Jahr 2.019", "Im Jahr 2019"),
    ],
)
def test_separators_follow_the_target(t5, source, target, text, output, expected):
    assert mask_text(t5, text, source, target).render(output, final=True) == expected


def test_longer_output_only_extends_the_rendering(t5):
    masked = mask_text(t5, "Pay $1,299.99 or $5 million at 8 pm for 6 feet.")
    pieces = ["Zahle $1,299.99", " Dollar", " oder $5 Millionen", " um 20:00", " Uhr", " für 6 Fuß"]
    previous = ""
    for count in range(1, len(pieces) + 1):
        rendered = masked.render("".join(pieces[:count]), final=False)
        assert rendered.startswith(previous)
        previous = rendered
    assert previous == "Zahle 1.299,99 $ oder 5 Millionen $ um 20 Uhr für 6 Fuß"
