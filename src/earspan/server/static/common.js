// What all pages share. Addresses are relative to this file, so a proxy may add a path.
export const ROOT = new URL("..", import.meta.url);
export const byId = (id) => document.getElementById(id);

// Strings among the children become text, never markup.
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

// Source text that was copied, because no faithful translation was found. The label is real text, so
// that screen readers read it. `lang: ""` keeps the target language from being applied to the copy.
export function makeUntranslatedMark(text, label = "untranslated", labelLanguage = "en") {
  const badge = make("small", { lang: labelLanguage, dir: "auto" }, label);
  const title = "No faithful translation was found, so this is the original text";
  return make("mark", { className: "untranslated", title }, badge, " ", make("bdi", { lang: "" }, text));
}

export function languageName(code, inLanguage = "en") {
  if (code === "auto") return "Detect it";
  const name = new Intl.DisplayNames([inLanguage], { type: "language" }).of(code);
  return name[0].toUpperCase() + name.slice(1);
}

export function socketUrl(path, query) {
  const url = new URL(`${path}?${new URLSearchParams(query)}`, ROOT);
  url.protocol = url.protocol.replace("http", "ws");
  return url;
}

let fading;
export function complain(error) {
  const message = error.message ?? error;
  byId("problem").textContent = message[0].toUpperCase() + message.slice(1);
  clearTimeout(fading);
  fading = setTimeout(() => (byId("problem").textContent = ""), 12_000);
}

export function showState(text, live = false) {
  if (byId("state").textContent !== text) byId("state").textContent = text;
  byId("state").classList.toggle("live", live);
}

// At random, so that a whole hall does not come back in the same instant.
export const pauseAfter = (failures) => Math.min(500 * 2 ** failures, 8000) * (0.5 + Math.random() / 2);
