// Speech for a listener. Each has `add(events, untranslatedLabel)` and `stop()`.
import { complain, pauseAfter, socketUrl } from "./common.js";

const MAX_BACKLOG_SECONDS = 12;

export function serverVoice(link, language) {
  const audio = new AudioContext();
  let socket, timer, rate, freeAt = 0, failures = 0;
  function connect() {
    socket = new WebSocket(socketUrl(`api/listen/${link}/speech`, { language }));
    socket.binaryType = "arraybuffer";
    socket.onclose = ({ code }) => code < 4000 && (timer = setTimeout(connect, pauseAfter(failures++)));
    socket.onmessage = ({ data }) => {
      if (typeof data === "string") {
        const message = JSON.parse(data);
        failures = 0;
        return message.type === "error" ? complain(message) : (rate = message.rate);
      }
      if (!data.byteLength || freeAt - audio.currentTime > MAX_BACKLOG_SECONDS) return;
      const buffer = audio.createBuffer(1, data.byteLength / 2, rate);
      buffer.copyToChannel(Float32Array.from(new Int16Array(data), (sample) => sample / 32768), 0);
      const source = new AudioBufferSourceNode(audio, { buffer });
      source.connect(audio.destination);
      source.start((freeAt = Math.max(freeAt, audio.currentTime)));
      freeAt += buffer.duration;
    };
  }
  connect();
  return {
    add() {},
    stop() {
      clearTimeout(timer);
      socket.onclose = null;
      socket.close();
      audio.close();
    },
  };
}

// Only one that runs on the device: others send the text to their makers.
export function deviceVoiceFor(language) {
  const fits = (voice) => voice.localService && voice.lang.split(/[-_]/)[0] === language.split("-")[0];
  return window.speechSynthesis?.getVoices().find(fits);
}

// It cannot look ahead, so it speaks a clause at a time.
export function deviceVoice(language) {
  let unspoken = "", waiting = 0, inCopiedText = false;
  function say(text) {
    if (!text.trim()) return;
    const voice = deviceVoiceFor(language), rate = Math.min(1 + 0.2 * waiting++, 1.8);
    const utterance = Object.assign(new SpeechSynthesisUtterance(text), { voice, lang: voice.lang, rate });
    utterance.onend = utterance.onerror = () => waiting--;
    speechSynthesis.speak(utterance);
  }
  speechSynthesis.speak(new SpeechSynthesisUtterance("")); // phones allow speech only after a tap
  return {
    add(events, untranslatedLabel) {
      for (const { type, text = "", wrong, untranslated = false } of events) {
        if (type === "repair" && unspoken.endsWith(wrong)) unspoken = unspoken.slice(0, -wrong.length);
        // The voice would mispronounce copied source text, so it says the label once instead.
        if (!untranslated) unspoken += text;
        else if (!inCopiedText) unspoken += `${unspoken ? "," : ""} ${untranslatedLabel ?? ""}.`;
        inCopiedText = untranslated;
        const clause = type === "sentence_end" ? unspoken : (unspoken.match(/^.{20,}([,;:](?= )|[，、])/)?.[0] ?? "");
        say(clause);
        unspoken = unspoken.slice(clause.length);
      }
    },
    stop: () => speechSynthesis.cancel(),
  };
}
