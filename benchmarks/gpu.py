"""Check a device's output against the CPU's, and time it beside transformers.generate."""

import argparse
import statistics
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
import torch
import transformers

import earspan
from earspan import Commit, EarspanError, Interpreter, Translator
from earspan.models.hub import limit_timeouts
from earspan.models.pytorch.devices import open_device
from earspan.speech.media import Media

T5 = "google-t5/t5-small"
PROMPT = "translate English to German: "
SENTENCE = (  # 35 tokens with the prompt; its translation has 33
    "The city will publish its plans for the new school in the spring, and the "
    "government has promised to look at them as soon as it can."
)
TALK = Path(earspan.__file__).parent / "cli" / "demo.ogg"
CLIP_SAMPLES = 160_000
PEER_BATCH = 512  # lines; its steps wait for the host, so large batches suit it


def timed(work, device, repeats):
    """The ms of a first run, which records the graphs, and the median of the later ones."""
    times = []
    for _ in range(1 + repeats):
        start = time.perf_counter()
        work()
        if "cuda" in device:
            torch.cuda.synchronize(device)  # a step that ran ahead counts too
        times.append(1000 * (time.perf_counter() - start))
    return times[0], statistics.median(times[1:])


def transcript(interpreter, samples):
    stream = interpreter.offline()
    events = stream.feed(samples) + stream.finish()
    return "".join(event.text for event in events if isinstance(event, Commit)).strip()


def peer(kind, name, device):
    place = "cpu" if device == "torch-cpu" else device
    return kind.from_pretrained(name, dtype=torch.bfloat16).to(place).eval()


def text_jobs(device, lines):
    """Each has a label, Earspan's work for given options, and the peer's. Work gives texts."""
    model = peer(transformers.AutoModelForSeq2SeqLM, T5, device)
    tokenizer = transformers.AutoTokenizer.from_pretrained(T5)

    def generate(texts):
        inputs = tokenizer([PROMPT + text for text in texts], padding=True, return_tensors="pt")
        tokens = model.generate(**inputs.to(model.device), num_beams=1, max_new_tokens=256)
        return tokenizer.batch_decode(tokens, skip_special_tokens=True)

    def in_batches():
        order = sorted(range(len(lines)), key=lambda at: len(lines[at]))
        found = {}
        for start in range(0, len(lines), PEER_BATCH):
            batch = order[start : start + PEER_BATCH]
            found |= zip(batch, generate([lines[at] for at in batch]), strict=True)
        return [found[at] for at in range(len(lines))]

    def one(**options):
        translator = Translator("en", "de", T5, **options)
        return lambda: [translator.translate(SENTENCE)]

    def many(**options):
        return partial(Translator("en", "de", T5, **options).translate_all, lines)

    read, written = (
        len(tokenizer(text).input_ids) for text in (PROMPT + SENTENCE, *generate([SENTENCE]))
    )
    yield f"One sentence, {read} tokens in and {written} out", one, lambda: generate([SENTENCE])
    yield f"{len(lines)} lines", many, in_batches


def speech_jobs(device, recognizer):
    samples = np.concatenate(list(Media(str(TALK))))[:CLIP_SAMPLES]
    model = peer(transformers.WhisperForConditionalGeneration, recognizer, device)
    processor = transformers.WhisperProcessor.from_pretrained(recognizer)

    def generate():
        features = processor(samples, sampling_rate=16_000, return_tensors="pt").input_features
        tokens = model.generate(features.to(model.device, model.dtype), language="en")
        return [text.strip() for text in processor.batch_decode(tokens, skip_special_tokens=True)]

    def hear(**options):
        interpreter = Interpreter("en", "en", None, recognizer, **options)
        return lambda: [transcript(interpreter, samples)]

    yield "10 s of speech", hear, generate


def alike(found, expected):
    return sum(one == other for one, other in zip(found, expected, strict=True))


def race(jobs, device, repeats):
    hardware = torch.cuda.get_device_name(device) if "cuda" in device else "CPU"
    print(f"{hardware}, PyTorch {torch.__version__}, transformers {transformers.__version__}\n")
    print("| In bf16 | Earspan, ms | generate, ms | Ratio | Same text | Earspan's first run, ms |")
    print("|---|---|---|---|---|---|")
    for label, prepare, generate in jobs:
        work = prepare(device=device)
        (first, ours), (_, theirs) = (timed(one, device, repeats) for one in (work, generate))
        found = work()
        same = f"{alike(found, generate())} of {len(found)}"
        print(
            f"| {label} | {ours:.1f} | {theirs:.1f} | {theirs / ours:.1f} | {same} | {first:.0f} |"
        )


def check(jobs, device):
    """Whether float32 on the device gives what float32 on the CPU does."""
    print("\n| Same text as the CPU in float32 | In float32 | In bf16 |\n|---|---|---|")
    agrees = True
    for label, prepare, _ in jobs:
        expected = prepare(precision="float32")()
        exact, lowered = (
            alike(prepare(precision=precision, device=device)(), expected)
            for precision in ("float32", "int8")
        )
        print(f"| {label} | {exact} of {len(expected)} | {lowered} of {len(expected)} |")
        agrees &= exact >= 0.99 * len(expected)  # a near tie may fall either way
    return agrees


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda", help="cuda, cuda:N or torch-cpu")
    parser.add_argument("--only", choices=["text", "speech"])
    parser.add_argument("--text", type=Path, help="English, a sentence a line")
    parser.add_argument("--recognizer", default="openai/whisper-base")
    parser.add_argument("--repeats", type=int, default=10)
    options = parser.parse_args()
    limit_timeouts()
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    text = (options.text or TALK.with_suffix(".txt")).read_text(encoding="utf-8")
    lines = (text if options.text else text.replace(". ", ".\n")).strip().splitlines()
    device, jobs = options.device, []
    open_device(device, torch.get_num_threads())  # names what is missing, before the peer fails
    if options.only != "speech":
        jobs += text_jobs(device, lines)
    if options.only != "text":
        jobs += speech_jobs(device, options.recognizer)
    race(jobs, device, options.repeats)
    if not check(jobs, device):
        sys.exit(f"{device} does not give the CPU's output")


if __name__ == "__main__":
    try:
        main()
    except EarspanError as error:
        sys.exit(str(error))
