"""Columns of strings: generated formats, real columns, and near misses of each.

Each has a pattern, written as loosely as a person would. A near miss is a value with one mutation that the pattern rejects.
The patterns of the real columns are model-labelled.
"""

import base64
import csv
import datetime
import json
import random
import re
import string
import uuid
from collections.abc import Callable
from pathlib import Path

Draw = Callable[[random.Random], str]
DIGITS, UPPER, LOWER, HEX = string.digits, string.ascii_uppercase, string.ascii_lowercase, "0123456789abcdef"
CYRILLIC, GREEK = ("".join(map(chr, range(first, last + 1))) for first, last in [(0x430, 0x44F), (0x3B1, 0x3C9)])
HAN = "".join(map(chr, range(0x4E00, 0x5E00)))


def draw_run(r: random.Random, symbols: str, min_count: int, max_count: int = 0) -> str:
    return "".join(r.choices(symbols, k=r.randint(min_count, max_count or min_count)))


def draw_number(r: random.Random, limit: int) -> str:
    return str(int(limit ** r.random()))


def draw_optional(r: random.Random, text: str) -> str:
    return r.choice(["", "", text])


def draw_choice(r: random.Random, words: str) -> str:
    return r.choice(words.split())


def draw_word(r: random.Random) -> str:
    """Letters as uneven as those of English, and a length with a tail."""
    length = 2 + int(r.gammavariate(3, 1.3))
    return "".join(r.choices("etaoinshrdlcumwfgypbvkjxqz", [0.85**rank for rank in range(26)], k=length))


def draw_timestamp(r: random.Random, layout: str) -> str:
    return (datetime.datetime(2015, 1, 1) + datetime.timedelta(seconds=r.uniform(0, 3e8))).strftime(layout)


def draw_phone_number(r: random.Random) -> str:
    return r.choice(["({}) {}-{}", "{}-{}-{}"]).format(
        r.randint(200, 999), draw_run(r, DIGITS, 3), draw_run(r, DIGITS, 4)
    )


def draw_joined(r: random.Random, separator: str, draw: Draw, min_count: int, max_count: int) -> str:
    return separator.join(draw(r) for _ in range(r.randint(min_count, max_count)))


COMMON_FORMATS: dict[str, tuple[Draw, str]] = {
    "uuid": (
        lambda r: str(uuid.UUID(int=r.getrandbits(128), version=4)),
        r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}",
    ),
    "md5": (lambda r: draw_run(r, HEX, 32), r"[0-9a-f]{32}"),
    "zip": (lambda r: draw_run(r, DIGITS, 5) + draw_optional(r, "-" + draw_run(r, DIGITS, 4)), r"\d{5}(-\d{4})?"),
    "ipv4": (lambda r: ".".join(str(r.randrange(256)) for _ in range(4)), r"\d{1,3}(\.\d{1,3}){3}"),
    "latitude": (lambda r: f"{r.uniform(-90, 90):.{r.randint(3, 8)}f}", r"-?\d{1,2}\.\d+"),
    "block": (lambda r: f"blk_{r.randrange(-(2**63), 2**63)}", r"blk_-?\d{15,19}"),
    "date": (lambda r: f"{r.randint(1990, 2025)}-{r.randint(1, 12):02}-{r.randint(1, 28):02}", r"\d{4}-\d\d-\d\d"),
    "version": (
        lambda r: ".".join(draw_number(r, 40) for _ in range(3)) + draw_optional(r, "-rc" + draw_number(r, 9)),
        r"\d+\.\d+\.\d+(-rc\d+)?",
    ),
    "plate": (
        lambda r: f"{draw_run(r, UPPER, 1, 3)}-{draw_run(r, UPPER, 1, 2)} {draw_run(r, DIGITS, 1, 4)}",
        r"[A-Z]{1,3}-[A-Z]{1,2} \d{1,4}",
    ),
    "colour": (lambda r: "#" + draw_run(r, HEX, r.choice([3, 6])), r"#([0-9a-f]{3}){1,2}"),
    "list": (
        lambda r: draw_joined(r, ";", lambda r: f"{draw_run(r, LOWER, 1, 6)}={draw_number(r, 9999)}", 1, 6),
        r"[a-z]+=\d+(;[a-z]+=\d+)*",
    ),
    "request": (
        lambda r: f"{draw_choice(r, 'GET POST PUT')} /v{r.randint(1, 3)}/{draw_run(r, LOWER, 3, 9)}",
        r"(GET|POST|PUT) /v\d/[a-z]+",
    ),
}

