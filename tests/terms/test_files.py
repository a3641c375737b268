"""Glossary files as people save them."""

import warnings

import openpyxl
import pytest
from support import SHARED_DATA, needs_shared_data

from earspan import EarspanError, Glossary, GlossaryWarning

EXPECTED = {"heat pump": ("Wärmepumpe",), "valve": ("Ventil",)}


def entries(glossary):
    return {entry.source: entry.forms for entry in glossary}


@pytest.fixture
def load(tmp_path):
    def load(content, name="terms.csv", target="de"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return Glossary.load(tmp_path / name, "en", target)

    return load


@pytest.mark.parametrize(
    "content",
    [
        "heat pump,Wärmepumpe\nvalve,Ventil",
        "\ufeffheat pump;Wärmepumpe\r\n;\r\nvalve;Ventil\r\n",
        "heat\xa0pump\tWärmepumpe\rvalve\tVentil\r",
        'sep=;\n"heat pump"; "Wärmepumpe"\n valve ; Ventil ;;\n',
        "My terms\nof 2026\n\nDE,EN\nWärmepumpe,heat pump\nVentil,valve\n",
        "My terms\n,\n,heat  pump,Wärmepumpe\n,valve,Ventil\n",
        "Source term,Target term\nheat pump,Wärmepumpe\nvalve,Ventil\n",
        "Term;Translation;Note\nheat pump;Wärmepumpe;a, b\nvalve;Ventil\n",
        "Nr;Englisch;Französisch;Deutsch\n1;heat pump;pompe;Wärmepumpe\n2;valve;vanne;Ventil\n",
        "id,English (US),German_descr,German_word\n1,heat pump,a,Wärmepumpe\n2,valve,b,Ventil\n",
        "en-GB,de_CH,de\nheat pump,a,Wärmepumpe\nen-GB,de_CH,de\nvalve,b,Ventil\n",
        "heat pump,Wärmepumpe,en,de\nvalve,vanne,en,fr\nVentil,valve,DE,EN\n",
        'heat pump,"Wärmepumpe, die"\nvalve(s),Ventil (n.)\n',
        "en,de\nheat pump,Wärmepumpe\nvalve,Ventil\nvalve,Ventil\n",
    ],
)
def test_any_way_of_saving_a_table(load, content):
    assert entries(load(content)) == EXPECTED


@pytest.mark.parametrize(
    ("separator", "encoding", "name"),
    [(";", "cp1252", "a.csv"), ("\t", "utf-16", "a.txt"), (",", "utf-16-le", "a.csv")],
)
def test_windows_encodings(load, separator, encoding, name):
    text = "English,German\r\nheat pump,Wärmepumpe\r\nvalve,Ventil\r\n".replace(",", separator)
    assert entries(load(text.encode(encoding), name)) == EXPECTED


@pytest.mark.parametrize("name", ["a.tab", "a.utf8", "glossary.txt"])
@pytest.mark.parametrize("header", ["", "# Glossary -*- coding: utf-8 -*-\n"])
def test_omegat_comment_column_is_ignored(load, name, header):
    content = header + 'heat pump\tWärmepumpe\tnot "Heizpumpe", ever\n# parts\nvalve\tVentil\n'
    assert entries(load(content, name)) == EXPECTED


def test_full_third_column_of_a_text_export_is_ambiguous(load):
    with pytest.raises(EarspanError, match="more than two columns"):
        load("valve\tvanne\tVentil\npump\tpompe\tPumpe\n", "a.txt")


@pytest.mark.parametrize(
    "content",
    [
        "en,de,Part of speech\nrun,Lauf,Noun\nrun,laufen,Verb\n",
        "en,Wortart,de\nrun,Subst.,Lauf\nrun,v.,laufen\n",
        "run (n.),Lauf\nrun (verb),laufen\n",
    ],
)
def test_declared_parts_of_speech(load, content):
    glossary = load(content)
    assert list(glossary) == [("run", ("Lauf", "laufen"), (), ("noun", "verb"))]
    assert not glossary.notices


def test_noun_and_verb_rows_do_not_conflict(load):
    assert entries(load("run,Lauf\nrun,laufen\n")) == {"run": ("Lauf", "laufen")}


def test_entries_that_look_like_a_header(load):
    assert entries(load("English,Englisch\nit,es\nto,zu\n")) == {
        "English": ("Englisch",), "it": ("es",), "to": ("zu",),
    }  # fmt: skip


def test_forms_status_and_terms_to_leave(load):
    glossary = load(
        "en,de,status,DNT\ncar | auto,Wagen | Auto,,\ncar,Karre,deprecated,\nEarspan,,,x\n"
        'Git,do not translate,,\nspread,"sich verbreiten, sich ausbreiten",,\n'
    )
    assert [entry[:3] for entry in glossary] == [
        ("car", ("Wagen", "Auto"), ("Karre",)),
        ("auto", ("Wagen", "Auto"), ()),
        ("Earspan", ("Earspan",), ()),
        ("Git", ("Git",), ()),
        ("spread", ("sich verbreiten", "sich ausbreiten"), ()),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("en,de\ncar,Wagen\n\ncar,Auto\n", r"row 4: 'car' is 'Auto' here, but 'Wagen' in row 2"),
        ("car,Wagen\nbus,Bus,Omnibus\n", "row 2, has more than two columns"),
        ("en,de\ncar,Wagen, alt\n", "row 2, has more cells"),
        ("en,fr\ncar,voiture\n", "row 1, has no column for German"),
        ("de,notes\nWagen,old\n", "row 1, has no column for English"),
        ("Term,Definition\ncar,a vehicle\n", "row 1, has no column for German"),
        ("en,de-AT,de-CH\ncar,a,b\n", "row 1: both 'de-AT' and 'de-CH'"),
        ("car\nbus\n", "row 1, has one column"),
        ('car,Wagen\n"bus,Bus\nvan,Kombi\n', "row 2, has a stray quotation mark"),
        ("car,Wagen\nbus," + "a" * 400, "row 2: .* over 300"),
        (bytes(range(256)) * 4, "is not text"),
        ("\n\n", "is empty"),
    ],
)
def test_what_is_unclear_is_refused_with_its_row(load, content, message):
    with pytest.raises(EarspanError, match=message):
        load(content)


