// A room's events, and the text that they make.
import { make, makeUntranslatedMark, pauseAfter, socketUrl } from "./common.js";

// It comes back by itself, and asks for what follows the last message that it had.
export function follow(link, query, { onRoom, onEvents, onTrouble }) {
  let socket, timer, after = 0, failures = 0, stopped = false;
  function connect() {
    socket = new WebSocket(socketUrl(`api/listen/${link}/events`, { ...query, after }));
    socket.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      if (message.type === "error") return;
      failures = 0;
      if (message.type === "room") return onRoom(message.room);
      after = message.seq;
      onEvents(message);
    };
    socket.onclose = ({ code }) => {
      const gone = code === 4404 || code === 4400;
      onTrouble(gone);
      if (!gone) timer = setTimeout(connect, pauseAfter(failures++));
    };
  }
  function drop() {
    clearTimeout(timer);
    socket.onmessage = socket.onclose = null;
    socket.close();
  }
  // A phone that wakes or changes networks may hold a dead connection without knowing.
  function renew() {
    if (stopped || document.hidden) return;
    drop();
    connect();
  }
  addEventListener("online", renew);
  document.addEventListener("visibilitychange", renew);
  connect();
  return () => {
    stopped = true;
    drop();
  };
}

// Text is only ever added at the end, so what has been read stays in its place.
export class Captions {
  #draft = make("span", { className: "draft", ariaHidden: "true" });
  #sentence;
  #label;
  #following = true;
  #resizing = new ResizeObserver(() => this.#sentence.isConnected && this.settle());

  // `untranslatedLabel` is in the language of the captions. Without it, the label is English.
  constructor(element, untranslatedLabel) {
    this.element = element;
    this.#label = untranslatedLabel;
    element.replaceChildren();
    this.#open();
    this.#resizing.observe(element);
  }

  // After the lines have changed their length or size.
  settle() {
    this.#sentence.style.minHeight = "";
    if (this.#following) this.element.scrollTop = this.element.scrollHeight;
  }

  #open() {
    if (this.#sentence) this.#sentence.style.minHeight = "";
    this.#sentence = make("p", { dir: "auto" }, this.#draft);
    this.element.append(this.#sentence);
  }

  // Returns the sentences that the events close.
  add(events, draft = "") {
    const { element } = this, closed = [];
    this.#following = element.scrollHeight - element.scrollTop - element.clientHeight < 80;
    for (const event of events) {
      this.#sentence.lang = event.language;
      if (event.untranslated) this.#addUntranslated(event);
      else if (event.type === "commit") this.#draft.before(event.text);
      else if (event.type === "repair") this.#repair(event);
      else {
        const nodes = [...this.#sentence.childNodes].filter((node) => node !== this.#draft && node.nodeName !== "DEL");
        closed.push(nodes.map((node) => node.textContent).join(""));
        this.#sentence.normalize();
        this.#open();
      }
    }
    this.#draft.textContent = draft;
    // A draft that shrinks would move the lines above it.
    this.#sentence.style.minHeight = `${this.#sentence.offsetHeight}px`;
    if (this.#following) element.scrollTop = element.scrollHeight;
    return closed;
  }

  #addUntranslated({ text, language }) {
    const previous = this.#draft.previousSibling;
    if (previous?.nodeName === "MARK") return previous.lastChild.append(text);
    const labelLanguage = this.#label ? language : undefined;
    this.#draft.before(text.match(/^\s*/)[0], makeUntranslatedMark(text.trimStart(), this.#label, labelLanguage));
  }

  #repair({ wrong, text }) {
    let left = wrong.length;
    for (const node of [...this.#sentence.childNodes].reverse()) {
      if (!left || node === this.#draft || node.nodeName === "DEL") continue;
      const old = node.textContent, kept = Math.max(old.length - left, 0);
      node.after(make("del", {}, old.slice(kept)));
      node.textContent = old.slice(0, kept);
      left -= old.length - kept;
    }
    this.#draft.before(make("ins", {}, text));
  }
}
