"""Keeps a Markdown file's code blocks, front matter and link definitions from being translated."""

import re
from pathlib import Path

from earspan.text.paragraphs import split_lines

_SUFFIXES = (".md", ".markdown", ".mdown", ".mkd", ".mdx", ".qmd", ".rmd")
_FRONT_MATTER_START = re.compile(r"""#|\[|["']?[\w.-]+["']? *[:=](?:\s|["'])""")
_RAW_HTML = re.compile(r"\s*<(?:script|style|pre)\b", re.IGNORECASE)


def is_markdown(path: Path) -> bool:
    return path.suffix.lower() in _SUFFIXES


class CodeMask:
    """`masked_lines` has whitespace in place of each line that is not prose."""

    def __init__(self, lines: list[str]) -> None:
        self._originals = {index: lines[index] for index in _find_verbatim_lines(lines)}
        self.masked_lines = list(lines)
        for index, line in self._originals.items():
            self.masked_lines[index] = " " + line[len(line.rstrip("\r\n")) :]

    def restore_lines(self, text: str, first_index: int) -> str:
        """`text` is the translation of the masked lines from `first_index` on."""
        lines = enumerate(split_lines(text), first_index)
        return "".join(self._originals.get(index, line) for index, line in lines)


def _find_verbatim_lines(lines: list[str]) -> list[int]:
    from markdown_it import MarkdownIt

    body_start = _count_front_matter_lines(lines)
    parser = MarkdownIt("commonmark", {"inline_definitions": True}).disable("inline")
    indexes = list(range(body_start))
    for token in parser.parse("".join(lines[body_start:])):
        is_raw_html = token.type == "html_block" and _RAW_HTML.match(token.content)
        is_footnote = token.type == "definition" and token.meta["label"].startswith("^")
        is_verbatim = token.type in ("fence", "code_block", "definition") and not is_footnote
        if token.map and (is_verbatim or is_raw_html):
            indexes += range(body_start + token.map[0], body_start + token.map[1])
    return indexes


def _count_front_matter_lines(lines: list[str]) -> int:
    """YAML between "---" lines or TOML between "+++" lines. A "---" before prose is a rule."""
    delimiter = lines[0].rstrip() if len(lines) > 2 else ""
    if delimiter not in ("---", "+++") or not _FRONT_MATTER_START.match(lines[1]):
        return 0
    for index, line in enumerate(lines[1:], 1):
        if line.rstrip() in (delimiter, "..."):
            return index + 1
    return 0
