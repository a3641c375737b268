import { call, request, signIn } from "./api.js";
import { Captions, follow } from "./captions.js";
import { ROOT, byId, complain, languageName, make, showState } from "./common.js";
import { editGlossary } from "./glossary.js";
import { capture, connect, decibels } from "./speaker.js";

const offer = await signIn(), settings = byId("settings").elements;
const label = ({ title, created }) => `${title || "Untitled"} · ${new Date(1000 * created).toLocaleString([], { dateStyle: "medium", timeStyle: "short" })}`;
let room, unfollow, panes, send, input;

async function showRooms(wanted = localStorage.room) {
  const rooms = (await call("GET", "api/rooms")).reverse();
  byId("rooms").replaceChildren(...rooms.map((one) => new Option(label(one), one.id)));
  room = rooms.find((one) => one.id === wanted) ?? rooms[0];
  byId("first").hidden = Boolean(room);
  byId("room").hidden = byId("chooser").hidden = !room;
  unfollow?.();
  if (!room) return;
  localStorage.room = byId("rooms").value = room.id;
  showSettings();
  showPanes();
  showFigures(room);
  byId("code").src = new URL(`api/listen/${room.link}/qr.svg`, ROOT);
  byId("link").href = byId("link").textContent = room.url;
  for (const view of ["screen", "overlay"]) byId(view).href = `${room.url}?view=${view}&language=${room.targets[0]}`;
  await editGlossary(room.id, offer.targets.filter((code) => room.targets.includes(code) && code !== room.source));
}

function showSettings() {
  for (const name of ["title", "source", "lag"]) settings[name].value = room[name];
  settings.repair.checked = room.repair;
  byId("seconds").value = room.lag;
  const typed = room.source === "auto" ? offer.sources[0] : room.source;
  const served = (code) => code === typed || offer.pairs.some(([from, to]) => from === typed && to === code);
  byId("input").querySelector("[value=typing]").disabled = !room.targets.every(served);
  for (const box of byId("targets").querySelectorAll("input")) box.checked = room.targets.includes(box.value);
}

// The pane with no language has the speaker's own words.
function showPanes() {
  panes = [...(room.transcribed ? [""] : []), ...room.targets.filter((code) => code !== room.source)].map((code) => ({
    code,
    lag: make("span", { className: "hint" }),
    failure: make("p", { className: "failure", role: "alert", hidden: true }, "This translation has failed. To try again, turn its language off and on."),
    captions: new Captions(make("div", { className: "captions", tabIndex: 0, id: `pane-${code || "original"}` })),
  }));
  byId("panes").replaceChildren(...panes.map(({ code, lag, failure, captions }) => {
    const title = make("h2", { className: "grow" }, code ? languageName(code) : "Transcript");
    const links = ["txt", "srt", "vtt"].map((format) => make("a", { href: "", onclick: (event) => download(event, code, format) }, format.toUpperCase()));
    const saving = make("div", { className: "row" }, make("span", { className: "hint" }, "Download"), ...links);
    return make("section", { className: "card" }, make("div", { className: "row" }, title, lag), failure, captions.element, saving);
  }));
  unfollow = follow(room.link, {}, {
    onRoom({ live, stopped }) {
      if (!send) showState(live ? "Live from elsewhere" : "Stopped", live);
      for (const { code, failure } of panes) failure.hidden = !stopped.includes(code);
    },
    onTrouble: (gone) => (gone ? showRooms() : showState("Reconnecting…")),
    onEvents({ events, drafts }) {
      const spoken = Object.keys(drafts).find((code) => !panes.some((pane) => pane.code === code));
      for (const { code, captions } of panes) {
        captions.add(events.filter((event) => (code ? event.language === code : event.transcript)), drafts[code || spoken]);
      }
    },
  });
}

function showFigures({ listeners, measured_lag: lags }) {
  byId("listeners").textContent = listeners;
  for (const { code, lag } of panes) lag.textContent = lags[code] >= 0.1 ? `${lags[code].toFixed(1)} s behind` : "";
}

