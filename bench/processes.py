"""Generated systems and their faults, for the detector's benchmark."""

import random
from collections.abc import Callable, Sequence
from typing import Protocol

Trace = list[str]


class Process(Protocol):
    """A generated system."""

    rng: random.Random

    def draw_trace(self) -> Trace:
        """Return one random run."""

    def can_produce(self, trace: Trace) -> bool:
        """Return whether some run has these events."""


class System:
    """A random process in which each state allows a few of the events."""

    def __init__(self, rng: random.Random, states: int, events: int, skew: float, stop_probability: float) -> None:
        self.rng, self.stop_probability = rng, stop_probability
        self.ends = {state for state in range(1, states) if rng.random() < 0.3} | {states - 1}
        self.edges: list[dict[str, int]] = []
        self.weights: list[list[float]] = []
        for state in range(states):
            names = [f"e{event}" for event in rng.sample(range(events), rng.randint(1, 3))]
            targets = [(state + 1) % states] + [rng.randrange(states) for _ in names[1:]]
            self.edges.append(dict(zip(names, targets, strict=True)))
            self.weights.append([(0.05 + rng.random()) ** skew for _ in names])

    def draw_trace(self) -> Trace:
        """Return one random run."""
        state, events = 0, []
        while state not in self.ends or self.rng.random() >= self.stop_probability:
            events += self.rng.choices(list(self.edges[state]), self.weights[state])
            state = self.edges[state][events[-1]]
        return events

    def can_produce(self, trace: Trace) -> bool:
        """Return whether some run has these events."""
        state = 0
        for event in trace:
            if event not in self.edges[state]:
                return False
            state = self.edges[state][event]
        return state in self.ends


class Job:
    """Steps that are done in order, some number of times."""

    def __init__(self, rng: random.Random, steps: int, rounds: int) -> None:
        self.rng, self.rounds, self.steps = rng, rounds, [f"e{step}" for step in range(steps)]

    def draw_trace(self) -> Trace:
        """Return one random run."""
        return self.steps * self.rng.randint(1, self.rounds)

    def can_produce(self, trace: Trace) -> bool:
        """Return whether some run has these events."""
        return any(trace == self.steps * rounds for rounds in range(1, self.rounds + 1))


def interleave(rng: random.Random, runs: list[Trace], burst_probability: float = 0) -> Trace:
    """The events of all the runs, each in its own order. A run continues with `burst_probability`."""
    remaining, worker = [run[::-1] for run in runs if run], 0
    events: Trace = []
    while remaining:
        worker = (
            worker
            if events and worker < len(remaining) and rng.random() < burst_probability
            else rng.randrange(len(remaining))
        )
        events.append(remaining[worker].pop())
        remaining = [run for run in remaining if run]
    return events


class Workers:
    """Processes with events of their own, which interleave freely between a common start and end."""

    def __init__(self, rng: random.Random, workers: Sequence[Process], burst_probability: float = 0) -> None:
        self.rng, self.workers, self.burst_probability = rng, workers, burst_probability

    def draw_trace(self) -> Trace:
        """Return one random run."""
        runs = [[f"w{number}.{event}" for event in worker.draw_trace()] for number, worker in enumerate(self.workers)]
        return ["start", *interleave(self.rng, runs, self.burst_probability), "end"]

    def can_produce(self, trace: Trace) -> bool:
        """Return whether some run has these events."""
        runs: dict[str, Trace] = {f"w{number}": [] for number in range(len(self.workers))}
        for worker, _, event in (name.partition(".") for name in trace[1:-1]):
            runs.setdefault(worker, []).append(event)
        is_framed = trace[:1] + trace[-1:] == ["start", "end"] and len(runs) == len(self.workers)
        return is_framed and all(
            worker.can_produce(run) for worker, run in zip(self.workers, runs.values(), strict=True)
        )


class Requests:
    """Any number of requests that overlap. They take the same steps, and the trace does not say whose an event is."""

    def __init__(self, rng: random.Random, steps: int, max_count: int) -> None:
        self.rng, self.max_count, self.steps = rng, max_count, [f"e{step}" for step in range(steps)]

    def draw_trace(self) -> Trace:
        """Return one random run."""
        return interleave(self.rng, [self.steps] * self.rng.randint(1, self.max_count))

    def can_produce(self, trace: Trace) -> bool:
        """Return whether no step is ever ahead of the one before it, and all end level."""
        counts = [0] * len(self.steps)
        for step in map(self.steps.index, trace):
            counts[step] += 1
            if step and counts[step] > counts[step - 1]:
                return False
        return len(set(counts)) == 1


class Tasks:
    """Tasks that are each done once, after up to two others."""

    def __init__(self, rng: random.Random, tasks: int) -> None:
        self.rng = rng
        self.prerequisites = {
            f"t{task}": {f"t{rng.randrange(task)}" for _ in range(min(task, 2))} for task in range(tasks)
        }

    def draw_trace(self) -> Trace:
        """Return one random run."""
        done: Trace = []
        while ready := [
            task
            for task, prerequisites in self.prerequisites.items()
            if task not in done and prerequisites <= set(done)
        ]:
            done.append(self.rng.choice(ready))
        return done

    def can_produce(self, trace: Trace) -> bool:
        """Return whether some run has these events."""
        in_order = all(self.prerequisites[task] <= set(trace[:index]) for index, task in enumerate(trace))
        return in_order and sorted(trace) == sorted(self.prerequisites)


class Calls:
    """Functions that call each other, and log their entries and returns."""

    def __init__(self, rng: random.Random, functions: int) -> None:
        self.rng = rng
        self.callees = [rng.sample(range(functions), 2) for _ in range(functions)]

    def draw_trace(self, function: int = 0) -> Trace:
        """Return one random run."""
        inner = [self.draw_trace(callee) for callee in self.callees[function] if self.rng.random() < 0.42]
        return [f"in{function}", *(event for run in inner for event in run), f"out{function}"]

    def can_produce(self, trace: Trace) -> bool:
        """Return whether some run has these events."""
        stack = [("", [0])]
        for event in trace:
            if event.startswith("in") and int(event[2:]) in (remaining := stack[-1][1]):
                del remaining[: remaining.index(int(event[2:])) + 1]
                stack.append((f"out{event[2:]}", list(self.callees[int(event[2:])])))
            elif stack.pop()[0] != event:
                return False
        return stack == [("", [])]


def swap(trace: Trace, index: int) -> Trace:
    """The trace with two neighbours swapped."""
    return trace[:index] + trace[index : index + 2][::-1] + trace[index + 2 :]


def drop(trace: Trace, index: int) -> Trace:
    """The trace without one event."""
    return trace[:index] + trace[index + 1 :]


def delay(trace: Trace, index: int) -> Trace:
    """The trace with one event five positions later."""
    return trace[:index] + trace[index + 1 : index + 6] + trace[index : index + 1] + trace[index + 6 :]


def draw_faulty_traces(system: Process, fault: Callable[[Trace, int], Trace], count: int) -> list[Trace]:
    """Runs with one fault each, which the system cannot produce."""
    traces: list[Trace] = []
    while len(traces) < count:
        trace = system.draw_trace()
        trace = fault(trace, system.rng.randrange(len(trace)))
        traces += [] if system.can_produce(trace) else [trace]
    return traces
