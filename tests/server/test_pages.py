import pytest
from commands import write_wav
from long_jobs import wait_until
from playwright.sync_api import expect
from serving import KEY

pytestmark = pytest.mark.xdist_group("server")
expect.set_options(timeout=60_000)
MARKUP = "<img src=x onerror=alert(1)>"
# Lets a test cut the page's connections, as a network would.
SOCKETS = """window.sockets = [];
window.WebSocket = class extends WebSocket {
  constructor(...given) { super(...given); sockets.push(this); }
};"""


@pytest.fixture
def visit(server, browser):
    context, faults = browser.new_context(viewport={"width": 390, "height": 760}), []
    context.add_init_script(SOCKETS)
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("request", lambda one: server.url in one.url or faults.append(one.url))

    def opened(path):
        page = context.new_page()
        page.goto(server.url + path)
        return page

    yield opened
    for page in context.pages:
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
    context.close()
    assert not faults


def test_the_microphone_reaches_a_listener_through_a_reconnect(server, visit):
    room = server.room(title=MARKUP, targets=["de"])
    host, phone = visit(f"/#key={KEY}"), visit(f"/r/{room['link']}?language=de")
    expect(phone.locator("#title")).to_have_text(MARKUP)
    assert KEY not in host.url
    expect(host.locator("#listeners")).to_have_text("1")
    host.click("#start")
    captions = phone.locator("#translation")
    expect(captions).to_contain_text("Morgen")
    for page in (phone, host):
        page.evaluate("sockets.forEach((socket) => socket.close(3000))")
    expect(captions).to_contain_text("Programm")
    host.click("#start")
    expect(phone.locator("#state")).to_have_text("Waiting for the speaker")
    expect(captions).to_have_text(server.transcript(room, language="de"), use_inner_text=True)
    assert phone.evaluate("sockets.length") > 1
    with host.expect_download() as download:
        host.get_by_text("SRT").last.click()
    assert "Morgen" in download.value.path().read_text(encoding="utf-8")


def test_typed_markup_stays_text_and_a_term_holds_at_once(server, visit):
    room = server.room(targets=["de"])
    host = visit("/")
    host.get_by_label("The host's key").fill(KEY)
    host.keyboard.press("Enter")
    host.get_by_placeholder("Add a term").fill("house")
    host.locator("#terms tr").last.get_by_label("German").fill("<b>Heim</b>")
    host.select_option("#input", "typing")
    host.click("#typed")
    expect(host.locator("#terms-note")).to_contain_text("Saved")
    host.keyboard.type(f"The house is wonderful.\n{MARKUP}\n")
    for query in ("language=de&original=true", "view=overlay&language=de", "view=screen"):
        page = visit(f"/r/{room['link']}?{query}")
        expect(page.locator("#translation")).to_contain_text("<b>Heim</b>")
        assert not page.locator("main :is(img, b)").count()
    expect(host.locator("#pane-original")).to_contain_text(MARKUP)


def test_a_recording_is_played_into_the_room(server, visit, talk, tmp_path):
    room = server.room(targets=["fr"])
    host, phone = visit(f"/#key={KEY}"), visit(f"/r/{room['link']}?language=fr")
    phone.select_option("#voice", "server")
    host.select_option("#input", "recording")
    (tmp_path / "list.mp3").write_text("#EXTM3U\nother.wav\n")
    host.set_input_files("#recording", tmp_path / "list.mp3")
    host.click("#start")
    expect(host.locator("#problem")).to_contain_text("cannot play")
    host.set_input_files("#recording", write_wav(tmp_path / "talk.wav", talk[:56_000]))
    host.click("#start")
    expect(phone.locator("#announced")).to_contain_text("bienvenue")
    expect(host.locator("#start")).to_have_text("Start")


def test_repairs_are_marked_and_arabic_runs_from_the_right(visit):
    page = visit("/docs")
    expect(page.locator("main")).to_contain_text("/v2/translate")
    found = page.evaluate("""async () => {
      const { Captions } = await import("./static/captions.js");
      const pane = new Captions(document.body.appendChild(document.createElement("div")));
      const said = pane.add([
        { type: "commit", text: "Bush met" }, { type: "commit", text: " with" },
        { type: "repair", wrong: " met with", text: " attended" }, { type: "sentence_end" },
        { type: "commit", text: "مرحبا" },
      ]);
      const struck = [...document.querySelectorAll("del")].map((one) => one.textContent);
      return [said, struck.join(""), getComputedStyle(pane.element.lastChild).direction];
    }""")
    assert found == [["Bush attended"], " met with", "rtl"]


def test_policies_are_compared_as_one_types(visit):
    page = visit(f"/compare#key={KEY}")
    page.locator("#sentence").press_sequentially("We are going home ")
    wait_3, *_, beam = (page.locator("#systems section").nth(at) for at in range(5))
    expect(wait_3).to_contain_text("Wir")
    expect(beam).not_to_contain_text("Wir")
    page.keyboard.type("now.")
    expect(beam).to_contain_text("5 words behind")


def test_the_hosts_changes_are_saved_beside_those_of_others(server, visit):
    room = server.room(targets=["de"])
    path, host = f"/api/rooms/{room['id']}", visit(f"/#key={KEY}")
    phone = visit(f"/r/{room['link']}?language=de")
    host.get_by_placeholder("Add a term").wait_for()
    term = {"source": "cat", "language": "de", "forms": ["Kater"], "banned": []}
    server.http.put(f"{path}/glossary", json={"terms": [term]})
    host.get_by_placeholder("Add a term").fill("dog")
    host.locator("#terms tr").last.get_by_label("German").fill("Köter")
    host.locator("#settings").get_by_label("Title").fill("Pets")
    host.keyboard.press("Tab")
    wait_until(lambda: server.http.get(path).json()["title"] == "Pets")
    host.locator("[name=lag]").fill("4")
    wait_until(lambda: server.http.get(path).json()["lag"] == 4)
    host.locator("#targets").get_by_label("French").check()
    expect(host.locator("#pane-fr")).to_be_visible()
    host.locator("#targets").get_by_label("German").uncheck()
    expect(phone.locator("#state")).to_have_text("Choose another language")
    state = server.http.get(path).json()
    assert (state["title"], state["lag"], state["targets"]) == ("Pets", 4, ["fr"])
    wait_until(lambda: "dog" in server.http.get(f"{path}/glossary").text)
    terms = server.http.get(f"{path}/glossary").json()["terms"]
    assert [one["source"] for one in terms] == ["cat", "dog"]
    host.select_option("#input", "typing")
    host.locator("#typed").press_sequentially("Good morning")
    host.get_by_text("Stop", exact=True).click()
    expect(host.locator("#pane-original")).to_have_text("Good morning")