TUNING: dict[str, tuple[Draw, str]] = {
    "timestamp": (lambda r: draw_timestamp(r, "%Y-%m-%dT%H:%M:%SZ"), r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ"),
    "mac": (lambda r: ":".join(draw_run(r, HEX, 2).upper() for _ in range(6)), r"[0-9A-F]{2}(:[0-9A-F]{2}){5}"),
    "email": (
        lambda r: (
            f"{draw_word(r)}{draw_optional(r, '.' + draw_word(r))}{draw_optional(r, draw_number(r, 99))}@{draw_word(r)}.{draw_choice(r, 'com org net io')}"
        ),
        r"[a-z0-9.]+@[a-z]+\.(com|org|net|io)",
    ),
    "phone": (draw_phone_number, r"(\(\d{3}\) |\d{3}-)\d{3}-\d{4}"),
    "price": (lambda r: f"${r.lognormvariate(6, 2):,.2f}", r"\$\d{1,3}(,\d{3})*\.\d\d"),
    "path": (
        lambda r: f"/{draw_joined(r, '/', draw_word, 1, 5)}.{draw_choice(r, 'txt csv json py')}",
        r"(/[a-z]+)+\.(txt|csv|json|py)",
    ),
    "russian": (
        lambda r: f"{draw_run(r, CYRILLIC, 3, 9).title()} {draw_run(r, CYRILLIC, 1).upper()}.",
        r"[\u0410-\u042f][\u0430-\u044f]+ [\u0410-\u042f]\.",
    ),
    "ticket": (
        lambda r: r.choice(
            [f"INV-{draw_run(r, DIGITS, 6)}", f"PO-{draw_run(r, DIGITS, 4)}", f"RMA{draw_run(r, UPPER, 2)}"]
        ),
        r"INV-\d{6}|PO-\d{4}|RMA[A-Z]{2}",
    ),
    "postcode": (
        lambda r: f"{draw_run(r, UPPER, 1, 2)}{draw_number(r, 99)} {draw_run(r, DIGITS, 1)}{draw_run(r, UPPER, 2)}",
        r"[A-Z]{1,2}\d{1,2} \d[A-Z]{2}",
    ),
    "url": (
        lambda r: (
            f"{draw_choice(r, 'http https')}://{draw_optional(r, 'www.')}{draw_word(r)}.{draw_choice(r, 'com org')}/"
            + draw_joined(r, "/", draw_word, 0, 3)
            + draw_optional(r, "?id=" + draw_number(r, 9999))
        ),
        r"https?://(www\.)?[a-z]+\.(com|org)/[a-z/]*(\?id=\d+)?",
    ),
}

HELD_OUT: dict[str, tuple[Draw, str]] = {
    "clock": (lambda r: draw_timestamp(r, "%I:%M %p").lstrip("0"), r"\d{1,2}:\d\d [AP]M"),
    "log time": (lambda r: draw_timestamp(r, "%d/%b/%Y:%H:%M:%S +0000"), r"\d\d/[A-Z][a-z]{2}/\d{4}(:\d\d){3} \+0000"),
    "scientific": (lambda r: f"{r.gauss(0, 1) * 10 ** r.randint(-12, 12):.3e}", r"-?\d\.\d{3}e[+-]\d\d"),
    "base64": (lambda r: base64.b64encode(r.randbytes(16)).decode(), r"[A-Za-z0-9+/]{22}=="),
    "iban": (
        lambda r: r.choice(
            [
                f"DE{draw_run(r, DIGITS, 20)}",
                f"NL{draw_run(r, DIGITS, 2)}{draw_run(r, UPPER, 4)}{draw_run(r, DIGITS, 10)}",
            ]
        ),
        r"DE\d{20}|NL\d\d[A-Z]{4}\d{10}",
    ),
    "subnet": (
        lambda r: f"10.{r.randrange(256)}.{r.randrange(256)}.0/{r.randint(16, 28)}",
        r"10(\.\d{1,3}){2}\.0/\d\d",
    ),
    "duration": (
        lambda r: (
            draw_optional(r, f"{r.randint(1, 23)}h") + draw_optional(r, f"{r.randint(1, 59)}m") + f"{r.randint(0, 59)}s"
        ),
        r"(\d+h)?(\d+m)?\d+s",
    ),
    "tags": (lambda r: f"[{draw_joined(r, ', ', draw_word, 1, 5)}]", r"\[[a-z]+(, [a-z]+)*\]"),
    "greek code": (lambda r: f"{draw_run(r, GREEK, 3)}-{draw_run(r, DIGITS, 4)}", r"[\u03b1-\u03c9]{3}-\d{4}"),
    "chinese": (lambda r: f"{draw_run(r, HAN, 2, 3)}路{draw_number(r, 999)}号", r"[\u4e00-\u9fff]+路\d+号"),
}

# From the Vega datasets: the file, the column and its pattern.
REAL_TUNING = {
    "airport latitude": ("airports.csv", "latitude", r"-?\d{1,2}\.\d+"),
    "airport code": ("airports.csv", "iata", r"[A-Z0-9]{3,4}"),
    "flight time": ("flights-5k.json", "date", r"\d{4}/\d\d/\d\d \d\d:\d\d"),
    "release date": ("movies.json", "Release Date", r"[A-Z][a-z]{2} \d\d \d{4}"),
    "earthquake id": ("earthquakes.json", "ids", r"(,[a-z]{2}[a-z0-9]{6,12})+,"),
    "city": ("zipcodes.csv", "city", r"[A-Z][A-Za-z]*( [A-Za-z]+)*"),
}
REAL_HELD_OUT = {
    "zip code": ("zipcodes.csv", "zip_code", r"\d{5}"),
    "longitude": ("zipcodes.csv", "longitude", r"-?\d{1,3}\.\d+"),
    "stock date": ("stocks.csv", "date", r"[A-Z][a-z]{2} \d{1,2} \d{4}"),
    "index close": ("sp500-2000.csv", "close", r"\d{3,4}\.\d{6}"),
    "hour": ("seattle-weather-hourly-normals.csv", "date", r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d"),
    "earthquake url": (
        "earthquakes.json",
        "url",
        r"https://earthquake\.usgs\.gov/earthquakes/eventpage/[a-z]{2}[a-z0-9]{6,12}",
    ),
}


def read_real_column(path: Path, column: str) -> list[str]:
    """The values of a column, without the missing ones."""
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file)) if path.suffix == ".csv" else json.load(file)
    if isinstance(rows, dict):
        rows = [feature["properties"] for feature in rows["features"]]
    return [str(row[column]) for row in rows if row[column]]


def generate_near_misses(r: random.Random, values: list[str], pattern: str) -> list[str]:
    """The values with a character dropped or added, cut short or with their end repeated, if that spoils them."""
    symbols = sorted(set("".join(values)))

    def mutate_value(value: str) -> str:
        at = r.randrange(len(value))
        head, tail = value[:at], value[at:]
        return r.choice([head + tail[1:], head + r.choice(symbols) + tail, head + tail[0], value + tail])

    return [text for text in map(mutate_value, values) if not re.fullmatch(pattern, text)]
