"""Learns the servers of examples/systems, and prints the time and the cost of each, as the worst of several seeds."""

import argparse
import json
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent


def are_equivalent(first: dict[str, Any], second: dict[str, Any]) -> bool:
    """Whether two Mealy files are one machine, up to the names of outputs."""
    columns = [second["alphabet"].index(name) for name in first["alphabet"]]
    pairs, outputs = [(first["initial"], second["initial"])], set()
    for dfalearn_result, peer_result in pairs:
        for column, other in enumerate(columns):
            outputs.add((first["outputs"][dfalearn_result][column], second["outputs"][peer_result][other]))
            if (
                pair := (first["transitions"][dfalearn_result][column], second["transitions"][peer_result][other])
            ) not in pairs:
                pairs.append(pair)
    return len(outputs) == len({pair[0] for pair in outputs}) == len({pair[1] for pair in outputs})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path, help="a directory with each server's known model, as NAME.dot")
    parser.add_argument("--dfalearn", default=str(ROOT / "target/release/dfalearn"))
    parser.add_argument("--seeds", type=int, default=5)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary_directory:
        saved = Path(temporary_directory) / "model.json"

        def run(*words: object) -> tuple[dict[str, Any], dict[str, Any]]:
            command = [arguments.dfalearn, *map(str, words), "--json", "-o", str(saved)]
            printed = subprocess.run(command, capture_output=True, check=True).stdout
            return json.loads(printed or "{}"), json.loads(saved.read_text())

        print("| Server | States | Exact | Seconds | Resets | Steps | Resets until exact |\n" + "|---" * 7 + "|")
        for system in sorted((ROOT / "examples/systems").glob("*.toml")):
            known = run("convert", arguments.models / f"{system.stem}.dot")[1]
            rows, exact = [], 0
            for seed in range(arguments.seeds):
                started = time.monotonic()
                report, model = run("query", "--system", system, "--seed", seed)
                seconds = time.monotonic() - started
                # The same run again, stopped where its model last changed.
                early, first = run("query", "--system", system, "--seed", seed, "--max-steps", report["last_change"])
                exact += are_equivalent(model, known) and are_equivalent(first, known)
                rows.append((seconds, report["resets"], report["steps"], early["resets"]))
            seconds, *counts = map(max, zip(*rows, strict=True))
            cells = [system.stem, report["states"], f"{exact} of {len(rows)}", f"{seconds:.1f}"]
            print("|", " | ".join([*map(str, cells), *(f"{count:,}" for count in counts)]), "|", flush=True)


if __name__ == "__main__":
    main()
