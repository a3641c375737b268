// Runs on the audio thread, and hands over 16-bit samples at the device's own rate.
registerProcessor("capture", class extends AudioWorkletProcessor {
  samples = new Int16Array(128 * Math.round(sampleRate / 1280));
  filled = 0;

  process([[channel]]) {
    for (const sample of channel ?? []) {
      this.samples[this.filled++] = Math.max(-1, Math.min(1, sample)) * 32767;
      if (this.filled < this.samples.length) continue;
      this.port.postMessage(this.samples);
      this.filled = 0;
    }
    return true;
  }
});
