"""DeepL's text translation and v2 glossaries. An option that we cannot honour is refused."""

import asyncio
import csv
import io
import json
import re
import uuid
from datetime import UTC, datetime
from typing import Annotated, Any, Literal
from urllib.parse import parse_qs

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, Field

from earspan.errors import InputError
from earspan.languages import LANGUAGES
from earspan.server import limits
from earspan.server.house import House, InHouse
from earspan.server.limits import Refusal
from earspan.server.schemas import Code, Strict, Term, Text
from earspan.server.terms import STORED, glossary_of
from earspan.server.text_api import translated
from earspan.terms.entry import tidy

router = APIRouter(prefix="/v2", tags=["DeepL"])
v3_router = APIRouter(prefix="/v3", tags=["DeepL"])
_LISTS = ("text", "glossary_ids")


class Customizations(Strict):
    glossary_ids: list[Code] = Field([], max_length=5)
    on_no_match: Literal["fail"] = "fail"


class Order(Strict):
    text: list[Text] = Field(min_length=1, max_length=limits.TEXTS)
    target_lang: Code
    source_lang: Code | None = None
    glossary_id: Code | None = None
    glossary_ids: list[Code] = Field([], max_length=5)
    customizations: Customizations = Customizations(glossary_ids=[])
    formality: Literal["default", "prefer_more", "prefer_less"] = "default"
    split_sentences: Literal["1", "nonewlines"] = "1"
    model_type: Literal["latency_optimized", "quality_optimized", "prefer_quality_optimized"] = (
        "latency_optimized"
    )
    preserve_formatting: bool = False
    show_billed_characters: bool = False


class NewGlossary(Strict):
    name: str = Field(min_length=1, max_length=1024)
    source_lang: Code
    target_lang: Code
    entries: Annotated[str, Field(min_length=1)]
    entries_format: Literal["tsv", "csv"]


def _takes(model: type[BaseModel]) -> dict[str, Any]:
    schema = model.model_json_schema(ref_template="{model}")
    inner = schema.pop("$defs", {})  # OpenAPI would look for these at its own root
    for field in schema["properties"].values():
        field |= inner.get(field.pop("$ref", None), {})
    content = {"application/json": {"schema": schema}}
    return {"requestBody": {"required": True, "content": content}}


async def _form(request: Request) -> dict[str, Any]:
    try:
        fields = parse_qs((await request.body()).decode(), True, errors="strict")
    except UnicodeError:
        raise InputError("the form is not UTF-8; encode it so") from None
    return {name: values if name in _LISTS else values[-1] for name, values in fields.items()}


async def _parsed[Body: BaseModel](request: Request, model: type[Body]) -> Body:
    if "json" in request.headers.get("content-type", ""):
        return model.model_validate_json(await request.body())
    return model.model_validate(await _form(request))


async def _glossaries(house: House) -> dict[str, dict[str, Any]]:
    listed = map(json.loads, await asyncio.to_thread(house.store.listing, "glossaries"))
    return {about["glossary_id"]: about for about in listed}


@router.post("/translate", openapi_extra=_takes(Order))
async def translate(house: InHouse, request: Request) -> dict[str, Any]:
    order = await _parsed(request, Order)
    translator = house.engines.translator(order.source_lang or None, order.target_lang)
    source, target, terms = translator.source, translator.target, dict[str, Term]()
    names = *order.customizations.glossary_ids, *order.glossary_ids, order.glossary_id
    for name in filter(None, names):
        about = await read_glossary(house, name)
        if (about["source_lang"], about["target_lang"]) != (source.code, target.code):
            raise InputError(f"the glossary {name} is for other languages; choose another")
        terms |= {term.source: term for term in await _terms(house, name)}
    glossary = (
        await asyncio.to_thread(glossary_of, terms.values(), source, [target]) if terms else None
    )
    joined = order.split_sentences == "nonewlines"
    texts = [re.sub(r"[\r\n]+", " ", text) if joined else text for text in order.text]
    done = await translated(
        house, translator, texts, glossary, 4 if "quality" in order.model_type else 1
    )
    return {
        "translations": [
            {
                "text": translation.text,
                "detected_source_language": source.code[:2].upper(),
                "billed_characters": len(given),
                "untranslated": translation.untranslated,  # an extension, which clients ignore
            }
            for translation, given in zip(done, order.text, strict=True)
        ]
    }


