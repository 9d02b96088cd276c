"""Learns DOT models through simulated faults, and MDPs live and from traces. It needs the Python package."""

import argparse
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any

from measure import print_table

import dfalearn

FAULTS = ("lost reply", "lost request", "wrong reply", "failed reset")
HORIZON = 20
Rows = Iterator[list[object]]


class FaultyLink:
    """A Mealy machine whose steps or resets suffer `fault` with probability `rate`."""

    def __init__(self, model: dfalearn.Mealy, fault: str, rate: float, seed: int) -> None:
        self.model, self.alphabet, self.fault, self.rate = model, model.alphabet, fault, rate
        self.state, self.random = 0, Random(seed)

    def reset(self) -> None:
        if self.fault != "failed reset" or self.random.random() >= self.rate:
            self.state = 0

    def step(self, symbol: Any) -> Any:
        index, is_faulty = self.alphabet.index(symbol), self.random.random() < self.rate
        output = self.model.outputs[self.state][index]
        if not (is_faulty and self.fault == "lost request"):
            self.state = self.model.transitions[self.state][index] or 0
        if not is_faulty or self.fault == "failed reset":
            return output
        return self.random.choice(self.model.output_alphabet) if self.fault == "wrong reply" else "LOST"


class RandomSystem:
    """A stochastic Mealy machine as a live system."""

    def __init__(self, model: dfalearn.StochasticMealy, seed: int) -> None:
        self.model, self.alphabet, self.state, self.random = model, model.alphabet, 0, Random(seed)

    def reset(self) -> None:
        self.state = 0

    def step(self, symbol: Any) -> Any:
        cell = self.model.transitions[self.state][self.alphabet.index(symbol)]
        branch = self.random.choices(cell, [branch.probability for branch in cell])[0]
        self.state = branch.target or 0
        return branch.output


def compute_total_variation(expected: dfalearn.StochasticMealy, actual: dfalearn.StochasticMealy) -> float:
    """The mean total variation of the next output over `HORIZON` uniform inputs. After an impossible one it is 1."""
    weights: dict[tuple[int | None, int | None], float] = {(0, 0): 1.0}
    total = 0.0
    for _ in range(HORIZON):
        previous_weights, weights = weights, defaultdict(float)
        for (source, state), weight in previous_weights.items():
            for symbol, cell in zip(expected.alphabet, expected.transitions[source or 0], strict=True):
                learned = () if state is None else actual.transitions[state][actual.alphabet.index(symbol)]
                found = {branch.output: (branch.target, branch.probability) for branch in learned}
                for branch in cell:
                    target, probability = found.get(branch.output, (None, 0.0))
                    total += weight * max(branch.probability - probability, 0) / len(expected.alphabet)
                    weights[branch.target, target] += weight * branch.probability / len(expected.alphabet)
    return total / HORIZON


def measure_faults(path: Path, rate: float, seed: int) -> Rows:
    """The cost of each fault, as a multiple of that on a reliable link."""
    target, costs = dfalearn.load(path), []
    for fault in ("none", *FAULTS):
        model = dfalearn.query(FaultyLink(target, fault, 0 if fault == "none" else rate, seed), seed=seed)
        costs.append((model.report.resets or 0) + (model.report.steps or 0))
        yield [path.stem, fault, model == target, costs[-1], f"{costs[-1] / costs[0]:.2f}"]


def measure_stochastic(path: Path, step_count: int, seed: int) -> Rows:
    """The error from `step_count` steps: live, and from traces of 10 to 30 uniform inputs."""
    target = dfalearn.load(path)
    system, traces = RandomSystem(target, seed), []
    for _ in range(step_count // 20):
        system.reset()
        inputs = system.random.choices(target.alphabet, k=system.random.randint(10, 30))
        traces.append((inputs, [system.step(symbol) for symbol in inputs]))
    for source in ("live", "traces"):
        started = time.process_time()
        if source == "live":
            model = dfalearn.query(system, kind="stochastic-mealy", max_steps=step_count, seed=seed)
        else:
            model = dfalearn.learn(traces, kind="stochastic-mealy")
        seconds = time.process_time() - started
        yield [path.stem, source, model.state_count, f"{compute_total_variation(target, model):.4f}", f"{seconds:.1f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mode", choices=["faults", "stochastic"])
    parser.add_argument("models", nargs="+", type=Path)
    parser.add_argument("--rate", type=float, default=0.05)
    parser.add_argument("--steps", type=int, default=100_000)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    if arguments.mode == "faults":
        rows = (row for path in arguments.models for row in measure_faults(path, arguments.rate, arguments.seed))
        print_table(["model", "fault", "exact", "cost", "ratio"], rows)
    else:
        rows = (row for path in arguments.models for row in measure_stochastic(path, arguments.steps, arguments.seed))
        print_table(["model", "source", "states", "error", "CPU s"], rows)


if __name__ == "__main__":
    main()
