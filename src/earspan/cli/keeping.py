"""Where `earspan live` sends its events besides the screen: files, and a voice."""

from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from earspan.cli.display import Display
from earspan.errors import InputError
from earspan.files.naming import check_outputs, outputs_for
from earspan.files.transcripts import FORMATS, Keeper, Layout, Sentences
from earspan.languages import Language
from earspan.saving import check_folder_of

if TYPE_CHECKING:
    from earspan.cli.speaking import Speaker
    from earspan.speech.voices.cancelling import EchoCanceller


@dataclass(frozen=True)
class Kept:
    path: Path
    language: Language
    transcript: bool = False

    @property
    def kind(self) -> str:
        return self.path.suffix[1:].lower()


def files_to_keep(
    outputs: Sequence[Path], targets: Sequence[Language], own: Kept | None, *, timed: bool
) -> list[Kept]:
    """Refuses at once what could not be written, or would destroy an earlier talk's record."""
    files = [own] if own else []
    for output in outputs:
        spoken = output.suffix.lower() == ".wav"
        named = outputs_for(output, targets[:1] if spoken else targets)
        files += (Kept(path, language) for language, path in named.items())
    check_outputs([one.path for one in files], [])
    for one in files:
        kinds = [*(FORMATS if timed else ["txt"]), *["wav"] * (not one.transcript)]
        if one.kind not in kinds:
            raise InputError(
                f"cannot keep {one.path} of this source; end its name in .{', .'.join(kinds)}"
            )
        if one.path.exists():
            raise InputError(f"{one.path} exists already; move it away, or give another name")
        check_folder_of(one.path)
    if sum(one.kind == "wav" for one in files) > 1:
        raise InputError("one voice speaks; give one .wav file")
    return files


class Keeping:
    """Prepared before the models load, and opened once they have."""

    def __init__(
        self, files: Sequence[Kept], *, speak: bool, beside_microphone: bool, timed: bool
    ) -> None:
        self.canceller: EchoCanceller | None = None
        self.speaker: Speaker | None = None
        self._files, self._timed = files, timed
        self._wav = next((one.path for one in files if one.kind == "wav"), None)
        self._loudspeaker = None
        if speak and not self._wav:
            from earspan.speech.voices import cancelling, outlets

            self.canceller = cancelling.EchoCanceller() if beside_microphone else None
            self._loudspeaker = outlets.Loudspeaker(self.canceller)

    def load_voice(self, language: Language, name: str | None, threads: int | None) -> None:
        if self._wav or self._loudspeaker:
            from earspan.speech.voices.voice import Voice

            self._voice = Voice(language.code, name, threads)

    def open(self, display: Display, stack: ExitStack) -> None:
        for one in self._files:
            if one.kind != "wav":
                sentences = Sentences(None if one.transcript else one.language.code)
                keeper = Keeper(one.path, Layout(one.kind, one.language), sentences)
                display.keepers.append(stack.enter_context(closing(keeper)).add)
        if self._wav or self._loudspeaker:
            from earspan.cli.speaking import Speaker
            from earspan.speech.voices.outlets import Outlet, WavFile

            outlet: Outlet
            if self._loudspeaker:
                self._loudspeaker.start()
                outlet = self._loudspeaker
            elif self._wav:
                outlet = WavFile(self._wav, self._voice.rate_hz)
            self.speaker = Speaker(self._voice.stream(), outlet, display.notice, timed=self._timed)
            stack.enter_context(self.speaker.running())
            display.keepers.append(self.speaker.add)
