"""Rebuilds the two bundled recordings with Piper's public-domain LJSpeech voice.

Needs the `speak` extra.
"""

from pathlib import Path

import av
import numpy as np
from piper_tts import PiperVoice

from earspan.models.hub import download_file

PACKAGE = Path(__file__).parent.parent / "src" / "earspan"
VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
PAUSE_SECONDS = 0.45


def write(path: Path, codec: str, samples: np.ndarray, rate_hz: int) -> None:
    with av.open(path, "w") as container:
        stream = container.add_stream(codec, rate=16_000, layout="mono")
        stream.bit_rate = 32_000
        frame = av.AudioFrame.from_ndarray(samples[None], format="flt", layout="mono")
        frame.sample_rate = rate_hz
        container.mux([*stream.encode(frame), *stream.encode(None)])


def main() -> None:
    download_file("rhasspy/piper-voices", f"{VOICE}.json")
    voice = PiperVoice.load(download_file("rhasspy/piper-voices", VOICE))
    rate_hz = voice.config.sample_rate
    pause = np.zeros(int(PAUSE_SECONDS * rate_hz), np.float32)
    sentences = voice.synthesize((PACKAGE / "cli" / "demo.txt").read_text(encoding="utf-8"))
    talk = np.concatenate([part for one in sentences for part in (pause, one.audio_float_array)])
    write(PACKAGE / "cli" / "demo.ogg", "libopus", 0.7 * np.concatenate([talk, pause]), rate_hz)
    (sentence,) = voice.synthesize("The room is quiet after the talk.")
    speech = 0.5 * sentence.audio_float_array
    write(PACKAGE / "models" / "conversion" / "speech.wav", "pcm_s16le", speech, rate_hz)


if __name__ == "__main__":
    main()
