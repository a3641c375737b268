"""`earspan live`."""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Any

import typer

from earspan.cli import options
from earspan.errors import InputError


def live(
    media: Annotated[
        str, typer.Argument(metavar="SOURCE", help="mic, a media file or URL, or - for typed text.")
    ],
    source: options.Spoken,
    to: options.Targets,
    lag: Annotated[
        float | None,
        typer.Option(metavar="N", help="Seconds for speech (2.5), words for text (4)."),
    ] = None,
    policy: options.PolicyName = None,
    glossary: options.Glossaries = None,
    repair: Annotated[
        bool, typer.Option("--repair", help="Correct words that later ones prove wrong.")
    ] = False,
    speak: options.Speak = False,
    voice: Annotated[
        str | None, typer.Option(metavar="NAME", help="A Piper voice or its file, or espeak.")
    ] = None,
    outputs: Annotated[
        list[Path] | None,
        typer.Option("--output", "-o", help="Keep the translation: .srt, .vtt, .txt, .json, .wav."),
    ] = None,
    transcript: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Keep the speaker's own words.")
    ] = None,
    direct: options.Direct = False,
    fast: options.Fast = False,
    output_format: options.OutputFormat = options.Format.TEXT,
    model: options.Model = None,
    recognizer: options.Recognizer = None,
    threads: options.Threads = None,
    device: options.Device = "cpu",
) -> None:
    """Translate speech, or text as it is typed. Ctrl-C finishes the sentence and stops."""
    from earspan.cli import session
    from earspan.cli.display import open_display
    from earspan.cli.keeping import Keeping, Kept, files_to_keep
    from earspan.cli.progress import notices
    from earspan.cli.terms import load_spoken_glossary
    from earspan.languages import find_languages, find_spoken
    from earspan.policies import find_policy
    from earspan.text.stream import check_lag

    targets = ",".join(to)
    typed, spoken, wanted = media == "-", find_spoken(source), find_languages(targets)
    codes = [language.code for language in wanted]
    if typed and (len(spoken) != 1 or direct or transcript):
        raise InputError("--from auto, --direct and --transcript are for speech; leave them out")
    if direct and transcript and not set(spoken) & set(wanted):
        raise InputError("--direct makes no transcript; add the speaker's language to --to")
    settings: dict[str, Any] = {"repair": repair}
    settings["policy"] = None if policy is None else find_policy(policy)
    settings["glossary"] = load_spoken_glossary(glossary, source, targets, direct=direct)
    if lag is not None:
        settings["lag"] = check_lag(lag)
    own = Kept(transcript, (spoken or wanted)[0], transcript=True) if transcript else None
    files = files_to_keep(outputs or [], wanted, own, timed=not typed)
    keeping = Keeping(
        files, speak=speak or bool(voice), beside_microphone=media == "mic", timed=not typed
    )
    with notices(), ExitStack() as stack:
        if typed:
            from earspan.cli.keyboard import typed_text
            from earspan.text.translator import Translator

            streams = [
                Translator(source, code, model, threads, device=device).stream(**settings)
                for code in codes
            ]
            keeping.load_voice(wanted[0], voice, threads)
            text, typist = stack.enter_context(typed_text(spoken[0]))
            display = stack.enter_context(open_display(output_format, codes))
            keeping.open(display, stack)
            session.run_text(text, typist, streams, display)
            return
        from earspan.speech.interpreter import Interpreter
        from earspan.speech.media import Media
        from earspan.speech.microphone import Microphone

        audio = Microphone() if media == "mic" else Media(media, spoken)
        interpreter = Interpreter(
            source, codes, model, recognizer, threads, direct=direct, device=device
        )
        stream = interpreter.stream(**settings)
        keeping.load_voice(wanted[0], voice, threads)
        shown = [one.code for one in spoken if len(spoken) == 1 and not direct] + codes
        display = stack.enter_context(open_display(output_format, shown, more=len(spoken) != 1))
        keeping.open(display, stack)
        if keeping.canceller and keeping.speaker:
            keeping.speaker.on_spoken = stream.ignore
        heard = map(keeping.canceller.cleaned, audio) if keeping.canceller else audio
        session.run_speech(
            heard, stream, display, fast=fast and media != "mic", paced=media != "mic"
        )
