import json
import wave

import pytest
from support import DEMO_TEXT, SENTENCES

from earspan import Commit, SentenceEnd

REFERENCES = [
    "Der Ausschuss wird seinen Abschlussbericht über die neue Bahn im Frühjahr veröffentlichen.",
    "Vielen Dank.",
    "Obwohl es regnete, spielten die Kinder von Frau Featherstonehaugh im Garten.",
    "Warum hat es niemand dem Bürgermeister gesagt?",
    "Wir haben die Geschwindigkeit jedes Modells auf demselben Computer gemessen.",
]


@pytest.fixture
def text(tmp_path):
    for name, lines in (("set.en", SENTENCES), ("set.de", REFERENCES)):
        (tmp_path / name).write_text("\n".join(lines) + "\n", encoding="utf-8")
    return tmp_path / "set.en"


@pytest.fixture(scope="session")
def manifest(tmp_path_factory, talk, translator, interpreter):
    """The demo's first two sentences as a talk, with the model's own translation as reference."""

    stream, spans, ends = interpreter.stream(policy="sentences"), [], []
    for event in stream.feed(talk[: 20 * 16_000]):
        if event.transcript and isinstance(event, Commit):
            spans.append(event.span[0])
        elif event.transcript and isinstance(event, SentenceEnd):
            ends.append(round(spans[-1] + 0.6, 1))
    sentences = [sentence + "." for sentence in DEMO_TEXT.split(". ")[:2]]
    segments = [
        {
            "start": start,
            "end": end,
            "transcript": one,
            "references": {"de": translator.translate(one)},
        }
        for start, end, one in zip([0.4, ends[0]], ends, sentences, strict=False)
    ]
    folder = tmp_path_factory.mktemp("speech")
    with wave.open(str(folder / "talk.wav"), "wb") as file:
        file.setparams((1, 2, 16_000, 0, "NONE", ""))
        file.writeframes((talk[: int(ends[1] * 16_000)] * 32768).astype("<i2").tobytes())
    entry = {"audio": "talk.wav", "language": "en", "duration": ends[1], "segments": segments}
    (folder / "manifest.jsonl").write_text(json.dumps(entry) + "\n")
    return folder / "manifest.jsonl"
