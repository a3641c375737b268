"""Decides whether a word ends its sentence."""

from collections.abc import Sequence

import regex

from earspan.languages import Language

CLOSERS = "\"'”“’‘»«›)\\]}」』）】》*_"
_ENDING = regex.compile(rf"([.!?…。！？｡؟۔।॥։።။។]+)([{CLOSERS}]*)$", regex.REVERSE)
_ONLY_CLOSERS = regex.compile(r"[»›”)\]]+")
_OPENERS = regex.compile(r"^[^\p{L}\p{N}]+")
_DOTTED = regex.compile(r"(\p{L}{1,2}\.-?)+\p{L}{1,2}|\p{L}")
_ORDINAL = regex.compile(r"\d{1,3}(\.\d{1,2})?|[IVX]{2,5}")
_LIST_NUMBER = regex.compile(r"\d{1,3}(\.\d{1,2})*")
_NUMBER = regex.compile(r"\S*\d|[IVX]{2,5}\b")  # after which "No." is short for "number"
# T5 obeys a label such as "summarize:" if text follows it, so a label is a sentence of its own.
_TASK_LABEL = regex.compile(r"(?:[a-z]+\d?(?: [a-z]+\d?)?|(?i:translate \w+ (?:in)?to \w+)):")
_SHORT_NAME = 6  # letters of a capitalised word that may be an abbreviation missing from the lists


def _table(**rows: str) -> dict[str, frozenset[str]]:
    return {code: frozenset(words.split()) for code, words in rows.items()}


# Abbreviations that belong to the next word, and so never end a sentence.
_TITLES = _table(
    any="Dr Prof Mr Mrs Ms Mme Mlle Sr Sra Srta vs cf e.g i.e E.g I.e ca",
    en="Messrs Rev Gov Sen Rep Gen Col Lt Sgt Capt Cpl Maj Adm Det Insp Supt Hon Pres Mt Ft v viz",
    de="Hr Hrn Fr Dipl Ing St bzw vgl Vgl z.B Z.B d.h sog ggf evtl inkl zzgl geb bspw u.a v.a gem",
    fr="MM Mgr Me Pr St Ste env ex av apr c.-à-d",
    es="Dra Dña Ud Uds Lic Av Avda aprox ej",
    it="Sig Sigg Dott Avv Ing On sig dott prof avv",
    pt="Dra Av Exmo Exma",
    nl="dhr mevr dr prof mr ir drs bijv o.a d.w.z",
    ro="Dl Dna dl dna dr prof str",
    pl="dr prof mgr inż ul np tzw m.in św",
    cs="Ing Mgr např tzv tj sv",
    ru="ул им проф т.е т.к напр",
)
# Abbreviations that end a sentence only if the next word plainly starts one.
_ABBREVIATIONS = _table(
    any="etc Inc Ltd Co Corp Jr St Nr Vol Fig Tab Eq Art Tel al approx max min vol pp fig resp"
    " Jan Feb Mar Apr Jun Jul Aug Sep Sept Oct Nov Dec",
    en="Ave Blvd Rd Bros Dept Univ Sec Ch Nos Figs Ref dept est ft lb lbs oz sq hr hrs incl misc"
    " tsp tbsp",
    de="usw Mio Mrd Abs Abb Bd Str Jh Kap Okt Dez Std Tsd Chr Mo Di Mi Do Sa",
    fr="janv févr juil oct nov déc art chap éd",
    es="pág núm art EE UU",
    it="ecc pag art",
    nl="enz blz nr",
    ro="nr art",
    pl="itd itp tys godz nr",
    cs="atd apod str",
    ru="гг др руб тыс млн млрд стр см",
)
# Words that are capitalised only at the start of a sentence.
_STARTERS = _table(
    en="A An The This That These Those It He She We They You I His Her Our Their Its My Your There"
    " But And Or So Yet If When While As In On At For With After Before However Then Now What Why"
    " How Who Where Some Many Most All One No Not Please Do Did Is Are Was Mr. Mrs. Ms. Dr.",
    de="Der Die Das Den Dem Ein Eine Einer Er Sie Es Wir Ich Ihr Man Aber Und Oder Doch Dann Danach"
    " Da Dort Hier Dies Diese Dieser Wenn Als Im In Am An Auf Mit Nach Bei Für Was Wie Wer Warum"
    " So Auch Nun Jetzt Heute Bitte Deshalb",
    fr="Le La Les L Un Une Des Il Elle Ils Elles Nous Vous Je On Ce Cette Ces C Mais Et Puis Dans"
    " En Pour Si",
    es="El La Los Las Un Una Él Ella Yo Pero Y En Por Para Si Este Esta Es No",
    it="Il La Lo Le Gli Un Una Ma In Per Se Questo Questa Non",
    pt="O A Os As Um Uma Ele Ela Eu Mas Em Por Para Se Este Esta Não",
    nl="De Het Een Hij Zij Ze Wij We Ik Maar En In Dit Dat Er",
)
_ORDINALS_END_IN_A_STOP = {
    "de", "da", "no", "nn", "fi", "et", "lv", "is", "cs", "sk", "sl", "hr", "bs", "sr", "pl", "hu",
    "tr", "eu",
}  # fmt: skip


def starts_sentence(word: str, language: Language) -> bool:
    """Whether it has a capital only there."""
    return word != "I" and word in _STARTERS.get(language.code, ())


def ends_sentence(words: Sequence[str], following: str | None, language: Language) -> bool | None:
    """Whether the last of a sentence's `words` ends it; None if that takes the `following` word."""
    word = words[-1]
    if word[-1].isalnum():
        return False
    if word.endswith(":") and _TASK_LABEL.fullmatch(" ".join(words)):
        return True
    if len(words) > 1 and _ONLY_CLOSERS.fullmatch(word):  # French puts a space before »
        word = words[-2] + word
    ending = _ENDING.match(word)
    if not ending:
        return False
    marks, closers = ending.groups()
    stem = _OPENERS.sub("", word[: ending.start()])
    full_stop = marks == "."

    def listed(table: dict[str, frozenset[str]], entry: str) -> bool:
        return entry in table.get(language.code, ()) or entry in table.get("any", ())

    bare = full_stop and not closers
    if bare and (listed(_TITLES, stem) or (len(words) == 1 and _LIST_NUMBER.fullmatch(stem))):
        return False
    ordinal = language.code in _ORDINALS_END_IN_A_STOP and _ORDINAL.fullmatch(stem)
    initials = _DOTTED.fullmatch(stem) and stem.lower() != stem.upper()
    abbreviated = bare and bool(listed(_ABBREVIATIONS, stem) or initials or ordinal)
    doubtful = (
        abbreviated
        or closers
        or marks.endswith(("..", "…"))
        or (len(stem) <= _SHORT_NAME and stem.istitle())
        or (full_stop and stem == "no")
        or any("«" in earlier for earlier in words)
    )
    if not doubtful:
        return True
    if following is None:
        return None
    if not abbreviated and _TASK_LABEL.fullmatch(following):
        return True
    start = _OPENERS.sub("", following)
    if _ONLY_CLOSERS.fullmatch(following) or start[:1].islower():
        return False
    if abbreviated:
        return listed(_STARTERS, regex.split(r"[^\p{L}.]", start)[0])
    if closers and language.word_characters:  # as in 「行こう。」と言った
        return not start.startswith(("と", "って"))
    return not (bare and stem in ("no", "No") and _NUMBER.match(start))
