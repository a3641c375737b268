"""The one table of languages that recognition, translation and sentence breaking share."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from earspan.errors import LanguageError

_NAMES = """
af Afrikaans, am Amharic, ar Arabic, as Assamese, az Azerbaijani, ba Bashkir, be Belarusian,
bg Bulgarian, bn Bengali, bo Tibetan, br Breton, bs Bosnian, ca Catalan, cs Czech, cy Welsh,
da Danish, de German, el Greek, en English, eo Esperanto, es Spanish, et Estonian, eu Basque,
fa Persian, fi Finnish, fo Faroese, fr French, ga Irish, gl Galician, gu Gujarati, ha Hausa,
haw Hawaiian, he Hebrew, hi Hindi, hr Croatian, ht Haitian Creole, hu Hungarian, hy Armenian,
id Indonesian, is Icelandic, it Italian, ja Japanese, jv Javanese, ka Georgian, kk Kazakh, km Khmer,
kn Kannada, ko Korean, la Latin, lb Luxembourgish, ln Lingala, lo Lao, lt Lithuanian, lv Latvian,
mg Malagasy, mi Maori, mk Macedonian, ml Malayalam, mn Mongolian, mr Marathi, ms Malay, mt Maltese,
my Burmese, ne Nepali, nl Dutch, nn Nynorsk, no Norwegian, oc Occitan, pa Punjabi, pl Polish,
ps Pashto, pt Portuguese, ro Romanian, ru Russian, sa Sanskrit, sd Sindhi, si Sinhala, sk Slovak,
sl Slovenian, sn Shona, so Somali, sq Albanian, sr Serbian, su Sundanese, sv Swedish, sw Swahili,
ta Tamil, te Telugu, tg Tajik, th Thai, tk Turkmen, tl Tagalog, tr Turkish, tt Tatar, uk Ukrainian,
ur Urdu, uz Uzbek, vi Vietnamese, yi Yiddish, yo Yoruba, yue Cantonese, zh Chinese,
zh-Hant Traditional Chinese
"""
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
_WORD_CHARACTERS = {
    "zh": 2, "zh-Hant": 2, "yue": 2, "ja": 2, "th": 4, "lo": 4, "km": 4, "my": 4, "bo": 4,
}  # fmt: skip
_OTHER_SCRIPTS = """
am ar as ba be bg bn el fa gu he hi hy ka kk kn ko mk ml mn mr ne pa ps ru sa sd si
ta te tg tt uk ur yi
"""
_SAME_LANGUAGE = {"nb": "no", "fil": "tl", "cmn": "zh"}


@dataclass(frozen=True)
class Language:
    code: str
    name: str
    word_characters: int  # what counts as a word in a script without spaces; 0 in other scripts

    @property
    def space(self) -> str:
        return "" if self.word_characters else " "

    @property
    def latin(self) -> bool:
        return not self.word_characters and self.code not in _OTHER_SCRIPTS.split()


LANGUAGES = {
    code: Language(code, name, _WORD_CHARACTERS.get(code, 0))
    for code, name in (entry.strip().split(" ", 1) for entry in _NAMES.split(","))
}
_BY_LABEL = {
    label.lower(): language
    for language in LANGUAGES.values()
    for label in (language.code, language.name)
}


def find_language(label: str) -> Language:
    """The language for a code in any usual form (`de`, `DE`, `de_AT`, `deu`) or an English name."""
    if language := match_language(str(label)):
        return language
    raise LanguageError(f"unknown language {label!r}; give a code such as en, de, fr or zh")


def find_languages(labels: str | Iterable[str]) -> list[Language]:
    """The distinct languages in a list, or in a string such as "de,fr"."""
    if isinstance(labels, str):
        labels = labels.strip(", ").split(",")
    return list(dict.fromkeys(map(find_language, labels)))


def find_spoken(labels: str | Iterable[str]) -> list[Language]:
    """The languages that may be spoken; none for "auto", which stands for any."""
    if isinstance(labels, str) and labels.strip().lower() == "auto":
        return []
    return find_languages(labels) or [find_language("")]


@lru_cache(maxsize=1024)
def match_language(label: str) -> Language | None:
    if language := _BY_LABEL.get(label.strip().lower()):
        return language
    if not label.strip()[:1].isalpha():
        return None
    import langcodes  # slow to import, and plain codes never need it

    try:
        tag = langcodes.Language.get(label.strip())
    except ValueError:
        return None
    code = _SAME_LANGUAGE.get(tag.language or "", tag.language or "")
    if code == "zh" and tag.update_dict({"language": "zh"}).maximize().script == "Hant":
        code = "zh-Hant"
    return LANGUAGES.get(code)
