"""Which files a job reads, and what their translations are called."""

import logging
import mimetypes
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import Literal, NamedTuple

from earspan.errors import InputError
from earspan.files.markdown import is_markdown
from earspan.languages import LANGUAGES, Language, match_language

log = logging.getLogger("earspan")
_OTHER_SUBTITLES = (".ass", ".ssa", ".sbv", ".sub", ".ttml", ".dfxp", ".smi", ".scc", ".itt")
_DOCUMENTS = ".doc .docx .epub .odp .ods .odt .pages .pdf .ppt .pptx .rtf .xls .xlsx"
# Their keys, tags, code or separators would be translated along with the prose.
_STRUCTURED_FORMATS = {
    "JSON": ".json .jsonl .ndjson .json5 .jsonc .arb .ipynb .xcstrings",
    "PO": ".po .pot",
    "XLIFF": ".xlf .xliff .sdlxliff .mqxliff",
    "HTML": ".html .htm .xhtml",
    "XML": ".xml .svg .resx .resw .tmx .tbx .plist .stringsdict .dita .xaml",
    "YAML": ".yaml .yml",
    "TOML": ".toml",
    "INI": ".ini",
    "CSV": ".csv",
    "string table": ".strings .properties .ftl .rc",
}
_MAX_LISTED_FILES = 20
Kind = Literal["text", "subtitles", "recording"]
_MEDIA = "aac amr caf flac flv m4a m4b m4v mka mkv mts oga ogg ogv opus webm wma wmv"


class Order(NamedTuple):
    file: Path
    outputs: dict[Language, Path | None]  # None is standard output


def kind_of(file: Path) -> Kind:
    suffix = file.suffix.lower()
    if suffix in (".srt", ".vtt"):
        return "subtitles"
    media = mimetypes.types_map.get(suffix, "").startswith(("audio/", "video/"))
    return "recording" if media or suffix[1:] in _MEDIA.split() else "text"


def _is_document(path: Path) -> bool:
    return path.suffix.lower() in _DOCUMENTS.split() and not path.is_dir()


def _explain_refusal(file: Path) -> str | None:
    """Return the error message for a file whose name shows a format that cannot be read."""
    suffix = "" if file.is_dir() else file.suffix.lower()
    if suffix in _OTHER_SUBTITLES:
        return f"{file} is not a format that Earspan reads; save it as SRT or WebVTT"
    if _is_document(file):
        return f"{file} is not a format that Earspan reads; save it as UTF-8 .txt"
    for format_name, suffixes in _STRUCTURED_FORMATS.items():
        if suffix in suffixes.split():
            return (
                f"{file} is not a format that Earspan reads: translating it as text would corrupt "
                f"its {format_name} syntax; export its prose to a .txt file"
            )
    return None


def language_in(path: Path) -> Language | None:
    """As in talk.de.srt."""
    return LANGUAGES.get(Path(path.stem).suffix[1:])


def tagged(path: Path, language: Language, known: Sequence[Language]) -> Path:
    """With this language before its ending, in place of one of the `known` ones."""
    stem = Path(path.stem).stem if language_in(path) in known else path.stem
    return path.with_name(f"{stem}.{language.code}{path.suffix}")


def outputs_for(path: Path, targets: Sequence[Language]) -> dict[Language, Path]:
    if len(targets) == 1:
        return {targets[0]: path}
    return {target: tagged(path, target, targets) for target in targets}


