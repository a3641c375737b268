"""Placeholders, identifiers, tags and acronyms stay unchanged."""

import re

import pytest
from masked_text import mask_text
from quantity_table import translate_live

from earspan import Translator
from earspan.models import store
from earspan.text.placeholders import find_placeholders, find_unclosed_placeholder
from earspan.text.punctuation import simplify_punctuation

PLACEHOLDERS = [
    "%(folder)s", "%.3f", "%-10s", "%2$s", "%lld", "%@", "%1", "%APPDATA%", ":user", "$user",
    "${user}", "%{user}", "{{ user.name }}", "{0:N2}", "{total, number, currency}",
    "{n, plural, one {# file} other {# files}}", "&nbsp;", "&#39;", "--dry-run", "-v",
    "getHouseColor()", "os.getcwd()", "maxHouseSize", "\\n", "\\_HOUSES", "__init__",
    '<img src="a.png" alt="A red house"/>',
]  # fmt: skip


@pytest.mark.parametrize("placeholder", PLACEHOLDERS)
def test_placeholder_is_found_whole(placeholder):
    text = f"We use {placeholder} here."
    assert [text[start:end] for start, end in find_placeholders(text)] == [placeholder]


@pytest.mark.parametrize(
    "text",
    [
        "It is 100%safe, and 5% of it costs $5.",
        "Note: the file(s) from R&D -- all of them -- are NOT here.",
        "If a < b and c > d, then {they are equal} is false.",
        "NATO is an alliance.",
    ],
)
def test_prose_has_no_placeholder(text):
    assert find_placeholders(text) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The price of the house is %.2f today.", r"Haus.* %\.2f"),
        ("We sent the letter to {{ user.name }} today.", r"an \{\{ user\.name \}\}"),
        ("Set TIMEOUT to zero in the file.", r"TIMEOUT .*Datei"),
        ("Read the [rules](house) first.", r"\[Regeln\]\(house\)"),
        (
            'The <span class="red house">garden</span> is big.',
            r'<span class="red house">Garten</span>',
        ),
        ("<p><b>Good morning</b></p>", r"^<p><b>Gute. Morgen</b></p>$"),
        ("THE US AND THE WHO NEED MONEY", r"USA .* WHO"),
        ("PLEASE CALL US TODAY", r"\buns\b"),
    ],
)
def test_placeholder_survives_translation(translator, text, expected):
    assert re.search(expected, translator.translate(text))
    assert re.search(expected, translate_live(translator, text, lag=4))


def test_tags_keep_their_order(t5):
    text = 'Read our <a href="/terms">booking <i>conditions</i> page</a> before you pay.'
    translation = Translator("en", "fr", threads=1).translate(text)
    assert re.findall("<[^>]+>", translation) == re.findall("<[^>]+>", text)


@pytest.mark.parametrize(
    ("prefix", "expected"),
    [
        ("Click <a", "<a"),
        ('See <img alt="A cat.', '<img alt="A cat.'),
        ("Hello {{ user.name", "{{ user.name"),
        ("Got {n, plural, one {# file}", "{n, plural, one {# file}"),
        ('Click <a href="/">', None),
        ("If a <b then we", None),
    ],
)
def test_unclosed_placeholder(prefix, expected):
    start = find_unclosed_placeholder(prefix)
    assert (None if start is None else prefix[start:]) == expected


def test_only_unknown_punctuation_is_simplified(t5):
    assert simplify_punctuation("“It’s” 「fine」、yes。", t5.tokenizer) == '“It’s” "fine",yes.'


def test_marian_input_has_plain_punctuation(marian):
    model = store.load(str(marian), threads=1)
    assert not model.tokenizer.knows("、")
    assert mask_text(model, "the mayor、 the garden。").shown == "the mayor, the garden."
