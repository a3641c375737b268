import { Captions, follow } from "./captions.js";
import { ROOT, byId, languageName, make, showState } from "./common.js";
import { deviceVoice, deviceVoiceFor, serverVoice } from "./voices.js";

const link = location.pathname.split("/").pop(), page = document.documentElement;
// The address holds the choices, since OBS may load it anew at any time.
const query = new URLSearchParams(location.search), view = query.get("view");
let room, language, unfollow, voice, fading, panes = [];

function remember(name, value) {
  query.set(name, value);
  history.replaceState(null, "", `?${query}`);
}

function listen() {
  const both = query.get("original") === "true" && view !== "overlay";
  const [translation, original] = (panes = ["translation", "original"].map((id) => new Captions(byId(id), room.untranslated_labels[language])));
  byId("original").hidden = !both;
  byId("both").ariaPressed = both;
  unfollow?.();
  unfollow = follow(link, { language, original: both }, {
    onRoom,
    onTrouble: (gone) => showState(gone ? "This room is closed" : "Reconnecting…"),
    onEvents({ events, drafts, time }) {
      const own = events.filter((event) => event.language === language);
      const closed = translation.add(own, drafts[language]);
      const spoken = Object.keys(drafts).find((code) => code !== language || code === room.source);
      if (both) original.add(events.filter((event) => event.transcript), drafts[spoken]);
      if (!time) return; // history is neither spoken nor announced
      voice?.add(own, room.untranslated_labels[language]);
      page.classList.add("speaking");
      clearTimeout(fading);
      fading = setTimeout(() => page.classList.remove("speaking"), 8000);
      // A screen reader gets whole sentences, and not every word or guess.
      byId("announced").append(...closed.map((text) => make("p", { lang: language }, text)));
      while (byId("announced").children.length > 3) byId("announced").firstChild.remove();
    },
  });
}

function onRoom(about) {
  room = about;
  document.title = byId("title").textContent = room.title || "Earspan";
  const dropped = language && !room.languages.includes(language);
  showState(dropped ? "Choose another language" : room.live ? "Live" : "Waiting for the speaker", room.live && !dropped);
  byId("both").hidden = !room.transcribed;
  const liked = [language, query.get("language"), ...navigator.languages.flatMap((tag) => [tag, tag.split("-")[0]])];
  const offered = [...new Set([...room.languages, language ?? room.languages[0]])];
  byId("language").replaceChildren(...offered.map((code) => new Option(languageName(code, code), code)));
  // A projector is set up in the speaker's language, but is there for the translation.
  const chosen = liked.slice(0, view ? 2 : undefined).find((code) => offered.includes(code)) ?? offered[0];
  byId("language").value = chosen;
  if (chosen !== language) choose(chosen);
  else offerVoices();
}

function choose(code) {
  language = code;
  listen();
  offerVoices();
  speak();
}

function offerVoices() {
  if (!room) return;
  const select = byId("voice"), chosen = select.value;
  const kinds = { "": "Sound off" };
  if (room.voices.includes(language)) kinds.server = "Earspan's voice";
  if (deviceVoiceFor(language)) kinds.device = "This device's voice";
  select.replaceChildren(...Object.entries(kinds).map(([kind, name]) => new Option(name, kind)));
  select.value = chosen in kinds ? chosen : "";
  select.disabled = select.length < 2;
}

function speak() {
  voice?.stop();
  voice = { server: () => serverVoice(link, language), device: () => deviceVoice(language) }[byId("voice").value]?.();
}

function resize(factor) {
  localStorage.size = Math.min(Math.max((localStorage.size ?? 1.5) * factor, 1), 4.5);
  page.style.setProperty("--size", `${localStorage.size}rem`);
  for (const pane of panes) pane.settle();
}

function setTheme(dark) {
  page.dataset.theme = dark ? "dark" : "light";
  byId("dark").ariaPressed = dark;
}

if (view) {
  page.dataset.view = view === "overlay" ? "overlay" : "screen";
  byId("join").src = new URL(`api/listen/${link}/qr.svg`, ROOT);
  if (view !== "overlay") document.onclick = () => page.requestFullscreen();
} else {
  resize(1);
  setTheme(localStorage.theme ? localStorage.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches);
}
byId("language").onchange = ({ target }) => (remember("language", target.value), choose(target.value));
byId("both").onclick = () => (remember("original", query.get("original") !== "true"), listen());
byId("voice").onchange = speak;
byId("smaller").onclick = () => resize(1 / 1.2);
byId("larger").onclick = () => resize(1.2);
byId("dark").onclick = () => (setTheme(page.dataset.theme !== "dark"), (localStorage.theme = page.dataset.theme));
window.speechSynthesis?.addEventListener("voiceschanged", offerVoices);

const stayAwake = () => navigator.wakeLock?.request().catch(() => {});
document.addEventListener("visibilitychange", stayAwake);
stayAwake();

async function join() {
  const response = await fetch(new URL(`api/listen/${link}`, ROOT)).catch(() => null);
  if (response?.ok) return onRoom(await response.json());
  showState(response?.status === 404 ? "This link leads to no room" : "Reconnecting…");
  if (response?.status !== 404) setTimeout(join, 3000);
}
join();
