"""`earspan eval`."""

import sys
import time
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from earspan.cli import options
from earspan.cli.terms import load_glossary
from earspan.errors import InputError

if TYPE_CHECKING:
    from earspan.evaluation.sets import Corpus
    from earspan.evaluation.sweep import Engine

_TEXT_POLICIES = ["steady", "wait-2,4,6", "agreement", "attention-1,2,4"]
_TEXT_LAGS, _TERM_LAGS, _SPEECH_LAGS = "2,4,6", "4", "2.5"


def evaluate(
    files: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE...",
            help="Text, a sentence a line; lines with terms, or a speech manifest (.jsonl);"
            " or SimulEval logs (.log).",
        ),
    ],
    target: options.Target,
    source: Annotated[
        str | None, typer.Option("--from", metavar="LANG", help="Language of the input.")
    ] = None,
    reference: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A text's translation (default: FILE.LANG).")
    ] = None,
    policy: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="Repeat it, and list numbers: wait-1,3,5 or my.py:Class."
        ),
    ] = None,
    lag: Annotated[
        str | None,
        typer.Option(metavar="N,N", help="Words for text (2,4,6), seconds for speech (2.5)."),
    ] = None,
    glossary: options.Glossaries = None,
    terms: Annotated[
        str | None,
        typer.Option(metavar="WAYS", help="To enforce terms: any of glossary,require,grid,dba."),
    ] = None,
    repair: Annotated[bool, typer.Option("--repair", help="Also run each with repairs.")] = False,
    endless: Annotated[bool, typer.Option("--endless", help="Feed a text as one stream.")] = False,
    every: Annotated[int, typer.Option(metavar="N", help="Take one line or recording in N.")] = 1,
    baseline: Annotated[
        str, typer.Option(metavar="NAME", help="The row to compare with (default: the first).")
    ] = "",
    chunk: Annotated[float, typer.Option(metavar="SECONDS", help="Audio fed at a time.")] = 0.1,
    out: Annotated[
        Path | None, typer.Option("--out", "-o", metavar="DIR", help="Default: a new folder.")
    ] = None,
    model: options.Model = None,
    recognizer: options.Recognizer = None,
    threads: options.Threads = None,
    device: options.Device = "cpu",
) -> None:
    """Measure quality against lag, and write a table, JSON, a plot and SimulEval logs."""
    from earspan import evaluation
    from earspan.cli.progress import progress_bar
    from earspan.evaluation.report import check_baseline, make_folder
    from earspan.models.store import thread_count

    out = out or Path(time.strftime("eval-%Y%m%d-%H%M%S"))
    files = [file / "instances.log" if file.is_dir() else file for file in files]
    if all(file.suffix.lower() == ".log" for file in files):
        if glossary or terms:
            raise InputError("logs are scored without terms; evaluate the text itself")
        report = evaluation.Report.from_logs(files, target, baseline)
    else:
        if len(files) > 1:
            raise InputError("only logs are compared; give a text's translation with --reference")
        if not source:
            raise InputError(f"the language of {files[0]} is needed; give it with --from")
        corpus = _load(files[0], source, target, reference, every, endless)
        if chosen := load_glossary(glossary, source, target):
            corpus = evaluation.with_glossary(corpus, chosen)
        speech, methods = corpus.speech, _term_methods(corpus, terms, bool(glossary))
        engine = evaluation.Engine(model, recognizer, threads, chunk, device)
        policies = policy or _usual_policies(corpus, engine, few=speech or bool(methods))
        lags = _numbers(lag or (_SPEECH_LAGS if speech else _TERM_LAGS if methods else _TEXT_LAGS))
        systems = evaluation.expand(policies, lags, speech=speech, repair=repair)
        systems = evaluation.with_terms(systems, methods)
        check_baseline(baseline, ["offline", *(system.name for system in systems)])
        workers = thread_count(threads)
        make_folder(out)  # now, rather than fail after the work
        with progress_bar("Evaluating", len(corpus.items) * (len(systems) + 1)) as advance:
            report = evaluation.evaluate(corpus, systems, engine, workers=workers, progress=advance)
        report = replace(report, baseline=baseline)
    report.save(out)
    print(report.table(), end="")
    print(f"earspan: the table, JSON, plot and logs are in {out}", file=sys.stderr)


def _load(
    file: Path, source: str, target: str, reference: Path | None, every: int, endless: bool
) -> Corpus:
    from earspan.evaluation import load_speech, load_terms, load_text
    from earspan.evaluation.term_sets import is_term_set

    if file.suffix.lower() not in (".jsonl", ".json"):
        return load_text(file, source, target, reference, every=every, endless=endless)
    if reference or endless:
        raise InputError("--reference and --endless are for plain text; a .jsonl file has its own")
    return (load_terms if is_term_set(file) else load_speech)(file, source, target, every=every)


def _usual_policies(corpus: Corpus, engine: Engine, *, few: bool) -> list[str]:
    from earspan.text.translator import Translator

    if corpus.source != corpus.target:
        pair = corpus.source.code, corpus.target.code
        translator = Translator(*pair, engine.model, engine.threads, device=engine.device)
        if own := translator.models[-1].policy:
            return [own]
    return _TEXT_POLICIES[:1] if few else _TEXT_POLICIES


def _term_methods(corpus: Corpus, asked: str | None, from_file: bool) -> list[str]:
    if not any(segment.terms for item in corpus.items for segment in item.segments):
        if asked or from_file:
            raise InputError("the test set holds no terms; give a --glossary that it uses")
        return []
    if asked:
        return asked.lower().replace(",", " ").split()
    paired = any(item.glossary for item in corpus.items)
    return ["glossary"] * paired + ["require"] * (not from_file)


def _numbers(text: str) -> list[float]:
    try:
        return [float(part) for part in text.strip(", ").split(",")]
    except ValueError:
        raise InputError(f"the lag is {text!r}; give numbers, such as 2,4,6") from None
