"""`earspan serve`."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from earspan.cli import options
from earspan.errors import InputError


def serve(
    sources: Annotated[
        str, typer.Option("--from", metavar="LANGS", help="What may be spoken: en, or en,de.")
    ],
    to: options.Targets,
    port: Annotated[
        int, typer.Option(metavar="N", min=0, max=65535, help="0: any free one.")
    ] = 8000,
    data: Annotated[
        Path | None, typer.Option(metavar="DIR", help="For rooms, transcripts and glossaries.")
    ] = None,
    lan: Annotated[bool, typer.Option("--lan", help="Open it to the local network.")] = False,
    https: Annotated[
        bool, typer.Option("--https", help="Encrypt, with a certificate of its own making.")
    ] = False,
    certificate: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Encrypt with this one, and its key: PEM.")
    ] = None,
    public_url: Annotated[
        str, typer.Option(metavar="URL", help="The address of a proxy or tunnel in front of it.")
    ] = "",
    speak: Annotated[bool, typer.Option("--speak", help="Offer listeners our voices.")] = False,
    rooms: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Live at once, at most (6 a worker).")
    ] = None,
    direct: options.Direct = False,
    model: options.Model = None,
    recognizer: options.Recognizer = None,
    threads: options.Threads = None,
    device: options.Device = "cpu",
    cluster: options.Cluster = None,
) -> None:
    """Run rooms: one speaks, and all listen in their own language."""
    from earspan.cli.progress import notices
    from earspan.models.store import thread_count, usable_cores
    from earspan.server.engines import Models
    from earspan.server.running import Network, run
    from earspan.server.turns import Turns

    network = Network(port, lan, https, certificate, public_url)
    targets = ",".join(to)
    models = Models(sources, targets, model, recognizer, direct=direct, speak=speak, device=device)
    turns: Callable[[], Turns] = partial(Turns, thread_count(threads or usable_cores()), rooms)
    if cluster is not None:
        from earspan.cluster.rooms import ClusterTurns

        if threads:
            raise InputError("a cluster has a worker on each of its CPUs; leave out --threads")
        # The server keeps text requests and voices, and need have no GPU itself.
        turns, models = partial(ClusterTurns, cluster, models, rooms), replace(models, device="cpu")
    with notices():
        run(models, network, data, turns)