@pytest.mark.parametrize(
    "content",
    [
        "en,de,Status\ncar,Auto,Rejected\ncar,Wagen,approved\n",
        "en,de,Forbidden\ncar,Auto,yes\ncar,Wagen,no\n",
        "en,de,Do not use\ncar,Wagen,Auto\n",
    ],
)
def test_ways_to_ban_a_rendering(load, content):
    assert [entry[:3] for entry in load(content)] == [("car", ("Wagen",), ("Auto",))]


def test_senses_and_gaps_get_a_notice(load):
    with pytest.warns(GlossaryWarning):
        glossary = load("en,de,field\nrun,Lauf,sport\nrun,Ansturm,banks\nwalk,#N/A,sport\n")
    assert entries(glossary) == {"run": ("Lauf", "Ansturm")}
    assert "row 4 lacks" in glossary.notices[0] and "row 3" in glossary.notices[1]


def test_several_languages_and_files(load, tmp_path):
    with pytest.raises(EarspanError, match="which language"):
        load("car,Wagen\n", target="de,fr")
    with pytest.warns(GlossaryWarning, match="Romanian"):
        assert len(load("en,de,fr\ncar,Wagen,voiture\n", "all.csv", ["de", "fr", "ro"])) == 2
    load("en,de\ncar,Auto\n", "mine.csv")
    both = Glossary.load([tmp_path / "all.csv", tmp_path / "mine.csv"], "en", "de,fr")
    assert [entry.forms for entry in both] == [("Auto",), ("voiture",)]


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["About", "these terms"])
    for title, row in (("Heat", ["heat pump", "Wärmepumpe"]), ("Parts", [4711, "Ventil"])):
        sheet = book.create_sheet(title)
        for cells in (["Terms"], [], ["English", "German"], row):
            sheet.append(cells)
    book.save(tmp_path / "Terms.XLSX")
    with pytest.warns(GlossaryWarning, match="'Sheet' has no header"):
        glossary = Glossary.load(tmp_path / "Terms.XLSX", "en", "de")
    assert entries(glossary) == {"heat pump": ("Wärmepumpe",), "4711": ("Ventil",)}


