"""Which forms of an entry fit its use in an English sentence."""

import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import SHARED_DATA, needs_shared_data

from earspan import Glossary
from earspan.languages import LANGUAGES
from earspan.terms import syntax
from earspan.terms.context import Context, TokenizedText
from earspan.terms.entry import Entry
from earspan.terms.lexicon import get_english_lemmas
from earspan.terms.matching import longest
from earspan.terms.part_of_speech import infer_part_of_speech

EN, DE = LANGUAGES["en"], LANGUAGES["de"]
GLOSSARY = Glossary(
    {
        "order": "Auftrag",
        "account": "Konto",
        "train": "Zug",
        "book": ["Band", "reservieren"],
        "charge": "abbuchen",
        "log out": "abmelden",
        "buy": "erwerben",
        "leave": "verlassen",
        "build": "errichten",
        "open": "offen",
        "Slack": None,
        "bill": "Rechnung",
        "light": "Leuchte",
        "foot": "Standfuß",
    }
)


def find_matches(text, glossary=GLOSSARY, target=DE):
    return longest(glossary.matcher(EN, target).find(text).matches)


def describe_matches(text):
    return [match.skip_reason or "|".join(match.entry.forms) for match in find_matches(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("They never order fish.", ["used as a verb"]),
        ("You can't <b>order</b> here.", ["used as a verb"]),
        ("Order a taxi.", ["used as a verb"]),
        ("The school trains its teachers.", ["used as a verb"]),
        ("Open the door, and keep it open.", ["used as a verb", "offen"]),
        ("Hurry in order to be early.", ['part of the idiom "in order to"']),
        ("She took the rain into account.", ['part of the idiom "take into account"']),
        ("There is an extra charge.", ["used as a noun"]),
        ("Who is in charge of the kitchen?", ['part of the idiom "in charge of"']),
        ("Turn left at the building.", ["not used as a verb", "not used as a verb"]),
        # In doubt, and for names, the entry is enforced.
        ("Order A is late.", ["Auftrag"]),
        ("Order status", ["Auftrag"]),
        ("Will order numbers change?", ["Auftrag"]),
        ("Log into account 7.", ["Konto"]),
        ("Send the order to Bonn.", ["Auftrag"]),
        ("We came by train this morning.", ["Zug"]),
        ("I want to Slack you.", ["Slack"]),
        ("Please Bill, sit down.", ["Rechnung"]),
        # An entry with a noun and a verb.
        ("We book a table for the book club.", ["reservieren", "Band"]),
        ("She booked early.", ["reservieren"]),
        # Only a verb's entry matches conjugated forms.
        ("He logged out and bought tea.", ["abmelden", "erwerben"]),
        ("They left the house we are building.", ["verlassen", "errichten"]),
        ("We trained, ordered and opened it.", []),
    ],
)
def test_entry_fits_its_use(text, expected):
    assert describe_matches(text) == expected


@pytest.mark.parametrize(
    ("code", "source", "form", "expected"),
    [
        ("de", "race", "Rennen", "noun"),
        ("de", "provide", "zur Verfügung stellen", "verb"),
        ("de", "unsubscribe", "sich austragen", "verb"),
        ("de", "dry", "trocken", "adjective"),
        ("de", "seven", "sieben", ""),
        ("de", "Print", "Drucken", ""),
        ("fr", "file", "fichier", "noun"),
        ("fr", "order", "ordre", "noun"),
        ("fr", "edit", "modifier", "verb"),
        ("fr", "update", "mettre à jour", "verb"),
        ("fr", "lunch", "déjeuner", ""),
        ("fr", "cough", "toussez", ""),
        ("es", "place", "lugar", "noun"),
        ("es", "buy", "comprar", "verb"),
        ("zh", "order", "订单", ""),
    ],
)
def test_part_of_speech_is_inferred_from_the_target(code, source, form, expected):
    assert infer_part_of_speech(source, form, LANGUAGES[code]) == expected


NOUNS = {
    "foot": ("Standfuß", "socle"),
    "meter": ("Zähler", "compteur"),
    "account": ("Kundenkonto", "compte client"),
    "light": ("Leuchte", "voyant"),
    "second": ("Sekunde", "seconde"),
    "contact": ("Ansprechpartner", "interlocuteur"),
    "download": ("Download-Datei", "téléchargement"),
    "print": ("Abzug", "tirage"),
}


