"""Which model serves which pair of languages."""

from dataclasses import dataclass
from pathlib import Path

from earspan.errors import LanguageError, ModelError
from earspan.languages import LANGUAGES, Language
from earspan.models import choices

DEFAULT_RECOGNIZER = "openai/whisper-base"

_OPUS = "Helsinki-NLP/opus-mt-"
# For each source, the targets that have a model named opus-mt-{source}-{target}.
_OPUS_PAIRS = {
    "en": "af ar az bg ca cs cy da el eo es et eu fi ga gl ha he hi ht hu hy id is it ln mg mk ml"
    " mr mt nl ru sk sn sq sv sw tl uk ur vi zh",
    "de": "cs da es fi fr hu it nl pl",
    "es": "ca de fr it nl pl ro ru",
    "fr": "de es pl ro ru sv",
    "it": "de es fr",
    "nl": "es fr",
    "pl": "de es fr",
    "ru": "es fr uk",
    "uk": "de es fr pl ru",
}
_OPUS_INTO_ENGLISH = (
    "af ar az bg bn ca cs cy da de eo es et eu fi fr ga gl ha hi ht hu hy id is it ja ka ko ln lv"
    " mg mk ml mr mt nl pa pl ru sk sn sq sv th tl tr uk ur vi yo zh"
)
_OPUS_OTHER_NAMES = {
    "en>zh-Hant": "en-zh",
    "zh-Hant>en": "zh-en",
    "en>pl": "en-zlw",
    "pt>en": "ROMANCE-en",
    "ro>en": "ROMANCE-en",
    **{f"en>{code}": f"tc-big-en-{code}" for code in ("lt", "lv", "pt", "tr")},
    **{f"{code}>en": f"tc-big-{code}-en" for code in ("el", "he", "lt")},
}
MODELS = {
    **{
        f"{source}>{target}": f"{_OPUS}{source}-{target}"
        for source, targets in _OPUS_PAIRS.items()
        for target in targets.split()
    },
    **{f"{source}>en": f"{_OPUS}{source}-en" for source in _OPUS_INTO_ENGLISH.split()},
    **{pair: _OPUS + name for pair, name in _OPUS_OTHER_NAMES.items()},
    "en>ja": "Helsinki-NLP/opus-tatoeba-en-ja",  # opus-mt-en-jap was trained on the Bible alone
    **{f"en>{target}": "google-t5/t5-small" for target in ("de", "fr", "ro")},
}


@dataclass(frozen=True)
class Leg:
    source: Language
    target: Language
    model: str | Path


def default_model(pair: str) -> str:
    """The user's choice for a pair such as `en>de`, else ours, else nothing."""
    chosen = choices.load().get(pair)
    if chosen and Path(chosen).is_absolute() and not Path(chosen).is_dir():
        source, target = pair.split(">")
        raise ModelError(
            f"{chosen}, which you chose for {source} to {target}, is gone; put it back, "
            f"or run `earspan models reset --from {source} --to {target}`"
        )
    return chosen or MODELS.get(pair, "")


def route(source: Language, target: Language, model: str | Path | None = None) -> list[Leg]:
    """The given model, else the pair's own, else two that meet in English."""
    if source == target:
        raise LanguageError(f"both languages are {source.name}; give two different ones")
    if model is not None:
        return [Leg(source, target, model)]
    english = LANGUAGES["en"]
    for pairs in ([(source, target)], [(source, english), (english, target)]):
        names = [default_model(f"{start.code}>{end.code}") for start, end in pairs]
        if all(names):
            return [Leg(*pair, name) for pair, name in zip(pairs, names, strict=True)]
    raise LanguageError(
        f"no default model translates {source.name} to {target.name}; "
        "give one with --model, or see `earspan models pairs`"
    )
