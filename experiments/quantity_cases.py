"""Generates English sentences with quantities, and checks German or French translations of them.

It shares no code with `earspan.text.quantities`.
"""

import random
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal

from text_to_num import alpha2digit

ONES = [
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven",
    "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen",
]  # fmt: skip
TENS = ["", "", "twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
IRREGULAR_ORDINALS = {
    "one": "first", "two": "second", "three": "third", "five": "fifth", "eight": "eighth",
    "nine": "ninth", "twelve": "twelfth",
}  # fmt: skip
# Each English form, and a regex for the same unit in German or French.
LENGTH_UNITS = {
    "feet": r"fuß|pieds?|ft", "ft": r"fuß|pieds?|ft", "inches": r"zoll|pouces?|inch",
    "yards": r"yard|verges?", "miles": r"meile|mill?es?", "meters": r"meter|mètres?|m\b",
}  # fmt: skip
AMOUNT_UNITS = {
    "acres": r"acre", "square feet": r"quadratfuß|pieds carrés", "gallons": r"gallon",
    "square miles": r"quadratmeile|mill?es carrés", "ounces": r"unze|onces?", "oz": r"unze|once|oz",
    "pounds": r"pfund|livres?|lb|£", "lbs": r"pfund|livres?|lb", "kg": r"kg|kilo", "pints": "pint",
}  # fmt: skip
READING_UNITS = {
    "degrees Fahrenheit": r"(grad |degrés? (de )?|° ?)f",
    "°F": r"(grad |degrés? (de )?|° ?)f",
    "mph": r"mph|meilen|mill?es",
    "miles per hour": r"mph|meilen|mill?es",
}
SCALES = {"million": 10**6, "billion": 10**9, "trillion": 10**12}
TARGET_SCALES = {
    r"million\w*|mio\.?": 10**6,
    r"milliard\w*|mrd\.?": 10**9,
    r"billion\w*": 10**12,
    r"dutzend|douzaines?": 12,
}


@dataclass(frozen=True)
class Quantity:
    text: str
    values: tuple[Decimal, ...] = ()
    unit: str = ""  # a regex that must follow each of `values`
    times: tuple[tuple[int, int], ...] = ()  # hour and minute
    literal: str = ""  # must occur unchanged


@dataclass(frozen=True)
class Case:
    sentence: str
    quantities: dict[str, Quantity]  # by the name of the generator


def spell_cardinal(value: int, connector: str = " ") -> str:
    if value < 20:
        return ONES[value]
    if value < 100:
        return TENS[value // 10] + (f"-{ONES[value % 10]}" if value % 10 else "")
    size, name = (100, "hundred") if value < 1000 else (1000, "thousand")
    words = f"{spell_cardinal(value // size, connector)} {name}"
    if remainder := value % size:
        words += (connector if remainder < 100 else " ") + spell_cardinal(remainder, connector)
    return words


def generate_count(rng: random.Random) -> Quantity:
    value = rng.choice(
        [
            rng.randint(3, 20),
            rng.randint(21, 99),
            rng.randint(100, 999),
            rng.randint(2, 9) * rng.choice([10, 100, 1000]),
            rng.randint(11, 999) * 1000,
            rng.randint(1000, 99_999),
        ]
    )
    return Quantity(spell_cardinal(value, rng.choice([" ", " and "])), (Decimal(value),))


def generate_digits(rng: random.Random) -> Quantity:
    value = rng.choice([rng.randint(1000, 9999), rng.randint(10_000, 9_999_999)])
    return Quantity(f"{value:,}", (Decimal(value),))


def generate_decimal(rng: random.Random) -> Quantity:
    value = Decimal(rng.randint(1001, 99_999)).scaleb(-rng.randint(1, 3))
    return Quantity(f"{value:,}", (value,))


def generate_small(rng: random.Random) -> Quantity:
    value = rng.randint(3, 99)
    if rng.random() < 0.15:
        return Quantity(
            f"{spell_cardinal(value % 9 + 2)} and a half", (value % 9 + Decimal("2.5"),)
        )
    return Quantity(rng.choice([str(value), spell_cardinal(value)]), (Decimal(value),))


def generate_scaled(rng: random.Random) -> Quantity:
    number = rng.choice([generate_small, generate_small, generate_decimal])(rng)
    name = rng.choice(list(SCALES))
    return Quantity(f"{number.text} {name}", (number.values[0] * SCALES[name],))


def generate_dozens(rng: random.Random) -> Quantity:
    text, value = rng.choice(
        [("a dozen", 12), ("half a dozen", 6), ("two dozen", 24), ("five dozen", 60)]
    )
    return Quantity(text, (Decimal(value),))


def generate_number(rng: random.Random) -> Quantity:
    generators = [generate_count] * 5 + [generate_digits] * 2 + [generate_scaled, generate_dozens]
    return rng.choice(generators)(rng)


def generate_money(rng: random.Random) -> Quantity:
    sign, unit = rng.choice(
        [("$", r"\$|(us-)?dollar|usd"), ("£", "£|pfund|livre|gbp"), ("€", "€|eur")]
    )
    if rng.random() < 0.3:
        name, value = rng.choice(list(SCALES)), Decimal(rng.randint(11, 999)).scaleb(-1)
        return Quantity(f"{sign}{value} {name}", (value * SCALES[name],), unit)
    value = Decimal(rng.randint(100, 9_999_999)).scaleb(-rng.choice([0, 2]))
    return Quantity(f"{sign}{value:,}", (value,), unit)


def build_unit_generator(units: dict[str, str]) -> Callable[[random.Random], Quantity]:
    def generate_measurement(rng: random.Random) -> Quantity:
        number = rng.choice([generate_small] * 3 + [generate_count, generate_decimal])(rng)
        name = rng.choice(list(units))
        return Quantity(f"{number.text} {name}", number.values, units[name])

    return generate_measurement


def generate_attribute(rng: random.Random) -> Quantity:
    value = rng.randint(3, 40)
    name, plural = rng.choice([("foot", "feet"), ("inch", "inches"), ("mile", "miles")])
    number = rng.choice([str(value), spell_cardinal(value)])
    return Quantity(f"{number}-{name}", (Decimal(value),), LENGTH_UNITS[plural])


def generate_ordinal(rng: random.Random) -> Quantity:
    value = rng.randint(3, 99)
    head, hyphen, last = spell_cardinal(value).rpartition("-")
    last = IRREGULAR_ORDINALS.get(last, re.sub("y$", "ie", last) + "th")
    return Quantity(head + hyphen + last, (Decimal(value),))


def generate_year(rng: random.Random) -> Quantity:
    century, year = rng.choice([18, 19, 19, 20]), rng.randint(1, 99)
    rest = spell_cardinal(year) if year >= 10 else f"oh {ONES[year]}"
    return Quantity(f"{spell_cardinal(century)} {rest}", (Decimal(century * 100 + year),))


def generate_time(rng: random.Random) -> Quantity:
    hour, minute = rng.randint(1, 12), rng.choice([0, 0, 0, 5, 15, 30, 45, 50])
    if rng.random() < 0.3:
        text, time = rng.choice(
            [
                (f"half past {ONES[hour]}", (hour, 30)),
                (f"a quarter past {ONES[hour]}", (hour, 15)),
                (f"quarter to {ONES[hour]}", (hour - 1 or 12, 45)),
                (f"twenty past {ONES[hour]}", (hour, 20)),
                (f"{ONES[hour]} forty-five", (hour, 45)),
                (f"{ONES[hour]} o'clock", (hour, 0)),
                (f"{ONES[hour]} pm", (hour % 12 + 12, 0)),
                ("noon", (12, 0)),
                ("midnight", (0, 0)),
            ]
        )
        return Quantity(text, times=(time,))
    period = rng.choice(["am", " am", " a.m.", " AM", "pm", " pm", " p.m.", " PM"])
    text = f"{hour}:{minute:02}" if minute else str(hour)
    return Quantity(text + period, times=((hour % 12 + 12 * ("p" in period.lower()), minute),))


def generate_time_range(rng: random.Random) -> Quantity:
    start = rng.randint(7, 20)
    end = rng.randint(start + 1, min(start + 9, 23))
    start_period, end_period = (" am" if hour < 12 else " pm" for hour in (start, end))
    if start_period == end_period:
        start_period = ""
    text = f"{start % 12 or 12}{start_period} to {end % 12 or 12}{end_period}"
    return Quantity(text, times=((start, 0), (end, 0)))


def generate_identifier(rng: random.Random) -> Quantity:
    label = rng.choice(["version", "Python", "section", "Ubuntu", "release", "Figure"])
    literal = ".".join(str(rng.randint(1, 25)) for _ in range(rng.choice([2, 2, 3])))
    return Quantity(f"{label} {literal}", literal=literal)


GENERATORS = {
    "number": generate_number,
    "money": generate_money,
    "length": build_unit_generator(LENGTH_UNITS),
    "amount": build_unit_generator(AMOUNT_UNITS),
    "reading": build_unit_generator(READING_UNITS),
    "attribute": generate_attribute,
    "ordinal": generate_ordinal,
    "year": generate_year,
    "time": generate_time,
    "time_range": generate_time_range,
    "identifier": generate_identifier,
}
DEV_TEMPLATES = [
    "The school has {number} students.",
    "{number} people signed the letter last week.",
    "We sold {number} tickets and earned {money}.",
    "The repair will cost {money} in total.",
    "The bridge is {length} long.",
    "They walked {length} before they found water.",
    "The owner bought {amount} for {money}.",
    "We need {amount} by {time} on Friday.",
    "The sensor showed {reading} during the test.",
    "They built a {attribute} fence around the garden.",
    "Today is the {ordinal} day of the strike.",
    "My grandmother moved here in {year}.",
    "The train leaves at {time}.",
    "Please call me at {time} if you have any questions.",
    "The museum is open from {time_range} on weekdays.",
    "This problem is described in {identifier} of the manual.",
    "According to the report, {number} cars were stolen in {year}.",
    "Nobody expected {number} visitors.",
    "Her company owes the bank {money}, which it cannot pay.",
    "A fine of {money} was imposed after the {ordinal} complaint.",
    "Keep a distance of at least {length} from the edge.",
    "The cable, which measures {length}, was delivered at {time}.",
    "Last year the region lost {amount} because of the storm.",
    "Is {amount} enough for {number} guests?",
    "It reached {reading} shortly after {time}.",
    "A {attribute} crack appeared in the road.",
    "She finished in {ordinal} place.",
    "The law of {year} is still in force.",
    "At {time} the police closed the street.",
    "The concert was moved to {time} because of the rain.",
    "There will be no electricity from {time_range}.",
    "Read {identifier} before you order {number} copies.",
]
TEST_TEMPLATES = [
    "The library lent {number} books to its readers over the summer.",
    "Only {number} of the letters were answered, the minister admitted.",
    "He inherited {money} from an uncle in {year}.",
    "If the price rises above {money}, we will cancel the order.",
    "The river is now {length} wide near the village.",
    "Our engineers dug a tunnel of {length} for the {ordinal} time.",
    "The factory uses {amount} every week.",
    "Can you deliver {amount} before {time}?",
    "The limit of {reading} must never be exceeded.",
    "I ordered a {attribute} rope for {money}.",
    "On the {ordinal} floor there is a restaurant.",
    "Since {year} the town has welcomed {number} refugees.",
    "The doctor will see you tomorrow at {time} in her office.",
    "By {time}, most of the guests had gone home.",
    "Parking is free from {time_range}, except on holidays.",
    "Nothing has changed since {identifier} was published.",
]


def generate_cases(templates: Sequence[str], count: int, seed: int) -> list[Case]:
    rng = random.Random(seed)
    cases = []
    for index in range(count):
        template = templates[index % len(templates)]
        quantities = {name: GENERATORS[name](rng) for name in re.findall(r"{(\w+)}", template)}
        sentence = template.format(**{name: one.text for name, one in quantities.items()})
        sentence = sentence[0].upper() + sentence[1:].replace("..", ".")
        cases.append(Case(sentence, quantities))
    return cases


def convert_words(text: str, language: str) -> str:
    """Replaces German or French number words with digits."""
    text = re.sub(r"\s", " ", text.lower())
    text = re.sub(r"halbe[sn]? dutzend|demi-douzaine", "6", text)
    text = re.sub(r"\b(eine?[mn]?|une) (?=dutzend|douzaine)", "1 ", text)
    text = re.sub(r"\b(\w+?)(einhalb)\b", r"\1 komma fünf", text)
    text = re.sub(r"(?<=[a-zß])(?=fuß|zoll|meilen|meilig)", " ", text).replace(
        "quadrat ", "quadrat"
    )
    # text2num would multiply by scale words, and read the French unit "mille" as 1000.
    parts = re.split(r"(\b(?:milli|billi|milles\b)\w*|-(?=[a-zß]*(?:fuß|zoll|meile)))", text)
    parts[::2] = (alpha2digit(part, language, 0) for part in parts[::2])
    return "".join(parts)


def parse_amounts(text: str, language: str) -> list[tuple[Decimal, str]]:
    """Returns each value, as a reader of `language` understands it, and the text after it."""
    group = "[. ]" if language == "de" else " "
    number = rf"(?<![\d.,])([$£€]?)(\d{{1,3}}(?:{group}\d{{3}})+|\d+)(?:,(\d+))?(?![.,]?\d)"
    amounts = []
    for match in re.finditer(number, text):
        value = Decimal(f"{re.sub(r'\D', '', match[2])}.{match[3] or 0}")
        rest = text[match.end() :].lstrip(" -")
        for name, scale in TARGET_SCALES.items():
            if word := re.match(name, rest):
                value, rest = value * scale, rest[word.end() :]
        amounts.append((value, match[1] + re.sub(r"^[ -]*(de |d['’])?", "", rest)))
    return amounts


def parse_times(text: str) -> set[tuple[int, int]]:
    times = set()
    minutes = r"([0-5]\d\b(?![.,]\d| ?(?:°|mph|meil)))?"  # not the start of another quantity
    clock = rf"\b(\d\d?)(?:[:.](\d\d)\b| ?(?:uhr|heures?|h)(?![a-z]) ?{minutes})"
    for hour, minute, spaced_minute in re.findall(clock, text):
        times.add((int(hour) % 24, int(minute or spaced_minute or 0)))
    times |= {(int(hour) - 1 or 12, 30) for hour in re.findall(r"halb (\d+)", text)}
    if re.search(r"mittag|midi\b", text):
        times.add((12, 0))
    if re.search(r"mitternacht|minuit", text):
        times.add((0, 0))
    return times


def is_preserved(quantity: Quantity, translation: str, language: str) -> bool:
    text = convert_words(translation, language)
    amounts = parse_amounts(text, language)
    has_values = all(
        any(value == expected and re.match(quantity.unit, rest) for value, rest in amounts)
        for expected in quantity.values
    )
    return (
        has_values and set(quantity.times) <= parse_times(text) and quantity.literal in translation
    )


def find_changed(case: Case, translation: str, language: str) -> list[str]:
    """Returns the generator name of each quantity that `translation` lacks or has changed."""
    return [
        name
        for name, quantity in case.quantities.items()
        if not is_preserved(quantity, translation, language)
    ]
