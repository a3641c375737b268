"""Rebuilds the tables of docs/speech-quality.md. `speaking` needs an otherwise idle machine.

python experiments/speech_tables.py DATA OUT [PART...]
"""

import random
import time
from collections import Counter
from collections.abc import Iterator
from itertools import cycle, pairwise
from pathlib import Path
from statistics import fmean

import jiwer
import numpy as np
import regex
import sacrebleu
from lab import run_parts, table
from recordings import (
    Clip,
    at_16_khz,
    clips,
    commits,
    error_rate,
    faster,
    joined,
    plain,
    steps,
    written,
)
from sounds import RATE, echo_of, music, noise, silence

from earspan import Commit, Glossary, Interpreter, SentenceEnd, Translator, Voice
from earspan.evaluation import Result, driving
from earspan.evaluation.lines import read_lines
from earspan.evaluation.sets import Corpus, Item, Segment
from earspan.languages import find_language
from earspan.speech.voices.cancelling import EchoCanceller, probe

# The names and jargon in each talk's transcript.
TERMS = {
    "2022.acl-long.117": "Google Research, Matthew Lamm, Ian Tenney, counterfactual, NLP, dataset, "
    "retrieval augmented, perturbation, decision boundary, mind-numbing, training data, "
    "question answering",
    "mcif": "Sara Papi, University of Trento, Fondazione Bruno Kessler, Matteo Negri, "
    "Marco Turchi, simultaneous speech translation, SimulST, latency regime, offline ST, "
    "attention mechanism, Siyu Yuan, Fudan University, Distilling Script Knowledge, "
    "large language model, goal-oriented, constrained language planning, multi-faceted, Myra, "
    "Marked Personas, Esin Durmus, Dan Jurafsky",
}
TEN_MINUTES = 600
TAKES = 3  # a voice says nothing twice alike


def direct(data: Path, out: Path, pairs: list[str]) -> Iterator[str]:
    rows = []
    for code, third in (("de", "fr"), ("fr", "de"), ("es", "de")):
        own = clips(data, "fleurs", code)
        samples, edges = joined(own)
        for target in ("en", third):
            interpreter = Interpreter(code, target, threads=1, direct=True)
            references = [one.entry["references"][target] for one in own]
            whole = [written(interpreter.offline(), one.samples, target) for one in own]
            spans = zip(references, pairwise(edges), strict=True)
            item = Item([Segment("", text, *span) for text, span in spans], audio=data)
            corpus = Corpus("", find_language(code), find_language(target), [item])
            offline = sacrebleu.corpus_chrf(whole, [references]).score
            rows.append([f"{code}-{target}", f"{offline:.1f}"])
            for lag in (2.5, 3.5):
                stream = interpreter.stream(lag)
                timeline, _ = driving.drive_speech(stream, samples, corpus, driving.CHUNK_SECONDS)
                instances = list(driving.instances_of(item, corpus, timeline))
                live = Result("", instances, corpus.target, talks=True).scores
                share = f"{live['chrF']:.1f} ({live['chrF'] / offline:.0%})"
                rows[-1] += [share, f"{live['StreamLAAL']:.2f}"]
    header = ["Pair", "Offline chrF", "lag=2.5", "StreamLAAL s", "lag=3.5", "StreamLAAL s"]
    yield table("Direct", header, rows)


