"""Times whole processes, and prints tables. Shared by the benchmarks in this directory."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent


@dataclass(frozen=True)
class Run:
    """One finished process."""

    status: int
    cpu_seconds: float
    wall_seconds: float
    megabytes: float
    stdout: str
    stderr: str

    def json(self) -> Any:
        """The last line of its output, as JSON."""
        return json.loads(self.stdout.splitlines()[-1])


def run(command: Sequence[object], *, check: bool = True, timeout: float = 3600, cpu_limit: int | None = None) -> Run:
    """Run a command to its end, or kill it after `timeout` seconds, or `cpu_limit` seconds of CPU."""
    parts = [str(part) for part in command]
    if cpu_limit:
        parts = ["sh", "-c", f'ulimit -t {cpu_limit}; exec "$@"', "sh", *parts]
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        started = time.perf_counter()
        process = subprocess.Popen(parts, stdin=subprocess.DEVNULL, stdout=out, stderr=err)
        timer = threading.Timer(timeout, process.kill)
        timer.start()
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        timer.cancel()
        out.seek(0)
        err.seek(0)
        stdout, stderr = (stream.read().decode(errors="replace") for stream in (out, err))
    if check and process.returncode != 0:
        sys.exit(f"{command} ended with status {process.returncode}:\n{stderr}")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Run(process.returncode, usage.ru_utime + usage.ru_stime, wall, peak_bytes / 1e6, stdout, stderr)


def median_run(command: Sequence[object], repeats: int = 3) -> Run:
    """Of several runs, the one with the median CPU time."""
    return sorted((run(command) for _ in range(repeats)), key=lambda process_result: process_result.cpu_seconds)[
        repeats // 2
    ]


def parser(description: str | None) -> argparse.ArgumentParser:
    """An argument parser that knows where the command is."""
    argument_parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    argument_parser.add_argument(
        "--dfalearn", type=Path, default=ROOT / "target/release/dfalearn", help="the command to time"
    )
    return argument_parser


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, each row as soon as it is known."""
    print("| " + " | ".join(headings) + " |\n" + "|---" * len(headings) + "|", flush=True)
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()
