"""Draws the time and memory of each tool on each problem."""

from pathlib import Path
from typing import NamedTuple

import measure

OWN_TOOLS, PEER_TOOLS = "#1f6fb2", "#9a9a9a"


class Result(NamedTuple):
    problem: str
    tool: str
    run: measure.Run
    states: object
    accuracy: object


def draw_chart(results: list[Result], path: Path) -> None:
    """One row for each problem. The scales are logarithmic, so a figure is a dot and not a bar."""
    from matplotlib import rcParams
    from matplotlib.figure import Figure

    rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "dfalearn", "font.family": "sans-serif", "font.size": 9})
    problems = list(dict.fromkeys(result.problem for result in results))
    figure = Figure(figsize=(8, 1.25 * len(problems)), layout="constrained")
    grid = figure.subplots(len(problems), 2, sharex="col", sharey="row", squeeze=False)
    for problem, (time, memory) in zip(problems, grid, strict=True):
        rows = [result for result in reversed(results) if result.problem == problem]
        colours = [OWN_TOOLS if row.tool.startswith("dfalearn") else PEER_TOOLS for row in rows]
        time.set_title(problem, loc="left", fontweight="bold", fontsize=9)
        for axes, values in [(time, [r.run.cpu_seconds for r in rows]), (memory, [r.run.megabytes for r in rows])]:
            axes.scatter(values, [row.tool for row in rows], color=colours)
            for index, value in enumerate(values):
                text = f"{value:,.0f}" if value >= 10 else f"{value:.2g}"
                axes.annotate(text, (value, index), xytext=(6, 0), textcoords="offset points", va="center")
            axes.set_xscale("log")
            axes.margins(x=0.12, y=0.2)
            axes.spines[["top", "right"]].set_visible(False)
    grid[-1][0].set_xlabel("CPU seconds")
    grid[-1][1].set_xlabel("Peak memory, MB")
    figure.savefig(path, metadata={"Date": None, "Creator": None})
