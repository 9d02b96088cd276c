"""Samples and models of unusual shapes, each at its usual size (scale 1) or at a multiple of it."""

import json
import random
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import measure

Rows = Iterable[tuple[bool, list[int]]]


@dataclass(frozen=True)
class InputGenerator:
    """Makes `stem`.json, and for a sample a file with its `suffix` too."""

    dfalearn: Path
    stem: Path
    scale: int
    seed: int
    suffix: str

    @property
    def model(self) -> Path:
        return self.stem.with_suffix(".json")

    @property
    def sample(self) -> Path:
        return self.stem.with_suffix(self.suffix)

    def generate(self, *arguments: object) -> "InputGenerator":
        measure.run([self.dfalearn, "generate", *arguments, "--seed", self.seed, "-o", self.model])
        return self

    def target(self, states: int, symbols: int) -> "InputGenerator":
        return self.generate("random", "--states", states, "--symbols", symbols)

    def draw(self, distribution: str, count: int, *options: object) -> None:
        arguments = ["--distribution", distribution, "--count", count * self.scale, *options, "--seed", self.seed]
        measure.run([self.dfalearn, "sample", self.model, *arguments, "-o", self.sample])

    def write(self, rows: Rows) -> None:
        lines = [" ".join(map(str, [int(label), len(word), *word])) for label, word in rows]
        self.sample.write_text(f"{len(lines)} 2\n" + "\n".join(lines) + "\n")

    def lock(self, length: int) -> list[int]:
        """A lock, and its combination."""
        rng = random.Random(self.seed)
        combination = [rng.randrange(2) for _ in range(length)]
        rows = [[index + 1 if bit == expected else 0 for bit in (0, 1)] for index, expected in enumerate(combination)]
        table = {"initial": 0, "accepting": [length], "transitions": [*rows, [length, length]]}
        header = {"format": "dfalearn", "version": 1, "kind": "dfa", "alphabet": ["0", "1"]}
        self.model.write_text(json.dumps(header | table))
        return combination


def generate_deep_chain(generator: InputGenerator) -> None:
    """Every prefix of a combination, and each with a wrong end. The file grows as the square of the depth."""
    combination = generator.lock(round(300 * generator.scale**0.5))
    prefixes = [combination[:length] for length in range(len(combination))]
    wrong = [[*prefix, 1 - bit] for prefix, bit in zip(prefixes, combination, strict=True)]
    generator.write([*((False, word) for word in prefixes + wrong), *((True, combination + [bit]) for bit in (0, 1))])


def generate_unary_sample(generator: InputGenerator) -> None:
    states = round(300 * generator.scale**0.5)
    generator.target(states, 1).write((length % states == 0, [0] * length) for length in range(3 * states))


def generate_random_labels(generator: InputGenerator) -> None:
    rng = random.Random(generator.seed)
    numbers = rng.sample(range(1 << 21, 1 << 22), 10_000 * generator.scale)
    generator.target(10, 2).write((rng.random() < 0.5, list(map(int, f"{number:b}"))) for number in numbers)


def generate_traces(generator: InputGenerator, symbols: int, *options: object) -> None:
    arguments = ["--states", 50, "--symbols", symbols, "--words", 10, "--prefix", generator.stem]
    generator.generate("stamina", *arguments).draw("walk", 20_000, *options)


def add_outputs(generator: InputGenerator, kind: str, states: int, traces: int) -> None:
    generator.generate("random", "--kind", kind, "--states", states, "--symbols", 8, "--outputs", 5)
    arguments = ["--words", traces, "--seed", generator.seed, "-o", generator.sample]
    measure.run([generator.dfalearn, "generate", "traces", generator.model, *arguments])


def generate_column(generator: InputGenerator) -> None:
    rng = random.Random(generator.seed)
    values = (
        f"{rng.choice(['eu', 'us', 'apac'])}-{rng.randrange(10**6)}:{rng.randbytes(4).hex()}"
        for _ in range(20_000 * generator.scale)
    )
    generator.target(1, 2).sample.write_text("".join(json.dumps({"word": v, "label": True}) + "\n" for v in values))


SAMPLES: dict[str, Callable[[InputGenerator], object]] = {
    "1 symbol": generate_unary_sample,
    "2 symbols": lambda generator: generator.target(500, 2).draw("uniform", 1_000_000, "--max-length", 24),
    "50 symbols": lambda generator: generator.target(20, 50).draw("length", 100_000, "--max-length", 6),
    "5000 symbols": lambda generator: generator.target(3, 5000).draw("length", 100_000, "--max-length", 3),
    "long words": lambda generator: generator.target(8, 2).draw("length", 200, "--max-length", 2000),
    "deep chain": generate_deep_chain,
    "duplicates": lambda generator: generator.target(20, 2).draw("length", 1_000_000, "--max-length", 10),
    "traces": lambda generator: generate_traces(generator, 50),
    "positive traces": lambda generator: generate_traces(generator, 5000, "--only", "accepted"),
    "random labels": generate_random_labels,
}

MODELS: dict[str, Callable[[InputGenerator], object]] = {
    "cycle": lambda generator: generator.target(1000 * generator.scale, 1),
    "binary": lambda generator: generator.target(10_000 * generator.scale, 2),
    "wide": lambda generator: generator.target(200 * generator.scale, 50),
    "very wide": lambda generator: generator.target(5 * generator.scale, 5000),
    "lock": lambda generator: generator.lock(100 * generator.scale),
    "counter": lambda generator: generator.generate("counter", 100 * generator.scale),
}

# For each shape, the kind of model that is learned from it.
KINDS: dict[str, tuple[str, Callable[[InputGenerator], object]]] = {
    "inputs and outputs": ("mealy", lambda generator: add_outputs(generator, "mealy", 30, 10_000 * generator.scale)),
    "outputs of states": ("moore", lambda generator: add_outputs(generator, "moore", 30, 10_000 * generator.scale)),
    "frequencies": ("stochastic", lambda generator: generate_traces(generator, 20, "--only", "accepted")),
    "normal traces": ("detector", lambda generator: generate_traces(generator, 20, "--only", "accepted")),
    "column": ("dfa", generate_column),
}

SYSTEMS: dict[str, Callable[[InputGenerator], object]] = {
    "system": lambda generator: add_outputs(generator, "mealy", 100 * generator.scale, 1),
}
