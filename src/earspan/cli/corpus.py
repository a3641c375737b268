"""`earspan corpus`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from earspan.cli import options
from earspan.errors import InputError

app = typer.Typer(rich_markup_mode=None, no_args_is_help=True, help="Prepare data for training.")


@app.command()
def rewrite(
    data: options.Data,
    source: options.Source,
    target: options.Target,
    out: Annotated[Path, typer.Option("--out", "-o", metavar="DIR", help="For the new corpus.")],
    model: options.Model = None,
    policy: Annotated[str, typer.Option(metavar="NAME", help="That translates live.")] = "wait-3",
    keep: Annotated[float, typer.Option(metavar="SHARE", help="Of the new translations.")] = 0.4,
    threads: options.Threads = None,
) -> None:
    """Add translations with less reordering, and report anticipation and hallucination rates."""
    from earspan.cli.progress import notices, share_bar
    from earspan.evaluation.report import grid
    from earspan.training import rewriting

    with share_bar("Rewriting") as show, notices():
        found = rewriting.rewrite(
            data,
            source,
            target,
            out,
            model=model,
            policy=policy,
            keep=keep,
            threads=threads,
            progress=show,
        )
    lags = [f"anticipated at k={k}" for k in found["All references"].anticipated]
    rows = [
        [name, *(f"{rate:.2f}" for rate in (*rates.anticipated.values(), rates.hallucinated))]
        for name, rates in found.items()
    ]
    print(grid(["% of target words", *lags, "hallucinated"], rows))
    print(f"earspan: the corpus is ready; train on it with --data {out}", file=sys.stderr)


@app.command()
def noise(
    file: Annotated[Path, typer.Argument(help="Chinese text, plain or gzipped.")],
    rate: Annotated[float, typer.Option(metavar="SHARE", help="Of the characters.")] = 0.1,
    seed: Annotated[int, typer.Option(metavar="N", min=0, help="Of the swaps.")] = 1,
) -> None:
    """Swap characters for others of the file that sound the same, as a recogniser might."""
    from earspan.evaluation.lines import read_lines
    from earspan.training.phonetics import garbled

    if not 0 <= rate <= 1:
        raise InputError(f"--rate is {rate}; give a share from 0 to 1")
    print(*garbled(read_lines(file), rate, seed), sep="\n")