TBX2 = """<!DOCTYPE martif SYSTEM "missing.dtd"><martif><text><body><termEntry>
<langSet xml:lang="EN-us"><tig><term>car</term></tig></langSet><langSet xml:lang="de">
<tig><term>Auto</term><termNote type="administrativeStatus">deprecatedTerm-admn-sts</termNote></tig>
<tig><term>Pkw</term></tig><ntig><termGrp><term>Wa<hi>gen</hi></term>
<termNote type="administrativeStatus">preferredTerm-admn-sts</termNote></termGrp></ntig>
</langSet></termEntry></body></text></martif>"""
TBX3 = """<tbx xmlns="urn:iso:std:iso:30042:ed-2" xmlns:min="urn:min"><text><body>
<conceptEntry id="c1"><langSec xml:lang="en"><termSec><term>car</term></termSec></langSec>
<langSec xml:lang="de"><termSec><term>Auto</term>
<min:administrativeStatus>supersededTerm-admn-sts</min:administrativeStatus></termSec>
<termSec><term>Wagen</term></termSec><termSec><term>Pkw</term></termSec></langSec>
</conceptEntry></body></text></tbx>"""


@pytest.mark.parametrize("content", [TBX2, TBX3, TBX3.encode("utf-16")])
def test_tbx(load, content):
    assert [one[:3] for one in load(content, "a.tbx")] == [("car", ("Wagen", "Pkw"), ("Auto",))]


def test_tbx_part_of_speech_and_untranslated_name(load):
    content = """<martif><termEntry><descrip type="Translation needed">No</descrip>
    <langSet xml:lang="en"><tig><term>Night Sky Map</term></tig></langSet></termEntry>
    <termEntry><langSet xml:lang="en"><tig><term>Save</term>
    <termNote type="partOfSpeech">Verb</termNote></tig></langSet>
    <langSet xml:lang="de"><tig><term>Sichern</term></tig></langSet></termEntry></martif>"""
    assert list(load(content, "a.tbx")) == [
        ("Night Sky Map", ("Night Sky Map",), (), ()),
        ("Save", ("Sichern",), (), ("verb",)),
    ]


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ('<!DOCTYPE a [<!ENTITY b "c">]><martif>&b;</martif>', "a.tbx", "entities"),
        (TBX2[:200], "a.tbx", "not valid XML"),
        ("<html/>", "a.tbx", "no termEntry"),
        ("car,Wagen", "a.xlsx", "save it as XLSX"),
    ],
)
def test_damaged_files(load, content, name, message):
    with pytest.raises(EarspanError, match=message):
        load(content, name)


@needs_shared_data
@pytest.mark.parametrize(
    ("name", "target", "least", "term", "form"),
    [
        ("tico19-facebook.en-de.csv", "de", 300, "airway", "Atemweg"),
        ("tico19-google.en-de.csv", "de", 320, "contagious", "ansteckend"),
        ("tico19-google.en-fr.csv", "fr", 320, "spread", "propagé"),
        ("slicer.en-de.tbx", "de", 9, "volume", "Volumen"),
        ("slicer.en-fr.tbx", "fr", 150, "Node", "Nœud"),
        ("engineering.multilingual.xlsx", "ja", 800, "Accretion", "降着"),
    ],
)
def test_published_glossaries(name, target, least, term, form):
    with warnings.catch_warnings(action="ignore", category=GlossaryWarning):
        found = entries(Glossary.load(SHARED_DATA / "terms" / "glossaries" / name, "en", target))
    assert len(found) >= least and form in found[term]
