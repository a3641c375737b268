import base64
import shutil
from concurrent.futures import ThreadPoolExecutor

import deepl
import numpy as np
import openai
import pytest
from prometheus_client.parser import text_string_to_metric_families
from serving import KEY
from support import SENTENCES, in_steps

from earspan.languages import find_language
from earspan.server.comparison import _pinyin
from earspan.speech.media import mono_frame, pcm16, resampled

pytestmark = pytest.mark.xdist_group("server")
HOUSE = "The house is wonderful."


def test_http_gives_what_python_does(server, translator):
    def translate(**order):
        return server.http.post("/api/translate", json={"target": "de"} | order).json()["text"]

    assert translate(text=SENTENCES) == translator.translate_all(SENTENCES)
    options = {"glossary": {"house": "Gebäude"}, "require": ["herrlich"], "beam": 2}
    assert translate(text=HOUSE, **options) == translator.translate(HOUSE, **options)
    families = text_string_to_metric_families(server.http.get("/metrics").text)
    assert next(one for one in families if one.name == "earspan_responses").samples[0].value > 0


def test_requests_at_once_get_what_they_get_alone(server):
    orders = [{"text": text, "target": target} for text in SENTENCES for target in ("de", "fr")]
    calls = [("/api/translate", one | {"beam": beam}) for one in orders for beam in (1, 2)]
    calls += [("/api/compare", {"text": HOUSE, "target": "de"})] * 3

    def answer(call):
        return server.http.post(call[0], json=call[1]).raise_for_status().json()

    with ThreadPoolExecutor(len(calls)) as pool:
        assert list(pool.map(answer, calls)) == list(map(answer, calls))


def test_policies_are_compared(server, translator):
    order = {"text": SENTENCES[0], "target": "de"}
    found = server.http.post("/api/compare", json=order).json()
    three, five, _, greedy, beam = found["systems"]
    assert found["words"][1]["gloss"].startswith("Aus")
    assert [bool(text) for text in three["written"][:3]] == [False, False, True]
    assert three["lag"] < five["lag"] < greedy["lag"] == beam["lag"] == len(found["words"])
    assert "".join(beam["written"]) == translator.translate(SENTENCES[0], beam=4)
    assert _pinyin("银行", find_language("zh")) == "yín háng"


@pytest.fixture
def client(server):
    return deepl.DeepLClient(KEY, server_url=server.url)


def test_deepls_client_translates_with_a_glossary(client):
    result = client.translate_text(HOUSE, target_lang="DE")
    assert (result.text, result.detected_source_lang) == ("Das Haus ist wunderbar.", "EN")
    entries = {"house": "Gebäude", "source": "target"}
    glossary = client.create_glossary("mine", "EN", "DE", entries)
    assert client.get_glossary_entries(glossary) == entries
    assert client.get_glossary(glossary.glossary_id).entry_count == 2
    (result,) = client.translate_text(
        [HOUSE], source_lang="EN", target_lang="DE", glossary=glossary
    )
    assert "Gebäude" in result.text
    chosen = deepl.TranslationCustomizations(glossary_ids=[glossary])
    assert "Gebäude" in client.translate_text(HOUSE, target_lang="DE", customizations=chosen).text
    assert client.create_glossary_from_csv("csv", "en", "fr", '"a, b",c\r\n').entry_count == 1
    client.delete_glossary(glossary)
    assert glossary.glossary_id not in [one.glossary_id for one in client.list_glossaries()]
    with pytest.raises(deepl.NotFoundException):
        client.get_glossary(glossary.glossary_id)
    assert [one.code for one in client.get_target_languages()] == ["DE", "FR"]
    assert len(client.get_glossary_languages()) == 2
    assert len(client.get_languages_for_resource("translate_text")) == 3
    assert not client.get_usage().any_character_limit_reached


@pytest.mark.parametrize(
    "option",
    [{"formality": "more"}, {"tag_handling": "html"}, {"context": "a"}, {"split_sentences": "0"}],
)
def test_deepls_other_options_are_refused(client, option):
    with pytest.raises(deepl.DeepLException, match=next(iter(option))):
        client.translate_text(HOUSE, target_lang="DE", **option)


def test_deepls_forms_and_wrong_keys(server):
    answer = server.http.post("/v2/translate", data={"text": ["Yes.", "No."], "target_lang": "FR"})
    assert [one["text"] for one in answer.json()["translations"]] == ["Oui.", "Non."]
    targets = server.http.get("/v2/languages", params={"type": "target"}).json()
    assert [one["language"] for one in targets] == ["DE", "FR"]
    assert len(server.http.get("/v2/glossary-language-pairs").json()["supported_languages"]) == 2
    with pytest.raises(deepl.AuthorizationException):
        deepl.DeepLClient("wrong", server_url=server.url).translate_text(HOUSE, target_lang="DE")


@pytest.mark.parametrize(("language", "word"), [("fr", "bienvenue"), ("en", "welcome")])
def test_openais_client_translates_speech(server, talk, language, word):
    client = openai.OpenAI(api_key=KEY, base_url=f"{server.url}/v1")
    samples = np.concatenate(list(resampled([mono_frame(talk[:56_000], 16_000)], 24_000)))
    with client.realtime.translations.connect(model="any") as connection:
        assert connection.recv().type == "session.created"
        connection.session.update(
            session={"audio": {"input": {"noise_reduction": {"type": "far_field"}}}}
        )
        assert "noise_reduction" in connection.recv().error.message
        audio = {"input": {"transcription": {"model": "any"}}, "output": {"language": language}}
        connection.session.update(session={"audio": audio})
        assert connection.recv().session.audio.output.language == language
        for piece in in_steps(samples, 0.3):
            connection.session.input_audio_buffer.append(
                audio=base64.b64encode(pcm16(piece)).decode()
            )
        connection.session.close()
        deltas = {}
        while (event := connection.recv()).type != "session.closed":
            deltas.setdefault(event.type.split(".")[1], []).append(event.delta)
            if "input_transcript" in event.type:
                assert event.untranslated is False
    assert "".join(deltas["input_transcript"]).startswith("Good morning")
    assert word in "".join(deltas["output_transcript"])
    if shutil.which("espeak-ng") or language == "en":
        assert sum(len(base64.b64decode(one)) for one in deltas["output_audio"]) > 48_000
