"""Rebuilds the tables and plots of docs/trained-models.md.

python experiments/training_tables.py DATA OUT [wait-k adaptive phonetic pseudo adapt]
"""

import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from lab import Direction, Lab, gain, gain_at_equal_lag, longer, panel, run_parts, scores, table

from earspan.evaluation import Result, System
from earspan.evaluation.lines import read_lines
from earspan.evaluation.plots import plot_curves
from earspan.languages import find_language
from earspan.training.alignment import Rates, align
from earspan.training.corpus import read_split
from earspan.training.phonetics import garbled
from earspan.training.rewriting import rewrite

PAIRS = ("de-en", "en-de", "zh-en", "en-zh")
AGENT_STEPS = 150
KS, PSEUDO_KS = (1, 3, 5), (1,)
LONG_WORDS = {"zh-en": 7, "en-zh": 9}  # about the longest fifth of the sources
T5 = "google-t5/t5-small"


class Live(Direction):
    warm_steps = 400

    def waiting(self, k: int) -> Path:
        return self.warm(f"wait-k/wait-{k}", "wait-k", k=k)

    def trained_curve(self, ks: tuple[int, ...] = KS) -> list[Result]:
        return [self.lab.results("trained wait-k", self.waiting(k), f"wait-{k}")[0] for k in ks]


def wait_k(data: Path, out: Path, pairs: list[str]) -> Iterator[str]:
    rows, panels = [], []
    for pair in pairs:
        one = Live(data, out, pair)
        (offline,) = one.lab.results("offline", one.whole(), "offline")
        test_time = one.lab.results("test-time wait-k", one.whole(), *(f"wait-{k}" for k in KS))
        strict = one.lab.results(
            "the same, strict", one.whole(), *(f"wait-{k}:strict=1" for k in KS)
        )
        results = [offline, *test_time, *strict, *one.trained_curve()]
        panels.append(panel(f"{pair}, {one.lab.data.name}", results))
        subsets = {pair: results}
        if words := LONG_WORDS.get(pair):
            subsets[f"{pair}, {words}+ words"] = [longer(result, words) for result in results]
        for name, (whole, *live) in subsets.items():
            for at, k in enumerate(KS):
                free, forced, new = live[at :: len(KS)]
                cells = ("{} at {}".format(*scores(result)) for result in (forced, free, new))
                lines = f"{name} ({len(whole.instances):,})"
                rows.append(
                    [lines, scores(whole)[0], str(k), *cells, gain(new, forced), gain(new, free)]
                )
        (first,) = one.lab.results("baseline", one.baseline, "offline")
        yield f"{pair}: the baseline has {scores(first)[0]} BLEU."
        yield one.lab.budget(one.baseline, one.waiting(3))
    plot_curves(panels, out / "wait-k.png")
    header = [
        "Lines",
        "Offline",
        "k",
        "Strict",
        "Test-time",
        "Trained",
        "Over strict",
        "Over test-time",
    ]
    yield table("Wait-k", header, rows)


def adaptive(data: Path, out: Path, _: list[str]) -> Iterator[str]:
    one, ks = Live(data, out, "zh-en"), (1, 2, 3, 5)
    lab, curve = one.lab, one.trained_curve(ks)
    multipath = one.warm("multipath", "multipath")
    imitation = one.warm("imitation", "imitation", lags=(0, 4))  # the sentences are short
    same_k = lab.results("multipath", multipath, *(f"wait-{k}" for k in ks))
    strict = lab.results("strict", one.whole(), *(f"wait-{k}:strict=1" for k in ks))
    rows = [
        [str(k), *scores(old), *scores(new), gain(new, old), gain(new, untrained)]
        for k, old, new, untrained in zip(ks, curve, same_k, strict, strict=True)
    ]
    header = ["k", "Per-k model", "LAAL", "Multipath", "LAAL", "Over per-k", "Over strict"]
    yield table("Multipath", header, rows)
    thresholds = ["confidence-0.2", "confidence-0.5", "confidence-0.8"]
    results = [
        *lab.results("imitation", imitation, *(f"imitation:patience={n}" for n in (0, 1, 2))),
        *lab.results("confidence, wait-k set", lab.out / "wait-k", *thresholds),
        *lab.results("confidence, multipath", multipath, *thresholds),
    ]
    for cw in (2, 5, 8):
        agent = one.warm(f"rl-{cw}", "rl", cw=cw, init=one.whole(), steps=AGENT_STEPS)
        results.append(
            replace(lab.results("RL agent", agent, "agent")[0], name=f"RL agent: CW {cw}")
        )
    offline = lab.results("offline", one.whole(), "offline")
    plot_curves(
        [panel("zh-en, tatoeba-zh-en", offline + curve + same_k + results)], out / "adaptive.png"
    )
    rows = [
        [
            result.name,
            *scores(result),
            *(gain_at_equal_lag(result, line) for line in (curve, same_k)),
        ]
        for result in results
    ]
    yield table(
        "Adaptive policies", ["System", "BLEU", "LAAL", "Over wait-k", "Over multipath"], rows
    )
    yield lab.budget(multipath, imitation, agent)


