"""Damaged and outsized glossaries, under a cap on memory and time."""

import io
import warnings
import zipfile

import openpyxl
from fuzzing import capped, damaged, needs_caps, seeded

from earspan import Glossary
from earspan.languages import LANGUAGES

pytestmark = needs_caps
TABLES = [
    'heat pump,Wärmepumpe\nvalve(s),"Ventil, das"\ncar|auto,Wagen | Auto\n',
    "My terms\nEnglish (US);de-CH;status;forbidden;note\ncar;Wagen;;Karre;a\ncar;Pkw;rejected;;b\n",
    "source\ttarget\tsourceLang\ttargetLang\tDNT\ncar\tWagen\ten\tde\nWord\t\ten\tde\tx\n",
    "car,Wagen,en,de\nHaus,house,de,en\n",
]
CELLS = [",", ";", "\t", "|", " / ", "\n", '"', "(s)", "(f.)", "en", "de-x-y", "zh_", "DNT", "yes"]
TBX = """<?xml version="1.0" encoding="utf-8"?><martif><termEntry id="1">
<descrip type="translatable">yes</descrip>
<langSet xml:lang="en"><tig><term>car</term></tig></langSet>
<langSet xml:lang="de-CH"><tig><term>Auto</term><termNote type="status">deprecated</termNote></tig>
<tig><term>Wa<hi>gen</hi></term></tig></langSet></termEntry></martif>"""
MARKUP = ["<tig/>", "<term/>", "<termEntry/>", "&#10;", "&#x85;", "<![CDATA[|]]>", "-", "9999999"]
SHEET = "xl/worksheets/sheet1.xml"


def workbook_parts():
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in (["en", "de", "note"], ["car", "Wagen", 1.5], [4711, "Ventil", True]):
        book.active.append(row)
    book.save(file)
    with zipfile.ZipFile(file) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    return {name: part for name, part in parts.items() if "docProps" not in name}  # it has the time


def zipped(parts):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, part in parts.items():
            archive.writestr(zipfile.ZipInfo(name), part, zipfile.ZIP_DEFLATED)
    return file.getvalue()


def use(path, content):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    with warnings.catch_warnings(action="ignore"):
        glossary = Glossary.load(path, "en", "de")
    matcher = glossary.matcher(LANGUAGES["en"], LANGUAGES["de"])
    for entry in glossary:
        assert entry.forms or entry.banned
        matcher.find(f"The {entry.source} is here")


def damage(outcomes, folder):
    for chance in seeded(400):
        table = damaged(chance.choice(TABLES).encode(), chance, CELLS)
        with outcomes.case(table):
            use(folder / "terms.csv", table)
    for chance in seeded(200):
        with outcomes.case(tbx := damaged(TBX.encode(), chance, MARKUP)):
            use(folder / "terms.tbx", tbx)
    parts = workbook_parts()
    for chance in seeded(50):
        name = chance.choice([*parts, *[SHEET] * len(parts)])
        book = zipped(parts | {name: (part := damaged(parts[name], chance, MARKUP))})
        with outcomes.case(part):
            use(folder / "terms.xlsx", book if chance.random() < 0.8 else damaged(book, chance))


def test_a_damaged_glossary_is_read_or_refused(tmp_path):
    assert min(capped(damage, tmp_path)) > 80


def outsize(outcomes, folder):
    parts, many = workbook_parts(), "|".join(f"w{number}" for number in range(15_000))

    def book(old, new):
        assert old in parts[SHEET]
        return zipped(parts | {SHEET: parts[SHEET].replace(old, new)})

    far_right = b"".join(b'<row r="%d"><c r="ZZZ%d"/></row>' % (at, at) for at in range(4, 5000))
    senses = "".join(f"car,w{number},{number}\n" for number in range(50_000))
    terms = "".join(f"<tig><term>w{number}</term></tig>" for number in range(200))
    for name, content, cause in (
        ("a.xlsx", book(b'<row r="3"', b'<row r="4000000000"'), "rows"),
        ("a.xlsx", book(b"</sheetData>", far_right + b"</sheetData>"), "cells"),
        ("a.xlsx", book(b"<sheetData>", b"<sheetData>" + b"<row/>" * 5_000_000), "unpacks"),
        ("a.csv", "car," + "x" * 200_000, "cell"),
        ("a.csv", f"source,target\nx,y\ncar,{many}", "100"),
        ("a.csv", f"source,target\nx,y\n{many},{many}", "100"),
        ("a.csv", f"source,target,note\n{senses}", "100"),
        ("a.tbx", TBX.replace("<tig><term>Wa", f"{terms}<tig><term>Wa"), "100"),
        ("a.tbx", "<a>" * 5_000_000, "elements"),
    ):
        with outcomes.refusal(cause):
            use(folder / name, content)
    with outcomes.case("a wide header above short rows"):
        rows = "".join(f"w{number},x\n" for number in range(5000))
        use(folder / "a.csv", f"en,de{',' * 500_000}\n{rows}")


def test_a_small_file_cannot_ask_for_endless_work(tmp_path):
    assert capped(outsize, tmp_path) == (1, 9)
