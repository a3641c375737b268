import { call, signIn } from "./api.js";
import { byId, languageName, make, makeUntranslatedMark } from "./common.js";

const { pairs } = await signIn();
let busy = false, wanted;

function stairs(written) {
  const draw = (tag, attributes) => {
    const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const pair of Object.entries(attributes)) element.setAttribute(...pair);
    return element;
  };
  const counts = written.map((text) => text.match(/\p{Script=Han}|[\p{L}\p{N}]\S*/gu)?.length ?? 0);
  const width = counts.length || 1, height = counts.reduce((sum, count) => sum + count, 0) || 1;
  const picture = draw("svg", { class: "stairs", viewBox: `0 0 ${width} ${height}`, preserveAspectRatio: "none", "aria-hidden": true });
  picture.append(draw("line", { x2: width, y2: height }), draw("path", { d: `M0 0${counts.map((count) => `h1v${count}`).join("")}` }));
  return picture;
}

function markUntranslated(text, copiedParts) {
  const nodes = [];
  let offset = 0;
  for (const part of copiedParts) {
    const start = text.indexOf(part, offset);
    nodes.push(text.slice(offset, start), makeUntranslatedMark(part));
    offset = start + part.length;
  }
  return [...nodes, text.slice(offset)];
}

function card({ name, written, untranslated, draft, pinyin, lag }, words) {
  const title = make("div", {}, make("h2", {}, name), make("span", { className: "hint" }, lag === null ? "" : `${lag} words behind`));
  const text = make("p", { dir: "auto" }, ...markUntranslated(written.join(""), untranslated), make("span", { className: "draft" }, draft));
  const steps = words.flatMap((word, at) => [make("span", {}, word.text), make("span", { dir: "auto", className: written[at] && "writes" }, written[at])]);
  const path = make("div", { className: "path" }, make("h2", {}, "READ"), make("h2", {}, "WRITE"), ...steps);
  return make("section", { className: "card" }, title, make("div", {}, text, make("p", { className: "hint" }, pinyin)), stairs(written), path);
}

// One request at a time; what is typed meanwhile goes in the next.
async function compare(entered) {
  const text = byId("sentence").value, [source, target] = pairs[byId("pair").selectedIndex];
  wanted = { text, source, target, finished: entered || /[.!?。！？]\s*$/.test(text) };
  if (busy) return;
  busy = true;
  try {
    for (let sent; sent !== wanted; ) {
      const { words, systems } = await call("POST", "api/compare", (sent = wanted));
      byId("words").replaceChildren(...words.map(({ text, gloss, pinyin }) => make("div", {}, make("small", {}, pinyin), make("span", {}, text), make("small", {}, gloss))));
      byId("systems").replaceChildren(...(words.length ? systems : []).map((system) => card(system, words)));
    }
  } finally {
    busy = false;
  }
}

byId("pair").append(...pairs.map((pair) => new Option(pair.map((code) => languageName(code)).join(" → "))));
byId("sentence").disabled = !pairs.length;
if (!pairs.length) byId("sentence").placeholder = "This server has no text model to compare";
byId("sentence").oninput = byId("pair").onchange = () => compare(false);
byId("order").onsubmit = (event) => (event.preventDefault(), compare(true));
byId("sentence").focus();
