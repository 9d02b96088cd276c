"""Real validators, and strings near their languages. With a name, this is a membership teacher for one."""

import base64
import contextlib
import ctypes
import datetime
import decimal
import fractions
import importlib
import ipaddress
import json
import random
import socket
import string
import sys
import tomllib
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field

ASCII = [chr(code) for code in range(32, 127)]


@dataclass(frozen=True)
class Validator:
    """A parser that raises on bad text, the examples that the learner gets, and a grammar of strings.

    The grammar knows the layout of the format, and need not keep to its limits.
    """

    parse: Callable[[str], object]
    examples: list[str]
    valid: Callable[[random.Random], str]
    keywords: list[str] = field(default_factory=list)

    def accepts(self, text: str) -> bool:
        try:
            self.parse(text)
        except (ValueError, ArithmeticError, OSError):
            return False
        return True

    def mutate_word(self, count: int) -> list[str]:
        """Distinct strings of the grammar: as they are, spliced, or after up to three edits.

        They owe nothing to the learner's tests.
        """
        rng = random.Random(0)
        texts: dict[str, None] = {}
        while len(texts) < count:
            text = self.valid(rng)
            if rng.random() < 0.2:
                other = self.valid(rng)
                text = text[: rng.randint(0, len(text))] + other[rng.randint(0, len(other)) :]
            for _ in range(rng.choice([0, 0, 1, 1, 2, 3])):
                at = rng.randint(0, len(text))
                new = rng.choice(["", rng.choice(ASCII), *rng.choices(self.valid(rng) or "0", k=2)])
                text = text[:at] + new + text[at + rng.randrange(2) :]
            texts[text] = None
        return list(texts)


def parse_json_number(text: str) -> None:
    if type(json.loads(text, parse_constant=str)) not in (int, float):
        raise ValueError(text)


def parse_version(text: str) -> None:
    """Semantic Versioning 2.0.0."""
    rest, plus, build = text.partition("+")
    core, dash, release = rest.partition("-")
    numbers, tags = core.split("."), release.split(".") if dash else []
    allowed = set(string.ascii_letters + string.digits + "-")
    if (
        len(numbers) != 3
        or not all(number.isdigit() for number in numbers)
        or not all(part and set(part) <= allowed for part in tags + (build.split(".") if plus else []))
        or any(part.isdigit() and part != str(int(part)) for part in numbers + tags)
    ):
        raise ValueError(text)


LIBC = ctypes.CDLL(None)


def parse_strtod(text: str) -> None:
    """C's `strtod`, which must read all of the text."""
    buffer, end = ctypes.create_string_buffer(text.encode()), ctypes.c_void_p()
    LIBC.strtod(buffer, ctypes.byref(end))
    if not text or end.value != ctypes.addressof(buffer) + len(text):
        raise ValueError(text)


def parse_package_version(text: str) -> None:
    importlib.import_module("packaging.version").Version(text)


def parse_toml_number(text: str) -> None:
    if type(tomllib.loads(f"x = {text}")["x"]) not in (int, float):
        raise ValueError(text)


def draw_run(rng: random.Random, characters: str, longest: int = 3) -> str:
    return "".join(rng.choices(characters, k=rng.randint(1, longest)))


def draw_natural(rng: random.Random) -> str:
    return str(int(draw_run(rng, string.digits)))


def draw_optional(rng: random.Random, *texts: str) -> str:
    return rng.choice(["", rng.choice(texts)])


def draw_unsigned_float(rng: random.Random) -> str:
    if rng.random() < 0.2:
        return "".join(rng.choice([letter, letter.upper()]) for letter in rng.choice(["inf", "infinity", "nan"]))
    a, b, c = ("_".join(draw_run(rng, string.digits) for _ in range(rng.randint(1, 2))) for _ in range(3))
    return rng.choice([a, f"{a}.", f".{b}", f"{a}.{b}"]) + draw_optional(rng, f"e{c}", f"E-{c}", f"e+{c}")


def draw_float(rng: random.Random) -> str:
    return (
        draw_optional(rng, "", " ")
        + draw_optional(rng, "+", "-")
        + draw_unsigned_float(rng)
        + draw_optional(rng, "", " ")
    )


def draw_ipv4(rng: random.Random) -> str:
    return ".".join(str(rng.randrange(rng.choice([10, 100, 256, 256]))) for _ in range(4))


