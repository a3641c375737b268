"""`earspan translate`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from earspan.cli import options
from earspan.errors import InputError


class Method(StrEnum):
    REPAIR = "repair"
    GRID = "grid"
    DBA = "dba"


class Ending(StrEnum):
    SRT = "srt"
    VTT = "vtt"
    TXT = "txt"
    JSON = "json"


def translate(
    files: Annotated[
        list[Path],
        typer.Argument(help="Text, subtitles, recordings or folders; - is standard input."),
    ],
    source: options.Spoken,
    to: options.Targets,
    output: Annotated[
        str | None,
        typer.Option("--output", "-o", metavar="PATH", help="The file or folder to write."),
    ] = None,
    ending: Annotated[
        Ending | None, typer.Option("--format", help="For recordings and subtitles.")
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace translations that -o does not name.")
    ] = False,
    glossary: options.Glossaries = None,
    require: Annotated[
        list[str] | None,
        typer.Option(metavar="PHRASE", help="Must appear in the translation. Repeat it for more."),
    ] = None,
    require_file: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Each line's phrases, between tabs or bars.")
    ] = None,
    review: Annotated[
        Path | None, typer.Option(metavar="FILE", help="List terms and copied sentences, as CSV.")
    ] = None,
    beam: Annotated[int, typer.Option(metavar="N", help="Beam width: 4 is better, slower.")] = 1,
    method: Annotated[
        Method, typer.Option(help="How terms get in: repair, or constrained beam search.")
    ] = Method.REPAIR,
    vectors: Annotated[
        Path | None, typer.Option(metavar="FILE", help="fastText vectors, to place phrases by.")
    ] = None,
    direct: options.Direct = False,
    model: options.Model = None,
    drafter: options.Drafter = None,
    recognizer: options.Recognizer = None,
    threads: options.Threads = None,
    device: options.Device = "cpu",
    cluster: options.Cluster = None,
) -> None:
    """Translate text files, subtitles and recordings."""
    from earspan.cli.file_jobs import Choices, Desk, workers_for
    from earspan.cli.progress import notices
    from earspan.cli.terms import load_spoken_glossary
    from earspan.files.naming import check_outputs, kind_of, plan
    from earspan.files.tasks import Recipe
    from earspan.languages import find_languages, find_spoken

    targets = ",".join(to)
    spoken, wanted = find_spoken(source), find_languages(targets)
    with notices():
        orders = plan(files, spoken, wanted, output, ending)
    written = [path for order in orders for path in order.outputs.values()]
    read = [*(order.file for order in orders), require_file, vectors, *(glossary or ())]
    check_outputs([*written, review], read)
    kinds = {kind_of(order.file) for order in orders}
    if kinds != {"recording"} and (len(spoken) != 1 or direct):
        raise InputError("--from auto and --direct are for recordings; give text its own run")
    if ending and kinds == {"text"}:
        raise InputError("--format is for recordings and subtitles; leave it out")
    if (require or require_file or review) and (len(written) > 1 or kinds != {"text"}):
        raise InputError("--require, --require-file and --review take one text and one language")
    if require and require_file:
        raise InputError("give --require for the whole text, or --require-file for each line")
    if review and method != Method.REPAIR:
        raise InputError(
            f"{method} search does not tell what it forced; leave out --review or --method"
        )
    recipe = Recipe(
        source=source,
        glossary=load_spoken_glossary(glossary, source, targets, direct=direct),
        beam=beam,
        method=method.value,
        direct=direct,
        recognizer=recognizer,
        model=model,
        threads=threads,
        vectors=vectors,
        drafter=drafter,
        device=device,
    )
    choices = Choices(spoken, ending, require or [], require_file, review)
    with notices(), workers_for(recipe, cluster) as workers:
        Desk(choices, workers).work(
            orders, named=written in ([None], [Path(output or "")]), overwrite=overwrite
        )
