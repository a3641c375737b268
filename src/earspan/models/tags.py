"""The tokens that tell a model which languages to read and write."""

from earspan.errors import LanguageError, ModelError
from earspan.languages import Language, match_language
from earspan.models.description import Description

_WHISPER_CODES = {"zh-Hant": "zh", "jv": "jw"}
_MARIAN_CODES = {"zh": "cmn_Hans", "zh-Hant": "cmn_Hant"}


def translation_tag(model: Description, source: Language, target: Language) -> list[int]:
    """What goes before the source."""
    if model.mel_bins:
        raise ModelError(f"{model.name} recognises speech; to translate, give a T5 or Marian model")
    tag = _marian_tag(model, source, target) if model.family == "marian" else None
    tag = model.tags.get(f"{source.code}>{target.code}", tag)
    if tag is None:
        raise LanguageError(
            f"{model.name} does not translate {source.name} to {target.name}; "
            "choose another model, or none for the pair's default"
        )
    return tag


def _marian_tag(model: Description, source: Language, target: Language) -> list[int] | None:
    # A label can also name a group, such as ROMANCE, which we cannot check.
    reads, writes = map(match_language, model.languages)
    if reads and reads.code[:2] != source.code[:2]:
        return None
    if not model.tags:
        return None if writes and writes.code[:2] != target.code[:2] else []
    if (code := _MARIAN_CODES.get(target.code, target.code)) in model.tags:
        return model.tags[code]
    # The shortest label is the standard variety: "por" before "por_Latn".
    labels = sorted(model.tags, key=len)
    fitting = (model.tags[label] for label in labels if match_language(label) == target)
    return next(fitting, [] if writes == target else None)


def spoken_tag(model: Description, language: Language) -> list[int]:
    """Whisper's token for a language, if it has one."""
    return model.tags.get(_WHISPER_CODES.get(language.code, language.code), [])


def recognition_tag(
    model: Description, language: Language, *, translate: bool = False
) -> list[int]:
    """What starts Whisper's decoder on a transcript, or on English, without timestamps."""
    if not model.mel_bins:
        raise ModelError(f"{model.name} translates text; to recognise speech, give a Whisper model")
    spoken = spoken_tag(model, language)
    if not (language.code in model.languages if model.languages else spoken):
        raise LanguageError(
            f"{model.name} does not know {language.name}; choose another recognizer"
        )
    task = (
        [] if model.languages else spoken + model.tags["translate" if translate else "transcribe"]
    )
    return [model.start_token, *task, *model.tags["notimestamps"]]
