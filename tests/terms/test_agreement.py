"""The words before a term."""

from functools import partial

import pytest

from earspan.languages import LANGUAGES
from earspan.terms.agreement import case_endings, reword
from earspan.terms.conjugation import PAST_PARTICIPLE, find_slots
from earspan.terms.genders import known_gender


@pytest.mark.parametrize(
    ("code", "before", "term", "replaced", "expected"),
    [
        ("de", "für das neue ", "Wagen", "", ["für den neuen Wagen"]),
        ("de", "Wir gehen zur ", "Gespräch", "", ["Wir gehen zum Gespräch"]),
        ("de", "Er ist im ", "Leitung", "", ["Er ist in der Leitung"]),
        ("de", "Eine sehr alte ", "Gerät", "", ["Ein sehr altes Gerät"]),
        ("de", "Dieses ", "Befund", "", ["Dieser Befund"]),
        ("de", "Farbe der ", "Wagen", "Tür", ["Farbe dem Wagen", "Farbe des Wagen"]),
        ("de", "mit einer ", "akute Entzündung", "", ["mit einer akuten Entzündung"]),
        ("de", "mit der ", "Leitung", "", None),
        ("de", "Leute, die ", "Wasser", "", None),
        ("de", "Sie haben ", "Wagen", "", None),
        ("fr", "pour le ", "immense", "", ["pour l'immense"]),
        ("fr", "L'", "peintre", "", ["Le peintre", "La peintre"]),
        ("fr", "près du ", "station", "", ["près de la station"]),
        ("fr", "un nouveau ", "station", "", ["une nouvelle station"]),
        ("fr", "la nouvelle ", "équipement", "", ["le nouvel équipement"]),
        ("fr", "pour ma ", "installation", "", ["pour mon installation"]),
        ("fr", "le ", "héros", "", None),
        ("en", "It is a ", "engine", "", ["It is an engine"]),
    ],
)
def test_rewording(code, before, term, replaced, expected):
    found = reword(before, term, LANGUAGES[code], partial(known_gender, code=code), replaced)
    assert (found and [before[: found.start] + option for option in found.options]) == expected


@pytest.mark.parametrize(
    ("code", "word", "infinitive"),
    [
        ("de", "annulliert", "annullieren"),
        ("de", "geeignet", "eignen"),
        ("fr", "facturé", "facturer"),
    ],
)
def test_participle_that_is_listed_as_an_adjective_is_a_verb_form(code, word, infinitive):
    readings = [(verb.infinitive, slot) for verb, slot in find_slots(word, LANGUAGES[code])]
    assert (infinitive, PAST_PARTICIPLE) in readings


def test_a_genitive_needs_its_ending():
    assert "" not in case_endings("die Farbe des alten Wagen", plural=False)
    assert case_endings("die Farbe der Leitung", plural=False) == [""]
