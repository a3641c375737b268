"""Doses, dates and spoken notations keep their value, because the model sees a plainer form."""

import re

import pytest
from masked_text import mask_text
from quantity_table import translate_live

from earspan import Translator


@pytest.fixture(scope="module")
def translators(translator):
    return {"de": translator, "fr": Translator("en", "fr", threads=1)}


@pytest.mark.parametrize(
    ("target", "text", "expected"),
    [
        ("fr", "Take one and a half pills twice a day.", r"1,5 pilules? (2|deux) fois"),
        ("fr", "Take one tablet four times daily with water.", r"un comprimé (4|quatre) fois"),
        ("de", "Take one capsule twice daily.", r"eine Kapsel (2 [Mm]al|zweimal)"),
        ("fr", "Water the plant every other day.", r"deux jours"),
        ("de", "The boat costs $62k.", r"62\.000 (\$|Dollar)"),
        ("fr", "They borrowed £1.5K.", r"1500 (£|livres)"),
        ("de", "the next report is due on the twenty third at half past two", r"am 23\.? um halb"),
        ("de", "The probability is one in a million.", r"1 \w+ 1\.000\.000"),
        ("fr", "The tax is three point five percent.", r"3,5 ?%"),
        ("de", "The door code is zero eight two two.", r"\b0822\b"),
        ("de", "The show starts at eight fifteen in the evening.", r"20:15 Uhr"),
        ("de", "We leave at half past five in the morning.", r"5:30 Uhr"),
        ("de", "Come at quarter to twelve in the morning.", r"11:45 Uhr"),
        ("de", "The pool is open until 9 in the evening.", r"21 Uhr"),
        ("de", "We upgraded from 2.9 to 2.10.", r"2\.9 .*2\.10"),
        ("de", "The limit is ten to the minus six.", r"10\^-6"),
        ("fr", "Add 3 tsp sugar.", r"3 cuillères à (café|thé) de sucre"),
        ("fr", "The shop is closed on Thu and Sun.", r"jeudi et (le )?dimanche"),
        ("de", "The exam is on Tue, 9 Feb.", r"Dienstag.* 9\. Februar"),
    ],
)
def test_paraphrased_quantity_keeps_its_value(translators, target, text, expected):
    assert re.search(expected, translators[target].translate(text))
    assert re.search(expected, translate_live(translators[target], text, lag=4))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Open Tue-Sat.", "Open Tuesday-Saturday."),
        ("Due Oct. 4, 2031", "Due October 4, 2031"),
        ("It snows in Jan.", "It snows in January."),
        ("We meet every other Friday.", "We meet every two weeks on Friday."),
        ("1/2 tbsp. vinegar", "1/2 tablespoon of vinegar"),
        ("Stir 2 tsp into the tea.", "Stir 2 teaspoons into the tea."),
        ("It pays $40-50k.", "It pays $40-50,000."),
    ],
)
def test_model_sees_the_paraphrase(t5, text, expected):
    assert mask_text(t5, text).shown == expected


@pytest.mark.parametrize(
    "text",
    [
        "She sat in the Sun with Jan.",
        "We lent Jan 3 books.",
        "It runs on Sun Microsystems servers.",
        "It was a day like every other day.",
        "She ran a 5k and filmed it in 4K.",
        "Count one two three and jump.",
        "Book a table for two tonight.",
        "No one goes there twice a week.",
    ],
)
def test_similar_text_is_not_paraphrased(t5, text):
    assert mask_text(t5, text).shown == text
