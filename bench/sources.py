"""Sources of labelled words, for `calibration.py`.

Each takes a random generator, fixes a language with it, and gives a function that draws a word and its label.
The verdict was designed on `TUNING`. `UNSEEN` was run only afterwards.
"""

import datetime
import ipaddress
import re
import string
import zlib
from collections.abc import Callable
from random import Random

Draw = Callable[[], tuple[str, bool]]
Source = Callable[[Random], Draw]
Words = Callable[[], str]
Test = Callable[[str], object]

DIGITS, LETTERS = string.digits, string.ascii_lowercase


def draw_text(rng: Random, symbols: str, min_length: int, max_length: int) -> str:
    return "".join(rng.choices(symbols, k=rng.randint(min_length, max_length)))


def edit_word(rng: Random, word: str, symbols: str) -> str:
    """With one symbol inserted, replaced or deleted."""
    index = rng.randint(0, len(word))
    return word[:index] + rng.choice(["", rng.choice(symbols), rng.choice(symbols)]) + word[index + rng.randint(0, 1) :]


def label_words(words: Words, test: Test) -> Draw:
    def draw() -> tuple[str, bool]:
        word = words()
        return word, bool(test(word))

    return draw


def create_uniform_draw(rng: Random, symbols: str, min_length: int, max_length: int, test: Test) -> Draw:
    return label_words(lambda: draw_text(rng, symbols, min_length, max_length), test)


def create_near_miss_draw(rng: Random, valid: Words, symbols: str, test: Test) -> Draw:
    return label_words(lambda: valid() if rng.random() < 0.4 else edit_word(rng, valid(), symbols), test)


def mix_with_random_words(rng: Random, fraction: float, words: Words, test: Test) -> Draw:
    return label_words(lambda: words() if rng.random() < fraction else draw_text(rng, LETTERS + DIGITS, 3, 12), test)


