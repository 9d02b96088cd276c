"""Measures `dfalearn learn` on everyday rules over real characters, optionally beside scikit-learn.

Each rule gives distinct random strings, half of them valid. The test has 1,000 further strings. scikit-learn's result
is the better of logistic regression and gradient boosting on character n-grams, chosen on the test.
"""

import json
import random
import re
import string
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import mean

import measure

Generator = Callable[[random.Random], str]
Rows = list[tuple[str, bool]]

TEST_SIZE = 1000


def build_text_generator(characters: str, min_length: int, max_length: int) -> Generator:
    return lambda rng: "".join(rng.choice(characters) for _ in range(rng.randint(min_length, max_length)))


def add_typos(generate: Generator, characters: str) -> Generator:
    """Return a generator that inserts, replaces or deletes one character in 60% of the strings of `generate`."""

    def generate_with_typo(rng: random.Random) -> str:
        text = generate(rng)
        start = rng.randrange(len(text))
        removed, inserted = rng.choice([(0, 1), (1, 1), (1, 0)])
        edited = text[:start] + rng.choice(characters) * inserted + text[start + removed :]
        return edited if rng.random() < 0.6 else text

    return generate_with_typo


def generate_number(rng: random.Random) -> str:
    whole, fraction, exponent = (build_text_generator(string.digits, 1, length)(rng) for length in (5, 4, 2))
    suffix = rng.choice(["", "", "", "", f"e{exponent}", f"e-{exponent}"])
    return rng.choice(["", "", "-", "+"]) + whole + rng.choice(["", f".{fraction}"]) + suffix


def generate_address(rng: random.Random) -> str:
    return ".".join(str(rng.randint(0, 255) if rng.random() < 5 / 6 else rng.randint(200, 400)) for _ in range(4))


def generate_time(rng: random.Random) -> str:
    return ":".join(f"{rng.randint(0, limit):02}" for limit in (29, 75, 69))


def generate_slug(rng: random.Random) -> str:
    generate_part = build_text_generator(string.ascii_lowercase + string.digits, 1, 6)
    return "-".join(generate_part(rng) for _ in range(rng.randint(1, 4)))


def generate_password(rng: random.Random) -> str:
    categories = rng.sample(
        [string.ascii_lowercase, string.ascii_uppercase, string.digits, "!#$%&*"], rng.randint(2, 4)
    )
    return "".join(rng.choice(rng.choice(categories)) for _ in range(rng.randint(5, 14)))


def has_shallow_brackets(text: str) -> bool:
    depths = [text.count("(", 0, end) - text.count(")", 0, end) for end in range(len(text) + 1)]
    return depths[-1] == 0 and all(0 <= depth <= 3 for depth in depths)


def build_checksum(weights: list[int], modulus: int) -> Callable[[str], object]:
    return lambda text: sum(int(digit) * weight for digit, weight in zip(text, weights, strict=True)) % modulus == 0


# The learner was developed on the first six.
RULES: dict[str, tuple[Generator, Callable[[str], object]]] = {
    "EAN-13": (build_text_generator(string.digits, 13, 13), build_checksum([1, 3] * 6 + [1], 10)),
    "Decimal number": (add_typos(generate_number, ".e-+1x"), re.compile(r"[+-]?\d+(\.\d+)?(e-?\d+)?").fullmatch),
    "IPv4 address": (generate_address, lambda text: all(int(part) < 256 for part in text.split("."))),
    "Closed quotes, with escapes": (
        build_text_generator('abcdefgh  ""\\', 8, 24),
        re.compile(r'([^"]|"([^"\\]|\\.)*")*').fullmatch,
    ),
    "Two digits, no three capitals in a row": (generate_password, re.compile(r"(?!.*[A-Z]{3})(.*\d){2}").match),
    "Even count of a, and bc": (
        build_text_generator("abcdef", 15, 30),
        lambda text: text.count("a") % 2 == 0 and "bc" in text,
    ),
    "ISBN-10": (build_text_generator(string.digits, 10, 10), build_checksum(list(range(10, 0, -1)), 11)),
    "Time of day": (generate_time, re.compile(r"([01]\d|2[0-3]):[0-5]\d:[0-5]\d").fullmatch),
    "URL slug": (add_typos(generate_slug, "--_A "), re.compile(r"[a-z0-9]+(-[a-z0-9]+)*").fullmatch),
    "Brackets to depth 3": (build_text_generator("()abcxyz", 8, 18), has_shallow_brackets),
    "Three of four character classes": (
        generate_password,
        lambda text: sum(bool(re.search(part, text)) for part in ("[a-z]", "[A-Z]", r"\d", r"\W")) >= 3,
    ),
    "Open reading frame": (build_text_generator("ACGT", 90, 150), re.compile(r"(...)*ATG(...)*TAA").match),
}


