import pytest
from support import T5, WHISPER

from earspan import Interpreter, LanguageError, ModelError, Translator
from earspan.languages import LANGUAGES, find_language
from earspan.models import catalogue


def route(source, target):
    return [leg.model for leg in catalogue.route(find_language(source), find_language(target))]


@pytest.mark.parametrize(
    ("label", "code"),
    [("DE", "de"), ("de_AT", "de"), ("deu", "de"), (" German ", "de"), ("zh-CN", "zh"),
     ("zh_TW", "zh-Hant"), ("cmn_Hant", "zh-Hant"), ("nb", "no"), ("pt-BR", "pt"), ("iw", "he")],
)  # fmt: skip
def test_languages_are_found_as_people_write_them(label, code):
    assert find_language(label).code == code


@pytest.mark.parametrize("label", ["", "xx", "Klingon", "de,fr", "12", None])
def test_unknown_languages_are_refused(label):
    with pytest.raises(LanguageError, match="unknown language"):
        find_language(label)


def test_routes():
    assert route("en", "ro") == [T5]
    assert route("de", "fr") == ["Helsinki-NLP/opus-mt-de-fr"]
    assert route("ja", "de") == ["Helsinki-NLP/opus-mt-ja-en", T5]
    assert all(code in LANGUAGES for pair in catalogue.MODELS for code in pair.split(">"))
    for pair in (("en", "en"), ("en", "haw")):
        with pytest.raises(LanguageError):
            route(*pair)


def test_a_model_is_not_used_for_what_it_cannot_do(t5, whisper, marian):
    for source, target, model in (("de", "en", T5), ("en", "fr", marian), ("fr", "de", marian)):
        with pytest.raises(LanguageError, match="does not translate"):
            Translator(source, target, model, threads=1)
    with pytest.raises(ModelError, match="recognises speech"):
        Translator("en", "de", WHISPER, threads=1)
    with pytest.raises(ModelError, match="give a Whisper model"):
        Interpreter("en", "de", recognizer=T5, threads=1)
    with pytest.raises(LanguageError, match="does not know Irish"):
        Interpreter("ga", [], threads=1)
