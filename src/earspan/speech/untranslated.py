"""Locates and labels source text that was copied, because no faithful translation was found."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from earspan.events import Commit, Event, SentenceEnd
from earspan.text.translation import Translation

# "Not translated", for listeners who may know only the target language.
LABELS = {
    "ar": "غير مترجم", "bg": "непреведено", "ca": "sense traduir", "cs": "nepřeloženo",
    "da": "ikke oversat", "de": "nicht übersetzt", "el": "αμετάφραστο", "en": "untranslated",
    "es": "sin traducir", "et": "tõlkimata", "fi": "kääntämätön", "fr": "non traduit",
    "he": "לא תורגם", "hi": "अनुवाद नहीं हुआ", "hu": "nincs lefordítva", "id": "tidak diterjemahkan",
    "it": "non tradotto", "ja": "未翻訳", "ko": "번역되지 않음", "nl": "niet vertaald",
    "pl": "nieprzetłumaczone", "pt": "não traduzido", "ro": "netradus", "ru": "не переведено",
    "sk": "nepreložené", "sv": "inte översatt", "tr": "çevrilmedi", "uk": "не перекладено",
    "vi": "chưa dịch", "zh": "未翻译", "zh-Hant": "未翻譯",
}  # fmt: skip


def get_label(language_code: str) -> str:
    return LABELS.get(language_code, LABELS["en"])


def find_copied_ranges(translation: Translation) -> list[range]:
    """Return the character ranges of the copied sentences in `translation.text`.

    If one of them does not occur verbatim, the whole text counts as copied.
    """
    ranges, offset = [], 0
    for sentence in translation.untranslated:
        start = translation.text.find(sentence, offset)
        if start < 0:
            return [range(len(translation.text))]
        offset = start + len(sentence)
        ranges.append(range(start, offset))
    return ranges


def insert_labels(events: Iterable[Event]) -> Iterator[Event]:
    """Put a label in brackets before each sentence's copied text, for formats without a flag."""
    labelled_languages: set[str] = set()
    for event in events:
        if isinstance(event, Commit) and event.untranslated:
            if event.language not in labelled_languages:
                text = event.text.lstrip()
                space = event.text.removesuffix(text)
                event = replace(event, text=f"{space}[{get_label(event.language)}] {text}")
            labelled_languages.add(event.language)
        elif isinstance(event, Commit | SentenceEnd):
            labelled_languages.discard(event.language)
        yield event
