"""What the API takes and gives."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from earspan.server import limits
from earspan.terms.entry import MAX_FORMS, MAX_TERM_CHARACTERS

Code = Annotated[str, Field(max_length=40, examples=["de"])]
Phrase = Annotated[str, Field(max_length=MAX_TERM_CHARACTERS)]
Forms = Annotated[list[Phrase], Field(max_length=MAX_FORMS)]
Phrases = Annotated[list[Phrase], Field(max_length=50)]
Text = Annotated[str, Field(max_length=limits.TEXT_CHARACTERS)]
Source = Annotated[Code | None, Field(description="By default, the server's.", examples=["en"])]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Problem(BaseModel):
    message: str


class Term(Strict):
    source: Phrase
    language: Code
    forms: Forms = Field(description="The allowed renderings, the preferred one first.")
    banned: Forms = []


class Terms(Strict):
    terms: list[Term] = Field(max_length=limits.TERMS)


class TermChange(Terms):
    remove: list[Phrase] = Field(
        [], max_length=limits.TERMS, description="Source terms to drop first."
    )


class LoadedTerms(Terms):
    notices: list[str]


class RoomChange(Strict):
    title: str | None = Field(None, max_length=200)
    source: Code | None = Field(None, description="A language, or auto.", examples=["en"])
    targets: list[Code] | None = Field(None, min_length=1, max_length=100)
    lag: float | None = Field(None, ge=0.5, le=15, description="Seconds.")
    repair: bool | None = None


class RoomAbout(BaseModel):
    """As it is stored."""

    id: str
    link: str = Field(description="The secret that lets listeners in.")
    created: int = Field(description="Unix time.")
    title: str = ""
    source: str
    targets: list[str]
    lag: float = 2.5
    repair: bool = False


class RoomState(RoomAbout):
    transcribed: bool
    url: str = Field(description="The listeners' page.")
    live: bool
    listeners: int
    measured_lag: dict[str, float] = Field(description="Seconds by language, with compute.")


class PublicRoom(BaseModel):
    title: str
    source: str
    languages: list[str]
    voices: list[str]
    live: bool
    transcribed: bool = Field(description="A direct translation has no transcript.")
    untranslated_labels: dict[str, str] = Field(
        description="By target language, the label to show on a commit that is `untranslated`."
    )


class Offer(BaseModel):
    sources: list[str]
    targets: list[str]
    pairs: list[tuple[str, str]] = Field(description="That text can be translated between.")
    voices: list[str]
    reachable: bool = Field(description="Whether other devices can connect.")


class TranslationOrder(Strict):
    text: Text | Annotated[list[Text], Field(max_length=limits.TEXTS)]
    source: Source = None
    target: Code
    glossary: Annotated[dict[Phrase, Phrase | Forms | None], Field(max_length=limits.TERMS)] = {}
    require: Phrases = Field([], description="Phrases that must appear, for a single text.")
    beam: int = Field(1, ge=1, le=8)


class Translated(BaseModel):
    text: str | list[str]
    untranslated: list[str] | list[list[str]] = Field(
        description="The source sentences that were copied into `text`, because no faithful "
        "translation was found. For a list of texts, a list for each."
    )


class ComparisonOrder(Strict):
    text: str = Field(max_length=limits.COMPARED_CHARACTERS)
    source: Source = None
    target: Code
    finished: bool = Field(True, description="If not, a word counts once a space follows it.")


class ComparedWord(BaseModel):
    text: str
    gloss: str
    pinyin: str


class ComparedSystem(BaseModel):
    name: str
    written: list[str] = Field(description="What it wrote on reading each source word.")
    untranslated: list[str] = Field(description="The parts of that text that are copied source.")
    draft: str
    pinyin: str
    lag: float | None = Field(description="LAAL, in source words.")


class Comparison(BaseModel):
    words: list[ComparedWord]
    systems: list[ComparedSystem]


class Typed(Strict):
    type: Literal["text"]
    text: str = Field(max_length=limits.TYPED_CHARACTERS)


class Signal(Strict):
    type: Literal["flush", "finish"]
