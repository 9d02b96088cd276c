"""Times every job on samples and models of unusual shapes, at the usual size and at ten times that.

Each job runs once, on one thread, through the command, through the library (the `calls` benchmark of the
crate) and, with --python, through the package. The command's time is that of the whole process. The others
are of the call alone, on words or a model in memory.
"""

import multiprocessing
import re
import shlex
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import measure
import shapes

# For each job, the command's arguments, if it has a command.
SAMPLE_JOBS = {
    "rpni": "learn {sample} --algorithm rpni -o {out}.json",
    "edsm": "learn {sample} --algorithm edsm -o {out}.json",
    "auto": "learn {sample} -o {out}.json",
    "score": "score {model} {sample}",
    "classify": "classify {model} {sample} -o {out}.txt",
}
DRAW = "sample {model} -o {out}.train --count 10000 --distribution"
MODEL_JOBS = {
    "save": "convert {model} -o {out}.json -o {out}.dot -o {out}.jff -o {out}.att",
    "regex": "convert {model} --to regex",
    "diff": "diff {model} {model}",
    "intersect": "",
    "query": "query --target {model}",
    "ttt": "query --target {model} --algorithm ttt",
    "leveled": "query --target {model} --length 12",
    "characteristic": "sample {model} -o {out}.train",
    "coverage": "sample {model} --check {out}.train -o {out}.missing.train",
    "accepted": f"{DRAW} uniform --only accepted",
    "walk": f"{DRAW} walk",
    "simple": f"{DRAW} simple",
    "teaching": f"{DRAW} teaching",
    "pac": "pac --target {model} --trials 4 --size 1000",
}
# The last three take the model that the command has just learned.
KIND_JOBS = {
    "learn": "learn {sample} --kind {kind} -o {out}.json",
    "score": "score {out}.json {sample}",
    "classify": "classify {out}.json {sample} -o {out}.txt",
    "page": "convert {out}.json -o {out}.html",
}
SYSTEM_JOBS = {"system": "query --target {model}"}

GenerateInput = Callable[[shapes.InputGenerator], object]


def print_sweep_table() -> Iterator[tuple[str, GenerateInput, str, dict[str, str]]]:
    """Each shape with its maker, the suffix of its sample, and its jobs."""
    yield from ((shape, generate, ".train", SAMPLE_JOBS) for shape, generate in shapes.SAMPLES.items())
    yield from ((shape, generate, ".train", MODEL_JOBS) for shape, generate in shapes.MODELS.items())
    for shape, (kind, generate) in shapes.KINDS.items():
        yield (
            shape,
            generate,
            ".jsonl",
            {f"{job} {kind}": line.replace("{kind}", kind) for job, line in KIND_JOBS.items()},
        )
    yield from ((shape, generate, ".jsonl", SYSTEM_JOBS) for shape, generate in shapes.SYSTEMS.items())


def format_cell(process_result: measure.Run, timed_inside: bool) -> str:
    if process_result.status < 0:
        return f"killed at {process_result.cpu_seconds:.0f}"
    if process_result.status > 1 or (timed_inside and process_result.status):
        return f"refused in {process_result.cpu_seconds:.2f}"
    if timed_inside:
        return f"{float(process_result.stdout):.3f}" if process_result.stdout else ""
    return f"{process_result.cpu_seconds:.3f} ({process_result.megabytes:.0f} MB)"


def generate_in_subprocess(generate: GenerateInput, generator: shapes.InputGenerator) -> None:
    """A child's peak memory is never below its parent's, so this process must stay small."""
    process = multiprocessing.get_context("fork").Process(target=generate, args=(generator,))
    process.start()
    process.join()


def main() -> None:
    parser = measure.parser(__doc__)
    parser.add_argument("--library", type=Path, help="the program that `cargo bench --no-run` builds")
    parser.add_argument("--python", type=Path, help="a Python that has the package")
    parser.add_argument("--only", default="", help="a regular expression for the rows, such as 'lock: .*'")
    parser.add_argument("--scales", type=int, nargs="+", default=[1, 10])
    parser.add_argument("--limit", type=int, default=60, help="CPU seconds for each run")
    parser.add_argument("--folder", dest="directory", type=Path, help="keep the inputs here, for another run")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    callers = {"Library": [options.library], "Python": [options.python, Path(__file__).with_name("calls.py")]}
    callers = {name: caller for name, caller in callers.items() if caller[0]}

    def measure_times(job: str, arguments: str, generator: shapes.InputGenerator) -> Iterator[str]:
        files = {"model": generator.model, "sample": generator.sample, "out": f"{generator.stem}-out"}
        command = [options.dfalearn, *(part.format(**files) for part in shlex.split(arguments)), "--threads", 1]
        yield arguments and format_cell(measure.run(command, check=False, cpu_limit=options.limit), False)
        for caller in callers.values():
            process_result = measure.run([*caller, job, *files.values()], check=False, cpu_limit=options.limit)
            yield format_cell(process_result, True)

    def generate_rows(directory: Path) -> Iterator[list[str]]:
        for shape, generate, suffix, jobs in print_sweep_table():
            stems = {scale: directory / f"{shape.replace(' ', '-')}-{scale}-{options.seed}" for scale in options.scales}
            generators = [
                shapes.InputGenerator(options.dfalearn, stem, scale, options.seed, suffix)
                for scale, stem in stems.items()
            ]
            for job in (job for job in jobs if re.search(options.only, f"{shape}: {job}")):
                for generator in generators:
                    if not generator.model.exists():
                        generate_in_subprocess(generate, generator)
                yield [
                    f"{shape}: {job}",
                    *(text for generator in generators for text in measure_times(job, jobs[job], generator)),
                ]

    headings = [f"{name}, {scale}×" for scale in options.scales for name in ["Command", *callers]]
    with tempfile.TemporaryDirectory() as temporary_directory:
        measure.print_table(["Shape: job", *headings], generate_rows(options.directory or Path(temporary_directory)))


if __name__ == "__main__":
    main()
