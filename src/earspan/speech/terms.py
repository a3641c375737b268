"""Shares a speech stream's glossary out among its recognisers and translators."""

from earspan.errors import InputError
from earspan.languages import Language
from earspan.speech.hints import Hints
from earspan.speech.routes import ENGLISH, Routes
from earspan.terms.glossary import ByLanguage, Glossary, by_language
from earspan.text.translator import Translator


class SpokenTerms:
    """Refuses a glossary that could not be kept to."""

    def __init__(
        self, given: ByLanguage, spoken: Language | None, targets: list[Language], routes: Routes
    ) -> None:
        self.given = given
        self._source = ENGLISH if routes.direct else spoken
        others = [one for one in targets if one != self._source]
        self._glossaries = by_language(given, others or targets)
        glossaries = list(dict.fromkeys(self._glossaries.values()))
        self._hints: Hints | None = None
        if not glossaries:
            return
        self._source = source = self._source or glossaries[0].source
        if not source:
            raise InputError(
                "several languages may be spoken, and the glossary does not say which its terms "
                "are in; use Glossary.load"
            )
        if routes.direct and (
            ENGLISH in self._glossaries
            or any(one.source not in (None, ENGLISH) for one in glossaries)
        ):
            raise InputError(
                "a direct translation has no transcript to find terms in; give a glossary from "
                "English into the other targets, or leave out --direct"
            )
        for translator in routes.translators(source, targets):
            if (own := self.glossary_for(translator)) is not None:
                own.matcher(source, translator.target)  # which refuses a wrong pair
        self._hints = Hints((entry for one in glossaries for entry in one), source)

    def glossary_for(self, translator: Translator) -> Glossary | None:
        if translator.source != self._source:
            return None
        return self._glossaries.get(translator.target, self._glossaries.get(None))

    def hints_for(self, written: Language) -> Hints | None:
        return self._hints if written == self._source else None
