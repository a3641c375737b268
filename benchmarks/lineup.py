"""Who takes part in each job, and with which settings. Earspan comes first."""

from functools import partial

from launch import Contender

earspan = partial(Contender, "earspan", libraries=("earspan", "llvmlite", "numba"))
# These import PyTorch when it is installed, though only to convert models. It would add hundreds
# of megabytes to their peaks.
_peer = partial(Contender, hidden_modules=("torch", "transformers"))
# CTranslate2 picks MKL on Intel and oneDNN elsewhere, and is left to: on an AMD CPU, forcing MKL
# is eight or more times slower, with or without packed weights. On Intel it packs them unasked.
# float32 is slower than int8 too.
ctranslate2 = partial(_peer, "ctranslate2", libraries=("ctranslate2",))

SENTENCES = [
    earspan("Earspan", "with_earspan:sentences"),
    ctranslate2("CTranslate2 int8", "with_ctranslate2:sentences"),
    _peer(
        "optimum",
        "Optimum int8 export, bare loop",
        "with_optimum:sentences",
        ("optimum-onnx", "onnxruntime"),
    ),
]


def earspan_batch(beam: int, threads: int) -> Contender:
    """The peer's settings are found in each run, by `peer_search`."""
    options = {"beam": beam, "threads": threads}
    return earspan("Earspan", "with_earspan:batch", options=options, threads=threads)


QUALITY = [
    earspan("Earspan int8", "with_earspan:batch"),
    earspan("Earspan float32", "with_earspan:batch", options={"precision": "float32"}),
]

LIVE_TEXT = [
    earspan("Earspan, default policy", "with_earspan:live_text"),
    earspan("Earspan", "with_earspan:live_text", options={"policy": "agreement"}),
    ctranslate2("CTranslate2 int8", "with_ctranslate2:live_text"),
    ctranslate2(
        "CTranslate2 int8, prefix in one pass (inexact)",
        "with_ctranslate2:live_text",
        options={"one_pass": True},
    ),
]

OFFLINE_SPEECH = _peer(
    "faster-whisper",
    "faster-whisper int8, offline, no translation",
    "with_faster_whisper:offline_speech",
    ("faster-whisper", "ctranslate2"),
    # Greedy search makes fewer errors on our sets than the default beam of five, which can repeat
    # whole passages, so it is the stricter reference.
    options={"beam_size": 1},
)

SPEECH = [
    earspan("Earspan", "with_earspan:live_speech"),
    Contender(
        "whisperlivekit",
        "WhisperLiveKit + CTranslate2",
        "with_whisperlivekit:live_speech",
        ("whisperlivekit", "torch", "ctranslate2"),
        # Its int8 encoder saves about 30% of the time that it takes with PyTorch's.
        options={"backend": "faster-whisper", "audio_max_len": 10, "max_context_tokens": 0},
    ),
    OFFLINE_SPEECH,
]

SUBTITLES = [
    earspan("Earspan", "with_earspan:subtitles"),
    *(
        _peer(
            "faster-whisper",
            f"faster-whisper int8{label} + CTranslate2",
            "with_faster_whisper:subtitles",
            ("faster-whisper", "ctranslate2"),
            options={"batch_size": size},
        )
        for label, size in (("", 0), (", batches of 8", 8))
    ),
]

ARITHMETIC = Contender("machine", "int8 arithmetic", "machine_limits:arithmetic", ())
BANDWIDTH = Contender("machine", "memory bandwidth", "machine_limits:bandwidth", ())

NAMES = sorted({contender.name for contender in (*SENTENCES, *LIVE_TEXT, *SPEECH)})
