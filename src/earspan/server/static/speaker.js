// The host's sound or typing, on its way to a room.
import { keyProtocols } from "./api.js";
import { pauseAfter, socketUrl } from "./common.js";

const MAX_UNSENT = 1200; // pieces of 0.1 s, which wait while the connection is down

// `onState` gets "live" or "reconnecting"; `onEnd` gets the server's reason, if it had one.
export function connect(room, rate, { onState, onEnd }) {
  const unsent = [];
  let socket, ready = false, failures = 0, reason;
  function send(piece) {
    if (ready) socket.send(piece.type ? JSON.stringify(piece) : piece);
    else if (unsent.push(piece) > MAX_UNSENT) unsent.shift();
  }
  function open() {
    socket = new WebSocket(socketUrl(`api/rooms/${room}/speak`, { rate }), keyProtocols());
    socket.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      reason = message.message;
      if (message.type !== "ready") return;
      [ready, failures] = [true, 0];
      unsent.splice(0).forEach(send);
      onState("live");
    };
    socket.onclose = ({ code }) => {
      ready = false;
      if (code === 1000 || code >= 4000) return onEnd(reason);
      onState("reconnecting");
      setTimeout(open, pauseAfter(failures++));
    };
  }
  open();
  return send;
}

async function streamOf(kind, deviceId) {
  if (kind === "microphone") {
    // The recogniser does better without the browser's noise filter.
    const audio = { deviceId: deviceId ? { exact: deviceId } : undefined, noiseSuppression: false };
    return navigator.mediaDevices.getUserMedia({ audio }).catch((error) => {
      throw new Error(`the microphone cannot be opened (${error.message}); allow it in the browser`);
    });
  }
  const stream = await navigator.mediaDevices.getDisplayMedia({ video: true, audio: true });
  if (stream.getAudioTracks().length) return stream;
  stream.getTracks().forEach((track) => track.stop());
  throw new Error("that has no sound; choose a tab, and turn on its audio");
}

// A recording is played here, so the server never has to open a client's file.
export async function capture(kind, { deviceId, file, onSamples, onEnd }) {
  if (!isSecureContext) throw new Error("browsers allow sound input only on localhost or over HTTPS; start the server with --https");
  if (kind === "recording" && !file) throw new Error("choose a recording first");
  const stream = kind === "recording" ? null : await streamOf(kind, deviceId);
  const audio = new AudioContext(), player = stream ? null : new Audio(URL.createObjectURL(file));
  function stop() {
    stream?.getTracks().forEach((track) => track.stop());
    if (player) URL.revokeObjectURL(player.src);
    player?.pause();
    audio.close();
  }
  await audio.audioWorklet.addModule(new URL("capture.js", import.meta.url));
  const node = new AudioWorkletNode(audio, "capture", { channelCount: 1, channelCountMode: "explicit" });
  const source = stream ? audio.createMediaStreamSource(stream) : audio.createMediaElementSource(player);
  source.connect(node).connect(audio.destination);
  if (player) {
    source.connect(audio.destination);
    await player.play().catch(() => {
      stop();
      throw new Error(`this browser cannot play ${file.name}; save it as MP3, WAV or WebM`);
    });
  }
  (player ?? stream.getAudioTracks()[0]).onended = () => setTimeout(onEnd, 200);
  node.port.onmessage = ({ data }) => onSamples(data);
  return { rate: Math.round(audio.sampleRate), stop };
}

export function decibels(samples) {
  const peak = samples.reduce((most, sample) => Math.max(most, Math.abs(sample)), 1);
  return 20 * Math.log10(peak / 32768);
}
