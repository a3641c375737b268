"""Faults of other servers and pages that no test of a feature covers. See docs/faults.md."""

import pytest
from playwright.sync_api import expect
from serving import KEY

from earspan.speech.media import pcm16

pytestmark = pytest.mark.xdist_group("server")
# Firefox refuses a microphone on a context whose rate was asked for.
FIXED_RATE = """window.AudioContext = class extends AudioContext {
  constructor(options) {
    if (options?.sampleRate) throw new Error("the rate was forced");
    super({ sampleRate: 96000 });
  }
};"""


def test_a_talk_goes_on_after_ten_minutes(server, talk):
    room = server.room(targets=["de"])
    server.say(room, *[bytes(2 * 16_000 * 30)] * 21, pcm16(talk[:56_000]))
    assert "\n00:10:30," in server.transcript(room, format="srt")


@pytest.fixture
def host(server, browser):
    def speaking(script):
        server.room(targets=["de"])
        context.add_init_script(script)
        page = context.new_page()
        page.goto(f"{server.url}/#key={KEY}")
        return page

    with browser.new_context() as context:
        yield speaking


def test_the_page_sends_raw_samples_at_the_devices_rate(host):
    page = host(FIXED_RATE)
    with page.expect_websocket(lambda socket: "/speak" in socket.url, timeout=60_000) as opened:
        page.click("#start")
    assert opened.value.url.endswith("rate=96000")
    assert len(opened.value.wait_for_event("framesent", timeout=60_000)) == pytest.approx(
        2 * 96_000 / 10, rel=0.05
    )


def test_the_page_explains_why_plain_http_has_no_microphone(host):
    page = host("Object.defineProperty(window, 'isSecureContext', { value: false })")
    page.click("#start")
    expect(page.locator("#problem")).to_contain_text("--https", timeout=60_000)