def generate_language(rng: Random, states: int, symbols: str) -> Test:
    """Every state is in reach, and half of them accept."""
    table = [{symbol: rng.randrange(states) for symbol in symbols} for _ in range(states)]
    for state, row in enumerate(table):
        row[rng.choice(symbols)] = (state + 1) % states
    accepting = set(rng.sample(range(states), states // 2))

    def is_accepted(word: str) -> bool:
        state = 0
        for symbol in word:
            state = table[state][symbol]
        return state in accepting

    return is_accepted


def generate_system(rng: Random, states: int, symbols: str) -> tuple[Words, Test]:
    """The runs of a system whose states allow a few symbols each, and a test for them."""
    table = [{s: rng.randrange(states) for s in rng.sample(symbols, rng.randint(1, 3))} for _ in range(states)]
    for state, row in enumerate(table):
        row[rng.choice(symbols)] = (state + 1) % states
    final = set(rng.sample(range(states), max(1, states // 3)))

    def draw_run() -> str:
        state, word = 0, ""
        while state not in final or rng.random() > 0.3:
            symbol, state = rng.choice(list(table[state].items()))
            word += symbol
        return word

    def is_accepted(word: str) -> bool:
        state = 0
        for symbol in word:
            if symbol not in table[state]:
                return False
            state = table[state][symbol]
        return state in final

    return draw_run, is_accepted


def create_automaton_source(states: tuple[int, int], symbols: str, max_length: int) -> Source:
    return lambda rng: create_uniform_draw(
        rng, symbols, 1, max_length, generate_language(rng, rng.randint(*states), symbols)
    )


def create_system_source(states: tuple[int, int], symbols: str) -> Source:
    def create_draw(rng: Random) -> Draw:
        run, test = generate_system(rng, rng.randint(*states), symbols)
        return create_near_miss_draw(rng, run, symbols, test)

    return create_draw


def add_label_noise(source: Source, fraction: float) -> Source:
    def create_noisy_draw(rng: Random) -> Draw:
        draw = source(rng)

        def draw_noisy() -> tuple[str, bool]:
            word, label = draw()
            return word, label != (rng.random() < fraction)

        return draw_noisy

    return create_noisy_draw


def add_repeats(source: Source, skew: float) -> Source:
    """Words from a pool, by Zipf's law."""

    def create_pooled_draw(rng: Random) -> Draw:
        draw = source(rng)
        pool = [draw() for _ in range(2000)]
        weights = [rank**-skew for rank in range(1, len(pool) + 1)]
        return iter(rng.choices(pool, weights, k=20_000)).__next__

    return create_pooled_draw


def is_hash_multiple(word: str, one_in: int) -> bool:
    return zlib.crc32(word.encode()) % 1009 % one_in == 0


def create_rare_factor_draw(rng: Random) -> Draw:
    factor = draw_text(rng, "abc", 4, 4)
    return create_uniform_draw(rng, "abc", 4, 16, lambda word: factor in word)


def create_codes_with_random_words_draw(rng: Random) -> Draw:
    return mix_with_random_words(
        rng, 0.3, lambda: "ID-" + draw_text(rng, DIGITS, 3, 5), re.compile(r"ID-\d+").fullmatch
    )


def create_checksum_with_random_words_draw(rng: Random) -> Draw:
    modulus = rng.choice([2, 3, 7])

    def is_valid(word: str) -> bool:
        return word.startswith("ORDER-") and is_hash_multiple(word, modulus)

    return mix_with_random_words(
        rng, rng.choice([0.2, 0.5, 0.8]), lambda: "ORDER-" + draw_text(rng, DIGITS, 6, 6), is_valid
    )


def create_patternless_region_draw(rng: Random) -> Draw:
    prefix, end = draw_text(rng, "ab", 2, 3), rng.choice(["never", "aab"])
    return create_uniform_draw(
        rng, "ab", 8, 16, lambda word: is_hash_multiple(word, 2) if word.startswith(prefix) else word.endswith(end)
    )


def create_brackets_draw(rng: Random) -> Draw:
    def draw_nested(pairs: int) -> str:
        inside = rng.randrange(pairs) if pairs else 0
        return f"({draw_nested(inside)}){draw_nested(pairs - 1 - inside)}" if pairs else ""

    def is_balanced(word: str) -> bool:
        while "()" in word:
            word = word.replace("()", "")
        return not word

    def draw_swapped() -> str:
        word = list(draw_nested(rng.randint(2, max_length)))
        for _ in range(rng.randint(0, 3)):
            word.insert(rng.randrange(len(word)), word.pop(rng.randrange(len(word))))
        return "".join(word)

    max_length = rng.choice([6, 12, 20])
    return label_words(draw_swapped, is_balanced)


def create_runs_positive_only_draw(rng: Random) -> Draw:
    return label_words(*generate_system(rng, rng.randint(5, 40), LETTERS[:12]))


def create_luhn_draw(rng: Random) -> Draw:
    def is_valid(word: str) -> bool:
        return sum(sum(divmod(int(digit) * (1 + index % 2), 10)) for index, digit in enumerate(word[::-1])) % 10 == 0

    def draw_number() -> str:
        start = "4929" + draw_text(rng, DIGITS, 4, 4)
        return next(start + digit for digit in DIGITS if is_valid(start + digit))

    return create_near_miss_draw(rng, draw_number, DIGITS, lambda word: len(word) == 9 and is_valid(word))


def create_palindromes_draw(rng: Random) -> Draw:
    def draw_palindrome() -> str:
        half = draw_text(rng, "ab", 1, max_length)
        return half + half[::-1]

    max_length = rng.choice([4, 6, 9])
    return create_near_miss_draw(rng, draw_palindrome, "ab", lambda word: word == word[::-1])


def create_majority_draw(rng: Random) -> Draw:
    return create_uniform_draw(rng, "ab", 1, rng.choice([9, 15, 30]), lambda word: 2 * word.count("a") > len(word))


def create_parse_test(parse: Callable[[str], object]) -> Test:
    def is_accepted(word: str) -> bool:
        try:
            parse(word)
        except ValueError:
            return False
        return True

    return is_accepted


def create_dates_draw(rng: Random) -> Draw:
    def draw_date() -> str:
        return str(datetime.date(2015, 1, 1) + datetime.timedelta(rng.randrange(3650)))

    return create_near_miss_draw(rng, draw_date, DIGITS + "-", create_parse_test(datetime.date.fromisoformat))


def create_addresses_draw(rng: Random) -> Draw:
    def draw_address() -> str:
        return "10.0." + ".".join(str(rng.randrange(256)) for _ in range(2))

    return create_near_miss_draw(rng, draw_address, DIGITS + ".", create_parse_test(ipaddress.IPv4Address))


def create_mail_draw(rng: Random) -> Draw:
    def draw_address() -> str:
        return "{}@{}.{}".format(*(draw_text(rng, "abcde", 1, 4) for _ in range(3)))

    return create_near_miss_draw(rng, draw_address, "abcde@@..", re.compile(r"\w+@\w+\.\w+").fullmatch)


def create_multiples_draw(rng: Random) -> Draw:
    divisor = rng.choice([3, 4, 5, 6, 7])
    return create_uniform_draw(rng, DIGITS, 1, 6, lambda word: int(word) % divisor == 0)


def create_rare_violations_draw(rng: Random) -> Draw:
    return create_uniform_draw(rng, "abcdef", 3, rng.choice([6, 10, 14]), lambda word: not re.search("ab+c|ffa", word))


def create_late_symbol_draw(rng: Random) -> Draw:
    offset = rng.randint(2, 5)
    return create_uniform_draw(rng, "ab", 6, 18, lambda word: word[-offset] == "a")


def create_runs_with_exceptions_draw(rng: Random) -> Draw:
    """Runs that hold one symbol are also judged by something that the words do not show."""
    run, test = generate_system(rng, rng.randint(5, 12), LETTERS[:8])
    marker = rng.choice(LETTERS[:8])
    return mix_with_random_words(
        rng, 0.7, run, lambda word: test(word) and not (marker in word and is_hash_multiple(word, 4))
    )


def create_keywords_draw(rng: Random) -> Draw:
    known = [draw_text(rng, LETTERS, 3, 8) for _ in range(rng.choice([10, 60, 300]))]
    return mix_with_random_words(rng, 0.5, lambda: rng.choice(known), lambda word: word in known)


def create_serials_positive_only_draw(rng: Random) -> Draw:
    digits = rng.randint(3, 8)
    return lambda: (f"{draw_text(rng, 'ABC', 2, 2)}-{draw_text(rng, '0123456789abcdef', digits, digits)}", True)


# Each source, and the options that it is learned with.
TUNING: dict[str, tuple[Source, list[str]]] = {
    "small automata": (create_automaton_source((3, 12), "ab", 16), []),
    "sparse automata": (create_automaton_source((16, 40), "ab", 16), []),
    "26 symbols": (create_automaton_source((2, 4), LETTERS, 6), []),
    "a rare factor": (create_rare_factor_draw, []),
    "codes among junk": (create_codes_with_random_words_draw, []),
    "a checksum among junk": (create_checksum_with_random_words_draw, []),
    "a region with no pattern": (create_patternless_region_draw, []),
    "balanced brackets": (create_brackets_draw, []),
    "3% wrong labels": (add_label_noise(create_automaton_source((3, 6), "ab", 20), 0.03), ["--conflicts", "majority"]),
    "3% wrong labels, --noise": (add_label_noise(create_automaton_source((3, 10), "ab", 20), 0.03), ["--noise"]),
    "repeated words": (add_repeats(create_automaton_source((4, 30), "ab", 16), 1.1), []),
    "runs and near misses": (create_system_source((5, 25), LETTERS[:10]), []),
    "runs alone": (create_runs_positive_only_draw, []),
}
UNSEEN: dict[str, tuple[Source, list[str]]] = {
    "Luhn's checksum": (create_luhn_draw, []),
    "palindromes": (create_palindromes_draw, []),
    "more a than b": (create_majority_draw, []),
    "dates": (create_dates_draw, []),
    "IPv4 addresses": (create_addresses_draw, []),
    "mail addresses": (create_mail_draw, []),
    "decimal multiples": (create_multiples_draw, []),
    "rare violations": (create_rare_violations_draw, []),
    "a symbol near the end": (create_late_symbol_draw, []),
    "runs with exceptions": (create_runs_with_exceptions_draw, []),
    "keywords among junk": (create_keywords_draw, []),
    "serial numbers alone": (create_serials_positive_only_draw, []),
    "runs over 52 symbols": (create_system_source((5, 20), string.ascii_letters), []),
    "repeated runs, 1% wrong": (
        add_label_noise(add_repeats(create_system_source((4, 10), "abcdef"), 0.8), 0.01),
        ["--conflicts", "majority"],
    ),
    "5 symbols, by edsm": (create_automaton_source((3, 10), "abcde", 8), ["--algorithm", "edsm"]),
    "3 symbols, by rpni": (create_automaton_source((3, 10), "abc", 9), ["--algorithm", "rpni"]),
}
