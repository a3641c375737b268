"""A German sentence that is given as English is copied, and every interface says so."""

import json
import re

import deepl
import pytest
from playwright.sync_api import expect
from serving import KEY, events_until

pytestmark = pytest.mark.xdist_group("server")
GERMAN = "Wir haben gestern den ganzen Abend auf den Zug gewartet."


def test_http_answers_list_the_copied_sentences(server):
    def translate(text):
        return server.http.post("/api/translate", json={"text": text, "target": "fr"}).json()

    assert translate(f"Yes. {GERMAN}") == {"text": f"Oui. {GERMAN}", "untranslated": [GERMAN]}
    assert translate(["Yes.", GERMAN])["untranslated"] == [[], [GERMAN]]
    response = server.http.post("/v2/translate", json={"text": [GERMAN], "target_lang": "FR"})
    assert response.json()["translations"][0]["untranslated"] == [GERMAN]
    client = deepl.DeepLClient(KEY, server_url=server.url)
    assert client.translate_text(GERMAN, target_lang="FR").text == GERMAN


def test_a_room_marks_the_copy_in_events_downloads_and_pages(server, browser):
    room = server.room(targets=["fr"])
    server.say(room, f"Yes.\n{GERMAN}\n")
    with server.listener(room, "language=fr") as listener:
        events = events_until(listener, GERMAN)
    assert [event["text"].strip() for event in events if event.get("untranslated")] == [GERMAN]
    assert server.transcript(room, language="fr") == f"Oui.\n[non traduit] {GERMAN}\n"
    sentences = json.loads(server.transcript(room, language="fr", format="json"))["sentences"]
    assert [sentence.get("untranslated", False) for sentence in sentences] == [False, True]
    listener_path = f"/r/{room['link']}?language=fr"
    with browser.new_page() as page:
        for path, label in (
            (f"/#key={KEY}", "untranslated"),
            (listener_path, "non traduit"),
            (f"{listener_path}&view=screen", "non traduit"),
            (f"{listener_path}&view=overlay", "non traduit"),
        ):
            page.goto(server.url + path)
            expect(page.get_by_role("mark")).to_have_text(f"{label} {GERMAN}", timeout=60_000)


def test_the_comparison_marks_the_copy_under_every_policy(server, browser):
    with browser.new_page() as page:
        page.goto(f"{server.url}/compare#key={KEY}")
        page.select_option("#pair", index=1)
        page.fill("#sentence", GERMAN)
        # A live policy may have committed the first words, and then copies the rest.
        expected = re.compile(r"^untranslated .*auf den Zug gewartet\.$")
        expect(page.get_by_role("mark")).to_have_text([expected] * 5, timeout=60_000)