@router.post("/glossaries", status_code=201, openapi_extra=_takes(NewGlossary))
async def create_glossary(house: InHouse, request: Request) -> dict[str, Any]:
    new = await _parsed(request, NewGlossary)
    translator = house.engines.translator(new.source_lang, new.target_lang)
    if len(await _glossaries(house)) >= limits.STORED_GLOSSARIES:
        raise Refusal(456, f"there are {limits.STORED_GLOSSARIES:,} glossaries; delete some")
    source, target = translator.source, translator.target

    def saved() -> dict[str, Any]:
        terms = [
            Term(source=one, language=target.code, forms=[other]) for one, other in _pairs(new)
        ]
        glossary_of(terms, source, [target])
        about = {
            "glossary_id": str(uuid.uuid4()),
            "name": new.name,
            "ready": True,
            "source_lang": source.code,
            "target_lang": target.code,
            "entry_count": len(terms),
            "creation_time": f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%S.%f}"[:-3] + "Z",
        }
        stored = json.dumps(about), STORED.dump_json(terms).decode()
        house.store.add("glossaries", str(about["glossary_id"]), *stored)
        return about

    return await house.turns.write(saved)


def _pairs(new: NewGlossary) -> list[tuple[str, str]]:
    """DeepL's lists have no header, so their first line is never taken for one."""
    tsv, lines = new.entries_format == "tsv", io.StringIO(new.entries.removeprefix("\ufeff"), None)
    try:
        rows = list(
            csv.reader(lines, delimiter="\t", quoting=csv.QUOTE_NONE) if tsv else csv.reader(lines)
        )
    except csv.Error as error:
        raise InputError(f"the entries cannot be read: {error}") from None
    pairs = []
    for number, row in enumerate(rows, 1):
        if not "".join(row).strip():
            continue
        if len(row) not in (2, 2 if tsv else 4):
            raise InputError(f"line {number} of the entries does not hold a source and a target")
        if [one.lower() for one in row[2:]] in (
            [],
            [new.source_lang.lower(), new.target_lang.lower()],
        ):
            try:
                pairs.append((tidy(row[0]), tidy(row[1])))
            except InputError as error:
                raise InputError(f"line {number} of the entries: {error}") from None
    if not 0 < len(pairs) <= limits.TERMS:
        raise InputError(f"there are {len(pairs):,} entries; give from 1 to {limits.TERMS:,}")
    return pairs


@router.get("/glossaries")
async def list_glossaries(house: InHouse) -> dict[str, Any]:
    return {"glossaries": list((await _glossaries(house)).values())}


@router.get("/glossaries/{glossary}")
async def read_glossary(house: InHouse, glossary: str) -> dict[str, Any]:
    if not (about := (await _glossaries(house)).get(glossary)):
        raise Refusal(404, "there is no such glossary")
    return about


@router.delete("/glossaries/{glossary}", status_code=204)
async def delete_glossary(house: InHouse, glossary: str) -> None:
    await read_glossary(house, glossary)
    await asyncio.to_thread(house.store.delete, "glossaries", glossary)


async def _terms(house: House, glossary: str) -> list[Term]:
    return await asyncio.to_thread(
        lambda: STORED.validate_json(house.store.terms("glossaries", glossary))
    )


@router.get("/glossaries/{glossary}/entries", response_class=Response)
async def glossary_entries(house: InHouse, glossary: str) -> Response:
    await read_glossary(house, glossary)
    lines = (f"{term.source}\t{term.forms[0]}" for term in await _terms(house, glossary))
    return Response("\n".join(lines), media_type="text/tab-separated-values")


@router.get("/languages")
async def languages(house: InHouse, request: Request) -> list[dict[str, Any]]:
    kind = (await _form(request) | dict(request.query_params)).get("type", "source")
    if kind not in ("source", "target"):
        raise InputError("the type is source or target")
    codes = dict.fromkeys(pair[kind == "target"].code for pair in house.engines.translators)
    extra = {"supports_formality": False} if kind == "target" else {}
    return [{"language": code.upper(), "name": LANGUAGES[code].name} | extra for code in codes]


@v3_router.get("/languages")
async def languages_with_uses(
    house: InHouse, resource: Literal["translate_text", "glossary"]
) -> list[dict[str, Any]]:
    """The same for both resources, since every pair takes a glossary."""
    sources, targets = zip(*house.engines.translators, strict=True)
    return [
        {
            "lang": one.code,
            "name": one.name,
            "usable_as_source": one in sources,
            "usable_as_target": one in targets,
            "status": "stable",
            "features": {},
        }
        for one in dict.fromkeys(sources + targets)
    ]


@router.get("/usage", summary="Nothing is counted or billed")
async def usage() -> dict[str, Any]:
    return {}


@router.get("/glossary-language-pairs")
async def glossary_language_pairs(house: InHouse) -> dict[str, Any]:
    pairs = house.engines.translators
    return {
        "supported_languages": [{"source_lang": a.code, "target_lang": b.code} for a, b in pairs]
    }