def generate_rows(name: str, row_count: int, rng: random.Random) -> Rows:
    generate, is_valid = RULES[name]
    labels: dict[str, bool] = {}
    remaining = {True: row_count // 2, False: row_count // 2}
    while any(remaining.values()):
        text = generate(rng)
        label = bool(is_valid(text))
        if remaining[label] and text not in labels:
            labels[text] = label
            remaining[label] -= 1
    return rng.sample(list(labels.items()), len(labels))


def count_sklearn_errors(train: Rows, test: Rows) -> int:
    from sklearn.ensemble import HistGradientBoostingClassifier
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.linear_model import LogisticRegression

    (train_texts, train_labels), (test_texts, test_labels) = (zip(*rows, strict=True) for rows in (train, test))
    error_counts = []
    for model, max_features in [(LogisticRegression(max_iter=1000), None), (HistGradientBoostingClassifier(), 500)]:
        vectorizer = CountVectorizer(analyzer="char", ngram_range=(1, 6), lowercase=False, max_features=max_features)
        # The markers let an n-gram refer to an end of the string.
        features = [vectorizer.fit_transform(f"\2{text}\3" for text in train_texts)]
        features.append(vectorizer.transform(f"\2{text}\3" for text in test_texts))
        train_features, test_features = (matrix.toarray() if max_features else matrix for matrix in features)
        error_counts.append(int((model.fit(train_features, train_labels).predict(test_features) != test_labels).sum()))
    return min(error_counts)


def main() -> None:
    parser = measure.parser(__doc__)
    parser.add_argument("--words", type=int, default=1000, help="the number of training strings")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--sklearn", action="store_true", help="also run scikit-learn")
    options = parser.parse_args()
    accuracies = []

    def measure_rules(directory: Path) -> Iterator[list[object]]:
        train_path, test_path, model_path = (directory / name for name in ("train.jsonl", "test.jsonl", "model.json"))
        for name in RULES:
            rows = generate_rows(name, options.words + TEST_SIZE, random.Random(options.seed))
            train, test = rows[: options.words], rows[options.words :]
            for path, part in [(train_path, train), (test_path, test)]:
                path.write_text("".join(json.dumps({"word": text, "label": label}) + "\n" for text, label in part))
            run = measure.run([options.dfalearn, "learn", train_path, "--threads", 1, "--json", "-o", model_path])
            report = run.json()
            accuracies.append(
                measure.run([options.dfalearn, "score", model_path, test_path, "--json"]).json()["accuracy"]
            )
            expected = mean(rates["rate"] for rates in report["expected"].values())
            figures = [
                f"{accuracies[-1]:.3f}",
                f"{expected:.3f}",
                report["states"],
                report["method"],
                f"{run.cpu_seconds:.2f}",
            ]
            yield [
                name,
                *figures,
                f"{1 - count_sklearn_errors(train, test) / TEST_SIZE:.3f}" if options.sklearn else "",
            ]

    with tempfile.TemporaryDirectory() as directory:
        headings = ["Rule", "Accuracy", "Expected", "States", "Method", "CPU s", "scikit-learn"]
        measure.print_table(headings, measure_rules(Path(directory)))
    print(f"Mean accuracy: {mean(accuracies):.3f}; worst: {min(accuracies):.3f}")


if __name__ == "__main__":
    main()
