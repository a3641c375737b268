"""The gender of a German or French noun, where its last part or its suffix tells."""

import re

MASCULINE, FEMININE, NEUTER, PLURAL = range(4)

# Nouns that often end a compound, and whose shape says nothing or misleads.
_NOUNS = {
    MASCULINE: """
        abend abschnitt anschluss anteil antrieb apparat arzt aufwand ausschuss bau baum bedarf
        befehl befund begriff bereich bericht beruf bescheid bestand besuch betrieb beweis bezirk
        blick block boden bogen bruch buchstabe bund chef code damm dienst druck entwurf erfolg
        faden fall fehler filter fluss fonds frieden gang garten gast gedanke gewinn glaube grad
        griff grund hafen halt handel hang haushalt hinweis hof inhalt irrtum kampf kanal kasten
        kauf kern knopf knoten kopf kreis krieg kunde kurs käse körper laden lauf lohn mangel markt
        mast monat mord name ofen pfad plan platz preis prozess punkt rahmen rand raum reichtum
        reifen ring satz schaden schein schirm schlag schluss schlüssel schnitt schritt schutz
        schwanz schwung service sinn spiegel sprung staat stab stand stein stoff strahl strom sturm
        tag tanz termin test text tisch trag tritt turm typ urlaub verband verein vergleich verkehr
        verlust versuch vorbehalt vorschlag wagen wald wandel wechsel weg wert wille winkel zug
        zweck
    """,
    FEMININE: """
        achse angst ankunft ansicht antwort arbeit aufsicht ausfuhr auskunft bahn bank basis bucht
        burg datei dauer einfuhr fahrt feder feier firma flucht flut form formel fracht frau frist
        gabel geburt gebühr gefahr gewalt hand haut insel jugend kammer kraft kugel kunft kunst
        last luft macht mauer medizin milch nacht nadel norm nummer person pflicht polizei praxis
        regel schicht schrift schuld sicht stadt steuer tafel tür uhr wahl wand welt wurzel zahl
        zeit ziffer
    """,
    NEUTER: """
        aggregat amt auge auto bad becken beispiel bett bild blatt blut boot brot buch büro dach
        datum dorf eisen ende erbe ereignis ergebnis fach feld fenster fest feuer fleisch gebiet
        gebirge gebot gebäude gehäuse geld gelände gemälde gericht gerät geschäft gesetz gesicht
        gespräch getriebe gewebe gewerbe gewicht glas glied haus heim holz interesse jahr kabel
        kapital kapitel kind konto konzept korn lager land leben licht material maß meer metall
        mittel modell modul muster netz objekt organ paket papier prinzip problem produkt profil
        programm projekt protokoll recht register rennen risiko rohr salz schiff schreiben signal
        spiel stück system team thema tier tuch unternehmen urteil ventil verbot verfahren
        verhalten verhältnis vermögen vertrauen verzeichnis virus volk volumen wachstum wasser werk
        wesen wetter wissen wort zeichen zeug ziel zimmer öl
    """,
}
_GENDERS = {noun: gender for gender, nouns in _NOUNS.items() for noun in nouns.split()}
_SUFFIXES = [
    (FEMININE, r"(?:ung|[hk]eit|schaft|[stgx]ion|tät|[ae]nz|ik|[tsd]ur|[lrt]ei|itis|erin|ie)"),
    (NEUTER, r"(?:(?<=[^aeious])chen|lein|ium|rum|tum|ment|gramm|skop)"),
    (MASCULINE, r"(?:ismus|[^cby]ling|[at]tor|eur|ist|erer)"),
]
_FRENCH = [
    (PLURAL, "[sx]"),
    (FEMININE, "(?:[stx]ion|(?<!com)ité|ette|elle|[ae]nce|[^h]ure|[^dl]ie|ade)"),
    (FEMININE, "(?:euse|ière|[ao]che|ise|esse)"),
    (MASCULINE, "(?:ment|eau|isme|oir|ier|et|in|al|at|teur|(?<!im)(?<!pl)age)"),
]
_FEMININE_E = re.compile(r"(?<!log)(?<!eug)(?<!lleg)(?<!pert)(?<![ée])e$")


def known_gender(noun: str, code: str = "de") -> int | None:
    if code == "fr":
        return next((one for one, ending in _FRENCH if re.search(f"..{ending}$", noun)), None)
    noun = noun.lower().rpartition("-")[2]
    # A part is the whole noun, or has at least three letters before it.
    for start in (0, *range(3, len(noun) - 1)):
        if noun[start:] in _GENDERS:
            return _GENDERS[noun[start:]]
    for gender, suffix in _SUFFIXES:
        if re.search(f"..{suffix}$", noun):
            return gender
    if noun.endswith("en"):  # as in "Gebühren": a plural, though its source may be a singular
        return PLURAL
    return FEMININE if _FEMININE_E.search(noun) and not noun.startswith("ge") else None