def phonetic(data: Path, out: Path, _: list[str]) -> Iterator[str]:
    one = Live(data, out, "zh-en")
    lab, noisy = one.lab, out / "zh-en" / "noisy.zh"
    noisy.write_text("\n".join(garbled(read_lines(lab.test), 0.1, seed=1)) + "\n", encoding="utf-8")
    noisy.with_suffix(".en").write_text(
        "\n".join(read_lines(lab.data / "test.en.gz")) + "\n", encoding="utf-8"
    )
    models = {
        "Plain": one.baseline,
        "Phonetic": lab.model("phonetic", "transformer", steps=one.steps, phonetic=0.8),
        "Phonetic, trained with noise": lab.model(
            "phonetic-noise", "transformer", steps=one.steps, phonetic=0.8, homophones=0.15
        ),
    }
    rows, plain = [], None
    for name, model in models.items():
        clean, heard = (
            each.results(name, model, "offline")[0] for each in (lab, replace(lab, test=noisy))
        )
        plain = plain or clean
        rows.append(
            [name, scores(clean)[0], gain(clean, plain), scores(heard)[0], gain(heard, clean)]
        )
    yield table("Homophones", ["Model", "Clean", "Over plain", "10% noise", "Lost"], rows)
    yield lab.budget(*models.values())


def pseudo(data: Path, out: Path, _: list[str]) -> Iterator[str]:
    one = Live(data, out, "zh-en")
    lab, corpus = one.lab, one.lab.out / "rewritten"
    if not (corpus / "rates.md").exists():
        shutil.rmtree(corpus, ignore_errors=True)
        found = rewrite(
            lab.data, "zh", "en", corpus, model=one.whole(), policy="wait-2:first=2", threads=1
        )
        rows = [[name, *_rates(rates)] for name, rates in found.items()]
        (corpus / "rates.md").write_text(
            table("Corpus", ["Targets", "k=1", "k=3", "k=5", "Hallucinated"], rows)
        )
    yield (corpus / "rates.md").read_text()
    languages = find_language("zh"), find_language("en")
    known, rows = read_split(lab.data, "train", *languages), []
    for k, old in zip(PSEUDO_KS, one.trained_curve(PSEUDO_KS), strict=True):
        model = one.warm(f"pseudo-{k}", "wait-k", k=k, data=corpus)
        (new,) = lab.results("pseudo-references", model, f"wait-{k}")
        outputs = [
            (each.source, each.prediction) for result in (old, new) for each in result.instances
        ]
        aligned = align(known + outputs, *languages)[len(known) :]
        invented = [
            _rates(Rates.of(half))[-1]
            for half in (aligned[: len(outputs) // 2], aligned[len(outputs) // 2 :])
        ]
        rows.append([str(k), *scores(old), invented[0], *scores(new), invented[1], gain(new, old)])
    header = [
        "k",
        "References",
        "LAAL",
        "Hallucinated",
        "With pseudo",
        "LAAL",
        "Hallucinated",
        "Gain",
    ]
    yield table("Wait-k models", header, rows)


def _rates(rates: Rates) -> list[str]:
    return [f"{rate:.1f}" for rate in (*rates.anticipated.values(), rates.hallucinated)]


def adapt(data: Path, out: Path, _: list[str]) -> Iterator[str]:
    test = data / "text" / "newstest2014.en-de.en"
    lab = Lab(data / "train" / "news-en-de", "en", "de", out / "t5", test)
    adapted = lab.model("adapted", "adapt", init=T5, minutes=30)
    old, new = (lab.results("offline", model, "offline")[0] for model in (T5, adapted))
    rows = [["offline", scores(old)[0], "", scores(new)[0], "", gain(new, old)]]
    sample, waits = replace(lab, every=10), [System(f"wait-{k}") for k in (2, 3, 4)]
    steady = [System(lag=lag) for lag in (2, 3, 4)]
    before = sample.results("t5-small", T5, *waits, *steady)
    after = sample.results("adapted", adapted, waits[1], steady[1])
    for result, curve in zip(after, (before[:3], before[3:]), strict=True):
        name = result.name.removeprefix("adapted: ")
        rows.append([name, *scores(curve[1]), *scores(result), gain_at_equal_lag(result, curve)])
    yield table(
        "Adapting", ["Policy", "t5-small", "LAAL", "Adapted", "LAAL", "Gain at equal LAAL"], rows
    )
    yield lab.budget(adapted)


if __name__ == "__main__":
    run_parts(__doc__, [wait_k, adaptive, phonetic, pseudo, adapt], PAIRS)
