"""`earspan demo`."""

from pathlib import Path

from earspan.cli import options
from earspan.cli.live import live


def demo(
    targets: options.Targets = ["de"],  # noqa: B006
    glossary: options.Glossaries = None,
    speak: options.Speak = False,
    fast: options.Fast = False,
    output_format: options.OutputFormat = options.Format.TEXT,
    device: options.Device = "cpu",
) -> None:
    """Translate a bundled 30-second talk, live."""
    recording = str(Path(__file__).with_name("demo.ogg"))
    live(
        recording,
        "en",
        targets,
        glossary=glossary,
        speak=speak,
        fast=fast,
        output_format=output_format,
        device=device,
    )
