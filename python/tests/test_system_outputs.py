"""Outputs of Python systems are distinguished by equality."""

import dataclasses
import enum

import numpy as np
import pytest

from dfalearn import check, query


@dataclasses.dataclass(frozen=True)
class Packet:
    code: int

    def __str__(self):
        return "Packet"


class PlainReply:
    def __init__(self, code):
        self.code = code


class UnhashableReply(PlainReply):
    def __eq__(self, other):
        return self.code == other.code


class Alternating:
    def __init__(self, create_output):
        self.create_output = create_output

    def reset(self):
        self.parity = 0

    def step(self, _):
        self.parity ^= 1
        return self.create_output(self.parity)


HASHABLE = [Packet, enum.Enum("Color", {"RED": 0, "BLUE": 1}), ("1", 1).__getitem__, (1, "1").__getitem__]
OTHERS = [PlainReply, UnhashableReply, (None, "None").__getitem__, lambda code: np.arange(5000) == 2000 + code]


@pytest.mark.parametrize("create_output", [*HASHABLE, *OTHERS, lambda code: float("nan" if code else 0)])
def test_unequal_outputs_stay_distinct_and_equal_ones_are_merged(create_output):
    model = query(Alternating(create_output), ["a"], tests=5)
    assert (model.state_count, len(model.output_alphabet)) == (2, 2)
    assert check(model, Alternating(create_output), tests=5)


@pytest.mark.parametrize("create_output", HASHABLE)
def test_hashable_outputs_are_returned_and_scored_as_given(create_output):
    model, expected = query(Alternating(create_output), ["a"]), [create_output(1), create_output(0)]
    assert model.run(["a", "a"]) == expected
    assert [model.score([(["a", "a"], outputs)]).wrong for outputs in (expected, expected[::-1])] == [0, 1]
    assert not check(model, Alternating(lambda code: create_output(1 - code)))


def test_a_sul_gets_none_only_in_a_run_of_its_own():
    class Clock:
        def pre(self):
            self.count = 0

        def step(self, letter):
            self.count = 0 if letter == "clear" else (self.count + 1) % 3
            return "start" if letter is None else self.count

    assert query(Clock(), ["tick", "clear"], kind="moore").run(["tick", "tick"]) == ["start", 1, 2]