def draw_json_number(rng: random.Random) -> str:
    exponent = rng.choice("eE") + draw_optional(rng, "+", "-") + draw_run(rng, string.digits)
    return (
        draw_optional(rng, "-")
        + draw_natural(rng)
        + draw_optional(rng, "." + draw_run(rng, string.digits))
        + draw_optional(rng, exponent)
    )


def draw_version(rng: random.Random) -> str:
    def draw_tags() -> str:
        word = (
            draw_optional(rng, "0", "00", "7")
            + draw_run(rng, string.ascii_letters + "---")
            + draw_optional(rng, draw_natural(rng))
        )
        return ".".join(rng.choice([draw_natural(rng), word]) for _ in range(rng.randint(1, 3)))

    return (
        ".".join(draw_natural(rng) for _ in range(3))
        + draw_optional(rng, "-" + draw_tags())
        + draw_optional(rng, "+" + draw_tags())
    )


def draw_complex(rng: random.Random) -> str:
    real, imaginary = draw_unsigned_float(rng), draw_optional(rng, draw_unsigned_float(rng)) + rng.choice("jJ")
    text = draw_optional(rng, "+", "-") + rng.choice([real, imaginary, real + rng.choice("+-") + imaginary])
    return rng.choice([text, text, f"({text})", f" ( {text} ) "])


def draw_time(rng: random.Random) -> str:
    return ":".join(str(rng.randrange(bound)).zfill(rng.randint(1, 2)) for bound in (24, 60, 60))


def draw_ipv6(rng: random.Random) -> str:
    groups = [draw_run(rng, string.hexdigits, 4) for _ in range(8)]
    if rng.random() < 0.2:
        groups[6:] = [draw_ipv4(rng)]
    start, end = sorted(rng.sample(range(len(groups) + 1), 2))
    return rng.choice([":".join(groups), ":".join(groups[:start]) + "::" + ":".join(groups[end:])])


def randomize_case(rng: random.Random, *words: str) -> str:
    word = rng.choice(words)
    return rng.choice([word, word, word.upper(), "".join(rng.choice([letter, letter.upper()]) for letter in word)])


def draw_strtod(rng: random.Random) -> str:
    def draw_digits(prefix: str, digits: str, mark: str) -> str:
        a, b = draw_run(rng, digits), draw_run(rng, digits)
        exponent = randomize_case(rng, mark) + draw_optional(rng, "+", "-") + draw_run(rng, string.digits)
        return (
            randomize_case(rng, prefix) + rng.choice([a, f"{a}.", f".{b}", f"{a}.{b}"]) + draw_optional(rng, exponent)
        )

    payload = "(" + draw_optional(rng, draw_run(rng, string.ascii_letters + string.digits + "_")) + ")"
    special = rng.choice(
        [randomize_case(rng, "inf", "infinity"), randomize_case(rng, "nan") + draw_optional(rng, payload)]
    )
    body = rng.choice([draw_digits("", string.digits, "e"), draw_digits("0x", string.hexdigits, "p"), special])
    return draw_optional(rng, "", " ") + draw_optional(rng, "+", "-") + body


def draw_network(rng: random.Random) -> str:
    length = rng.choice([8, 16, 24, rng.randint(0, 32), rng.randint(0, 32)])
    host = (1 << 32 - length) - 1
    address = rng.getrandbits(32) & (~host if rng.random() < 0.8 else ~(host >> rng.randint(1, 8)))
    mask = rng.choice([length, length, length, ipaddress.IPv4Address(host ^ 0xFFFFFFFF), ipaddress.IPv4Address(host)])
    return str(ipaddress.IPv4Address(address)) + ("" if rng.random() < 0.1 else f"/{mask}")


def draw_inet_aton(rng: random.Random) -> str:
    def draw_part(bits: int) -> str:
        number = rng.getrandbits(rng.choice([3, 8, bits, bits + 1]))
        return rng.choice([f"{number}", f"{number}", f"0{number:o}", randomize_case(rng, f"0x{number:x}")])

    dots = rng.choice([0, 1, 2, 3, 3, 3])
    return "".join(draw_part(8) + "." for _ in range(dots)) + draw_part(32 - 8 * dots)


def draw_date(rng: random.Random) -> str:
    year, dash = f"{rng.choice([rng.randint(1900, 2100), rng.randint(0, 9999)]):04}", rng.choice(["-", "-", ""])
    day = f"{rng.randint(1, 12):02}{dash}{rng.randint(1, 31):02}"
    return (
        year + dash + rng.choice([day, f"W{rng.randint(1, 53):02}" + draw_optional(rng, f"{dash}{rng.randint(1, 7)}")])
    )


