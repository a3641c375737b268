"""The syntax of placeholders, identifiers and markup, which a translation must keep unchanged."""

from functools import cache

import regex

_ATTRIBUTE = r"""\s+[\w:@.-]++(?:\s?=\s?(?:"[^"<>]*+"|'[^'<>]*+'|[^\s"'<>]++))?"""
_TAG = rf"</?[A-Za-z][^\s<>]*+(?:{_ATTRIBUTE})*+\s?/?>|<!--[^<>]*-->|</?\d+/?>"
_BRACE_CONTENT = r"(?:[^{}]++|\{(?:[^{}]++|\{(?:[^{}]++|\{[^{}]*+\})*+\})*+\})*+"
# With spaces inside, braces are a placeholder only in a known template or ICU message syntax.
_TEMPLATE_OPENING = (
    r"[$#%]\{|\{(?=[{%]| \$|\w+[:!]| ?\w+ ?\}"
    r"| ?\w+, ?(?:number|date|time|plural|select|choice|spellout|ordinal|duration))"
)
_PRINTF = (
    r"(?<!\d)%(?:\(\w+\)|<\w+>|\d+\$)?[-+#0']*(?:\d+|\*)?(?:\.(?:\d+|\*))?(?:hh|ll|[hlLzjt])?"
    r"(?:[@sd]|[iufFeEgGxXocprvq](?![a-z]))"
)
_ARGUMENTS = r"\((?:[\w.\"'=*]++(?:, ?)?)*+\)"
_PLACEHOLDER = "|".join(
    [
        _TAG,
        rf"(?:{_TEMPLATE_OPENING}){_BRACE_CONTENT}\}}",
        r"\$?\{++[^\s{}]*+\}++",
        r"(?<![\w%])%[A-Za-z_]\w++%",  # a Windows environment variable
        _PRINTF,
        r"%%|(?<![\w%])%\d(?![\d.,]\d)",
        r"(?<![^\s(\"'“])(?::[a-z_]\w++:?|--?[a-z]\b|--[a-z][\w-]*+(?:=[^\s,;]*\w)?)",
        r"(?<![\w$])\$(?:[A-Za-z_]\w*+\$?|\([\w.]++\))",
        r"&(?:[A-Za-z][A-Za-z0-9]{1,30}|#\d{1,7}|#[xX][0-9A-Fa-f]{1,6});",
        r"(?<![A-Za-z0-9])[A-Za-z0-9]*+(?:\\_[A-Za-z0-9]*+)++",
        r"\\(?:u[0-9A-Fa-f]{4}|[nrt\\\"'*#\[\]])",
        r"(?<![\w.])(?:[A-Za-z_]\w*+\.)*+[A-Za-z_]\w*+\(\)",
        rf"(?<![A-Za-z0-9])[a-z]{{2,}}+(?:[A-Z][a-z0-9]*+)++(?:{_ARGUMENTS})?",  # camelCase
        r"(?<![A-Za-z0-9_])(?:_++[A-Z][A-Z0-9_]*+(?<!_)|__[a-z0-9]++__)(?![a-z])",
        r"(?<=\]\()[^\s()]++(?=\))",  # the target of a Markdown link
    ]
)
# A word in capitals may be emphasis ("do NOT"), so only its context makes it an identifier.
_IDENTIFIER_KIND = r"(?:(?:environment )?variable|constant|flag|macro|parameter|header|keyword)s?\b"
_CAPITALS = r"(?!(?:NOT|ALL|ANY|ONLY|BOTH|THE|THIS|THAT|YOUR)\b)[A-Z]{3,}+\b"
_BEFORE_CONSTANT = (
    rf"{_IDENTIFIER_KIND}|(?:[Ss]et|unset|[Dd]efine|[Ee]xport|returns?)|{_CAPITALS} (?:is|to)"
)
_STATE = r"(?:set|unset|true|false|null|enabled|disabled)\b"
_AFTER_CONSTANT = rf" {_IDENTIFIER_KIND}| ?=| (?:is|to) (?:{_STATE}|{_CAPITALS})"
_CONSTANT = (
    rf"\b(?={_CAPITALS})(?:(?<=\b(?:{_BEFORE_CONSTANT}) )[A-Z]++|[A-Z]++(?={_AFTER_CONSTANT}))"
)

TAG = regex.compile(_TAG)
_UNCLOSED_TAG = regex.compile(
    rf"""<[A-Za-z][\w:-]*+(?:\s+[\w:@.-]++\s?=\s?(?:"[^"<>]*+"?|'[^'<>]*+'?|[^\s"'<>]++)"""
    rf"""(?:{_ATTRIBUTE})*(?:\s?=\s?(?:"[^"<>]*+|'[^'<>]*+))?)?\Z"""
)
_OPEN_CONSTANT = regex.compile(r"\b[A-Z]{3,}(?: (?:is|to|environment))?", regex.REVERSE)
_BRANCHING_MESSAGE = regex.compile(r"\{ ?\w+, ?(?:plural|select|selectordinal),")
_BRACE = regex.compile(r"[{}]")
_MAY_OPEN_TEMPLATE = regex.compile(rf"{_TEMPLATE_OPENING}|\{{ ?(?:\w+,?)?\Z")
_MAX_UNCLOSED_LENGTH = 400
_MAY_HAVE_PLACEHOLDER = regex.compile(r"[<{%$&\\_]|[a-z][A-Z]|\(\)|\]\(|(?<!\w)[:-][a-z]|[A-Z]{3}")


@cache
def _compile_placeholder_pattern() -> regex.Pattern[str]:
    return regex.compile(f"{_PLACEHOLDER}|{_CONSTANT}")


def find_placeholders(text: str) -> list[tuple[int, int]]:
    """Returns the start and end of each placeholder, identifier, escape sequence and tag."""
    if not _MAY_HAVE_PLACEHOLDER.search(text):
        return []
    return [match.span() for match in _compile_placeholder_pattern().finditer(text)]


def find_unclosed_placeholder(text: str) -> int | None:
    """Returns the start of a tag or placeholder that is still open at the end of `text`."""
    first = max(len(text) - _MAX_UNCLOSED_LENGTH, 0)
    if "<" in text and (tag := _UNCLOSED_TAG.search(text, first)):
        return tag.start()
    if "{" not in text:
        return None
    open_braces = []
    for brace in _BRACE.finditer(text, first):
        if brace[0] == "{":
            open_braces.append(brace.start())
        elif open_braces:
            open_braces.pop()
    for index in open_braces:
        start = index - (text[index - 1 : index] in ("$", "#", "%"))
        if _MAY_OPEN_TEMPLATE.match(text, start):
            return start
    return None


def has_branching_message(text: str) -> bool:
    """Returns whether `text` has an ICU plural or select message, whose prose stays unchanged."""
    return "{" in text and bool(_BRANCHING_MESSAGE.search(text))


def find_open_constant(text: str) -> int | None:
    """Returns the start of a word at the end of `text` that the next word may make a constant."""
    match = _OPEN_CONSTANT.match(text)
    return match.start() if match else None