def plan(
    inputs: Sequence[Path],
    spoken: Sequence[Language],
    targets: Sequence[Language],
    given: str | None,
    ending: str | None,
) -> list[Order]:
    """`given` is a file's name or a folder's. `ending` is that of the names that are made up."""
    output, one_file = Path(given) if given else None, len(inputs) == 1 and not inputs[0].is_dir()
    single = one_file and len(targets) == 1
    for file in inputs:
        if refusal := _explain_refusal(file):
            raise InputError(refusal)
        if len(inputs) > 1 and not file.exists() and match_language(str(file)):
            raise InputError(f"{file} is not a file; list languages without spaces, as in de,fr")
    if given == "-" or (single and not output):
        if not single:
            raise InputError("standard output takes one translation; give -o a folder")
        return [Order(inputs[0], {targets[0]: None})]
    folder = not output or output.is_dir() or str(given).endswith(("/", os.sep))
    if "-" in map(str, inputs) and (folder or not single):
        raise InputError("standard input gives one translation; give it alone, with one language")
    if output and not folder:
        if one_file and kind_of(inputs[0]) == "text" != kind_of(output):
            raise InputError(f"the translation of a text is text, which {output} is not; rename it")
        if single or (one_file and output.suffix):
            return [Order(inputs[0], dict(outputs_for(output, targets)))]
        if output.exists() or output.suffix:
            raise InputError(f"{output} cannot hold several files; give -o a folder, ending in /")
    found = dict(pair for one in inputs for pair in _files(one, spoken, targets))

    def name(file: Path, target: Language, *, whole: bool = False) -> Path:
        own = {"text": None, "subtitles": ending, "recording": ending or "srt"}[kind_of(file)]
        path = output / found[file] if output else file
        suffix = f".{own}" if own else file.suffix
        return tagged(
            Path(f"{path}{suffix}") if whole else path.with_suffix(suffix), target, spoken
        )

    # talk.mp4 and talk.srt would both give talk.de.srt.
    uses = Counter([*found, *(name(*pair) for pair in product(found, targets))])
    return [
        Order(file, {one: name(file, one, whole=uses[name(file, one)] > 1) for one in targets})
        for file in found
    ]


def _files(
    given: Path, spoken: Sequence[Language], targets: Sequence[Language]
) -> Iterator[tuple[Path, Path]]:
    """Each with its place in an output folder. A folder's translations are not translated again."""
    if not given.is_dir():
        yield given, Path(given.name)
        return
    visible_files = [
        file
        for file in sorted(given.rglob("*"))
        if file.is_file()
        and not any(part.startswith(".") for part in file.relative_to(given).parts)
    ]
    files = [
        file for file in visible_files if kind_of(file) != "text" or file.suffix.lower() == ".txt"
    ]
    _log_omitted_files([file for file in visible_files if language_in(file) not in targets])
    for file in list(files):
        parts = (match_language(one[1:]) for one in file.suffixes[:-1] if len(one) <= 4)
        named = language_in(file) or next(filter(None, parts), None)
        if named and named not in spoken and (spoken or kind_of(file) != "recording"):
            files.remove(file)
            if named not in targets or language_in(file) != named:
                log.info(f"{file} is named as {named.name}, and left out; name it to translate it")
    if not files:
        raise InputError(f"{given} has no .txt, .srt, .vtt, audio or video file to translate")
    yield from ((file, file.relative_to(given)) for file in files)


def _log_omitted_files(files: Sequence[Path]) -> None:
    """Name those of a directory's files that hold prose, and yet are not translated."""
    messages = []
    for file in files:
        if is_markdown(file):
            messages.append(f"{file} is Markdown, and left out; name it to translate it")
        elif _explain_refusal(file):
            messages.append(f"{file} is not a format that Earspan reads, and left out")
    for message in messages[:_MAX_LISTED_FILES]:
        log.warning(message)
    if len(messages) > _MAX_LISTED_FILES:
        log.warning(f"{len(messages) - _MAX_LISTED_FILES:,} more such files are left out")


def check_outputs(outputs: Sequence[Path | None], inputs: Sequence[Path | None]) -> None:
    written = list(filter(None, outputs))
    for path in filter(_is_document, written):
        raise InputError(f"{path} is not a format that Earspan writes; give it another ending")
    for path, count in Counter(map(Path.resolve, written)).most_common(1):
        if count > 1:
            raise InputError(f"two outputs are one file, {path}; give each its own name")

    def identity(file: Path) -> tuple[int, int]:
        return file.stat().st_dev, file.stat().st_ino

    read = {identity(file) for file in inputs if file and file.exists()}
    for output in written:
        if output.is_file() and identity(output) in read:
            raise InputError(f"{output} is an input file; give another name for the output")
