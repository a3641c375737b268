"""The CSV list of forced terms, skipped terms and copied sentences, for a translator to check."""

import csv
import re
from typing import IO

from earspan.files.copy_notices import describe_copy
from earspan.files.text_job import TranslatedText
from earspan.languages import Language


class Review:
    def __init__(self, file: IO[str], source: Language) -> None:
        file.write("\ufeff")  # without it, Excel does not read UTF-8
        self._writer, self._source = csv.writer(file), source
        self._writer.writerow(["line", "term", "rendering", "source", "translation", "note"])

    def add(self, item: TranslatedText) -> None:
        translation = item.translation
        rows = [(term.line, term.term, term.rendering, "forced") for term in translation.forced]
        for term in translation.skipped:
            rows.append((term.line, term.term, "", f"not enforced: {term.reason}"))
        for sentence in translation.copied:
            rows.append((sentence.line, "", "", describe_copy(sentence, self._source)))
        if not rows:
            return
        line_pairs = item.list_line_pairs()
        for line_index, term_text, rendering, note in sorted(rows, key=lambda row: row[0]):
            cells = term_text, rendering, *line_pairs[line_index], note
            self._writer.writerow([item.line_number + line_index, *map(_as_text, cells)])


def _as_text(cell: str) -> str:
    """Keeps a spreadsheet from finding a formula, whichever separator it splits at."""
    return re.sub(r"(^|[;\t]\s*)(?=[=+\-@])", r"\1'", cell)
