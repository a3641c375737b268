"""Finding terms in a source, and their use in a translation."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from earspan import Glossary, InputError
from earspan.languages import LANGUAGES
from earspan.terms.inflection import plural_phrases
from earspan.terms.matching import longest, unsettled_from
from earspan.terms.usage import find_phrase, usage

EN, DE = LANGUAGES["en"], LANGUAGES["de"]


def matcher(terms, source="en"):
    return Glossary(dict.fromkeys(terms, "x")).matcher(LANGUAGES[source], DE)


def found(terms, text, source="en"):
    return [text[one.start : one.end] for one in longest(matcher(terms, source).find(text).matches)]


@pytest.mark.parametrize(
    ("terms", "text", "expected"),
    [
        (["end"], "Depending on the end, friends lend.", ["end"]),
        (["heat", "heat pump", "pump"], "A heat pump gives heat.", ["heat pump", "heat"]),
        (
            ["heat pump", "pump station master"],
            "the heat pump station master",
            ["pump station master"],
        ),
        (["heat pump"], "HEAT PUMP, Heat-Pump, heat - pump", ["HEAT PUMP", "Heat-Pump"]),
        (
            ["WHO", "US dollar"],
            "Who gave us dollars? The WHO, in US Dollars.",
            ["WHO", "US Dollars"],
        ),
        (["COVID-19", "HEAT PUMP"], "Covid-19 and a heat pump", ["Covid-19", "heat pump"]),
        (["CPU", "PC"], "Two CPUs, two PCs, two cpus", ["CPUs", "PCs"]),
        (["battery", "box", "analysis", "child"], "batteries boxes analyses children", None),
        (["point of view"], "points of view", ["points of view"]),
        (["train", "new", "it", "can"], "Training its news can't", []),
        (["China"], "China's wall", ["China"]),
        (["C", "C++", "3"], "C++ 3.5 and C# and C", ["C++", "C"]),
        (["café", "O'Neill"], "cafe\u0301 O’Neill", ["cafe\u0301", "O’Neill"]),
    ],
)
def test_english_terms(terms, text, expected):
    assert found(terms, text) == (text.split() if expected is None else expected)


@pytest.mark.parametrize(
    ("source", "terms", "text", "expected"),
    [
        ("de", ["Haus", "Pumpe"], "in Häusern mit Pumpen, Hausbau", ["Häusern", "Pumpen"]),
        (
            "fr",
            ["essai clinique", "eau"],
            "les essais cliniques de l'eau",
            ["essais cliniques", "eau"],
        ),
        ("ru", ["насос"], "без насоса", ["насоса"]),
        ("zh", ["热泵", "热", "GPU"], "这个热泵很热，用GPU算", ["热泵", "热", "GPU"]),
        ("ja", ["ヒートポンプ"], "新しいヒートポンプです", ["ヒートポンプ"]),
        ("th", ["ปั๊ม"], "เครื่องปั๊มน้ำ", ["ปั๊ม"]),
    ],
)
def test_other_languages(source, terms, text, expected):
    assert found(terms, text, source) == expected


def test_capitals_decide_between_two_entries():
    find = Glossary({"turkey": "Truthahn", "Turkey": "Türkei"}).matcher(EN, DE).find
    assert [one.entry.forms[0] for one in find("In Turkey a turkey").matches] == [
        "Türkei",
        "Truthahn",
    ]


WORDS = st.lists(st.sampled_from(["aaa", "bbb", "ccc", "aaas"]), min_size=1, max_size=4).map(
    " ".join
)


@given(st.lists(WORDS, max_size=5), WORDS, WORDS)
def test_what_is_settled_in_a_prefix_stays_whatever_follows(terms, start, rest):
    find = matcher(terms).find
    matches, open_from = find(start)
    limit = unsettled_from(matches, open_from)
    later = longest(find(f"{start} {rest}").matches)
    assert [one for one in later if one.start < limit] == [
        one for one in longest(matches) if one.end <= limit
    ]


@pytest.mark.parametrize(
    ("code", "term", "uses", "others"),
    [
        ("de", "Pumpe", ["Pumpen", "Wärmepumpe", "Pumpenhaus", "EU-Pumpe"], ["pumpe", "PUMPE"]),
        ("de", "Rest", ["Restes"], ["Arrest", "Rast"]),
        ("de", "Aggregat", ["Aggregate"], ["Aggregation"]),
        ("de", "soziale Medien", ["in sozialen Medien"], ["soziale neue Medien"]),
        ("de", "kaufen", ["er kauft", "das Kaufen"], ["Kauz", "verkaufen"]),
        ("de", "abschalten", ["Schalten Sie es ab.", "abzuschalten"], ["Er schaltet ab morgen."]),
        ("de", "abbuchen", ["wurde abgebucht", "Er bucht 1,5 Euro ab."], ["Er bucht es."]),
        ("de", "sich eintragen", ["Sie trug sich ein."], ["Sie trug es."]),
        ("fr", "se connecter", ["Connectez-vous", "elles sont connectées"], ["la connexion"]),
        ("fr", "mettre à jour", ["mis à jour", "ne met pas à jour"], ["il met la table"]),
        ("de", "überschreiben", ["wird überschrieben"], ["wird übergeschrieben"]),
        ("de", "wiederherstellen", ["Er stellt es wieder her."], ["Er stellt es her."]),
        ("de", "iPhone", ["iPhones"], ["IPhone", "Iphone"]),
        ("fr", "grippe", ["Grippe", "la grippe", "les grippes"], ["la Grippe", "agrippe"]),
        ("fr", "infectées", ["infectées"], ["infectés"]),
        ("fr", "COVID-19", ["le COVID-19."], ["Covid-19", "COVID-195"]),
        ("zh", "热泵", ["这个热泵很好"], ["热水泵"]),
    ],
)
def test_what_counts_as_use(code, term, uses, others):
    find = usage(term, LANGUAGES[code]).find
    assert [text for text in uses + others if any(find(text))] == uses


def test_a_stem_changes_only_for_a_plural():
    assert not any(usage("Haus", DE).find("Häuser"))
    assert any(usage("Haus", DE, plural=True).find("in Häusern"))


def test_a_required_phrase_stands_letter_for_letter():
    assert find_phrase("die Pumpe", "Die Pumpen laufen", DE) == (0, 9)
    assert not find_phrase("Hund", "Hundert Hundehütten", DE)
    assert find_phrase("hound", "Two hounds", LANGUAGES["en"])
    assert not find_phrase("hound", "They hounded him", LANGUAGES["en"])
    assert not find_phrase("die", "dieser Dienstag", DE)
    assert not find_phrase("Pumpe", "Wärmepumpe", DE)


@pytest.mark.parametrize(
    ("code", "term", "plural"),
    [
        ("de", "Grippe von 1918", "Grippen von 1918"),
        ("de", "Leitung", "Leitungen"),
        ("fr", "essai clinique", "essais cliniques"),
        ("fr", "pompe à chaleur", "pompes à chaleur"),
        ("en", "spare battery", "spare batteries"),
    ],
)
def test_plurals_of_a_rendering(code, term, plural):
    assert plural_phrases(term, LANGUAGES[code]) == [plural]


@pytest.mark.parametrize(
    "terms",
    [{"": "a"}, {"a": " "}, {"a": []}, {"a": 3}, {4: "a"}, {"a\0": "b"}, {"a": "b" * 301}, "a.csv",
     {"a": "b", "a ": "c"}, {"a": "\ud800"}],
)  # fmt: skip
def test_bad_entries_are_refused(terms):
    with pytest.raises(InputError):
        Glossary(terms)