@pytest.mark.parametrize(("column", "code"), [(0, "de"), (1, "fr")])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The shelf is 3 feet wide.", "used as a unit"),
        ("We sell a ten-foot ladder.", "used as a unit"),
        ("The pond is two meters in depth.", "used as a unit"),
        ("The stand has three feet.", ""),
        ("We read two meters in Bonn.", ""),
        ("Those parts account for the delay.", "used as a verb"),
        ("Rent accounts for 40% of our spending.", "used as a verb"),
        ("The savings account for Ann is closed.", ""),
        ("We opened accounts for half of the staff.", ""),
        ("My suitcase is fairly light.", "used as an adjective"),
        ("The frame is light and strong.", "used as an adjective"),
        ("It isn't too light.", "used as an adjective"),
        ("There is light.", ""),
        ("Press the light switch.", ""),
        ("It is the very light that failed.", ""),
        ("Our second attempt worked.", "used as an adjective"),
        ("Wait a second before you start.", ""),
        ("Call me the second you land.", ""),
        ("If it fails, contact support.", "used as a verb"),
        ("Contact details", ""),
        ("Tap here to download maps.", "used as a verb"),
        ("Press the green key to print labels.", "used as a verb"),
        ("Go to print settings.", ""),
        ("Use the link to account settings.", ""),
    ],
)
def test_noun_entry_is_skipped_only_in_other_uses(text, expected, column, code):
    glossary = Glossary({source: forms[column] for source, forms in NOUNS.items()})
    matches = find_matches(text, glossary, LANGUAGES[code])
    assert [match.skip_reason for match in matches] == [expected]


@pytest.mark.parametrize(
    ("code", "source", "form", "text"),
    [
        ("de", "foot", "Fuß", "The shelf is 3 feet wide."),
        ("de", "light", "leicht", "My bag is very light."),
        ("de", "Light", "Leicht", "My bag is very light."),
        ("fr", "light", "léger", "My bag is very light."),
        ("fr", "light", "clair", "The room is very light."),
        ("es", "light", "ligero", "My bag is very light."),
        ("fr", "second", "deuxième", "Our second attempt worked."),
    ],
)
def test_entry_for_the_unit_or_adjective_is_enforced(code, source, form, text):
    (match,) = find_matches(text, Glossary({source: form}), LANGUAGES[code])
    assert match.entry.forms == (form,)


def test_declared_part_of_speech_works_in_any_target_language():
    chinese = LANGUAGES["zh"]
    glossary = Glossary.of_entries(EN, {chinese: [Entry("order", ("订单",), (), ("noun",))]})
    matches = find_matches("We order, and the order comes.", glossary, chinese)
    assert [match.skip_reason for match in matches] == ["used as a verb", ""]


WORDS = "we the to in a of it this day can and order orders charge charged book take into account"
WORDS += " is very light six feet long these costs for half"
TEXTS = st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=7).map(" ".join)


@given(TEXTS, TEXTS)
def test_decision_on_a_prefix_is_final_unless_provisional(prefix, rest):
    find = GLOSSARY.matcher(EN, DE).find
    settled = {match for match in find(prefix).matches if not match.provisional}
    assert settled <= set(find(f"{prefix} {rest}").matches)


def read_ambiguous_words(path):
    """Yield the context and gold tag of each word that can be a noun and a verb."""
    for sentence in gzip.decompress(path.read_bytes()).decode().strip().split("\n\n"):
        lines = sentence.split("\n")
        text = next(line for line in lines if line.startswith("# text = ")).partition("= ")[2]
        tokenized, end = TokenizedText(text), 0
        for fields in (line.split("\t") for line in lines):
            if not fields[0].isdigit() or (start := text.find(fields[1], end)) < 0:
                continue
            end = start + len(fields[1])
            tags, context = get_english_lemmas(fields[1].lower()), Context(tokenized, start, end)
            is_content_word = fields[3] in ("NOUN", "PROPN", "VERB", "ADJ") and "AUX" not in tags
            if is_content_word and "NOUN" in tags and "VERB" in tags and context.words:
                yield context, fields[3]


@needs_shared_data
def test_rules_are_precise_on_a_treebank():
    as_verb, as_noun = [], []
    for context, tag in read_ambiguous_words(SHARED_DATA / "syntax/ud-en-ewt/dev.conllu.gz"):
        if syntax.is_name(context):
            continue
        if syntax.is_used_as_verb(context):
            as_verb.append(tag == "VERB")
        elif syntax.is_used_as_noun(context):
            as_noun.append(tag != "VERB")
    assert len(as_verb) > 400 and sum(as_verb) / len(as_verb) > 0.99
    assert len(as_noun) > 800 and sum(as_noun) / len(as_noun) > 0.98
