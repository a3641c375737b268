"""Leaves out what the speaker did not mean to say: fillers and stutters, and our own voice."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import regex

from earspan.decoding.words import Word, text_of
from earspan.languages import Language
from earspan.speech.echoes import Echoes
from earspan.terms.usage import capitalised

_PARTS = regex.compile(r"([^\s\p{L}\p{N}]*)(\s*)(.*)", regex.DOTALL)
_STOP = regex.compile(r"(?<!\.)[.!?。！？](?!\.)")
_ANY_FILLER = r"uh+m*|hm+|ähm*|euh+"
_FILLERS = {
    "en": r"um+|erm?|ah+|mmm+",
    "de": r"öhm*|ehm",
    "fr": r"heu+|hum",
    "es": r"e+h+m*|em+",
    "it": r"e+h+m+",
    "nl": r"e+hm*",
    "pt": r"ahn|hã|hum",
    "ru": r"э+м*|э(?:-э)+",
    "zh": r"[嗯呃]+",
    "ja": r"えーと|えっと|えー+|あのー+",
}
# Words that are never meant twice in a row, unlike "had had", "very very" or "die die".
_STUTTERED = {
    "en": "a an the i we he she they it i'm it's we're and but or if to of for with from at this"
    " these my our their what when which because can will was are",
    "de": "ich wir er es und aber oder wenn dass weil ein eine einen im von für ist",
    "fr": "je il elle ils on le la les un une de des du et mais que qui dans pour ce c'est",
    "es": "yo el la los las un una de del y pero en con por para",
    "it": "io il lo la le gli un una di e ma che con per",
    "pt": "eu o os um uma de do da e mas que em com",
    "nl": "ik we wij hij de een en maar van",
}
# These too may open a phrase that is said twice.
_OPENERS = {"en": "in on that is you so as", "de": "der die das in mit zu", "fr": "nous vous en"}
_MAX_PHRASE = 3
_REMEMBERED = 8


class _Said(NamedTuple):
    marks: str  # that close the word before
    space: str
    word: str


class Fluency:
    def __init__(self, language: Language, echoes: Echoes) -> None:
        code = language.code.partition("-")[0]
        self._filler = regex.compile("|".join(filter(None, [_ANY_FILLER, _FILLERS.get(code)])))
        self._stuttered = set(_STUTTERED.get(code, "").split())
        self._openers = self._stuttered | set(_OPENERS.get(code, "").split())
        self._echoes = echoes
        self.close()

    def close(self) -> None:
        self._earlier: list[_Said] = []
        self._gap: _Said | None = None  # the first of the words that were just left out

    def sift(self, committed: Sequence[Word], pending: Sequence[Word]) -> tuple[list[Word], str]:
        """The committed words that stay, and the draft."""
        words, first = [*committed, *pending], len(self._earlier)
        said = self._earlier + [_parts(word.text) for word in words]
        unwanted = self._unwanted(said)
        self._earlier = said[: first + len(committed)][-_REMEMBERED:]
        kept, gap = [], self._gap
        for at, (word, one) in enumerate(zip(words, said[first:], strict=True), first):
            # A stop before a gap is written at once. Commas around it go with it.
            stop = one.marks if _STOP.search(one.marks) else ""
            stop = "" if gap and _STOP.search(gap.marks) else stop
            if at in unwanted:
                text, gap = stop, one if stop or not gap else gap
            elif gap:
                opens = gap.word.istitle() and (_STOP.search(gap.marks) or gap is said[0])
                rest = capitalised(one.word) if opens else one.word
                text, gap = stop + (one.space or gap.space) + rest, None
            else:
                text = word.text
            kept.append(replace(word, text=text))
            if len(kept) == len(committed):
                self._gap = gap
        return kept[: len(committed)], text_of(kept[len(committed) :])

    def _unwanted(self, said: list[_Said]) -> set[int]:
        unwanted = self._echoes.among([one.word for one in said])
        # Capitals make an acronym, as in "the ER".
        keys = [one.word if one.word[1:].isupper() else one.word.lower() for one in said]
        joined = {at for at, one in enumerate(said) if one.marks == "-" and not one.space}  # uh-huh
        unwanted |= {
            at
            for at, key in enumerate(keys)
            if self._filler.fullmatch(key) and not {at, at + 1} & joined
        }
        rest = [at for at in range(len(said)) if at not in unwanted]
        stutters = self._stutters([said[at] for at in rest])
        return unwanted | {rest[at] for at in stutters}

    def _stutters(self, said: list[_Said]) -> Iterator[int]:
        keys = [one.word.lower() for one in said]
        for at, (one, after) in enumerate(zip(said, [*said[1:], None], strict=False)):
            broken_off = after and after.space and after.marks in ("-", "—", "–")
            if broken_off and one.word.isalpha() and keys[at + 1].startswith(keys[at]):
                yield at
            for size in range(1, min(at, _MAX_PHRASE) + 1):
                opens = keys[at] in (self._openers if size > 1 else self._stuttered)
                letter = size == 1 and one.word == "A"  # as when something is spelled out
                ended = any(_STOP.search(it.marks) for it in said[at - size + 1 : at + size])
                if (
                    opens
                    and not letter
                    and not ended
                    and keys[at - size : at] == keys[at : at + size]
                ):
                    yield from range(at, at + size)


def _parts(text: str) -> _Said:
    found = _PARTS.fullmatch(text)
    assert found
    return _Said(*found.groups())
