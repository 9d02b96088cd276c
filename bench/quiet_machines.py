"""Writes Mealy machines whose outputs say little about their states, for outputs.py: quiet_machines.py DIRECTORY."""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

Step = Callable[[Any, str], tuple[Any, str]]


def step_bucket(tokens: int, action: str) -> tuple[int, str]:
    if action == "tick":
        return min(tokens + 2, 25), "t"
    return (tokens - int(action[1]), "ok") if tokens >= int(action[1]) else (tokens, "429")


def step_grid(index: tuple[int, int], action: str) -> tuple[tuple[int, int], str]:
    if action == "?":
        return index, "goal" if index == (3, 3) else "no"
    north, east = {"N": (1, 0), "S": (-1, 0), "E": (0, 1), "W": (0, -1)}[action]
    return (min(5, max(0, index[0] + north)), min(5, max(0, index[1] + east))), "-"


def step_checksum(total: int, action: str) -> tuple[int, str]:
    return (total, "z" if total < 3 else "nz") if action == "chk" else ((total + int(action)) % 17, "-")


def step_thermostat(degrees: int, action: str) -> tuple[int, str]:
    if action == "read":
        return degrees, "hot" if degrees > 14 else "cold" if degrees < 4 else "ok"
    return max(0, min(24, degrees + {"up": 1, "down": -1, "boost": 4, "off": -3}[action])), "ack"


def step_shift_register(bits: int, action: str) -> tuple[int, str]:
    return (bits, str(bits >> 4)) if action == "q" else ((2 * bits + int(action)) % 32, "-")


def step_flags(bits: int, action: str) -> tuple[int, str]:
    return (bits, "y" if bits.bit_count() > 3 else "n") if action == "go" else (bits ^ 1 << "abcde".index(action), "-")


MACHINES: list[tuple[Step, Any, str]] = [
    (step_bucket, 12, "tick a1 a3 a4"),
    (step_grid, (2, 2), "N S E W ?"),
    (step_checksum, 0, "1 2 7 chk"),
    (step_thermostat, 8, "up down boost read off"),
    (step_shift_register, 0, "0 1 q"),
    (step_flags, 0, "a b c d e go"),
]


def build_model_file(step: Step, start: Any, inputs: list[str]) -> str:
    states, rows = [start], []
    for state in states:
        rows.append([step(state, action) for action in inputs])
        states.extend(dict.fromkeys(target for target, _ in rows[-1] if target not in states))
    names = list(dict.fromkeys(output for row in rows for _, output in row))
    header = {"format": "dfalearn", "version": 1, "kind": "mealy", "alphabet": inputs, "output_alphabet": names}
    transitions = [[states.index(target) for target, _ in row] for row in rows]
    outputs = [[names.index(output) for _, output in row] for row in rows]
    return json.dumps(header | {"initial": 0, "transitions": transitions, "outputs": outputs})


if __name__ == "__main__":
    for step, start, inputs in MACHINES:
        Path(sys.argv[1], f"{step.__name__}.json").write_text(build_model_file(step, start, inputs.split()))
