"""`earspan path`."""

from itertools import groupby
from pathlib import Path
from typing import Annotated

import typer

from earspan.cli import options
from earspan.errors import InputError

_MAX_WORDS = 150


def path(
    sentence: Annotated[str, typer.Argument(help="The source sentence.")],
    source: options.Source,
    target: options.Target,
    lag: Annotated[float, typer.Option(metavar="N", help="In words.")] = 4,
    policy: options.PolicyName = None,
    glossary: options.Glossaries = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Also draw it, as PNG, SVG or PDF.")
    ] = None,
    model: options.Model = None,
    threads: options.Threads = None,
) -> None:
    """Show when one sentence's words are read and written."""
    from earspan.cli.display import printable
    from earspan.cli.terms import load_glossary
    from earspan.decoding import latency
    from earspan.evaluation import plots
    from earspan.evaluation.driving import drive_text
    from earspan.evaluation.sets import source_pieces
    from earspan.evaluation.timeline import joined
    from earspan.languages import find_language
    from earspan.text.translator import Translator

    pieces = source_pieces(sentence, find_language(source))
    if not 0 < len(pieces) <= _MAX_WORDS:
        raise InputError(f"the sentence has {len(pieces)} words; give from 1 to {_MAX_WORDS}")
    if output:
        plots.check_format(output)
    terms = load_glossary(glossary, source, target)
    translator = Translator(source, target, model, threads)
    words = drive_text(translator.stream(lag, policy, terms), pieces, translator.target).words
    written = {fed: joined(list(run)) for fed, run in groupby(words, lambda word: word.written.fed)}
    width = max(len(piece.strip()) for piece in pieces)
    for fed, piece in enumerate(pieces, 1):
        writing = f"  WRITE {written[fed]}" if fed in written else ""
        print(printable(f"READ {piece.strip():{width}}{writing}").rstrip())
    delays = [word.written.fed for word in words]
    lagging = latency.average_lagging(delays, len(pieces), len(delays))
    name = policy or translator.models[-1].policy or f"lag={lag:g}"
    print(title := f"{name}: AL {lagging:.2f}")
    if output:
        plots.plot_path(pieces, words, title, output)
