"""docs/faults.md stays true as tests are renamed."""

import re
from pathlib import Path

TESTS = Path(__file__).parent


def test_each_known_fault_names_a_test_that_exists():
    code = "".join(file.read_text(encoding="utf-8") for file in TESTS.rglob("test_*.py"))
    defined = set(re.findall(r"^def (test_\w+)", code, re.MULTILINE))
    page = (TESTS.parent / "docs" / "faults.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| (?!Fault ).*", page, re.MULTILINE)
    assert rows
    for row in rows:
        named = set(re.findall(r"`(test_\w+)`", row))
        assert named and named <= defined, row
