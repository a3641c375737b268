"""Measures the faithfulness check on the test sets, for the table in docs/faithfulness.md.

python experiments/faithfulness_table.py DATA OUT --to de [--live]

It prints each set's untranslated lines and BLEU. OUT gets each set's lines as TSV, with the lowest
chrF first, to be read.
"""

import argparse
import csv
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import sacrebleu

from earspan import Commit, Translator
from earspan.decoding.latency import length_adaptive_average_lagging
from earspan.evaluation.lines import read_lines

# Each set's path, with its language in place of {}; and the one line in N that is translated live.
TEST_SETS = {
    "newstest2014": ("text/newstest2014.en-{target}.{}", 2),
    "iwslt-tst2015": ("text/iwslt-tst2015.en-de.{}", 2),
    "tatoeba": ("train/tatoeba-de-en/test.{}.gz", 1),
}


class Output(NamedTuple):
    text: str
    is_untranslated: bool
    delays: tuple[float, ...] = ()  # source words read before each target word


def translate_live(translator: Translator, source: str) -> Output:
    stream = translator.stream(lag=4)
    events = [event for word in source.split() for event in stream.feed(word + " ")]
    commits = [event for event in events + stream.finish() if isinstance(event, Commit)]
    text = ""
    delays: list[float] = []
    for commit in commits:
        text += commit.text
        delays += [commit.read] * (len(text.split()) - len(delays))
    return Output(text, any(commit.untranslated for commit in commits), tuple(delays))


def measure_set(translator: Translator, name: str, options: argparse.Namespace) -> None:
    pattern, stride = TEST_SETS[name]
    stride = stride if options.live else 1
    sources = read_lines(options.data / pattern.format("en", target=options.to))[::stride]
    reference_path = options.data / pattern.format(options.to, target=options.to)
    has_references = reference_path.exists()
    references = read_lines(reference_path)[::stride] if has_references else [""] * len(sources)
    if options.live:
        outputs = [translate_live(translator, source) for source in sources]
    else:
        outputs = [
            Output(result.text, bool(result.untranslated)) for result in translator.review(sources)
        ]
    rows = list(zip(sources, references, outputs, strict=True))
    untranslated_count = sum(output.is_untranslated for output in outputs)
    report = f"{name}: {len(rows)} lines, {untranslated_count} untranslated"
    if has_references:
        bleu = sacrebleu.corpus_bleu([output.text for output in outputs], [references])
        report += f", BLEU {bleu.score:.2f}"
    if options.live:
        lags = (
            length_adaptive_average_lagging(
                output.delays, len(source.split()), len(reference.split())
            )
            for source, reference, output in rows
        )
        report += f", LAAL {fmean(lags):.3f}"
    print(report, flush=True)
    scored_rows = sorted(
        (sacrebleu.sentence_chrf(output.text, [reference]).score, source, reference, *output[:2])
        for source, reference, output in rows
    )
    path = options.out / f"{name}.{options.to}.{'live' if options.live else 'offline'}.tsv"
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, dialect="excel-tab").writerows(scored_rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--to", required=True, choices=["de", "fr"])
    parser.add_argument("--live", action="store_true", help="feed word by word, at lag=4")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    translator = Translator("en", options.to, threads=1)
    for name in TEST_SETS:
        measure_set(translator, name, options)


if __name__ == "__main__":
    main()
