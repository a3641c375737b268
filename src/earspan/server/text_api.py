"""Text over HTTP."""

from collections.abc import Sequence

from fastapi import APIRouter

from earspan.errors import InputError
from earspan.server import limits
from earspan.server.comparison import compared
from earspan.server.house import House, InHouse
from earspan.server.limits import Refusal
from earspan.server.schemas import Comparison, ComparisonOrder, Translated, TranslationOrder
from earspan.terms.glossary import Glossary, Terms
from earspan.text.translation import Translation
from earspan.text.translator import Translator

router = APIRouter(prefix="/api", tags=["Text"])


async def translated(
    house: House,
    translator: Translator,
    texts: list[str],
    glossary: Glossary | Terms | None,
    beam: int,
    require: Sequence[str] = (),
) -> list[Translation]:
    if (size := sum(map(len, texts))) > limits.TEXT_CHARACTERS:
        raise Refusal(413, f"the texts have over {limits.TEXT_CHARACTERS:,} characters; split them")
    if require and len(texts) != 1:
        raise InputError("require is for a single text; send the others apart")
    return await house.turns.translate(
        lambda: translator.review(texts, glossary, beam, require=[require] * len(texts)),
        size * beam,
    )


@router.post("/translate", summary="Translate a text, or a list of them")
async def translate(house: InHouse, order: TranslationOrder) -> Translated:
    translator = house.engines.translator(order.source, order.target)
    texts = [order.text] if isinstance(order.text, str) else order.text
    done = await translated(
        house, translator, texts, order.glossary or None, order.beam, order.require
    )
    if isinstance(order.text, str):
        return Translated(text=done[0].text, untranslated=list(done[0].untranslated))
    return Translated(
        text=[translation.text for translation in done],
        untranslated=[list(translation.untranslated) for translation in done],
    )


@router.post("/compare", summary="One sentence under several policies")
async def compare(house: InHouse, order: ComparisonOrder) -> Comparison:
    translator = house.engines.translator(order.source, order.target)
    return await house.turns.write(
        lambda: compared(translator, order.text, finished=order.finished)
    )