def languages(data: Path, out: Path, pairs: list[str]) -> Iterator[str]:
    rows = []
    for name, count in (("asterisk", 30), ("fleurs", None)):
        rest = random.Random(0).sample(every := clips(data, name), count or len(every))
        order = [rest.pop()]
        while rest:  # no language twice in a row, for as long as that is possible
            order.append(
                min(rest, key=lambda it: it.entry["language"] == order[-1].entry["language"])
            )
            rest = [one for one in rest if one is not order[-1]]
        samples, edges = joined(Clip(np.pad(one.samples, (0, RATE // 2)), {}) for one in order)
        words = commits(Interpreter("auto", [], threads=1).stream(), samples)
        shares = []
        for one, (start, end) in zip(order, pairwise(edges), strict=True):
            heard = Counter(word.language for word in words if start <= word.span[0] < end)
            shares.append(heard[one.entry["language"]] / max(heard.total(), 1))
        right = [f"{sum(share > least for share in shares)}" for least in (0.5, 0.9)]
        delay = fmean(word.read - word.span[0] for word in words)
        rows.append([name, str(len(order)), *right, f"{delay:.2f}"])
    yield table(
        "--from auto", ["Set", "Clips", "Most words right", "90% right", "Word delay s"], rows
    )


def _spoken(stream, voice: Voice, samples: np.ndarray) -> Iterator[tuple[object, float, float]]:
    """Each sound, when it is made, and how long it waits. Compute takes no time here."""
    speaking, free = voice.stream(), 0.0
    for events, now in steps(stream, samples):
        for sound in speaking.sounds(events, max(free - now, 0)):
            yield sound, now, max(free - now, 0)
            free = max(free, now) + sound.seconds


def speaking(data: Path, out: Path, pairs: list[str]) -> Iterator[str]:
    voice, listener, rows = Voice("en", threads=2), Interpreter("en", [], threads=2), []

    def heard(pieces: list[np.ndarray]) -> str:
        samples = at_16_khz(np.concatenate([silence(0.2), *pieces]), voice.rate_hz)
        return written(listener.offline(), np.pad(samples, (0, RATE // 4)))

    for code in ("de", "fr", "es"):
        interpreter, own = (
            Interpreter(code, "en", threads=2, direct=True),
            clips(data, "fleurs", code) * TAKES,
        )
        firsts, busy, texts, versions = [], 0.0, [], []
        for clip in own:
            mouth, free, close, timed = voice.stream(), 0.0, [], []
            texts.append("")
            began = time.perf_counter()
            for events, now in steps(interpreter.stream(), clip.samples):
                committed = time.perf_counter()
                for sound in mouth.sounds(events, max(free - now, 0)):
                    firsts += [time.perf_counter() - committed] * (not close)
                    gap = np.zeros(
                        int(max(now - free, 0) * voice.rate_hz) * bool(close), np.float32
                    )
                    close, timed = [*close, sound.samples], [*timed, gap, sound.samples]
                    free, texts[-1] = max(free, now) + sound.seconds, texts[-1] + sound.text
            busy += time.perf_counter() - began
            whole = [
                voice._synthesiser.say("", sentence, None, 1)
                for sentence in regex.split(r"(?<=[.!?]) ", texts[-1])
            ]
            versions.append([heard(one) for one in (whole, close, timed)])
        rates = (f"{error_rate(column, texts):.1f}" for column in zip(*versions, strict=True))
        load = busy / sum(one.seconds for one in own)
        rows.append([code, f"{fmean(firsts):.2f}", f"{max(firsts):.2f}", f"{load:.2f}", *rates])
    header = ["From", "First sound s", "At worst", "s an audio s"]
    yield table("Speech to speech", [*header, "WER: whole", "Incremental", "With its gaps"], rows)


def fast(data: Path, out: Path, pairs: list[str]) -> Iterator[str]:
    samples, rows = faster(joined(clips(data, "librispeech"))[0][: 780 * RATE], 1.3), []
    for code, name in (("en", None), ("de", "espeak")):
        voice, stream = Voice(code, name, 1), Interpreter("en", code, threads=1).stream()
        backlogs = [wait + sound.seconds for sound, _, wait in _spoken(stream, voice, samples)]
        rows.append([voice.name, *(f"{one:.1f}" for one in np.percentile(backlogs, [50, 99, 100]))])
    yield table("1.3 times the speed", ["Voice", "Backlog s: median", "99%", "Most"], rows)


def echoes(data: Path, out: Path, pairs: list[str]) -> Iterator[str]:
    (talk,), interpreter = clips(data, "acl6060"), Interpreter("en", "de", threads=1)
    lead, voice = probe(RATE), Voice("de", "espeak")
    near = np.concatenate([0 * lead, talk.samples, silence(8)])
    played = np.pad(lead, (0, len(near) - len(lead)))
    for sound, now, wait in _spoken(interpreter.stream(), voice, near):
        own = at_16_khz(sound.samples, sound.rate_hz)[: len(played) - int((now + wait) * RATE)]
        played[int((now + wait) * RATE) :][: len(own)] = own
    echo, rows = echo_of(played), []
    echo *= near.std() / echo.std()
    for name, speaker, level in (
        ("None (headphones)", 1, 0),
        ("10 dB below the speaker", 1, 0.32),
        ("As loud", 1, 1),
        ("Alone", 0, 1),
    ):
        mixed, canceller, cleaned = (
            speaker * near + level * echo + noise(len(near) / RATE + 1)[: len(near)] / 1e3,
            EchoCanceller(),
            [],
        )
        for at in range(0, len(mixed), 512):
            canceller.played(played[at : at + 512])
            cleaned.append(canceller.cleaned(mixed[at : at + 512]))
        texts = (written(interpreter.stream(), one) for one in (mixed, np.concatenate(cleaned)))
        rows.append(
            [
                name,
                *(
                    f"{error_rate([text], [talk.entry['transcript']]):.1f}"
                    if speaker
                    else f"{len(text.split())} words"
                    for text in texts
                ),
            ]
        )
    yield table("Our own voice", ["Echo", "WER", "WER, cancelled"], rows)


def _resident_megabytes() -> float:
    return int(Path("/proc/self/status").read_text().split("VmRSS:")[1].split()[0]) / 1000


def hours(data: Path, out: Path, pairs: list[str]) -> Iterator[str]:
    """The last ten minutes repeat the first, so that only the time between can differ."""
    names = ("acl6060", "mcif", "fleurs", "librispeech", "asterisk")
    every, chance = [one for name in names for one in clips(data, name, "en")], random.Random(0)

    def programme(seconds: float) -> Iterator[Clip]:
        for number, clip in enumerate(cycle(every)):
            length = chance.choice([2, 5, 10, 30])
            between = [silence(length), noise(length, number), music(length, number)][number % 3]
            for one in (clip, Clip(np.pad(between, RATE // 2), {})):
                if (seconds := seconds - one.seconds) < 0 and not one.entry:
                    yield one
                    return
                yield one

    opening = list(programme(TEN_MINUTES))
    block = sum(one.seconds for one in opening)
    order = [*opening, *programme(12 * TEN_MINUTES - 2 * block), *opening]
    stream, now, clock = Interpreter("en", "de", threads=1).stream(), 0.0, 0.0
    words, lags, sizes, spans = [], [], [], []
    for clip in order:
        spans.append((now, clip))
        for start in range(0, len(clip.samples), RATE // 10):
            piece, began = clip.samples[start : start + RATE // 10], time.process_time()
            events = [one for one in stream.feed(piece) if isinstance(one, Commit)]
            now += len(piece) / RATE
            clock = max(clock, now) + time.process_time() - began
            words += (one.span[0] for one in events if one.transcript and plain(one.text))
            lags += ((now, clock - fmean(one.span)) for one in events if not one.transcript)
            sizes += [(now, _resident_megabytes())] * bool(events)
    times, stray, stretches, lost = np.array(words), 0, 0, 0
    for start, clip in spans:
        if not clip.entry:
            stray += np.sum((times > start + 0.5) & (times < start + clip.seconds - 0.5))
            continue
        for part in clip.entry.get("segments") or [clip.entry | {"start": 0, "end": clip.seconds}]:
            found = np.sum((times > start + part["start"] - 0.3) & (times < start + part["end"]))
            stretches += 1
            if found < len(part["transcript"].split()) / 2:
                lost += 1
                print(f"{found} words at {start + part['start']:.0f} s for: {part['transcript']}")
    rows = [
        [
            name,
            *(
                f"{fmean(value for at, value in series if early <= at <= late):.2f}"
                for series in (lags, sizes)
            ),
        ]
        for name, early, late in (
            ("First", 0, TEN_MINUTES),
            ("Last", now - block, now - block + TEN_MINUTES),
        )
    ]
    yield table(
        f"{now / 60:.0f} minutes", ["Ten minutes", "Lag s, with compute", "Memory MB"], rows
    )
    yield f"Words from non-speech: {stray}."
    yield f"Sentences with under half their words: {lost} of {stretches}."


def _errors(heard: list[str], spoken: list[str], terms: list[str]) -> tuple[int, int, float]:
    """The terms' uses, how many have an error, and the WER of the other words."""
    found = jiwer.process_words(list(map(plain, spoken)), list(map(plain, heard)))
    uses = missed = errors = others = 0
    for words, chunks in zip(found.references, found.alignments, strict=True):
        wrong = {
            at
            for one in chunks
            if one.type != "equal"
            for at in range(one.ref_start_idx, one.ref_end_idx)
        }
        inside = set()
        for term in (plain(one).split() for one in terms):
            for at in range(len(words)):
                if words[at : at + len(term)] in (term, [*term[:-1], term[-1] + "s"]):
                    own = set(range(at, at + len(term)))
                    uses, missed, inside = uses + 1, missed + bool(own & wrong), inside | own
        added = (
            one.hyp_end_idx - one.hyp_start_idx
            for one in chunks
            if one.type == "insert"
            and not {one.ref_start_idx - 1, one.ref_start_idx} & inside & wrong
        )
        errors, others = (
            errors + len(wrong - inside) + sum(added),
            others + len(words) - len(inside),
        )
    return uses, missed, 100 * errors / others


def names(data: Path, out: Path, pairs: list[str]) -> Iterator[str]:
    interpreter, rows = Interpreter("en", "de", threads=1), []
    large = data / "terms" / "glossaries" / "engineering.multilingual.xlsx"
    unrelated = [entry.source for entry in Glossary.load(large, "en", "de")]
    acl, mcif = (text.split(", ") for text in TERMS.values())
    for title, name, terms in (
        ("ACL 60/60", "acl6060", acl),
        ("MCIF", "mcif", mcif),
        ("LibriSpeech, MCIF's terms", "librispeech", mcif),
        (f"LibriSpeech, {len(unrelated)} engineering terms", "librispeech", unrelated),
    ):
        own = clips(data, name)[: 1 if name == "librispeech" else None]
        spoken = [one.entry["transcript"].replace("Foundazione", "Fondazione") for one in own]
        for mode, start in (("live", interpreter.stream), ("offline", interpreter.offline)):
            if mode == "live" and terms is unrelated:
                continue
            (uses, *before), (_, *after) = (
                _errors([written(start(glossary=given), one.samples) for one in own], spoken, terms)
                for given in (None, dict.fromkeys(terms))
            )
            figures = (
                f"{round(one, 1):g}" for pair in zip(before, after, strict=True) for one in pair
            )
            rows.append([f"{title}, {mode}", str(uses), *figures])
    yield table(
        "Names", ["Talks", "Uses", "Wrong", "With glossary", "WER elsewhere", "With it"], rows
    )


def unpunctuated(data: Path, out: Path, pairs: list[str]) -> Iterator[str]:
    """chrF takes blocks of ten reference lines, which the output is cut to fit."""
    marks = r"(?<![\p{L}\p{N}])[^\w\s$%€£]+|[^\w\s$%€£]+(?![\p{L}\p{N}])"
    sources, references = (
        read_lines(data / "text" / f"newstest2014.en-de.{it}") for it in ("en", "de")
    )
    lines = [regex.sub(marks, " ", line.lower()).split() for line in sources[:500]]
    translator, rows = Translator("en", "de", threads=1), []
    for title, told in (("True sentence ends", True), ("None", False)):
        stream, events = translator.stream(), []
        for words in lines:
            events += (one for word in words for one in stream.feed(word + " "))
            events += stream.flush() if told else []
        events += stream.finish()
        ends = np.cumsum(list(map(len, lines)))[9::10]
        blocks = [""] * len(ends)
        for one in events:
            if isinstance(one, Commit):
                blocks[min(np.searchsorted(ends, one.span[1]), len(ends) - 1)] += one.text
        wanted = [" ".join(references[at : at + 10]) for at in range(0, len(lines), 10)]
        count = sum(isinstance(one, SentenceEnd) for one in events)
        scores = (
            score(blocks, [wanted]).score
            for score in (sacrebleu.corpus_chrf, sacrebleu.corpus_bleu)
        )
        rows.append([title, str(count), *(f"{one:.1f}" for one in scores)])
    yield table("No punctuation", ["Given", "Sentences", "chrF", "BLEU"], rows)


if __name__ == "__main__":
    run_parts(__doc__, [speaking, fast, echoes, direct, languages, names, unpunctuated, hours], ())
