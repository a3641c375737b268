"""`earspan chunks`."""

from typing import Annotated

import typer

from earspan.cli import options


def chunks(
    sentence: Annotated[str, typer.Argument(help="One sentence, in quotes.")],
    source: options.Source,
    target: options.Target,
    model: Annotated[str, typer.Option(metavar="DIR", help="From `earspan train synst`.")],
    use: Annotated[
        str | None, typer.Option(metavar="CHUNKS", help='Your own, such as "NP1 VP3".')
    ] = None,
    threads: options.Threads = None,
) -> None:
    """Show the chunks that a SynST model plans for a sentence, or have it fill your own."""
    from earspan.text.translator import Translator

    found = Translator(source, target, model, threads).chunks(sentence, use)
    print(found.text, found, sep="\n")