RELEASES = ["a", "b", "c", "rc", "alpha", "beta", "pre", "preview"]


def draw_package_version(rng: random.Random) -> str:
    def draw_tag(*words: str) -> str:
        return (
            draw_optional(rng, *".-_")
            + randomize_case(rng, *words)
            + draw_optional(rng, draw_optional(rng, *".-_") + draw_natural(rng))
        )

    release = ".".join(draw_natural(rng) for _ in range(rng.randint(1, 4)))
    local = rng.choice(".-_").join(draw_run(rng, "abcXYZ019") for _ in range(rng.randint(1, 3)))
    tags = (
        draw_optional(rng, draw_tag(*RELEASES))
        + draw_optional(rng, draw_tag("post", "rev", "r"), "-" + draw_natural(rng))
        + draw_optional(rng, draw_tag("dev"))
    )
    return (
        draw_optional(rng, "", "v")
        + draw_optional(rng, "", draw_natural(rng) + "!")
        + release
        + tags
        + draw_optional(rng, "", "+" + local)
    )


def draw_uuid(rng: random.Random) -> str:
    value = uuid.UUID(int=rng.getrandbits(128))
    return rng.choice([str(value), str(value).upper(), value.hex, f"{{{value}}}", value.urn])


def draw_fraction(rng: random.Random) -> str:
    a, b = ("_".join(draw_run(rng, string.digits) for _ in range(rng.randint(1, 2))) for _ in range(2))
    body = rng.choice([f"{a}/{b}", rng.choice([a, f"{a}.", f".{b}", f"{a}.{b}"]) + draw_optional(rng, "e1", "E-2")])
    return draw_optional(rng, "", " ") + draw_optional(rng, "+", "-") + body + draw_optional(rng, "", " ")


def parse_fraction(text: str) -> None:
    """`Fraction`, but for the power that a long exponent would have it compute."""
    head, mark, exponent = text.lower().rpartition("e")
    fractions.Fraction(head + mark + exponent.translate(str.maketrans("123456789", "0" * 9)) if mark else text)


def draw_toml_number(rng: random.Random) -> str:
    digits = (
        draw_optional(rng, "+", "-") + draw_natural(rng) + draw_optional(rng, "", "_" + draw_run(rng, string.digits))
    )
    decimal = (
        digits + draw_optional(rng, "." + draw_run(rng, string.digits)) + draw_optional(rng, "", "e5", "E-07", "e+1_0")
    )
    based = rng.choice(
        ["0x" + draw_run(rng, string.hexdigits), "0o" + draw_run(rng, "01234567"), "0b" + draw_run(rng, "01")]
    )
    return rng.choice([decimal, decimal, based, draw_optional(rng, "+", "-") + rng.choice(["inf", "nan"])])


def draw_integer(rng: random.Random) -> str:
    prefix, digits = rng.choice([("", string.digits), ("0x", string.hexdigits), ("0o", "01234567"), ("0b", "01")])
    body = "_".join(draw_run(rng, digits) for _ in range(rng.randint(1, 3)))
    return (
        draw_optional(rng, "", " ")
        + draw_optional(rng, "+", "-")
        + randomize_case(rng, prefix)
        + draw_optional(rng, "", "_")
        + body
    )


def draw_month_day(rng: random.Random) -> str:
    day = str(rng.randint(1, 31)).zfill(rng.randint(1, 2))
    clock = f"{rng.randint(1, 12)}:{rng.randrange(60):02} {randomize_case(rng, 'am', 'pm')}"
    return f"{randomize_case(rng, *MONTHS)} {day} {clock}"


def draw_iso_time(rng: random.Random) -> str:
    def draw_clock_time(parts: int) -> str:
        return rng.choice([":", ":", ""]).join(f"{rng.randrange(bound):02}" for bound in (24, 60, 60)[:parts])

    parts = rng.randint(1, 3)
    fraction = draw_optional(rng, rng.choice(".,") + draw_run(rng, string.digits, 7)) if parts == 3 else ""
    return (
        draw_optional(rng, "", "T")
        + draw_clock_time(parts)
        + fraction
        + draw_optional(rng, "Z", rng.choice("+-") + draw_clock_time(rng.randint(1, 2)))
    )


