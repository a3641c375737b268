"""Options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer


class Format(StrEnum):
    TEXT = "text"
    JSONL = "jsonl"


Source = Annotated[
    str, typer.Option("--from", metavar="LANG", help="Language of the input, such as en.")
]
Spoken = Annotated[
    str,
    typer.Option("--from", metavar="LANG", help="Such as en. For speech, also en,de or auto."),
]
Direct = Annotated[
    bool, typer.Option("--direct", help="Let Whisper itself translate the speech into English.")
]
Speak = Annotated[bool, typer.Option("--speak", help="Speak the first language of --to.")]
Targets = Annotated[
    list[str],  # so that a second --to adds to the first
    typer.Option("--to", metavar="LANGS", help="Languages to write, such as de or de,fr."),
]
Target = Annotated[str, typer.Option("--to", metavar="LANG", help="Language to write.")]
PolicyName = Annotated[
    str | None,
    typer.Option(
        "--policy",
        metavar="NAME",
        help="Such as agreement, wait-3 or FILE.py:Class, in place of the lag.",
    ),
]
Model = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="Hub name or folder of a translation model."),
]
Drafter = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="A faster model that drafts; the result is the same."),
]
Recognizer = Annotated[
    str | None, typer.Option(metavar="NAME", help="Hub name or folder of a Whisper model.")
]
Glossaries = Annotated[
    list[Path] | None,
    typer.Option("--glossary", metavar="FILE", help="Terms to keep to: CSV, TSV, XLSX or TBX."),
]
Data = Annotated[
    Path, typer.Option(metavar="DIR", help="Holds train.LANG and dev.LANG, plain or gzipped.")
]
Threads = Annotated[int | None, typer.Option(metavar="N", help="CPU threads to use at most.")]
Device = Annotated[
    str, typer.Option("--device", metavar="NAME", help="Where models run: cpu, cuda or cuda:N.")
]
Cluster = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Work on this Ray cluster: HOST:PORT.")
]
Fast = Annotated[bool, typer.Option("--fast", help="Do not play a recording at real speed.")]
OutputFormat = Annotated[Format, typer.Option("--format", help="Captions, or a JSON event a line.")]