async function download(event, language, format) {
  event.preventDefault();
  const query = new URLSearchParams(language ? { language, format } : { format });
  const href = URL.createObjectURL(await (await request("GET", `api/rooms/${room.id}/transcript?${query}`)).blob());
  make("a", { href, download: `${room.title || "talk"}.${language || "original"}.${format}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

async function start() {
  const kind = byId("input").value;
  byId("problem").textContent = "";
  if (kind !== "typing") {
    const onSamples = (samples) => (send?.(samples), (byId("level").value = decibels(samples)));
    input = await capture(kind, { deviceId: byId("device").value, file: byId("recording").files[0], onSamples, onEnd: stop });
  }
  const own = (send = connect(room.id, input?.rate ?? 16_000, {
    onState: (state) => send === own && showState(state === "live" ? "Live" : "Reconnecting…", state === "live"),
    onEnd(reason) {
      if (send === own) stop();
      if (reason) complain(reason);
    },
  }));
  showInput();
  if (kind === "microphone") await listMicrophones();
}

function stop() {
  if (send && byId("typed").value) send({ type: "text", text: byId("typed").value.slice(0, 5000) });
  byId("typed").value = "";
  send?.({ type: "finish" });
  input?.stop();
  send = input = null;
  byId("level").value = -60;
  showState("Stopped");
  showInput();
}

function showInput() {
  const kind = byId("input").value;
  byId("start").textContent = send ? "Stop" : "Start";
  byId("start").classList.toggle("primary", !send);
  for (const id of ["input", "device", "recording", "rooms", "new", "delete"]) byId(id).disabled = Boolean(send);
  byId("device").hidden = kind !== "microphone" || byId("device").length < 2;
  byId("recording").hidden = kind !== "recording";
  byId("typed").hidden = kind !== "typing";
  byId("metering").hidden = kind === "typing";
}

// Browsers name them only once one has been allowed.
async function listMicrophones() {
  const devices = (await navigator.mediaDevices?.enumerateDevices()) ?? [], chosen = byId("device").value;
  const named = devices.filter(({ kind, label }) => kind === "audioinput" && label);
  byId("device").replaceChildren(...named.map(({ label, deviceId }) => new Option(label, deviceId, false, deviceId === chosen)));
  showInput();
}

// A word leaves the box once it is whole, and can be corrected until then.
async function type(event) {
  const box = byId("typed"), ending = event.key === "Enter";
  if (event.isComposing || (event.type === "keydown" && !ending)) return;
  const text = ending ? `${box.value}\n` : box.value.match(/^.*[\s\p{Script=Han}\p{Script=Hiragana}。]/su)?.[0];
  if (!text) return;
  box.value = box.value.slice(text.length);
  if (!send) await start();
  for (const piece of text.match(/.{1,5000}/gsu)) send({ type: "text", text: piece });
}

async function create(event, title) {
  event.preventDefault();
  await showRooms((await call("POST", "api/rooms", { title })).id);
}

settings.source.append(...offer.sources.map((code) => new Option(languageName(code), code)));
byId("targets").append(...offer.targets.map((value) => make("label", { className: "check" }, make("input", { type: "checkbox", value }), languageName(value))));
byId("unreachable").hidden = offer.reachable;
byId("first").onsubmit = (event) => create(event, event.target.elements.title.value);
byId("new").onclick = (event) => create(event, "");
byId("rooms").onchange = ({ target }) => showRooms(target.value);
byId("delete").onclick = async () => {
  if (!confirm("Delete this room, its transcript and its glossary for good?")) return;
  await call("DELETE", `api/rooms/${room.id}`);
  await showRooms();
};
settings.lag.oninput = ({ target }) => (byId("seconds").value = target.value);
byId("settings").onsubmit = (event) => event.preventDefault();
byId("settings").onchange = async ({ target }) => {
  const targets = [...byId("targets").querySelectorAll(":checked")].map((box) => box.value);
  const change = { title: settings.title.value, source: settings.source.value, lag: Number(settings.lag.value), repair: settings.repair.checked };
  if (!targets.length) return showSettings(), complain("a room needs at least one language");
  room = await call("PATCH", `api/rooms/${room.id}`, { ...change, targets }).catch((error) => (showSettings(), Promise.reject(error)));
  byId("rooms").selectedOptions[0].text = label(room);
  if (target === settings.source || !target.name) await showRooms();
};
byId("input").onchange = showInput;
byId("start").onclick = async ({ target }) => {
  target.disabled = true;
  try {
    await (send ? stop() : start());
  } finally {
    target.disabled = false;
  }
};
for (const kind of ["input", "keydown", "compositionend"]) byId("typed").addEventListener(kind, type);
addEventListener("beforeunload", (event) => send && event.preventDefault());
setInterval(() => room && call("GET", `api/rooms/${room.id}`).then(showFigures, () => {}), 1500);
await showRooms();
await listMicrophones();