def draw_hex_float(rng: random.Random) -> str:
    a, b = draw_run(rng, string.hexdigits), draw_run(rng, string.hexdigits)
    exponent = randomize_case(rng, "p") + draw_optional(rng, "+", "-") + draw_run(rng, string.digits, 2)
    number = (
        draw_optional(rng, "0x", "0X") + rng.choice([a, f"{a}.", f".{b}", f"{a}.{b}"]) + draw_optional(rng, exponent)
    )
    return (
        draw_optional(rng, "", " ")
        + draw_optional(rng, "+", "-")
        + rng.choice([number] * 4 + [randomize_case(rng, "inf", "infinity", "nan")])
    )


def parse_hex_float(text: str) -> None:
    """`float.fromhex`, with text that overflows taken as valid."""
    with contextlib.suppress(OverflowError):
        float.fromhex(text)


def draw_base64(rng: random.Random) -> str:
    return base64.b64encode(rng.randbytes(rng.randint(1, 9))).decode()


def draw_full_date(rng: random.Random) -> str:
    day, month = (str(rng.randint(1, bound)).zfill(rng.randint(1, 2)) for bound in (31, 12))
    return (
        rng.choice([f"{day}/{month}", "29/02"]) + f"/{rng.choice([rng.randint(1900, 2100), rng.randint(0, 9999)]):04}"
    )


MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]

VALIDATORS = {
    "float": Validator(float, ["1.5", "-2e10", "1_000", "infinity", "nan"], draw_float),
    "ipv4": Validator(ipaddress.IPv4Address, ["192.168.0.1", "10.0.0.255", "8.8.8.8"], draw_ipv4),
    "json-number": Validator(parse_json_number, ["0", "-1.5", "2e10"], draw_json_number),
    "semver": Validator(parse_version, ["1.2.3", "1.0.0-alpha.1", "2.0.0+build.5"], draw_version),
    "complex": Validator(complex, ["1+2j", "(-1.5e3-j)", "infinity", "nanj"], draw_complex),
    "time": Validator(lambda text: datetime.datetime.strptime(text, "%H:%M:%S"), ["12:30:45"], draw_time),
    "ipv6": Validator(ipaddress.IPv6Address, ["::1", "2001:db8:0:1:2:3:4:5", "::ffff:192.0.2.1"], draw_ipv6),
    "decimal": Validator(decimal.Decimal, ["-1.5e3", "Infinity", "sNaN12"], draw_float),
    "strtod": Validator(parse_strtod, ["-1.5e3", "infinity", "nan"], draw_strtod),
    "ipv4-network": Validator(ipaddress.IPv4Network, ["192.168.1.0/24", "10.0.0.0/255.0.0.0"], draw_network),
    "inet-aton": Validator(socket.inet_aton, ["192.168.1.1", "0x7f.1"], draw_inet_aton),
    "date": Validator(datetime.date.fromisoformat, ["2024-03-15", "20240315", "2024-W11-5"], draw_date),
    "version": Validator(
        parse_package_version,
        ["1.2.3", "1!2.0rc1.post2.dev3+abc.1"],
        draw_package_version,
        [*RELEASES, "post", "rev", "dev"],
    ),
    "uuid": Validator(uuid.UUID, ["12345678-9abc-def0-1234-56789abcdef0"], draw_uuid, ["urn:", "uuid:"]),
    "fraction": Validator(parse_fraction, ["3/4", "-1.5e3"], draw_fraction),
    "toml-number": Validator(parse_toml_number, ["-1.5e3", "0x1f", "inf", "nan"], draw_toml_number),
    "integer": Validator(lambda text: int(text, 0), ["-12"], draw_integer),
    "month-day": Validator(
        lambda text: datetime.datetime.strptime(text, "%b %d %I:%M %p"),
        ["Mar 15 4:30 PM"],
        draw_month_day,
        [*MONTHS, "am"],
    ),
    "iso-time": Validator(datetime.time.fromisoformat, ["12:30:45.5+01:00", "T1230Z"], draw_iso_time),
    "hex-float": Validator(parse_hex_float, ["-0x1.8p3", "infinity", "nan"], draw_hex_float),
    "base64": Validator(lambda text: base64.b64decode(text, validate=True), ["aGVsbG8="], draw_base64),
    "full-date": Validator(lambda text: datetime.datetime.strptime(text, "%d/%m/%Y"), ["15/03/2024"], draw_full_date),
}


def main() -> None:
    validator = VALIDATORS[sys.argv[1]]
    print(json.dumps({"alphabet": ASCII, "answers": ["membership"]}), flush=True)
    for line in sys.stdin:
        print(json.dumps({"accepted": validator.accepts("".join(json.loads(line)["word"]))}), flush=True)


if __name__ == "__main__":
    main()
