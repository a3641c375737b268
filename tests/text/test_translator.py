import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import SENTENCES

from earspan import InputError, Translator


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        ("de", "Das Haus ist wunderbar."),
        ("fr", "La maison est merveilleuse."),
        ("ro", "Casa este minunată."),
    ],
)
def test_one_model_serves_three_languages(t5, target, expected):
    assert Translator("en", target, threads=1).translate("The house is wonderful.") == expected


def test_batches_threads_and_single_calls_agree(translator):
    texts = [*SENTENCES, "", SENTENCES[1], "42"]
    single = [translator.translate(text) for text in texts]
    assert translator.translate_all(iter(texts)) == single
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(translator.translate, texts)) == single


def test_no_sentence_is_dropped(translator):
    assert translator.translate(" ".join(SENTENCES)) == " ".join(
        translator.translate_all(SENTENCES)
    )


def test_a_very_long_sentence_is_translated_to_its_end(translator):
    animals = {"dog": "Hund", "cat": "Katze", "horse": "Pferd", "bird": "Vogel", "fish": "Fisch"}
    clause = (
        "the old {} that my neighbour bought at the market last year sleeps in the garden all day"
    )
    output = translator.translate(", and ".join(map(clause.format, [*animals] * 2)) + ".")
    assert [output.count(animal) for animal in animals.values()] == [2] * 5


@pytest.mark.parametrize("text", ["", " ", "\n\n", "Yes\r\n\r\n  No\tYes\n", "\n - Yes\u2028No"])
def test_layout_stays(translator, text):
    assert re.sub(r"\w+", "w", translator.translate(text)) == re.sub(r"\w+", "w", text)


@pytest.mark.parametrize("text", ["http://" + "a(" * 4000, "a%s" * 3000, "key " + "z" * 30_000])
def test_a_huge_word_is_copied(translator, text):
    assert text.removeprefix("key ") in translator.translate(text)


def test_mistakes_are_refused(translator):
    for mistake in (
        lambda: translator.translate(b"bytes"),
        lambda: translator.translate("half \ud83d"),
        lambda: translator.translate("Hi", beam=0),
        lambda: translator.translate_all("one text"),
        lambda: translator.stream(lag=0),
        lambda: translator.stream(lag=float("nan")),
        lambda: translator.stream().feed(None),
        lambda: Translator("en", "de", threads=0),
    ):
        with pytest.raises(InputError):
            mistake()
