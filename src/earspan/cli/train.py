"""`earspan train`."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from earspan.cli import options
from earspan.errors import InputError


def _option(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text, show_default=False)


def train(
    recipe: Annotated[
        str,
        typer.Argument(
            help="transformer, wait-k, multipath, imitation, rl, adapt, synst, sat, latent, "
            "leca, levenshtein or restricted."
        ),
    ],
    data: options.Data,
    source: options.Source,
    target: options.Target,
    out: Annotated[Path, typer.Option("--out", "-o", metavar="DIR", help="For the model.")],
    minutes: Annotated[float | None, _option("N", "The time to take (30).")] = None,
    steps: Annotated[
        int | None, _option("N", "Or the updates to make: this repeats exactly.")
    ] = None,
    init: Annotated[str | None, _option("NAME", "The model to start from.")] = None,
    teacher: Annotated[str | None, _option("NAME", "Learn this model's translations.")] = None,
    teacher_beam: Annotated[int, _option("N", "Of the teacher (4); 1 to train a drafter.")] = 4,
    k: Annotated[
        int | None,
        typer.Option(
            "--k",
            "-k",
            metavar="N",
            help="wait-k: words behind (3). synst, sat, latent: tokens at a time (6, 2, 8).",
        ),
    ] = None,
    catch_up: Annotated[float, _option("C", "wait-k, multipath: such as 0.25.")] = 0,
    lags: Annotated[str, _option("N,N", "imitation: the least and greatest lag (1,5).")] = "1,5",
    cw: Annotated[int, _option("N", "rl: the reads in a row that go unpunished (5).")] = 5,
    source_only: Annotated[
        bool, typer.Option("--source-only", help="adapt: ignore the data's translations.")
    ] = False,
    trees: Annotated[Path | None, _option("PATH", "synst: the targets' trees.")] = None,
    treebank: Annotated[Path | None, _option("DIR", "synst: trees to train a parser on.")] = None,
    random_k: Annotated[
        bool, typer.Option("--random-k", help="synst: draw each sentence's k anew.")
    ] = False,
    chunk_layers: Annotated[int, _option("N", "synst, latent: of the chunk decoder (1).")] = 1,
    unlabelled: Annotated[
        bool, typer.Option("--unlabelled", help="synst: chunks have sizes alone.")
    ] = False,
    only: Annotated[str | None, _option("PART", "synst: train only chunks or tokens.")] = None,
    phonetic: Annotated[float, _option("B", "From Chinese: the weight of sound, as 0.8.")] = 0,
    homophones: Annotated[float, _option("P", "From Chinese: noise to train on, as 0.15.")] = 0,
    layers: Annotated[int | None, _option("N", "Of the encoder, and of the decoder (3).")] = None,
    width: Annotated[int | None, _option("N", "Of the model (256).")] = None,
    vocabulary: Annotated[int | None, _option("N", "Pieces (by the size of the data).")] = None,
    batch_tokens: Annotated[int | None, _option("N", "In each process's batch.")] = None,
    learning_rate: Annotated[float | None, _option("R", "At its peak.")] = None,
    dropout: Annotated[
        float | None, _option("P", "Such as 0.3 for a long run on little data.")
    ] = None,
    seed: Annotated[int, _option("N", "Of all that is random (1).")] = 1,
    device: Annotated[str, _option("NAME", "cpu (the default) or cuda.")] = "cpu",
    precision: Annotated[str, _option("NAME", "bf16, float32 or auto (the default).")] = "auto",
    threads: options.Threads = None,
) -> None:
    """Train or adapt a model. The same command resumes a run that was stopped."""
    given: dict[str, Any] = dict(locals())
    from earspan.cli.progress import notices, share_bar
    from earspan.training import trainer
    from earspan.training.settings import Settings

    given["recipe"] = recipe.lower()
    try:
        given["lags"] = tuple(map(float, lags.split(",")))
    except ValueError:
        raise InputError(f"--lags is {lags!r}; give two numbers, such as 1,5") from None
    settings = Settings(**given)
    with share_bar("Training") as show, notices():
        try:
            trainer.train(settings, show)
        except KeyboardInterrupt:
            print("earspan: stopped; the same command resumes", file=sys.stderr)
            raise
